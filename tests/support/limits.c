/* The planner's limits, for test programs and for the modules that Python loads. */
#include "support/limits.h"

#include "plan/limits.h"

static pit_limit_table usual_limits;

__attribute__((constructor)) static void remember_limits(void) { usual_limits = pit_limits; }

void restore_limits(void) { pit_limits = usual_limits; }

void lower_limits(void) {
  pit_limits.tile_bytes = pit_limits.inverted_bytes = pit_limits.bundled_records = 0;
  pit_limits.scratch_piece_bytes = 2048;
  pit_limits.staging_piece_bytes = 4096;
  pit_limits.unstaged_bytes = 256;
}
