/* Reductions: which processor does one, and stand-ins for the arrays that it cannot use. */
#include "host/reduce.h"
#include "array/array.h"
#include "device/device.h"
#include "ops/reduce_gpu.h"
#include "ops/reduce_request.h"
#include "plan/overlap.h"
#include "plan/reduce_stages.h"

#include <ndpitch/copy.h>

enum { CPU = -1 };

typedef struct {
  int device; /* or CPU */
  pit_stream stream;
  int stand_in_count;
  pit_array stand_ins[5]; /* for the three arrays, and for the stages of two jobs */
} worker;

/* A GPU that holds a source, or else the CPU. */
static int choose_device(const pit_request *request) {
  for (pit_space space = PIT_DEVICE; space <= PIT_MANAGED; space++)
    for (int side = 0; side < 2; side++)
      if (request->src[side]->space == space) return request->src[side]->device;
  return CPU;
}

static bool reaches(const worker *by, const pit_array *array) {
  if (by->device == CPU) return array->space == PIT_HOST || array->space == PIT_PINNED;
  return array->space != PIT_HOST && (array->space != PIT_DEVICE || array->device == by->device);
}

static bool can_read(const worker *by, const pit_array *array) {
  int64_t bits = pit_address(array->data);
  for (int axis = 0; axis < array->shape.rank; axis++)
    if (array->shape.at[axis] > 1) bits |= array->stride_bytes[axis];
  const bool aligned = (bits & (PIT_DTYPE_BYTES(pit_part_dtype(array->dtype)) - 1)) == 0;
  return reaches(by, array) && (aligned || by->device == CPU);
}

static bool may_overwrite(const pit_move *results, const pit_array *source) {
  pit_move elements;
  return pit_move_between(&elements, source, source) &&
         pit_sides_may_meet(results, PIT_DST, &elements, PIT_DST);
}

/* Points `*array` at a dense array like it in the worker's memory. */
static pit_status stand_in(worker *by, const pit_array **array) {
  pit_array *made = &by->stand_ins[by->stand_in_count];
  *made = (pit_array){.shape = (*array)->shape, .dtype = (*array)->dtype};
  PIT_TRY(pit_set_c_strides(made, 0));
  const int64_t size_bytes = pit_shape_count(&made->shape) * PIT_DTYPE_BYTES(made->dtype);
  char *memory = NULL;
  if (by->device != CPU) {
    PIT_TRY(
        pit_named("scratch memory", pit_scratch_take(&memory, size_bytes, by->device, by->stream)));
    made->space = PIT_DEVICE;
    made->device = by->device;
  } else if (!(memory = malloc((size_t)size_bytes))) {
    return pit_fail(PIT_ERROR_MEMORY, "no memory for %" PRId64 " bytes of results", size_bytes);
  }
  made->data = memory;
  by->stand_in_count++;
  *array = made;
  return PIT_OK;
}

static pit_status drop_stand_ins(worker *by, pit_status status) {
  for (int next = 0; next < by->stand_in_count; next++) {
    char *memory = by->stand_ins[next].data;
    if (by->device == CPU) {
      free(memory);
      continue;
    }
    const pit_status returned = pit_scratch_return(memory, by->device, by->stream);
    if (status == PIT_OK) status = returned;
  }
  return status;
}

/* What cannot be captured is refused before anything is enqueued. */
static pit_status take_turn(const worker *by, const pit_request *request) {
  const pit_array *arrays[] = {request->dst, request->src[0], request->src[1]};
  for (int next = 0; next < PIT_COUNT_OF(arrays); next++) {
    if (by->device == CPU && arrays[next]->space == PIT_PINNED) return pit_device_wait(by->stream);
    if (by->device != CPU && !reaches(by, arrays[next]))
      return pit_device_refuse_capture(by->stream, "a reduction that involves the CPU or two GPUs");
  }
  return PIT_OK;
}

static pit_status run_job(worker *by, const pit_reduce_job *job) {
  pit_reduce_job stages[PIT_STAGE_JOBS];
  int count = 1;
  const bool on_gpu = by->device != CPU;
  const int64_t size_bytes = pit_stage_bytes(job, on_gpu);
  if (size_bytes > 0) {
    const pit_array *scratch = &(pit_array){.shape = PIT_DIMS(size_bytes), .dtype = PIT_U8};
    PIT_TRY(stand_in(by, &scratch));
    count = pit_plan_stages(stages, job, on_gpu, scratch->data);
    job = stages;
  }
  for (; count > 0; count--, job++)
    PIT_TRY(on_gpu ? pit_gpu_reduce(job, by->device, by->stream) : pit_host_reduce(job));
  return PIT_OK;
}

static pit_status run_request(worker *by, const pit_request *asked, const pit_move *results) {
  PIT_TRY(take_turn(by, asked));
  pit_request request = *asked;
  const int sources = asked->src[0] == asked->src[1] ? 1 : 2;
  bool writes_directly = reaches(by, asked->dst) && !(asked->dst->flags & PIT_MAY_BE_CONSTANT);
  for (int side = 0; side < sources; side++) {
    if (can_read(by, asked->src[side])) {
      writes_directly = writes_directly && !may_overwrite(results, asked->src[side]);
      continue;
    }
    PIT_TRY(stand_in(by, &request.src[side]));
    PIT_TRY(pit_copy(request.src[side], asked->src[side], by->stream));
  }
  request.src[1] = request.src[sources - 1];
  if (!writes_directly) PIT_TRY(stand_in(by, &request.dst));

  pit_reduce_job jobs[2];
  const int job_count = pit_request_jobs(jobs, &request);
  if (by->device == CPU) {
    for (int job = 0; job < job_count; job++) PIT_TRY(run_job(by, &jobs[job]));
  } else { /* The job for a dot product's imaginary part does the other's work too. */
    pit_reduce_job *last = &jobs[job_count - 1];
    last->real_offset = jobs->dst - last->dst;
    PIT_TRY(run_job(by, last));
  }
  return writes_directly ? PIT_OK : pit_copy(asked->dst, request.dst, by->stream);
}

static pit_status reduce(pit_request request, pit_stream stream) {
  PIT_TRY(pit_check_request(&request));
  pit_move results;
  if (!pit_move_between(&results, request.dst, request.dst)) return PIT_OK;
  PIT_TRY(pit_check_distinct_dst(&results));
  if (pit_shape_count(&request.src[0]->shape) == 0)
    return pit_fill(request.dst, PIT_U8, &(uint8_t){0}, stream);
  worker by;
  by.device = choose_device(&request);
  by.stream = stream;
  by.stand_in_count = 0;
  return drop_stand_ins(&by, run_request(&by, &request, &results));
}

static pit_status reduce_one(const pit_array *dst, const pit_array *src, pit_reduction reduction,
                             pit_stream stream) {
  PIT_TRY(pit_check_reduction(reduction));
  return reduce((pit_request){reduction, dst, {src, src}}, stream);
}

pit_status pit_reduce(const pit_array *dst, const pit_array *src, pit_reduction reduction,
                      pit_stream stream) {
  PIT_OPERATION(reduce_one(dst, src, reduction, stream));
}

pit_status pit_dot(const pit_array *dst, const pit_array *a, const pit_array *b,
                   pit_stream stream) {
  PIT_OPERATION(reduce((pit_request){PIT_DOT, dst, {a, b}}, stream));
}

pit_status pit_max_difference(const pit_array *dst, const pit_array *a, const pit_array *b,
                              pit_stream stream) {
  PIT_OPERATION(reduce((pit_request){PIT_MAX_DIFFERENCE, dst, {a, b}}, stream));
}
