/** @file
 *  `__device__` and `__constant__` variables. Only the application's own CUDA runtime knows their
 *  addresses, so these are macros. In a file that nvcc does not compile, a symbol is an ordinary
 *  variable in `PIT_HOST`. */
#ifndef NDPITCH_SYMBOLS_H
#define NDPITCH_SYMBOLS_H

#include <ndpitch/types.h>

/** `PIT_WRAP_SYMBOL(&array, symbol, dtype, shape)`: `array` borrows the current device's copy of
 *  the variable, as a dense array in C order that must fit in it. */
#define PIT_WRAP_SYMBOL(out, symbol, dtype, shape)                                                 \
  pit_wrap_symbol(out, PIT_SYMBOL(symbol), dtype, shape)

/** `PIT_PUBLISH(symbol, &value, stream)` sets the variable in the order of `stream`, for instance
 *  to a bound view, so that kernels need no parameter. `value` has the variable's type, and is read
 *  before returning. It can be captured into a graph. */
#define PIT_PUBLISH(symbol, value, stream)                                                         \
  pit_publish(PIT_SYMBOL(symbol), PIT_SAME_TYPE(symbol, value), stream)

/* Where a variable is, or in `failure` why CUDA could not say. */
typedef struct {
  void *address;
  size_t size_bytes;
  pit_space space;
  const char *failure;
} pit_symbol;

#ifdef __cplusplus
template <typename Type> static pit_symbol pit_symbol_of(Type &variable) {
#ifdef __CUDACC__
  void *address = nullptr;
  cudaError_t callers_error = cudaPeekAtLastError();
  cudaError_t error = cudaGetSymbolAddress(&address, variable);
  if (callers_error == cudaSuccess) cudaGetLastError();
  return {address, sizeof variable, PIT_DEVICE, error ? cudaGetErrorString(error) : nullptr};
#else
  return {&variable, sizeof variable, PIT_HOST, nullptr};
#endif
}
#define PIT_SYMBOL(symbol) pit_symbol_of(symbol)
#define PIT_SAME_TYPE(symbol, value) static_cast<const decltype(symbol) *>(value)
#else
#define PIT_SYMBOL(symbol) ((pit_symbol){&(symbol), sizeof(symbol), PIT_HOST, NULL})
#define PIT_SAME_TYPE(symbol, value)                                                               \
  _Generic((value), __typeof__(symbol) * : (value), const __typeof__(symbol) * : (value))
#endif

PIT_BEGIN_C

/* Behind the macros above. */
PIT_API pit_status pit_wrap_symbol(pit_array *out, pit_symbol symbol, pit_dtype dtype,
                                   pit_dims shape);
PIT_API pit_status pit_publish(pit_symbol symbol, const void *value, pit_stream stream);

#ifdef PIT_PER_THREAD
PIT_PER_THREAD(pit_publish, (pit_symbol symbol, const void *value, pit_stream stream),
               (symbol, value, stream))
#define pit_publish pit_publish_per_thread
#endif

PIT_END_C

#endif
