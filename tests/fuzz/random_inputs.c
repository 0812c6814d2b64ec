/* A fuzzer as an ordinary test, with no guidance. */
#include "fuzz.h"

TEST(random_bytes_are_run_or_refused) {
  FOR_CASES (3000) {
    uint8_t bytes[200];
    random_bytes(bytes, sizeof bytes);
    ASSERT_EQ(LLVMFuzzerTestOneInput(bytes, sizeof bytes), 0);
  }
}
