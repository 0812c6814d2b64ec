/** @file
 *  Indexing for kernels and plain C: raw macros, typed views, vector access and loops.
 *
 *  Compiles as C11, as C++17, with nvcc and with NVRTC. Only `PIT_BIND` and the `pit_loopN_over`
 *  family need the library; the rest is header-only. */
#ifndef NDPITCH_INDEX_H
#define NDPITCH_INDEX_H

#include <ndpitch/index/elements.h>
#include <ndpitch/ranks.h>

/* NOLINTNEXTLINE(misc-non-private-member-variables-in-classes): views are C structs. */
PIT_DEFINE_NUMBER_VIEWS;

#endif
