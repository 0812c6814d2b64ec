/* Under libFuzzer no test of Check's is running, so a failed assertion is printed and aborts. */
#include "fuzz.h"

#include <stdarg.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's name. */
void __wrap__ck_assert_failed(const char *file, int line, const char *code, const char *format,
                              ...) {
  (void)file, (void)line, (void)code;
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  abort();
}
