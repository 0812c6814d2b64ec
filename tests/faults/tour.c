#include "tour.h"

#include "io/files.h"

#include <unistd.h>

tour tours[MAX_TOURS];
int tour_count;
_Thread_local const trouble *current_trouble;
_Thread_local int64_t attempts_made;

/* The attempt that is being made, and copies of what it guards. */
static _Thread_local struct {
  attempt attempt;
  char object[2 * sizeof(pit_levels)];
  watched elements;
  char *file;
  int64_t file_bytes;
  int entries;
} now;

void settle(void) {
  int current;
  ASSERT_CUDA(cudaGetDevice(&current));
  for (int device = 0; device < pit_device_count(); device++) {
    ASSERT_CUDA(cudaSetDevice(device));
    ASSERT_CUDA(cudaDeviceSynchronize());
  }
  ASSERT_CUDA(cudaSetDevice(current));
}

static char *read_if_there(const char *path, int64_t *size_bytes) {
  *size_bytes = -1;
  return access(path, F_OK) == 0 ? read_file(path, size_bytes) : NULL;
}

void begin_attempt(attempt next) {
  attempts_made++;
  now.attempt = next;
  if (!current_trouble) return;
  ASSERT(next.object_bytes <= sizeof now.object);
  if (next.object) memcpy(now.object, next.object, next.object_bytes);
  if (next.array) {
    settle();
    now.elements = watch_array(next.array);
  }
  if (next.path) {
    now.file = read_if_there(next.path, &now.file_bytes);
    now.entries = count_entries();
  }
  current_trouble->begin(&now.attempt);
}

/* The message starts with the call's name, unless the code is a macro or one of the tour's own. */
static void check_message(const char *code) {
  const char *message = pit_last_error();
  size_t length = strncmp(code, "pit_", 4) == 0 ? strcspn(code, "(") : 0;
  if (strncasecmp(message, "pit_", 4) != 0 || strncmp(message, code, length) != 0)
    FAIL("%s: the message does not name it: %s", code, message);
}

static void check_file(const char *path) {
  int64_t size_bytes;
  char *file = read_if_there(path, &size_bytes);
  ASSERT_EQ(size_bytes, now.file_bytes);
  ASSERT(!file || memcmp(file, now.file, (size_t)size_bytes) == 0);
  ASSERT_EQ(count_entries(), now.entries);
  free(file);
}

static void check_failure(const attempt *failed, pit_status status) {
  check_message(failed->code);
  if (failed->object && memcmp(failed->object, now.object, failed->object_bytes) != 0)
    FAIL("%s changed its output: %s", failed->code, pit_last_error());
  if (failed->path) check_file(failed->path);
  if (!failed->array) return;
  settle();
  if (status == PIT_ERROR_MEMORY)
    assert_as_expected(__FILE__, __LINE__, failed->code, &now.elements);
  store_expected(&now.elements);
}

bool attempt_failed(pit_status status) {
  if (!current_trouble) {
    assert_status(__FILE__, __LINE__, now.attempt.code, status, PIT_OK, "");
    return false;
  }
  current_trouble->end(&now.attempt, status);
  if (status != PIT_OK) check_failure(&now.attempt, status);
  if (now.attempt.array) watch_end(&now.elements);
  if (now.attempt.path) free(now.file);
  return status != PIT_OK;
}

sample new_sample(pit_space space, pit_dtype dtype, pit_dims shape,
                  const pit_alloc_options *options) {
  sample made = {.array = allocated(space, dtype, shape, options)};
  made.memory = watch_array(&made.array);
  poison(&made.memory);
  return made;
}

sample other_sample(const setting *at, pit_dtype dtype, pit_dims shape) {
  if (at->other_device != 0) ASSERT_CUDA(cudaSetDevice(at->other_device));
  sample made = new_sample(at->other, dtype, shape, NULL);
  if (at->other_device != 0) ASSERT_CUDA(cudaSetDevice(0));
  return made;
}

void expect_sample(const sample *to, pit_array dst, const sample *from, pit_array src) {
  expect_copy(&to->memory, &dst, &from->memory, &src);
}

void finish(const setting *at) {
  if (at->space != PIT_HOST || at->other != PIT_HOST)
    ASSERT_CUDA(cudaStreamSynchronize(at->stream));
}

void check_sample(const setting *at, const sample *kept) {
  finish(at);
  assert_as_expected(__FILE__, __LINE__, now.attempt.code, &kept->memory);
}

void release_sample(sample *kept) {
  watch_end(&kept->memory);
  RELEASE(pit_free(&kept->array));
}

void assert_nothing_is_held(void) {
  ASSERT_EQ(pit_live_arrays(NULL, 0), 0);
  ASSERT_OK(pit_trim());
#ifdef PIT_DOUBLE
  double_counters left = double_count();
  for (int kind = 0; kind < DOUBLE_MEMORY_KINDS; kind++) ASSERT_EQ(left.live_bytes[kind], 0);
  ASSERT_EQ(left.live_events + left.pool_idle_bytes, 0);
#endif
}

const pit_chunks_options small_batches = {.batch_bytes = 400};

pit_status pass_chunks(pit_chunks *chunks, char *host, int64_t row_bytes, bool uploads) {
  for (pit_host_chunk chunk; pit_chunks_next(chunks, &chunk);) {
    char *rows = host + chunk.start * row_bytes;
    memcpy(uploads ? chunk.array.data : rows, uploads ? rows : chunk.array.data,
           (size_t)(chunk.count * row_bytes));
  }
  return pit_chunks_finish(chunks);
}

pit_space any_space(void) { return one_in(2) ? PIT_DEVICE : (pit_space)random_between(0, 3); }

void take_tour(const tour *chosen, setting at) {
  note("tour %s in %s memory, with %s", chosen->name, pit_space_name(at.space),
       pit_space_name(at.other));
  chosen->run(&at);
}
