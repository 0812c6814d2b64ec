/* Heat diffusion in a volume; heat.h has the stencil.
 * nvcc compiles this file for the GPU and the CPU; a C compiler, for the CPU alone. */
#include "heat.h"

#include <ndpitch/ndpitch.h>
#include <time.h>

#define USAGE "usage: heat [--steps N] [--host] [INPUT.npy OUTPUT.npy]\n"

static void step(const pit_array *next, const pit_array *now) {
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

/* Leaves the result in `u[steps % 2]`. */
static void solve(const pit_array u[2], long steps) {
  step(&u[1], &u[0]); /* Not timed: loads the kernel and touches the pages. */
  const long steps_between_looks = u->space == PIT_DEVICE ? 256 : 1;
  const double start = seconds_when_done(u);
  double reported = start;
  for (long done = 1; done <= steps; done++) {
    step(&u[done % 2], &u[1 - done % 2]);
    if (done % steps_between_looks != 0 || seconds_when_done(u) < reported + 1) continue;
    reported = seconds_when_done(u);
    fprintf(stderr, "step %ld of %ld\n", done, steps);
  }
  const double seconds = seconds_when_done(u) - start;
  const double bytes = 2.0 * sizeof(float) * (double)pit_count(u) * (double)steps;
  printf("%ld steps on the %s in %.3f s: %.1f GB/s\n", steps,
         u->space == PIT_DEVICE ? "GPU" : "CPU", seconds, seconds > 0 ? bytes / seconds / 1e9 : 0);
}

/* Sets the middle of a field to 1. */
static void add_hot_box(const pit_array *field) {
  pit_dims start = field->shape, stop = field->shape;
  for (int axis = 0; axis < 3; axis++) {
    start.at[axis] /= 4;
    stop.at[axis] -= start.at[axis];
  }
  pit_array box;
  const float hot = 1;
  PIT_CHECK(pit_box(&box, field, start, stop));
  PIT_CHECK(pit_fill(&box, PIT_F32, &hot, NULL));
}

typedef struct {
  long steps;
  bool on_host;
  const char *input, *output;
} arguments;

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

int main(int count, char **words) {
  if (count == 2 && strcmp(words[1], "--help") == 0) return fputs(USAGE, stdout) == EOF;
  arguments given = {100, false, NULL, NULL};
  if (!parse(&given, count, words)) {
    fputs(USAGE, stderr);
    return 2;
  }
  const pit_space space = given.on_host || pit_device_count() == 0 ? PIT_HOST : PIT_DEVICE;
  pit_dims shape = space == PIT_DEVICE ? PIT_DIMS(512, 512, 512) : PIT_DIMS(128, 128, 128);
  if (given.input) {
    pit_npy_header header;
    PIT_CHECK(pit_npy_info(&header, given.input));
    shape = header.shape;
  }
  if (shape.rank != 3) {
    fprintf(stderr, "heat: %s: expected rank 3, found rank %d\n", given.input, shape.rank);
    return EXIT_FAILURE;
  }

  static pit_alloc_options options;
  options.halo = PIT_DIMS(1, 1, 0);
  pit_array u[2];
  for (int i = 0; i < 2; i++) PIT_CHECK(pit_alloc(&u[i], space, PIT_F32, shape, &options));
  if (given.input)
    PIT_CHECK(pit_npy_read(&u[0], given.input, NULL)); /* converts, transposes, pads, uploads */
  else
    add_hot_box(&u[0]);

  char layout[PIT_TEXT_BYTES];
  PIT_CHECK(pit_describe(layout, sizeof layout, &u[0]));
  puts(layout);
  solve(u, given.steps);

  if (given.output) PIT_CHECK(pit_npy_save(given.output, &u[given.steps % 2], NULL));
  for (int i = 0; i < 2; i++) PIT_CHECK(pit_free(&u[i]));
  return EXIT_SUCCESS;
}
