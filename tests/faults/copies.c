/* Tours of copies, fills, halos and reductions. */
#include "tour.h"

static void copy(const setting *at, const sample *to, pit_array dst, const sample *from,
                 pit_array src) {
  expect_sample(to, dst, from, src);
  WRITE(&to->array, pit_copy(&dst, &src, at->stream));
  check_sample(at, to);
}

TOUR(copies, ORDINARY) {
  sample here = new_sample(at->space, PIT_F64, PIT_DIMS(30, 30), NULL);
  sample there = other_sample(at, PIT_F32, here.array.shape);
  sample alike = other_sample(at, PIT_F64, PIT_DIMS(30));
  char text[PIT_TEXT_BYTES];
  CALL(pit_explain_copy(text, sizeof text, &here.array, &there.array));
  copy(at, &here, here.array, &there, transposed(there.array));
  copy(at, &here, here.array, &here, transposed(here.array));
  copy(at, &there, flipped(there.array, 0), &here, here.array);
  copy(at, &here, selected(here.array, 0, 3), &alike, alike.array);
  copy(at, &alike, alike.array, &here, selected(here.array, 0, 7));
  release_sample(&here);
  release_sample(&there);
  release_sample(&alike);
}

/* The first copy changes its own source, so it could not be made again after the next one fails. */
TOUR(lists_of_copies, ORDINARY) {
  sample here = new_sample(at->space, PIT_I32, PIT_DIMS(4, 200), NULL);
  sample there = other_sample(at, PIT_I16, here.array.shape);
  pit_array dst[] = {here.array, selected(here.array, 0, 1), selected(here.array, 0, 2)};
  pit_array src[] = {flipped(here.array, 1), selected(there.array, 0, 0),
                     selected(there.array, 0, 3)};
  pit_plan *plan = NULL;
  MAKE(plan, pit_plan_create(&plan, dst, src, 3));
  WRITE(&here.array, pit_copy_many(dst, src, 3, at->stream));
  WRITE(&here.array, pit_plan_run(plan, at->stream));
  for (int i = 0; i < 6; i++) expect_sample(&here, dst[i % 3], i % 3 ? &there : &here, src[i % 3]);
  check_sample(at, &here);
  RELEASE((pit_plan_destroy(plan), PIT_OK));
  release_sample(&here);
  release_sample(&there);
}

TOUR(fills, ORDINARY) {
  char value[1000];
  random_bytes(value, sizeof value);
  sample here = new_sample(at->space, PIT_OPAQUE(sizeof value), PIT_DIMS(2, 3), NULL);
  pit_array twin = expected_view(&here.memory, &here.array);
  naive_fill(&twin, twin.dtype, value);
  WRITE(&here.array, pit_fill(&here.array, twin.dtype, value, at->stream));
  check_sample(at, &here);
  release_sample(&here);
}

static void expect_plane(const sample *grid, int axis, int64_t to, int64_t from) {
  expect_sample(grid, selected(grid->array, axis, to), grid, selected(grid->array, axis, from));
}

static void exchange_faces(const setting *at, const sample *grid) {
  const pit_halo_region regions[] = {{.direction = PIT_DIMS(-1, 0)}, {.direction = PIT_DIMS(0, 1)}};
  int64_t count = 0;
  MAKE(count, pit_halo_packed_count(&count, &grid->array, regions, 2));
  sample buffer = other_sample(at, grid->array.dtype, PIT_DIMS(count));
  WRITE(&buffer.array, pit_halo_pack(&buffer.array, &grid->array, regions, 2, at->stream));
  WRITE(&grid->array, pit_halo_unpack(&grid->array, &buffer.array, regions, 2, at->stream));
  for (int i = 0; i < 2; i++) {
    pit_array ghosts = {0}, edges = {0};
    MAKE(ghosts, pit_halo_ghosts(&ghosts, &grid->array, regions[i].direction));
    MAKE(edges, pit_halo_edges(&edges, &grid->array, regions[i].direction));
    expect_sample(grid, ghosts, grid, edges);
  }
  check_sample(at, grid);
  release_sample(&buffer);
}

