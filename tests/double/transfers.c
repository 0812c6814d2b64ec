/* The driver's copies and fills. */
#include "runtime.h"

typedef struct {
  char *data;
  size_t pitch;
  bool pageable;
} side;

typedef struct {
  side dst, src;
  size_t width, height;
  bool staged; /* the source's rows were read during the call, and follow */
  char rows[];
} transfer;

static size_t span(const transfer *copy, const side *of) {
  return (copy->height - 1) * of->pitch + copy->width;
}

static void copy_rows(const transfer *copy, const side *dst, const side *src) {
  for (size_t row = 0; row < copy->height; row++)
    memcpy(dst->data + row * dst->pitch, src->data + row * src->pitch, copy->width);
}

static side staging_of(transfer *copy) { return (side){copy->rows, copy->width, true}; }

static void run_transfer(void *arguments, int device) {
  (void)device;
  transfer *copy = arguments;
  side src = copy->staged ? staging_of(copy) : copy->src;
  if (!copy->dst.pageable) open_memory(copy->dst.data, span(copy, &copy->dst));
  if (!src.pageable) open_memory(src.data, span(copy, &src));
  copy_rows(copy, &copy->dst, &src);
}

/* Rows rise on both sides, so one pass finds any two that meet. */
static bool overlaps(const transfer *copy) {
  for (size_t dst_row = 0, src_row = 0; dst_row < copy->height && src_row < copy->height;) {
    uintptr_t dst = (uintptr_t)copy->dst.data + dst_row * copy->dst.pitch;
    uintptr_t src = (uintptr_t)copy->src.data + src_row * copy->src.pitch;
    if (dst + copy->width <= src)
      dst_row++;
    else if (src + copy->width <= dst)
      src_row++;
    else
      return true;
  }
  return false;
}

static cudaError_t check_side(const transfer *copy, side *of, bool *on_host) {
  const allocation *memory = find_allocation(of->data);
  of->pageable = !memory;
  *on_host = !memory || memory->kind == DOUBLE_PINNED;
  REQUIRE(of->data && (!memory || find_allocation(of->data + span(copy, of) - 1) == memory),
          cudaErrorInvalidValue);
  return cudaSuccess;
}

/* Managed memory suits either direction. */
static void check_direction(const side *of, bool on_host, bool said_host) {
  const allocation *memory = find_allocation(of->data);
  if (on_host != said_host && !(memory && memory->kind == DOUBLE_MANAGED))
    runtime_violation("the kind of a copy does not match its memory");
}

/* A pageable source is read during the call, ahead of the stream's earlier work. A pageable
 * destination is written late, as CUDA only says that such a copy might be synchronous. */
static cudaError_t start_transfer(transfer copy, enum cudaMemcpyKind kind, cudaStream_t stream,
                                  bool synchronous) {
  queue *order = find_queue(stream);
  bool to_host, from_host;
  if (copy.width == 0 || copy.height == 0) return cudaSuccess;
  TRY(check_side(&copy, &copy.dst, &to_host));
  TRY(check_side(&copy, &copy.src, &from_host));
  if (kind != cudaMemcpyDefault) {
    check_direction(&copy.dst, to_host, kind % 2 == 0);
    check_direction(&copy.src, from_host, kind <= cudaMemcpyHostToDevice);
  }
  if (overlaps(&copy)) runtime_violation("the two sides of a copy overlap");
  if (order->capture && (copy.dst.pageable || copy.src.pageable))
    runtime_violation("a graph would keep the address of pageable memory");

  copy.staged = copy.src.pageable && !to_host;
  work *item =
      new_work(run_transfer, NULL, sizeof copy + (copy.staged ? copy.width * copy.height : 0));
  side staging = staging_of(memcpy(item->arguments, &copy, sizeof copy));
  if (copy.staged) copy_rows(&copy, &staging, &copy.src);
  runtime_counters.transfers++;
  TRY(runtime_enqueue(order, item));
  bool waits = (to_host && from_host) || (synchronous && !copy.staged && (to_host || from_host));
  return waits && !order->capture ? finish_queue(order) : cudaSuccess;
}

static transfer one_row(void *dst, const void *src, size_t size) {
  return (transfer){{dst, size, false}, {(char *)src, size, false}, size, 1, false};
}

cudaError_t cudaMemcpy(void *dst, const void *src, size_t size, enum cudaMemcpyKind kind) {
  BEGIN_OR_FAIL();
  return start_transfer(one_row(dst, src, size), kind, NULL, true);
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t size, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
  BEGIN_OR_FAIL();
  return start_transfer(one_row(dst, src, size), kind, stream, false);
}

cudaError_t cudaMemcpyPeerAsync(void *dst, int dst_device, const void *src, int src_device,
                                size_t size, cudaStream_t stream) {
  BEGIN_OR_FAIL();
  const allocation *to = find_allocation(dst), *from = find_allocation(src);
  REQUIRE(to && from && to->device == dst_device && from->device == src_device,
          cudaErrorInvalidValue);
  return start_transfer(one_row(dst, src, size), cudaMemcpyDeviceToDevice, stream, false);
}

cudaError_t cudaMemcpy2DAsync(void *dst, size_t dst_pitch, const void *src, size_t src_pitch,
                              size_t width, size_t height, enum cudaMemcpyKind kind,
                              cudaStream_t stream) {
  BEGIN_OR_FAIL();
  size_t limit = (size_t)double_settings.max_pitch_bytes;
  REQUIRE(width <= dst_pitch && width <= src_pitch && dst_pitch <= limit && src_pitch <= limit,
          cudaErrorInvalidPitchValue);
  transfer copy = {{dst, dst_pitch, false}, {(char *)src, src_pitch, false}, width, height, false};
  return start_transfer(copy, kind, stream, false);
}

typedef struct {
  void *dst;
  int value;
  size_t size_bytes;
} byte_fill;

static void run_fill(void *arguments, int device) {
  (void)device;
  const byte_fill *fill = arguments;
  open_memory(fill->dst, fill->size_bytes);
  memset(fill->dst, fill->value, fill->size_bytes);
}

cudaError_t cudaMemsetAsync(void *dst, int value, size_t size, cudaStream_t stream) {
  BEGIN_OR_FAIL();
  if (size == 0) return cudaSuccess;
  const allocation *memory = find_allocation(dst);
  REQUIRE(memory && find_allocation((char *)dst + size - 1) == memory, cudaErrorInvalidValue);
  byte_fill fill = {dst, value, size};
  runtime_counters.transfers++;
  return runtime_enqueue(find_queue(stream), new_work(run_fill, &fill, sizeof fill));
}
