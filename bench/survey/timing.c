/* The stopwatch, the limits that it compares with, and the table of gaps. */
#include "survey.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_RESULTS = 4096, SIZE_STEPS = 8 /* of a limit's size, in each doubling */ };

static const double sample_seconds = 1e-3, once_seconds = 20e-3;

typedef struct {
  setting at;
  int64_t traffic_bytes, scratch_bytes;
  double seconds, limit_seconds, peer_seconds, careful_seconds;
  const char *limit, *peer;
  double growth; /* The power of the size that the time rose with since the size before. */
} result;

static result results[MOST_RESULTS];
static int result_count;

static bool crosses_link(const setting *at) { return on_gpu(at->to) != on_gpu(at->from); }

static bool is_on_host(const setting *at) { return at->to == PIT_HOST && at->from == PIT_HOST; }

int64_t traffic_of(const setting *at, int64_t dst_bytes, int64_t src_bytes) {
  if (!crosses_link(at)) return dst_bytes + src_bytes;
  return on_gpu(at->to) ? src_bytes : dst_bytes;
}

void name_case(char name[NAME_BYTES], const setting *at) {
  int64_t unit = at->size_bytes < MB ? KB : at->size_bytes < GB ? MB : GB;
  snprintf(name, NAME_BYTES, "%s, %s, %" PRId64 " %cB", at->name, at->route, at->size_bytes / unit,
           unit == KB   ? 'K'
           : unit == MB ? 'M'
                        : 'G');
}

static void record(const result *of, const char *contender, double seconds) {
  char name[NAME_BYTES];
  name_case(name, &of->at);
  bench_record("survey", name, contender, seconds, of->traffic_bytes);
}

static bool next_sample(stopwatch *watch);

/* Its buffers are its own, so that it disturbs no operand. */
static double plain_copy_seconds(const setting *at, int64_t size_bytes) {
  static pit_array buffers[PIT_DEVICE + 1][2];
  pit_array *sides[] = {&buffers[at->from][SOURCE], &buffers[at->to][TARGET]};
  grow_patterned(sides[SOURCE], at->from, size_bytes);
  grow_patterned(sides[TARGET], at->to, size_bytes);
  stopwatch watch = {.at = at};
  while (watch.calls_left-- > 0 || next_sample(&watch))
    raw_copy(sides[TARGET], sides[SOURCE], size_bytes, at->stream);
  return watch.seconds[0];
}

/* Similar sizes share one timing, as do all that are far too large for the caches. */
static void time_limit(result *of) {
  static double known_seconds_per_byte[4][32 * SIZE_STEPS];
  setting plain = of->at;
  bool link = crosses_link(&plain);
  pit_space near = link ? PIT_PINNED : PIT_HOST;
  plain.to = on_gpu(plain.to) ? PIT_DEVICE : near;
  plain.from = on_gpu(plain.from) ? PIT_DEVICE : near;
  double payload_bytes = (double)of->traffic_bytes / (link ? 1 : 2);
  int64_t size_bytes = (int64_t)fmin(payload_bytes, (double)(link ? 64 * MB : 512 * MB));
  size_bytes = round_up(size_bytes, size_bytes < 64 * KB ? 16 : 4096);
  double *known = &known_seconds_per_byte[2 * on_gpu(plain.to) + on_gpu(plain.from)]
                                         [lround(SIZE_STEPS * log2((double)size_bytes))];
  if (*known == 0) *known = plain_copy_seconds(&plain, size_bytes) / (double)size_bytes;
  of->limit = link ? "contiguous link" : on_gpu(plain.to) ? BENCH_DENSE_COPY : BENCH_MEMCPY;
  of->limit_seconds = *known * payload_bytes;
  record(of, of->limit, of->limit_seconds);
}

