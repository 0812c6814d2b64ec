/* Which reductions load their rows in packs, and what the kernel must then know. */
#ifndef PIT_PLAN_REDUCE_PACKS_H
#define PIT_PLAN_REDUCE_PACKS_H

#include "plan/reduce_job.h"
#include "reduce_layout.h"

/* Makes the row's axis count packs, and gives the kernel's variant; or changes nothing, and gives
 * 0.
 */
int pit_pack_rows(pit_reduce_job *job, pit_reduce_arguments *arguments);

/* Marks the row among the axes, once `arguments` lists them. */
void pit_mark_packed_row(pit_reduce_arguments *arguments);

#endif
