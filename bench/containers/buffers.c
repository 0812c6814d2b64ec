/* Scattered host buffers of random lengths go to the GPU and back. */
#include "suites.h"

static const bench_repeats repeats = {.samples = 7, .calls = 1};

typedef struct {
  const char *name;
  int64_t count, mean_length, alignment_bytes;
} workload;

typedef struct {
  const workload *load;
  int64_t *lengths, size_bytes;
  uint32_t **buffers;
  bool uploads;
  char *packed, *block;
  pit_ragged ragged;
} job;

static uint32_t word(int64_t row, int64_t index) { return (uint32_t)(row * 4099 + index); }

/* Both blocks exist already, which favours this contender. */
static void pack_by_hand(void *context) {
  job *job = context;
  size_t size_bytes = (size_t)job->size_bytes;
  if (!job->uploads)
    BENCH_CUDA(cudaMemcpy(job->packed, job->block, size_bytes, cudaMemcpyDeviceToHost));
  char *place = job->packed;
  for (int64_t row = 0; row < job->load->count; row++) {
    size_t row_bytes = (size_t)job->lengths[row] * sizeof(uint32_t);
    if (job->uploads)
      memcpy(place, job->buffers[row], row_bytes);
    else
      memcpy(job->buffers[row], place, row_bytes);
    place += row_bytes;
  }
  if (job->uploads)
    BENCH_CUDA(cudaMemcpy(job->block, job->packed, size_bytes, cudaMemcpyHostToDevice));
  PIT_CHECK(pit_sync(NULL));
}

static void transfer(void *context) {
  job *job = context;
  int64_t count = job->load->count;
  PIT_CHECK(job->uploads
                ? pit_ragged_upload(&job->ragged, (const void *const *)job->buffers, count, NULL)
                : pit_ragged_download((void *const *)job->buffers, count, &job->ragged, NULL));
  PIT_CHECK(pit_sync(NULL));
}

static void allocate_and_transfer(void *context) {
  job *job = context;
  pit_ragged_options options = {.alignment_bytes = job->load->alignment_bytes};
  PIT_CHECK(pit_ragged_free(&job->ragged));
  PIT_CHECK(pit_ragged_alloc(&job->ragged, PIT_DEVICE, PIT_U32, job->lengths, job->load->count,
                             &options, NULL));
  transfer(job);
}

static void record(job *job, const char *contender, bench_call call) {
  char name[128];
  snprintf(name, sizeof name, "%s, %s", job->load->name, job->uploads ? "up" : "down");
  bench_record("buffers", name, contender, bench_clock_seconds(call, job, repeats),
               job->size_bytes);
}

static void make_buffers(job *job) {
  job->lengths = bench_calloc(job->load->count, sizeof *job->lengths);
  job->buffers = bench_calloc(job->load->count, sizeof *job->buffers);
  uint64_t random = 1;
  for (int64_t row = 0; row < job->load->count; row++) {
    random = random * 6364136223846793005u + 1442695040888963407u;
    int64_t length = job->lengths[row] = (int64_t)(random >> 33) % (2 * job->load->mean_length + 1);
    job->buffers[row] = bench_calloc(length, sizeof(uint32_t));
    for (int64_t index = 0; index < length; index++) job->buffers[row][index] = word(row, index);
    job->size_bytes += length * (int64_t)sizeof(uint32_t);
  }
}

static void check_and_free_buffers(job *job) {
  for (int64_t row = 0; row < job->load->count; row++)
    memset(job->buffers[row], 0, (size_t)job->lengths[row] * sizeof(uint32_t));
  transfer(job);
  for (int64_t row = 0; row < job->load->count; row++) {
    for (int64_t index = 0; index < job->lengths[row]; index++)
      if (job->buffers[row][index] != word(row, index))
        bench_fail("%s: other values came back", job->load->name);
    free(job->buffers[row]);
  }
  free(job->buffers);
  free(job->lengths);
}

void bench_buffers(void) {
  static const workload loads[] = {{"10,000 buffers", 10000, 1024, 0},
                                   {"10,000 buffers, rows aligned", 10000, 1024, 128},
                                   {"500,000 buffers", 500000, 20, 0}};
  for (size_t i = 0; i < sizeof loads / sizeof loads[0]; i++) {
    job job = {.load = &loads[i], .uploads = true};
    make_buffers(&job);
    job.packed = bench_calloc(job.size_bytes, 1);
    BENCH_CUDA(cudaMalloc((void **)&job.block, (size_t)job.size_bytes));
    record(&job, "pack by hand", pack_by_hand);
    record(&job, "ndpitch, with free and alloc", allocate_and_transfer);
    record(&job, BENCH_NDPITCH, transfer);
    job.uploads = false;
    record(&job, "pack by hand", pack_by_hand);
    record(&job, BENCH_NDPITCH, transfer);
    check_and_free_buffers(&job);
    PIT_CHECK(pit_ragged_free(&job.ragged));
    BENCH_CUDA(cudaFree(job.block));
    free(job.packed);
  }
}
