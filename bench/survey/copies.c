/* Copies, conversions, overlap, fills, and lists of copies. */
#include "survey.h"

#include <math.h>

/* How a source differs from a dense array. */
typedef enum {
  AS_IS,
  INNER,
  REVERSED_AXES,
  FLIPPED_X,
  FLIPPED_Y,
  LATER_X,
  ALTERNATE_X,
  FOUR_TIMES,
  ROW,
  COLUMN
} twist;

typedef struct {
  pit_dtype to, from;
  int rank;
  twist twist;
  int64_t last_extent; /* Default: like the others. */
} copy_details;

static int64_t payload_bytes(const pit_array *array) {
  return pit_count(array) * PIT_DTYPE_BYTES(array->dtype);
}

static pit_dims shape_for(const copy_details *how, int64_t size_bytes) {
  int64_t count = size_bytes / PIT_DTYPE_BYTES(how->to > how->from ? how->to : how->from);
  if (how->last_extent == 0) return odd_shape(how->rank, count);
  pit_dims shape = odd_shape(how->rank - 1, count / how->last_extent);
  shape.at[shape.rank++] = how->last_extent;
  return shape;
}

static pit_array twisted(pit_array array, twist how) {
  int last = array.shape.rank - 1;
  pit_dims shape = array.shape, reversed = {.rank = shape.rank}, ones = reversed;
  for (int axis = 0; axis <= last; axis++) reversed.at[axis] = last - axis, ones.at[axis] = 1;
  switch (how) {
  case AS_IS: break;
  case INNER: PIT_CHECK(pit_interior(&array, &array, ones)); break;
  case REVERSED_AXES: PIT_CHECK(pit_permute(&array, &array, reversed)); break;
  case FLIPPED_X: PIT_CHECK(pit_flip(&array, &array, last)); break;
  case FLIPPED_Y: PIT_CHECK(pit_flip(&array, &array, 0)); break;
  case LATER_X: PIT_CHECK(pit_slice(&array, &array, last, 1, shape.at[last], 1)); break;
  case ALTERNATE_X: PIT_CHECK(pit_slice(&array, &array, last, 0, shape.at[last], 2)); break;
  case FOUR_TIMES:
    PIT_CHECK(pit_slice(&array, &array, 0, 0, (shape.at[0] + 3) / 4, 1));
    PIT_CHECK(pit_broadcast(&array, &array, PIT_DIMS(4, array.shape.at[0], shape.at[1])));
    break;
  case ROW:
  case COLUMN:
    PIT_CHECK(pit_slice(&array, &array, how == ROW ? 0 : last, 0, 1, 1));
    PIT_CHECK(pit_broadcast(&array, &array, shape));
  }
  return array;
}

static void time_copy(setting *at, const pit_array *dst, const pit_array *src, int64_t src_bytes) {
  expect_copy(dst, src);
  TIME (at, traffic_of(at, payload_bytes(dst), src_bytes))
    PIT_CHECK(pit_copy(dst, src, at->stream));
}

/* From a view of a dense array, into an array with the default pitch. */
static void copy(setting *at, const void *details) {
  const copy_details *how = details;
  pit_array whole = dense_operand(at, SOURCE, how->from, shape_for(how, at->size_bytes));
  pit_array src = twisted(whole, how->twist),
            dst = operand_of(at, TARGET, how->to, src.shape, NULL);
  /* Memory reads the elements that are skipped, but a broadcast one only once. */
  int64_t src_bytes =
      payload_bytes(how->twist == ALTERNATE_X && at->to == at->from ? &whole : &src);
  if (how->twist == FOUR_TIMES) src_bytes /= 4;
  time_copy(at, &dst, &src, how->twist == ROW || how->twist == COLUMN ? 0 : src_bytes);
  if (how->rank == 1 && how->to == how->from && how->twist == AS_IS && at->size_bytes < GB &&
      (on_gpu(at->to) || on_gpu(at->from)))
    TIME_PEER (at, "cudaMemcpy") {
      raw_copy(&dst, &src, payload_bytes(&dst), at->stream);
      if (at->to == PIT_HOST) PIT_CHECK(pit_sync(at->stream));
    }
}

