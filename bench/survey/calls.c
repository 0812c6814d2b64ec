/* Calls that move no data: views, binding, inspection, and the other interfaces. */
#include "survey.h"
#ifdef BENCH_HAVE_DLPACK
#include <ndpitch/dlpack.h>
#endif

/* With one live array for each 4 KB. */
static void inspect_many(setting *at, const void *details) {
  (void)details;
  int64_t count = at->size_bytes / (4 * KB) + 1;
  pit_array *arrays = list_of(count, sizeof *arrays), table = {0};
  TIME (at, 0)
    for (int64_t i = 0; i < count; i++) {
      PIT_CHECK(pit_free(&arrays[i]));
      PIT_CHECK(pit_alloc(&arrays[i], PIT_HOST, PIT_F32, PIT_DIMS(3, 5), NULL));
    }
  char text[PIT_TEXT_BYTES];
  FILE *sink = fopen("/dev/null", "w");
  TIME_CALL(at, "describe an address", pit_describe_address(text, sizeof text, arrays->data));
  TIME_CALL(at, "report arrays", pit_report_arrays(sink));
  fclose(sink);
  const pit_f32_2d *views;
  at->name = "pointer table";
  TIME (at, 0) {
    PIT_CHECK(pit_free(&table));
    PIT_CHECK(PIT_POINTER_TABLE(&table, &views, PIT_HOST, arrays, count, NULL));
  }
  PIT_CHECK(pit_free(&table));
  for (int64_t i = 0; i < count; i++) PIT_CHECK(pit_free(&arrays[i]));
  free(arrays);
}

static void make_views(setting *at, const void *details) {
  (void)details;
  pit_array u = operand_of(at, TARGET, PIT_F32, PIT_DIMS(5, 7, 9),
                           &(pit_alloc_options){.halo = PIT_DIMS(1, 1, 1)});
  pit_array out;
  pit_f32_3d view;
  pit_loop3 cells;
  pit_layout layout;
  pit_dims extents;
  int64_t number;
  char text[PIT_TEXT_BYTES];
  TIME_CALL(at, "call wrap", pit_wrap(&out, u.data, u.space, u.dtype, u.shape, u.stride_bytes));
  TIME_CALL(at, "call layout_of", pit_layout_of(&layout, u.space, u.dtype, u.shape, NULL));
  TIME_CALL(at, "call box", pit_box(&out, &u, PIT_DIMS(1, 1, 1), PIT_DIMS(3, 4, 5)));
  TIME_CALL(at, "call slice", pit_slice(&out, &u, 1, 0, 7, 2));
  TIME_CALL(at, "call select", pit_select(&out, &u, 0, 2));
  TIME_CALL(at, "call permute", pit_permute(&out, &u, PIT_DIMS(2, 0, 1)));
  TIME_CALL(at, "call reshape", pit_reshape(&out, &u, PIT_DIMS(5, 7, 3, 3)));
  TIME_CALL(at, "call reinterpret", pit_reinterpret(&out, &u, PIT_U8));
  TIME_CALL(at, "call flip", pit_flip(&out, &u, 1));
  TIME_CALL(at, "call broadcast", pit_broadcast(&out, &u, PIT_DIMS(3, 5, 7, 9)));
  TIME_CALL(at, "call member", pit_member(&out, &u, 2, PIT_U16));
  TIME_CALL(at, "call with_halo", pit_with_halo(&out, &u));
  TIME_CALL(at, "call halo_ghosts", pit_halo_ghosts(&out, &u, PIT_DIMS(0, 1, -1)));
  TIME_CALL(at, "call PIT_BIND", PIT_BIND(&view, &u));
  TIME_CALL(at, "call loop_over", pit_loop3_over(&cells, u.shape));
  TIME_CALL(at, "call pitch_bytes", pit_pitch_bytes(&number, &u));
  TIME_CALL(at, "call fft_embed", pit_fft_embed(&extents, &u));
  TIME_CALL(at, "call describe", pit_describe(text, sizeof text, &u));
  pit_array v = operand_of(at, SOURCE, PIT_F32, u.shape, NULL);
  TIME_CALL(at, "call explain_copy", pit_explain_copy(text, sizeof text, &u, &v));
}

static pit_status copy_level(void *context, const pit_levels *levels, pit_stream stream) {
  (void)context;
  return pit_copy(&levels->level[PIT_NEXT], &levels->level[PIT_NOW], stream);
}

