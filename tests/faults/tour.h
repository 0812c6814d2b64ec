/* A tour is a short program that makes some public calls and checks their results. Between them the
 * tours make every public call. The tests here run them all, each with its own kind of trouble: a
 * call that fails is checked and made again, so a tour always ends with the right results. */
#ifndef TESTS_FAULTS_TOUR_H
#define TESTS_FAULTS_TOUR_H

#include "core/common.h"

#include <limits.h>

/* A tour works in `space`, and exchanges data with `other`. Its files start with `name`. */
typedef struct {
  pit_space space, other;
  int other_device;
  pit_stream stream;
  const char *name;
} setting;

typedef enum {
  ORDINARY,
  NEEDS_GPU,  /* whatever its spaces */
  ONE_THREAD, /* uses a library that need not be thread-safe */
  LARGE       /* too slow to take often */
} tour_kind;

typedef struct {
  const char *name;
  void (*run)(const setting *);
  tour_kind kind;
} tour;

enum { MAX_TOURS = 32 };
extern tour tours[MAX_TOURS];
extern int tour_count;

#define TOUR(name, kind)                                                                           \
  static void name(const setting *);                                                               \
  __attribute__((constructor)) static void register_##name(void) {                                 \
    if (tour_count == MAX_TOURS) abort();                                                          \
    tours[tour_count++] = (tour){#name, name, kind};                                               \
  }                                                                                                \
  static void name(const setting *at)

void take_tour(const tour *chosen, setting at);

/* Any space, and PIT_DEVICE most often. */
pit_space any_space(void);

/* One call, and what it must leave as it was if it fails. */
typedef struct {
  const char *code;
  const void *object;
  size_t object_bytes;
  const pit_array *array; /* Only CUDA's or the disk's failure may leave it partly written. */
  const char *path;
  bool releases; /* From the first such call on, a tour only releases. */
} attempt;

typedef struct {
  void (*begin)(const attempt *);
  /* Removes the cause of a failure, and ends the test if there was none. */
  void (*end)(const attempt *, pit_status);
} trouble;

/* This thread's. Without trouble, no call may fail. */
extern _Thread_local const trouble *current_trouble;
extern _Thread_local int64_t attempts_made;

void begin_attempt(attempt next);
bool attempt_failed(pit_status status);

#define ATTEMPT_FAILS(call, ...) (begin_attempt((attempt){__VA_ARGS__}), attempt_failed(call))
#define REPEAT(call, ...)                                                                          \
  while (ATTEMPT_FAILS(call, __VA_ARGS__)) continue

/* Each makes a call until it succeeds. */
#define CALL(call) REPEAT(call, .code = #call)
#define MAKE(out, call) REPEAT(call, #call, &(out), sizeof(__typeof__(out)), .path = NULL)
#define WRITE(dst, call) REPEAT(call, #call, .array = (dst))
#define SAVE(file, call) REPEAT(call, #call, .path = (file))
#define RELEASE(call) REPEAT(call, #call, .releases = true)

/* Makes a call once, where the tour itself must prepare the next try. */
#define FAILS(call) ATTEMPT_FAILS(call, .code = #call)

/* An array of random bits, and what it should hold. */
typedef struct {
  pit_array array;
  watched memory;
} sample;

sample new_sample(pit_space space, pit_dtype dtype, pit_dims shape,
                  const pit_alloc_options *options);
sample other_sample(const setting *at, pit_dtype dtype, pit_dims shape);
void expect_sample(const sample *to, pit_array dst, const sample *from, pit_array src);
void check_sample(const setting *at, const sample *kept);
void release_sample(sample *kept);

extern const pit_chunks_options small_batches;

/* Moves all chunks to or from the dense `host`. */
pit_status pass_chunks(pit_chunks *chunks, char *host, int64_t row_bytes, bool uploads);

/* Waits for the tour's stream, without the library. */
void finish(const setting *at);

/* Waits for every device. */
void settle(void);

/* No array is live, and after pit_trim the double holds no memory and no event. */
void assert_nothing_is_held(void);

#endif
