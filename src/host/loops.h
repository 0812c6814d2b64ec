/* The copying loops of pit_host_kernels, compiled once for each instruction set. The includer
 * defines `vector`, of one or two lanes, and
 *
 *   vector load_lanes(const char *first, const char *second)   one lane from each address
 *   vector zip(vector a, vector b, int run_bytes, int half)    in each lane, alternates the runs
 *                                                              of one half of a and of b
 *   void transpose_narrow(const pit_tile *tile)                for tiles too small for `vector` */
#ifndef PIT_HOST_LOOPS_H
#define PIT_HOST_LOOPS_H

#include "host/row_loops.h"
#include "host/tile_loops.h"

#endif
