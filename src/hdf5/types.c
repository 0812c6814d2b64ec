#include "hdf5/types.h"

#include "array/array.h"
#include "io/blocks.h"

#include <float.h>

static hid_t native_number(pit_dtype dtype) {
  switch (dtype) {
  case PIT_I8: return H5T_NATIVE_INT8;
  case PIT_I16: return H5T_NATIVE_INT16;
  case PIT_I32: return H5T_NATIVE_INT32;
  case PIT_I64: return H5T_NATIVE_INT64;
  case PIT_U8: return H5T_NATIVE_UINT8;
  case PIT_U16: return H5T_NATIVE_UINT16;
  case PIT_U32: return H5T_NATIVE_UINT32;
  case PIT_U64: return H5T_NATIVE_UINT64;
  case PIT_BF16:
  case PIT_F32: return H5T_NATIVE_FLOAT;
  default: return H5T_NATIVE_DOUBLE;
  }
}

enum { HALF_MANTISSA_BITS = 10, HALF_EXPONENT_BITS = 5, HALF_EXPONENT_BIAS = 15 };

static pit_status make_half(hid_t *type) {
  PIT_H5_TRY(*type = H5Tcopy(H5T_NATIVE_FLOAT));
  PIT_H5_TRY(H5Tset_fields(*type, HALF_MANTISSA_BITS + HALF_EXPONENT_BITS, HALF_MANTISSA_BITS,
                           HALF_EXPONENT_BITS, 0, HALF_MANTISSA_BITS));
  PIT_H5_TRY(H5Tset_size(*type, 2));
  PIT_H5_TRY(H5Tset_ebias(*type, HALF_EXPONENT_BIAS));
  return PIT_OK;
}

static pit_status make_bool(hid_t *type) {
  PIT_H5_TRY(*type = H5Tenum_create(H5T_NATIVE_INT8));
  PIT_H5_TRY(H5Tenum_insert(*type, "FALSE", &(int8_t){0}));
  PIT_H5_TRY(H5Tenum_insert(*type, "TRUE", &(int8_t){1}));
  return PIT_OK;
}

static pit_status make_complex(hid_t *type, pit_dtype part) {
  size_t part_bytes = (size_t)PIT_DTYPE_BYTES(part);
  PIT_H5_TRY(*type = H5Tcreate(H5T_COMPOUND, 2 * part_bytes));
  PIT_H5_TRY(H5Tinsert(*type, "r", 0, native_number(part)));
  PIT_H5_TRY(H5Tinsert(*type, "i", part_bytes, native_number(part)));
  return PIT_OK;
}

pit_status pit_h5_type_of_dtype(hid_t *type, pit_dtype dtype) {
  switch (dtype) {
  case PIT_BOOL: return make_bool(type);
  case PIT_F16: return make_half(type);
  case PIT_C64: return make_complex(type, PIT_F32);
  case PIT_C128: return make_complex(type, PIT_F64);
  default: break;
  }
  if (PIT_DTYPE_KIND(dtype) == PIT_KIND_OPAQUE)
    PIT_H5_TRY(*type = H5Tcreate(H5T_OPAQUE, (size_t)PIT_DTYPE_BYTES(dtype)));
  else
    PIT_H5_TRY(H5Iinc_ref(*type = native_number(dtype)));
  return PIT_OK;
}

/* The narrowest float that holds every value, or else 0. */
static pit_dtype float_dtype(hid_t stored) {
  static const struct {
    pit_dtype dtype;
    int mantissa_bits, bias;
  } formats[] = {{PIT_F16, HALF_MANTISSA_BITS, HALF_EXPONENT_BIAS},
                 {PIT_F32, FLT_MANT_DIG - 1, FLT_MAX_EXP - 1},
                 {PIT_F64, DBL_MANT_DIG - 1, DBL_MAX_EXP - 1}};
  size_t sign, exponent, exponent_bits, mantissa, mantissa_bits;
  if (H5Tget_fields(stored, &sign, &exponent, &exponent_bits, &mantissa, &mantissa_bits) < 0 ||
      exponent_bits > 32)
    return 0;
  int64_t bias = (int64_t)H5Tget_ebias(stored), highest = ((int64_t)1 << exponent_bits) - 2 - bias;
  for (int i = 0; i < PIT_COUNT_OF(formats); i++)
    if ((int)mantissa_bits <= formats[i].mantissa_bits && pit_max(bias, highest) <= formats[i].bias)
      return formats[i].dtype;
  return 0;
}

static bool has_two_members(hid_t type, const char *first, const char *second) {
  return H5Tget_nmembers(type) == 2 && H5Tget_member_index(type, first) >= 0 &&
         H5Tget_member_index(type, second) >= 0;
}

