/* dlclose of the shared library, which TEST_LIBRARY names, and of a plugin that has linked the
 * library statically, TEST_PLUGIN. Neither leaves more behind each time. */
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

#define FIND(library, name)                                                                        \
  __typeof__(pit_##name) *name;                                                                    \
  *(void **)&name = dlsym(library, "pit_" #name);                                                  \
  ASSERT(name)

/* Enough to start workers and, with a GPU, to need staging memory and the pool. */
static void *load_and_work(const char *variable) {
  void *library = dlopen(getenv(variable), RTLD_NOW);
  if (!library) FAIL("%s", dlerror());
  FIND(library, set_threads);
  FIND(library, copy);
  watched to = watch_new(SPACE_COUNT > 1 ? PIT_DEVICE : PIT_HOST, 4 << 20);
  watched from = watch_new(PIT_HOST, to.size_bytes);
  pit_array dst, src;
  ASSERT_OK(pit_wrap(&dst, to.data, to.space, PIT_OPAQUE(512), PIT_DIMS(8192), NULL));
  ASSERT_OK(pit_wrap(&src, from.data, PIT_HOST, dst.dtype, dst.shape, NULL));
  pit_array reversed;
  ASSERT_OK(pit_flip(&reversed, &dst, 0));
  expect_copy(&to, &reversed, &from, &src);
  ASSERT_OK(set_threads(4));
  ASSERT_OK(copy(&dst, &src, NULL));
  ASSERT_OK(copy(&dst, &reversed, NULL));
  ASSERT_AS_EXPECTED(&to);
  watch_end(&to);
  watch_end(&from);
  return library;
}

static int64_t free_device_bytes(void) {
  size_t free_bytes = 0;
#ifdef TEST_GPU
  size_t total_bytes;
  ASSERT_CUDA(cudaMemGetInfo(&free_bytes, &total_bytes));
#endif
  return (int64_t)free_bytes;
}

enum { ROUNDS = 4 };

TEST(a_plugin_that_trims_takes_its_workers_and_memory_with_it) {
  int64_t first_bytes = 0;
  for (int round = 0; round < ROUNDS; round++) {
    void *plugin = load_and_work("TEST_PLUGIN");
    int64_t most = thread_count() - 3;
    FIND(plugin, trim);
    ASSERT_OK(trim());
    ASSERT_EQ(dlclose(plugin), 0);
    /* A joined thread stays listed for a moment. */
    for (int tries = 0; tries < 5000 && thread_count() > most; tries++) usleep(1000);
    ASSERT(thread_count() <= most);
    if (round == 0) first_bytes = free_device_bytes();
    ASSERT(free_device_bytes() >= first_bytes);
  }
}

TEST(the_shared_library_stays_and_uses_what_it_has) {
  ASSERT_EQ(dlclose(load_and_work("TEST_LIBRARY")), 0);
  ASSERT(dlopen(getenv("TEST_LIBRARY"), RTLD_NOW | RTLD_NOLOAD));
  int64_t threads = thread_count(), free_bytes = free_device_bytes();
  for (int round = 0; round < ROUNDS; round++) ASSERT_EQ(dlclose(load_and_work("TEST_LIBRARY")), 0);
  ASSERT(thread_count() <= threads && free_device_bytes() >= free_bytes);
}
