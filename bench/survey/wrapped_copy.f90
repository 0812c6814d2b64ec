! The `wrapped_copy` of calls.c, as a Fortran program would write it.
subroutine copy_in_fortran(dst, src, space, stream) bind(c)
  use, intrinsic :: iso_c_binding
  use ndpitch
  implicit none
  real(c_float), target, intent(inout) :: dst(19, 13), src(19, 13)
  integer(c_int), value :: space
  type(c_ptr), value :: stream
  type(pit_array) :: to, from
  call pit_check(pit_wrap(to, dst, space))
  call pit_check(pit_wrap(from, src, space))
  call pit_check(pit_copy(to, from, stream))
end subroutine
