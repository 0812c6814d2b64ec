/** @file
 *  Finding faults: labels, the live arrays, what lies at an address, and writes to padding. */
#ifndef NDPITCH_DEBUG_H
#define NDPITCH_DEBUG_H

#include <ndpitch/memory.h>

/** The room for a label, with its terminating zero. A longer one is refused. */
#define PIT_LABEL_BYTES 128

PIT_BEGIN_C

/** A live array, as it was allocated. */
typedef struct {
  pit_layout layout;           /**< Its `array` is a view of the whole, with `data` set. */
  char label[PIT_LABEL_BYTES]; /**< Empty if it has none. */
} pit_allocation;

/** Labels the allocation behind an array or any view of it. The text is copied; NULL removes it. */
PIT_API pit_status pit_set_label(const pit_array *array, const char *label);

/** The allocation behind an array or any view of it. Refused for wrapped or imported memory. */
PIT_API pit_status pit_allocation_of(pit_allocation *out, const pit_array *array);

/** Counts the live arrays, and writes the first `capacity` of them to `out`, which may be NULL. */
PIT_API int64_t pit_live_arrays(pit_allocation *out, int64_t capacity);

/** Writes a line for each live array, with its address, size and padding, then the totals. */
PIT_API pit_status pit_report_arrays(FILE *file);

/** The bytes of a layout that hold neither an element nor a ghost cell; 0 for an invalid one. */
PIT_API int64_t pit_padding_bytes(const pit_layout *layout);

/** Says what lies at an address in any space, such as "element (3, 4, 17) of density". An address
 *  outside every live array is measured from the nearest within 1 MiB, and else is refused with
 *  `PIT_ERROR_RANGE`. Never calls CUDA, so it works after a kernel's fault. */
PIT_API pit_status pit_describe_address(char *text, size_t size_bytes, const void *address);

/** The same for the byte at `offset_bytes` from the start of a layout's block. */
PIT_API pit_status pit_describe_offset(char *text, size_t size_bytes, const pit_layout *layout,
                                       int64_t offset_bytes);

/** After the work on `stream`, checks the allocation behind `array`, which was made with
 *  `poison_padding`. If its padding was written, gives `PIT_ERROR_RANGE` and says where. */
PIT_API pit_status pit_check_padding(const pit_array *array, pit_stream stream);

#ifdef PIT_PER_THREAD
PIT_PER_THREAD(pit_check_padding, (const pit_array *array, pit_stream stream), (array, stream))
#define pit_check_padding pit_check_padding_per_thread
#endif

PIT_END_C

#endif
