/* The reference: one element at a time, converting by arithmetic on exact values. */
#include "support/support.h"

#include <float.h>
#include <math.h>

_Static_assert(LDBL_MANT_DIG >= 64, "long double must hold every 64-bit integer");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are read low byte first");

int64_t naive_count(pit_dims shape) {
  int64_t count = 1;
  for (int axis = 0; axis < shape.rank; axis++) count *= shape.at[axis];
  return count;
}

char *naive_address(const pit_array *array, const pit_dims *index) {
  int64_t offset = 0;
  for (int axis = 0; axis < index->rank; axis++)
    offset += index->at[axis] * array->stride_bytes[axis];
  return (char *)array->data + offset;
}

bool next_index(pit_dims *index, const pit_dims *shape) {
  for (int axis = shape->rank - 1; axis >= 0; axis--) {
    if (++index->at[axis] < shape->at[axis]) return true;
    index->at[axis] = 0;
  }
  return false;
}

typedef struct {
  int fraction_bits, exponent_bits, bias;
} float_format;

static float_format format_of(pit_dtype dtype) {
  switch (dtype) {
  case PIT_F16: return (float_format){10, 5, 15};
  case PIT_BF16: return (float_format){7, 8, 127};
  case PIT_F32: return (float_format){23, 8, 127};
  default: return (float_format){52, 11, 1023};
  }
}

static long double decode_float(uint64_t bits, float_format format) {
  uint64_t one = (uint64_t)1 << format.fraction_bits, fraction = bits % one;
  int field = (int)(bits / one % (1U << format.exponent_bits));
  int scale = (field ? field : 1) - format.bias - format.fraction_bits;
  long double size = ldexpl((long double)(field ? one + fraction : fraction), scale);
  if (field == 2 * format.bias + 1) size = fraction ? NAN : INFINITY;
  return bits / one >> format.exponent_bits ? -size : size;
}

static uint64_t encode_float(long double value, float_format format) {
  uint64_t one = (uint64_t)1 << format.fraction_bits;
  uint64_t infinity = (uint64_t)(2 * format.bias + 1) * one;
  uint64_t sign = signbit(value) ? one << format.exponent_bits : 0;
  if (isnan(value)) return infinity + one / 2;
  if (value == 0) return sign;
  int exponent = ilogbl(value);
  if (exponent > format.bias) return sign + infinity;
  if (exponent < 1 - format.bias) exponent = 1 - format.bias;
  long double steps = ldexpl(fabsl(value), format.fraction_bits - exponent);
  uint64_t whole = (uint64_t)steps;
  long double rest = steps - (long double)whole;
  if (rest > 0.5L || (rest == 0.5L && whole % 2)) whole++;
  /* The leading one, and any carry out of the fraction, add to the exponent. */
  return sign + (uint64_t)(exponent + format.bias - 1) * one + whole;
}

static bool is_float(pit_dtype dtype) {
  return PIT_DTYPE_KIND(dtype) == PIT_KIND_FLOAT || dtype == PIT_BF16;
}

static long double load_real(const void *src, pit_dtype dtype) {
  uint64_t bits = 0;
  int width = 8 * (int)PIT_DTYPE_BYTES(dtype);
  memcpy(&bits, src, (size_t)PIT_DTYPE_BYTES(dtype));
  if (is_float(dtype)) return decode_float(bits, format_of(dtype));
  if (dtype == PIT_BOOL) return bits != 0;
  bool negative = PIT_DTYPE_KIND(dtype) == PIT_KIND_SIGNED && bits >> (width - 1);
  return negative ? (long double)bits - ldexpl(1, width) : (long double)bits;
}

static long double saturate(long double value, pit_dtype dtype) {
  long double values = ldexpl(1, 8 * (int)PIT_DTYPE_BYTES(dtype));
  long double lowest = PIT_DTYPE_KIND(dtype) == PIT_KIND_SIGNED ? -values / 2 : 0;
  return isnan(value) ? 0 : fminl(fmaxl(value, lowest), lowest + values - 1);
}

static void store_real(void *dst, pit_dtype to, long double value, pit_dtype from) {
  uint64_t bits;
  if (is_float(to)) {
    bits = encode_float(value, format_of(to));
  } else if (to == PIT_BOOL) {
    bits = value != 0;
  } else {
    if (is_float(from)) value = saturate(value, to);
    bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
  }
  memcpy(dst, &bits, (size_t)PIT_DTYPE_BYTES(to));
}

static pit_dtype part_of(pit_dtype dtype) {
  if (dtype == PIT_C64) return PIT_F32;
  return dtype == PIT_C128 ? PIT_F64 : dtype;
}

bool naive_converts(pit_dtype to, pit_dtype from) {
  if (to == from) return true;
  if (PIT_DTYPE_KIND(to) == PIT_KIND_OPAQUE || PIT_DTYPE_KIND(from) == PIT_KIND_OPAQUE)
    return false;
  return part_of(from) == from || part_of(to) != to;
}

void naive_convert(void *dst, pit_dtype to, const void *src, pit_dtype from) {
  if (to == from) {
    memcpy(dst, src, (size_t)PIT_DTYPE_BYTES(to));
    return;
  }
  pit_dtype to_part = part_of(to), from_part = part_of(from);
  store_real(dst, to_part, load_real(src, from_part), from_part);
  if (to_part == to) return;
  long double imaginary =
      from_part == from ? 0 : load_real((const char *)src + PIT_DTYPE_BYTES(from_part), from_part);
  store_real((char *)dst + PIT_DTYPE_BYTES(to_part), to_part, imaginary, from_part);
}

void naive_copy(const pit_array *dst, const pit_array *src) {
  size_t element_bytes = (size_t)PIT_DTYPE_BYTES(dst->dtype);
  char *values = malloc((size_t)naive_count(dst->shape) * element_bytes + 1), *next = values;
  ASSERT(values);
  FOR_INDICES (index, dst->shape) {
    naive_convert(next, dst->dtype, naive_address(src, &index), src->dtype);
    next += element_bytes;
  }
  next = values;
  FOR_INDICES (index, dst->shape) {
    memcpy(naive_address(dst, &index), next, element_bytes);
    next += element_bytes;
  }
  free(values);
}

void naive_fill(const pit_array *dst, pit_dtype value_dtype, const void *value) {
  pit_array everywhere = {.data = (void *)value, .shape = dst->shape, .dtype = value_dtype};
  naive_copy(dst, &everywhere);
}
