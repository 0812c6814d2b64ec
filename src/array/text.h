/* Text that is built piece by piece, then handed to the caller whole or not at all. */
#ifndef PIT_ARRAY_TEXT_H
#define PIT_ARRAY_TEXT_H

#include "array/error.h"

#include <ndpitch/inspect.h>

typedef struct {
  char characters[PIT_TEXT_BYTES];
} pit_text;

PIT_PRIVATE_API void pit_append(pit_text *text, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Appends "(4, 5, 6)". */
PIT_PRIVATE_API void pit_append_tuple(pit_text *text, const int64_t *numbers, int count);

pit_status pit_deliver(char *buffer, size_t size_bytes, const pit_text *text);

#endif
