/* The device layer of a build without CUDA. */
#include "array/error.h"
#include "device/device.h"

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
pit_status pit_device_trim(void) { return PIT_OK; }

pit_status pit_device_place(pit_block *block) { return absent(); }
pit_status pit_device_allocate(pit_block *block, pit_row_plan *rows, pit_stream stream) {
  return absent();
}
pit_status pit_device_zero(const pit_block *block, const pit_stream *stream) { return absent(); }
pit_status pit_device_drain(const pit_block *block) { return absent(); }
pit_status pit_device_release(const pit_block *block, pit_stream stream) { return absent(); }
pit_status pit_device_verify(pit_array *array) { return absent(); }
pit_status pit_scratch_take(char **memory, int64_t size_bytes, int device, pit_stream stream) {
  return absent();
}
pit_status pit_scratch_return(char *memory, int device, pit_stream stream) { return absent(); }
pit_status pit_device_run(const pit_route *route, const pit_move *moves, int64_t count,
                          pit_stream stream) {
  return absent();
}
pit_status pit_device_launch(const pit_launch *launches, int64_t count, int device,
                             pit_stream stream) {
  return absent();
}
pit_status pit_device_fill(const pit_move *move, int device, pit_stream stream) { return absent(); }

/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
