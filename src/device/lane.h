/* A lane: the frame around every use of CUDA. Inside, one device is current and there is a stream
 * on it; leaving puts back the caller's device, error state and capture mode. */
#ifndef PIT_DEVICE_LANE_H
#define PIT_DEVICE_LANE_H

#include "array/error.h"
#include "device/device.h"

#include <cuda_runtime_api.h>

enum {
  PIT_ANY_DEVICE = -1 /* the stream's, or with no stream the current one */
};

typedef struct {
  int device;
  cudaStream_t stream;

  int callers_device;
  bool switched;
  bool callers_error;
  bool relaxed;
  enum cudaStreamCaptureMode callers_mode;
  /* When the caller's stream is on another device, the lane's is tied to it at both ends. */
  bool tied;
  int tied_device;
  cudaStream_t tied_stream;
} pit_lane;

/* Translates a result of CUDA's; `call` is its text, of which the message takes the name. */
pit_status pit_cuda_failure(cudaError_t error, const char *call);

static inline pit_status pit_cuda_status(cudaError_t error, const char *call) {
  return error == cudaSuccess ? PIT_OK : pit_cuda_failure(error, call);
}
#define PIT_CUDA(call) pit_cuda_status(call, #call)

/* Enters for work in the order of `*stream`, or with no stream if that is NULL. Whatever it
 * returns, the lane must be left. */
pit_status pit_lane_enter(pit_lane *lane, int device, const pit_stream *stream);

/* Gives `status`, or else a failure to leave. */
pit_status pit_lane_leave(pit_lane *lane, pit_status status);

/* Allows the calls that would otherwise break a graph that another thread is capturing. */
pit_status pit_lane_relax(pit_lane *lane);

pit_status pit_lane_is_captured(bool *captured, const pit_lane *lane);
pit_status pit_lane_refuse_capture(const pit_lane *lane, const char *reason);

/* The body of a call that evaluates `work` inside the local `lane`. */
#define PIT_IN_LANE(device, stream, work)                                                          \
  pit_lane lane;                                                                                   \
  pit_status entered = pit_lane_enter(&lane, device, stream);                                      \
  return pit_lane_leave(&lane, entered != PIT_OK ? entered : (work))

#endif
