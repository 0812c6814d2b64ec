/* cudaArray or plain memory? A texture reads either. This samples a ramp between its texels, from a
 * pitched array and from each form of cudaArray. It needs nvcc and a GPU. */
#include <ndpitch/ndpitch.h>

#ifdef __CUDACC__
enum { DEPTH = 3, HEIGHT = 40, WIDTH = 300, PLANE = 1 };

static PIT_HOST_DEVICE float ramp(float z, float y, float x) { return 1000 * z + 10 * y + x; }

/* Texel i has its centre at i + 0.5, so a whole number lies halfway between two. */
__global__ void count_mistakes(int *mistakes, pit_loop2 cells, cudaTextureObject_t texture,
                               pit_cuda_array_form form) {
  PIT_FOR2 (cells, y, x) {
    float found = form == PIT_ARRAY_2D   ? tex2D<float>(texture, x, y)
                  : form == PIT_ARRAY_3D ? tex3D<float>(texture, x, y, PLANE + 0.5f)
                                         : tex2DLayered<float>(texture, x, y, PLANE);
    if (fabsf(found - ramp(PLANE, y - 0.5f, x - 0.5f)) > 0.01f) atomicAdd(mistakes, 1);
  }
}

static int sample_and_free(pit_texture *texture, pit_cuda_array_form form) {
  pit_array counter;
  pit_loop2 cells;
  PIT_CHECK(pit_alloc(&counter, PIT_MANAGED, PIT_I32, PIT_SCALAR, NULL));
  PIT_CHECK(pit_loop2_over_box(&cells, PIT_DIMS(1, 1), PIT_DIMS(HEIGHT, WIDTH)));
  count_mistakes<<<PIT_GRID(cells), PIT_BLOCK(cells)>>>((int *)counter.data, cells, texture->object,
                                                        form);
  const bool launched = cudaGetLastError() == cudaSuccess;
  PIT_CHECK(pit_sync(NULL));
  const int mistakes = launched ? *(int *)counter.data : 1;
  PIT_CHECK(pit_texture_free(texture));
  PIT_CHECK(pit_free(&counter));
  return mistakes;
}

static int pitched_mistakes(const pit_array *plane, const pit_texture_options *options) {
  pit_array image, shifted;
  pit_texture texture;
  pit_alloc_options padded = {};
  padded.pitch = PIT_PITCH_DRIVER;
  PIT_CHECK(pit_alloc(&image, PIT_DEVICE, PIT_F32, plane->shape, &padded));
  PIT_CHECK(pit_copy(&image, plane, NULL));
  PIT_CHECK(pit_texture_over(&texture, &image, options));
  int mistakes = sample_and_free(&texture, PIT_ARRAY_2D);

  PIT_CHECK(pit_slice(&shifted, &image, 1, 1, WIDTH, 1));
  mistakes += pit_texture_over(&texture, &shifted, options) != PIT_ERROR_LAYOUT;
  printf("refused, as it should be: %s\n", pit_last_error());
  PIT_CHECK(pit_free(&image));
  return mistakes;
}

static int array_mistakes(const pit_array *values, pit_cuda_array_form form,
                          const pit_texture_options *options) {
  pit_cuda_array array;
  pit_texture texture;
  PIT_CHECK(pit_cuda_array_alloc(&array, form, PIT_F32, values->shape));
  PIT_CHECK(pit_copy_to_cuda_array(&array, values, NULL)); /* from f64 on the host */
  PIT_CHECK(pit_texture_over_cuda_array(&texture, &array, options));
  const int mistakes = sample_and_free(&texture, form);
  PIT_CHECK(pit_cuda_array_free(&array));
  return mistakes;
}

static int sample_all(void) {
  static double values[DEPTH][HEIGHT][WIDTH];
  for (int z = 0; z < DEPTH; z++)
    for (int y = 0; y < HEIGHT; y++)
      for (int x = 0; x < WIDTH; x++) values[z][y][x] = ramp(z, y, x);
  pit_array volume, plane;
  PIT_CHECK(pit_wrap(&volume, values, PIT_HOST, PIT_F64, PIT_DIMS(DEPTH, HEIGHT, WIDTH), NULL));
  PIT_CHECK(pit_select(&plane, &volume, 0, PLANE));

  pit_texture_options options = {};
  options.interpolate = 1;
  const int mistakes = pitched_mistakes(&plane, &options) +
                       array_mistakes(&plane, PIT_ARRAY_2D, &options) +
                       array_mistakes(&volume, PIT_ARRAY_3D, &options) +
                       array_mistakes(&volume, PIT_ARRAY_LAYERED, &options);
  printf("4 textures: %d mistakes\n", mistakes);
  return mistakes != 0;
}
#endif

int main(void) {
#ifdef __CUDACC__
  if (pit_device_count() > 0) return sample_all();
#endif
  puts("skipped: textures need a GPU");
  return 77;
}
