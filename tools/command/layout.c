/* ndpitch layout: the numbers of a layout, and what a warp pays along each axis. */
#include "command.h"

#include <errno.h>
#include <ndpitch/index/gpu.h>

enum { WARP_THREADS = 32 };

static const char usage[] =
    "usage: ndpitch layout DTYPE SHAPE [OPTIONS]\n"
    "       ndpitch layout FILE.npy [OPTIONS]\n\n"
    "Shows the layout that pit_alloc would choose, and how many 32-byte sectors a warp touches\n"
    "when it runs along each axis. Needs no GPU.\n\n" ARRAY_HELP "\n"
    "  --space SPACE       where the array would be (default: device)\n" LAYOUT_OPTIONS_HELP
    "  --svg FILE          also draws rows, halo and padding; - writes only that, to the output\n"
    "  --locate BYTES      says what lies at this offset from the start of the allocation\n\n"
    "example: ndpitch layout f32 64,100,510 --halo 1 --svg layout.svg\n";

void print_tuple(FILE *file, const int64_t *numbers, int count) {
  fputc('(', file);
  for (int place = 0; place < count; place++)
    fprintf(file, "%s%" PRId64, place > 0 ? ", " : "", numbers[place]);
  fputc(')', file);
}

void print_title(FILE *file, const pit_array *array) {
  fputs(pit_dtype_name(array->dtype), file);
  if (PIT_DTYPE_KIND(array->dtype) == PIT_KIND_OPAQUE)
    fprintf(file, "%" PRId64, PIT_DTYPE_BYTES(array->dtype));
  fputc(' ', file);
  print_tuple(file, array->shape.at, array->shape.rank);
  fprintf(file, " in %s memory", pit_space_name(array->space));
}

/* Bit n is set if some line along `axis` starts n bytes into a sector. Later warps of a line start
 * at the same place, 32 strides on. */
static uint32_t line_starts(const pit_layout *layout, int axis) {
  const pit_array *array = &layout->array;
  uint32_t starts = 1u << layout->offset_bytes % PIT_SECTOR_BYTES;
  for (int other = 0; other < array->shape.rank; other++) {
    int shift = other == axis ? 0 : (int)(array->stride_bytes[other] % PIT_SECTOR_BYTES);
    for (int index = 1; shift > 0 && index < array->shape.at[other] && index < PIT_SECTOR_BYTES;
         index++)
      starts |= starts << shift | starts >> (PIT_SECTOR_BYTES - shift);
  }
  return starts;
}

static int64_t sectors_touched(int start, int64_t threads, int64_t stride_bytes,
                               int64_t element_bytes) {
  int64_t count = 0, previous = -1;
  for (int64_t thread = 0; thread < threads; thread++) {
    int64_t address = start + thread * stride_bytes;
    int64_t first = address / PIT_SECTOR_BYTES,
            last = (address + element_bytes - 1) / PIT_SECTOR_BYTES;
    count += last - first + (first != previous);
    previous = last;
  }
  return count;
}

static void print_axis(const pit_layout *layout, int axis) {
  const pit_array *array = &layout->array;
  int64_t extent = array->shape.at[axis], element_bytes = PIT_DTYPE_BYTES(array->dtype);
  int64_t threads = extent < WARP_THREADS ? extent : WARP_THREADS;
  printf("%4d %10" PRId64 " %5" PRId32 " %13" PRId64, axis, extent, array->halo[axis],
         array->stride_bytes[axis]);
  uint32_t starts = line_starts(layout, axis);
  int64_t least = INT64_MAX, most = 0;
  for (int start = 0; start < PIT_SECTOR_BYTES; start++) {
    if (!(starts >> start & 1)) continue;
    int64_t count = sectors_touched(start, threads, array->stride_bytes[axis], element_bytes);
    least = count < least ? count : least;
    most = count > most ? count : most;
  }
  printf("  %" PRId64, least);
  if (most > least) printf(" to %" PRId64, most);
  printf(" for %" PRId64 " threads, at best %" PRId64 "\n", threads,
         (threads * element_bytes + PIT_SECTOR_BYTES - 1) / PIT_SECTOR_BYTES);
}

static void print_size(int64_t size_bytes) {
  int unit = 0;
  while (size_bytes >> 10 * (unit + 2) > 0) unit++;
  printf("size     %" PRId64 " bytes (%.1f %ciB)\n", size_bytes,
         (double)size_bytes / (double)(INT64_C(1024) << 10 * unit), "KMGTP"[unit]);
}

static void print_layout(const request *asked, const pit_layout *layout) {
  const pit_array *array = &layout->array;
  int axis = axis_from_pitch(asked, 0);
  int64_t cells = axis < 0 ? 1 : array->shape.at[axis] + 2 * (int64_t)array->halo[axis];
  int64_t row_bytes = cells * PIT_DTYPE_BYTES(array->dtype);
  int64_t padding_bytes = pit_padding_bytes(layout);
  print_title(stdout, array);
  printf("\npitch    %" PRId64 " bytes", layout->pitch_bytes);
  if (axis >= 0) printf(" along axis %d", axis);
  printf(", rows aligned to %" PRId64 "\nstrides  ", layout->alignment_bytes);
  print_tuple(stdout, array->stride_bytes, array->shape.rank);
  printf(" bytes\npadding  %" PRId64 " bytes a row, %" PRId64 " in all (%.1f%%)\n",
         layout->pitch_bytes - row_bytes, padding_bytes,
         padding_bytes > 0 ? 100.0 * (double)padding_bytes / (double)layout->size_bytes : 0);
  print_size(layout->size_bytes);
  bool has_elements = array->shape.rank > 0;
  for (axis = 0; axis < array->shape.rank; axis++) has_elements &= array->shape.at[axis] > 0;
  if (!has_elements) return;
  puts("\naxis     extent  halo        stride  32-byte sectors that a warp touches");
  for (axis = 0; axis < array->shape.rank; axis++) print_axis(layout, axis);
}

static void save_picture(const request *asked, const pit_layout *layout) {
  FILE *file = fopen(asked->svg_path, "w");
  if (file) draw_layout(file, asked, layout);
  if (!file || fclose(file) != 0)
    quit(EXIT_FAILURE, "cannot write %s: %s", asked->svg_path, strerror(errno));
}

void run_layout(int count, char **words) {
  request asked = parse_request(COMMAND_LAYOUT, usage, count, words);
  pit_layout layout;
  require(pit_layout_of(&layout, asked.space, asked.dtype, asked.shape, &asked.options));
  char place[PIT_TEXT_BYTES];
  if (asked.locate) require(pit_describe_offset(place, sizeof place, &layout, asked.offset_bytes));
  if (asked.svg_path) {
    if (layout.size_bytes == 0) quit(EXIT_FAILURE, "an empty array has no rows to draw");
    if (strcmp(asked.svg_path, "-") == 0) {
      draw_layout(stdout, &asked, &layout);
      return;
    }
    size_t length = strlen(asked.svg_path);
    if (length >= 4 && strcmp(asked.svg_path + length - 4, ".npy") == 0)
      quit(EXIT_USAGE, "--svg: expected the picture's name, found the array file '%s'",
           asked.svg_path);
    save_picture(&asked, &layout);
  }
  if (asked.locate)
    puts(place);
  else
    print_layout(&asked, &layout);
}
