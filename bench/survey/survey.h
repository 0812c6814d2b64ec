/* bench-survey: every public operation, in every space and at every size, beside a peer or a limit.
 *
 * An operation is a function that makes its operands, says what it expects, and times itself:
 *
 *     expect_copy(&dst, &src);
 *     TIME(at, traffic_bytes) PIT_CHECK(pit_copy(&dst, &src, at->stream));
 *     TIME_PEER(at, "cudaMemcpy") raw_copy(&dst, &src, size_bytes, at->stream);
 */
#ifndef BENCH_SURVEY_SURVEY_H
#define BENCH_SURVEY_SURVEY_H

#include "bench.h"
#include "cases.h"

#include <ndpitch/ndpitch.h>

#define KB INT64_C(1000)
#define MB (KB * KB)
#define GB (KB * MB)

/* Pairs of spaces, as bits. Their order is that of `routes` in main.c. */
enum {
  ON_HOST = 1,
  ON_PINNED = 2,
  ON_DEVICE = 4,
  ON_MANAGED = 8,
  UP = 16,
  DOWN = 32,
  PINNED_UP = 64,
  PINNED_DOWN = 128,
  MANAGED_UP = 256,
  MANAGED_DOWN = 512,
  WITHIN = ON_HOST | ON_DEVICE,
  EACH_SPACE = WITHIN | ON_PINNED | ON_MANAGED,
  PAGEABLE = UP | DOWN,
  PINNED = PINNED_UP | PINNED_DOWN,
  USUAL = WITHIN | PAGEABLE | PINNED,
  EVERY_ROUTE = EACH_SPACE | USUAL | MANAGED_UP | MANAGED_DOWN
};

/* One case: an operation, with its spaces and its size. */
typedef struct {
  const char *name; /* of the operation; it may change this between timings */
  const char *route;
  pit_space to, from;
  int64_t size_bytes; /* roughly, of the larger operand */
  pit_stream stream;
} setting;

typedef struct {
  const char *name;
  void (*run)(setting *at, const void *details);
  int routes;
  int64_t most_bytes; /* Sizes rise from 1 KB to this. */
  const void *details;
} entry;

/* Each ends with a zeroed entry. */
extern const entry copy_entries[], grid_entries[], record_entries[], container_entries[],
    file_entries[], allocation_entries[], call_entries[], query_entries[], gpu_call_entries[];

/* ---- memory.c ---- */

static inline bool on_gpu(pit_space space) { return space == PIT_DEVICE || space == PIT_MANAGED; }

/* Sources hold a pattern and are never written. */
typedef enum { SOURCE, TARGET } role;

/* Replaces a block that is zeroed or too small by one that holds the pattern. */
void grow_patterned(pit_array *block, pit_space space, int64_t size_bytes);

/* Makes room in one space for operands of this size, and takes back those that were handed out. */
void prepare_operands(pit_space space, int64_t size_bytes);

/* An array in the case's source or target space, valid until the next case. `options` may be NULL.
 */
pit_array operand_of(const setting *at, role side, pit_dtype dtype, pit_dims shape,
                     const pit_alloc_options *options);
pit_array dense_operand(const setting *at, role side, pit_dtype dtype, pit_dims shape);

/* The start of the memory that operands come from, as `size_bytes` bytes. */
pit_array arena_of(pit_space space, role side, int64_t size_bytes);

/* Odd extents that all differ, with about `count` elements in all. */
pit_dims odd_shape(int rank, int64_t count);

/* `memcpy` on the benchmark's threads, or `cudaMemcpyAsync`, between the arrays' first bytes. */
void raw_copy(const pit_array *dst, const pit_array *src, int64_t size_bytes, pit_stream stream);

/* `memset` or `cudaMemsetAsync`, likewise. */
void raw_clear(const pit_array *dst, int64_t size_bytes, pit_stream stream);

/* `memcpy` for each row, or `cudaMemcpy2DAsync`, between arrays whose rows are evenly spaced. */
void raw_copy_rows(const pit_array *dst, const pit_array *src, pit_stream stream);

/* `cudaStreamSynchronize`. */
void raw_wait(pit_stream stream);

/* One of the CUDA driver's functions. */
void *driver_function(const char *name);

/* Zeroed host memory for the caller to free. */
void *list_of(int64_t count, size_t item_bytes);

/* The numbers below `count`, shuffled within each stretch of `reach`. The caller frees them. */
int64_t *shuffled(int64_t count, int64_t reach);

/* The most scratch memory in use since the last call, on the host and the GPU together. */
int64_t take_scratch_peak(void);

/* ---- checks.c ---- */

/* Spoils some elements of `dst`. After the next timing's first call, they must hold what their
 * twins in `src` hold now. */
void expect_copy(const pit_array *dst, const pit_array *src);

/* The same for one element, whose value lies in host memory. */
void expect_value(const pit_array *dst, const void *value);

/* Fails unless they do, and forgets them. */
void verify(const setting *at);

/* Fails unless some elements of two arrays are equal now. */
void verify_equal(const setting *at, const pit_array *found, const pit_array *wanted);

/* ---- records.c ---- */

/* A table in the source space, for the caller to free, and the structs that it was written from. */
pit_records patterned_table(const setting *at, pit_array *structs, pit_record_layout layout,
                            int field_count);

/* Fails unless a record of `table` equals one of `structs`. */
void verify_record(const setting *at, const pit_records *table, int64_t number,
                   const pit_array *structs, int64_t index);

/* ---- timing.c ---- */

typedef struct {
  const setting *at;
  const char *contender;
  int64_t traffic_bytes, calls, calls_left;
  int sample;
  double start_seconds, seconds[3];
} stopwatch;

/* Whether the work is to be done once more. The last call records the measurement. */
bool lap(stopwatch *watch);

#define TIME_AS(setting, who, bytes)                                                               \
  for (stopwatch watch = {.at = (setting), .contender = (who), .traffic_bytes = (bytes)};          \
       watch.calls_left-- > 0 || lap(&watch);)

/* Times the statement that follows. Unless `traffic_bytes`, which are those of bench.h, are 0, it
 * then times the limit: a dense copy, `memcpy` or the link. */
#define TIME(at, traffic_bytes) TIME_AS(at, BENCH_NDPITCH, traffic_bytes)

/* Times another way to do what was timed last. */
#define TIME_PEER(at, name) TIME_AS(at, name, 0)

/* The peer that keeps the call's promises too, as a careful user would by hand. */
#define CAREFUL "careful code"

/* Times one call under its own name. */
#define TIME_CALL(at, label, call)                                                                 \
  do {                                                                                             \
    (at)->name = label;                                                                            \
    TIME (at, 0) PIT_CHECK(call);                                                                  \
  } while (0)

enum { NAME_BYTES = 128 };

/* Such as "transpose f32, device, 4 MB". */
void name_case(char name[NAME_BYTES], const setting *at);

/* What a move of these sizes reads plus writes, or sends across the link. */
int64_t traffic_of(const setting *at, int64_t dst_bytes, int64_t src_bytes);

/* On standard error, from the widest gap to the narrowest. Gives the number of cases. */
int print_gaps(void);

#endif
