#include "ops/reduce_request.h"

#include "array/array.h"

static bool is_complex(pit_dtype dtype) { return PIT_DTYPE_KIND(dtype) == PIT_KIND_COMPLEX; }

static bool has_complex_result(const pit_request *request) {
  return is_complex(request->src[0]->dtype) &&
         (request->reduction == PIT_SUM || request->reduction == PIT_DOT);
}

static bool needs_order(const pit_request *request) {
  return request->reduction == PIT_MIN || request->reduction == PIT_MAX;
}

static pit_status check_dtypes(const pit_request *request) {
  const pit_dtype a = request->src[0]->dtype, b = request->src[1]->dtype;
  if (PIT_DTYPE_KIND(a) == PIT_KIND_OPAQUE || PIT_DTYPE_KIND(b) == PIT_KIND_OPAQUE)
    return pit_fail(PIT_ERROR_DTYPE, "expected numbers, found opaque elements");
  if (is_complex(a) != is_complex(b))
    return pit_fail(PIT_ERROR_DTYPE, "expected two real or two complex arrays, found %s and %s",
                    pit_dtype_name(a), pit_dtype_name(b));
  if (is_complex(a) && needs_order(request))
    return pit_fail(PIT_ERROR_DTYPE, "expected real numbers, which have an order, found %s",
                    pit_dtype_name(a));
  return pit_named("destination",
                   pit_check_conversion(request->dst->dtype,
                                        has_complex_result(request) ? a : pit_part_dtype(a)));
}

static pit_status check_result_shape(const pit_dims *result, const pit_dims *source) {
  if (result->rank != 0 && result->rank != source->rank)
    return pit_fail(PIT_ERROR_SHAPE, "expected rank 0 or %d, found %d", source->rank, result->rank);
  for (int axis = 0; axis < result->rank; axis++)
    if (result->at[axis] != 1 && result->at[axis] != source->at[axis])
      return pit_fail(PIT_ERROR_SHAPE, "axis %d: expected extent 1 or %" PRId64 ", found %" PRId64,
                      axis, source->at[axis], result->at[axis]);
  return PIT_OK;
}

pit_status pit_check_reduction(pit_reduction reduction) {
  if (reduction < PIT_SUM || reduction > PIT_SUM_SQUARES)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected a reduction from %d to %d, found %d", PIT_SUM,
                    PIT_SUM_SQUARES, reduction);
  return PIT_OK;
}

pit_status pit_check_request(const pit_request *request) {
  const pit_array *dst = request->dst, *a = request->src[0], *b = request->src[1];
  const bool has_two = request->reduction >= PIT_DOT;
  PIT_TRY(pit_named("destination", pit_check_writable(dst)));
  PIT_TRY(pit_named(has_two ? "a" : "source", pit_check_array(a)));
  if (has_two) {
    PIT_TRY(pit_named("b", pit_check_array(b)));
    PIT_TRY(pit_named("b", pit_check_same_shape(a, b)));
  }
  PIT_TRY(check_dtypes(request));
  PIT_TRY(pit_named("destination", check_result_shape(&dst->shape, &a->shape)));
  if (needs_order(request) && pit_shape_count(&a->shape) == 0 && pit_shape_count(&dst->shape) > 0)
    return pit_fail(PIT_ERROR_SHAPE, "expected elements to take the %s of, found none",
                    request->reduction == PIT_MIN ? "minimum" : "maximum");
  return PIT_OK;
}

static const struct {
  pit_term real, integer, complex;
} terms[] = {[PIT_SUM] = {PIT_TERM_REAL, PIT_TERM_INTEGER, PIT_TERM_REAL},
             [PIT_MIN] = {PIT_TERM_LOW, PIT_TERM_INTEGER_LOW, PIT_TERM_COUNT},
             [PIT_MAX] = {PIT_TERM_HIGH, PIT_TERM_INTEGER_HIGH, PIT_TERM_COUNT},
             [PIT_MAX_ABS] = {PIT_TERM_MAGNITUDE, PIT_TERM_INTEGER_MAGNITUDE, PIT_TERM_MODULUS},
             [PIT_SUM_SQUARES] = {PIT_TERM_SQUARE, PIT_TERM_INTEGER_PRODUCT, PIT_TERM_SQUARE},
             [PIT_DOT] = {PIT_TERM_PRODUCT, PIT_TERM_INTEGER_PRODUCT, PIT_TERM_PRODUCT},
             [PIT_MAX_DIFFERENCE] = {PIT_TERM_DISTANCE, PIT_TERM_INTEGER_DISTANCE,
                                     PIT_TERM_COMPLEX_DISTANCE}};

