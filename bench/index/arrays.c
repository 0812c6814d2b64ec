/* nvcc compiles this file for the GPU's benchmark, so that its loops run where the arrays are. */
#include "arrays.h"
#include "bench.h"

#include <math.h>

#ifdef __CUDACC__
#define KERNEL static __global__
#define RUN(kernel, loop, ...) kernel<<<PIT_GRID(loop), PIT_BLOCK(loop)>>>(loop, __VA_ARGS__)
#else
#define KERNEL static
#define RUN(kernel, loop, ...) kernel(loop, __VA_ARGS__)
#endif

KERNEL void scatter(pit_loop1 all, float *values) {
  PIT_FOR1 (all, i) {
    values[i] = 0.5f + (float)((uint32_t)i * 2654435761u >> 8) / 16777216;
  }
}

KERNEL void compare(pit_loop1 all, const float *found, const float *expected, float *differs) {
  PIT_FOR1 (all, i) {
    if (!(fabsf(found[i] - expected[i]) < 1e-4f)) *differs = 1;
  }
}

/* Every float from the first ghost cell to the last, the padding between rows included. */
static pit_loop1 span_of(const pit_array *array) {
  pit_dims start = PIT_DIMS(0), stop = PIT_DIMS(1);
  for (int axis = 0; axis < array->shape.rank; axis++) {
    int64_t stride = array->stride_bytes[axis] / (int64_t)sizeof(float);
    start.at[0] -= array->halo[axis] * stride;
    stop.at[0] += (array->shape.at[axis] + array->halo[axis] - 1) * stride;
  }
  pit_loop1 all;
  PIT_CHECK(pit_loop1_over_box(&all, start, stop));
  return all;
}

case_arrays arrays_create(pit_space space, pit_dims shape, pit_dims halo) {
  pit_alloc_options options;
  memset(&options, 0, sizeof options);
  options.halo = halo;
  case_arrays arrays;
  PIT_CHECK(pit_alloc(&arrays.in, space, PIT_F32, shape, &options));
  PIT_CHECK(pit_alloc(&arrays.expected, space, PIT_F32, shape, &options));
  PIT_CHECK(pit_alloc(&arrays.found, space, PIT_F32, shape, &options));
  arrays.traffic_bytes = 2 * (int64_t)sizeof(float) * pit_count(&arrays.in);
  pit_loop1 all = span_of(&arrays.in);
  RUN(scatter, all, (float *)arrays.in.data);
  return arrays;
}

void arrays_destroy(case_arrays *arrays) {
  PIT_CHECK(pit_free(&arrays->in));
  PIT_CHECK(pit_free(&arrays->expected));
  PIT_CHECK(pit_free(&arrays->found));
}

void arrays_poison(const case_arrays *arrays) {
  const float poison = NAN;
  PIT_CHECK(pit_fill(&arrays->found, PIT_F32, &poison, NULL));
}

void arrays_check(const case_arrays *arrays, const char *case_name, const char *contender) {
  pit_array flag, result;
  float differs;
  PIT_CHECK(pit_alloc(&flag, arrays->in.space, PIT_F32, PIT_SCALAR, NULL));
  PIT_CHECK(pit_wrap(&result, &differs, PIT_HOST, PIT_F32, PIT_SCALAR, NULL));
  pit_loop1 all = span_of(&arrays->found);
  RUN(compare, all, (const float *)arrays->found.data, (const float *)arrays->expected.data,
      (float *)flag.data);
  PIT_CHECK(pit_copy(&result, &flag, NULL));
  PIT_CHECK(pit_free(&flag));
  if (differs != 0) bench_fail("%s: %s differs from the hand-written result", case_name, contender);
}

geometry geometry_of(const pit_array *array) {
  geometry sizes = {{0}, {0}, {0}, {0}, 0};
  for (int axis = 0; axis < array->shape.rank; axis++) {
    sizes.extent[axis] = (int)array->shape.at[axis];
    sizes.stride_bytes[axis] = (size_t)array->stride_bytes[axis];
    sizes.stride_elements[axis] = sizes.stride_bytes[axis] / sizeof(float);
    sizes.stride[axis] = (int)sizes.stride_elements[axis];
    sizes.diagonal += sizes.stride_elements[axis];
  }
  return sizes;
}
