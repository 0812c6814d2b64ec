#include "reference.h"

#include <complex.h>
#include <math.h>

/* Walks from a ghost towards the interior, by the definition of each rule. */
static int64_t source_index(int64_t index, int64_t extent, pit_boundary boundary) {
  while (index < 0 || index >= extent) {
    if (boundary == PIT_CLAMP || extent == 1) return index < 0 ? 0 : extent - 1;
    if (boundary == PIT_PERIODIC) index += index < 0 ? extent : -extent;
    if (boundary == PIT_MIRROR) index = index < 0 ? -1 - index : 2 * extent - 1 - index;
    if (boundary == PIT_REFLECT) index = index < 0 ? -index : 2 * extent - 2 - index;
  }
  return index;
}

void naive_halo_fill(const pit_array *array, const pit_halo_rules *rules) {
  const size_t size_bytes = (size_t)PIT_DTYPE_BYTES(array->dtype);
  pit_array whole;
  ASSERT_OK(pit_with_halo(&whole, array));
  for (int axis = 0; axis < whole.shape.rank; axis++)
    FOR_INDICES (index, whole.shape) {
      const int64_t at = index.at[axis] - array->halo[axis], extent = array->shape.at[axis];
      const pit_halo_rule *rule = at < 0 ? &rules->low[axis] : &rules->high[axis];
      if ((at >= 0 && at < extent) || rule->boundary == PIT_LEAVE) continue;
      char *ghost = naive_address(&whole, &index);
      if (rule->boundary != PIT_CONSTANT) {
        pit_dims source = index;
        source.at[axis] = source_index(at, extent, rule->boundary) + array->halo[axis];
        memcpy(ghost, naive_address(&whole, &source), size_bytes);
      } else if (!rule->value) {
        memset(ghost, 0, size_bytes);
      } else {
        naive_convert(ghost, array->dtype, rule->value,
                      rule->value_dtype ? rule->value_dtype : array->dtype);
      }
    }
}

pit_status run_operation(int operation, const pit_array *dst, const pit_array *a,
                         const pit_array *b) {
  if (operation == DOT) return pit_dot(dst, a, b, NULL);
  if (operation == MAX_DIFFERENCE) return pit_max_difference(dst, a, b, NULL);
  return pit_reduce(dst, a, operation, NULL);
}

static double complex number_at(const pit_array *array, const pit_dims *index) {
  double complex value;
  naive_convert(&value, PIT_C128, naive_address(array, index), array->dtype);
  return value;
}

static double complex naive_step(int operation, double complex total, double complex a,
                                 double complex b) {
  if (operation == PIT_SUM) return total + a;
  if (operation == PIT_SUM_SQUARES) return total + creal(conj(a) * a);
  if (operation == DOT) return total + conj(a) * b;
  if (operation == PIT_MIN) return fmin(creal(total), creal(a));
  if (operation == PIT_MAX) return fmax(creal(total), creal(a));
  return fmax(creal(total), cabs(operation == PIT_MAX_ABS ? a : a - b));
}

void naive_reduce(int operation, const pit_array *dst, const pit_array *a, const pit_array *b) {
  pit_dims reduced = a->shape;
  for (int axis = 0; axis < dst->shape.rank; axis++)
    if (dst->shape.at[axis] != 1) reduced.at[axis] = 1;
  const bool whole = is_integer(a->dtype) && is_integer(b->dtype);
  FOR_INDICES (output, dst->shape) {
    double complex total = operation == PIT_MIN ? INFINITY : operation == PIT_MAX ? -INFINITY : 0;
    FOR_INDICES (step, reduced) {
      pit_dims index = step;
      for (int axis = 0; axis < output.rank; axis++) index.at[axis] += output.at[axis];
      total = naive_step(operation, total, number_at(a, &index), number_at(b, &index));
    }
    char *result = naive_address(dst, &output);
    if (whole)
      naive_convert(result, dst->dtype, &(int64_t){(int64_t)creal(total)}, PIT_I64);
    else
      naive_convert(result, dst->dtype, &total, is_complex(dst->dtype) ? PIT_C128 : PIT_F64);
  }
}
