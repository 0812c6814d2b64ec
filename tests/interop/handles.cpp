// The C++ header, under a C++ compiler and under nvcc.
#include <ndpitch/ndpitch.hpp>
// Last, because Check's macro `fail` breaks the standard headers.
#include "support/support.h"

#define ASSERT_THROWS(expression, cause, text)                                                     \
  try {                                                                                            \
    (void)(expression);                                                                            \
    FAIL("%s did not throw", #expression);                                                         \
  } catch (const pit::error &error) {                                                              \
    ASSERT_EQ(error.status, cause);                                                                \
    if (!strstr(error.what(), text)) FAIL("expected '%s' in '%s'", text, error.what());            \
  }

static_assert(pit::dtype_of<uint16_t> == PIT_U16 && pit::dtype_of<double> == PIT_F64);
static_assert(pit::dtype_of<std::complex<float>> == PIT_C64);
static_assert(pit::dtype_of<pit_dims> == PIT_OPAQUE(sizeof(pit_dims)));
static_assert(!std::is_copy_constructible_v<pit::array>);

static bool is_live(const pit_array &array) {
  pit_array view;
  return pit_with_halo(&view, &array) == PIT_OK;
}

TEST_SPACES(a_handle_frees_once_however_it_is_moved) {
  pit_array first, second;
  {
    pit::array a(space, PIT_F32, PIT_DIMS(3, 5)), b(iota(space, PIT_I32, PIT_DIMS(7), nullptr));
    first = *a, second = *b;
    pit::array &same = a;
    a = std::move(same);
    ASSERT(is_live(first));
    a = std::move(b);
    ASSERT(!is_live(first) && is_live(second));
    pit::array c(std::move(a));
    ASSERT_EQ(value_at(c.get(), PIT_DIMS(6)), 6);
    pit::array d(c.release());
    ASSERT(d && !c && is_live(second));
  }
  ASSERT(!is_live(second));
}

TEST(failures_are_thrown) {
  ASSERT_THROWS(pit::array(PIT_HOST, PIT_F32, PIT_DIMS(-1)), PIT_ERROR_SHAPE, "found -1")
  pit::array owner(PIT_HOST, PIT_F32, PIT_DIMS(4));
  pit_array view;
  pit::check(pit_flip(&view, owner.get(), 0));
  ASSERT_THROWS(pit::array(pit_array(view)), PIT_ERROR_OWNERSHIP, "a view")
}

#ifdef PIT_HAS_MDSPAN
TEST(an_mdspan_sees_a_box_of_a_padded_array) {
  pit::array parent(iota(PIT_HOST, PIT_I32, PIT_DIMS(3, 5, 127), nullptr));
  pit_array box, scalar;
  pit::check(pit_box(&box, parent.get(), PIT_DIMS(1, 2, 3), PIT_DIMS(3, 5, 7)));
  auto span = pit::to_mdspan<const int32_t, 3, int>(box);
  ASSERT(span.extent(0) == 2 && span.extent(1) == 3 && span.extent(2) == 4);
  FOR_INDICES (i, box.shape)
    ASSERT_EQ(span(i.at[0], i.at[1], i.at[2]),
              ((i.at[0] + 1) * 5 + i.at[1] + 2) * 127 + i.at[2] + 3);
  pit::check(pit_wrap(&scalar, box.data, PIT_HOST, PIT_I32, PIT_SCALAR, nullptr));
  ASSERT_EQ((pit::to_mdspan<int32_t, 0>(scalar)()), span(0, 0, 0));
  ASSERT((pit::to_mdspan<float, 2>(*pit::array(PIT_HOST, PIT_F32, PIT_DIMS(4, 0))).empty()));

  ASSERT_THROWS((pit::to_mdspan<float, 3>(box)), PIT_ERROR_DTYPE, "i32")
  ASSERT_THROWS((pit::to_mdspan<int32_t, 2>(box)), PIT_ERROR_SHAPE, "rank")
  ASSERT_THROWS((pit::to_mdspan<int32_t, 3, int8_t>(box)), PIT_ERROR_OVERFLOW, "127")
  pit::check(pit_flip(&box, &box, 2));
  ASSERT_THROWS((pit::to_mdspan<int32_t, 3>(box)), PIT_ERROR_LAYOUT, "found -4")
}

TEST(an_array_sees_an_mdspan) {
  const double values[] = {0, 1, 2, 3, 4, 5};
  cuda::std::mdspan<const double, cuda::std::extents<int, 2, 3>, cuda::std::layout_left> span(
      values);
  const pit_array view = pit::from_mdspan(span, PIT_HOST);
  ASSERT_EQ(pit_count(&view), 6);
  FOR_INDICES (i, view.shape) ASSERT_EQ(value_at(&view, i), i.at[0] + 2 * i.at[1]);
  ASSERT_THROWS((pit::to_mdspan<double, 2>(view)), PIT_ERROR_READ_ONLY, "read-only")
}

#ifdef __CUDACC__
__global__ void number(pit::mdspan<float, 2, int> out) {
  out(blockIdx.x, threadIdx.x) = static_cast<float>(1000 * blockIdx.x + threadIdx.x);
}

TEST(a_kernel_writes_through_an_mdspan) {
  pit::array field(PIT_DEVICE, PIT_F32, PIT_DIMS(5, 127));
  auto span = pit::to_mdspan<float, 2, int>(*field);
  number<<<5, 127>>>(span);
  ASSERT_CUDA(cudaDeviceSynchronize());
  const pit_array view = pit::from_mdspan(span, PIT_DEVICE);
  FOR_INDICES (i, view.shape) ASSERT_EQ(value_at(&view, i), 1000 * i.at[0] + i.at[1]);
}
#endif
#endif
