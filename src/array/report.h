/* What reports, address lookups and the check of padding share. */
#ifndef PIT_ARRAY_REPORT_H
#define PIT_ARRAY_REPORT_H

#include "array/numbers.h"
#include "array/text.h"

#include <ndpitch/debug.h>

/* The start of an allocation's layout. */
static inline char *pit_block_start(const pit_layout *layout) {
  return pit_offset(layout->array.data, -layout->offset_bytes);
}

/* The bytes before the first row, which align its element 0. */
int64_t pit_lead_bytes(const pit_layout *layout);

/* Appends what lies at `offset_bytes` from the start of an allocation. */
void pit_append_place(pit_text *text, const pit_allocation *allocation, int64_t offset_bytes);

#endif
