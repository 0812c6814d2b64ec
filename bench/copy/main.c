/* bench-copy: the command line and the table of suites. */
#include "measure.h"

#include "bench.h"
#ifdef BENCH_HAVE_CUDA
#include "bench_gpu.h"
#define CUDA_RIVALS(...) __VA_ARGS__
#else
#define CUDA_RIVALS(...) NULL
#endif

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <ndpitch/copy.h>
#include <string.h>
#include <time.h>

#define EXIT_SKIPPED 77

/* clang-format off */
static const suite suites[] = {
  {"ttc57", "device", "the 57 permutes of the TTC paper", define_ttc57, {NULL}, 0},
  {"odd", "device", "15 awkward permutes", define_odd, {NULL}, 0},
  {"real", "device", "shapes from real codes, dense and pitched", define_real, {NULL}, 0},
  {"random", "device", "300 random permutes", define_random, {NULL}, 0},
  {"interior", "device", "copy, convert and fill the interior of a volume", define_interior,
   {CUDA_RIVALS(&with_cuda_3d)}, 0},
  {"rows", "device", "rows of 4 bytes to 64 KiB", define_rows,
   {CUDA_RIVALS(&with_cuda_2d, &with_cuda_3d, &with_cuda_memset, &with_probe)}, 0},
  {"pitched", "device", "pitched to pitched, rows of 2 KiB or more", define_pitched,
   {CUDA_RIVALS(&with_cuda_2d, &with_probe)}, 0},
  {"overlap", "device", "copies within one array", define_overlap, {NULL}, 0},
  {"convert", "device", "permutes that also convert", define_convert, {NULL}, 0},
  {"many", "device", "pit_copy_many", define_many, {CUDA_RIVALS(&with_cuda_2d)}, 0},
  {"calls", "device", "small copies, planning included", define_calls,
   {CUDA_RIVALS(&with_cuda_2d)}, 0},
  {"pageable", "transfer", "pageable to pitched rows and back", define_pageable,
   {CUDA_RIVALS(&with_cuda_2d)}, 0},
  {"one-thread", "transfer", "the same on one thread", define_pageable,
   {CUDA_RIVALS(&with_cuda_2d)}, 1},
  {"volume", "transfer", "the interior of a pageable volume, plain and transposed", define_volume,
   {CUDA_RIVALS(&with_cuda_3d)}, 0},
  {"pinned", "transfer", "pinned to pitched rows and back", define_pinned,
   {CUDA_RIVALS(&with_cuda_link, &with_cuda_2d)}, 0},
  {"small", "transfer", "1 KiB to 16 MiB of pageable memory", define_small_transfers,
   {CUDA_RIVALS(&with_cuda_1d, &with_cuda_2d)}, 0},
  {"host-ttc57", "host", "the TTC permutes on the CPU", define_host_ttc57, {&with_memcpy}, 0},
  {"host-sizes", "host", "1 KiB to 1 GiB on the CPU", define_host_sizes, {&with_memcpy}, 0},
};
/* clang-format on */

typedef struct {
  bool chosen[LENGTH_OF(suites)], list;
  const char *filter;
  uint64_t seed;
  measure_options measure;
} request;

static void print_usage(void) {
  puts("usage: bench-copy [OPTION]... [SUITE or GROUP]...\n"
       "Times and checks copies; by default, every suite that this machine can run.\n\n"
       "  --filter TEXT  only the cases whose name contains TEXT\n"
       "  --seed N       repeat the random cases of an earlier run\n"
       "  --samples N    timings to take the median of\n"
       "  --explain      print pit_explain_copy after each case\n"
       "  --list         print the cases as JSON lines and run nothing\n\n"
       "suite       group");
  for (size_t i = 0; i < LENGTH_OF(suites); i++)
    printf("%-11s %-9s %s\n", suites[i].name, suites[i].group, suites[i].summary);
}

