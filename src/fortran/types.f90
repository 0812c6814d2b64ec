! The constants and structs of the C headers.
module ndpitch_types
  use, intrinsic :: iso_c_binding
  implicit none

  integer, parameter :: PIT_MAX_RANK = 16

  enum, bind(c)
    enumerator :: PIT_OK = 0, PIT_ERROR_ARGUMENT, PIT_ERROR_SHAPE, PIT_ERROR_RANGE, &
      PIT_ERROR_DTYPE, PIT_ERROR_LAYOUT, PIT_ERROR_OVERFLOW, PIT_ERROR_OVERLAP, &
      PIT_ERROR_READ_ONLY, PIT_ERROR_OWNERSHIP, PIT_ERROR_SPACE, PIT_ERROR_MEMORY, &
      PIT_ERROR_NO_DEVICE, PIT_ERROR_CUDA, PIT_ERROR_CAPTURE, PIT_ERROR_IO, PIT_ERROR_FORMAT
    enumerator :: PIT_HOST = 0, PIT_PINNED, PIT_DEVICE, PIT_MANAGED
    enumerator :: PIT_PITCH_AUTO = 0, PIT_PITCH_DRIVER, PIT_PITCH_DENSE
    enumerator :: PIT_LEAVE = 0, PIT_PERIODIC, PIT_MIRROR, PIT_REFLECT, PIT_CLAMP, PIT_CONSTANT
    enumerator :: PIT_SUM = 0, PIT_MIN, PIT_MAX, PIT_MAX_ABS, PIT_SUM_SQUARES
    ! 256 times the size in bytes, plus the kind.
    enumerator :: PIT_BOOL = 256 + 2, &
      PIT_I8 = 256 + 3, PIT_I16 = 2*256 + 3, PIT_I32 = 4*256 + 3, PIT_I64 = 8*256 + 3, &
      PIT_U8 = 256 + 4, PIT_U16 = 2*256 + 4, PIT_U32 = 4*256 + 4, PIT_U64 = 8*256 + 4, &
      PIT_F16 = 2*256 + 5, PIT_F32 = 4*256 + 5, PIT_F64 = 8*256 + 5, PIT_BF16 = 2*256 + 6, &
      PIT_C64 = 8*256 + 7, PIT_C128 = 16*256 + 7
  end enum

  type, bind(c) :: pit_dims
    integer(c_int32_t) :: rank = 0
    integer(c_int64_t) :: at(PIT_MAX_RANK) = 0
  end type

  ! Element d of each list belongs to dimension d.
  type, bind(c) :: pit_array
    type(c_ptr) :: data = c_null_ptr
    type(pit_dims) :: shape
    integer(c_int64_t) :: stride_bytes(PIT_MAX_RANK) = 0
    integer(c_int32_t) :: dtype = 0, space = 0, halo(PIT_MAX_RANK) = 0, device = 0, flags = 0
    integer(c_int64_t) :: allocation = 0, reserved(4) = 0
  end type

  type, bind(c) :: pit_alloc_options
    type(pit_dims) :: halo, order
    integer(c_int32_t) :: pitch = 0, skip_zeroing = 0
    integer(c_int64_t) :: alignment_bytes = 0, min_pitch_bytes = 0
    type(c_ptr) :: allocator = c_null_ptr
    integer(c_int64_t) :: reserved(6) = 0
  end type

  type, bind(c) :: pit_npy_header
    type(pit_dims) :: shape
    integer(c_int32_t) :: dtype = 0, fortran_order = 0
    integer(c_int64_t) :: field_count = 0
  end type
end module
