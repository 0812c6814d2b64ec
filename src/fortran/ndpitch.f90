! Pitched arrays in Fortran's terms: the first dimension lies along the pitch, and indices start at 1.
! Functions give PIT_OK or an error code. An absent stream is the default one.
module ndpitch
  use ndpitch_calls
  implicit none
  private

  public :: pit_array, pit_check, pit_last_error, pit_device_count, pit_sync
  public :: pit_alloc, pit_free, pit_wrap, pit_wrap_const, pit_pointer, pit_shape, pit_opaque
  public :: pit_section, pit_select, pit_permute, pit_transpose, pit_reshape
  public :: pit_with_halo, pit_interior, pit_halo_fill
  public :: pit_copy, pit_fill, pit_reduce, pit_reduce_into
  public :: pit_npy_load, pit_npy_read, pit_npy_save
  public :: PIT_MAX_RANK, PIT_OK, PIT_ERROR_ARGUMENT, PIT_ERROR_SHAPE, PIT_ERROR_RANGE, &
    PIT_ERROR_DTYPE, PIT_ERROR_LAYOUT, PIT_ERROR_OVERFLOW, PIT_ERROR_OVERLAP, PIT_ERROR_READ_ONLY, &
    PIT_ERROR_OWNERSHIP, PIT_ERROR_SPACE, PIT_ERROR_MEMORY, PIT_ERROR_NO_DEVICE, PIT_ERROR_CUDA, &
    PIT_ERROR_CAPTURE, PIT_ERROR_IO, PIT_ERROR_FORMAT
  public :: PIT_HOST, PIT_PINNED, PIT_DEVICE, PIT_MANAGED
  public :: PIT_PITCH_AUTO, PIT_PITCH_DRIVER, PIT_PITCH_DENSE
  public :: PIT_LEAVE, PIT_PERIODIC, PIT_MIRROR, PIT_REFLECT, PIT_CLAMP, PIT_CONSTANT
  public :: PIT_SUM, PIT_MIN, PIT_MAX, PIT_MAX_ABS, PIT_SUM_SQUARES
  public :: PIT_BOOL, PIT_I8, PIT_I16, PIT_I32, PIT_I64, PIT_U8, PIT_U16, PIT_U32, PIT_U64, &
    PIT_F16, PIT_BF16, PIT_F32, PIT_F64, PIT_C64, PIT_C128

  ! A zeroed array. Its shape may be of default or of 64-bit integers.
  interface pit_alloc
    module procedure alloc_default, alloc_wide
  end interface

  interface dims
    module procedure dims_default, dims_wide
  end interface

