/* Runs a reduction on one GPU. */
#ifndef PIT_OPS_REDUCE_GPU_H
#define PIT_OPS_REDUCE_GPU_H

#include "plan/reduce_job.h"

/* The GPU reaches all of the job's memory, and its sources are aligned to their numbers. */
pit_status pit_gpu_reduce(const pit_reduce_job *job, int device, pit_stream stream);

#endif
