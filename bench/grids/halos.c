/* Periodic halos of width 2, against six cudaMemcpy3D calls. */
#include "grid.h"

#ifdef BENCH_HAVE_CUDA
#include "bench_gpu.h"
#endif

enum { HALO = 2 };

static void fill_halo(void *context) {
  const grid *made = context;
  PIT_CHECK(pit_halo_fill(&made->cells, PIT_PERIODIC, made->stream));
}

#ifdef BENCH_HAVE_CUDA
/* Each face spans the halos of the other axes, which fills edges and corners. */
static void copy_six_faces(void *context) {
  const grid *made = context;
  const pit_array *cells = &made->cells;
  const int64_t *strides = cells->stride_bytes, *extents = cells->shape.at;
  char *start = (char *)cells->data - HALO * (strides[0] + strides[1] + strides[2]);
  const struct cudaPitchedPtr whole = {start, (size_t)strides[1], (size_t)strides[1],
                                       (size_t)(strides[0] / strides[1])};
  for (int face = 0; face < 6; face++) {
    const int axis = face / 2;
    const size_t extent = (size_t)extents[axis], bytes = (size_t)strides[2];
    size_t size[3], to[3] = {0}, from[3] = {0};
    for (int other = 0; other < 3; other++) size[other] = (size_t)(extents[other] + HALO + HALO);
    size[axis] = HALO;
    to[axis] = face % 2 ? extent + HALO : 0;
    from[axis] = face % 2 ? HALO : extent;
    const struct cudaMemcpy3DParms copy = {.srcPtr = whole,
                                           .srcPos = {from[2] * bytes, from[1], from[0]},
                                           .dstPtr = whole,
                                           .dstPos = {to[2] * bytes, to[1], to[0]},
                                           .extent = {size[2] * bytes, size[1], size[0]},
                                           .kind = cudaMemcpyDeviceToDevice};
    BENCH_CUDA(cudaMemcpy3DAsync(&copy, made->stream));
  }
}
#endif

/* One cell of each of the 27 regions. */
static void check_regions(const grid *made, const char *name) {
  for (int region = 0; region < 27; region++) {
    pit_dims index = made->cells.shape, source = index;
    for (int axis = 0, sides = region; axis < 3; axis++, sides /= 3) {
      const int64_t extent = made->cells.shape.at[axis];
      const int64_t places[] = {-HALO, extent / 3, extent + HALO - 1};
      index.at[axis] = places[sides % 3];
      source.at[axis] = (index.at[axis] + extent) % extent;
    }
    if (read_value(&made->cells, index, made->stream) != grid_first_value(made, &source))
      bench_fail("%s: wrong result", name);
  }
}

static void measure(const char *suite, const grid_layout *layout, pit_space space,
                    pit_stream stream) {
  grid made = grid_new(layout, space, stream);
  char name[NAME_BYTES];
  name_case(name, "periodic", layout, NULL);
  /* The CPU is slow enough on the largest faces to need few calls. */
  const int64_t work_bytes = space == PIT_HOST ? count_of(&layout->shape) : 0;
  bench_record(suite, name, BENCH_NDPITCH, time_call(fill_halo, &made, &made, work_bytes), 0);
  check_regions(&made, name);
#ifdef BENCH_HAVE_CUDA
  if (space == PIT_DEVICE)
    bench_record(suite, name, "cudaMemcpy3D",
                 bench_gpu_seconds(copy_six_faces, &made, stream, (bench_repeats){3, 4}), 0);
#endif
  grid_free(&made);
}

void bench_halos(const char *suite, pit_space space, pit_stream stream) {
  static const int64_t sides[] = {4, 16, 64, 256, 512};
  for (int next = space == PIT_HOST ? 0 : 2; next < 5; next++)
    for (int pitched = 0; pitched <= (space == PIT_DEVICE); pitched++) {
      const int64_t side = sides[next];
      measure(suite, &(grid_layout){PIT_F32, PIT_DIMS(side, side, side), HALO, pitched}, space,
              stream);
    }
}
