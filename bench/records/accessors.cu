/* One step of rigid bodies, which reads four fields and writes two. */
#include "records.h"

enum { THREADS = 256 };

PIT_DEFINE_RECORD_VIEW(soa_bodies, body, PIT_SOA);
PIT_DEFINE_RECORD_VIEW(tiled_bodies, body, PIT_AOSOA(32));
PIT_DEFINE_RECORD_VIEW(aos_bodies, body, PIT_AOS);

static __device__ float4 advance(float4 value, float4 rate) {
  return {value.x + rate.x, value.y + rate.y, value.z + rate.z, value.w + rate.w};
}

static __global__ void step_by_hand(float4 *__restrict__ position,
                                    const float4 *__restrict__ velocity,
                                    float4 *__restrict__ orientation,
                                    const float4 *__restrict__ spin, int count) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  if (i >= count) return;
  position[i] = advance(position[i], velocity[i]);
  orientation[i] = advance(orientation[i], spin[i]);
}

template <typename Bodies> static __global__ void step(Bodies bodies) {
  int i = blockIdx.x * THREADS + threadIdx.x;
  if (i >= bodies.count) return;
  PIT_FIELD(bodies, position, i) =
      advance(PIT_FIELD(bodies, position, i), PIT_FIELD(bodies, velocity, i));
  PIT_FIELD(bodies, orientation, i) =
      advance(PIT_FIELD(bodies, orientation, i), PIT_FIELD(bodies, spin, i));
}

static pit_array field_of(const pit_records &table, const char *name) {
  pit_array field;
  PIT_CHECK(pit_records_field(&field, &table, name));
  return field;
}

/* Every body starts at 0 with rates of 1, so its position counts the steps. */
template <typename Launch>
static void measure(const char *suite, const char *name, const char *contender,
                    const pit_records &table, Launch launch) {
  body last = {{0, 0, 0, 0}, {1, 1, 1, 1}, {0, 0, 0, 0}, {1, 1, 1, 1}};
  pit_array one, all;
  PIT_CHECK(pit_wrap(&one, &last, PIT_HOST, PIT_OPAQUE(sizeof last), PIT_SCALAR, nullptr));
  PIT_CHECK(pit_broadcast(&all, &one, table.shape));
  PIT_CHECK(pit_records_write(&table, 0, &all, nullptr));
  float steps = 0;
  unsigned blocks = (unsigned)((table.count + THREADS - 1) / THREADS);
  double seconds = bench_gpu_seconds([&] { launch(blocks), steps++; }, nullptr, {9, 10});
  PIT_CHECK(pit_records_read(&one, &table, table.count - 1, nullptr));
  if (last.position.x != steps || last.orientation.w != steps)
    bench_fail("%s: %s gave a wrong result", name, contender);
  bench_record(suite, name, contender, seconds, table.count * 6 * (int64_t)sizeof(float4));
}

template <typename Bodies>
static void measure_view(const char *suite, const char *name, const char *contender,
                         int64_t count) {
  Bodies bodies;
  pit_records table;
  PIT_CHECK(
      pit_records_alloc(&table, PIT_DEVICE, &body_type, PIT_LAYOUT_OF(bodies), PIT_DIMS(count)));
  PIT_CHECK(PIT_BIND_RECORDS(&bodies, &table));
  measure(suite, name, contender, table,
          [&](unsigned blocks) { step<<<blocks, THREADS>>>(bodies); });
  PIT_CHECK(pit_records_free(&table));
}

void compare_accessors(const char *name, int64_t count) {
  const char *suite = "record-access";
  pit_records table;
  PIT_CHECK(pit_records_alloc(&table, PIT_DEVICE, &body_type, PIT_SOA, PIT_DIMS(count)));
  float4 *columns[4];
  for (int field = 0; field < 4; field++)
    columns[field] = (float4 *)field_of(table, table.type.fields[field].name).data;
  measure(suite, name, "SoA by hand", table, [&](unsigned blocks) {
    step_by_hand<<<blocks, THREADS>>>(columns[0], columns[1], columns[2], columns[3], (int)count);
  });
  PIT_CHECK(pit_records_free(&table));
  measure_view<soa_bodies>(suite, name, BENCH_NDPITCH, count);
  measure_view<tiled_bodies>(suite, name, "ndpitch, AoSoA", count);
  measure_view<aos_bodies>(suite, name, "ndpitch, AoS", count);
}
