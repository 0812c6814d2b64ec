#ifndef BENCH_RECORDS_RECORDS_H
#define BENCH_RECORDS_RECORDS_H

#include "bench_gpu.h"

#include <ndpitch/ndpitch.h>

typedef struct {
  float4 position, velocity, orientation, spin;
} body;

PIT_BEGIN_C

extern const pit_record_type body_type;

/* Times one kernel source on each layout, against SoA written by hand. */
void compare_accessors(const char *name, int64_t count);

PIT_END_C

#endif
