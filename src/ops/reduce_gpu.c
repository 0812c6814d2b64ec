#include "ops/reduce_gpu.h"

#include "device/device.h"
#include "plan/limits.h"
#include "plan/reduce_launch.h"

typedef struct {
  int device, processors;
  pit_stream stream;
} gpu;

static pit_status run(const pit_reduce_job *job, const gpu *on);

static bool fits_one_launch(const pit_job_axes *axes) {
  return pit_axes_count(axes) <= pit_limits.launch_slots;
}

/* Runs the two halves of the longest kept or reduced axis. Halves of a reduced axis are parts. */
static pit_status run_halves(pit_reduce_job job, bool kept, const gpu *on) {
  pit_job_axes *axes = kept ? &job.kept : &job.reduced;
  pit_job_axis *longest = axes->at;
  for (int axis = 1; axis < axes->rank; axis++)
    if (axes->at[axis].extent >= longest->extent) longest = &axes->at[axis];
  const int64_t extent = longest->extent;
  pit_narrow_job(&job, longest, 0, extent / 2);
  PIT_TRY(run(&job, on));
  pit_narrow_job(&job, longest, extent / 2, extent - extent / 2);
  if (!kept) job.dst += pit_part_bytes(&job);
  return run(&job, on);
}

static pit_status run_parts(pit_reduce_job job, int64_t parts, char *scratch, const gpu *on) {
  pit_reduce_job merge;
  pit_divert_job(&job, &merge, scratch, parts);
  if (fits_one_launch(&job.reduced)) {
    pit_launch launch;
    pit_plan_reduce_launch(&launch, &job, on->processors);
    PIT_TRY(pit_device_launch(&launch, 1, on->device, on->stream));
  } else {
    PIT_TRY(run_halves(job, false, on));
  }
  return run(&merge, on);
}

static pit_status run(const pit_reduce_job *job, const gpu *on) {
  if (!fits_one_launch(&job->kept)) return run_halves(*job, true, on);
  pit_launch launch;
  const int64_t parts =
      fits_one_launch(&job->reduced) ? pit_plan_reduce_launch(&launch, job, on->processors) : 2;
  if (parts == 1) return pit_device_launch(&launch, 1, on->device, on->stream);
  char *scratch;
  PIT_TRY(pit_named("partial results", pit_scratch_take(&scratch, parts * pit_part_bytes(job),
                                                        on->device, on->stream)));
  const pit_status status = run_parts(*job, parts, scratch, on);
  return pit_first_failure(status, pit_scratch_return(scratch, on->device, on->stream));
}

pit_status pit_gpu_reduce(const pit_reduce_job *job, int device, pit_stream stream) {
  gpu on = {.device = device, .stream = stream};
  PIT_TRY(pit_device_processors(&on.processors, device));
  return run(job, &on);
}