/* Within one square: `INNER` shifts it along the diagonal. */
static void overlap(setting *at, const void *details) {
  const copy_details *how = details;
  int64_t side = lround(sqrt((double)at->size_bytes / (double)PIT_DTYPE_BYTES(how->to))) | 1;
  pit_array dst = dense_operand(at, TARGET, how->to, PIT_DIMS(side, side));
  pit_array pattern = arena_of(at->from, SOURCE, payload_bytes(&dst));
  raw_copy(&dst, &pattern, payload_bytes(&dst), NULL);
  pit_array src = twisted(dst, how->twist);
  PIT_CHECK(pit_box(&dst, &dst, PIT_DIMS(0, 0), src.shape));
  time_copy(at, &dst, &src, payload_bytes(&src));
}

static void fill(setting *at, const void *details) {
  const copy_details *how = details;
  static const float zero[] = {0}, others[] = {1.5F, 2.5F, 3.5F};
  const float *value = how->rank == 1 ? zero : others; /* The peer can only repeat one byte. */
  pit_array src,
      dst = twisted(operand_of(at, TARGET, how->to, shape_for(how, at->size_bytes), NULL),
                    how->twist);
  PIT_CHECK(pit_wrap_const(&src, value, PIT_HOST, how->from, PIT_SCALAR, NULL));
  PIT_CHECK(pit_broadcast(&src, &src, dst.shape));
  expect_copy(&dst, &src);
  TIME (at, payload_bytes(&dst)) PIT_CHECK(pit_fill(&dst, how->from, value, at->stream));
  if (value == zero)
    TIME_PEER (at, "memset") raw_clear(&dst, payload_bytes(&dst), at->stream);
  if (value == zero && at->to == PIT_PINNED)
    TIME_PEER (at, CAREFUL) {
      raw_wait(at->stream);
      raw_clear(&dst, payload_bytes(&dst), at->stream);
    }
}

typedef struct {
  copy_details each;
  int64_t piece_bytes;
  bool shuffled, planned;
} many_details;

static void many(setting *at, const void *details) {
  const many_details *how = details;
  int64_t count = at->size_bytes / how->piece_bytes;
  if (count < 2) return;
  pit_array *dst = list_of(2 * count, sizeof *dst), *src = dst + count;
  int64_t *order = shuffled(count, how->shuffled ? count : 1);
  for (int64_t i = 0; i < count; i++) {
    pit_dims shape = shape_for(&how->each, how->piece_bytes);
    src[order[i]] = twisted(dense_operand(at, SOURCE, how->each.from, shape), how->each.twist);
    dst[order[i]] = operand_of(at, TARGET, how->each.to, src[order[i]].shape, NULL);
  }
  int64_t traffic_bytes = count * traffic_of(at, payload_bytes(dst), payload_bytes(src));
  expect_copy(&dst[count / 2], &src[count / 2]);
  pit_plan *plan = NULL;
  if (how->planned) PIT_CHECK(pit_plan_create(&plan, dst, src, count));
  TIME (at, traffic_bytes)
    PIT_CHECK(plan ? pit_plan_run(plan, at->stream) : pit_copy_many(dst, src, count, at->stream));
  /* To convert, the peer would move all of each source, and then launch a kernel too. */
  const pit_array unconverted = arena_of(at->to, TARGET, payload_bytes(src));
  if (how->piece_bytes < 100 * KB && at->size_bytes < 100 * MB && on_gpu(at->to))
    TIME_PEER (at, "cudaMemcpy each")
      for (int64_t i = 0; i < count; i++)
        raw_copy(dst->dtype == src->dtype ? &dst[i] : &unconverted, &src[i], payload_bytes(src),
                 at->stream);
  at->name = "many of 8 KB, planning";
  if (plan)
    TIME (at, 0) {
      pit_plan_destroy(plan);
      PIT_CHECK(pit_plan_create(&plan, dst, src, count));
    }
  pit_plan_destroy(plan);
  free(order);
  free(dst);
}