static void add_result(const stopwatch *watch) {
  if (result_count == MOST_RESULTS) bench_fail("expected at most %d cases", MOST_RESULTS);
  result *latest = &results[result_count++];
  *latest =
      (result){*watch->at, watch->traffic_bytes, take_scratch_peak(), .seconds = watch->seconds[0]};
  for (const result *smaller = results; smaller < latest; smaller++)
    if (smaller->at.route == latest->at.route && strcmp(smaller->at.name, latest->at.name) == 0)
      latest->growth = log(latest->seconds / smaller->seconds) /
                       log((double)latest->at.size_bytes / (double)smaller->at.size_bytes);
  record(latest, BENCH_NDPITCH, latest->seconds);
  if (latest->traffic_bytes > 0) time_limit(latest);
}

static void add_peer(const stopwatch *watch) {
  result *latest = &results[result_count - 1];
  record(latest, watch->contender, watch->seconds[0]);
  if (strcmp(watch->contender, CAREFUL) == 0) latest->careful_seconds = watch->seconds[0];
  if (latest->peer && latest->peer_seconds < watch->seconds[0]) return;
  latest->peer = watch->contender;
  latest->peer_seconds = watch->seconds[0];
}

/* One call warms up and is checked. Then the calls multiply until they fill a sample, and three
 * samples are taken, or one of a slow call. Leaves their median in `seconds[0]`. */
static bool next_sample(stopwatch *watch) {
  if (!is_on_host(watch->at)) PIT_CHECK(pit_sync(watch->at->stream));
  double seconds = bench_now_seconds() - watch->start_seconds;
  if (watch->calls == 0) {
    watch->calls = 1;
    watch->sample = -1;
  } else if (watch->sample < 0) {
    verify(watch->at);
    watch->sample = 0;
  } else if (watch->sample == 0 && seconds < sample_seconds) {
    watch->calls = lround(ceil((double)watch->calls * fmin(1.3 * sample_seconds / seconds, 100)));
  } else {
    watch->seconds[watch->sample++] = seconds / (double)watch->calls;
    if (watch->sample == LENGTH_OF(watch->seconds) || watch->seconds[0] > once_seconds) {
      watch->seconds[0] = bench_median(watch->seconds, watch->sample);
      return false;
    }
  }
  watch->calls_left = watch->calls - 1;
  watch->start_seconds = bench_now_seconds();
  return true;
}

bool lap(stopwatch *watch) {
  if (watch->calls == 0) take_scratch_peak();
  if (next_sample(watch)) return true;
  (strcmp(watch->contender, BENCH_NDPITCH) == 0 ? add_result : add_peer)(watch);
  return false;
}

/* Our speed over the best peer's, or else over the limit's; infinite with neither. */
static double relative_speed(const result *of) {
  if (of->peer) return of->peer_seconds / of->seconds;
  return of->limit ? of->limit_seconds / of->seconds : INFINITY;
}

static int compare_gaps(const void *left, const void *right) {
  double a = relative_speed(left), b = relative_speed(right);
  return (a > b) - (a < b);
}

static void print_share(double their_seconds, double seconds) {
  if (their_seconds > 0)
    fprintf(stderr, " %6.0f", 100 * their_seconds / seconds);
  else
    fprintf(stderr, " %6s", "-");
}

int print_gaps(void) {
  qsort(results, (size_t)result_count, sizeof *results, compare_gaps);
  fputs(" %limit  %peer  %care           us growth scratch MB  case [peer]\n", stderr);
  for (const result *of = results; of < results + result_count; of++) {
    char name[NAME_BYTES];
    name_case(name, &of->at);
    print_share(of->limit_seconds, of->seconds);
    print_share(of->peer_seconds, of->seconds);
    print_share(of->careful_seconds, of->seconds);
    fprintf(stderr, " %12.3f %6.2f %10" PRId64 "  %s", 1e6 * of->seconds, of->growth,
            of->scratch_bytes / MB, name);
    fprintf(stderr, of->peer ? " [%s]\n" : "\n", of->peer);
  }
  return result_count;
}
