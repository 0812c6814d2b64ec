/* nvcc compiles this file for the GPU and the CPU; a C compiler, for the CPU alone. */
#include "heat_solver.h"

#include "heat.h"

#include <time.h>

void step(const pit_array *next, const pit_array *now) {
  pit_f32_3d out;
  pit_const_f32_3d in;
  pit_loop3 vectors;
  PIT_CHECK(PIT_BIND(&out, next));
  PIT_CHECK(PIT_BIND(&in, now));
  PIT_CHECK(pit_loop3_over_vectors(&vectors, next));
#ifdef __CUDACC__
  if (next->space == PIT_DEVICE) {
    diffuse_kernel<<<PIT_GRID(vectors), PIT_BLOCK(vectors)>>>(vectors, out, in);
    cudaError_t error = cudaGetLastError();
    if (error == cudaSuccess) return;
    fprintf(stderr, "heat: %s\n", cudaGetErrorString(error));
    exit(EXIT_FAILURE);
  }
#endif
  diffuse(vectors, out, in);
}

static double seconds_when_done(const pit_array *field) {
  struct timespec now;
  if (field->space == PIT_DEVICE) PIT_CHECK(pit_sync(NULL));
  timespec_get(&now, TIME_UTC);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void solve(const solver *it, long steps) {
  const pit_array *u = it->u;
  char layout[PIT_TEXT_BYTES];
  PIT_CHECK(pit_describe(layout, sizeof layout, u));
  if (it->reports) puts(layout);
  it->advance(it->context, u, 0); /* Not timed: loads the kernel and touches the pages. */
  const long steps_between_looks = u->space == PIT_DEVICE ? 256 : 1;
  const double start = seconds_when_done(u);
  double reported = start;
  for (long done = 1; done <= steps; done++) {
    it->advance(it->context, u, (int)(1 - done % 2));
    if (!it->reports || done % steps_between_looks != 0 || seconds_when_done(u) < reported + 1)
      continue;
    reported = seconds_when_done(u);
    fprintf(stderr, "step %ld of %ld\n", done, steps);
  }
  const double seconds = seconds_when_done(u) - start;
  const double cells = (double)(it->shape.at[0] * it->shape.at[1] * it->shape.at[2]);
  const double bytes = 2.0 * sizeof(float) * cells * (double)steps;
  if (it->reports)
    printf("%ld steps on the %s in %.3f s: %.1f GB/s\n", steps,
           u->space == PIT_DEVICE ? "GPU" : "CPU", seconds,
           seconds > 0 ? bytes / seconds / 1e9 : 0);
}

static int64_t clamped(int64_t index, int64_t extent) {
  return index < 0 ? 0 : index > extent ? extent : index;
}

void add_hot_box(const pit_array *field, pit_dims origin, pit_dims shape) {
  pit_dims start = shape, stop = shape;
  for (int axis = 0; axis < 3; axis++) {
    const int64_t margin = shape.at[axis] / 4, extent = field->shape.at[axis];
    start.at[axis] = clamped(margin - origin.at[axis], extent);
    stop.at[axis] = clamped(shape.at[axis] - margin - origin.at[axis], extent);
  }
  pit_array box;
  const float hot = 1;
  PIT_CHECK(pit_box(&box, field, start, stop));
  PIT_CHECK(pit_fill(&box, PIT_F32, &hot, NULL));
}

void allocate_fields(pit_array u[2], pit_space space, pit_dims shape) {
  static pit_alloc_options options;
  options.halo = PIT_DIMS(1, 1, 0);
  for (int i = 0; i < 2; i++) PIT_CHECK(pit_alloc(&u[i], space, PIT_F32, shape, &options));
}

pit_dims default_shape(pit_space space) {
  return space == PIT_DEVICE ? PIT_DIMS(512, 512, 512) : PIT_DIMS(128, 128, 128);
}

void require_volume(const char *path, pit_dims shape) {
  if (shape.rank == 3) return;
  fprintf(stderr, "heat: %s: expected rank 3, found rank %d\n", path, shape.rank);
  exit(EXIT_FAILURE);
}

static bool parse(arguments *parsed, int count, char **words) {
  for (int i = 1; i < count; i++) {
    if (strcmp(words[i], "--host") == 0) {
      parsed->on_host = true;
    } else if (strcmp(words[i], "--steps") == 0 && i + 1 < count) {
      char *end;
      parsed->steps = strtol(words[++i], &end, 10);
      if (end == words[i] || *end || parsed->steps < 0 || parsed->steps > 1000000000) {
        fprintf(stderr, "heat: expected 0 to 1000000000 steps, found '%s'\n", words[i]);
        return false;
      }
    } else if (words[i][0] == '-' || parsed->output) {
      return false;
    } else {
      *(parsed->input ? &parsed->output : &parsed->input) = words[i];
    }
  }
  return !parsed->input || parsed->output;
}

arguments read_arguments(const char *program, int count, char **words) {
  arguments given = {100, false, NULL, NULL};
  const bool helps = count == 2 && strcmp(words[1], "--help") == 0;
  if (!helps && parse(&given, count, words)) return given;
  fprintf(helps ? stdout : stderr, "usage: %s [--steps N] [--host] [INPUT.npy OUTPUT.npy]\n",
          program);
  exit(helps ? EXIT_SUCCESS : 2);
}
