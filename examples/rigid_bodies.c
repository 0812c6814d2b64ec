/* A million rigid bodies of four float4: made a thousand at a time, moved, sorted by cell, checked.
 * nvcc compiles this file for the GPU and the CPU; a C compiler, for the CPU alone.
 * Compile with -DLAYOUT=PIT_AOS or '-DLAYOUT=PIT_AOSOA(32)', and nothing else changes. */
#include <ndpitch/index.h>
#include <ndpitch/ndpitch.h>

#ifndef LAYOUT
#define LAYOUT PIT_SOA
#endif

#ifndef __CUDACC__
typedef struct {
  float x, y, z, w;
} float4;
#endif

enum { BODIES = 1000000, CHUNK = 1000, STEPS = 8, CELLS = 1000 };

typedef struct {
  float4 position, velocity, orientation, spin;
} body;

static const pit_field body_fields[] = {
    PIT_FIELD_OF(body, position, PIT_F32), PIT_FIELD_OF(body, velocity, PIT_F32),
    PIT_FIELD_OF(body, orientation, PIT_F32), PIT_FIELD_OF(body, spin, PIT_F32)};
static const pit_record_type body_type = PIT_RECORD_TYPE(body, body_fields);

PIT_DEFINE_RECORD_VIEW(body_view, body, LAYOUT);

/* A step is one unit of time, in which a body drifts and makes one turn by the quaternion `spin`.
 */
static PIT_HOST_DEVICE void step_bodies(pit_loop1 loop, body_view bodies) {
  PIT_FOR1 (loop, i) {
    const float4 p = PIT_FIELD(bodies, position, i), v = PIT_FIELD(bodies, velocity, i);
    const float4 q = PIT_FIELD(bodies, orientation, i), s = PIT_FIELD(bodies, spin, i);
    const float4 moved = {p.x + v.x, p.y + v.y, p.z + v.z, p.w};
    const float4 turned = {s.w * q.x + s.x * q.w + s.y * q.z - s.z * q.y,
                           s.w * q.y - s.x * q.z + s.y * q.w + s.z * q.x,
                           s.w * q.z + s.x * q.y - s.y * q.x + s.z * q.w,
                           s.w * q.w - s.x * q.x - s.y * q.y - s.z * q.z};
    PIT_FIELD(bodies, position, i) = moved;
    PIT_FIELD(bodies, orientation, i) = turned;
  }
}

#ifdef __CUDACC__
static __global__ void step_kernel(pit_loop1 loop, body_view bodies) { step_bodies(loop, bodies); }
#endif

static void step(const pit_records *table) {
  body_view bodies;
  pit_loop1 loop;
  PIT_CHECK(PIT_BIND_RECORDS(&bodies, table));
  PIT_CHECK(pit_loop1_over(&loop, table->shape));
#ifdef __CUDACC__
  if (table->memory.space == PIT_DEVICE) {
    step_kernel<<<PIT_GRID(loop), PIT_BLOCK(loop)>>>(loop, bodies);
    return;
  }
#endif
  step_bodies(loop, bodies);
}

/* Body `number`, which it carries in position.w, after an even number of steps. Each step turns it
 * by a third of a circle, and all values are exact. */
static body body_at(int64_t number, int steps) {
  static const float4 turns[] = {
      {0, 0, 0, 1}, {0.5F, 0.5F, 0.5F, -0.5F}, {-0.5F, -0.5F, -0.5F, -0.5F}};
  const float start = (float)(number * 7919 % (CELLS - STEPS)), speed = (float)(number % 5) / 4;
  const body made = {{start + speed * (float)steps, (float)steps, 0, (float)number},
                     {speed, 1, 0, 0},
                     turns[steps / 2 % 3],
                     {0.5F, 0.5F, 0.5F, 0.5F}};
  return made;
}

static void upload(const pit_records *table) {
  pit_chunks *chunks;
  PIT_CHECK(pit_records_uploader_create(&chunks, table, CHUNK, NULL, NULL));
  for (pit_host_chunk chunk; pit_chunks_next(chunks, &chunk);)
    for (int64_t i = 0; i < chunk.count; i++)
      ((body *)chunk.array.data)[i] = body_at(chunk.start + i, 0);
  PIT_CHECK(pit_chunks_finish(chunks));
  pit_chunks_destroy(chunks);
}

