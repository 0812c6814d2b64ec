/* The part of on_gpu.c that needs nvcc. Each launch writes what a kernel saw to device memory. */
#ifndef TESTS_CONTAINERS_KERNELS_H
#define TESTS_CONTAINERS_KERNELS_H

#include <ndpitch/ndpitch.h>

PIT_BEGIN_C

/* A __constant__ array of 3 x 4 floats, and a kernel that copies it to `out`. */
pit_status wrap_weights(pit_array *out, pit_dims shape);
void launch_read_weights(float *out, pit_stream stream);

/* A __constant__ view, and a kernel that adds 1 to its element 0. */
pit_status publish_counter(const pit_array *counter, pit_stream stream);
void launch_count(pit_stream stream);

pit_status wrap_host_variable(pit_array *out);

/* Element 0 of level PIT_NEXT becomes the sum of the other two. */
void launch_fibonacci(const pit_u32_1d *levels, pit_stream stream);

/* The four channels at (x, y). */
void launch_sample(float *out, unsigned long long texture, float x, float y);

PIT_END_C

#endif
