#include "kernels.h"

__constant__ float weights[3][4];
__constant__ pit_u32_1d published;

__global__ void read_weights(float *out) {
  out[threadIdx.x] = weights[threadIdx.x / 4][threadIdx.x % 4];
}

__global__ void count() { PIT_AT(published, 0)++; }

__global__ void fibonacci(const pit_u32_1d *levels) {
  PIT_AT(levels[PIT_NEXT], 0) = PIT_AT(levels[PIT_NOW], 0) + PIT_AT(levels[PIT_BEFORE], 0);
}

__global__ void sample(float4 *out, cudaTextureObject_t texture, float x, float y) {
  *out = tex2D<float4>(texture, x, y);
}

pit_status wrap_weights(pit_array *out, pit_dims shape) {
  return PIT_WRAP_SYMBOL(out, weights, PIT_F32, shape);
}

void launch_read_weights(float *out, pit_stream stream) { read_weights<<<1, 12, 0, stream>>>(out); }

pit_status publish_counter(const pit_array *counter, pit_stream stream) {
  pit_u32_1d view;
  pit_status status = PIT_BIND(&view, counter);
  return status != PIT_OK ? status : PIT_PUBLISH(published, &view, stream);
}

void launch_count(pit_stream stream) { count<<<1, 1, 0, stream>>>(); }

pit_status wrap_host_variable(pit_array *out) {
  static float ordinary;
  return PIT_WRAP_SYMBOL(out, ordinary, PIT_F32, PIT_SCALAR);
}

void launch_fibonacci(const pit_u32_1d *levels, pit_stream stream) {
  fibonacci<<<1, 1, 0, stream>>>(levels);
}

void launch_sample(float *out, unsigned long long texture, float x, float y) {
  sample<<<1, 1>>>(reinterpret_cast<float4 *>(out), texture, x, y);
}
