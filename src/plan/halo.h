/* Plans for a halo fill: one launch for all of it, or copies between views, axis by axis. */
#ifndef PIT_PLAN_HALO_H
#define PIT_PLAN_HALO_H

#include "plan/launch.h"

#include <ndpitch/halo.h>

/* A checked fill of an array that has cells. Sides are low, then high. A side without ghosts has
 * PIT_LEAVE, and one that would repeat a single cell has PIT_CLAMP. */
typedef struct {
  const pit_array *array;
  pit_boundary boundaries[PIT_MAX_RANK][2];
  const char *values[PIT_MAX_RANK][2]; /* of constant sides, in the array's dtype */
} pit_halo_job;

/* The ghosts that the job writes on one side. */
static inline int64_t pit_filled_width(const pit_halo_job *job, int axis, int side) {
  return job->boundaries[axis][side] == PIT_LEAVE ? 0 : job->array->halo[axis];
}

/* False when the job has too many axes or cells for the halo kernel, or too large a constant. */
bool pit_plan_halo_launch(pit_launch *launch, const pit_halo_job *job);

/* Takes one or two moves that may run in any order. With `fills`, their source is a constant. */
typedef struct {
  pit_status (*take)(const void *context, const pit_move *moves, int count, bool fills);
  const void *context;
} pit_halo_sink;

/* Gives the sink the moves of any job, in the order in which they must run. */
pit_status pit_plan_halo_moves(const pit_halo_job *job, pit_halo_sink sink);

#endif
