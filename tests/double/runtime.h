/* What the parts of the double share. One lock guards all of it. */
#ifndef TESTS_DOUBLE_RUNTIME_H
#define TESTS_DOUBLE_RUNTIME_H

#include "double.h"

#include <cuda_runtime_api.h>
#include <stdlib.h>
#include <string.h>

/* calls.c */

extern double_counters runtime_counters;
extern _Thread_local int runtime_device;

__attribute__((format(printf, 1, 2), noreturn)) void runtime_violation(const char *format, ...);
void *new_zeroed(size_t size_bytes);

/* Gives `error`, and makes it the thread's last error unless it is cudaSuccess. */
cudaError_t runtime_report(cudaError_t error);

/* Takes the lock, and gives the failure that double_fail asks for. */
cudaError_t begin_call(const char *name, bool may_fail);
void end_call(const cudaError_t *injected);

/* Each holds the lock until the function returns. */
#define BEGIN(may_fail)                                                                            \
  __attribute__((cleanup(end_call), unused)) const cudaError_t injected =                          \
      begin_call(__func__, may_fail)
#define BEGIN_OR_FAIL()                                                                            \
  BEGIN(true);                                                                                     \
  if (injected) return injected

#define TRY(call)                                                                                  \
  do {                                                                                             \
    cudaError_t tried = (call);                                                                    \
    if (tried) return runtime_report(tried);                                                       \
  } while (0)
#define REQUIRE(condition, error) TRY((condition) ? cudaSuccess : (error))

/* device.c */

bool peer_is_enabled(int device, int peer);

/* Gives the thread a context on its current device, as most calls do. */
void bind_context(void);

/* streams.c */

typedef struct CUstream_st queue;

/* A piece of work: a function, and a copy of the bytes that it is given. */
typedef struct work {
  struct work *next;
  void (*run)(void *arguments, int device);
  size_t size_bytes;
  _Alignas(16) char arguments[];
} work;

struct CUstream_st {
  queue *next;
  int device;
  bool blocking, created, destroyed; /* default streams are not created */
  work *first, *last;
  int64_t queued, done;
  cudaGraph_t capture;
};

extern queue *all_queues;

queue *find_queue(cudaStream_t stream);
bool is_legacy(const queue *stream);
work *new_work(void (*run)(void *, int), const void *arguments, size_t size_bytes);

/* Takes `item` into the stream, or into the graph that it is capturing. */
cudaError_t runtime_enqueue(queue *stream, work *item);
cudaError_t finish_queue(queue *stream);
void finish_device(int device);
void reset_queues(int device);

/* capture.c: each check invalidates the captures that it finds violated. */

cudaError_t capture_work(cudaGraph_t graph, work *item);
cudaError_t runtime_invalidate(cudaGraph_t graph, cudaError_t error);
cudaError_t check_legacy_use(const queue *stream);
cudaError_t check_unsafe_call(void);
cudaError_t check_device_wait(int device);

/* memory.c */

/* Every byte of new memory. */
enum { GARBAGE = 0xa5 };

typedef struct allocation {
  struct allocation *next, *next_open;
  char *data;
  void *block;
  void *handle; /* of a cudaArray, which ends with its memory */
  size_t size_bytes;
  double_memory kind;
  int device;
  cudaMemPool_t pool;
  bool in_graph;
  bool usable; /* false for pooled memory until its stream gets there */
} allocation;

/* NULL for pageable memory. */
allocation *find_allocation(const void *address);
cudaError_t new_allocation(allocation **out, double_memory kind, int device, size_t size_bytes);
void delete_allocation(allocation *memory);
void reset_memory(int device);
bool can_reach(int device, const allocation *memory);

/* Lets the running work touch these bytes, which must lie in one allocation that it may use. */
allocation *open_memory(const void *address, size_t size_bytes);
void close_memory(void);

/* pools.c */

void release_pooled(allocation *memory);
void trim_pools(int device);
void reset_pools(int device);

/* textures.c */

cudaError_t texture_attribute(int *value, enum cudaDeviceAttr attribute);

/* kernels.c */

/* The least of the GPUs that CUDA 13 supports. */
enum { MAX_SHARED_BYTES = 64 * 1024 };

enum { MAX_THREADS = 1024 };

void reset_kernels(int device);

/* The thread of a block whose phase is running. */
extern uint32_t running_thread;

/* Forgets what the threads of the previous block never waited for. */
void drop_fetches(uint32_t threads);

#endif
