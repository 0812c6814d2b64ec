/* Folds the terms of a patch, a few rows of adjacent numbers, into totals. */
#ifndef PIT_HOST_FOLD_H
#define PIT_HOST_FOLD_H

#include "terms.h"

enum { PIT_PATCH_OUTPUTS = 1024 };

typedef enum {
  PIT_TOTAL_OF_PATCH,
  PIT_TOTAL_OF_EACH_ROW,
  PIT_TOTAL_OF_EACH_COLUMN
} pit_patch_totals;

typedef struct {
  const char *streams[PIT_MOST_STREAMS]; /* at any alignment */
  int64_t row_strides[2];                /* bytes, of the even and the odd streams */
  int64_t rows, columns;
  pit_dtype dtype;
  pit_patch_totals totals;
} pit_patch;

/* The dtype in which a recipe's patches are read: its own, where there is a loop for that. With
 * PIT_C64, the first stream holds both parts. */
pit_dtype pit_patch_dtype(const pit_recipe *recipe);

/* There are at most PIT_PATCH_OUTPUTS totals, and 65,536 numbers of 16 bits. */
void pit_fold_patch(uint64_t *totals, const pit_patch *patch, pit_term term);

#endif
