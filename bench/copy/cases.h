/* What is copied: a case is a name and two layouts, as offsets into one arena for each space.
 * Defining cases needs no GPU and no memory; arenas.h turns them into views. */
#ifndef BENCH_COPY_CASES_H
#define BENCH_COPY_CASES_H

#include <ndpitch/types.h>
#include <stdbool.h>

/* Each operand has at least this much memory on both sides, which is checked for stray writes. */
#define GUARD_BYTES 65536
#define MEBIBYTE (INT64_C(1) << 20)
#define LENGTH_OF(array) (sizeof(array) / sizeof *(array))

PIT_BEGIN_C

typedef struct {
  pit_space space;
  pit_dtype dtype;
  int64_t parent_offset_bytes; /* Of the array that this may be a box of. */
  int64_t offset_bytes;        /* Of element (0, ..., 0) in the arena of `space`. */
  int64_t stride_bytes[PIT_MAX_RANK];
} placement;

typedef enum {
  COPY,
  COPY_IN_PLACE, /* The two sides share memory. */
  COPY_MANY,     /* One copy for each index of axis 0. */
  FILL           /* Of 4-byte elements with `fill_bits`; the source is ignored. */
} operation;

typedef struct {
  char name[400];
  operation operation;
  pit_dims shape;
  placement dst, src;
  uint32_t fill_bits;
} copy_case;

/* Starts zeroed; the owner frees `cases`. */
typedef struct {
  copy_case *cases;
  int count;
  uint64_t seed; /* Decides the random cases. */
} case_list;

/* The pitch that `pit_alloc` would choose. */
#define DEFAULT_PITCH (-1)

/* One side of a recipe: a C-order array, or a box of one. */
typedef struct {
  pit_space space;
  pit_dtype dtype;
  int64_t pitch_bytes;    /* Default: dense. */
  pit_dims parent, start; /* Default: the whole array. */
} operand;

/* dst = numpy.transpose(src, axes), where `shape` is that of src. */
typedef struct {
  const char *label; /* Starts the name, which goes on to state the rest. May be NULL. */
  operation operation;
  pit_dims shape, axes; /* Default axes: in order. */
  operand dst, src;
} recipe;

/* The result is valid until the next case is added. */
copy_case *add_case(case_list *list, const recipe *from);

/* Adds a permute between two dense arrays of one space. */
void add_permute(case_list *list, pit_space space, pit_dtype dtype, pit_dims shape, pit_dims axes);

/* Keeps the cases whose name contains `text`. */
void filter_cases(case_list *list, const char *text);

/* Prints one line of JSON for bench/peers.py. Its offsets count from the start of the parent. */
void print_case(const char *suite, const copy_case *item);

int64_t element_count(const pit_dims *shape);
int64_t round_up(int64_t value, int64_t multiple);

/* The bytes that a measurement of this case reports. */
int64_t traffic_bytes(const copy_case *item);

typedef struct {
  int64_t start_bytes, stop_bytes;
} byte_range;

/* The part of its arena that one side reaches, guards included. Both ends are whole words. */
byte_range guarded_range(const placement *side, const pit_dims *shape);

/* The suites. */
void define_ttc57(case_list *list);
void define_odd(case_list *list);
void define_real(case_list *list);
void define_random(case_list *list);
void define_interior(case_list *list);
void define_rows(case_list *list);
void define_pitched(case_list *list);
void define_overlap(case_list *list);
void define_convert(case_list *list);
void define_many(case_list *list);
void define_calls(case_list *list);
void define_host_ttc57(case_list *list);
void define_host_sizes(case_list *list);
void define_pageable(case_list *list);
void define_pinned(case_list *list);
void define_volume(case_list *list);
void define_small_transfers(case_list *list);

PIT_END_C

#endif
