/* Each CUDA call, allocation, file call and thread start of each tour fails in turn. The result is
 * right or the error is clear; nothing leaks; and the library works afterwards. */
#include "injection.h"
#include "io/files.h"
#include "tour.h"

static const char *const fault_names[] = {"CUDA call",         "device allocation",
                                          "pinned allocation", "host allocation",
                                          "file call",         "thread start"};

/* The fault is counted down through the tour's calls, and ends with the one in which it strikes. */
static fault coming;
static bool struck;

static void begin_faults(const attempt *next) {
  (void)next;
  start_fault(coming);
}

static bool explains(fault_kind kind, pit_status status) {
  if (kind == FILE_CALL) return status == PIT_ERROR_IO && strstr(pit_last_error(), "No space left");
  if (kind == CUDA_CALL && status == PIT_ERROR_CUDA) return strstr(pit_last_error(), "cuda");
  return status == PIT_ERROR_MEMORY && kind != THREAD_START;
}

static void end_faults(const attempt *made, pit_status status) {
  fault left = stop_fault();
  bool strikes = left.count < coming.count;
  if (status != PIT_OK && !(strikes && explains(left.kind, status)))
    FAIL("%s: status %d, \"%s\"", made->code, status, pit_last_error());
  coming = left;
  if (strikes) coming.count = 0;
  struck |= strikes;
  int device;
  ASSERT_CUDA(cudaGetDevice(&device));
  ASSERT_EQ(device, 0);
  ASSERT_CUDA(cudaPeekAtLastError());
}

static const trouble faults = {begin_faults, end_faults};

/* Whether the fault struck. The reset makes the library start afresh each time. */
static bool run_with_fault(const tour *chosen, setting at, fault planned) {
  note("tour %s: %s %" PRId64 "%s fails", chosen->name, fault_names[planned.kind], planned.skip,
       planned.count > 1 ? " and every later one" : "");
  coming = planned;
  struck = false;
  at.stream = new_stream();
  current_trouble = &faults;
  chosen->run(&at);
  end_stream(at.stream);
  /* A GPU that fails for good takes its memory with it. */
  if (planned.kind != CUDA_CALL || planned.count == 1) assert_nothing_is_held();
  ASSERT_EQ(pit_live_arrays(NULL, 0), 0);
  ASSERT(double_count().live_streams <= DOUBLE_MAX_DEVICES); /* one on each, to zero memory */
  ASSERT(held_blocks() <= 1);                                /* the table of live arrays */
  ASSERT_EQ(held_descriptors(), 0);
  for (int device = DOUBLE_MAX_DEVICES - 1; device >= 0; device--) {
    ASSERT_CUDA(cudaSetDevice(device));
    ASSERT_CUDA(cudaDeviceReset());
  }
  return struck;
}

/* One call fails, as by chance; or all from there on, as when memory or the GPU is gone. */
static int64_t fail_in_turn(const tour *chosen, setting at, fault_kind kind) {
  int64_t skip = 0;
  for (; run_with_fault(chosen, at, (fault){kind, skip, 1}); skip++)
    if (skip < 20 || one_in(4)) run_with_fault(chosen, at, (fault){kind, skip, INT64_MAX});
  return skip;
}

static const struct {
  pit_space space, other;
  int other_device;
  bool peers, pools;
} machines[] = {
    {PIT_HOST, PIT_HOST, 0, false, true},       {PIT_DEVICE, PIT_HOST, 0, false, true},
    {PIT_DEVICE, PIT_DEVICE, 0, false, true},   {PIT_PINNED, PIT_MANAGED, 0, false, true},
    {PIT_MANAGED, PIT_PINNED, 0, false, false}, {PIT_DEVICE, PIT_DEVICE, 1, false, true},
    {PIT_DEVICE, PIT_DEVICE, 1, true, true},
};

TEST_EACH(every_call_survives_each_failure, variant, COUNT_OF(machines) * MAX_TOURS) {
  const tour *chosen = &tours[variant % MAX_TOURS];
  if (!chosen->run || chosen->kind == LARGE) return;
  const __typeof__(*machines) *machine = &machines[variant / MAX_TOURS];
  setting at = {machine->space, machine->other, machine->other_device, NULL, "tour"};
  double_settings.peer_access = machine->peers;
  double_settings.memory_pools = machine->pools;
  double_settings.compute_capability = 9;
  lower_limits();
  enter_scratch();
  for (fault_kind kind = 0; kind < THREAD_START; kind++) fail_in_turn(chosen, at, kind);
  leave_scratch();
}

/* Workers last as long as the process, so each number of them needs its own. */
TEST_EACH(large_work_makes_do_with_the_threads_that_start, started, 3) {
  ASSERT_OK(pit_set_threads(4));
  setting at = {.space = started == 1 ? PIT_DEVICE : PIT_HOST};
  for (const tour *chosen = tours; chosen < tours + tour_count; chosen++)
    if (strcmp(chosen->name, "large_copies") == 0)
      ASSERT(run_with_fault(chosen, at, (fault){THREAD_START, started, INT64_MAX}));
}

TEST(large_work_survives_each_host_allocation) {
  ASSERT_OK(pit_set_threads(4));
  int64_t failures = 0;
  for (const tour *chosen = tours; chosen < tours + tour_count; chosen++)
    if (chosen->kind == LARGE) failures += fail_in_turn(chosen, (setting){0}, HOST_MEMORY);
  ASSERT(failures > 0);
}
