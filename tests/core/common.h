/* What the tests of the core share. */
#ifndef TESTS_CORE_COMMON_H
#define TESTS_CORE_COMMON_H

#include "plan/limits.h"
#include "support/support.h"

#define PAIR_COUNT (SPACE_COUNT * SPACE_COUNT)

/* A test that runs once for each pair of spaces, which it reads as TO and FROM. */
#define TEST_PAIRS(name) TEST_EACH(name, pair, PAIR_COUNT)
#define TO (pair / SPACE_COUNT)
#define FROM (pair % SPACE_COUNT)

/* As lower_limits, with limits drawn at random, which are sometimes the usual ones. */
void randomise_limits(void);

pit_dtype random_plain_dtype(void);

/* A dtype that converts to `to`. */
pit_dtype random_source_dtype(pit_dtype to);

/* Ranks up to 4 mostly, and sometimes any. */
int random_rank(void);

/* A stream that waits for no other; NULL without CUDA. */
pit_stream new_stream(void);
void end_stream(pit_stream stream);

/* Holds back the stream's later work for long enough to expose a missing wait. */
void delay(pit_stream stream);

/* A dense view of new memory. */
pit_array dense_view(watched *memory, pit_space space, pit_dtype dtype, pit_dims shape);

/* Calls that must succeed. */
pit_array allocated(pit_space space, pit_dtype dtype, pit_dims shape,
                    const pit_alloc_options *options);
pit_array sliced(pit_array array, int axis, int64_t start, int64_t stop, int64_t step);
pit_array selected(pit_array array, int axis, int64_t index);
pit_array flipped(pit_array array, int axis);
pit_array transposed(pit_array array); /* all axes reversed */

/* A copy between two watched memories. */
typedef struct {
  watched to, from;
  pit_array dst, src;
} trial;

trial dense_trial(pit_space to, pit_space from, pit_dtype dtype, pit_dims shape);
trial random_trial(pit_space to, pit_space from, pit_dtype to_dtype, pit_dtype from_dtype,
                   pit_dims shape);
void expect_trial(const trial *copy);

/* Compares both memories with what is expected, and frees them. */
void end_trial(trial *copy);

/* Notes both layouts and how the copy would run, and gives the latter. */
const char *note_copy(const pit_array *dst, const pit_array *src);

/* Copies, waits, and compares all of `to` with the reference. */
void check_copy(const watched *to, pit_array dst, const watched *from, pit_array src);

/* The same for arrays from pit_alloc. */
void check_array_copy(const pit_array *dst, pit_array src);

/* Fills with random bytes of `value_dtype`, waits, and compares all of `memory`. */
void check_fill(const watched *memory, pit_array dst, pit_dtype value_dtype);

#endif
