/* Offsets that pass 32 bits, without the memory for them: a few planes lie gigabytes apart in
 * address space that is otherwise closed, so an offset that wraps is a crash or a wrong plane. */
#include "common.h"

#include <sys/mman.h>

enum { PLANES = 4, PLANE_BYTES = 1 << 16, LEAD_BYTES = 32 };

/* One pitch that CUDA's own copies take, one past 31 bits, and one past 32. */
static const int64_t distances_bytes[] = {(int64_t)3 << 29, (int64_t)5 << 29, (int64_t)9 << 29};

typedef struct {
  watched memory;
  int64_t distance_bytes;
  pit_array view;
} planes;

static char *reserve(const planes *far) {
  char *start = mmap(NULL, (size_t)far->memory.size_bytes, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT(start != MAP_FAILED);
  for (int plane = 0; plane < PLANES; plane++)
    ASSERT_EQ(mprotect(start + plane * far->distance_bytes, PLANE_BYTES, PROT_READ | PROT_WRITE),
              0);
  return start;
}

/* A view of shape (PLANES, rows, columns) with random contents. The planes are far apart, or now
 * and then adjacent. The double's kernels reach registered memory as they do a GPU's own. */
static planes new_planes(pit_space space, pit_dtype dtype, pit_dims shape) {
  double_settings.capacity_bytes = INT64_MAX; /* The planes count with all that lies between. */
  planes far = {.distance_bytes = one_in(4) ? PLANE_BYTES : RANDOM_OF(distances_bytes)};
  far.memory = (watched){.space = space, .size_bytes = PLANES * far.distance_bytes};
  far.memory.data = reserve(&far);
  far.memory.expected = reserve(&far);
  for (int64_t start = 0; start < far.memory.size_bytes; start += far.distance_bytes) {
    random_bytes(far.memory.data + start, PLANE_BYTES);
    memcpy(far.memory.expected + start, far.memory.data + start, PLANE_BYTES);
  }
  if (space != PIT_HOST)
    ASSERT_CUDA(cudaHostRegister(far.memory.data, (size_t)far.memory.size_bytes, 0));

  const int64_t element_bytes = PIT_DTYPE_BYTES(dtype);
  const int fast = one_in(2) ? 1 : 2;
  int64_t strides[3] = {far.distance_bytes};
  strides[fast] = element_bytes;
  strides[3 - fast] = (shape.at[fast] + one_in(3)) * element_bytes;
  ASSERT_OK(pit_wrap(&far.view, far.memory.data + LEAD_BYTES + one_in(2) * element_bytes, PIT_HOST,
                     dtype, shape, strides));
  if (one_in(4)) far.view = flipped(far.view, 0);
  far.view.space = space;
  return far;
}

static void end_planes(const planes *far) {
  ASSERT_OK(pit_sync(NULL));
  for (int64_t start = 0; start < far->memory.size_bytes; start += far->distance_bytes)
    ASSERT_EQ(memcmp(far->memory.data + start, far->memory.expected + start, PLANE_BYTES), 0);
  if (far->memory.space != PIT_HOST) ASSERT_CUDA(cudaHostUnregister(far->memory.data));
  munmap(far->memory.data, (size_t)far->memory.size_bytes);
  munmap(far->memory.expected, (size_t)far->memory.size_bytes);
}

static pit_dims random_planes_shape(void) {
  return one_in(3) ? PIT_DIMS(PLANES, 1, random_between(1, 3000))
                   : PIT_DIMS(PLANES, random_between(1, 80), random_between(1, 80));
}

static pit_dtype random_dtype(void) {
  static const pit_dtype dtypes[] = {PIT_U8, PIT_I16, PIT_F32, PIT_F64};
  return RANDOM_OF(dtypes);
}

TEST_EACH(copies_reach_far_planes, pair, 9) {
  static const pit_space spaces[] = {PIT_HOST, PIT_PINNED, PIT_DEVICE};
  FOR_CASES (60) {
    randomise_limits();
    pit_limits.unstaged_bytes = 0; /* CUDA would be told that registered memory is a GPU's. */
    const pit_dims shape = random_planes_shape();
    const pit_dtype dtype = random_dtype();
    const planes to = new_planes(spaces[pair / 3], dtype, shape);
    const planes from = new_planes(spaces[pair % 3], one_in(4) ? random_dtype() : dtype, shape);
    note_copy(&to.view, &from.view);
    expect_copy(&to.memory, &to.view, &from.memory, &from.view);
    if (one_in(4)) {
      const pit_array dst[] = {sliced(to.view, 0, 0, PLANES, 2), sliced(to.view, 0, 1, PLANES, 2)};
      const pit_array src[] = {sliced(from.view, 0, 0, PLANES, 2),
                               sliced(from.view, 0, 1, PLANES, 2)};
      ASSERT_OK(pit_copy_many(dst, src, 2, NULL));
    } else {
      ASSERT_OK(pit_copy(&to.view, &from.view, NULL));
    }
    end_planes(&to);
    end_planes(&from);
  }
}

#define TEST_WORKERS(name) TEST_EACH(name, on_gpu, 2)
#define WORKER (on_gpu ? PIT_DEVICE : PIT_HOST)

TEST_WORKERS(fills_reach_far_planes) {
  FOR_CASES (20) {
    const planes far = new_planes(WORKER, random_dtype(), random_planes_shape());
    const pit_array expected = expected_view(&far.memory, &far.view);
    naive_fill(&expected, PIT_I32, &(int32_t){77});
    ASSERT_OK(pit_fill(&far.view, PIT_I32, &(int32_t){77}, NULL));
    end_planes(&far);
  }
}

TEST_WORKERS(halos_reach_far_planes) {
  FOR_CASES (20) {
    const pit_dims shape = PIT_DIMS(PLANES, random_between(3, 60), random_between(3, 60));
    const planes far = new_planes(WORKER, random_dtype(), shape);
    const pit_array expected = expected_view(&far.memory, &far.view);
    FOR_INDICES (index, shape) {
      pit_dims source = index;
      for (int axis = 0; axis < shape.rank; axis++)
        source.at[axis] = 1 + (index.at[axis] + shape.at[axis] - 3) % (shape.at[axis] - 2);
      memmove(naive_address(&expected, &index), naive_address(&expected, &source),
              (size_t)PIT_DTYPE_BYTES(expected.dtype));
    }
    pit_array inside;
    ASSERT_OK(pit_interior(&inside, &far.view, PIT_DIMS(1, 1, 1)));
    ASSERT_OK(pit_halo_fill(&inside, PIT_PERIODIC, NULL));
    end_planes(&far);
  }
}

TEST_WORKERS(reductions_reach_far_planes) {
  FOR_CASES (30) {
    const pit_dims shape = random_planes_shape();
    pit_dims kept = shape;
    for (int axis = 0; axis < shape.rank; axis++)
      if (one_in(2)) kept.at[axis] = 1;
    const planes from = new_planes(WORKER, one_in(2) ? PIT_U8 : PIT_I16, shape);
    const planes to = new_planes(WORKER, PIT_F64, kept);
    const pit_array terms = expected_view(&from.memory, &from.view);
    const pit_array sums = expected_view(&to.memory, &to.view);
    naive_fill(&sums, PIT_F64, &(double){0});
    FOR_INDICES (index, shape) {
      pit_dims place = index;
      for (int axis = 0; axis < shape.rank; axis++) place.at[axis] %= kept.at[axis];
      *(double *)(void *)naive_address(&sums, &place) += value_at(&terms, index);
    }
    ASSERT_OK(pit_reduce(&to.view, &from.view, PIT_SUM, NULL));
    end_planes(&to);
    end_planes(&from);
  }
}
