/* Seeded numbers, shapes and views. */
#include "support/support.h"

const pit_dtype numeric_dtypes[15] = {PIT_BOOL, PIT_I8,  PIT_I16, PIT_I32, PIT_I64,
                                      PIT_U8,   PIT_U16, PIT_U32, PIT_U64, PIT_F16,
                                      PIT_BF16, PIT_F32, PIT_F64, PIT_C64, PIT_C128};

static _Thread_local uint64_t state;

void random_seed(uint64_t seed) { state = seed; }

/* SplitMix64 */
uint64_t random_bits(void) {
  uint64_t bits = state += 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31);
}

int64_t random_between(int64_t low, int64_t high) {
  return low + (int64_t)(random_bits() % (uint64_t)(high - low + 1));
}

bool one_in(int count) { return random_between(1, count) == 1; }

void random_bytes(void *bytes, int64_t size_bytes) {
  int64_t done = 0;
  for (; done + 8 <= size_bytes; done += 8) {
    uint64_t bits = random_bits();
    memcpy((char *)bytes + done, &bits, 8);
  }
  for (; done < size_bytes; done++) ((char *)bytes)[done] = (char)random_bits();
}

pit_dims random_permutation(int rank) {
  pit_dims axes = {rank, {0}};
  for (int axis = 0; axis < rank; axis++) {
    int64_t other = random_between(0, axis);
    axes.at[axis] = axes.at[other];
    axes.at[other] = axis;
  }
  return axes;
}

/* The largest extent that `axes` axes can all have within `count` elements. */
static int64_t even_share(int64_t count, int axes) {
  if (axes == 1) return count;
  for (int64_t extent = 2;; extent++) {
    int64_t left = count;
    for (int axis = 0; axis < axes; axis++) left /= extent;
    if (left == 0) return extent - 1;
  }
}

/* Tiny extents and those at or beside a power of two are where tiles and vectors end. */
pit_dims random_shape(int rank, int64_t max_count) {
  pit_dims shape = {rank, {0}}, order = random_permutation(rank);
  for (int i = 0; i < rank; i++) {
    int64_t share = even_share(max_count, rank - i);
    int64_t extent = random_between((share + 1) / 2, 2 * share);
    if (one_in(4)) {
      extent = random_between(1, 7);
    } else if (one_in(2)) {
      while (extent & (extent - 1)) extent &= extent - 1;
      if (extent > 2 && one_in(3)) extent += random_between(-1, 1);
    }
    shape.at[order.at[i]] = extent < max_count ? extent : max_count;
    max_count /= shape.at[order.at[i]];
  }
  return shape;
}

/* Gaps stop once the view spans this many times its elements, so that high ranks stay small. */
enum { MAX_SPREAD = 4 };

/* Sets positive strides and returns the bytes spanned, which the last element ends. */
static int64_t random_strides(int64_t *strides, pit_dims shape, int64_t element_bytes,
                              int64_t unit_bytes) {
  bool permuted = one_in(2), padded = one_in(2), stepped = one_in(5);
  pit_dims order = random_permutation(shape.rank);
  int64_t next = element_bytes, payload = element_bytes, span = element_bytes;
  for (int i = shape.rank - 1; i >= 0; i--) {
    int axis = permuted ? (int)order.at[i] : i;
    if (next <= MAX_SPREAD * payload) {
      if (stepped && one_in(2)) next *= random_between(2, 3);
      if (padded && i < shape.rank - 1 && one_in(2))
        next = one_in(2) ? (next + 15) / 16 * 16 : next + unit_bytes * random_between(1, 5);
    }
    strides[axis] = next;
    if (shape.at[axis] == 0) continue;
    span += (shape.at[axis] - 1) * next;
    next *= shape.at[axis];
    payload *= shape.at[axis];
  }
  return span;
}

pit_array random_view(watched *memory, pit_space space, pit_dtype dtype, pit_dims shape) {
  int64_t element_bytes = PIT_DTYPE_BYTES(dtype), strides[PIT_MAX_RANK] = {0};
  int64_t unit_bytes = one_in(6) ? 1 : element_bytes;
  int64_t span = random_strides(strides, shape, element_bytes, unit_bytes);
  int64_t offset = one_in(2) ? 0 : unit_bytes * random_between(1, 17);
  *memory = watch_new(space, offset + span + (one_in(2) ? 0 : random_between(1, 40)));
  bool reversed = one_in(4);
  for (int axis = 0; axis < shape.rank; axis++) {
    if (shape.at[axis] == 1 && one_in(2)) strides[axis] = unit_bytes * random_between(-99, 99);
    if (shape.at[axis] > 1 && reversed && one_in(2)) {
      offset += (shape.at[axis] - 1) * strides[axis];
      strides[axis] = -strides[axis];
    }
  }
  pit_array view;
  ASSERT_OK(pit_wrap(&view, memory->data + offset, space, dtype, shape, strides));
  return view;
}
