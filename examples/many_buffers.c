/* How do I pass N buffers to a kernel? As a ragged array, or, if they are arrays already, through a
 * pointer table. nvcc compiles this file for the GPU and the CPU; a C compiler, for the CPU alone.
 */
#include <ndpitch/ndpitch.h>

enum { BUFFERS = 10000, IMAGES = 5, THREADS = 256 };

/* One thread for each element, however the lengths differ. */
static PIT_HOST_DEVICE void add_length(pit_i32_ragged rows, pit_i64 flat) {
  pit_i64 row = PIT_RAGGED_ROW_OF(rows, flat);
  pit_i64 index = flat - PIT_RAGGED_OFFSET(rows, row);
  PIT_RAGGED_AT(rows, row, index) += (pit_i32)PIT_RAGGED_LENGTH(rows, row);
}

static PIT_HOST_DEVICE void number_image(const pit_i32_2d *images, int i, int first_x, int step) {
  const pit_i32_2d image = images[i];
  for (int y = 0; y < PIT_EXTENT(image, 0); y++)
    for (int x = first_x; x < PIT_EXTENT(image, 1); x += step) PIT_AT(image, y, x) = i + y * x;
}

#ifdef __CUDACC__
__global__ void add_lengths(pit_i32_ragged rows) {
  pit_i64 flat = (pit_i64)blockIdx.x * blockDim.x + threadIdx.x;
  if (flat < PIT_RAGGED_COUNT(rows)) add_length(rows, flat);
}

__global__ void number_images(const pit_i32_2d *images) {
  number_image(images, blockIdx.x, threadIdx.x, blockDim.x);
}
#endif

static int64_t ragged_mistakes(pit_space space) {
  static int64_t lengths[BUFFERS];
  static void *buffers[BUFFERS];
  for (int row = 0; row < BUFFERS; row++) {
    lengths[row] = row * 37 % 200; /* Some are 0. */
    int32_t *buffer = (int32_t *)malloc((size_t)(lengths[row] + 1) * sizeof *buffer);
    if (!buffer) exit(EXIT_FAILURE);
    for (int index = 0; index < lengths[row]; index++) buffer[index] = row - index;
    buffers[row] = buffer;
  }

  pit_ragged ragged;
  pit_i32_ragged rows;
  PIT_CHECK(pit_ragged_alloc(&ragged, space, PIT_I32, lengths, BUFFERS, NULL, NULL));
  PIT_CHECK(pit_ragged_upload(&ragged, (const void *const *)buffers, BUFFERS, NULL));
  PIT_CHECK(PIT_BIND_RAGGED(&rows, &ragged));
#ifdef __CUDACC__
  if (space == PIT_DEVICE) add_lengths<<<(unsigned)(ragged.count / THREADS + 1), THREADS>>>(rows);
#endif
  for (pit_i64 flat = 0; space == PIT_HOST && flat < ragged.count; flat++) add_length(rows, flat);
  PIT_CHECK(pit_ragged_download(buffers, BUFFERS, &ragged, NULL));
  PIT_CHECK(pit_ragged_free(&ragged));

  int64_t mistakes = 0;
  for (int row = 0; row < BUFFERS; row++) {
    for (int index = 0; index < lengths[row]; index++)
      mistakes += ((int32_t *)buffers[row])[index] != row - index + lengths[row];
    free(buffers[row]);
  }
  return mistakes;
}

static int64_t image_mistakes(const pit_array *image, int i) {
  pit_array host;
  pit_const_i32_2d found;
  PIT_CHECK(pit_alloc(&host, PIT_HOST, PIT_I32, image->shape, NULL));
  PIT_CHECK(pit_copy(&host, image, NULL));
  PIT_CHECK(PIT_BIND(&found, &host));
  int64_t mistakes = 0;
  for (int y = 0; y < PIT_EXTENT(found, 0); y++)
    for (int x = 0; x < PIT_EXTENT(found, 1); x++) mistakes += PIT_AT(found, y, x) != i + y * x;
  PIT_CHECK(pit_free(&host));
  return mistakes;
}

static int64_t table_mistakes(pit_space space) {
  pit_array images[IMAGES], table;
  for (int i = 0; i < IMAGES; i++)
    PIT_CHECK(pit_alloc(&images[i], space, PIT_I32, PIT_DIMS(10 + i, 250 * i + 3), NULL));

  const pit_i32_2d *views;
  PIT_CHECK(PIT_POINTER_TABLE(&table, &views, space, images, IMAGES, NULL));
#ifdef __CUDACC__
  if (space == PIT_DEVICE) number_images<<<IMAGES, THREADS>>>(views);
#endif
  for (int i = 0; space == PIT_HOST && i < IMAGES; i++) number_image(views, i, 0, 1);
  PIT_CHECK(pit_free(&table));

  int64_t mistakes = 0;
  for (int i = 0; i < IMAGES; i++) {
    mistakes += image_mistakes(&images[i], i);
    PIT_CHECK(pit_free(&images[i]));
  }
  return mistakes;
}

int main(void) {
  const pit_space space = pit_device_count() > 0 ? PIT_DEVICE : PIT_HOST;
  const int64_t mistakes = ragged_mistakes(space) + table_mistakes(space);
  printf("%d buffers and %d images in %s memory: %lld mistakes\n", BUFFERS, IMAGES,
         pit_space_name(space), (long long)mistakes);
  return mistakes != 0;
}
