! The interfaces of the C functions. Those named c_ are wrapped by the module ndpitch.
module ndpitch_calls
  use ndpitch_types
  implicit none

  interface
    ! `array` borrows any array, section or scalar, which should be a TARGET.
    ! C is called directly: a Fortran procedure in between could be given a temporary copy.
    integer(c_int) function pit_wrap(array, x, space) bind(c, name="pit_fortran_wrap")
      import
      type(pit_array), intent(inout) :: array
      type(*), target, intent(inout) :: x(..)
      integer(c_int), intent(in), optional :: space
    end function

    ! The same, with writes refused.
    integer(c_int) function pit_wrap_const(array, x, space) bind(c, name="pit_fortran_wrap_const")
      import
      type(pit_array), intent(inout) :: array
      type(*), target, intent(in) :: x(..)
      integer(c_int), intent(in), optional :: space
    end function

    integer(c_int) function pit_free(array) bind(c, name="pit_free")
      import
      type(pit_array), intent(inout) :: array
    end function

    subroutine c_discard(array) bind(c, name="pit_discard")
      import
      type(pit_array), intent(inout) :: array
    end subroutine

    ! Fixes dimension `dim` at `index`, and removes it.
    integer(c_int) function pit_select(view, array, dim, index) bind(c, name="pit_fortran_select")
      import
      type(pit_array), intent(inout) :: view
      type(pit_array), intent(in) :: array
      integer(c_int), value :: dim, index
    end function

    ! The interior and the ghost cells as one array.
    integer(c_int) function pit_with_halo(view, array) bind(c, name="pit_with_halo")
      import
      type(pit_array), intent(inout) :: view
      type(pit_array), intent(in) :: array
    end function

    ! Sets every element to a scalar of any type that converts.
    integer(c_int) function pit_fill(dst, value, stream) bind(c, name="pit_fortran_fill")
      import
      type(pit_array), intent(in) :: dst
      type(*), intent(in) :: value(..)
      type(c_ptr), intent(in), optional :: stream
    end function

    ! As pit_reduce, into a Fortran variable, which is complete on return.
    integer(c_int) function pit_reduce_into(x, src, reduction, stream) &
      bind(c, name="pit_fortran_reduce_into")
      import
      type(*), intent(inout) :: x(..)
      type(pit_array), intent(in) :: src
      integer(c_int), value :: reduction
      type(c_ptr), intent(in), optional :: stream
    end function

    integer(c_int) function pit_device_count() bind(c, name="pit_device_count")
      import
    end function

    integer(c_int) function c_alloc(array, space, dtype, shape, options) bind(c, name="pit_alloc")
      import
      type(pit_array), intent(inout) :: array
      integer(c_int), value :: space, dtype
      type(pit_dims), value :: shape
      type(pit_alloc_options), intent(in) :: options
    end function

    integer(c_int) function c_section(view, array, lower, upper, step) &
      bind(c, name="pit_fortran_section")
      import
      type(pit_array), intent(inout) :: view
      type(pit_array), intent(in) :: array
      type(pit_dims), value :: lower, upper, step
    end function

    integer(c_int) function c_permute(view, array, axes) bind(c, name="pit_permute")
      import
      type(pit_array), intent(inout) :: view
      type(pit_array), intent(in) :: array
      type(pit_dims), value :: axes
    end function

    integer(c_int) function c_reshape(view, array, shape) bind(c, name="pit_fortran_reshape")
      import
      type(pit_array), intent(inout) :: view
      type(pit_array), intent(in) :: array
      type(pit_dims), value :: shape
    end function

    integer(c_int) function c_interior(view, whole, halo) bind(c, name="pit_interior")
      import
      type(pit_array), intent(inout) :: view
      type(pit_array), intent(in) :: whole
      type(pit_dims), value :: halo
    end function

    integer(c_int) function c_copy(dst, src, stream) bind(c, name="pit_copy")
      import
      type(pit_array), intent(in) :: dst, src
      type(c_ptr), value :: stream
    end function

    integer(c_int) function c_halo_fill(array, boundary, stream) bind(c, name="pit_halo_fill")
      import
      type(pit_array), intent(in) :: array
      integer(c_int), value :: boundary
      type(c_ptr), value :: stream
    end function

    integer(c_int) function c_reduce(dst, src, reduction, stream) bind(c, name="pit_reduce")
      import
      type(pit_array), intent(in) :: dst, src
      integer(c_int), value :: reduction
      type(c_ptr), value :: stream
    end function

    integer(c_int) function c_sync(stream) bind(c, name="pit_sync")
      import
      type(c_ptr), value :: stream
    end function

    integer(c_int) function c_npy_info(header, path) bind(c, name="pit_npy_info")
      import
      type(pit_npy_header), intent(inout) :: header
      character(kind=c_char), intent(in) :: path(*)
    end function

    integer(c_int) function c_npy_read(dst, path, stream) bind(c, name="pit_npy_read")
      import
      type(pit_array), intent(in) :: dst
      character(kind=c_char), intent(in) :: path(*)
      type(c_ptr), value :: stream
    end function

    integer(c_int) function c_npy_save(path, array, stream) bind(c, name="pit_npy_save")
      import
      character(kind=c_char), intent(in) :: path(*)
      type(pit_array), intent(in) :: array
      type(c_ptr), value :: stream
    end function

    type(c_ptr) function c_last_error() bind(c, name="pit_last_error")
      import
    end function

    integer(c_size_t) function c_strlen(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
  end interface

  ! Points `x` at an array that the CPU can reach. Its bounds run from 1 - halo to extent + halo.
  interface pit_pointer
    integer(c_int) function pit_fortran_pointer_bool(x, array) bind(c)
      import
      logical(c_bool), pointer, intent(inout) :: x(..)
      type(pit_array), intent(in) :: array
    end function
    integer(c_int) function pit_fortran_pointer_i8(x, array) bind(c)
      import
      integer(c_int8_t), pointer, intent(inout) :: x(..)
      type(pit_array), intent(in) :: array
    end function
    integer(c_int) function pit_fortran_pointer_i16(x, array) bind(c)
      import
      integer(c_int16_t), pointer, intent(inout) :: x(..)
      type(pit_array), intent(in) :: array
    end function
    integer(c_int) function pit_fortran_pointer_i32(x, array) bind(c)
      import
      integer(c_int32_t), pointer, intent(inout) :: x(..)
      type(pit_array), intent(in) :: array
    end function
    integer(c_int) function pit_fortran_pointer_i64(x, array) bind(c)
      import
      integer(c_int64_t), pointer, intent(inout) :: x(..)
      type(pit_array), intent(in) :: array
    end function
    integer(c_int) function pit_fortran_pointer_f32(x, array) bind(c)
      import
      real(c_float), pointer, intent(inout) :: x(..)
      type(pit_array), intent(in) :: array
    end function
    integer(c_int) function pit_fortran_pointer_f64(x, array) bind(c)
      import
      real(c_double), pointer, intent(inout) :: x(..)
      type(pit_array), intent(in) :: array
    end function
    integer(c_int) function pit_fortran_pointer_c64(x, array) bind(c)
      import
      complex(c_float_complex), pointer, intent(inout) :: x(..)
      type(pit_array), intent(in) :: array
    end function
    integer(c_int) function pit_fortran_pointer_c128(x, array) bind(c)
      import
      complex(c_double_complex), pointer, intent(inout) :: x(..)
      type(pit_array), intent(in) :: array
    end function
  end interface
end module
