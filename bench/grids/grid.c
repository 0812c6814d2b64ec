#include "grid.h"

#ifdef BENCH_HAVE_CUDA
#include "bench_gpu.h"
#endif

#include <inttypes.h>

int64_t count_of(const pit_dims *shape) {
  int64_t count = 1;
  for (int axis = 0; axis < shape->rank; axis++) count *= shape->at[axis];
  return count;
}

/* Overlapping windows on a short list of random bytes give each cell a value at little cost. */
static void make_first(pit_array *first, pit_dims shape) {
  enum { WINDOW_BYTES = 1 << 22 };
  static uint8_t *bytes;
  static int64_t size_bytes;
  int64_t strides[PIT_MAX_RANK], needed_bytes = WINDOW_BYTES;
  for (int axis = 0; axis < shape.rank; axis++) {
    strides[axis] = shape.at[axis] > WINDOW_BYTES / 64 ? 1 : 2 * (shape.rank - axis) - 1;
    needed_bytes += strides[axis] * shape.at[axis];
  }
  if (needed_bytes > size_bytes && !(bytes = realloc(bytes, (size_t)needed_bytes)))
    bench_fail("out of memory");
  for (; size_bytes < needed_bytes; size_bytes++)
    bytes[size_bytes] = (uint8_t)(1 + (((uint64_t)size_bytes * 0x9E3779B97F4A7C15U) >> 40) % 251);
  PIT_CHECK(pit_wrap_const(first, bytes, PIT_HOST, PIT_U8, shape, strides));
}

grid grid_new(const grid_layout *layout, pit_space space, pit_stream stream) {
  pit_dims halo = layout->shape, whole_shape = layout->shape;
  for (int axis = 0; axis < halo.rank; axis++) {
    halo.at[axis] = layout->halo;
    whole_shape.at[axis] += 2 * halo.at[axis];
  }
  grid made = {.stream = stream};
  pit_alloc_options options = {.halo = halo, .skip_zeroing = 1};
  if (!layout->pitched) options = (pit_alloc_options){.pitch = PIT_PITCH_DENSE, .skip_zeroing = 1};
  PIT_CHECK(pit_alloc(&made.owner, space, layout->dtype,
                      layout->pitched ? layout->shape : whole_shape, &options));
  pit_array whole;
  PIT_CHECK(pit_with_halo(&whole, &made.owner));
  PIT_CHECK(pit_interior(&made.cells, &whole, halo));
  make_first(&made.first, whole_shape);
  PIT_CHECK(pit_copy(&whole, &made.first, stream));
  PIT_CHECK(pit_interior(&made.first, &made.first, halo));
  return made;
}

void grid_free(grid *made) { PIT_CHECK(pit_free(&made->owner)); }

double grid_first_value(const grid *made, const pit_dims *index) {
  const uint8_t *cell = made->first.data;
  for (int axis = 0; axis < index->rank; axis++)
    cell += index->at[axis] * made->first.stride_bytes[axis];
  return *cell;
}

double read_value(const pit_array *array, pit_dims index, pit_stream stream) {
  pit_array cell = *array, copy;
  for (int axis = 0; axis < index.rank; axis++)
    PIT_CHECK(pit_select(&cell, &cell, 0, index.at[axis]));
  double value = 0;
  PIT_CHECK(pit_wrap(&copy, &value, PIT_HOST, PIT_F64, PIT_SCALAR, NULL));
  PIT_CHECK(pit_copy(&copy, &cell, stream));
  return value;
}

static void print_dims(FILE *text, const pit_dims *dims) {
  for (int axis = 0; axis < dims->rank; axis++)
    fprintf(text, "%c%" PRId64, axis == 0 ? '(' : ',', dims->at[axis]);
  fputc(')', text);
}

void name_case(char name[NAME_BYTES], const char *operation, const grid_layout *layout,
               const pit_dims *axes) {
  FILE *text = fmemopen(name, NAME_BYTES, "w");
  if (!text) bench_fail("out of memory");
  fprintf(text, "%s %s ", operation, pit_dtype_name(layout->dtype));
  print_dims(text, &layout->shape);
  fprintf(text, " halo %d %s", layout->halo, layout->pitched ? "pitched" : "dense");
  if (axes) {
    fputs(" over ", text);
    print_dims(text, axes);
  }
  fclose(text);
}

double time_call(bench_call call, void *context, const grid *made, int64_t bytes) {
  const bench_repeats repeats = {5, bytes > (16 << 20) ? 2 : 40};
#ifdef BENCH_HAVE_CUDA
  if (made->cells.space == PIT_DEVICE)
    return bench_gpu_seconds(call, context, made->stream, repeats);
#endif
  (void)made;
  return bench_clock_seconds(call, context, repeats);
}
