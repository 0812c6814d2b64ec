/* What every test includes. A program is any number of files of TEST blocks; main() is shared.
 *
 * TEST_CUDA is defined where CUDA can be called, PIT_DOUBLE where that CUDA is the test double, and
 * TEST_GPU where it is real. On a GPU all tests share one process; elsewhere each has its own.
 *
 * The environment may set TEST_SEED, TEST_PERCENT (of the usual number of random cases), TEST_CASE
 * (the only random case to run) and Check's CK_RUN_SUITE (a file), CK_RUN_CASE (a test) and
 * CK_EXCLUDE_TAGS (tests). With TEST_SHARES=n and TEST_SHARE from 0 to n - 1, each of n processes
 * runs every nth test. */
#ifndef TESTS_SUPPORT_SUPPORT_H
#define TESTS_SUPPORT_SUPPORT_H

#include "support/limits.h"

#include <check.h>
#include <inttypes.h>
#include <ndpitch/ndpitch.h>
#include <stdbool.h>
#include <string.h>

#ifdef TEST_CUDA
#include <cuda_runtime_api.h>
#endif

#ifdef PIT_DOUBLE
#include "double/double.h"
#endif

PIT_BEGIN_C

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Tests and assertions */

/* A test that runs `count` times, with `variable` from 0. */
#define TEST_EACH(name, variable, count)                                                           \
  static void name(int);                                                                           \
  static void start_##name(int number) {                                                           \
    start_test(#name, number);                                                                     \
    name(number);                                                                                  \
  }                                                                                                \
  __attribute__((constructor)) static void register_##name(void) {                                 \
    static const TTest test = {#name, start_##name, __FILE__, __LINE__};                           \
    register_test(&test, count);                                                                   \
  }                                                                                                \
  static void name(int variable __attribute__((unused)))

#define TEST(name) TEST_EACH(name, iteration, 1)

/* The spaces that this program can use are 0 to SPACE_COUNT - 1. */
#ifdef TEST_CUDA
#define SPACE_COUNT 4
#else
#define SPACE_COUNT 1
#endif

/* A test that runs once for each `space`. */
#define TEST_SPACES(name) TEST_EACH(name, space, SPACE_COUNT)

void register_test(const TTest *test, int count);
void start_test(const char *name, int number);

/* Ends the test with a message, the seed, the case and the latest note. */
#define FAIL(...) fail_test(__FILE__, __LINE__, __VA_ARGS__)
void fail_test(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4), noreturn));

/* Says what the test is doing, in case it fails. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Unlike Check's own, these make no system call when they hold, so they suit loops. */
#define ASSERT(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))
#define ASSERT_EQ(found, expected)                                                                 \
  assert_equal(__FILE__, __LINE__, #found, (int64_t)(found), (int64_t)(expected))
#define ASSERT_OK(call) assert_status(__FILE__, __LINE__, #call, call, PIT_OK, "")
/* The call fails with `status`, and its message contains `text`. */
#define ASSERT_REFUSED(call, status, text)                                                         \
  assert_status(__FILE__, __LINE__, #call, call, status, text)
#define ASSERT_CUDA(call) ASSERT_EQ(call, cudaSuccess)

void assert_equal(const char *file, int line, const char *code, int64_t found, int64_t expected);
void assert_status(const char *file, int line, const char *code, pit_status found,
                   pit_status expected, const char *text);

/* Random cases. Each thread has its own generator, which every test and case seeds afresh. */

/* Runs the statement that follows `usual_count` times, scaled by TEST_PERCENT. */
#define FOR_CASES(usual_count) for (int case_number = -1; next_case(&case_number, usual_count);)
bool next_case(int *number, int usual_count);

/* Whether the environment leaves out some of the usual cases. */
bool cases_are_reduced(void);

void random_seed(uint64_t seed);
uint64_t random_bits(void);
int64_t random_between(int64_t low, int64_t high); /* both included */
bool one_in(int count);
void random_bytes(void *bytes, int64_t size_bytes);
#define RANDOM_OF(array) ((array)[random_between(0, COUNT_OF(array) - 1)])

pit_dims random_permutation(int rank);

/* A shape of this rank with at most `max_count` elements, and at least one. */
pit_dims random_shape(int rank, int64_t max_count);

/* Every dtype but the opaque ones. */
extern const pit_dtype numeric_dtypes[15];

/* Watched memory. Reads and writes use plain cudaMemcpy, so wait for your stream first. */

/* Memory in any space, and a host copy of what it should hold. Do to `expected_view(...)` by naive
 * means what the library does to the view, then compare the two whole. */
typedef struct {
  pit_space space;
  char *data;
  char *expected;
  int64_t size_bytes;
  bool owns_data;
} watched;

/* New memory of exactly this size, from malloc or CUDA, full of random bytes. */
watched watch_new(pit_space space, int64_t size_bytes);

/* The memory that an array spans as it is now, with its halo and the padding between its rows. */
watched watch_array(const pit_array *array);

void watch_end(watched *memory);

/* Fills the memory and its copy with random bytes. */
void poison(const watched *memory);

/* Makes the memory hold what is expected. */
void store_expected(const watched *memory);

/* The counterpart in `memory->expected` of a view of `memory->data`. */
pit_array expected_view(const watched *memory, const pit_array *view);

#define ASSERT_AS_EXPECTED(memory) assert_as_expected(__FILE__, __LINE__, #memory, memory)
void assert_as_expected(const char *file, int line, const char *code, const watched *memory);

/* A view that does not overlap itself, of new memory: dense, or with any mixture of permuted,
 * padded, stepped, reversed and misaligned axes. */
pit_array random_view(watched *memory, pit_space space, pit_dtype dtype, pit_dims shape);

/* An array from pit_alloc in which element n, in C order, holds n. `options` may be NULL. */
pit_array iota(pit_space space, pit_dtype dtype, pit_dims shape, const pit_alloc_options *options);

/* One element of a real dtype, in any space. */
double value_at(const pit_array *array, pit_dims index);

void read_bytes(void *host, const void *memory, pit_space space, int64_t size_bytes);
void write_bytes(void *memory, pit_space space, const void *host, int64_t size_bytes);

/* The reference, for memory that the CPU can read. It shares no code with the library. */

int64_t naive_count(pit_dims shape);
char *naive_address(const pit_array *array, const pit_dims *index);

/* Steps through a shape in C order. False after the last index. */
bool next_index(pit_dims *index, const pit_dims *shape);

/* Runs the statement that follows for each `index` of a shape. */
#define FOR_INDICES(index, shape)                                                                  \
  for (pit_dims index = {(shape).rank, {0}}, *index##_left = naive_count(shape) ? &index : NULL;   \
       index##_left; index##_left = next_index(&index, &(shape)) ? &index : NULL)

bool naive_converts(pit_dtype to, pit_dtype from);
void naive_convert(void *dst, pit_dtype to, const void *src, pit_dtype from);

/* Reads all of `src`, then writes `dst`. */
void naive_copy(const pit_array *dst, const pit_array *src);
void naive_fill(const pit_array *dst, pit_dtype value_dtype, const void *value);

/* What pit_copy(dst, src) should do to `to`, where `src` lies in `from`. They may be the same. */
void expect_copy(const watched *to, const pit_array *dst, const watched *from,
                 const pit_array *src);

PIT_END_C

#endif
