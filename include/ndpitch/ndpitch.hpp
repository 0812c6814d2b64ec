/** @file
 *  For C++17: an owning handle and, where CUDA's headers have it, `cuda::std::mdspan`.
 *  Failures are thrown as `pit::error`. Everything else is the C API, which takes `array.get()`. */
#ifndef NDPITCH_NDPITCH_HPP
#define NDPITCH_NDPITCH_HPP

#include <complex>
#include <limits>
#include <ndpitch/ndpitch.h>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#if __has_include(<cuda/std/mdspan>)
#include <cuda/std/array>
#include <cuda/std/complex>
#include <cuda/std/mdspan>
/** Defined where `pit::to_mdspan` and `pit::from_mdspan` exist. */
#define PIT_HAS_MDSPAN 1
#endif

struct __half;
struct __nv_bfloat16;

namespace pit {

/** A failure's message and status. */
struct error : std::runtime_error {
  error(pit_status cause, const std::string &message) : runtime_error(message), status(cause) {}
  pit_status status;
};

/** Throws unless `status` is `PIT_OK`. */
inline void check(pit_status status) {
  if (status != PIT_OK) throw error(status, pit_last_error());
}

/** The dtype of a C++ type; opaque unless it is a number. You may specialise it. */
template <typename Element>
inline constexpr pit_dtype dtype_of = PIT_OPAQUE(sizeof(Element)) - PIT_KIND_OPAQUE
                                      + pit_kind_of<Element>::value;
template <> inline constexpr pit_dtype dtype_of<__half> = PIT_F16;
template <> inline constexpr pit_dtype dtype_of<__nv_bfloat16> = PIT_BF16;
template <> inline constexpr pit_dtype dtype_of<pit_complex_float> = PIT_C64;
template <> inline constexpr pit_dtype dtype_of<pit_complex_double> = PIT_C128;
template <> inline constexpr pit_dtype dtype_of<std::complex<float>> = PIT_C64;
template <> inline constexpr pit_dtype dtype_of<std::complex<double>> = PIT_C128;

/** Owns an array and frees it with `pit_discard`. It can be moved, but not copied. */
class array {
public:
  array() = default;

  /** As `pit_alloc`. */
  array(pit_space space, pit_dtype dtype, pit_dims shape, const pit_alloc_options &options = {}) {
    check(pit_alloc(&descriptor_, space, dtype, shape, &options));
  }

  /** Takes over an owner, such as one from `pit_npy_load`, and zeroes it. */
  explicit array(pit_array &&owner) {
    if (!(owner.flags & PIT_OWNER))
      throw error(PIT_ERROR_OWNERSHIP, "pit::array: expected an owner, found a view");
    descriptor_ = std::exchange(owner, {});
  }

  array(array &&other) noexcept : descriptor_(other.release()) {}

  array &operator=(array &&other) noexcept {
    array old(std::move(other));
    std::swap(descriptor_, old.descriptor_);
    return *this;
  }

  ~array() { pit_discard(&descriptor_); }

  /** The descriptor, which is zeroed in an empty handle. */
  const pit_array *get() const noexcept { return &descriptor_; }
  const pit_array &operator*() const noexcept { return descriptor_; }
  const pit_array *operator->() const noexcept { return &descriptor_; }
  explicit operator bool() const noexcept { return descriptor_.dtype != 0; }

  /** Leaves the handle empty; the caller frees the result. */
  [[nodiscard]] pit_array release() noexcept { return std::exchange(descriptor_, {}); }

private:
  pit_array descriptor_{};
};

#ifdef PIT_HAS_MDSPAN
template <> inline constexpr pit_dtype dtype_of<cuda::std::complex<float>> = PIT_C64;
template <> inline constexpr pit_dtype dtype_of<cuda::std::complex<double>> = PIT_C128;

/** What `to_mdspan` gives. */
template <typename Element, size_t rank, typename Index = int64_t>
using mdspan =
    cuda::std::mdspan<Element, cuda::std::dextents<Index, rank>, cuda::std::layout_stride>;

/** Borrows an array's memory, without its halo. Checks what `PIT_BIND` does, that strides are
 *  positive multiples of the element, and that `Index` can count all of it. */
template <typename Element, size_t rank, typename Index = int64_t>
mdspan<Element, rank, Index> to_mdspan(const pit_array &source) {
  constexpr int64_t element_bytes = sizeof(Element);
  constexpr uint64_t limit = std::numeric_limits<Index>::max();
  cuda::std::array<Index, rank> extents{}, strides{};
  const pit_view_type type = {rank, dtype_of<std::remove_cv_t<Element>>, alignof(Element),
                              !std::is_const_v<Element>};
  check(pit_check_strided_view(&extents, type, &source));
  const bool empty = pit_count(&source) == 0;
  int64_t span = 1;
  for (size_t axis = 0; axis != rank; axis++) {
    const int64_t extent = source.shape.at[axis];
    const int64_t stride_bytes = empty || extent == 1 ? element_bytes : source.stride_bytes[axis];
    if (stride_bytes <= 0 || stride_bytes % element_bytes != 0)
      throw error(PIT_ERROR_LAYOUT, "pit::to_mdspan: axis " + std::to_string(axis) +
                                        ": expected a stride that is a positive multiple of " +
                                        std::to_string(element_bytes) + " bytes, found " +
                                        std::to_string(stride_bytes));
    if (!empty) span += (extent - 1) * (stride_bytes / element_bytes);
    if (const auto needed = static_cast<uint64_t>(span > extent ? span : extent); needed > limit)
      throw error(PIT_ERROR_OVERFLOW, "pit::to_mdspan: expected at most " + std::to_string(limit) +
                                          " elements for this index type, found " +
                                          std::to_string(needed));
    extents[axis] = static_cast<Index>(extent);
    strides[axis] = static_cast<Index>(stride_bytes / element_bytes);
  }
  using result = mdspan<Element, rank, Index>;
  return {static_cast<Element *>(source.data),
          typename result::mapping_type(typename result::extents_type(extents), strides)};
}

/** Borrows the memory of an mdspan with any strided layout. Const elements make it read-only. */
template <typename Element, typename Extents, typename Layout>
pit_array from_mdspan(const cuda::std::mdspan<Element, Extents, Layout> &source, pit_space space) {
  static_assert(Extents::rank() <= PIT_MAX_RANK, "the rank is above PIT_MAX_RANK");
  static_assert(std::decay_t<decltype(source)>::is_always_strided(), "the layout has no strides");
  pit_dims shape = {Extents::rank(), {}};
  int64_t stride_bytes[PIT_MAX_RANK] = {};
  if constexpr (Extents::rank() > 0)
    for (size_t axis = 0; axis < Extents::rank(); axis++) {
      shape.at[axis] = static_cast<int64_t>(source.extent(axis));
      stride_bytes[axis] = static_cast<int64_t>(source.stride(axis)) * int64_t{sizeof(Element)};
    }
  constexpr pit_dtype dtype = dtype_of<std::remove_cv_t<Element>>;
  pit_array view;
  if constexpr (std::is_const_v<Element>)
    check(pit_wrap_const(&view, source.data_handle(), space, dtype, shape, stride_bytes));
  else
    check(pit_wrap(&view, source.data_handle(), space, dtype, shape, stride_bytes));
  return view;
}
#endif

} // namespace pit

#endif
