/** @file
 *  What lets one set of index headers serve C, C++, nvcc and NVRTC. */
#ifndef NDPITCH_INDEX_BASE_H
#define NDPITCH_INDEX_BASE_H

#ifdef __CUDACC_RTC__
/* NVRTC has no standard headers. */
typedef signed char pit_i8;
typedef short pit_i16;
typedef int pit_i32;
typedef long long pit_i64;
typedef unsigned char pit_u8;
typedef unsigned short pit_u16;
typedef unsigned pit_u32;
typedef unsigned long long pit_u64;
#else
#include <ndpitch/types.h>
#include <stdbool.h>
#include <string.h>
/** @name Integers of a fixed width, under names that NVRTC knows too
 *  @{ */
/** The type of `stdint.h` with this width and sign. */
typedef int8_t pit_i8;
typedef int16_t pit_i16;
typedef int32_t pit_i32;
typedef int64_t pit_i64;
typedef uint8_t pit_u8;
typedef uint16_t pit_u16;
typedef uint32_t pit_u32;
typedef uint64_t pit_u64;
/** @} */
#endif

/** Marks a function that both kernels and host code call. Empty outside CUDA files. */
#if defined(__CUDACC_RTC__)
#define PIT_HOST_DEVICE __device__
#elif defined(__CUDACC__)
#define PIT_HOST_DEVICE __host__ __device__
#else
#define PIT_HOST_DEVICE
#endif

/* Index arithmetic is only cheap when it is inlined and shared between neighbouring accesses. */
#ifdef __CUDACC__
#define PIT_INDEX_FUNCTION static PIT_HOST_DEVICE __forceinline__
#else
#define PIT_INDEX_FUNCTION static inline __attribute__((always_inline, unused))
#endif

#define PIT_INT32_MAX 0x7fffffff
#define PIT_INT64_MAX 0x7fffffffffffffffLL

#define PIT_JOIN(a, b) PIT_JOIN_EXPANDED(a, b)
#define PIT_JOIN_EXPANDED(a, b) a##b

/* A number that tells one use of a macro from the others. NVRTC has no counter. */
#ifdef __CUDACC_RTC__
#define PIT_SERIAL __LINE__
#else
#define PIT_SERIAL __COUNTER__
#endif

/* The number of arguments, from 1 to 17. */
#define PIT_ARGUMENT_COUNT(...)                                                                    \
  PIT_ARGUMENT_18(__VA_ARGS__, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define PIT_ARGUMENT_18(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, picked, ...) picked

/* Widens an integer. A floating-point number or a pointer fails to compile. */
#define PIT_WIDEN(integer) ((pit_i64)((integer) | 0))

/* The result is as const as the argument once PIT_ADVANCE has restored its type. */
PIT_INDEX_FUNCTION void *pit_advance_bytes(const void *pointer, pit_i64 offset_bytes) {
#ifdef __cplusplus
  return const_cast<char *>(static_cast<const char *>(pointer)) + offset_bytes;
#else
  union {
    const void *given;
    char *bytes;
  } alias = {pointer};
  return alias.bytes + offset_bytes;
#endif
}

#ifdef __cplusplus
template <typename Type> PIT_HOST_DEVICE Type pit_value_of(const Type &);
template <typename Element>
PIT_INDEX_FUNCTION Element *pit_advance(Element *pointer, pit_i64 offset_bytes) {
  return static_cast<Element *>(pit_advance_bytes(pointer, offset_bytes));
}
#define PIT_TYPE_OF(value) decltype(pit_value_of(value))
#define PIT_ADVANCE(pointer, offset_bytes) pit_advance(pointer, offset_bytes)
#define PIT_ALIGN_AS(bytes) alignas(bytes)
#define PIT_ALIGN_OF(type) alignof(type)
#else
#define PIT_TYPE_OF(value) __typeof__(value)
#define PIT_ADVANCE(pointer, offset_bytes)                                                         \
  ((__typeof__(&*(pointer)))pit_advance_bytes(pointer, offset_bytes))
#define PIT_ALIGN_AS(bytes) _Alignas(bytes)
#define PIT_ALIGN_OF(type) _Alignof(type)
#endif

#endif
