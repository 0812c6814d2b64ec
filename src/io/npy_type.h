/* The element type of a .npy file, which NumPy calls its descr, and how its bytes become ours. */
#ifndef PIT_IO_NPY_TYPE_H
#define PIT_IO_NPY_TYPE_H

#include "io/literal.h"

/* A tree: the whole element, the fields of a record, their fields, and so on. */
typedef struct pit_npy_type {
  char kind;            /* NumPy's letter; 'V' for a record */
  int64_t item_bytes;   /* of one item, in the file */
  int64_t swap_bytes;   /* the size of the words to reverse; 0 for none */
  pit_dims shape;       /* of a field that is an array of items */
  const char *name;     /* of a field; empty for padding */
  int64_t offset_bytes; /* of a field in its record */
  bool rounds;          /* long doubles become doubles */
  struct pit_npy_type *fields, *next;
  /* The fields that have bytes to reverse, so that the work is bounded by the data's size. */
  struct pit_npy_type *swapped_fields, *next_swapped;
} pit_npy_type;

/* Fills a zeroed `*type`, whose names then lie in `text->strings`. Release it even on failure. */
pit_status pit_npy_type_parse(pit_npy_type *type, pit_literal *text);
void pit_npy_type_release(pit_npy_type *type);

/* The dtype with the same bits; opaque where there is none. */
pit_dtype pit_npy_type_stored(const pit_npy_type *type);

/* Checks that the elements convert to `dtype`, and chooses their decoding for it. */
PIT_PRIVATE_API pit_status pit_npy_type_read_as(pit_npy_type *type, pit_dtype dtype);

/* Whether a field only fills a gap. */
static inline bool pit_npy_is_padding(const pit_npy_type *field) {
  return !field->name[0] && field->kind == 'V' && !field->fields;
}

/* The dtype that `pit_npy_decode` leaves. It is never larger than the file's. */
PIT_PRIVATE_API pit_dtype pit_npy_type_decoded(const pit_npy_type *type);

/* Turns `count` adjacent elements of the file into adjacent ones of the decoded dtype, in place. */
PIT_PRIVATE_API void pit_npy_decode(const pit_npy_type *type, char *elements, int64_t count);

/* NumPy has no bf16. */
static inline pit_dtype pit_npy_saved_dtype(pit_dtype dtype) {
  return dtype == PIT_BF16 ? PIT_F32 : dtype;
}

enum { PIT_NPY_DESCR_BYTES = 16 };

/* NumPy's name for any dtype but bf16, such as "<f4". */
void pit_npy_descr(char text[PIT_NPY_DESCR_BYTES], pit_dtype dtype);

#endif
