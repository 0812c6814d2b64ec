/* Unloading the shared library, which TEST_LIBRARY names, ends its workers. */
#include "support/support.h"

#include <dlfcn.h>
#include <glob.h>
#include <unistd.h>

static int64_t thread_count(void) {
  glob_t threads;
  ASSERT_EQ(glob("/proc/self/task/*", 0, NULL, &threads), 0);
  int64_t count = (int64_t)threads.gl_pathc;
  globfree(&threads);
  return count;
}

static void fill_on_four_threads(void *library) {
  static uint8_t bytes[4 << 20];
  __typeof__(pit_set_threads) *set_threads;
  __typeof__(pit_fill) *fill;
  *(void **)&set_threads = dlsym(library, "pit_set_threads");
  *(void **)&fill = dlsym(library, "pit_fill");
  ASSERT(set_threads && fill);
  pit_array array;
  uint8_t value = (uint8_t)(bytes[0] + 1);
  ASSERT_OK(pit_wrap(&array, bytes, PIT_HOST, PIT_U8, PIT_DIMS(sizeof bytes), NULL));
  ASSERT_OK(set_threads(4));
  ASSERT_OK(fill(&array, PIT_U8, &value, NULL));
  ASSERT_EQ(bytes[sizeof bytes - 1], value);
}

TEST(workers_end_with_their_library) {
  int64_t before = thread_count();
  for (int round = 0; round < 5; round++) {
    void *library = dlopen(getenv("TEST_LIBRARY"), RTLD_NOW);
    if (!library) FAIL("%s", dlerror());
    fill_on_four_threads(library);
    ASSERT_EQ(thread_count(), before + 3);
    ASSERT_EQ(dlclose(library), 0);
    /* A joined thread stays listed for a moment. */
    for (int tries = 0; tries < 5000 && thread_count() != before; tries++) usleep(1000);
    ASSERT_EQ(thread_count(), before);
  }
}
