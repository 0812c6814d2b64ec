/** @file
 *  N-dimensional pitched arrays for CUDA and plain C. Needs no CUDA header. */
#ifndef NDPITCH_NDPITCH_H
#define NDPITCH_NDPITCH_H

#include <ndpitch/chunks.h>
#include <ndpitch/copy.h>
#include <ndpitch/debug.h>
#include <ndpitch/deep.h>
#include <ndpitch/halo.h>
#include <ndpitch/index.h>
#include <ndpitch/inspect.h>
#include <ndpitch/levels.h>
#include <ndpitch/memory.h>
#include <ndpitch/npy.h>
#include <ndpitch/pointers.h>
#include <ndpitch/ragged.h>
#include <ndpitch/records.h>
#include <ndpitch/reduce.h>
#include <ndpitch/sweep.h>
#include <ndpitch/symbols.h>
#include <ndpitch/tensor_map.h>
#include <ndpitch/texture.h>
#include <ndpitch/types.h>
#include <ndpitch/views.h>

#endif
