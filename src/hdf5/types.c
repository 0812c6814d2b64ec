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

/* The type that a member of a C struct has for a stored one; it raises `*alignment_bytes` from 1.
 * H5Tget_native_type would close gaps, widen halves and order members as they were inserted. */
static pit_status take_member(hid_t *type, int64_t *alignment_bytes, hid_t stored);

/* The member that comes first from an offset on, or -1. */
static int member_from(hid_t compound, size_t offset_bytes) {
  int first = -1;
  size_t first_bytes = SIZE_MAX;
  for (int member = H5Tget_nmembers(compound) - 1; member >= 0; member--) {
    size_t found_bytes = H5Tget_member_offset(compound, (unsigned)member);
    if (found_bytes < offset_bytes || found_bytes >= first_bytes) continue;
    first = member;
    first_bytes = found_bytes;
  }
  return first;
}

static void free_name(char *const *name) { H5free_memory(*name); }

/* Each member stays at its stored offset, or moves on as far as alignment requires. */
static pit_status take_struct(hid_t *type, int64_t *alignment_bytes, hid_t stored) {
  int64_t end_bytes = 0, size_bytes = (int64_t)H5Tget_size(stored), widest_bytes = 1;
  PIT_H5_TRY(*type = H5Tcreate(H5T_COMPOUND, (size_t)size_bytes));
  size_t stored_bytes = 0;
  for (int member; (member = member_from(stored, stored_bytes)) >= 0; stored_bytes++) {
    stored_bytes = H5Tget_member_offset(stored, (unsigned)member);
    PIT_H5_OPEN(stored_part, H5Tget_member_type(stored, (unsigned)member));
    PIT_H5_HANDLE(part);
    int64_t unit_bytes = 1;
    PIT_TRY(take_member(&part, &unit_bytes, stored_part));
    int64_t offset_bytes = pit_round_up(pit_max(end_bytes, (int64_t)stored_bytes), unit_bytes);
    end_bytes = offset_bytes + (int64_t)H5Tget_size(part);
    widest_bytes = pit_max(widest_bytes, unit_bytes);
    size_bytes = pit_round_up(pit_max(size_bytes, end_bytes), widest_bytes);
    PIT_H5_TRY(H5Tset_size(*type, (size_t)size_bytes));
    __attribute__((cleanup(free_name))) char *name = H5Tget_member_name(stored, (unsigned)member);
    PIT_H5_TRY(H5Tinsert(*type, name, (size_t)offset_bytes, part));
  }
  *alignment_bytes = widest_bytes;
  return PIT_OK;
}

static pit_status take_array(hid_t *type, int64_t *alignment_bytes, hid_t stored) {
  PIT_H5_OPEN(stored_item, H5Tget_super(stored));
  PIT_H5_HANDLE(item);
  PIT_TRY(take_member(&item, alignment_bytes, stored_item));
  int rank;
  hsize_t extents[H5S_MAX_RANK];
  PIT_H5_TRY(rank = H5Tget_array_dims2(stored, extents));
  PIT_H5_TRY(*type = H5Tarray_create2(item, (unsigned)rank, extents));
  return PIT_OK;
}

/* Between two enumerations HDF5 goes by name, and sets all the bits of a value that has none. */
static pit_status take_enumeration(hid_t *type, hid_t stored) {
  PIT_H5_OPEN(base, H5Tget_super(stored));
  PIT_H5_OPEN(native, H5Tget_native_type(base, H5T_DIR_ASCEND));
  bool same = H5Tget_size(base) == 1 || H5Tequal(base, native) > 0;
  PIT_H5_TRY(*type = H5Tcopy(same ? stored : native));
  return PIT_OK;
}

static pit_status take_member(hid_t *type, int64_t *alignment_bytes, hid_t stored) {
  H5T_class_t class = H5Tget_class(stored);
  if (class == H5T_COMPOUND) return take_struct(type, alignment_bytes, stored);
  if (class == H5T_ARRAY) return take_array(type, alignment_bytes, stored);
  if (class == H5T_VLEN || class == H5T_REFERENCE || H5Tis_variable_str(stored) != 0)
    return pit_fail(PIT_ERROR_DTYPE,
                    "expected elements of a fixed size, found variable lengths or references");
  if (class == H5T_INTEGER && H5Tget_precision(stored) > 64)
    return pit_fail(PIT_ERROR_DTYPE, "expected integers of at most 64 bits, found %zu",
                    H5Tget_precision(stored));
  if (class == H5T_ENUM)
    PIT_TRY(take_enumeration(type, stored));
  else if (class == H5T_FLOAT && H5Tget_size(stored) < sizeof(float))
    PIT_TRY(take_bits(type, stored));
  else
    PIT_H5_TRY(*type = H5Tget_native_type(stored, H5T_DIR_ASCEND));
  if (class != H5T_STRING && class != H5T_OPAQUE)
    *alignment_bytes = pit_alignment((int64_t)H5Tget_size(*type), _Alignof(max_align_t));
  return PIT_OK;
}

/* Integers and enumerations keep their values. The rest is opaque. */
static pit_status take_native(hid_t *type, pit_dtype *dtype, hid_t stored, bool keeps_bits) {
  PIT_TRY(keeps_bits ? take_bits(type, stored) : take_member(type, &(int64_t){1}, stored));
  H5T_class_t class = H5Tget_class(stored);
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
