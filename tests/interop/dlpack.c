/* DLPack from C: tensors made by hand, in every space. */
#include "core/common.h"

#include <ndpitch/dlpack.h>

static const DLDeviceType device_of_space[] = {kDLCPU, kDLCUDAHost, kDLCUDA, kDLCUDAManaged};
static const pit_alloc_options dense = {.pitch = PIT_PITCH_DENSE};

static void count_versioned(DLManagedTensorVersioned *self) { ++*(int *)self->manager_ctx; }
static void count_legacy(DLManagedTensor *self) { ++*(int *)self->manager_ctx; }

static DLTensor matrix_over(const pit_array *memory) {
  static int64_t shape[] = {3, 5};
  return (DLTensor){.data = memory->data,
                    .device = {device_of_space[memory->space], 0},
                    .ndim = 2,
                    .dtype = {kDLInt, 32, 1},
                    .shape = shape};
}

TEST_SPACES(offsets_strides_and_lanes_give_the_right_values) {
  pit_array memory = iota(space, PIT_I32, PIT_DIMS(100), NULL), array;
  DLTensor tensor = matrix_over(&memory);
  tensor.byte_offset = 40 * sizeof(int32_t);
  ASSERT_OK(pit_wrap_dltensor(&array, &tensor));
  ASSERT_EQ(array.space, space);
  FOR_INDICES (i, array.shape) ASSERT_EQ(value_at(&array, i), 40 + 5 * i.at[0] + i.at[1]);

  tensor.strides = (int64_t[]){-7, 2};
  ASSERT_OK(pit_wrap_dltensor(&array, &tensor));
  FOR_INDICES (i, array.shape) ASSERT_EQ(value_at(&array, i), 40 - 7 * i.at[0] + 2 * i.at[1]);

  tensor.strides[0] = (int64_t)((uint64_t)-28 / sizeof(int32_t)); /* CuPy's way to say -7 */
  ASSERT_OK(pit_wrap_dltensor(&array, &tensor));
  ASSERT_EQ(array.stride_bytes[0], -28);

  tensor.strides[0] = -7;
  tensor.dtype.lanes = 2;
  ASSERT_OK(pit_wrap_dltensor(&array, &tensor));
  ASSERT_EQ(pit_count(&array), 30);
  FOR_INDICES (i, array.shape)
    ASSERT_EQ(value_at(&array, i), 40 - 14 * i.at[0] + 4 * i.at[1] + i.at[2]);
  ASSERT_OK(pit_free(&memory));
}

TEST_SPACES(the_deleter_runs_once_and_read_only_holds) {
  pit_array memory = iota(space, PIT_I32, PIT_DIMS(15), NULL), array;
  int deletions = 0;
  DLManagedTensorVersioned tensor = {
      {1, 99}, &deletions, count_versioned, DLPACK_FLAG_BITMASK_READ_ONLY, matrix_over(&memory)};
  ASSERT_OK(pit_from_dlpack(&array, &tensor));
  ASSERT_REFUSED(pit_fill(&array, PIT_I32, &deletions, NULL), PIT_ERROR_READ_ONLY, "read-only");
  pit_array stale = array;
  ASSERT_EQ(deletions, 0);
  ASSERT_OK(pit_free(&array));
  ASSERT_REFUSED(pit_free(&stale), PIT_ERROR_OWNERSHIP, "freed");
  ASSERT_EQ(deletions, 1);

  DLManagedTensor legacy = {matrix_over(&memory), &deletions, count_legacy};
  ASSERT_OK(pit_from_dlpack_legacy(&array, &legacy));
  ASSERT_OK(pit_fill(&array, PIT_I32, &(int32_t){-1}, NULL));
  ASSERT_OK(pit_free(&array));
  ASSERT_EQ(value_at(&memory, PIT_DIMS(14)), -1); /* The deleter came after the GPU's work. */

  legacy.dl_tensor.data = NULL;
  legacy.dl_tensor.shape = (int64_t[]){3, 0};
  ASSERT_OK(pit_from_dlpack_legacy(&array, &legacy));
  ASSERT_OK(pit_free(&array));
  legacy.deleter = NULL;
  ASSERT_OK(pit_from_dlpack_legacy(&array, &legacy));
  ASSERT_OK(pit_free(&array));
  ASSERT_EQ(deletions, 3);
  ASSERT_OK(pit_free(&memory));
}

