/* The thread's error message. Inner code states the cause; the public call adds its own name. */
#ifndef PIT_ARRAY_ERROR_H
#define PIT_ARRAY_ERROR_H

#include <inttypes.h>
#include <ndpitch/types.h>

/* Exported for the companion libraries of the same version, and for nobody else. */
#define PIT_PRIVATE_API PIT_API

PIT_PRIVATE_API void pit_set_error(const char *format, ...)
    __attribute__((format(printf, 1, 2), cold));

/* Puts "<text>: " in front of the message. */
PIT_PRIVATE_API void pit_prefix_error(const char *format, ...)
    __attribute__((format(printf, 1, 2), cold));

/* Records the message and gives `status`. A macro, so that analysers see the value. */
#define pit_fail(status, ...) (pit_set_error(__VA_ARGS__), (status))

/* Gives `status`; a failure's message then starts with `name`, a public call or an argument. */
static inline pit_status pit_named(const char *name, pit_status status) {
  if (status != PIT_OK) pit_prefix_error("%s", name);
  return status;
}

/* `first` if it is a failure, and otherwise `second`. C leaves the order of arguments open, so at
 * most one of the two should be a call. */
static inline pit_status pit_first_failure(pit_status first, pit_status second) {
  return first != PIT_OK ? first : second;
}

#define PIT_TRY(call)                                                                              \
  do {                                                                                             \
    pit_status tried = (call);                                                                     \
    if (tried != PIT_OK) return tried;                                                             \
  } while (0)

#define PIT_REQUIRE(pointer)                                                                       \
  do {                                                                                             \
    if (!(pointer)) return pit_fail(PIT_ERROR_ARGUMENT, "%s is NULL", #pointer);                   \
  } while (0)

#endif
