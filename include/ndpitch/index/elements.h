/** @file
 *  Element types, and how to give a type of your own its views. */
#ifndef NDPITCH_INDEX_ELEMENTS_H
#define NDPITCH_INDEX_ELEMENTS_H

#include <ndpitch/index/vector.h>

/** `PIT_DEFINE_VIEWS(name, type);` defines, for every generated rank, `pit_name_3d`,
 *  `pit_name_strided_3d` and their `pit_const_` twins, and also `pit_name_vector`. Views of a C
 *  number type bind to its dtype, and all others to `PIT_OPAQUE(sizeof(type))`. */
#define PIT_DEFINE_VIEWS(name, type)                                                               \
  PIT_DEFINE_ELEMENT(pit_##name##_, pit_const_##name##_, type, PIT_KIND_OF(pit_##name##_element))

/** The same for a type that stands for a dtype, as `__half` does for `PIT_F16`. */
#define PIT_DEFINE_VIEWS_AS(name, type, dtype)                                                     \
  PIT_DEFINE_ELEMENT(pit_##name##_, pit_const_##name##_, type, PIT_DTYPE_KIND(dtype))

/** The elements of `pit_f16_*` and `pit_bf16_*` views. C has no such number types. */
typedef struct {
  pit_u16 bits;
} pit_half_bits;

/** The elements of `pit_c64_*` views, aligned as CUDA's complex types are. */
typedef struct {
  PIT_ALIGN_AS(8) float re;
  float im;
} pit_complex_float;

/** The same for `pit_c128_*` views. */
typedef struct {
  PIT_ALIGN_AS(16) double re;
  double im;
} pit_complex_double;

#define PIT_DEFINE_NUMBER_VIEWS                                                                    \
  PIT_DEFINE_VIEWS(bool, bool);                                                                    \
  PIT_DEFINE_VIEWS(i8, pit_i8);                                                                    \
  PIT_DEFINE_VIEWS(i16, pit_i16);                                                                  \
  PIT_DEFINE_VIEWS(i32, pit_i32);                                                                  \
  PIT_DEFINE_VIEWS(i64, pit_i64);                                                                  \
  PIT_DEFINE_VIEWS(u8, pit_u8);                                                                    \
  PIT_DEFINE_VIEWS(u16, pit_u16);                                                                  \
  PIT_DEFINE_VIEWS(u32, pit_u32);                                                                  \
  PIT_DEFINE_VIEWS(u64, pit_u64);                                                                  \
  PIT_DEFINE_VIEWS_AS(f16, pit_half_bits, PIT_F16);                                                \
  PIT_DEFINE_VIEWS_AS(bf16, pit_half_bits, PIT_BF16);                                              \
  PIT_DEFINE_VIEWS(f32, float);                                                                    \
  PIT_DEFINE_VIEWS(f64, double);                                                                   \
  PIT_DEFINE_VIEWS_AS(c64, pit_complex_float, PIT_C64);                                            \
  PIT_DEFINE_VIEWS_AS(c128, pit_complex_double, PIT_C128)

#define PIT_DEFINE_ELEMENT(name, const_name, type, dtype_kind)                                     \
  PIT_DEFINE_TRAITS(name, type, dtype_kind);                                                       \
  PIT_DEFINE_RANKS(name, const_name);                                                              \
  PIT_DEFINE_LINES(name);                                                                          \
  PIT_DEFINE_LINES(const_name)

/* A line of a sweep, and the handle of a bound array. `line` is always NULL: it carries a type. */
#define PIT_DEFINE_LINES(name)                                                                     \
  typedef name##strided_1d name##line;                                                             \
  typedef struct name##lines {                                                                     \
    pit_i32 slot;                                                                                  \
    name##line *line;                                                                              \
  } name##lines

#define PIT_DEFINE_TRAITS(name, type, dtype_kind)                                                  \
  typedef type name##element;                                                                      \
  typedef struct name##vector {                                                                    \
    PIT_ALIGN_AS(PIT_VECTOR_BYTES % sizeof(name##element) ? PIT_ALIGN_OF(name##element)            \
                                                          : PIT_VECTOR_BYTES)                      \
    name##element lane[PIT_LANES_OF(sizeof(name##element))];                                       \
  } name##vector;                                                                                  \
  typedef struct name##traits {                                                                    \
    name##vector vector;                                                                           \
    char kind[PIT_KIND_LENGTH(dtype_kind)];                                                        \
    char alignment[PIT_ALIGN_OF(name##element)];                                                   \
  } name##traits

/* NVRTC knows no dtypes, and needs none: views are bound on the host. */
#ifdef __CUDACC_RTC__
#define PIT_KIND_LENGTH(kind) 1
#else
#define PIT_KIND_LENGTH(kind) (kind)

#define PIT_NUMBER_KINDS(entry)                                                                    \
  entry(bool, PIT_KIND_BOOL) entry(float, PIT_KIND_FLOAT) entry(double, PIT_KIND_FLOAT)            \
      PIT_INTEGER_KINDS(entry, char) PIT_INTEGER_KINDS(entry, short) PIT_INTEGER_KINDS(entry, int) \
          PIT_INTEGER_KINDS(entry, long) PIT_INTEGER_KINDS(entry, long long)
#define PIT_INTEGER_KINDS(entry, type)                                                             \
  entry(signed type, PIT_KIND_SIGNED) entry(unsigned type, PIT_KIND_UNSIGNED)

#ifdef __cplusplus
template <typename Element> struct pit_kind_of { static constexpr int value = PIT_KIND_OPAQUE; };
#define PIT_KIND_ENTRY(type, kind)                                                                 \
  template <> struct pit_kind_of<type> { static constexpr int value = kind; };
PIT_NUMBER_KINDS(PIT_KIND_ENTRY)
#define PIT_KIND_OF(type) pit_kind_of<type>::value
#else
#define PIT_KIND_ENTRY(type, kind) type * : kind,
#define PIT_KIND_OF(type)                                                                          \
  _Generic((type *)0, PIT_NUMBER_KINDS(PIT_KIND_ENTRY) default : PIT_KIND_OPAQUE)
#endif
#endif

#endif
