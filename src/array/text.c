#include "array/text.h"

#include <stdarg.h>
#include <string.h>

void pit_append(pit_text *text, const char *format, ...) {
  size_t used = strlen(text->characters);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text->characters + used, sizeof text->characters - used, format, arguments);
  va_end(arguments);
}

void pit_append_tuple(pit_text *text, const int64_t *numbers, int count) {
  pit_append(text, "(");
  for (int place = 0; place < count; place++)
    pit_append(text, "%s%" PRId64, place > 0 ? ", " : "", numbers[place]);
  pit_append(text, ")");
}

pit_status pit_deliver(char *buffer, size_t size_bytes, const pit_text *text) {
  PIT_REQUIRE(buffer);
  size_t needed = strlen(text->characters) + 1;
  if (size_bytes < needed)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected a buffer of %zu bytes or more, found %zu", needed,
                    size_bytes);
  memcpy(buffer, text->characters, needed);
  return PIT_OK;
}
