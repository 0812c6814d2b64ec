/* The block is dense and the buffers are many, so the host's threads share it by bytes and no
 * buffer needs a plan of its own. */
#include "host/buffers.h"

#include "host/kernels.h"
#include "host/pool.h"

#include <ndpitch/copy.h>
#include <string.h>

enum {
  MIN_TASK_BYTES = 64 << 10,
  MAX_TASK_BYTES = 4 << 20, /* Threads then seldom meet in a huge page that is being cleared. */
  TASKS_WANTED = 128,
  GATHERED_BYTES = 16 << 10, /* stay in the first cache */
  PARALLEL_TASKS = 8,        /* For fewer, waking threads takes longer than the work. */
  STREAMED_RUN_BYTES = 512,  /* A shorter run is mostly partial cache lines. */
};

/* Some bytes of the block, and where the CPU finds them. */
typedef struct {
  const pit_buffer_exchange *whole;
  char *memory;
  int64_t start_bytes, size_bytes;
  bool streams;
} window;

static int64_t row_start_bytes(const pit_buffer_exchange *whole, int64_t row) {
  return whole->layout.starts[row] * whole->element_bytes;
}

static int64_t row_bytes(const pit_buffer_exchange *whole, int64_t row) {
  return pit_ragged_length(whole->layout, row) * whole->element_bytes;
}

/* Moves the bytes of one row and its padding that lie in the window. */
static void exchange_row(const window *part, int64_t row) {
  const pit_buffer_exchange *whole = part->whole;
  int64_t row_start = row_start_bytes(whole, row) - part->start_bytes;
  int64_t next_start = row_start_bytes(whole, row + 1) - part->start_bytes;
  int64_t first = pit_max(row_start, 0);
  int64_t end = pit_max(first, pit_min(row_start + row_bytes(whole, row), part->size_bytes));
  if (first < end) {
    char *packed = part->memory + first;
    char *own = (char *)whole->buffers[row] + (first - row_start);
    char *dst = whole->uploads ? packed : own, *src = whole->uploads ? own : packed;
    if (part->streams && end - first >= STREAMED_RUN_BYTES)
      pit_best_kernels()->stream(dst, src, end - first);
    else
      memcpy(dst, src, (size_t)(end - first));
  }
  int64_t padding_bytes = pit_min(next_start, part->size_bytes) - end;
  if (whole->uploads && padding_bytes > 0) memset(part->memory + end, 0, (size_t)padding_bytes);
}

/* `row` holds the window's first byte. Gives the row that holds its last. */
static int64_t exchange_rows(const window *part, int64_t row) {
  for (; row_start_bytes(part->whole, row) < part->start_bytes + part->size_bytes; row++)
    exchange_row(part, row);
  return row - 1;
}

/* Short rows make whole cache lines only together. */
static void gather_and_stream(const window *part, int64_t row) {
  _Alignas(PIT_LINE_BYTES) char gathered[GATHERED_BYTES];
  for (int64_t done_bytes = 0; done_bytes < part->size_bytes; done_bytes += GATHERED_BYTES) {
    window piece = {part->whole, gathered, part->start_bytes + done_bytes,
                    pit_min(GATHERED_BYTES, part->size_bytes - done_bytes), false};
    row = exchange_rows(&piece, row);
    pit_best_kernels()->stream(part->memory + done_bytes, gathered, piece.size_bytes);
  }
}

static int64_t task_bytes(const window *load) {
  int64_t share_bytes = pit_round_up(load->size_bytes / TASKS_WANTED, MIN_TASK_BYTES);
  return pit_min(pit_max(share_bytes, MIN_TASK_BYTES), MAX_TASK_BYTES);
}

static void run_task(const void *context, int64_t task) {
  const window *load = context;
  const pit_buffer_exchange *whole = load->whole;
  const pit_ragged_layout *layout = &whole->layout;
  int64_t skipped_bytes = task * task_bytes(load);
  window part = {whole, load->memory + skipped_bytes, load->start_bytes + skipped_bytes,
                 pit_min(task_bytes(load), load->size_bytes - skipped_bytes), load->streams};
  int64_t row =
      pit_ragged_search(layout->starts, layout->rows, part.start_bytes / whole->element_bytes);
  if (whole->uploads && part.streams && row_bytes(whole, row) < GATHERED_BYTES / 8)
    gather_and_stream(&part, row);
  else
    exchange_rows(&part, row);
  if (part.streams) pit_best_kernels()->end_streams();
}

/* NOLINTNEXTLINE(readability-non-const-parameter): an upload writes it. */
void pit_exchange_bytes(const void *exchange, char *memory, int64_t start_bytes,
                        int64_t size_bytes) {
  const pit_buffer_exchange *whole = exchange;
  window load = {whole, memory, start_bytes, size_bytes, whole->streams};
  int64_t tasks = pit_ceil_div(size_bytes, task_bytes(&load));
  pit_parallel_for(run_task, &load, tasks, tasks < PARALLEL_TASKS ? 1 : pit_get_threads());
}