/* h5py's enumeration. With other values, the names would not agree with the truth of the bytes. */
static bool is_bool(hid_t type) {
  int8_t no = 1, yes = 0;
  return H5Tget_size(type) == 1 && has_two_members(type, "FALSE", "TRUE") &&
         H5Tenum_valueof(type, "FALSE", &no) >= 0 && H5Tenum_valueof(type, "TRUE", &yes) >= 0 &&
         no == 0 && yes == 1;
}

/* The narrowest dtype for a float or a complex number, or else 0. Sets `*rounds` if that does not
 * hold every value. */
static pit_dtype number_dtype(bool *rounds, hid_t stored) {
  if (H5Tget_class(stored) == H5T_FLOAT) {
    pit_dtype dtype = float_dtype(stored);
    *rounds |= dtype == 0;
    return dtype ? dtype : PIT_F64;
  }
  if (H5Tget_class(stored) != H5T_COMPOUND || !has_two_members(stored, "r", "i")) return 0;
  pit_dtype dtype = PIT_C64;
  for (unsigned member = 0; member < 2; member++) {
    PIT_H5_HANDLE(part);
    part = H5Tget_member_type(stored, member);
    if (H5Tget_class(part) != H5T_FLOAT) return 0;
    if (number_dtype(rounds, part) == PIT_F64) dtype = PIT_C128;
  }
  return dtype;
}

/* The stored bits in this machine's byte order: its own long double may be another format. */
static pit_status take_bits(hid_t *type, hid_t stored) {
  PIT_H5_TRY(*type = H5Tcopy(stored));
  PIT_H5_TRY(H5Tset_order(*type, H5Tget_order(H5T_NATIVE_DOUBLE)));
  return PIT_OK;
}

/* HDF5 would hand over pointers for variable lengths and references, at any depth of a type. */
static bool is_plain(hid_t type) {
  H5T_class_t class = H5Tget_class(type);
  if (class == H5T_VLEN || class == H5T_REFERENCE || class == H5T_NO_CLASS) return false;
  if (class == H5T_STRING) return H5Tis_variable_str(type) == 0;
  int count = class == H5T_COMPOUND ? H5Tget_nmembers(type) : class == H5T_ARRAY;
  for (int member = 0; member < count; member++) {
    PIT_H5_HANDLE(inner);
    inner = class == H5T_ARRAY ? H5Tget_super(type) : H5Tget_member_type(type, (unsigned)member);
    if (!is_plain(inner)) return false;
  }
  return true;
}

/* Integers and enumerations keep their values. The rest is opaque, laid out as a C struct. */
static pit_status take_native(hid_t *type, pit_dtype *dtype, hid_t stored, bool keeps_bits) {
  if (!is_plain(stored))
    return pit_fail(PIT_ERROR_DTYPE,
                    "expected elements of a fixed size, found variable lengths or references");
  H5T_class_t class = H5Tget_class(stored);
  if (class == H5T_INTEGER && H5Tget_precision(stored) > 64)
    return pit_fail(PIT_ERROR_DTYPE, "expected integers of at most 64 bits, found %zu",
                    H5Tget_precision(stored));
  if (keeps_bits)
    PIT_TRY(take_bits(type, stored));
  else
    PIT_H5_TRY(*type = H5Tget_native_type(stored, H5T_DIR_ASCEND));
  size_t size_bytes = H5Tget_size(*type);
  if (size_bytes > PIT_MAX_ELEMENT_BYTES)
    return pit_fail(PIT_ERROR_DTYPE, "expected elements of at most %d bytes, found %zu",
                    PIT_MAX_ELEMENT_BYTES, size_bytes);
  int kind = PIT_KIND_OPAQUE;
  if (class == H5T_ENUM && is_bool(stored))
    kind = PIT_KIND_BOOL;
  else if (class == H5T_INTEGER || class == H5T_ENUM)
    kind = H5Tget_sign(*type) == H5T_SGN_NONE ? PIT_KIND_UNSIGNED : PIT_KIND_SIGNED;
  *dtype = (pit_dtype)size_bytes * 256 + kind;
  return PIT_OK;
}

pit_status pit_h5_type_in_memory(hid_t *type, pit_dtype *dtype, hid_t stored,
                                 const pit_array *view) {
  bool rounds = false;
  *dtype = number_dtype(&rounds, stored);
  if (*dtype == 0) return take_native(type, dtype, stored, false);
  if (rounds && (!view || PIT_DTYPE_KIND(view->dtype) == PIT_KIND_OPAQUE))
    return take_native(type, dtype, stored, true);
  if (rounds) PIT_TRY(pit_check_rounded_dtype(view->dtype));
  return pit_h5_type_of_dtype(type, *dtype);
}
