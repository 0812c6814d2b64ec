/* Labels, reports, address lookups and poisoned padding. */
#include "array/registry.h"
#include "support/support.h"

#include <math.h>

static pit_array allocated(pit_space space, pit_dtype dtype, pit_dims shape,
                           pit_alloc_options options) {
  pit_array array;
  ASSERT_OK(pit_alloc(&array, space, dtype, shape, &options));
  return array;
}

static const char *at(const pit_array *array, pit_dims index, int64_t offset_bytes) {
  static char text[PIT_TEXT_BYTES];
  uintptr_t address = (uintptr_t)naive_address(array, &index) + (uintptr_t)offset_bytes;
  ASSERT_OK(pit_describe_address(text, sizeof text, (void *)address));
  return text;
}

TEST_SPACES(a_label_is_copied_and_belongs_to_the_allocation) {
  char label[PIT_LABEL_BYTES + 1] = "100%s density";
  pit_array array = allocated(space, PIT_F32, PIT_DIMS(4, 5), (pit_alloc_options){.label = label});
  memset(label, 'x', PIT_LABEL_BYTES);
  pit_array row, wrapped;
  pit_allocation found;
  ASSERT_OK(pit_select(&row, &array, 0, 2));
  ASSERT_REFUSED(pit_set_label(&row, label), PIT_ERROR_ARGUMENT, "at most 127 bytes, found 128");
  ASSERT_REFUSED(
      pit_alloc(&wrapped, space, PIT_F32, PIT_SCALAR, &(pit_alloc_options){.label = label}),
      PIT_ERROR_ARGUMENT, "label");
  ASSERT_OK(pit_allocation_of(&found, &row));
  ck_assert_str_eq(found.label, "100%s density");
  ASSERT(found.layout.array.data == array.data && found.layout.array.shape.rank == 2);
  ASSERT_REFUSED(pit_free(&found.layout.array), PIT_ERROR_OWNERSHIP, "a view");
  ASSERT_OK(pit_set_label(&row, NULL));
  ck_assert_str_eq(at(&array, PIT_DIMS(1, 2), 0), "element (1, 2) of the f32 (4, 5) array");
  ASSERT_OK(pit_free(&array));
  ASSERT_REFUSED(pit_set_label(&row, "late"), PIT_ERROR_OWNERSHIP, "freed");
  ASSERT_OK(pit_wrap(&wrapped, label, PIT_HOST, PIT_U8, PIT_SCALAR, NULL));
  ASSERT_REFUSED(pit_set_label(&wrapped, "mine"), PIT_ERROR_OWNERSHIP, "wrapped");
}

TEST(imported_memory_has_no_layout_to_show) {
  char byte;
  pit_array imported;
  ASSERT_OK(pit_wrap(&imported, &byte, PIT_HOST, PIT_U8, PIT_SCALAR, NULL));
  ASSERT_OK(pit_registry_add(&imported.allocation, &(pit_block){.origin = PIT_FROM_USER}));
  ASSERT_REFUSED(pit_set_label(&imported, "theirs"), PIT_ERROR_OWNERSHIP, "another library's");
  ASSERT_EQ(pit_live_arrays(NULL, 0), 0);
  ASSERT_OK(pit_registry_remove(imported.allocation));
}

