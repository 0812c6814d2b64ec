#include "array/error.h"

#include <stdarg.h>
#include <string.h>

enum { MESSAGE_BYTES = 1024 };

static _Thread_local char message[MESSAGE_BYTES];

const char *pit_last_error(void) { return message; }

void pit_set_error(const char *format, ...) {
  char text[MESSAGE_BYTES]; /* An argument may be the old message. */
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  memcpy(message, text, strlen(text) + 1);
}

void pit_prefix_error(const char *format, ...) {
  char prefix[MESSAGE_BYTES / 2];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(prefix, sizeof prefix, format, arguments);
  va_end(arguments);
  pit_set_error("%s: %s", prefix, message);
}
