/* Record tables on the GPU: changes of layout, gathers, and uploads of a thousand at a time. */
#include "records.h"

#include <string.h>

enum { CHUNK_RECORDS = 1000, TILE_RECORDS = 32 };

typedef struct {
  double mass;
  float charge;
  uint8_t kind;
} padded;

typedef struct {
  float position[3], velocity[3], mass;
  int32_t cell;
  uint16_t kind, flags;
} particle;

static const pit_field body_fields[] = {
    PIT_FIELD_OF(body, position, PIT_F32), PIT_FIELD_OF(body, velocity, PIT_F32),
    PIT_FIELD_OF(body, orientation, PIT_F32), PIT_FIELD_OF(body, spin, PIT_F32)};
static const pit_field padded_fields[] = {PIT_FIELD_OF(padded, mass, PIT_F64),
                                          PIT_FIELD_OF(padded, charge, PIT_F32),
                                          PIT_FIELD_OF(padded, kind, PIT_U8)};
static const pit_field particle_fields[] = {
    PIT_FIELD_OF(particle, position, PIT_F32), PIT_FIELD_OF(particle, velocity, PIT_F32),
    PIT_FIELD_OF(particle, mass, PIT_F32),     PIT_FIELD_OF(particle, cell, PIT_I32),
    PIT_FIELD_OF(particle, kind, PIT_U16),     PIT_FIELD_OF(particle, flags, PIT_U16)};
const pit_record_type body_type = PIT_RECORD_TYPE(body, body_fields);
static const pit_record_type padded_type = PIT_PADDED_RECORD_TYPE(padded, padded_fields, 3);
static const pit_record_type particle_type = PIT_RECORD_TYPE(particle, particle_fields);

static const bench_repeats repeats = {.samples = 5, .calls = 10};

typedef struct {
  const char *name;
  const pit_record_type *type;
  int64_t field_bytes; /* of a record, without its padding at the end */
  int64_t count;
} workload;

typedef struct {
  pit_records dst, src;
  pit_array indices;
  pit_chunks *chunks;
  uint32_t *block;
} job;

static const char *layout_name(pit_record_layout layout) {
  return layout == PIT_AOS ? "AoS" : layout == PIT_SOA ? "SoA" : "AoSoA";
}

/* Not inlined, so that every contender runs the same code. */
__attribute__((noinline)) static void number_words(uint32_t *words, int64_t first, int64_t count) {
  for (uint32_t i = 0; i < (uint32_t)count; i++) words[i] = (uint32_t)first + i;
}

static void upload_chunks(void *context) {
  const job *work = context;
  int64_t words = work->src.type.size_bytes / (int64_t)sizeof(uint32_t);
  for (pit_host_chunk chunk; pit_chunks_next(work->chunks, &chunk);)
    number_words(chunk.array.data, chunk.start * words, chunk.count * words);
  PIT_CHECK(pit_chunks_finish(work->chunks));
  PIT_CHECK(pit_sync(NULL));
}

/* Two tables. The words of the source's structs count up from 0. */
static job begin_job(const workload *load, pit_record_layout to, pit_record_layout from) {
  job work = {.chunks = NULL};
  PIT_CHECK(pit_records_alloc(&work.dst, PIT_DEVICE, load->type, to, PIT_DIMS(load->count)));
  PIT_CHECK(pit_records_alloc(&work.src, PIT_DEVICE, load->type, from, PIT_DIMS(load->count)));
  PIT_CHECK(pit_records_uploader_create(&work.chunks, &work.src, CHUNK_RECORDS, NULL, NULL));
  upload_chunks(&work);
  return work;
}

static void end_job(job *work) {
  pit_chunks_destroy(work->chunks);
  PIT_CHECK(pit_records_free(&work->dst));
  PIT_CHECK(pit_records_free(&work->src));
}

/* That record i is the source's record `indices[i]`, or else i, for the first of every chunk and
 * all of the last. */
static void check(const pit_records *table, const workload *load, const int32_t *indices) {
  pit_chunks *download;
  uint32_t expected[sizeof(body) / sizeof(uint32_t)];
  int64_t record_bytes = load->type->size_bytes, words = record_bytes / (int64_t)sizeof(uint32_t);
  PIT_CHECK(pit_records_downloader_create(&download, table, CHUNK_RECORDS, NULL, NULL));
  for (pit_host_chunk chunk; pit_chunks_next(download, &chunk);)
    for (int64_t i = 0; i < (chunk.start + chunk.count == table->count ? chunk.count : 1); i++) {
      int64_t number = chunk.start + i;
      number_words(expected, (indices ? indices[number] : number) * words, words);
      if (memcmp((char *)chunk.array.data + i * record_bytes, expected,
                 (size_t)load->field_bytes) != 0)
        bench_fail("%s: record %lld is wrong", load->name, (long long)number);
    }
  PIT_CHECK(pit_chunks_finish(download));
  pit_chunks_destroy(download);
}

/* An AoS table's padding counts, since it shares sectors with the fields. */
static int64_t table_bytes(const workload *load, pit_record_layout layout) {
  return load->count * (layout == PIT_AOS ? load->type->size_bytes : load->field_bytes);
}

static void measure(const char *suite, const workload *load, job *work, bench_call call) {
  char name[128];
  snprintf(name, sizeof name, "%s, %s to %s", load->name, layout_name(work->src.layout),
           layout_name(work->dst.layout));
  int64_t bytes = table_bytes(load, work->dst.layout) + table_bytes(load, work->src.layout);
  bench_record(suite, name, BENCH_NDPITCH, bench_gpu_seconds(call, work, NULL, repeats), bytes);
  bench_record(suite, name, BENCH_DENSE_COPY, bench_dense_copy_seconds(bytes, NULL, repeats),
               bytes);
}