TEST_SPACES(the_report_lists_what_is_live) {
  pit_array gone = allocated(space, PIT_U8, PIT_DIMS(9), (pit_alloc_options){.label = "gone"});
  pit_array kept =
      allocated(space, PIT_F32, PIT_DIMS(10, 33), (pit_alloc_options){.label = "kept"});
  pit_array empty = allocated(space, PIT_F64, PIT_DIMS(0, 3), (pit_alloc_options){0});
  ASSERT_OK(pit_free(&gone));
  pit_allocation listed[2] = {[1].label = "untouched"};
  ASSERT_EQ(pit_live_arrays(listed, 1), 2);
  ck_assert_str_eq(listed[1].label, "untouched");

  char text[2000] = "", expected[200];
  FILE *file = fmemopen(text, sizeof text, "w");
  ASSERT_OK(pit_report_arrays(file));
  fclose(file);
  snprintf(expected, sizeof expected, "kept: 1600 bytes at %p, 280 of them padding\n  f32 (10, 33)",
           kept.data);
  ASSERT(strstr(text, expected) && strstr(text, "(no label): 0 bytes") && !strstr(text, "gone"));
  ASSERT(strstr(text, " memory: 1600 bytes, 280 of them padding\nlive arrays: 2\n"));
  ASSERT_REFUSED(pit_report_arrays(NULL), PIT_ERROR_ARGUMENT, "file");
  ASSERT_OK(pit_free(&kept));
  ASSERT_OK(pit_free(&empty));
  ASSERT_EQ(pit_live_arrays(NULL, 0), 0);
}

TEST_SPACES(an_address_is_put_in_words) {
  pit_array u = allocated(space, PIT_F32, PIT_DIMS(5, 6, 33),
                          (pit_alloc_options){.label = "density", .halo = PIT_DIMS(0, 0, 1)});
  ck_assert_str_eq(at(&u, PIT_DIMS(3, 4, 17), 0), "element (3, 4, 17) of density");
  ck_assert_str_eq(at(&u, PIT_DIMS(3, 4, -1), 3), "byte 3 of ghost cell (3, 4, -1) of density");
  ck_assert_str_eq(at(&u, PIT_DIMS(3, 4, 35), 0),
                   "the padding of density, 4 bytes after ghost cell (3, 4, 33)");
  ck_assert_str_eq(at(&u, PIT_DIMS(0, 0, -2), 0),
                   "the padding of density, 4 bytes before ghost cell (0, 0, -1)");
  ck_assert_str_eq(at(&u, PIT_DIMS(4, 5, 33), 104),
                   "outside density, 100 bytes after ghost cell (4, 5, 33)");
  ck_assert_str_eq(at(&u, PIT_DIMS(0, 0, -1), -100),
                   "outside density, 100 bytes before ghost cell (0, 0, -1)");
  char text[PIT_TEXT_BYTES];
  void *data = u.data;
  ASSERT_REFUSED(pit_describe_address(text, 8, data), PIT_ERROR_ARGUMENT, "buffer");
  ASSERT_REFUSED(pit_describe_address(text, sizeof text, NULL), PIT_ERROR_RANGE, "no live array");
  ASSERT_OK(pit_free(&u));
  ASSERT_REFUSED(pit_describe_address(text, sizeof text, data), PIT_ERROR_RANGE, "no live array");
}

static pit_array random_array(pit_space space) {
  int rank = (int)random_between(1, 4);
  pit_alloc_options options = {.order = random_permutation(rank),
                               .halo.rank = rank,
                               .pitch = (pit_pitch_rule)random_between(0, 1),
                               .poison_padding = 1,
                               .label = "u"};
  for (int axis = 0; axis < rank; axis++) options.halo.at[axis] = one_in(3);
  return allocated(space, RANDOM_OF(numeric_dtypes), random_shape(rank, 100), options);
}

TEST(every_element_is_found_in_any_layout) {
  FOR_CASES (200) {
    pit_array array = random_array(PIT_HOST);
    FOR_INDICES (index, array.shape) {
      const char *text = at(&array, index, 0);
      ASSERT(strncmp(text, "element (", 9) == 0);
      char *rest = strchr(text, '(');
      for (int axis = 0; axis < index.rank; axis++)
        ASSERT_EQ(strtol(rest + 1, &rest, 10), index.at[axis]);
    }
    ASSERT_OK(pit_free(&array));
  }
}