TEST(a_refused_tensor_stays_the_callers) {
  int32_t values[15];
  int deletions = 0;
  pit_array memory = {.data = values}, array = {0};
  const DLManagedTensorVersioned good = {
      {1, 0}, &deletions, count_versioned, 0, matrix_over(&memory)};
#define ASSERT_BAD(change, status, text)                                                           \
  do {                                                                                             \
    DLManagedTensorVersioned bad = good;                                                           \
    bad.change;                                                                                    \
    ASSERT_REFUSED(pit_from_dlpack(&array, &bad), status, text);                                   \
  } while (0)
  int64_t huge[] = {INT64_MAX, 1}, negative[] = {3, -1};
  ASSERT_BAD(version.major = 2, PIT_ERROR_FORMAT, "found 2.0");
  ASSERT_BAD(dl_tensor.device.device_type = kDLROCM, PIT_ERROR_SPACE, "device type 10");
  ASSERT_BAD(dl_tensor.dtype.bits = 24, PIT_ERROR_DTYPE, "24 bits");
  ASSERT_BAD(dl_tensor.dtype.bits = 12, PIT_ERROR_DTYPE, "12 bits");
  ASSERT_BAD(dl_tensor.dtype.lanes = 0, PIT_ERROR_DTYPE, "0 lanes");
  ASSERT_BAD(dl_tensor.dtype.code = kDLOpaqueHandle, PIT_ERROR_DTYPE, "code 3");
  ASSERT_BAD(dl_tensor.ndim = 17, PIT_ERROR_SHAPE, "found 17");
  ASSERT_BAD(dl_tensor.shape = NULL, PIT_ERROR_ARGUMENT, "shape");
  ASSERT_BAD(dl_tensor.shape = negative, PIT_ERROR_SHAPE, "axis 1");
  ASSERT_BAD(dl_tensor.strides = huge, PIT_ERROR_OVERFLOW, "axis 0");
  ASSERT_BAD(dl_tensor.byte_offset = UINT64_MAX, PIT_ERROR_OVERFLOW, "byte_offset");
  ASSERT_BAD(dl_tensor.data = NULL, PIT_ERROR_ARGUMENT, "data is NULL");
#ifdef TEST_CUDA
  ASSERT_BAD(dl_tensor.device.device_type = kDLCUDA, PIT_ERROR_SPACE, "found host");
#endif
  ASSERT_REFUSED(pit_from_dlpack(&array, NULL), PIT_ERROR_ARGUMENT, "NULL");
  ASSERT_EQ(deletions, 0);
  ASSERT_EQ(array.dtype, 0);
}

TEST_SPACES(an_exported_view_takes_its_owner_along) {
  pit_array owner = iota(space, PIT_F64, PIT_DIMS(3, 5), &dense), view;
  ASSERT_OK(pit_flip(&view, &owner, 0));
  DLManagedTensorVersioned *managed;
  ASSERT_OK(pit_to_dlpack(&managed, &view, &owner));
  const DLTensor *tensor = &managed->dl_tensor;
  ASSERT(managed->version.major == 1 && managed->flags == 0);
  ASSERT((char *)tensor->data + tensor->byte_offset == (char *)owner.data + 80);
  ASSERT_EQ(tensor->device.device_type, device_of_space[space]);
  ASSERT(tensor->dtype.code == kDLFloat && tensor->dtype.bits == 64 && tensor->dtype.lanes == 1);
  ASSERT(tensor->ndim == 2 && tensor->shape[0] == 3 && tensor->shape[1] == 5);
  ASSERT(tensor->strides[0] == -5 && tensor->strides[1] == 1);
  ASSERT_REFUSED(pit_free(&owner), PIT_ERROR_OWNERSHIP, "a view");

  DLManagedTensor *borrowed;
  ASSERT_OK(pit_to_dlpack_legacy(&borrowed, &view, NULL));
  ASSERT_EQ(borrowed->dl_tensor.strides[0], -5);
  borrowed->deleter(borrowed);
  ASSERT_OK(pit_flip(&view, &owner, 1));
  managed->deleter(managed);
  ASSERT_REFUSED(pit_flip(&view, &owner, 1), PIT_ERROR_OWNERSHIP, "freed");
}

