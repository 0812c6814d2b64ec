#include "descriptors.h"

enum { SMALL_CELLS = 1 << 13 };

static const uint8_t *next_byte, *end_byte;

void begin_input(const uint8_t *bytes, size_t size_bytes) {
  next_byte = bytes;
  end_byte = bytes + size_bytes;
}

int take_below(int count) { return next_byte < end_byte ? *next_byte++ % count : 0; }

/* Mostly `usual`; else a number of either sign at or beside any power of two. */
static int64_t or_wild(int64_t usual) {
  if (take_below(64) < 63) return usual;
  const uint64_t size = ((uint64_t)1 << take_below(64)) + (uint64_t)(take_below(3) - 1);
  return (int64_t)(take_below(4) == 3 ? 0 - size : size);
}

pit_dtype take_dtype(void) {
  const int choice = take_below(COUNT_OF(numeric_dtypes) + 2);
  if (choice < COUNT_OF(numeric_dtypes)) return numeric_dtypes[choice];
  const int64_t size_bytes = or_wild(1 + take_below(50));
  return PIT_OPAQUE(size_bytes);
}

static pit_dims take_dims(int rank, int least, int count) {
  pit_dims dims = {.rank = rank};
  for (int axis = 0; axis < rank; axis++) dims.at[axis] = or_wild(least + take_below(count));
  return dims;
}

pit_dims take_shape(void) {
  const int rank = take_below(8) == 7 ? take_below(PIT_MAX_RANK + 1) : take_below(5);
  return take_dims(rank, take_below(16) < 15,
                   rank > 4 ? 2 : 256 >> (rank < 4 ? 2 * rank - !!rank : 5));
}

static pit_dims take_permutation(int rank) {
  pit_dims axes = {.rank = rank};
  for (int axis = 0; axis < rank; axis++) {
    const int other = axis - take_below(axis + 1);
    axes.at[axis] = axes.at[other];
    axes.at[other] = axis;
  }
  return axes;
}

/* Unsigned, since wild numbers overflow. */
bool take_array(pit_array *out, const watched *memory, pit_dtype dtype, pit_dims shape) {
  const pit_dims order = take_permutation(shape.rank);
  int64_t stride_bytes[PIT_MAX_RANK];
  uint64_t step = (uint64_t)PIT_DTYPE_BYTES(dtype), offset = (uint64_t)take_below(256);
  if (take_below(4) < 3) offset *= 16;
  for (int place = shape.rank - 1; place >= 0; place--) {
    const int64_t axis = order.at[place];
    const int form = take_below(16);
    if (form == 11) step *= 2;
    if (form == 12) step = (step + 15) / 16 * 16;
    if (form == 13) step += (uint64_t)(take_below(33) - 16);
    stride_bytes[axis] =
        form == 14 ? or_wild(take_below(256)) : (int64_t)(form == 15 ? 0 - step : step);
    if (form == 15) offset += step * ((uint64_t)shape.at[axis] - 1);
    step *= (uint64_t)shape.at[axis];
  }
  char *data = memory->data + offset % (uint64_t)memory->size_bytes;
  if (!accepted(pit_wrap(out, data, PIT_HOST, dtype, shape, stride_bytes))) return false;
  out->space = memory->space; /* pit_wrap would refuse an array that leaves the memory. */
  return true;
}

typedef struct {
  int64_t low, high, cells;
} footprint;

static footprint footprint_of(const pit_array *array) {
  const int64_t start = (int64_t)(intptr_t)array->data;
  footprint found = {start, start + PIT_DTYPE_BYTES(array->dtype), 1};
  for (int axis = 0; axis < array->shape.rank; axis++) {
    const int64_t halo = array->halo[axis], stride = array->stride_bytes[axis];
    const int64_t last = array->shape.at[axis] + halo - 1;
    found.cells *= last + halo + 1;
    if (found.cells == 0) break;
    found.low += (stride < 0 ? last : -halo) * stride;
    found.high += (stride < 0 ? -halo : last) * stride;
  }
  return found;
}

bool is_small(const pit_array *array, const watched *memory) {
  const footprint found = footprint_of(array);
  const int64_t start = (int64_t)(intptr_t)memory->data;
  return found.cells <= SMALL_CELLS && found.low >= start &&
         found.high <= start + memory->size_bytes;
}

static pit_status take_slice(pit_array *array, int axis) {
  const pit_dims range = take_dims(3, -2, 12);
  return pit_slice(array, array, axis, range.at[0], range.at[1], range.at[2]);
}

static pit_status take_view(pit_array *array) {
  const int rank = array->shape.rank, axis = (int)or_wild(take_below(rank > 0 ? rank : 1));
  const int choice = take_below(12);
  const int64_t number = or_wild(take_below(9) - 1);
  const pit_dims start = choice == 0 ? take_dims(rank, -1, 4) : PIT_SCALAR;
  switch (choice) {
  case 0: return pit_box(array, array, start, take_dims(rank, 0, 12));
  case 1: return take_slice(array, axis);
  case 2: return pit_select(array, array, axis, number);
  case 3: return pit_permute(array, array, take_permutation(rank));
  case 4: return pit_flip(array, array, axis);
  case 5: return pit_reshape(array, array, take_shape());
  case 6: return pit_broadcast(array, array, take_shape());
  case 7: return pit_with_halo(array, array);
  case 8: return pit_member(array, array, number, take_dtype());
  case 9: return pit_reinterpret(array, array, take_dtype());
  default: return pit_interior(array, array, take_dims(rank, 0, 3));
  }
}

void take_views(pit_array *array) {
  for (int left = take_below(4); left > 0; left--) {
    const pit_array before = *array;
    if (!accepted(take_view(array))) {
      ASSERT(array->data == before.data && array->shape.rank == before.shape.rank);
      ASSERT(!memcmp(array->shape.at, before.shape.at, sizeof before.shape.at));
      continue;
    }
    const footprint whole = footprint_of(&before), part = footprint_of(array);
    ASSERT(part.cells == 0 ||
           (whole.cells > 0 && part.low >= whole.low && part.high <= whole.high));
  }
}
