/* Reductions of interiors and of narrow arrays. */
#include "grid.h"

#ifdef BENCH_HAVE_CUDA
#include "bench_gpu.h"
#endif

#include <math.h>

typedef enum { SUM, MAX, DOT } operation;
static const char *const operation_names[] = {"sum", "max", "dot"};

typedef struct {
  operation kind;
  grid a, b;
  pit_array result;
} reduction;

static void reduce(void *context) {
  const reduction *work = context;
  const pit_array *a = &work->a.cells;
  if (work->kind == DOT)
    PIT_CHECK(pit_dot(&work->result, a, &work->b.cells, work->a.stream));
  else
    PIT_CHECK(pit_reduce(&work->result, a, work->kind == SUM ? PIT_SUM : PIT_MAX, work->a.stream));
}

/* Over the reduced axes from `axis` on, starting at `cell` of the first values. */
static int64_t expected_from(const reduction *work, const uint8_t *cell, int axis) {
  const pit_array *first = &work->a.first;
  const int64_t extent = work->result.shape.at[axis] == 1 ? first->shape.at[axis] : 1;
  int64_t total = 0;
  for (int64_t index = 0; index < extent; index++, cell += first->stride_bytes[axis]) {
    int64_t term = work->kind == DOT ? *cell * *cell : *cell;
    if (axis + 1 < first->shape.rank) term = expected_from(work, cell, axis + 1);
    total = work->kind != MAX ? total + term : term > total ? term : total;
  }
  return total;
}

/* The last output. */
static void check(const reduction *work, const char *name) {
  pit_dims last = work->result.shape;
  const uint8_t *cell = work->a.first.data;
  for (int axis = 0; axis < last.rank; axis++)
    cell += --last.at[axis] * work->a.first.stride_bytes[axis];
  const double expected = (double)expected_from(work, cell, 0);
  const double found = read_value(&work->result, last, work->a.stream);
  if (!(fabs(found - expected) <= 1e-7 * expected))
    bench_fail("%s: expected %.17g, found %.17g", name, expected, found);
}

/* `axis` is the one to reduce, or the rank for all of them. */
static void measure(const char *suite, reduction *work, const grid_layout *layout, int axis) {
  pit_dims axes = {0}, shape = layout->shape;
  for (int next = 0; next < shape.rank; next++) {
    if (next != axis && axis != shape.rank) continue;
    axes.at[axes.rank++] = next;
    shape.at[next] = 1;
  }
  const pit_dtype dtype = layout->dtype == PIT_F64 ? PIT_F64 : PIT_F32;
  PIT_CHECK(pit_alloc(&work->result, work->a.cells.space, dtype, shape,
                      &(pit_alloc_options){.pitch = PIT_PITCH_DENSE}));
  const int64_t bytes =
      (work->kind == DOT ? 2 : 1) * count_of(&layout->shape) * PIT_DTYPE_BYTES(layout->dtype) +
      count_of(&shape) * PIT_DTYPE_BYTES(dtype);
  char name[NAME_BYTES];
  name_case(name, operation_names[work->kind], layout, &axes);
  bench_record(suite, name, BENCH_NDPITCH, time_call(reduce, work, &work->a, bytes), bytes);
  check(work, name);
#ifdef BENCH_HAVE_CUDA
  if (work->result.space == PIT_DEVICE)
    bench_record(suite, name, BENCH_DENSE_COPY,
                 bench_dense_copy_seconds(bytes, work->a.stream, (bench_repeats){5, 2}), bytes);
#endif
  PIT_CHECK(pit_free(&work->result));
}

typedef struct {
  grid_layout layout;
  operation last; /* The operations up to this one are timed. */
} grid_case;

static void measure_cases(const char *suite, const grid_case *cases, size_t count, pit_space space,
                          pit_stream stream) {
  for (const grid_case *next = cases; next < cases + count; next++) {
    const int rank = next->layout.shape.rank;
    reduction work = {.a = grid_new(&next->layout, space, stream)};
    if (next->last == DOT) work.b = grid_new(&next->layout, space, stream);
    for (work.kind = SUM; work.kind <= next->last; work.kind++)
      for (int axis = work.kind == DOT ? rank : 0; axis <= rank; axis++)
        measure(suite, &work, &next->layout, axis);
    grid_free(&work.a);
    grid_free(&work.b);
  }
}

void bench_reductions(const char *suite, pit_space space, pit_stream stream) {
  static const grid_case on_gpu[] = {{{PIT_F32, {3, {512, 512, 512}}, 2, false}, DOT},
                                     {{PIT_F32, {3, {512, 512, 512}}, 2, true}, SUM},
                                     {{PIT_F64, {3, {401, 403, 405}}, 1, true}, SUM},
                                     {{PIT_F16, {3, {640, 640, 640}}, 2, true}, SUM},
                                     {{PIT_U8, {3, {768, 768, 768}}, 2, true}, SUM},
                                     {{PIT_F32, {2, {40000000, 3}}, 0, false}, SUM},
                                     {{PIT_F32, {2, {3, 40000000}}, 0, false}, SUM},
                                     {{PIT_F32, {2, {8000000, 19}}, 0, false}, SUM},
                                     {{PIT_F32, {3, {300000, 5, 100}}, 0, false}, SUM}};
  static const grid_case on_cpu[] = {{{PIT_F32, {2, {10, 10}}, 1, false}, DOT},
                                     {{PIT_F32, {2, {200, 200}}, 0, false}, DOT},
                                     {{PIT_F64, {2, {200, 200}}, 0, false}, MAX},
                                     {{PIT_F32, {3, {64, 64, 64}}, 2, false}, MAX},
                                     {{PIT_F32, {3, {256, 256, 256}}, 2, false}, DOT},
                                     {{PIT_F64, {2, {3000, 3000}}, 0, false}, MAX},
                                     {{PIT_U8, {2, {3000, 3000}}, 0, false}, MAX},
                                     {{PIT_F32, {2, {1000000, 3}}, 0, false}, SUM}};
  if (space == PIT_DEVICE)
    measure_cases(suite, on_gpu, sizeof on_gpu / sizeof *on_gpu, space, stream);
  else
    measure_cases(suite, on_cpu, sizeof on_cpu / sizeof *on_cpu, space, stream);
}