TEST_SPACES(a_write_is_reported_exactly_when_it_misses_every_cell) {
  FOR_CASES (60) {
    pit_array array = random_array(space), whole;
    pit_allocation found;
    ASSERT_OK(pit_allocation_of(&found, &array));
    ASSERT_OK(pit_with_halo(&whole, &array));
    ASSERT_OK(pit_fill(&whole, PIT_U8, &(uint8_t){1}, NULL));
    ASSERT_OK(pit_check_padding(&whole, NULL));
    ASSERT_OK(pit_sync(NULL));
    char *byte = (char *)array.data - found.layout.offset_bytes +
                 random_between(0, found.layout.size_bytes - 1);
    bool in_cell = false;
    FOR_INDICES (index, whole.shape) {
      int64_t into = byte - naive_address(&whole, &index);
      in_cell |= into >= 0 && into < PIT_DTYPE_BYTES(whole.dtype);
    }
    write_bytes(byte, space, "", 1);
    char place[PIT_TEXT_BYTES];
    ASSERT_OK(pit_describe_address(place, sizeof place, byte));
    ASSERT_REFUSED(pit_free(&array), in_cell ? PIT_OK : PIT_ERROR_RANGE, in_cell ? "" : place);
    ASSERT(!array.data && pit_live_arrays(NULL, 0) == 0);
  }
}

TEST_SPACES(poison_reads_as_nan_and_leaves_the_elements_zero) {
  pit_array u =
      allocated(space, PIT_F32, PIT_DIMS(3, 33), (pit_alloc_options){.poison_padding = 1});
  float ends[2];
  read_bytes(ends, naive_address(&u, &PIT_DIMS(2, 32)), space, sizeof ends);
  ASSERT(ends[0] == 0 && isnan(ends[1]));
  ASSERT_OK(pit_free(&u));
  u = allocated(space, PIT_F32, PIT_DIMS(3, 33), (pit_alloc_options){0});
  ASSERT_REFUSED(pit_check_padding(&u, NULL), PIT_ERROR_ARGUMENT, "poison_padding");
  ASSERT_OK(pit_free(&u));
}

TEST(padding_of_any_width_is_checked) {
  pit_alloc_options options = {.poison_padding = 1, .min_pitch_bytes = 5 << 20, .label = "wide"};
  pit_array u = allocated(PIT_HOST, PIT_I32, PIT_DIMS(2, 1), options);
  *(int32_t *)naive_address(&u, &PIT_DIMS(1, 1200001)) = -1;
  ASSERT_REFUSED(pit_free(&u), PIT_ERROR_RANGE,
                 "4 bytes were overwritten, the first in the padding of wide, 4800000 bytes after "
                 "element (1, 0)");
  u = allocated(PIT_HOST, PIT_I32, PIT_DIMS(0, 1), options);
  ASSERT_OK(pit_free(&u));
}

#ifdef TEST_CUDA
TEST(a_pooled_array_is_checked_after_the_work_in_flight) {
  cudaStream_t stream;
  ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  pit_alloc_options options = {.poison_padding = 1, .label = "scratch"};
  pit_array u, refused;
  ASSERT_OK(pit_alloc_async(&u, PIT_F32, PIT_DIMS(3, 33), &options, stream));

  cudaGraph_t graph;
  ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  ASSERT_REFUSED(pit_alloc_async(&refused, PIT_F32, u.shape, &options, stream), PIT_ERROR_CAPTURE,
                 "poisoned");
  ASSERT_REFUSED(pit_free_async(&u, stream), PIT_ERROR_CAPTURE, "freeing");
  ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
  ASSERT_CUDA(cudaGraphDestroy(graph));

  ASSERT_CUDA(cudaMemsetAsync(naive_address(&u, &PIT_DIMS(1, 33)), 0, 8, stream));
  ASSERT_REFUSED(pit_free_async(&u, stream), PIT_ERROR_RANGE,
                 "8 bytes were overwritten, the first in the padding of scratch, 0 bytes after "
                 "element (1, 32)");
  ASSERT_CUDA(cudaStreamDestroy(stream));
}
#endif