#define HOW(to, from, rank, twist, last)                                                           \
  &(const copy_details) { to, from, rank, twist, last }
#define MANY(to, twist, piece_bytes, ...)                                                          \
  &(const many_details) { {to, PIT_F32, 2, twist, 0}, piece_bytes, __VA_ARGS__ }

/* clang-format off */
const entry copy_entries[] = {
  {"copy, dense", copy, EVERY_ROUTE, 16 * GB, HOW(PIT_F32, PIT_F32, 1, AS_IS, 0)},
  {"copy, into pitched rows", copy, EVERY_ROUTE, GB, HOW(PIT_F32, PIT_F32, 2, AS_IS, 0)},
  {"copy, interior of u16", copy, USUAL, GB, HOW(PIT_U16, PIT_U16, 3, INNER, 0)},
  {"copy, narrow rows of 37", copy, USUAL, GB, HOW(PIT_F32, PIT_F32, 2, AS_IS, 37)},
  {"copy, rows reversed", copy, USUAL, GB, HOW(PIT_F64, PIT_F64, 2, FLIPPED_Y, 0)},
  {"copy, columns reversed", copy, USUAL, GB, HOW(PIT_F32, PIT_F32, 2, FLIPPED_X, 0)},
  {"copy, columns of u8 reversed", copy, WITHIN, GB, HOW(PIT_U8, PIT_U8, 2, FLIPPED_X, 0)},
  {"copy, every other column", copy, USUAL, GB, HOW(PIT_F32, PIT_F32, 2, ALTERNATE_X, 0)},
  {"copy, broadcast row", copy, WITHIN, GB, HOW(PIT_F32, PIT_F32, 2, ROW, 0)},
  {"copy, broadcast column", copy, WITHIN, GB, HOW(PIT_F32, PIT_F32, 2, COLUMN, 0)},
  {"copy, broadcast plane", copy, WITHIN, GB, HOW(PIT_F32, PIT_F32, 2, FOUR_TIMES, 0)},
  {"transpose f32", copy, EVERY_ROUTE, 16 * GB, HOW(PIT_F32, PIT_F32, 2, REVERSED_AXES, 0)},
  {"transpose u8", copy, USUAL, GB, HOW(PIT_U8, PIT_U8, 2, REVERSED_AXES, 0)},
  {"transpose 12 bytes", copy, WITHIN, GB, HOW(PIT_OPAQUE(12), PIT_OPAQUE(12), 2, REVERSED_AXES, 0)},
  {"transpose f64, rank 4", copy, USUAL, GB, HOW(PIT_F64, PIT_F64, 4, REVERSED_AXES, 0)},
  {"transpose i16, 7 planes", copy, USUAL, GB, HOW(PIT_I16, PIT_I16, 2, REVERSED_AXES, 7)},
  {"convert f32 to f16", copy, USUAL, GB, HOW(PIT_F16, PIT_F32, 2, AS_IS, 0)},
  {"convert f32 to f64", copy, USUAL | ON_MANAGED, GB, HOW(PIT_F64, PIT_F32, 3, INNER, 0)},
  {"convert u8 to f32", copy, USUAL, GB, HOW(PIT_F32, PIT_U8, 2, AS_IS, 0)},
  {"convert i32 to f64", copy, WITHIN, GB, HOW(PIT_F64, PIT_I32, 2, AS_IS, 0)},
  {"convert i64 to i16", copy, USUAL, GB, HOW(PIT_I16, PIT_I64, 2, AS_IS, 0)},
  {"convert i8 to i16", copy, WITHIN, GB, HOW(PIT_I16, PIT_I8, 2, AS_IS, 0)},
  {"convert u8 to bool", copy, WITHIN, GB, HOW(PIT_BOOL, PIT_U8, 1, AS_IS, 0)},
  {"convert bf16 to f16", copy, WITHIN, GB, HOW(PIT_F16, PIT_BF16, 2, AS_IS, 0)},
  {"convert f32 to u8", copy, WITHIN, GB, HOW(PIT_U8, PIT_F32, 2, AS_IS, 0)},
  {"convert f64 to f16", copy, WITHIN, GB, HOW(PIT_F16, PIT_F64, 2, AS_IS, 0)},
  {"convert f64 to u32", copy, WITHIN, GB, HOW(PIT_U32, PIT_F64, 2, AS_IS, 0)},
  {"convert f32 to c64", copy, WITHIN, GB, HOW(PIT_C64, PIT_F32, 2, AS_IS, 0)},
  {"convert c128 to c64", copy, WITHIN, GB, HOW(PIT_C64, PIT_C128, 2, AS_IS, 0)},
  {"transpose f64 to f32", copy, USUAL, GB, HOW(PIT_F32, PIT_F64, 2, REVERSED_AXES, 0)},
  {"transpose f32 to bf16", copy, WITHIN, GB, HOW(PIT_BF16, PIT_F32, 3, REVERSED_AXES, 0)},
  {"transpose c128 to c64", copy, WITHIN, GB, HOW(PIT_C64, PIT_C128, 3, REVERSED_AXES, 0)},
  {"transpose i32 to f64", copy, WITHIN, GB, HOW(PIT_F64, PIT_I32, 2, REVERSED_AXES, 0)},
  {"transpose u8 to f32, 3 planes", copy, USUAL, GB, HOW(PIT_F32, PIT_U8, 2, REVERSED_AXES, 3)},
  {"overlap, shift", overlap, EACH_SPACE, 16 * GB, HOW(PIT_F32, PIT_F32, 2, INNER, 0)},
  {"overlap, shift along rows", overlap, WITHIN, GB, HOW(PIT_F32, PIT_F32, 2, LATER_X, 0)},
  {"overlap, rows reversed", overlap, WITHIN, GB, HOW(PIT_F32, PIT_F32, 2, FLIPPED_Y, 0)},
  {"overlap, transpose", overlap, WITHIN, GB, HOW(PIT_F64, PIT_F64, 2, REVERSED_AXES, 0)},
  {"overlap, transpose f32", overlap, WITHIN, GB, HOW(PIT_F32, PIT_F32, 2, REVERSED_AXES, 0)},
  {"overlap, transpose u8", overlap, WITHIN, GB, HOW(PIT_U8, PIT_U8, 2, REVERSED_AXES, 0)},
  {"overlap, shift along rows of c128", overlap, WITHIN, GB, HOW(PIT_C128, PIT_C128, 2, LATER_X, 0)},
  {"fill, dense", fill, EACH_SPACE, 16 * GB, HOW(PIT_F32, PIT_F32, 1, AS_IS, 0)},
  {"fill, pitched f64", fill, WITHIN, GB, HOW(PIT_F64, PIT_F32, 2, AS_IS, 0)},
  {"fill, interior of u8", fill, WITHIN, GB, HOW(PIT_U8, PIT_F32, 2, INNER, 0)},
  {"fill, 12 bytes", fill, WITHIN, GB, HOW(PIT_OPAQUE(12), PIT_OPAQUE(12), 2, AS_IS, 0)},
  {"many of 8 KB", many, USUAL, GB, MANY(PIT_F32, AS_IS, 8 * KB, false, false)},
  {"many of 8 KB, shuffled", many, USUAL, GB, MANY(PIT_F32, AS_IS, 8 * KB, true, false)},
  {"many of 8 KB, planned", many, WITHIN, GB, MANY(PIT_F32, AS_IS, 8 * KB, false, true)},
  {"many of 32 KB, to f16", many, WITHIN | UP, GB, MANY(PIT_F16, AS_IS, 32 * KB, false, false)},
  {"many of 2 MB", many, USUAL, GB, MANY(PIT_F32, AS_IS, 2 * MB, false, false)},
  {"many transposes of 200 KB", many, WITHIN, GB, MANY(PIT_F32, REVERSED_AXES, 200 * KB, false, false)},
  {"many transposes of 4 MB", many, WITHIN, GB, MANY(PIT_F32, REVERSED_AXES, 4 * MB, false, false)},
  {0},
};
/* clang-format on */