static bool holds_fractions(pit_dtype dtype) { return pit_is_float(pit_part_dtype(dtype)); }

pit_dtype pit_request_wide_dtype(const pit_request *request) {
  const pit_dtype a = request->src[0]->dtype, b = request->src[1]->dtype;
  const bool adds = pit_fold_of(terms[request->reduction].real) == PIT_ADD_REALS;
  if (holds_fractions(a) || holds_fractions(b) || (adds && holds_fractions(request->dst->dtype)))
    return PIT_F64;
  if (PIT_DTYPE_KIND(a) != PIT_KIND_SIGNED && PIT_DTYPE_KIND(b) != PIT_KIND_SIGNED) return PIT_U64;
  /* No integer type can order u64 and negative numbers. */
  return !adds && (a == PIT_U64 || b == PIT_U64) ? PIT_F64 : PIT_I64;
}

/* A job over the arrays' axes, on the first part of each element. It is not yet ended. */
static void begin_job(pit_reduce_job *job, const pit_request *request, const pit_recipe *recipe) {
  const pit_array *dst = request->dst, *a = request->src[0], *b = request->src[1];
  pit_begin_job(job, recipe, dst->data, a->data, b->data);
  for (int axis = a->shape.rank - 1; axis >= 0; axis--) {
    const bool kept = dst->shape.rank > 0 && dst->shape.at[axis] > 1;
    pit_add_job_axis(job, kept ? &job->kept : &job->reduced,
                     (pit_job_axis){a->shape.at[axis],
                                    {a->stride_bytes[axis], b->stride_bytes[axis]},
                                    kept ? dst->stride_bytes[axis] : 0});
  }
}

/* The two parts are a kept axis, a reduced axis or separate streams. A dot product takes a second
 * job for its imaginary part. */
static int complex_jobs(pit_reduce_job jobs[2], const pit_request *request, pit_recipe recipe) {
  const pit_reduction reduction = request->reduction;
  recipe.term = terms[reduction].complex;
  if (has_complex_result(request)) recipe.dst_dtype = pit_part_dtype(recipe.dst_dtype);
  const int64_t dst_part_bytes = PIT_DTYPE_BYTES(recipe.dst_dtype);
  const pit_job_axis parts = {
      2,
      {PIT_DTYPE_BYTES(recipe.dtypes[0]), PIT_DTYPE_BYTES(recipe.dtypes[1])},
      reduction == PIT_SUM ? dst_part_bytes : 0};
  begin_job(jobs, request, &recipe);
  if (reduction == PIT_MAX_ABS) jobs->src[1] += parts.src_strides[1];
  if (pit_fold_of(recipe.term) == PIT_ADD_REALS)
    pit_add_job_axis(jobs, reduction == PIT_SUM ? &jobs->kept : &jobs->reduced, parts);
  pit_end_job(jobs);
  if (reduction != PIT_DOT) return 1;
  recipe.term = PIT_TERM_CROSS_PRODUCT;
  begin_job(&jobs[1], request, &recipe);
  jobs[1].dst += dst_part_bytes;
  pit_end_job(&jobs[1]);
  return 2;
}

int pit_request_jobs(pit_reduce_job jobs[2], const pit_request *request) {
  const pit_dtype a = request->src[0]->dtype, b = request->src[1]->dtype;
  pit_recipe recipe = {terms[request->reduction].real,
                       pit_request_wide_dtype(request),
                       {pit_part_dtype(a), pit_part_dtype(b)},
                       request->dst->dtype};
  if (is_complex(a)) return complex_jobs(jobs, request, recipe);
  if (recipe.wide != PIT_F64) recipe.term = terms[request->reduction].integer;
  begin_job(jobs, request, &recipe);
  pit_end_job(jobs);
  return 1;
}
