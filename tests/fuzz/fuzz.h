/* What the fuzzers share. Each turns any bytes into calls of the library, and checks the results.
 */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "support/support.h"

/* One case, under the name that libFuzzer calls. Gives 0. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes);

/* Whether a call succeeded. If it did not, it must have said why. */
static inline bool accepted(pit_status status) {
  ASSERT(status == PIT_OK || strstr(pit_last_error(), ": "));
  return status == PIT_OK;
}

#endif