/* One step on small levels for each KB. */
static void replay_steps(setting *at, const void *details) {
  (void)details;
  pit_levels levels;
  int64_t steps = at->size_bytes / KB;
  PIT_CHECK(pit_levels_alloc(&levels, 3, at->to, PIT_F32, PIT_DIMS(31, 127), NULL));
  TIME (at, 0) PIT_CHECK(pit_levels_replay(&levels, copy_level, NULL, 0, steps, at->stream));
  TIME_PEER (at, "a loop")
    for (int64_t step = 0; step < steps; step++) {
      PIT_CHECK(copy_level(NULL, &levels, at->stream));
      PIT_CHECK(pit_levels_swap(&levels, at->stream));
    }
  PIT_CHECK(pit_levels_free(&levels));
}

static void make_texture(setting *at, const void *details) {
  (void)details;
  pit_array image = operand_of(at, SOURCE, PIT_F32, PIT_DIMS(5, 128), NULL);
  pit_texture texture;
  TIME (at, 0) {
    PIT_CHECK(pit_texture_over(&texture, &image, NULL));
    PIT_CHECK(pit_texture_free(&texture));
  }
}

#if defined(BENCH_HAVE_FORTRAN) || defined(BENCH_HAVE_DLPACK)
/* Copies between two dense matrices of 13 rows of 19 floats, wrapping them first. */
typedef void wrapped_copy(void *dst, void *src, pit_space space, pit_stream stream);

static void copy_in_c(void *dst, void *src, pit_space space, pit_stream stream) {
  pit_array to, from;
  PIT_CHECK(pit_wrap(&to, dst, space, PIT_F32, PIT_DIMS(13, 19), NULL));
  PIT_CHECK(pit_wrap(&from, src, space, PIT_F32, PIT_DIMS(13, 19), NULL));
  PIT_CHECK(pit_copy(&to, &from, stream));
}

#ifdef BENCH_HAVE_FORTRAN
wrapped_copy copy_in_fortran;
#endif

#ifdef BENCH_HAVE_DLPACK
static void copy_through_dlpack(void *dst, void *src, pit_space space, pit_stream stream) {
  DLTensor tensor = {dst,
                     {space == PIT_HOST ? kDLCPU : kDLCUDA, 0},
                     2,
                     {kDLFloat, 32, 1},
                     .shape = (int64_t[]){13, 19}};
  pit_array to, from;
  PIT_CHECK(pit_wrap_dltensor(&to, &tensor));
  tensor.data = src;
  PIT_CHECK(pit_wrap_dltensor(&from, &tensor));
  PIT_CHECK(pit_copy(&to, &from, stream));
}

static void exchange_tensor(setting *at, const void *details) {
  (void)details;
  pit_array imported, array = operand_of(at, SOURCE, PIT_F32, PIT_DIMS(13, 19), NULL);
  DLManagedTensorVersioned *tensor;
  TIME (at, 0) {
    PIT_CHECK(pit_to_dlpack(&tensor, &array, NULL));
    PIT_CHECK(pit_from_dlpack(&imported, tensor));
    PIT_CHECK(pit_free(&imported));
  }
  DLManagedTensor *legacy;
  at->name = "DLPack 0.x, export and import";
  TIME (at, 0) {
    PIT_CHECK(pit_to_dlpack_legacy(&legacy, &array, NULL));
    PIT_CHECK(pit_from_dlpack_legacy(&imported, legacy));
    PIT_CHECK(pit_free(&imported));
  }
  if (on_gpu(at->to)) TIME_CALL(at, "DLPack, hand over", pit_hand_over(NULL, at->stream));
}
#endif

static void use_interface(setting *at, const void *details) {
  wrapped_copy *copy = *(wrapped_copy *const *)details;
  pit_array dst = dense_operand(at, TARGET, PIT_F32, PIT_DIMS(13, 19));
  pit_array src = dense_operand(at, SOURCE, PIT_F32, dst.shape);
  expect_copy(&dst, &src);
  TIME (at, 0) copy(dst.data, src.data, at->to, at->stream);
  TIME_PEER (at, "the same in C") copy_in_c(dst.data, src.data, at->to, at->stream);
}
#endif

/* clang-format off */
const entry call_entries[] = {
  {"allocate an array for each 4 KB", inspect_many, ON_HOST, GB, NULL},
  {"call views", make_views, WITHIN, KB, NULL},
  {"levels, a step for each KB", replay_steps, WITHIN, 4 * MB, NULL},
  {"call texture_over", make_texture, ON_DEVICE, KB, NULL},
#ifdef BENCH_HAVE_FORTRAN
  {"Fortran, wrap and copy", use_interface, WITHIN, KB, &(wrapped_copy *const){copy_in_fortran}},
#endif
#ifdef BENCH_HAVE_DLPACK
  {"DLPack, wrap and copy", use_interface, WITHIN, KB, &(wrapped_copy *const){copy_through_dlpack}},
  {"DLPack, export and import", exchange_tensor, WITHIN, KB, NULL},
#endif
  {0},
};
/* clang-format on */
