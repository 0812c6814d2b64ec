/* ndpitch bench: times one copy, beside a plain copy of as many bytes. */
#include "command.h"

#include <time.h>

enum { ROUNDS = 9 };

/* Long enough to hide the wait at the end of a round. */
static const double round_seconds = 0.02;

static const char usage[] =
    "usage: ndpitch bench DTYPE SHAPE [OPTIONS]\n"
    "       ndpitch bench FILE.npy [OPTIONS]\n\n"
    "Times pit_copy from a dense C-order array of this dtype and shape to a new array, and a\n"
    "flat copy of as many bytes between the same spaces. Copies run back to back, so small arrays\n"
    "stay in the cache. Each time is the median of nine rounds.\n\n" ARRAY_HELP "\n"
    "  --from SPACE        of the source (default: device, or host without a GPU)\n"
    "  --to SPACE          of the destination (the same default)\n"
    "  --permute AXIS,...  copies from this transpose of the source, as numpy.transpose\n"
    "  --convert DTYPE     of the destination\n\n"
    "The destination's layout:\n" LAYOUT_OPTIONS_HELP "\n"
    "example: ndpitch bench f64 256,256,256 --from host --permute 2,1,0 --convert f32\n";

static double now_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static double time_round(const pit_array *dst, const pit_array *src, int64_t copies) {
  double start = now_seconds();
  for (int64_t done = 0; done < copies; done++) require(pit_copy(dst, src, NULL));
  if (dst->space != PIT_HOST || src->space != PIT_HOST) require(pit_sync(NULL));
  return now_seconds() - start;
}

static int compare_seconds(const void *left, const void *right) {
  double a = *(const double *)left, b = *(const double *)right;
  return (a > b) - (a < b);
}

/* Frees both arrays. */
static double seconds_per_copy(pit_array *dst, pit_array *src) {
  time_round(dst, src, 1); /* Touches the pages, loads kernels and starts threads. */
  int64_t copies = 1;
  while (time_round(dst, src, copies) < round_seconds) copies *= 2;
  double seconds[ROUNDS];
  for (int round = 0; round < ROUNDS; round++) seconds[round] = time_round(dst, src, copies);
  qsort(seconds, ROUNDS, sizeof seconds[0], compare_seconds);
  require(pit_free(dst));
  require(pit_free(src));
  return seconds[ROUNDS / 2] / (double)copies;
}

/* Written through, since untouched host pages are all one page of zeros. */
static pit_array new_source(pit_space space, pit_dtype dtype, pit_dims shape) {
  pit_array array, bytes;
  require(pit_alloc(&array, space, dtype, shape, &(pit_alloc_options){.pitch = PIT_PITCH_DENSE}));
  int64_t size_bytes = pit_count(&array) * PIT_DTYPE_BYTES(dtype);
  if (size_bytes == 0) quit(EXIT_FAILURE, "an empty array has nothing to copy");
  require(pit_wrap(&bytes, array.data, space, PIT_U8, PIT_DIMS(size_bytes), NULL));
  require(pit_fill(&bytes, PIT_U8, &(uint8_t){dtype == PIT_BOOL ? 1 : 0x3c}, NULL));
  return array;
}

static void print_array(const char *role, const pit_array *array) {
  char text[PIT_TEXT_BYTES];
  require(pit_describe(text, sizeof text, array));
  printf("%-5s %s\n", role, text);
}

static void print_speed(const char *name, double seconds, int64_t size_bytes) {
  printf("%-5s %.2f us, %.4g GB/s", name, seconds * 1e6, (double)size_bytes / seconds / 1e9);
}

void run_bench(int count, char **words) {
  request asked = parse_request(COMMAND_BENCH, usage, count, words);
  pit_array src = new_source(asked.source_space, asked.dtype, asked.shape), dst;
  if (asked.axes.rank > 0) require(pit_permute(&src, &src, asked.axes));
  pit_dtype dtype = asked.dst_dtype != 0 ? asked.dst_dtype : asked.dtype;
  require(pit_alloc(&dst, asked.space, dtype, src.shape, &asked.options));
  char plan[PIT_TEXT_BYTES];
  require(pit_explain_copy(plan, sizeof plan, &dst, &src));
  print_array("from", &src);
  print_array("to", &dst);
  printf("how   %s\n", plan);
  fflush(stdout);

  int64_t moved_bytes = pit_count(&src) * (PIT_DTYPE_BYTES(src.dtype) + PIT_DTYPE_BYTES(dtype));
  int64_t mean_bytes = moved_bytes / 2;
  bool one_memory = (src.space <= PIT_PINNED) == (dst.space <= PIT_PINNED);
  int64_t counted_bytes = one_memory ? moved_bytes : mean_bytes;
  double seconds = seconds_per_copy(&dst, &src);
  print_speed("copy", seconds, counted_bytes);
  puts(one_memory ? ", counting reads and writes" : ", counting the mean of the two arrays' sizes");

  src = new_source(asked.source_space, PIT_U8, PIT_DIMS(mean_bytes));
  require(pit_alloc(&dst, asked.space, PIT_U8, src.shape, NULL));
  double flat_seconds = seconds_per_copy(&dst, &src);
  print_speed("flat", flat_seconds, counted_bytes);
  printf("; the copy runs at %.0f%% of that\n", 100 * flat_seconds / seconds);
}
