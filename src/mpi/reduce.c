/* Reductions of a global array. Each rank reduces its block into 64-bit words, which MPI combines.
 * Extremes travel as integer keys, since MPI's own minimum and maximum may drop a NaN. */
#include "device/device.h"
#include "mpi/boxes.h"
#include "mpi/decomposition.h"
#include "mpi/sizes.h"
#include "ops/reduce_request.h"
#include "plan/whole_dst.h"

#include <math.h>
#include <string.h>

typedef struct {
  pit_request request;
  const pit_mpi_decomposition *parts;
  pit_array global[2]; /* the sources with the global shape: to be checked, never read */
  pit_dtype dtype;     /* of the partial results */
  pit_array own, all;  /* dense: this block's results, and the words that MPI combines */
} reduction;

static bool adds(const reduction *it) {
  pit_reduction kind = it->request.reduction;
  return kind == PIT_SUM || kind == PIT_SUM_SQUARES || kind == PIT_DOT;
}

static bool takes_magnitudes(const reduction *it) {
  return it->request.reduction == PIT_MAX_ABS || it->request.reduction == PIT_MAX_DIFFERENCE;
}

static pit_dtype partial_dtype(const reduction *it) {
  pit_dtype wide = pit_request_wide_dtype(&it->request);
  if (adds(it) && PIT_DTYPE_KIND(it->request.dst->dtype) == PIT_KIND_COMPLEX) return PIT_C128;
  return wide == PIT_I64 && takes_magnitudes(it) ? PIT_U64 : wide;
}

static pit_status reduce_here(const reduction *it, const pit_array *dst, const pit_array *a,
                              const pit_array *b, pit_stream stream) {
  if (it->request.reduction == PIT_DOT) return pit_dot(dst, a, b, stream);
  if (it->request.reduction == PIT_MAX_DIFFERENCE) return pit_max_difference(dst, a, b, stream);
  return pit_reduce(dst, a, it->request.reduction, stream);
}

/* Makes the order of signed integers that of the values. It is its own inverse. */
static int64_t ordered(int64_t bits, pit_dtype dtype) {
  if (dtype == PIT_U64) return bits ^ INT64_MIN;
  return dtype == PIT_F64 && bits < 0 ? bits ^ INT64_MAX : bits;
}

/* The largest key wins. That of a NaN is the largest of all, and turns back into a NaN. */
static void make_keys(const reduction *it) {
  int64_t *words = it->own.data, flip = it->request.reduction == PIT_MIN ? -1 : 0;
  for (int64_t at = 0, count = pit_count(&it->own); at < count; at++) {
    double value;
    memcpy(&value, &words[at], sizeof value);
    words[at] =
        it->dtype == PIT_F64 && isnan(value) ? INT64_MAX : ordered(words[at], it->dtype) ^ flip;
  }
}

static void read_keys(const reduction *it) {
  int64_t *words = it->all.data, flip = it->request.reduction == PIT_MIN ? -1 : 0;
  for (int64_t at = 0, count = pit_count(&it->all); at < count; at++)
    words[at] = ordered(words[at] ^ flip, it->dtype);
}

static pit_status contribute(reduction *it, pit_stream stream) {
  const pit_alloc_options dense = {.pitch = PIT_PITCH_DENSE};
  const pit_dims *shape = &it->request.dst->shape;
  it->dtype = partial_dtype(it);
  PIT_TRY(pit_alloc(&it->all, PIT_HOST, it->dtype, *shape, &dense));
  int64_t *words = it->all.data;
  for (int64_t at = 0, count = adds(it) ? 0 : pit_count(&it->all); at < count; at++)
    words[at] = INT64_MIN;
  pit_mpi_block box;
  if (!pit_mpi_find_block(&box, it->parts, it->parts->rank)) return PIT_OK;
  box.start.rank = box.shape.rank = shape->rank;
  for (int axis = 0; axis < shape->rank; axis++) {
    if (shape->at[axis] > 1) continue;
    box.start.at[axis] = 0;
    box.shape.at[axis] = 1;
  }
  PIT_TRY(pit_alloc(&it->own, PIT_HOST, it->dtype, box.shape, &dense));
  PIT_TRY(reduce_here(it, &it->own, it->request.src[0], it->request.src[1], stream));
  if (!adds(it)) make_keys(it);
  pit_array place;
  PIT_TRY(pit_mpi_view(&place, &it->all, &box));
  return pit_copy(&place, &it->own, NULL);
}

static pit_fold fold_of(const reduction *it) {
  if (!adds(it)) return PIT_KEEP_LARGEST;
  return it->dtype == PIT_F64 || it->dtype == PIT_C128 ? PIT_ADD_REALS : PIT_ADD_INTEGERS;
}