static void fill_halos(const setting *at, pit_dtype dtype) {
  sample grid =
      new_sample(at->space, dtype, PIT_DIMS(3, 4), &(pit_alloc_options){.halo = PIT_DIMS(1, 1)});
  sample whole = grid;
  ASSERT_OK(pit_with_halo(&whole.array, &grid.array));
  WRITE(&grid.array, pit_halo_fill(&grid.array, PIT_PERIODIC, at->stream));
  for (int axis = 0; axis < 2; axis++) {
    expect_plane(&whole, axis, 0, grid.array.shape.at[axis]);
    expect_plane(&whole, axis, grid.array.shape.at[axis] + 1, 1);
  }
  pit_halo_rules rules = {.high = {{.boundary = PIT_CONSTANT}}};
  pit_array last_row = expected_view(&grid.memory, &whole.array);
  last_row = selected(last_row, 0, 4);
  FOR_INDICES (index, last_row.shape)
    memset(naive_address(&last_row, &index), 0, (size_t)PIT_DTYPE_BYTES(dtype));
  WRITE(&grid.array, pit_halo_fill_sides(&grid.array, &rules, at->stream));
  exchange_faces(at, &grid);
  release_sample(&grid);
}

TOUR(halos, ORDINARY) { fill_halos(at, PIT_F32); }
TOUR(halos_of_structs, ORDINARY) { fill_halos(at, PIT_OPAQUE(300)); }

static void reduce_columns(const setting *at, int64_t rows) {
  sample here = new_sample(at->space, PIT_I16, PIT_DIMS(rows, 2), NULL);
  sample there = other_sample(at, PIT_I16, here.array.shape);
  sample results = other_sample(at, PIT_I64, PIT_DIMS(3, 1, 2));
  pit_array a = expected_view(&here.memory, &here.array), dst[3];
  pit_array b = expected_view(&there.memory, &there.array);
  int64_t expected[3][2] = {{0}};
  FOR_INDICES (index, a.shape) {
    int64_t x = *(int16_t *)naive_address(&a, &index), y = *(int16_t *)naive_address(&b, &index);
    expected[0][index.at[1]] += x;
    expected[1][index.at[1]] += x * y;
    if (llabs(x - y) > expected[2][index.at[1]]) expected[2][index.at[1]] = llabs(x - y);
  }
  pit_array twin = expected_view(&results.memory, &results.array);
  FOR_INDICES (i, twin.shape) *(int64_t *)naive_address(&twin, &i) = expected[i.at[0]][i.at[2]];
  for (int i = 0; i < 3; i++) dst[i] = selected(results.array, 0, i);
  WRITE(&dst[0], pit_reduce(&dst[0], &here.array, PIT_SUM, at->stream));
  WRITE(&dst[1], pit_dot(&dst[1], &here.array, &there.array, at->stream));
  WRITE(&dst[2], pit_max_difference(&dst[2], &here.array, &there.array, at->stream));
  check_sample(at, &results);
  release_sample(&here);
  release_sample(&there);
  release_sample(&results);
}

TOUR(reductions, ORDINARY) { reduce_columns(at, 500); }
TOUR(large_reductions, LARGE) { reduce_columns(at, 150000); }

TOUR(large_copies, LARGE) {
  sample here = new_sample(at->space, PIT_OPAQUE(48), PIT_DIMS(150, 160), NULL);
  sample there = other_sample(at, here.array.dtype, PIT_DIMS(160, 150));
  CALL(pit_set_threads(4));
  ASSERT_EQ(pit_get_threads(), 4);
  copy(at, &here, here.array, &there, transposed(there.array));
  copy(at, &there, flipped(there.array, 1), &here, transposed(here.array));
  release_sample(&here);
  release_sample(&there);
}

TOUR(cuda_arrays, NEEDS_GPU) {
  sample here = new_sample(at->space, PIT_I32, PIT_DIMS(9, 128), NULL);
  sample there = other_sample(at, PIT_I16, here.array.shape);
  pit_array pitched = allocated(PIT_DEVICE, PIT_F32, here.array.shape,
                                &(pit_alloc_options){.alignment_bytes = 512});
  pit_cuda_array texels = {0};
  pit_texture over_texels = {0}, over_rows = {0};
  MAKE(texels, pit_cuda_array_alloc(&texels, PIT_ARRAY_2D, PIT_I32, here.array.shape));
  MAKE(over_texels, pit_texture_over_cuda_array(&over_texels, &texels, NULL));
  MAKE(over_rows, pit_texture_over(&over_rows, &pitched, NULL));
  CALL(pit_copy_to_cuda_array(&texels, &there.array, at->stream));
  WRITE(&here.array, pit_copy_from_cuda_array(&here.array, &texels, at->stream));
  expect_sample(&here, here.array, &there, there.array);
  check_sample(at, &here);
  RELEASE(pit_texture_free(&over_texels));
  RELEASE(pit_texture_free(&over_rows));
  RELEASE(pit_cuda_array_free(&texels));
  RELEASE(pit_free(&pitched));
  release_sample(&here);
  release_sample(&there);
}
