#include "measure.h"

#include "arenas.h"
#include "bench.h"
#ifdef BENCH_HAVE_CUDA
#include "bench_gpu.h"
#endif

#include <inttypes.h>
#include <ndpitch/ndpitch.h>
#include <string.h>

typedef struct {
  const contender *who;
  trial work;
} attempt;

static bool within(const copy_case *item, pit_space space) {
  return item->dst.space == space && item->src.space == space;
}

static int64_t copy_count(const copy_case *item) {
  return item->operation == COPY_MANY ? item->shape.at[0] : 1;
}

/* Small cases repeat until a sample is long enough for its timer. */
static bench_repeats repeats_for(const copy_case *item, const measure_options *options) {
  int64_t sample_bytes = 4 * MEBIBYTE, most_calls = 20;
  if (within(item, PIT_HOST)) sample_bytes = 16 * MEBIBYTE, most_calls = 2000;
  if (within(item, PIT_DEVICE)) {
    sample_bytes = 512 * MEBIBYTE;
    most_calls = (traffic_bytes(item) < MEBIBYTE ? 200 : 15) / copy_count(item);
  }
  int64_t calls = sample_bytes / traffic_bytes(item);
  int samples = calls > 0 || within(item, PIT_DEVICE) ? 5 : 3;
  return (bench_repeats){options->samples ? options->samples : samples,
                         1 + (int)(calls < most_calls ? calls : most_calls)};
}

static trial create_trial(const arenas *memory, const copy_case *item, pit_stream stream) {
  int64_t count = copy_count(item);
  pit_array *views = calloc(2 * (size_t)count, sizeof *views);
  if (!views) bench_fail("no memory for %" PRId64 " views", 2 * count);
  trial work = {item, views, views + count, count, stream};
  for (int64_t i = 0; i < count; i++) {
    work.dst[i] = view_of(memory, &item->dst, &item->shape);
    work.src[i] = view_of(memory, &item->src, &item->shape);
    if (item->operation != COPY_MANY) continue;
    PIT_CHECK(pit_select(&work.dst[i], &work.dst[i], 0, i));
    PIT_CHECK(pit_select(&work.src[i], &work.src[i], 0, i));
  }
  return work;
}

static void start(void *context) {
  const attempt *it = context;
  it->who->run(&it->work);
}

static void start_and_wait(void *context) {
  const attempt *it = context;
  start(context);
  /* pit_copy has waited for a pageable destination already; CUDA's calls need not have. */
  bool complete = it->who == &with_ndpitch && it->work.item->dst.space == PIT_HOST;
  if (!complete && !within(it->work.item, PIT_HOST)) PIT_CHECK(pit_sync(it->work.stream));
}

static double time_attempt(attempt *it, bench_repeats repeats) {
#ifdef BENCH_HAVE_CUDA
  if (within(it->work.item, PIT_DEVICE))
    return bench_gpu_seconds(start, it, it->work.stream, repeats);
#endif
  return bench_clock_seconds(start_and_wait, it, repeats);
}

static void explain(const trial *work) {
  char text[PIT_TEXT_BYTES], *rest = NULL;
  PIT_CHECK(pit_explain_copy(text, sizeof text, work->dst, work->src));
  for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest))
    printf("#   %s\n", line);
}

/* Returns whether the result was wrong. */
static bool measure(const char *suite_name, const contender *who, copy_case item,
                    const arenas *memory, const measure_options *options) {
  if (who->adapt && !who->adapt(&item)) return false;
  attempt it = {who, create_trial(memory, &item, options->stream)};
  double seconds = time_attempt(&it, repeats_for(&item, options));
  int64_t faults = count_faults(memory, &item);
  if (item.operation == COPY_IN_PLACE) {
    /* Each repeat changed its own source; only a single run has a known result. */
    start_and_wait(&it);
    faults = count_faults(memory, &item);
  }
  if (faults)
    printf("# WRONG: %s, %s, %s: %" PRId64 " faults\n", suite_name, item.name, who->name, faults);
  else
    bench_record(suite_name, item.name, who->name, seconds, traffic_bytes(&item));
  if (options->explain && who == &with_ndpitch && item.operation != FILL) explain(&it.work);
  free(it.work.dst);
  return faults != 0;
}

static int measure_case(const suite *which, const copy_case *item, const arenas *memory,
                        const measure_options *options) {
  int wrong = measure(which->name, &with_ndpitch, *item, memory, options);
  for (int i = 0; i < MOST_RIVALS && which->rivals[i]; i++)
    wrong += measure(which->name, which->rivals[i], *item, memory, options);
#ifdef BENCH_HAVE_CUDA
  if (within(item, PIT_DEVICE)) {
    int64_t bytes = traffic_bytes(item);
    double seconds = bench_dense_copy_seconds(bytes, options->stream, repeats_for(item, options));
    bench_record(which->name, item->name, BENCH_DENSE_COPY, seconds, bytes);
  }
#endif
  return wrong;
}

int measure_suite(const suite *which, const case_list *list, const measure_options *options) {
  arenas memory = create_arenas(list);
  PIT_CHECK(pit_set_threads(which->threads));
  int wrong = 0;
  for (int i = 0; i < list->count; i++)
    wrong += measure_case(which, &list->cases[i], &memory, options);
  PIT_CHECK(pit_set_threads(0));
  destroy_arenas(&memory);
  return wrong;
}