static int64_t word_count(const reduction *it) {
  return pit_count(&it->all) * PIT_DTYPE_BYTES(it->dtype) / (int64_t)sizeof(int64_t);
}

static pit_status combine(const reduction *it) {
  MPI_Datatype type = !adds(it)                      ? MPI_INT64_T
                      : fold_of(it) == PIT_ADD_REALS ? MPI_DOUBLE
                                                     : MPI_UINT64_T;
  int64_t *words = it->all.data, count = word_count(it);
  for (int64_t done = 0, most = pit_mpi_sizes.message_bytes / (int64_t)sizeof *words; done < count;
       done += most)
    PIT_TRY(PIT_MPI(MPI_Allreduce(MPI_IN_PLACE, words + done, (int)pit_min(most, count - done),
                                  type, adds(it) ? MPI_SUM : MPI_MAX, it->parts->comm)));
  return PIT_OK;
}

static pit_status check(reduction *it, pit_text *arguments) {
  const pit_request *request = &it->request;
  PIT_TRY(pit_named("destination", pit_check_whole_dst(request->dst)));
  pit_append(arguments, "reduction %d of", request->reduction);
  for (int side = 0; side < 2; side++) {
    PIT_TRY(pit_named("source", pit_mpi_check_block(request->src[side], it->parts)));
    it->global[side] =
        (pit_array){.data = it, .shape = it->parts->shape, .dtype = request->src[side]->dtype};
    pit_mpi_append_dtype(arguments, it->global[side].dtype);
  }
  pit_mpi_append_parts(arguments, it->parts);
  pit_mpi_append_dims(arguments, "to", &request->dst->shape);
  pit_mpi_append_dtype(arguments, request->dst->dtype);
  return pit_check_request(
      &(pit_request){request->reduction, request->dst, {&it->global[0], &it->global[1]}});
}

/* A few results travel with the comparison of the arguments. Their copy to host memory cannot fail,
 * so only a destination in another space needs a second agreement. */
static pit_status run(reduction *it, pit_status status, pit_stream stream) {
  MPI_Comm comm = it->parts->comm;
  const pit_array *dst = it->request.dst;
  pit_text arguments = {""};
  if (status == PIT_OK) status = check(it, &arguments);
  const bool is_empty = status == PIT_OK && pit_shape_count(&it->parts->shape) == 0;
  if (status == PIT_OK && !is_empty) status = contribute(it, stream);
  const bool rides = status == PIT_OK && !is_empty && word_count(it) <= PIT_CARGO_WORDS;
  const size_t riding_bytes = rides ? (size_t)word_count(it) * sizeof(int64_t) : 0;
  pit_mpi_cargo cargo = {.fold = fold_of(it), .flag = !rides || dst->space != PIT_HOST};
  if (riding_bytes > 0) memcpy(cargo.words, it->all.data, riding_bytes);
  PIT_TRY(pit_first_failure(pit_mpi_compare(comm, status, &arguments, &cargo), status));
  if (is_empty)
    return pit_mpi_all(comm, reduce_here(it, dst, &it->global[0], &it->global[1], stream));
  if (riding_bytes > 0)
    memcpy(it->all.data, cargo.words, riding_bytes);
  else
    PIT_TRY(combine(it));
  if (!adds(it)) read_keys(it);
  status = pit_copy(dst, &it->all, stream);
  return cargo.flag ? pit_mpi_all(comm, status) : status;
}

/* `status` is that of the caller's own checks. */
static pit_status reduce(pit_request request, const pit_mpi_decomposition *parts, pit_status status,
                         pit_stream stream) {
  PIT_TRY(pit_mpi_check_collective(parts));
  reduction it = {.request = request, .parts = parts};
  status = run(&it, status, stream);
  pit_free(&it.own);
  pit_free(&it.all);
  return status;
}

pit_status pit_mpi_reduce(const pit_array *dst, const pit_array *block,
                          const pit_mpi_decomposition *parts, pit_reduction kind,
                          pit_stream stream) {
  PIT_OPERATION(
      reduce((pit_request){kind, dst, {block, block}}, parts, pit_check_reduction(kind), stream));
}

pit_status pit_mpi_dot(const pit_array *dst, const pit_array *a, const pit_array *b,
                       const pit_mpi_decomposition *parts, pit_stream stream) {
  PIT_OPERATION(reduce((pit_request){PIT_DOT, dst, {a, b}}, parts, PIT_OK, stream));
}

pit_status pit_mpi_max_difference(const pit_array *dst, const pit_array *a, const pit_array *b,
                                  const pit_mpi_decomposition *parts, pit_stream stream) {
  PIT_OPERATION(reduce((pit_request){PIT_MAX_DIFFERENCE, dst, {a, b}}, parts, PIT_OK, stream));
}
