/* A halo fill as one launch of the halo kernel. */
#include "array/array.h"
#include "plan/halo.h"
#include "plan/limits.h"

typedef struct {
  int64_t stride_bytes, extent, halo;
  uint8_t boundary[2], value[2];
} grid_axis;

/* The array in words, fastest axis first. */
typedef struct {
  char *start;
  int64_t word_bytes;
  int rank;
  grid_axis axes[PIT_HALO_AXES];
} grid;

static bool insert_axis(grid *cells, grid_axis axis) {
  if (cells->rank == PIT_HALO_AXES) return false;
  int place = cells->rank++;
  for (; place > 0 && pit_abs(cells->axes[place - 1].stride_bytes) > pit_abs(axis.stride_bytes);
       place--)
    cells->axes[place] = cells->axes[place - 1];
  cells->axes[place] = axis;
  return true;
}

static bool list_axes(grid *cells, pit_halo_arguments *arguments, const pit_halo_job *job) {
  const pit_array *array = job->array;
  const int64_t element_bytes = PIT_DTYPE_BYTES(array->dtype);
  uint8_t value_count = 0;
  for (int from = 0; from < array->shape.rank; from++) {
    if (array->halo[from] == 0 && array->shape.at[from] == 1) continue;
    if (cells->rank == PIT_HALO_AXES) return false;
    grid_axis axis = {
        array->stride_bytes[from], array->shape.at[from], array->halo[from], {0}, {0}};
    for (int side = 0; side < 2; side++) {
      axis.boundary[side] = (uint8_t)job->boundaries[from][side];
      if (axis.boundary[side] != PIT_CONSTANT) continue;
      if (element_bytes > PIT_CHUNK_BYTES) return false;
      for (int64_t byte = 0; byte + element_bytes <= PIT_CHUNK_BYTES; byte += element_bytes)
        memcpy(&arguments->values[value_count][byte], job->values[from][side],
               (size_t)element_bytes);
      axis.value[side] = ++value_count;
    }
    cells->start -= axis.halo * axis.stride_bytes;
    insert_axis(cells, axis);
  }
  return true;
}

static bool keeps_neighbours_in_order(pit_boundary boundary) {
  return boundary == PIT_LEAVE || boundary == PIT_PERIODIC || boundary == PIT_CONSTANT;
}

/* Words are parts of an element, or several elements of a row where its rules allow that. */
static bool choose_words(grid *cells, pit_halo_arguments *arguments, int64_t element_bytes) {
  grid_axis *row = &cells->axes[0];
  int64_t outer_bits = pit_address(cells->start);
  for (int axis = 1; axis < cells->rank; axis++) outer_bits |= cells->axes[axis].stride_bytes;
  cells->word_bytes =
      pit_alignment(outer_bits | row->stride_bytes | element_bytes, PIT_CHUNK_BYTES);
  arguments->splits_elements = cells->word_bytes < element_bytes;
  if (arguments->splits_elements)
    return insert_axis(cells, (grid_axis){.stride_bytes = cells->word_bytes,
                                          .extent = element_bytes / cells->word_bytes});
  if (row->stride_bytes != element_bytes || !keeps_neighbours_in_order(row->boundary[0]) ||
      !keeps_neighbours_in_order(row->boundary[1]))
    return true;
  cells->word_bytes =
      pit_alignment(outer_bits | (row->extent | row->halo) * element_bytes, PIT_CHUNK_BYTES);
  const int word_shift = __builtin_ctzll((uint64_t)cells->word_bytes);
  row->extent = row->extent * element_bytes >> word_shift;
  row->halo = row->halo * element_bytes >> word_shift;
  row->stride_bytes = cells->word_bytes;
  return true;
}

/* An empty range is never walked. */
static pit_divisor32 radix_of_range(int64_t extent) {
  return extent > 0 ? pit_radix_of(extent) : (pit_divisor32){0, 0, 0};
}

static pit_halo_axis kernel_axis(const grid_axis *axis) {
  int64_t low = axis->boundary[0] == PIT_LEAVE ? 0 : axis->halo;
  int64_t high = axis->boundary[1] == PIT_LEAVE ? 0 : axis->halo;
  int64_t whole = axis->extent + 2 * axis->halo;
  return (pit_halo_axis){.stride_bytes = axis->stride_bytes,
                         .ghosts = radix_of_range(low + high),
                         .middle = radix_of_range(whole - low - high),
                         .whole = radix_of_range(whole),
                         .low_ghosts = (uint32_t)low,
                         .first = (uint32_t)axis->halo,
                         .extent = (uint32_t)axis->extent,
                         .boundary = {axis->boundary[0], axis->boundary[1]},
                         .value = {axis->value[0], axis->value[1]}};
}

static int64_t slab_words(const pit_halo_arguments *arguments, int slab) {
  int64_t words = arguments->axes[slab].ghosts.value;
  for (int axis = 0; axis < slab; axis++) words *= arguments->axes[axis].whole.value;
  for (int axis = slab + 1; axis < arguments->rank; axis++)
    words *= arguments->axes[axis].middle.value;
  return words;
}

bool pit_plan_halo_launch(pit_launch *launch, const pit_halo_job *job) {
  pit_halo_arguments *arguments = &launch->arguments.halo;
  grid cells = {.start = job->array->data};
  if (!list_axes(&cells, arguments, job) ||
      !choose_words(&cells, arguments, PIT_DTYPE_BYTES(job->array->dtype)))
    return false;
  arguments->start = cells.start;
  arguments->rank = cells.rank;
  for (int axis = 0; axis < cells.rank; axis++) {
    if (cells.axes[axis].extent + 2 * cells.axes[axis].halo > pit_limits.launch_slots) return false;
    arguments->axes[axis] = kernel_axis(&cells.axes[axis]);
  }
  launch->kernel = pit_sized_kernel(PIT_KERNEL_HALO_1, cells.word_bytes);
  launch->threads = PIT_HALO_THREADS;
  launch->blocks = launch->shared_bytes = 0;
  for (int slab = 0; slab < cells.rank; slab++) {
    int64_t words = slab_words(arguments, slab);
    if (words > pit_limits.launch_slots) return false;
    launch->blocks += (uint32_t)pit_ceil_div(words, PIT_HALO_THREADS);
    arguments->words[slab] = (uint32_t)words;
    arguments->end_block[slab] = launch->blocks;
  }
  return true;
}
