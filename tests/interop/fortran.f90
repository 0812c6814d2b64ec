! The module against Fortran's own array operations, in every space that the machine has.
! With the argument "gpu" it skips if there is none. Writes fortran.npy in the current folder.
program fortran
  use, intrinsic :: iso_fortran_env, only: int8, int16, int64, real64
  use, intrinsic :: iso_c_binding, only: c_intptr_t, c_ptr
  use ndpitch
  implicit none

  integer, target :: iota(3, 5, 7)
  integer :: space, n

  if (command_argument_count() > 0) then
    if (pit_device_count() == 0) stop 77
  end if
  iota = reshape([(n, n=1, size(iota))], shape(iota))
  do space = PIT_HOST, merge(PIT_MANAGED, PIT_HOST, pit_device_count() > 0)
    call wraps_sections()
    call wraps_other_types()
    call makes_views()
    call fills_halos()
    call reduces()
    call saves_and_loads()
  end do
  call points()
  call points_at_each_type()
  call refuses()
  print "(a, i0, a)", "passed in ", space, " spaces"

contains

  subroutine expect(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine

  subroutine expect_refusal(status, expected, text)
    integer, intent(in) :: status, expected
    character(*), intent(in) :: text
    character(:), allocatable :: message
    message = pit_last_error()
    call expect(status == expected .and. index(message, text) > 0, text//" /= "//message)
  end subroutine

  ! Compares an array of any rank with integers in Fortran's order.
  subroutine expect_values(array, extents, values, what)
    type(pit_array), intent(in) :: array
    integer, intent(in) :: extents(:), values(:)
    character(*), intent(in) :: what
    integer, target :: found(size(values))
    type(pit_array) :: flat, host
    call pit_check(pit_wrap(flat, found))
    call pit_check(pit_reshape(host, flat, extents))
    call pit_check(pit_copy(host, array))
    call expect(all(found == values), what)
  end subroutine

  type(pit_array) function uploaded(halo)
    integer, intent(in), optional :: halo(:)
    type(pit_array) :: host
    call pit_check(pit_wrap_const(host, iota))
    call pit_check(pit_alloc(uploaded, space, PIT_F32, shape(iota), halo))
    call pit_check(pit_copy(uploaded, host))
  end function

  subroutine wraps_sections()
    real(real64), target :: found(-1:4, 0:8), expected(-1:4, 0:8)
    type(pit_array) :: src, dst, staged
    found = -1
    expected = -1
    expected(4:-1:-2, 1:7:2) = iota(3:1:-1, 2, 1:7:2)
    call pit_check(pit_wrap(src, iota(3:1:-1, 2, 1:7:2)))
    call pit_check(pit_wrap(dst, found(4:-1:-2, 1:7:2)))
    call expect(all(pit_shape(src) == [3, 4]), "shape of a section")
    call pit_check(pit_alloc(staged, space, PIT_I16, pit_shape(src)))
    call expect(staged%stride_bytes(1) == 2, "the first dimension is along the pitch")
    call pit_check(pit_copy(staged, src))
    call pit_check(pit_copy(dst, staged))
    call expect(all(abs(found - expected) <= 0), "copy between sections")
    call pit_check(pit_free(staged))
    do n = 1, 4, 3
      call pit_check(pit_wrap(src, iota(:, :, 5:n)))
      call expect(all(pit_shape(src) == [3, 5, 0]), "an empty section")
    end do
  end subroutine

  subroutine wraps_other_types()
    type particle
      real(real64) :: mass
      integer :: tag
    end type
    type(particle), target :: cloud(4), twin(4)
    complex, target :: waves(2)
    logical, target :: mask(3)
    type(pit_array) :: src, dst, staged
    cloud = [(particle(0.5*n, n), n=1, 4)]
    call pit_check(pit_wrap(dst, cloud(2:3)%tag))
    call pit_check(pit_fill(dst, 9_int8))
    call pit_check(pit_wrap(src, cloud))
    call pit_check(pit_wrap(dst, twin(4:1:-1)))
    call pit_check(pit_alloc(staged, space, pit_opaque(storage_size(cloud)/8), [4_int64]))
    call pit_check(pit_copy(staged, src))
    call pit_check(pit_copy(dst, staged))
    call pit_check(pit_free(staged))
    call expect(all(twin%tag == [4, 9, 9, 1] .and. nint(2*twin%mass) == [4, 3, 2, 1]), "records")
    call pit_check(pit_wrap(dst, waves))
    call pit_check(pit_fill(dst, (1.0_real64, -2.0_real64)))
    call expect(all(abs(waves - (1, -2)) <= 0), "complex")
    mask = .false.
    call pit_check(pit_wrap(dst, mask(1:3:2)))
    call pit_check(pit_fill(dst, .true.))
    call expect(all(mask .eqv. [.true., .false., .true.]), "logical")
  end subroutine

  subroutine makes_views()
    type(pit_array) :: array, view
    array = uploaded()
    call pit_check(pit_section(view, array, [2, 1, 3], [3, 4, 7]))
    call expect_values(view, [2, 4, 5], [iota(2:3, 1:4, 3:7)], "section")
    call pit_check(pit_section(view, array, [3, 2, 7], [1, 6, 0], [-1, 3, -2]))
    call expect_values(view, [3, 2, 4], [iota(3:1:-1, 2:5:3, 7:1:-2)], "stepped section")
    call pit_check(pit_section(view, array, [1, 9, 1], [3, 8, 7]))
    call expect(all(pit_shape(view) == [3, 0, 7]), "empty section")
    call pit_check(pit_select(view, array, 2, 5))
    call expect_values(view, [3, 7], [iota(:, 5, :)], "select")
    call pit_check(pit_permute(view, array, [3, 1, 2]))
    call expect_values(view, [7, 3, 5], [reshape(iota, [7, 3, 5], order=[2, 3, 1])], "permute")
    call pit_check(pit_transpose(view, array))
    call expect_values(view, [7, 5, 3], [reshape(iota, [7, 5, 3], order=[3, 2, 1])], "transpose")
    call expect_refusal(pit_free(view), PIT_ERROR_OWNERSHIP, "a view")
    call pit_check(pit_reshape(array, array, [3, 35]))
    call expect_values(array, [3, 35], [iota], "an owner that is reshaped in place")
    call pit_check(pit_free(array))
  end subroutine

  subroutine fills_halos()
    type(pit_array) :: array, view
    type(c_ptr) :: per_thread_stream
    per_thread_stream = transfer(2_c_intptr_t, per_thread_stream)
    array = uploaded(halo=[1, 2, 0])
    call pit_check(pit_sync())
    call pit_check(pit_halo_fill(array, PIT_PERIODIC, per_thread_stream))
    call pit_check(pit_sync(per_thread_stream))
    call pit_check(pit_with_halo(view, array))
    call expect_values(view, [5, 9, 7], [iota([3, 1, 2, 3, 1], [4, 5, 1, 2, 3, 4, 5, 1, 2], :)], &
                       "periodic")
    call pit_check(pit_halo_fill(array, PIT_REFLECT))
    call pit_check(pit_section(view, array, [0, -1, 1], [0, 0, 7]))
    call expect_values(view, [1, 2, 7], [iota(2, [3, 2], :)], "reflected ghost cells")
    call pit_check(pit_interior(view, array, [1, 1, 1]))
    call expect_values(view, [1, 3, 5], [iota(2, 2:4, 2:6)], "interior")
    call pit_check(pit_free(array))
  end subroutine

  subroutine reduces()
    type(pit_array) :: array, sums
    integer(int64) :: total
    integer(int16) :: largest(3, 5, 1)
    array = uploaded()
    call pit_check(pit_reduce_into(total, array, PIT_SUM_SQUARES))
    call expect(total == sum(iota**2), "sum of squares")
    call pit_check(pit_reduce_into(largest, array, PIT_MAX))
    call expect(all(largest(:, :, 1) == maxval(iota, dim=3)), "maxima")
    call pit_check(pit_alloc(sums, space, PIT_F64, [3, 1, 7]))
    call pit_check(pit_reduce(sums, array, PIT_SUM))
    call expect_values(sums, [3, 1, 7], [sum(iota, dim=2)], "sums")
    call pit_check(pit_free(sums))
    call pit_check(pit_free(array))
  end subroutine

  subroutine saves_and_loads()
    type(pit_array) :: array, loaded
    character(20) :: padded_path = "fortran.npy"
    array = uploaded(halo=[1, 1, 1])
    call pit_check(pit_npy_save(padded_path, array))
    call pit_check(pit_npy_load(loaded, "fortran.npy", space))
    call expect(loaded%dtype == PIT_F32 .and. loaded%stride_bytes(1) == 4, "loaded layout")
    call expect_values(loaded, shape(iota), [iota], "loaded values")
    call pit_check(pit_free(loaded))
    call pit_check(pit_free(array))
  end subroutine

  subroutine points()
    type(pit_array) :: array, view
    real, pointer :: u(:, :) => null()
    integer, pointer :: line(:) => null()
    call pit_check(pit_alloc(array, PIT_HOST, PIT_F32, [123, 2], halo=[2, 1]))
    call pit_check(pit_pointer(u, array))
    call expect(all(lbound(u) == [-1, 0] .and. ubound(u) == [125, 3]), "bounds")
    call expect(array%stride_bytes(2) > 4*size(u, 1), "the rows are padded")
    u(0, 3) = 1
    u(1, 2) = 2
    call pit_check(pit_section(view, array, [0, 2], [1, 3]))
    call expect_values(view, [2, 2], [0, 2, 1, 0], "writes through a pointer")
    call expect_refusal(pit_pointer(line, array), PIT_ERROR_SHAPE, "rank")
    call pit_check(pit_free(array))
    call pit_check(pit_wrap(array, iota(2, 3, 7:1:-3)))
    call pit_check(pit_pointer(line, array))
    call expect(all(line == iota(2, 3, 7:1:-3)), "a pointer to a reversed section")
    if (pit_device_count() == 0) return
    call pit_check(pit_alloc(array, PIT_DEVICE, PIT_I32, [3]))
    call expect_refusal(pit_pointer(line, array), PIT_ERROR_SPACE, "device memory")
    call pit_check(pit_free(array))
  end subroutine

  subroutine points_at_each_type()
    use, intrinsic :: iso_c_binding
    integer, parameter :: dtypes(7) = [PIT_BOOL, PIT_I8, PIT_I16, PIT_I64, PIT_F64, PIT_C64, PIT_C128]
    type(pit_array) :: arrays(7)
    logical(c_bool), pointer :: bool(:) => null()
    integer(c_int8_t), pointer :: i8(:) => null()
    integer(c_int16_t), pointer :: i16(:) => null()
    integer(c_int64_t), pointer :: i64(:) => null()
    real(c_double), pointer :: f64(:) => null()
    complex(c_float), pointer :: c64(:) => null()
    complex(c_double), pointer :: c128(:) => null()
    integer :: i
    do i = 1, size(arrays)
      call pit_check(pit_alloc(arrays(i), PIT_HOST, dtypes(i), [3]))
      call pit_check(pit_fill(arrays(i), i))
    end do
    call pit_check(pit_pointer(bool, arrays(1)))
    call pit_check(pit_pointer(i8, arrays(2)))
    call pit_check(pit_pointer(i16, arrays(3)))
    call pit_check(pit_pointer(i64, arrays(4)))
    call pit_check(pit_pointer(f64, arrays(5)))
    call pit_check(pit_pointer(c64, arrays(6)))
    call pit_check(pit_pointer(c128, arrays(7)))
    call expect(all(bool .and. i8 == 2 .and. i16 == 3 .and. i64 == 4 .and. nint(f64) == 5 .and. &
      nint(real(c64)) == 6 .and. nint(real(c128)) == 7), "a pointer of each type")
    call expect_refusal(pit_pointer(f64, arrays(4)), PIT_ERROR_DTYPE, "found i64")
    do i = 1, size(arrays)
      call pit_check(pit_free(arrays(i)))
    end do
  end subroutine

  subroutine refuses()
    type(pit_array) :: array, view
    call expect_refusal(pit_copy(view, array), PIT_ERROR_ARGUMENT, "never made")
    call pit_check(pit_wrap_const(array, iota))
    call expect_refusal(pit_fill(array, 1), PIT_ERROR_READ_ONLY, "read-only")
    call expect_refusal(pit_fill(array, [1, 2]), PIT_ERROR_SHAPE, "a scalar")
    call expect_refusal(pit_section(view, array, [1, 0, 1], [3, 5, 7]), PIT_ERROR_RANGE, &
                        "dimension 2: expected an index from 1 to 5, found 0")
    call expect_refusal(pit_section(view, array, [1], [3]), PIT_ERROR_SHAPE, "rank 3, found 1")
    call expect_refusal(pit_select(view, array, 4, 1), PIT_ERROR_RANGE, "from 1 to 3, found 4")
    call expect_refusal(pit_alloc(view, PIT_HOST, PIT_U8, [(1, n=1, 17)]), PIT_ERROR_SHAPE, "17")
    call expect_refusal(pit_npy_load(view, "absent.npy", PIT_HOST), PIT_ERROR_IO, "absent.npy")
    call refuses_assumed_size(iota)
  end subroutine

  subroutine refuses_assumed_size(x)
    integer, target, intent(inout) :: x(3, *)
    type(pit_array) :: array
    call expect_refusal(pit_wrap(array, x), PIT_ERROR_SHAPE, "assumed size")
  end subroutine
end program
