/* The device layer of a build without CUDA. */
#include "array/error.h"
#include "device/device.h"
#include "device/graph.h"
#include "device/loan.h"
#include "device/packed.h"
#include "device/peek.h"
#include "device/process.h"
#include "device/tensor_map.h"
#include "device/texture.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */

static pit_status absent(void) {
  return pit_fail(PIT_ERROR_NO_DEVICE, "this needs a GPU, but ndpitch was built without CUDA");
}

int pit_device_count(void) { return 0; }

/* With no GPU there is nothing to wait for and nothing to give back. */
pit_status pit_device_refuse_capture(pit_stream stream, const char *reason) { return PIT_OK; }
pit_status pit_device_wait(pit_stream stream) { return PIT_OK; }
pit_status pit_fence_place(pit_fence *fence, pit_stream stream) { return PIT_OK; }
pit_status pit_fence_wait(pit_fence fence) { return PIT_OK; }
void pit_fence_destroy(pit_fence fence) {}
pit_status pit_device_hand_over(pit_stream later, pit_stream earlier) { return PIT_OK; }
pit_status pit_device_trim(void) { return PIT_OK; }

pit_status pit_device_place(pit_block *block) { return absent(); }
pit_status pit_device_allocate(pit_block *block, pit_row_plan *rows, pit_stream stream) {
  return absent();
}
pit_status pit_device_zero(const pit_block *block, const pit_stream *stream) { return absent(); }
pit_status pit_device_drain(int device) { return absent(); }
pit_status pit_device_release(const pit_block *block, pit_stream stream) { return absent(); }
pit_status pit_device_verify(pit_array *array) { return absent(); }
pit_status pit_scratch_take(char **memory, int64_t size_bytes, int device, pit_stream stream) {
  return absent();
}
pit_status pit_scratch_return(char *memory, int device, pit_stream stream) { return absent(); }
pit_status pit_device_load_kernels(int device) { return absent(); }
pit_status pit_device_reserve(const pit_group *group) { return absent(); }
pit_status pit_device_run(const pit_route *route, const pit_move *moves, int64_t count,
                          pit_stream stream) {
  return absent();
}
pit_status pit_device_launch(const pit_launch *launches, int64_t count, int device,
                             pit_stream stream) {
  return absent();
}
pit_status pit_device_fill(const pit_move *move, int device, pit_stream stream) { return absent(); }
pit_status pit_device_processors(int *count, int device) { return absent(); }

pit_status pit_device_select(int device) { return absent(); }
pit_status pit_device_pin(void *memory, int64_t size_bytes) { return absent(); }
pit_status pit_device_unpin(void *memory) { return absent(); }

pit_status pit_device_upload_packed(const pit_packed_block *block, pit_stream stream) {
  return absent();
}
pit_status pit_device_download_packed(const pit_packed_block *block, pit_stream stream) {
  return absent();
}
pit_status pit_loan_take(pit_loan *loan, int64_t size_bytes, int device, pit_stream stream) {
  return absent();
}
pit_status pit_loan_return(const pit_loan *loan, pit_stream stream) { return absent(); }
pit_status pit_device_peek(const pit_peek *peek, pit_stream stream) { return absent(); }
pit_status pit_device_replay(pit_graph_body *body, const void *context, int64_t times, int device,
                             pit_stream stream) {
  return absent();
}
pit_status pit_device_make_texture(pit_block *block, const pit_texture_source *source,
                                   const pit_texture_options *options) {
  return absent();
}
pit_status pit_device_destroy_texture(const pit_block *block) { return absent(); }
pit_status pit_device_make_array(pit_block *block, const pit_texels *texels, bool layered) {
  return absent();
}
pit_status pit_device_zero_array(const pit_cuda_array *array) { return absent(); }
pit_status pit_device_destroy_array(const pit_block *block) { return absent(); }

pit_status pit_device_encode_tensor_map(struct CUtensorMap_st *out, const pit_tensor_plan *plan,
                                        int device) {
  return absent();
}

/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
