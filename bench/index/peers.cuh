// The usual ways to index a pitched array in a kernel. Each is made from a pointer to element 0.
#ifndef PIT_BENCH_INDEX_PEERS_CUH
#define PIT_BENCH_INDEX_PEERS_CUH

#include "arrays.h"

#include <cuda/std/mdspan>

#define CALL_AT(array, ...) array(__VA_ARGS__)

// 32-bit element offsets: the fastest form, and wrong past 2^31 elements.
template <typename Element, int rank> struct by_hand {
  Element *data;
  const geometry &sizes;
  template <typename... Index> __device__ Element &operator()(Index... indices) const {
    const int index[] = {indices...};
    int offset = index[rank - 1];
    for (int axis = 0; axis < rank - 1; axis++) offset += index[axis] * sizes.stride[axis];
    return data[offset];
  }
};

// The idiom of cudaMalloc3D: a char pointer, plus slice and row pitches in size_t.
template <typename Element, int rank> struct by_pitched_pointer {
  Element *data;
  const geometry &sizes;
  template <typename... Index> __device__ Element &operator()(Index... indices) const {
    const int index[] = {indices...};
    size_t offset_bytes = 0;
    for (int axis = 0; axis < rank - 1; axis++)
      offset_bytes += index[axis] * sizes.stride_bytes[axis];
    return ((Element *)((char *)data + offset_bytes))[index[rank - 1]];
  }
};

// mdspan has no negative indices, so its origin is one cell before element 0 on every axis.
template <typename Element, int rank> struct by_mdspan {
  using extents = cuda::std::dextents<size_t, rank>;
  cuda::std::mdspan<Element, extents, cuda::std::layout_stride> span;
  __device__ by_mdspan(Element *data, const geometry &sizes) {
    cuda::std::array<size_t, rank> extent, stride;
    for (int axis = 0; axis < rank; axis++) {
      extent[axis] = sizes.extent[axis] + 2;
      stride[axis] = sizes.stride_elements[axis];
    }
    span = {data - sizes.diagonal, {extents(extent), stride}};
  }
  template <typename... Index> __device__ Element &operator()(Index... indices) const {
    return span((indices + 1)...);
  }
};

#endif
