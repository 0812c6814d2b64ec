/* Bodies go to and from the GPU a thousand at a time. Every contender also does the application's
 * part: it writes, or sums, each word of each chunk. */
#include "bench_gpu.h"

#include <ndpitch/ndpitch.h>
#include <stdbool.h>

enum { CHUNK_ROWS = 1000 };

static const bench_repeats repeats = {.samples = 5, .calls = 1};

typedef struct {
  const char *name;
  int64_t body_count;
  int64_t field_count, field_bytes; /* On the device each field is a pitched row. */
} layout;

typedef struct {
  const layout *layout;
  pit_array fields, bodies;
  bool upload;
  pit_chunks *chunks;
  uint32_t *block;
  uint32_t sum;
} job;

static int64_t body_bytes(const layout *layout) {
  return layout->field_count * layout->field_bytes;
}

/* Not inlined, so that every contender runs the same code. */
__attribute__((noinline)) static void use_chunk(job *job, uint32_t *words, int64_t start,
                                                int64_t count) {
  uint32_t words_per_body = (uint32_t)(body_bytes(job->layout) / (int64_t)sizeof *words);
  uint32_t first = (uint32_t)start * words_per_body, size = (uint32_t)count * words_per_body;
  uint32_t sum = 0;
  if (job->upload)
    for (uint32_t i = 0; i < size; i++) words[i] = first + i;
  else
    for (uint32_t i = 0; i < size; i++) sum += words[i];
  job->sum += sum;
}

static void run_memcpy_2d(void *context) {
  job *job = context;
  const layout *layout = job->layout;
  size_t pitch = (size_t)job->fields.stride_bytes[0], height = (size_t)layout->field_count;
  for (int64_t start = 0; start < layout->body_count; start += CHUNK_ROWS) {
    char *device = (char *)job->fields.data + start * layout->field_bytes;
    size_t width = (size_t)(CHUNK_ROWS * layout->field_bytes);
    if (!job->upload)
      BENCH_CUDA(
          cudaMemcpy2D(job->block, width, device, pitch, width, height, cudaMemcpyDeviceToHost));
    use_chunk(job, job->block, start, CHUNK_ROWS);
    if (job->upload)
      BENCH_CUDA(
          cudaMemcpy2D(device, pitch, job->block, width, width, height, cudaMemcpyHostToDevice));
  }
  PIT_CHECK(pit_sync(NULL));
}

static void run_pass(void *context) {
  job *job = context;
  for (pit_host_chunk chunk; pit_chunks_next(job->chunks, &chunk);)
    use_chunk(job, chunk.array.data, chunk.start, chunk.count);
  PIT_CHECK(pit_chunks_finish(job->chunks));
  PIT_CHECK(pit_sync(NULL));
}

static void create_chunks(job *job) {
  PIT_CHECK((job->upload ? pit_uploader_create : pit_downloader_create)(&job->chunks, &job->bodies,
                                                                        CHUNK_ROWS, NULL, NULL));
}

static void run_pass_with_new_ring(void *context) {
  job *job = context;
  create_chunks(job);
  run_pass(job);
  pit_chunks_destroy(job->chunks);
}

static void record(job *job, const char *contender, bench_call call) {
  char name[128];
  snprintf(name, sizeof name, "%s, %s", job->layout->name, job->upload ? "up" : "down");
  int64_t size_bytes = job->layout->body_count * body_bytes(job->layout);
  bench_record("chunks", name, contender, bench_clock_seconds(call, job, repeats), size_bytes);

  /* The words count up from 0, in whichever order a contender stores them. */
  uint64_t words = (uint64_t)size_bytes / sizeof(uint32_t);
  job->sum = 0;
  call(job);
  if (!job->upload && job->sum != (uint32_t)(words * (words - 1) / 2))
    bench_fail("%s: %s brought back other values", name, contender);
}

static void compare(job *job) {
  size_t block_bytes = (size_t)(CHUNK_ROWS * body_bytes(job->layout));
  job->block = malloc(block_bytes);
  if (!job->block) bench_fail("out of memory");
  record(job, "cudaMemcpy2D", run_memcpy_2d);
  free(job->block);

  BENCH_CUDA(cudaHostAlloc((void **)&job->block, block_bytes, cudaHostAllocDefault));
  record(job, "cudaMemcpy2D, pinned block", run_memcpy_2d);
  BENCH_CUDA(cudaFreeHost(job->block));

  record(job, "ndpitch, with create and destroy", run_pass_with_new_ring);
  create_chunks(job);
  record(job, BENCH_NDPITCH, run_pass);
  pit_chunks_destroy(job->chunks);
}

int main(void) {
  static const layout layouts[] = {{"1M bodies of 4 float4", 1000000, 4, 16},
                                   {"4M bodies of 4 float4", 4000000, 4, 16},
                                   {"4M points of 3 f32", 4000000, 3, 4}};
  bench_require_gpu();
  for (size_t i = 0; i < sizeof layouts / sizeof layouts[0]; i++) {
    job job = {.layout = &layouts[i], .upload = true};
    PIT_CHECK(pit_alloc(&job.fields, PIT_DEVICE, PIT_OPAQUE(layouts[i].field_bytes),
                        PIT_DIMS(layouts[i].field_count, layouts[i].body_count), NULL));
    PIT_CHECK(pit_permute(&job.bodies, &job.fields, PIT_DIMS(1, 0)));
    compare(&job);
    job.upload = false;
    compare(&job);
    PIT_CHECK(pit_free(&job.fields));
  }
  return 0;
}
