#include "device/lane.h"

#include <pthread.h>
#include <string.h>

static int device_count;
static cudaError_t count_error;

static void count_devices(void) {
  bool callers_error = cudaPeekAtLastError() != cudaSuccess;
  int count = 0;
  count_error = cudaGetDeviceCount(&count);
  device_count = count_error == cudaSuccess ? (int)pit_min(count, PIT_MAX_DEVICES) : 0;
  if (!callers_error) cudaGetLastError();
}

int pit_device_count(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, count_devices);
  return device_count;
}

static pit_status status_of(cudaError_t error) {
  switch (error) {
  case cudaErrorMemoryAllocation: return PIT_ERROR_MEMORY;
  case cudaErrorStreamCaptureUnsupported:
  case cudaErrorStreamCaptureInvalidated:
  case cudaErrorStreamCaptureImplicit: return PIT_ERROR_CAPTURE;
  default: return PIT_ERROR_CUDA;
  }
}

pit_status pit_cuda_failure(cudaError_t error, const char *call) {
  return pit_fail(status_of(error), "%.*s: %s", (int)strcspn(call, "("), call,
                  cudaGetErrorString(error));
}

static bool is_default(cudaStream_t stream) {
  return !stream || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
}

/* Toolkits that cannot tell take the stream to be on the current device. */
static pit_status find_device(int *device, cudaStream_t stream) {
#if CUDART_VERSION >= 12080
  enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  if (is_default(stream)) return PIT_OK;
  PIT_TRY(PIT_CUDA(cudaStreamIsCapturing(stream, &capture)));
  if (capture == cudaStreamCaptureStatusNone) return PIT_CUDA(cudaStreamGetDevice(stream, device));
#endif
  (void)device, (void)stream;
  return PIT_OK;
}

/* Makes `later` wait for the work that `earlier` has now, and leaves the later device current. */
static pit_status order(int earlier_device, cudaStream_t earlier, int later_device,
                        cudaStream_t later) {
  cudaEvent_t event;
  PIT_TRY(PIT_CUDA(cudaSetDevice(earlier_device)));
  PIT_TRY(PIT_CUDA(cudaEventCreateWithFlags(&event, cudaEventDisableTiming)));
  pit_status status = PIT_CUDA(cudaEventRecord(event, earlier));
  if (status == PIT_OK) status = PIT_CUDA(cudaSetDevice(later_device));
  if (status == PIT_OK) status = PIT_CUDA(cudaStreamWaitEvent(later, event, 0));
  cudaEventDestroy(event);
  return status;
}

static pit_status tie(pit_lane *lane) {
  PIT_TRY(pit_lane_refuse_capture(lane, "work on another GPU than the stream's"));
  lane->tied_stream = lane->stream;
  lane->stream = is_default(lane->stream) ? lane->stream : cudaStreamPerThread;
  PIT_TRY(order(lane->tied_device, lane->tied_stream, lane->device, lane->stream));
  lane->tied = true;
  return PIT_OK;
}

pit_status pit_lane_enter(pit_lane *lane, int device, const pit_stream *stream) {
  *lane = (pit_lane){.stream = stream ? *stream : NULL, .callers_error = true};
  if (pit_device_count() == 0)
    return pit_fail(PIT_ERROR_NO_DEVICE, "this needs a GPU, but CUDA finds none: %s",
                    cudaGetErrorString(count_error));
  if (device < PIT_ANY_DEVICE || device >= device_count)
    return pit_fail(PIT_ERROR_NO_DEVICE, "expected a device in [0, %d), found %d", device_count,
                    device);
  lane->callers_error = cudaPeekAtLastError() != cudaSuccess;
  if (device_count == 1) return PIT_OK;
  PIT_TRY(PIT_CUDA(cudaGetDevice(&lane->callers_device)));
  lane->tied_device = lane->callers_device;
  if (stream) PIT_TRY(find_device(&lane->tied_device, *stream));
  lane->device = device == PIT_ANY_DEVICE ? lane->tied_device : device;
  lane->switched = lane->device != lane->callers_device || lane->device != lane->tied_device;
  if (stream && lane->device != lane->tied_device) PIT_TRY(tie(lane));
  return lane->switched ? PIT_CUDA(cudaSetDevice(lane->device)) : PIT_OK;
}

pit_status pit_lane_leave(pit_lane *lane, pit_status status) {
  if (lane->tied) {
    pit_status untied = order(lane->device, lane->stream, lane->tied_device, lane->tied_stream);
    if (untied != PIT_OK) status = untied;
  }
  if (lane->switched) cudaSetDevice(lane->callers_device);
  if (lane->relaxed) cudaThreadExchangeStreamCaptureMode(&lane->callers_mode);
  if (!lane->callers_error) cudaGetLastError();
  return status;
}

pit_status pit_lane_relax(pit_lane *lane) {
  if (lane->relaxed) return PIT_OK;
  lane->callers_mode = cudaStreamCaptureModeRelaxed;
  PIT_TRY(PIT_CUDA(cudaThreadExchangeStreamCaptureMode(&lane->callers_mode)));
  lane->relaxed = true;
  return PIT_OK;
}

pit_status pit_lane_is_captured(bool *captured, const pit_lane *lane) {
  enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  cudaError_t error = cudaStreamIsCapturing(lane->stream, &capture);
  *captured = error == cudaErrorStreamCaptureImplicit || capture != cudaStreamCaptureStatusNone;
  return *captured ? PIT_OK : pit_cuda_status(error, "cudaStreamIsCapturing");
}

pit_status pit_lane_refuse_capture(const pit_lane *lane, const char *reason) {
  bool captured;
  PIT_TRY(pit_lane_is_captured(&captured, lane));
  if (!captured) return PIT_OK;
  return pit_fail(PIT_ERROR_CAPTURE, "the stream is being captured, and a graph cannot hold %s",
                  reason);
}
