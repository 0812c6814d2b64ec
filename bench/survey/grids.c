/* Halos and reductions. */
#include "survey.h"

enum { FACES = 6 };

/* A volume with a halo of 2, all of which holds the pattern. */
static pit_array make_grid(const setting *at, role side) {
  pit_dims shape = odd_shape(3, at->size_bytes / (int64_t)sizeof(double));
  return operand_of(at, side, PIT_F64, shape, &(pit_alloc_options){.halo = PIT_DIMS(2, 2, 2)});
}

static int64_t halo_traffic_bytes(const pit_array *grid) {
  pit_array whole;
  PIT_CHECK(pit_with_halo(&whole, grid));
  return 2 * (pit_count(&whole) - pit_count(grid)) * (int64_t)sizeof(double);
}

static void fill_halo(setting *at, const void *details) {
  pit_boundary boundary = *(const pit_boundary *)details;
  pit_array grid = make_grid(at, TARGET), ghosts, edges;
  PIT_CHECK(pit_halo_ghosts(&ghosts, &grid, PIT_DIMS(0, 0, -1)));
  PIT_CHECK(pit_halo_edges(&edges, &grid, PIT_DIMS(0, 0, boundary == PIT_PERIODIC ? 1 : -1)));
  if (boundary == PIT_MIRROR) PIT_CHECK(pit_flip(&edges, &edges, 2));
  expect_copy(&ghosts, &edges);
  TIME (at, halo_traffic_bytes(&grid)) PIT_CHECK(pit_halo_fill(&grid, boundary, at->stream));
}

/* A channel: an inlet, an outlet and two walls, and periodic along the pitch. */
static void fill_sides(setting *at, const void *details) {
  (void)details;
  const pit_halo_rules rules = {
      .low = {{PIT_CONSTANT, PIT_F64, &(double){1.5}},
              {.boundary = PIT_MIRROR},
              {.boundary = PIT_PERIODIC}},
      .high = {{.boundary = PIT_CLAMP}, {.boundary = PIT_REFLECT}, {.boundary = PIT_PERIODIC}}};
  pit_array grid = make_grid(at, TARGET), inlet, value;
  PIT_CHECK(pit_halo_ghosts(&inlet, &grid, PIT_DIMS(-1, 0, 1)));
  PIT_CHECK(pit_wrap_const(&value, rules.low->value, PIT_HOST, PIT_F64, PIT_SCALAR, NULL));
  PIT_CHECK(pit_broadcast(&value, &value, inlet.shape));
  expect_copy(&inlet, &value);
  TIME (at, halo_traffic_bytes(&grid)) PIT_CHECK(pit_halo_fill_sides(&grid, &rules, at->stream));
}

static void move_faces(setting *at, const void *details) {
  bool packs = *(const bool *)details;
  pit_halo_region faces[FACES] = {0};
  for (int face = 0; face < FACES; face++) {
    faces[face].direction.rank = 3;
    faces[face].direction.at[2 - face / 2] = face % 2 ? PIT_SIDE_HIGH : PIT_SIDE_LOW;
  }
  pit_array grid = make_grid(at, packs ? SOURCE : TARGET), cells, packed;
  int64_t count;
  PIT_CHECK(pit_halo_packed_count(&count, &grid, faces, FACES));
  pit_array buffer = dense_operand(at, packs ? TARGET : SOURCE, PIT_F64, PIT_DIMS(count));
  PIT_CHECK((packs ? pit_halo_edges : pit_halo_ghosts)(&cells, &grid, faces->direction));
  PIT_CHECK(pit_slice(&packed, &buffer, 0, 0, pit_count(&cells), 1));
  PIT_CHECK(pit_reshape(&packed, &packed, cells.shape));
  expect_copy(packs ? &packed : &cells, packs ? &cells : &packed);
  int64_t size_bytes = count * (int64_t)sizeof(double);
  TIME (at, traffic_of(at, size_bytes, size_bytes))
    PIT_CHECK(packs ? pit_halo_pack(&buffer, &grid, faces, FACES, at->stream)
                    : pit_halo_unpack(&grid, &buffer, faces, FACES, at->stream));
}

enum { DOT = -1, MAX_DIFFERENCE = -2 };

typedef struct {
  pit_reduction reduction; /* or one of the two above */
  pit_dtype dtype;
  unsigned axes;       /* that are reduced, as bits */
  int64_t last_extent; /* of dense arrays. Default: like the others, with the usual pitch. */
} reduce_details;