#ifdef TEST_CUDA
TEST(memory_that_a_capture_keeps_is_freed_by_the_next_deleter) {
  pit_array first = allocated(PIT_DEVICE, PIT_F32, PIT_DIMS(9), NULL), view;
  pit_array second = allocated(PIT_DEVICE, PIT_F32, PIT_DIMS(9), NULL);
  DLManagedTensorVersioned *owning, *later;
  ASSERT_OK(pit_to_dlpack(&owning, &first, &first));
  ASSERT_OK(pit_to_dlpack(&later, &second, &second));
  pit_stream stream = new_stream();
  cudaGraph_t graph;
  ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  owning->deleter(owning);
  if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
  cudaGetLastError();
  ASSERT_OK(pit_flip(&view, &first, 0));
  later->deleter(later);
  ASSERT_REFUSED(pit_flip(&view, &first, 0), PIT_ERROR_OWNERSHIP, "freed");
  end_stream(stream);
}
#endif

TEST(what_dlpack_cannot_express_is_refused) {
  float values[40];
  pit_array array, owner = allocated(PIT_HOST, PIT_OPAQUE(12), PIT_DIMS(3), NULL);
  DLManagedTensorVersioned *managed;
  DLManagedTensor *legacy;
  ASSERT_REFUSED(pit_to_dlpack(&managed, &owner, &owner), PIT_ERROR_DTYPE, "opaque");
  ASSERT_OK(pit_wrap_pitched(&array, values, PIT_HOST, PIT_F32, PIT_DIMS(3, 5), 22));
  ASSERT_REFUSED(pit_to_dlpack(&managed, &array, NULL), PIT_ERROR_LAYOUT, "4 bytes, found 22");
  array = sliced(array, 0, 1, 2, 1);
  ASSERT_REFUSED(pit_to_dlpack(&managed, &array, &owner), PIT_ERROR_OWNERSHIP, "another array");
  ASSERT_OK(pit_read_only(&array, &array));
  ASSERT_REFUSED(pit_to_dlpack_legacy(&legacy, &array, NULL), PIT_ERROR_READ_ONLY, "0.x");
  ASSERT_OK(pit_to_dlpack(&managed, &array, NULL));
  ASSERT_EQ(managed->flags, DLPACK_FLAG_BITMASK_READ_ONLY);
  managed->deleter(managed);
  ASSERT_OK(pit_free(&owner));
}

#ifdef TEST_CUDA
TEST(a_consumer_waits_for_a_producer_on_another_stream) {
  pit_stream producer = new_stream(), consumer = new_stream();
  pit_array made = allocated(PIT_DEVICE, PIT_I32, PIT_DIMS(3, 5), &dense);
  pit_array seen = allocated(PIT_PINNED, PIT_I32, PIT_DIMS(3, 5), NULL);
  delay(producer);
  ASSERT_OK(pit_fill(&made, PIT_I32, &(int32_t){7}, producer));
  ASSERT_OK(pit_hand_over(consumer, producer));
  ASSERT_OK(pit_copy(&seen, &made, consumer));
  ASSERT_OK(pit_sync(consumer));
  ASSERT_EQ(value_at(&seen, PIT_DIMS(2, 4)), 7);
  ASSERT_OK(pit_free(&made));
  ASSERT_OK(pit_free(&seen));
  end_stream(producer);
  end_stream(consumer);
}
#endif
