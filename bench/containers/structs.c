/* Structs with one string each go to the GPU. Freeing is not timed. */
#include "suites.h"

enum { COUNT = 100000, NAME_BYTES = 40, SAMPLES = 7 };

typedef struct {
  char *name;
  int32_t id;
  float weight;
} person;

static double upload_one_by_one(const person *people) {
  double start = bench_now_seconds();
  person *fixed = bench_calloc(COUNT, sizeof *fixed), *on_gpu;
  for (int i = 0; i < COUNT; i++) {
    size_t size_bytes = strlen(people[i].name) + 1;
    fixed[i] = people[i];
    BENCH_CUDA(cudaMalloc((void **)&fixed[i].name, size_bytes));
    BENCH_CUDA(cudaMemcpy(fixed[i].name, people[i].name, size_bytes, cudaMemcpyHostToDevice));
  }
  BENCH_CUDA(cudaMalloc((void **)&on_gpu, COUNT * sizeof *fixed));
  BENCH_CUDA(cudaMemcpy(on_gpu, fixed, COUNT * sizeof *fixed, cudaMemcpyHostToDevice));
  PIT_CHECK(pit_sync(NULL));
  double seconds = bench_now_seconds() - start;
  for (int i = 0; i < COUNT; i++) BENCH_CUDA(cudaFree(fixed[i].name));
  BENCH_CUDA(cudaFree(on_gpu));
  free(fixed);
  return seconds;
}

static void check(const pit_deep *deep, const person *people) {
  pit_deep back;
  PIT_CHECK(pit_deep_clone(&back, PIT_HOST, deep, NULL));
  const person *found = back.structs.data;
  for (int i = 0; i < COUNT; i++)
    if (found[i].id != people[i].id || strcmp(found[i].name, people[i].name) != 0)
      bench_fail("struct %d came back with other values", i);
  PIT_CHECK(pit_deep_free(&back));
}

static double upload_deep_copy(const person *people) {
  static const pit_pointer_member name = PIT_STRING_MEMBER(person, name, 0);
  pit_array host;
  pit_deep deep;
  double start = bench_now_seconds();
  PIT_CHECK(
      pit_wrap_const(&host, people, PIT_HOST, PIT_OPAQUE(sizeof *people), PIT_DIMS(COUNT), NULL));
  PIT_CHECK(pit_deep_copy(&deep, PIT_DEVICE, &host, &name, 1, NULL));
  PIT_CHECK(pit_sync(NULL));
  double seconds = bench_now_seconds() - start;
  check(&deep, people);
  PIT_CHECK(pit_deep_free(&deep));
  return seconds;
}

void bench_structs(void) {
  person *people = bench_calloc(COUNT, sizeof *people);
  for (int i = 0; i < COUNT; i++) {
    people[i] = (person){bench_calloc(NAME_BYTES, 1), i, 1};
    snprintf(people[i].name, NAME_BYTES, "person %0*d", 1 + i % 24, i);
  }
  double seconds[SAMPLES];
  for (int sample = 0; sample < SAMPLES; sample++) seconds[sample] = upload_deep_copy(people);
  bench_record("structs", "100,000 structs", BENCH_NDPITCH, bench_median(seconds, SAMPLES), 0);
  bench_record("structs", "100,000 structs", "cudaMalloc each", upload_one_by_one(people), 0);
  for (int i = 0; i < COUNT; i++) free(people[i].name);
  free(people);
}
