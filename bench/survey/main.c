/* The command line, and the loop over operations, spaces and sizes. */
#include "survey.h"
#ifdef BENCH_HAVE_CUDA
#include "bench_gpu.h"
#endif

#include <regex.h>

static const struct {
  const char *name;
  pit_space to, from;
} routes[] = {{"host", PIT_HOST, PIT_HOST},
              {"pinned", PIT_PINNED, PIT_PINNED},
              {"device", PIT_DEVICE, PIT_DEVICE},
              {"managed", PIT_MANAGED, PIT_MANAGED},
              {"host to device", PIT_DEVICE, PIT_HOST},
              {"device to host", PIT_HOST, PIT_DEVICE},
              {"pinned to device", PIT_DEVICE, PIT_PINNED},
              {"device to pinned", PIT_PINNED, PIT_DEVICE},
              {"host to managed", PIT_MANAGED, PIT_HOST},
              {"managed to host", PIT_HOST, PIT_MANAGED}};

static const int64_t sizes_bytes[] = {KB, 64 * KB, 4 * MB, 256 * MB, 4 * GB, 16 * GB};

static const entry *const tables[] = {copy_entries,
                                      grid_entries,
                                      record_entries,
                                      container_entries,
                                      file_entries,
                                      allocation_entries,
                                      call_entries,
                                      query_entries,
#ifdef BENCH_HAVE_CUDA
                                      gpu_call_entries,
#endif
                                      NULL};

/* Each kind of memory has one size beyond the usual, or none. */
static bool suits(const setting *at) {
  if (at->size_bytes < GB) return true;
  if (at->to == PIT_DEVICE && at->from == PIT_DEVICE) return at->size_bytes == 16 * GB;
  return at->size_bytes == 4 * GB && (at->to == PIT_HOST || at->to == PIT_DEVICE) &&
         (at->from == PIT_HOST || at->from == PIT_DEVICE);
}

static void run_entry(const entry *what, int64_t size_bytes, const regex_t *filter,
                      pit_stream stream) {
  for (size_t route = 0; route < (stream ? LENGTH_OF(routes) : 1); route++) {
    setting at = {what->name,         routes[route].name, routes[route].to,
                  routes[route].from, size_bytes,         stream};
    char name[NAME_BYTES];
    name_case(name, &at);
    if (!(what->routes >> route & 1) || !suits(&at) || regexec(filter, name, 0, NULL, 0) != 0)
      continue;
    prepare_operands(at.to, size_bytes);
    prepare_operands(at.from, size_bytes);
    what->run(&at, what->details);
  }
}

int main(int argc, char **argv) {
  regex_t filter;
  if (argc > 2 || (argc == 2 && argv[1][0] == '-') ||
      regcomp(&filter, argc == 2 ? argv[1] : ".", REG_EXTENDED | REG_NOSUB) != 0)
    bench_fail("usage: bench-survey [REGEX]\nTimes the cases whose name matches, such as "
               "'transpose.*, device, 4 MB'; by default, all that this machine can run.");
  pit_stream stream = NULL;
#ifdef BENCH_HAVE_CUDA
  if (pit_device_count() > 0) BENCH_CUDA(cudaStreamCreate(&stream));
#endif
  for (size_t size = 0; size < LENGTH_OF(sizes_bytes); size++)
    for (const entry *const *table = tables; *table; table++)
      for (const entry *what = *table; what->name; what++)
        if (sizes_bytes[size] <= what->most_bytes)
          run_entry(what, sizes_bytes[size], &filter, stream);
  regfree(&filter);
  if (print_gaps() == 0) bench_fail("expected a case that this machine can run, found no match");
  return EXIT_SUCCESS;
}
