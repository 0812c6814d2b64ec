/* Element types and memory spaces: their names, and which are valid. */
#include "array/array.h"

static const char invalid[] = "invalid";

const char *pit_dtype_name(pit_dtype dtype) {
  switch (dtype) {
  case PIT_BOOL: return "bool";
  case PIT_I8: return "i8";
  case PIT_I16: return "i16";
  case PIT_I32: return "i32";
  case PIT_I64: return "i64";
  case PIT_U8: return "u8";
  case PIT_U16: return "u16";
  case PIT_U32: return "u32";
  case PIT_U64: return "u64";
  case PIT_F16: return "f16";
  case PIT_BF16: return "bf16";
  case PIT_F32: return "f32";
  case PIT_F64: return "f64";
  case PIT_C64: return "c64";
  case PIT_C128: return "c128";
  default: break;
  }
  int64_t size_bytes = PIT_DTYPE_BYTES(dtype);
  bool sized = size_bytes >= 1 && size_bytes <= PIT_MAX_ELEMENT_BYTES;
  return PIT_DTYPE_KIND(dtype) == PIT_KIND_OPAQUE && sized ? "opaque" : invalid;
}

pit_status pit_check_dtype(pit_dtype dtype) {
  if (pit_dtype_name(dtype) != invalid) return PIT_OK;
  if (PIT_DTYPE_KIND(dtype) == PIT_KIND_OPAQUE)
    return pit_fail(PIT_ERROR_DTYPE, "expected an opaque element of 1 to %d bytes",
                    PIT_MAX_ELEMENT_BYTES);
  return pit_fail(PIT_ERROR_DTYPE, "expected a dtype such as PIT_F32, found %" PRId32, dtype);
}

pit_status pit_check_same_dtype(pit_dtype expected, pit_dtype found) {
  if (found == expected) return PIT_OK;
  return pit_fail(PIT_ERROR_DTYPE,
                  "expected %s elements of %" PRId64 " bytes, found %s of %" PRId64,
                  pit_dtype_name(expected), PIT_DTYPE_BYTES(expected), pit_dtype_name(found),
                  PIT_DTYPE_BYTES(found));
}

pit_status pit_check_conversion(pit_dtype to, pit_dtype from) {
  if (to == from) return PIT_OK;
  if (PIT_DTYPE_KIND(to) == PIT_KIND_OPAQUE || PIT_DTYPE_KIND(from) == PIT_KIND_OPAQUE)
    return pit_fail(PIT_ERROR_DTYPE,
                    "cannot convert %s of %" PRId64 " bytes to %s of %" PRId64
                    " bytes; see pit_reinterpret and pit_member",
                    pit_dtype_name(from), PIT_DTYPE_BYTES(from), pit_dtype_name(to),
                    PIT_DTYPE_BYTES(to));
  if (PIT_DTYPE_KIND(from) == PIT_KIND_COMPLEX && PIT_DTYPE_KIND(to) != PIT_KIND_COMPLEX)
    return pit_fail(PIT_ERROR_DTYPE,
                    "converting complex %s to %s would drop the imaginary part; choose a part with "
                    "pit_member",
                    pit_dtype_name(from), pit_dtype_name(to));
  return PIT_OK;
}

const char *pit_space_name(pit_space space) {
  switch (space) {
  case PIT_HOST: return "host";
  case PIT_PINNED: return "pinned";
  case PIT_DEVICE: return "device";
  case PIT_MANAGED: return "managed";
  default: return invalid;
  }
}

pit_status pit_check_space(pit_space space) {
  if (pit_space_name(space) != invalid) return PIT_OK;
  return pit_fail(PIT_ERROR_SPACE, "expected a space such as PIT_DEVICE, found %" PRId32, space);
}