static int64_t parse_number(const char *option, const char *text, int64_t least, int64_t most) {
  char *end = NULL;
  errno = 0;
  int64_t number = strtoll(text, &end, 10);
  if (errno || end == text || *end || number < least || number > most)
    bench_fail("%s: expected a number from %" PRId64 " to %" PRId64 ", found '%s'", option, least,
               most, text);
  return number;
}

static void choose(request *asked, const char *name) {
  bool known = false;
  for (size_t i = 0; i < LENGTH_OF(suites); i++)
    if (!strcmp(name, suites[i].name) || !strcmp(name, suites[i].group))
      known = asked->chosen[i] = true;
  if (!known) bench_fail("expected a suite or group that --help lists, found '%s'", name);
}

static request parse_request(int argc, char **argv) {
  static const struct option options[] = {{"filter", required_argument, NULL, 'f'},
                                          {"seed", required_argument, NULL, 's'},
                                          {"samples", required_argument, NULL, 'n'},
                                          {"explain", no_argument, NULL, 'e'},
                                          {"list", no_argument, NULL, 'l'},
                                          {"help", no_argument, NULL, 'h'},
                                          {NULL, 0, NULL, 0}};
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  request asked = {.filter = "", .seed = (uint32_t)(now.tv_sec ^ now.tv_nsec)};
  for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
    switch (option) {
    case 'f': asked.filter = optarg; break;
    case 's': asked.seed = (uint64_t)parse_number("--seed", optarg, 0, UINT32_MAX); break;
    case 'n':
      asked.measure.samples = (int)parse_number("--samples", optarg, 1, BENCH_MAX_SAMPLES);
      break;
    case 'e': asked.measure.explain = true; break;
    case 'l': asked.list = true; break;
    case 'h': print_usage(); exit(EXIT_SUCCESS);
    default: bench_fail("see bench-copy --help");
    }
  }
  for (int i = optind; i < argc; i++) choose(&asked, argv[i]);
  if (optind == argc)
    for (size_t i = 0; i < LENGTH_OF(suites); i++) asked.chosen[i] = true;
  return asked;
}

/* Returns whether there is one. */
static bool open_gpu(measure_options *options) {
#ifdef BENCH_HAVE_CUDA
  if (!options->stream && pit_device_count() > 0) {
    struct cudaDeviceProp properties;
    BENCH_CUDA(cudaGetDeviceProperties(&properties, 0));
    printf("# GPU: %s, CUDA %d.%d\n", properties.name, CUDART_VERSION / 1000,
           CUDART_VERSION % 1000 / 10);
    BENCH_CUDA(cudaStreamCreate(&options->stream));
  }
#endif
  return options->stream != NULL;
}

typedef struct {
  int matched, skipped, wrong;
} tally;

static void run_suite(const suite *which, request *asked, tally *total) {
  case_list list = {.seed = asked->seed};
  which->define(&list);
  filter_cases(&list, asked->filter);
  total->matched += list.count;
  if (asked->list || list.count == 0) {
    for (int i = 0; i < list.count; i++) print_case(which->name, &list.cases[i]);
  } else if (!strcmp(which->group, "host") || open_gpu(&asked->measure)) {
    double start_seconds = bench_now_seconds();
    total->wrong += measure_suite(which, &list, &asked->measure);
    fprintf(stderr, "%s: %d cases in %.1f s\n", which->name, list.count,
            bench_now_seconds() - start_seconds);
  } else {
    fprintf(stderr, "%s: skipped, no GPU\n", which->name);
    total->skipped += list.count;
  }
  free(list.cases);
}

int main(int argc, char **argv) {
  request asked = parse_request(argc, argv);
  if (!asked.list) printf("# seed: %" PRIu64 "\n# threads: %d\n", asked.seed, pit_get_threads());
  tally total = {0};
  for (size_t i = 0; i < LENGTH_OF(suites); i++)
    if (asked.chosen[i]) run_suite(&suites[i], &asked, &total);
  if (total.matched == 0) bench_fail("no case's name contains '%s'", asked.filter);
  if (total.wrong) bench_fail("%d results were wrong", total.wrong);
  return total.skipped == total.matched ? EXIT_SKIPPED : EXIT_SUCCESS;
}