/* One result's elements are ones, which gives every reduction a known value. */
static void reduce(setting *at, const void *details) {
  const reduce_details *how = details;
  bool has_two = how->reduction < 0;
  const int64_t count = at->size_bytes / PIT_DTYPE_BYTES(how->dtype);
  pit_dims shape = odd_shape(3, count);
  pit_alloc_options options = {0};
  if (how->last_extent > 0) {
    shape = odd_shape(2, count / how->last_extent);
    shape.at[shape.rank++] = how->last_extent;
    options.pitch = PIT_PITCH_DENSE;
  }
  pit_dims kept = shape;
  pit_dims ones_shape = PIT_DIMS(1, 1, 1), origin = PIT_DIMS(0, 0, 0);
  for (int axis = 0; axis < 3; axis++)
    if (how->axes >> axis & 1) kept.at[axis] = 1, ones_shape.at[axis] = shape.at[axis];
  pit_array b = operand_of(at, SOURCE, how->dtype, shape, &options), ones, first;
  pit_array a = operand_of(at, TARGET, how->dtype, shape, &options);
  pit_array dst = dense_operand(at, TARGET, PIT_F64, kept);
  PIT_CHECK(pit_copy(&a, &b, NULL));
  PIT_CHECK(pit_box(&ones, &a, origin, ones_shape));
  if (!has_two) PIT_CHECK(pit_fill(&ones, PIT_I32, &(int32_t){1}, NULL));
  if (how->reduction == DOT) PIT_CHECK(pit_fill(&ones, PIT_I32, &(int32_t){0}, NULL));
  bool sums = how->reduction == PIT_SUM || how->reduction == PIT_SUM_SQUARES;
  PIT_CHECK(pit_box(&first, &dst, origin, PIT_DIMS(1, 1, 1)));
  expect_value(&first, &(double){sums ? (double)pit_count(&ones) : !has_two});
  TIME (at, (1 + has_two) * pit_count(&a) * PIT_DTYPE_BYTES(a.dtype) + 8 * pit_count(&dst))
    PIT_CHECK(how->reduction == DOT ? pit_dot(&dst, &a, &b, at->stream)
              : has_two             ? pit_max_difference(&dst, &a, &b, at->stream)
                                    : pit_reduce(&dst, &a, how->reduction, at->stream));
}

#define REDUCE(reduction, dtype, axes)                                                             \
  &(const reduce_details) { reduction, dtype, axes, 0 }
#define REDUCE_SHORT(reduction, dtype, axes, last_extent)                                          \
  &(const reduce_details) { reduction, dtype, axes, last_extent }

/* clang-format off */
const entry grid_entries[] = {
  {"halo, periodic", fill_halo, EACH_SPACE, 16 * GB, &(const pit_boundary){PIT_PERIODIC}},
  {"halo, mirror", fill_halo, WITHIN, GB, &(const pit_boundary){PIT_MIRROR}},
  {"halo, a rule for each side", fill_sides, WITHIN, GB, NULL},
  {"halo, pack", move_faces, WITHIN | DOWN | PINNED_DOWN, GB, &(const bool){true}},
  {"halo, unpack", move_faces, WITHIN | UP | PINNED_UP, GB, &(const bool){false}},
  {"reduce, sum of f32", reduce, EACH_SPACE, 16 * GB, REDUCE(PIT_SUM, PIT_F32, 7)},
  {"reduce, sum of f64 along z", reduce, WITHIN, GB, REDUCE(PIT_SUM, PIT_F64, 1)},
  {"reduce, sum of i16 along x", reduce, WITHIN, GB, REDUCE(PIT_SUM, PIT_I16, 4)},
  {"reduce, min of u8 along y", reduce, WITHIN, GB, REDUCE(PIT_MIN, PIT_U8, 2)},
  {"reduce, max of f16 along z and x", reduce, WITHIN, GB, REDUCE(PIT_MAX, PIT_F16, 5)},
  {"reduce, max abs of c64", reduce, WITHIN, GB, REDUCE(PIT_MAX_ABS, PIT_C64, 7)},
  {"reduce, squares of i32", reduce, WITHIN, GB, REDUCE(PIT_SUM_SQUARES, PIT_I32, 6)},
  {"reduce, sum of 3 components of f32", reduce, WITHIN, GB, REDUCE_SHORT(PIT_SUM, PIT_F32, 3, 3)},
  {"reduce, max of 3 colours of u8", reduce, WITHIN, GB, REDUCE_SHORT(PIT_MAX, PIT_U8, 3, 3)},
  {"reduce, sum within rows of 15 u8", reduce, WITHIN, GB, REDUCE_SHORT(PIT_SUM, PIT_U8, 4, 15)},
  {"reduce, dot of f32", reduce, WITHIN, GB, REDUCE(DOT, PIT_F32, 7)},
  {"reduce, max difference of f64", reduce, WITHIN, GB, REDUCE(MAX_DIFFERENCE, PIT_F64, 7)},
  {0},
};
/* clang-format on */
