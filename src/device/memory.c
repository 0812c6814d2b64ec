/* The memory behind arrays in CUDA's three spaces. */
#include "array/array.h"
#include "device/context.h"
#include "device/pool.h"
#include "device/staging.h"

/* What every one of CUDA's allocators promises. */
enum { CUDA_ALIGNMENT = 256 };

static pit_status place(pit_lane *lane, pit_block *block) {
  block->device = lane->device;
  return pit_context_id(&block->context, lane);
}

pit_status pit_device_place(pit_block *block) {
  PIT_IN_LANE(PIT_ANY_DEVICE, NULL, place(&lane, block));
}

static pit_status allocate_pitched(pit_block *block, pit_row_plan *rows) {
  size_t width = (size_t)rows->row_bytes, height = (size_t)rows->rows, pitch = 0;
  /* The last row's end can lie past the pitch, by as much as the first row starts late. */
  bool spills = rows->lead_bytes + rows->row_bytes > rows->layout.pitch_bytes;
  if (spills)
    height += (size_t)pit_ceil_div(rows->lead_bytes, rows->row_bytes);
  else
    width += (size_t)rows->lead_bytes;
  if (rows->order.rank == 3) {
    size_t plane = spills ? height : (size_t)rows->plane_rows;
    struct cudaExtent extent = {width, plane, height / plane};
    struct cudaPitchedPtr pointer;
    PIT_TRY(PIT_CUDA(cudaMalloc3D(&pointer, extent)));
    block->memory = pointer.ptr;
    pitch = pointer.pitch;
  } else {
    PIT_TRY(PIT_CUDA(cudaMallocPitch(&block->memory, &pitch, width, height)));
  }
  block->size_bytes = (int64_t)(pitch * height);
  rows->layout.alignment_bytes =
      pit_alignment(pit_address(block->memory) | (int64_t)pitch, rows->layout.alignment_bytes);
  pit_status status = pit_set_pitch(rows, (int64_t)pitch);
  if (status != PIT_OK) cudaFree(block->memory);
  return status;
}

static pit_status allocate_once(pit_lane *lane, pit_block *block, pit_row_plan *rows) {
  /* cudaMallocPitch promises nothing for rows past the largest pitch of a copy. */
  if (block->origin == PIT_FROM_CUDA && rows->driver_pitch && rows->layout.pitch_bytes <= INT32_MAX)
    return allocate_pitched(block, rows);
  block->size_bytes =
      rows->layout.size_bytes + pit_max(rows->layout.alignment_bytes - CUDA_ALIGNMENT, 0);
  size_t size = (size_t)block->size_bytes;
  if (block->origin == PIT_FROM_POOL) return pit_pool_take(&block->memory, block->size_bytes, lane);
  if (block->space == PIT_PINNED)
    return PIT_CUDA(
        cudaHostAlloc(&block->memory, size, cudaHostAllocPortable | cudaHostAllocMapped));
  if (block->space == PIT_MANAGED)
    return PIT_CUDA(cudaMallocManaged(&block->memory, size, cudaMemAttachGlobal));
  return PIT_CUDA(cudaMalloc(&block->memory, size));
}

static pit_status allocate(pit_lane *lane, pit_block *block, pit_row_plan *rows) {
  PIT_TRY(pit_lane_relax(lane));
  if (block->origin == PIT_FROM_POOL) PIT_TRY(pit_lane_is_captured(&block->in_graph, lane));
  pit_status status = allocate_once(lane, block, rows);
  if (status == PIT_ERROR_MEMORY && block->origin == PIT_FROM_CUDA && block->space == PIT_DEVICE &&
      pit_context_make_room(lane))
    status = allocate_once(lane, block, rows);
  if (status != PIT_OK)
    pit_prefix_error("%" PRId64 " bytes of %s memory", rows->layout.size_bytes,
                     pit_space_name(block->space));
  return status;
}

pit_status pit_device_allocate(pit_block *block, pit_row_plan *rows, pit_stream stream) {
  PIT_IN_LANE(block->device, block->origin == PIT_FROM_POOL ? &stream : NULL,
              allocate(&lane, block, rows));
}

