/* Numbers, arrays and chains of views, spelled by a fuzzer's input. Most are plausible, and any
 * may be wild. */
#ifndef TESTS_FUZZ_DESCRIPTORS_H
#define TESTS_FUZZ_DESCRIPTORS_H

#include "fuzz.h"

/* Past its end the input is all zeros. */
void begin_input(const uint8_t *bytes, size_t size_bytes);

/* From 0 to `count - 1`, which is at most 255. */
int take_below(int count);

pit_dtype take_dtype(void);
pit_dims take_shape(void);

/* An array that starts in or near `memory`, and may reach far outside. False if it was refused. */
bool take_array(pit_array *out, const watched *memory, pit_dtype dtype, pit_dims shape);

/* Applies a few views. Each must stay within its array, or be refused and change nothing. */
void take_views(pit_array *array);

/* Whether an array and its halo lie in `memory`, and have few enough cells for the reference. */
bool is_small(const pit_array *array, const watched *memory);

#endif