static void convert(void *context) {
  const job *work = context;
  PIT_CHECK(pit_records_copy(&work->dst, &work->src, NULL));
}

static void compare_conversion(const workload *load, pit_record_layout to, pit_record_layout from) {
  job work = begin_job(load, to, from);
  measure("records", load, &work, convert);
  check(&work.dst, load, NULL);
  end_job(&work);
}

static void gather(void *context) {
  const job *work = context;
  PIT_CHECK(pit_records_gather(&work->dst, &work->src, &work->indices, NULL));
}

/* The indices are shuffled within a distance of `reach`, as when particles have moved a little. */
static void compare_gather(const char *suite, const workload *load, pit_record_layout layout,
                           int64_t reach) {
  job work = begin_job(load, layout, layout);
  pit_array host;
  PIT_CHECK(pit_alloc(&host, PIT_HOST, PIT_I32, work.src.shape, NULL));
  PIT_CHECK(pit_alloc(&work.indices, PIT_DEVICE, PIT_I32, work.src.shape, NULL));
  int32_t *indices = host.data;
  unsigned short seed[3] = {1, 2, 3};
  for (int32_t i = 0; i < load->count; i++) {
    int64_t other = i - nrand48(seed) % (i % reach + 1);
    indices[i] = indices[other];
    indices[other] = i;
  }
  PIT_CHECK(pit_copy(&work.indices, &host, NULL));
  measure(suite, load, &work, gather);
  check(&work.dst, load, indices);
  PIT_CHECK(pit_free(&host));
  PIT_CHECK(pit_free(&work.indices));
  end_job(&work);
}

/* The application makes each chunk as four rows, so this contender has nothing to regroup. */
static void upload_with_memcpy_2d(void *context) {
  const job *work = context;
  const size_t width = CHUNK_RECORDS * sizeof(float4), words = sizeof(body) / sizeof(uint32_t);
  size_t pitch = (size_t)work->dst.memory.shape.at[0] * sizeof(float4);
  for (int64_t start = 0; start < work->dst.count; start += CHUNK_RECORDS) {
    number_words(work->block, start * (int64_t)words, CHUNK_RECORDS * (int64_t)words);
    BENCH_CUDA(cudaMemcpy2D((float4 *)work->dst.memory.data + start, pitch, work->block, width,
                            width, (size_t)body_type.field_count, cudaMemcpyHostToDevice));
  }
  PIT_CHECK(pit_sync(NULL));
}

static void compare_upload(const workload *load, pit_record_layout layout) {
  static uint32_t block[CHUNK_RECORDS * sizeof(body) / sizeof(uint32_t)];
  const bench_repeats once = {.samples = 7, .calls = 1};
  char name[128];
  snprintf(name, sizeof name, "%s, to %s", load->name, layout_name(layout));
  job work = begin_job(load, PIT_SOA, layout);
  work.block = block;
  int64_t bytes = table_bytes(load, PIT_AOS);
  bench_record("record-upload", name, "cudaMemcpy2D",
               bench_clock_seconds(upload_with_memcpy_2d, &work, once), bytes);
  bench_record("record-upload", name, BENCH_NDPITCH,
               bench_clock_seconds(upload_chunks, &work, once), bytes);
  check(&work.src, load, NULL);
  end_job(&work);
}

static const pit_record_type *sixteen_floats(void) {
  static char names[16][2];
  static pit_field fields[16];
  static const pit_record_type type = PIT_RECORD_TYPE(float[16], fields);
  for (int i = 0; i < type.field_count; i++) {
    names[i][0] = (char)('a' + i);
    fields[i] = (pit_field){names[i], i * (int64_t)sizeof(float), PIT_F32, PIT_SCALAR};
  }
  return &type;
}

int main(void) {
  const int64_t padded_bytes = offsetof(padded, kind) + sizeof(uint8_t);
  const workload loads[] = {{"1M of 4 float4", &body_type, sizeof(body), 1000000},
                            {"8M of 4 float4", &body_type, sizeof(body), 8000000},
                            {"1M of f64 f32 u8", &padded_type, padded_bytes, 1000003},
                            {"32M of f64 f32 u8", &padded_type, padded_bytes, 32000003},
                            {"12M of 6 mixed fields", &particle_type, sizeof(particle), 12000001},
                            {"4M of 16 f32", sixteen_floats(), 16 * sizeof(float), 4000000}};
  static const pit_record_layout layouts[] = {PIT_AOS, PIT_SOA, PIT_AOSOA(TILE_RECORDS)};
  bench_require_gpu();
  for (const workload *load = loads; load < loads + sizeof loads / sizeof *loads; load++)
    for (int to = 0; to < 3; to++)
      for (int from = 0; from < 3; from++)
        if (to != from) compare_conversion(load, layouts[to], layouts[from]);
  for (int layout = 0; layout < 3; layout++) {
    compare_gather("record-gather-near", &loads[1], layouts[layout], 1024);
    compare_gather("record-gather-random", &loads[1], layouts[layout], loads[1].count);
    compare_upload(&loads[0], layouts[layout]);
  }
  compare_accessors(loads[0].name, loads[0].count);
  compare_accessors(loads[1].name, loads[1].count);
  return 0;
}