static pit_status zero(pit_lane *lane, const pit_block *block, bool wait) {
  cudaStream_t stream = lane->stream;
  if (wait) PIT_TRY(pit_context_stream(&stream, lane));
  PIT_TRY(PIT_CUDA(cudaMemsetAsync(block->memory, 0, (size_t)block->size_bytes, stream)));
  return wait ? PIT_CUDA(cudaStreamSynchronize(stream)) : PIT_OK;
}

pit_status pit_device_zero(const pit_block *block, const pit_stream *stream) {
  PIT_IN_LANE(block->device, stream, zero(&lane, block, !stream));
}

static pit_status wait_for_device(int device) { PIT_IN_LANE(device, NULL, pit_context_wait()); }

/* Any GPU that the library has used may be reading pinned or managed memory, or a peer's. */
pit_status pit_device_drain(int device) {
  pit_status status = PIT_OK;
  for (int other = 0; other < pit_device_count() && status != PIT_ERROR_CAPTURE; other++) {
    pit_status waited =
        other == device || pit_context_was_used(other) ? wait_for_device(other) : PIT_OK;
    if (waited != PIT_OK) status = waited;
  }
  return status;
}

static pit_status release(pit_lane *lane, const pit_block *block, bool *pooled) {
  uint64_t context;
  PIT_TRY(pit_context_id(&context, lane));
  if (context != block->context) return PIT_OK; /* A reset freed it; its address may be reused. */
  *pooled = block->origin == PIT_FROM_POOL;
  if (*pooled) return PIT_OK;
  if (block->space == PIT_PINNED) return PIT_CUDA(cudaFreeHost(block->memory));
  return PIT_CUDA(cudaFree(block->memory));
}

static pit_status release_unless_pooled(const pit_block *block, bool *pooled) {
  PIT_IN_LANE(block->device, NULL, release(&lane, block, pooled));
}

pit_status pit_device_release(const pit_block *block, pit_stream stream) {
  bool pooled = false;
  PIT_TRY(release_unless_pooled(block, &pooled));
  return pooled ? pit_scratch_return(block->memory, block->device, stream) : PIT_OK;
}

static pit_space space_of(enum cudaMemoryType type) {
  switch (type) {
  case cudaMemoryTypeHost: return PIT_PINNED;
  case cudaMemoryTypeDevice: return PIT_DEVICE;
  case cudaMemoryTypeManaged: return PIT_MANAGED;
  default: return PIT_HOST;
  }
}

static pit_status verify_byte(pit_array *array, int64_t offset_bytes, const char *which) {
  struct cudaPointerAttributes found;
  void *address = pit_offset(array->data, offset_bytes);
  PIT_TRY(PIT_CUDA(cudaPointerGetAttributes(&found, address)));
  if (space_of(found.type) != array->space)
    return pit_fail(PIT_ERROR_SPACE, "expected the array's %s byte in %s memory, found %s memory",
                    which, pit_space_name(array->space), pit_space_name(space_of(found.type)));
  if (array->space == PIT_PINNED && found.devicePointer != address)
    return pit_fail(
        PIT_ERROR_SPACE,
        "the GPU does not see this pinned memory at its host address; wrap it as PIT_HOST");
  array->device = array->space == PIT_PINNED ? 0 : found.device;
  return PIT_OK;
}

static pit_status verify(const pit_lane *lane, pit_array *array) {
  int64_t low, high;
  array->device = array->space == PIT_PINNED ? 0 : lane->device;
  if (!pit_array_span(array, &low, &high)) return PIT_OK;
  PIT_TRY(verify_byte(array, low, "first"));
  return verify_byte(array, high - 1, "last");
}

pit_status pit_device_verify(pit_array *array) {
  PIT_IN_LANE(PIT_ANY_DEVICE, NULL, verify(&lane, array));
}

static pit_status trim(pit_lane *lane) {
  PIT_TRY(pit_lane_relax(lane));
  PIT_TRY(pit_context_wait()); /* A pool keeps what it has not seen freed. */
  PIT_TRY(pit_staging_trim(lane));
  return pit_context_trim(lane);
}

static pit_status trim_device(int device) { PIT_IN_LANE(device, NULL, trim(&lane)); }

pit_status pit_device_trim(void) {
  for (int device = 0; device < PIT_MAX_DEVICES; device++)
    if (pit_context_was_used(device)) PIT_TRY(trim_device(device));
  return PIT_OK;
}