/* Grows the table by a range of new bodies. */
static void append(pit_records *table) {
  static body late[CHUNK];
  const int64_t start = table->count;
  for (int i = 0; i < CHUNK; i++) late[i] = body_at(start + i, 0);
  pit_array structs;
  PIT_CHECK(pit_wrap(&structs, late, PIT_HOST, PIT_OPAQUE(sizeof(body)), PIT_DIMS(CHUNK), NULL));
  PIT_CHECK(pit_records_resize(table, start + CHUNK, NULL));
  PIT_CHECK(pit_records_write(table, start, &structs, NULL));
}

/* Copies position.x to `cells`, as integers. A field is an ordinary view, or two where tiled. */
static void find_cells(const pit_array *cells, const pit_records *table) {
  pit_array parts[2], place;
  const bool tiled = table->layout != PIT_AOS && table->layout != PIT_SOA;
  PIT_CHECK(tiled ? pit_records_tiled_field(&parts[0], &parts[1], table, "position")
                  : pit_records_field(&parts[0], table, "position"));
  int64_t done = 0;
  for (pit_array *x = parts; x < parts + (tiled ? 2 : 1); done += pit_count(x++)) {
    PIT_CHECK(pit_select(x, x, x->shape.rank - 1, 0));
    PIT_CHECK(pit_slice(&place, cells, 0, done, done + pit_count(x), 1));
    PIT_CHECK(pit_reshape(&place, &place, x->shape));
    PIT_CHECK(pit_copy(&place, x, NULL));
  }
}

/* A counting sort turns each body's cell into its new place. */
static void sort_by_cell(const pit_records *table) {
  pit_array places;
  PIT_CHECK(pit_alloc(&places, PIT_HOST, PIT_I32, table->shape, NULL));
  find_cells(&places, table);
  int32_t *numbers = (int32_t *)places.data, next[CELLS + 1] = {0};
  for (int64_t i = 0; i < table->count; i++) next[numbers[i] + 1]++;
  for (int cell = 1; cell < CELLS; cell++) next[cell] += next[cell - 1];
  for (int64_t i = 0; i < table->count; i++) numbers[i] = next[numbers[i]]++;
  PIT_CHECK(pit_records_scatter(table, table, &places, NULL));
  PIT_CHECK(pit_free(&places));
}

static bool same(float4 a, float4 b) {
  return a.x == b.x && a.y == b.y && a.z == b.z && a.w == b.w;
}

/* Counts the bodies that are not as predicted, or not in the order of cell and then number. */
static int64_t count_wrong(const pit_records *table) {
  pit_chunks *chunks;
  int64_t wrong = 0, last_key = -1;
  PIT_CHECK(pit_records_downloader_create(&chunks, table, CHUNK, NULL, NULL));
  for (pit_host_chunk chunk; pit_chunks_next(chunks, &chunk);)
    for (int64_t i = 0; i < chunk.count; i++) {
      const body found = ((const body *)chunk.array.data)[i];
      const int64_t number = (int64_t)found.position.w;
      const int64_t key = (int64_t)found.position.x * table->count + number;
      const body expected = body_at(number, STEPS);
      wrong += key <= last_key || !same(found.position, expected.position) ||
               !same(found.velocity, expected.velocity) ||
               !same(found.orientation, expected.orientation) || !same(found.spin, expected.spin);
      last_key = key;
    }
  PIT_CHECK(pit_chunks_finish(chunks));
  pit_chunks_destroy(chunks);
  return wrong;
}

int main(void) {
#ifdef __CUDACC__
  const pit_space space = pit_device_count() > 0 ? PIT_DEVICE : PIT_HOST;
#else
  const pit_space space = PIT_HOST;
#endif
  pit_records table;
  PIT_CHECK(pit_records_alloc(&table, space, &body_type, LAYOUT, PIT_DIMS(BODIES - CHUNK)));
  upload(&table);
  append(&table);
  for (int done = 0; done < STEPS; done++) step(&table);
  sort_by_cell(&table);
  const int64_t wrong = count_wrong(&table);
  printf("%lld bodies in %s memory, after %d steps and a sort: %lld mistakes\n",
         (long long)table.count, pit_space_name(space), STEPS, (long long)wrong);
  PIT_CHECK(pit_records_free(&table));
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
