#ifndef PIT_PLAN_SWEEP_H
#define PIT_PLAN_SWEEP_H

#include <ndpitch/index/lines.h>

/* Chooses the bundles and the launch for a sweep's lines and the arrays bound so far. */
void pit_plan_sweep(pit_sweep *sweep);

#endif