contains

  ! Too long a list keeps its length, so that the C call refuses it.
  pure type(pit_dims) function dims_wide(numbers)
    integer(c_int64_t), intent(in) :: numbers(:)
    integer :: kept
    kept = min(size(numbers), PIT_MAX_RANK)
    dims_wide%rank = size(numbers)
    dims_wide%at(:kept) = numbers(:kept)
  end function

  pure type(pit_dims) function dims_default(numbers)
    integer(c_int), intent(in) :: numbers(:)
    dims_default = dims_wide(int(numbers, c_int64_t))
  end function

  pure type(pit_dims) function reversed_axes(rank)
    integer(c_int), intent(in) :: rank
    integer :: dim
    reversed_axes = dims([(rank - dim, dim=1, rank)])
  end function

  type(c_ptr) function or_default(stream)
    type(c_ptr), intent(in), optional :: stream
    or_default = c_null_ptr
    if (present(stream)) or_default = stream
  end function

  ! The message of this thread's latest failure.
  function pit_last_error() result(message)
    character(:), allocatable :: message
    character(kind=c_char), pointer :: letters(:)
    call c_f_pointer(c_last_error(), letters, [c_strlen(c_last_error())])
    message = transfer(letters, repeat(" ", size(letters)))
  end function

  ! For applications: stops with the message unless `status` is PIT_OK.
  subroutine pit_check(status)
    integer(c_int), intent(in) :: status
    if (status /= PIT_OK) error stop pit_last_error()
  end subroutine

  ! The dtype of a derived type or a default logical: pit_opaque(storage_size(x)/8).
  pure integer(c_int) function pit_opaque(size_bytes)
    integer(c_int), intent(in) :: size_bytes
    pit_opaque = 1
    if (size_bytes > 0 .and. size_bytes <= 2**22) pit_opaque = 256*size_bytes + 1
  end function

  ! The extents, without the halo.
  pure function pit_shape(array) result(extents)
    type(pit_array), intent(in) :: array
    integer(c_int64_t) :: extents(array%shape%rank)
    extents = array%shape%at(:array%shape%rank)
  end function

  integer(c_int) function alloc_wide(array, space, dtype, shape, halo, pitch) result(status)
    type(pit_array), intent(inout) :: array
    integer(c_int), intent(in) :: space, dtype
    integer(c_int64_t), intent(in) :: shape(:)
    integer(c_int), intent(in), optional :: halo(:), pitch
    type(pit_alloc_options) :: options
    options%order = reversed_axes(size(shape))
    if (present(halo)) options%halo = dims(halo)
    if (present(pitch)) options%pitch = pitch
    status = c_alloc(array, space, dtype, dims(shape), options)
  end function

  integer(c_int) function alloc_default(array, space, dtype, shape, halo, pitch) result(status)
    type(pit_array), intent(inout) :: array
    integer(c_int), intent(in) :: space, dtype, shape(:)
    integer(c_int), intent(in), optional :: halo(:), pitch
    status = alloc_wide(array, space, dtype, int(shape, c_int64_t), halo, pitch)
  end function

  ! array(lower(1):upper(1):step(1), ...), which may reach into the halo.
  integer(c_int) function pit_section(view, array, lower, upper, step) result(status)
    type(pit_array), intent(inout) :: view
    type(pit_array), intent(in) :: array
    integer(c_int), intent(in) :: lower(:), upper(:)
    integer(c_int), intent(in), optional :: step(:)
    type(pit_dims) :: steps
    steps = pit_dims(size(lower), 1)
    if (present(step)) steps = dims(step)
    status = c_section(view, array, dims(lower), dims(upper), steps)
  end function

  ! Dimension d of the view is dimension order(d) of the array.
  integer(c_int) function pit_permute(view, array, order) result(status)
    type(pit_array), intent(inout) :: view
    type(pit_array), intent(in) :: array
    integer(c_int), intent(in) :: order(:)
    status = c_permute(view, array, dims(order - 1_c_int64_t))
  end function

  ! Reverses the dimensions, which is how a C kernel wants to see a Fortran array.
  integer(c_int) function pit_transpose(view, array) result(status)
    type(pit_array), intent(inout) :: view
    type(pit_array), intent(in) :: array
    status = c_permute(view, array, reversed_axes(array%shape%rank))
  end function

  ! The same elements, in Fortran's order, under another shape. Refused where that needs a copy.
  integer(c_int) function pit_reshape(view, array, shape) result(status)
    type(pit_array), intent(inout) :: view
    type(pit_array), intent(in) :: array
    integer(c_int), intent(in) :: shape(:)
    status = c_reshape(view, array, dims(shape(size(shape):1:-1)))
  end function

  ! The outer cells of any array become its halo.
  integer(c_int) function pit_interior(view, whole, halo) result(status)
    type(pit_array), intent(inout) :: view
    type(pit_array), intent(in) :: whole
    integer(c_int), intent(in) :: halo(:)
    status = c_interior(view, whole, dims(halo))
  end function

  integer(c_int) function pit_copy(dst, src, stream) result(status)
    type(pit_array), intent(in) :: dst, src
    type(c_ptr), intent(in), optional :: stream
    status = c_copy(dst, src, or_default(stream))
  end function

  integer(c_int) function pit_halo_fill(array, boundary, stream) result(status)
    type(pit_array), intent(in) :: array
    integer(c_int), intent(in) :: boundary
    type(c_ptr), intent(in), optional :: stream
    status = c_halo_fill(array, boundary, or_default(stream))
  end function

  ! `dst` is a scalar, or has extent 1 on each reduced dimension.
  integer(c_int) function pit_reduce(dst, src, reduction, stream) result(status)
    type(pit_array), intent(in) :: dst, src
    integer(c_int), intent(in) :: reduction
    type(c_ptr), intent(in), optional :: stream
    status = c_reduce(dst, src, reduction, or_default(stream))
  end function

  integer(c_int) function pit_sync(stream) result(status)
    type(c_ptr), intent(in), optional :: stream
    status = c_sync(or_default(stream))
  end function

  ! Element (i, j) is NumPy's [i - 1, j - 1], whichever order the file has.
  integer(c_int) function pit_npy_read(dst, path, stream) result(status)
    type(pit_array), intent(in) :: dst
    character(*), intent(in) :: path
    type(c_ptr), intent(in), optional :: stream
    status = c_npy_read(dst, trim(path)//c_null_char, or_default(stream))
  end function

  integer(c_int) function pit_npy_save(path, array, stream) result(status)
    character(*), intent(in) :: path
    type(pit_array), intent(in) :: array
    type(c_ptr), intent(in), optional :: stream
    status = c_npy_save(trim(path)//c_null_char, array, or_default(stream))
  end function

  ! Allocates an array of the file's shape and dtype, and fills it.
  integer(c_int) function pit_npy_load(array, path, space) result(status)
    type(pit_array), intent(inout) :: array
    character(*), intent(in) :: path
    integer(c_int), intent(in) :: space
    type(pit_npy_header) :: header
    type(pit_array) :: loaded
    status = c_npy_info(header, trim(path)//c_null_char)
    if (status /= PIT_OK) return
    status = pit_alloc(loaded, space, header%dtype, header%shape%at(:header%shape%rank))
    if (status == PIT_OK) status = pit_npy_read(loaded, path)
    if (status == PIT_OK .and. space /= PIT_HOST) status = pit_sync()
    if (status == PIT_OK) then
      array = loaded
    else
      call c_discard(loaded)
    end if
  end function
end module
