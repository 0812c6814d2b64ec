/* Who frees the memory behind a tensor, and when its contents are ready. */
#include "device/device.h"
#include "dlpack/tensor.h"

/* An imported tensor is booked as memory from the application's allocator, with itself as the
 * context. So it is freed once, after the GPU's work, and its stale views are known. */
typedef void release_function(void *tensor, pit_space, void *, int64_t, pit_stream);

static void delete_versioned(void *context, pit_space space, void *memory, int64_t size_bytes,
                             pit_stream stream) {
  (void)space, (void)memory, (void)size_bytes, (void)stream;
  DLManagedTensorVersioned *tensor = context;
  if (tensor->deleter) tensor->deleter(tensor);
}

static void delete_legacy(void *context, pit_space space, void *memory, int64_t size_bytes,
                          pit_stream stream) {
  (void)space, (void)memory, (void)size_bytes, (void)stream;
  DLManagedTensor *tensor = context;
  if (tensor->deleter) tensor->deleter(tensor);
}

static pit_status adopt(pit_array *out, const DLTensor *tensor, uint32_t flags, void *managed,
                        release_function *release) {
  PIT_REQUIRE(out);
  pit_array array;
  PIT_TRY(pit_tensor_to_array(&array, tensor));
  /* The tensor stands for its memory, so that an empty one is released too. */
  pit_block block = {.memory = managed,
                     .space = array.space,
                     .device = array.device,
                     .origin = PIT_FROM_USER,
                     .allocator = {.release = release, .context = managed}};
  PIT_TRY(pit_registry_add(&array.allocation, &block));
  array.flags = PIT_OWNER | flags;
  *out = array;
  return PIT_OK;
}

static pit_status import_versioned(pit_array *out, DLManagedTensorVersioned *tensor) {
  PIT_REQUIRE(tensor);
  if (tensor->version.major != DLPACK_MAJOR_VERSION)
    return pit_fail(PIT_ERROR_FORMAT, "expected DLPack 1.x, found %" PRIu32 ".%" PRIu32,
                    tensor->version.major, tensor->version.minor);
  uint32_t flags = tensor->flags & DLPACK_FLAG_BITMASK_READ_ONLY ? PIT_READ_ONLY : 0;
  return adopt(out, &tensor->dl_tensor, flags, tensor, delete_versioned);
}

pit_status pit_from_dlpack(pit_array *out, DLManagedTensorVersioned *tensor) {
  return pit_named(__func__, import_versioned(out, tensor));
}

static pit_status import_legacy(pit_array *out, DLManagedTensor *tensor) {
  PIT_REQUIRE(tensor);
  return adopt(out, &tensor->dl_tensor, 0, tensor, delete_legacy);
}

pit_status pit_from_dlpack_legacy(pit_array *out, DLManagedTensor *tensor) {
  return pit_named(__func__, import_legacy(out, tensor));
}

/* The consumer gets one of the two tensors. */
typedef struct {
  DLManagedTensorVersioned versioned;
  DLManagedTensor legacy;
  int64_t shape[PIT_MAX_RANK], strides[PIT_MAX_RANK];
  pit_array owner; /* zeroed if the memory is borrowed */
} exported;

static void end_export(exported *export) {
  pit_discard(&export->owner);
  free(export);
}

static void end_versioned(DLManagedTensorVersioned *tensor) { end_export(tensor->manager_ctx); }
static void end_legacy(DLManagedTensor *tensor) { end_export(tensor->manager_ctx); }

static pit_status take_ownership(exported *export, const pit_array *array, pit_array *owner) {
  if (!owner) return PIT_OK;
  if (!(owner->flags & PIT_OWNER) || owner->allocation != array->allocation)
    return pit_fail(PIT_ERROR_OWNERSHIP,
                    "owner: expected the owner of the array's memory, found %s",
                    owner->flags & PIT_OWNER ? "another array" : "a view");
  export->owner = *owner;
  owner->flags &= ~(uint32_t)PIT_OWNER;
  return PIT_OK;
}

static pit_status begin_export(exported **out, const pit_array *array, pit_array *owner) {
  exported *export = calloc(1, sizeof *export);
  if (!export) return pit_fail(PIT_ERROR_MEMORY, "no memory to describe the tensor");
  DLTensor tensor = {.shape = export->shape, .strides = export->strides};
  pit_status status = pit_tensor_from_array(&tensor, array);
  if (status == PIT_OK) status = take_ownership(export, array, owner);
  if (status != PIT_OK) {
    free(export);
    return status;
  }
  export->legacy = (DLManagedTensor){tensor, export, end_legacy};
  export->versioned = (DLManagedTensorVersioned){
      .version = {DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION},
      .manager_ctx = export,
      .deleter = end_versioned,
      .flags = array->flags & PIT_READ_ONLY ? DLPACK_FLAG_BITMASK_READ_ONLY : 0,
      .dl_tensor = tensor};
  *out = export;
  return PIT_OK;
}

static pit_status export_versioned(DLManagedTensorVersioned **out, const pit_array *array,
                                   pit_array *owner) {
  PIT_REQUIRE(out);
  exported *export;
  PIT_TRY(begin_export(&export, array, owner));
  *out = &export->versioned;
  return PIT_OK;
}

pit_status pit_to_dlpack(DLManagedTensorVersioned **out, const pit_array *array, pit_array *owner) {
  return pit_named(__func__, export_versioned(out, array, owner));
}

static pit_status export_legacy(DLManagedTensor **out, const pit_array *array, pit_array *owner) {
  PIT_REQUIRE(out);
  PIT_REQUIRE(array);
  if (array->flags & PIT_READ_ONLY)
    return pit_fail(PIT_ERROR_READ_ONLY, "the array is read-only, which DLPack 0.x cannot say");
  exported *export;
  PIT_TRY(begin_export(&export, array, owner));
  *out = &export->legacy;
  return PIT_OK;
}

pit_status pit_to_dlpack_legacy(DLManagedTensor **out, const pit_array *array, pit_array *owner) {
  return pit_named(__func__, export_legacy(out, array, owner));
}

pit_status pit_hand_over(pit_stream consumer, pit_stream stream) {
  return pit_named(__func__, pit_device_hand_over(consumer, stream));
}
