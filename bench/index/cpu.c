/* PIT_FOR and PIT_AT against hand-written loops over restrict pointers, on one core and in cache,
 * where a loop that is not vectorised is several times slower. */
#include "arrays.h"
#include "bench.h"
#include "stencils.h"

#define HAND_AT(array, ...)                                                                        \
  array[PIT_JOIN(OFFSET, PIT_ARGUMENT_COUNT(__VA_ARGS__))(sizes.stride, __VA_ARGS__)]
#define OFFSET2(stride, y, x) ((ptrdiff_t)(y) * (stride)[0] + (x))
#define OFFSET3(stride, z, ...) ((ptrdiff_t)(z) * (stride)[0] + OFFSET2((stride) + 1, __VA_ARGS__))

#define FOR_AXIS(index, axis) for (int index = 0; index < sizes.extent[axis]; index++)
#define HAND_FOR2(y, x) FOR_AXIS(y, 0) FOR_AXIS(x, 1)
#define HAND_FOR3(z, y, x) FOR_AXIS(z, 0) FOR_AXIS(y, 1) FOR_AXIS(x, 2)

#define DEFINE_CASE(name, WORK, rank, ...)                                                         \
  __attribute__((noinline)) static void name##_loops(float *restrict out,                          \
                                                     const float *restrict in, geometry sizes) {   \
    HAND_FOR##rank(__VA_ARGS__) WORK(HAND_AT);                                                     \
  }                                                                                                \
  static void name##_hand(void *context) {                                                         \
    const case_arrays *arrays = context;                                                           \
    name##_loops(arrays->found.data, arrays->in.data, geometry_of(&arrays->in));                   \
  }                                                                                                \
  static void name##_ours(void *context) {                                                         \
    const case_arrays *arrays = context;                                                           \
    pit_f32_##rank##d out;                                                                         \
    pit_const_f32_##rank##d in;                                                                    \
    pit_loop##rank cells;                                                                          \
    PIT_CHECK(PIT_BIND(&out, &arrays->found));                                                     \
    PIT_CHECK(PIT_BIND(&in, &arrays->in));                                                         \
    PIT_CHECK(pit_loop##rank##_over(&cells, arrays->in.shape));                                    \
    PIT_FOR##rank(cells, __VA_ARGS__) WORK(PIT_AT);                                                \
  }

DEFINE_CASE(seven_point, SEVEN_POINT, 3, z, y, x)
DEFINE_CASE(twenty_seven_point, TWENTY_SEVEN_POINT, 3, z, y, x)
DEFINE_CASE(five_point, FIVE_POINT, 2, y, x)

static void compare(const char *title, pit_dims shape, bench_call hand, bench_call ours) {
  const bench_repeats repeats = {31, 10};
  pit_dims halo = PIT_DIMS(1, 1, 1);
  halo.rank = shape.rank;
  case_arrays arrays = arrays_create(PIT_HOST, shape, halo);
  /* Both write the same array, since how its pages share the cache changes the time. */
  const double hand_seconds = bench_clock_seconds(hand, &arrays, repeats);
  PIT_CHECK(pit_copy(&arrays.expected, &arrays.found, NULL));
  arrays_poison(&arrays);
  const double our_seconds = bench_clock_seconds(ours, &arrays, repeats);
  arrays_check(&arrays, title, BENCH_NDPITCH);
  bench_record("host-index", title, "hand-written", hand_seconds, arrays.traffic_bytes);
  bench_record("host-index", title, BENCH_NDPITCH, our_seconds, arrays.traffic_bytes);
  arrays_destroy(&arrays);
}

int main(void) {
  compare("7-point 32 x 32 x 256", PIT_DIMS(32, 32, 256), seven_point_hand, seven_point_ours);
  compare("27-point 32 x 32 x 256", PIT_DIMS(32, 32, 256), twenty_seven_point_hand,
          twenty_seven_point_ours);
  compare("5-point 512 x 512", PIT_DIMS(512, 512), five_point_hand, five_point_ours);
  return 0;
}
