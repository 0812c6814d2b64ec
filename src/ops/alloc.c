/* Allocating and freeing arrays. */
#include "array/array.h"
#include "device/device.h"
#include "host/host.h"
#include "ops/poison.h"

#include <ndpitch/inspect.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

/* Large arrays get huge pages where the system allows: strided access then misses the TLB less. */
static void ask_for_huge_pages(void *memory, int64_t size_bytes) {
#ifdef MADV_HUGEPAGE
  if (size_bytes < 4 * PIT_MIB) return;
  int64_t skipped = -pit_address(memory) & (sysconf(_SC_PAGESIZE) - 1);
  madvise(pit_offset(memory, skipped), (size_t)(size_bytes - skipped), MADV_HUGEPAGE);
#else
  (void)memory, (void)size_bytes;
#endif
}

/* calloc leaves fresh pages untouched, so they land near the thread that first writes them. */
static pit_status from_libc(pit_block *block, const pit_layout *layout, bool zeroed) {
  block->size_bytes = layout->size_bytes + layout->alignment_bytes - 1;
  size_t size = (size_t)block->size_bytes;
  block->memory = zeroed ? calloc(size, 1) : malloc(size);
  if (!block->memory)
    return pit_fail(PIT_ERROR_MEMORY, "%" PRId64 " bytes of host memory: out of memory",
                    layout->size_bytes);
  ask_for_huge_pages(block->memory, block->size_bytes);
  return PIT_OK;
}

static void back_to_user(const pit_block *block, pit_stream stream) {
  block->allocator.release(block->allocator.context, block->space, block->memory, block->size_bytes,
                           stream);
}

static pit_status from_user(pit_block *block, const pit_layout *layout, pit_stream stream) {
  block->size_bytes = layout->size_bytes;
  block->memory = block->allocator.allocate(block->allocator.context, block->space,
                                            layout->size_bytes, layout->alignment_bytes, stream);
  if (!block->memory)
    return pit_fail(PIT_ERROR_MEMORY, "%" PRId64 " bytes of %s memory: the allocator gave NULL",
                    layout->size_bytes, pit_space_name(block->space));
  pit_array wrapped;
  pit_status status = pit_wrap_layout(&wrapped, block->memory, layout);
  if (status != PIT_OK) back_to_user(block, stream);
  return pit_named("the allocator's memory", status);
}

static pit_status obtain(pit_block *block, pit_row_plan *rows, bool zeroed, pit_stream stream) {
  switch (block->origin) {
  case PIT_FROM_LIBC: return from_libc(block, &rows->layout, zeroed);
  case PIT_FROM_USER: return from_user(block, &rows->layout, stream);
  default: return pit_device_allocate(block, rows, stream);
  }
}

static pit_status give_back(const pit_block *block, pit_stream stream) {
  if (!block->memory) return PIT_OK;
  switch (block->origin) {
  case PIT_FROM_LIBC: free(block->memory); return PIT_OK;
  case PIT_FROM_USER: back_to_user(block, stream); return PIT_OK;
  default: return pit_device_release(block, stream);
  }
}

static pit_status zero(const pit_block *block, const pit_stream *stream) {
  if (block->origin == PIT_FROM_LIBC) return PIT_OK;
  /* An allocator hands out memory for use on the stream it was told of, the default one. */
  if (block->origin == PIT_FROM_USER && block->space != PIT_HOST && !stream)
    PIT_TRY(pit_device_wait(NULL));
  if (block->space == PIT_DEVICE || block->space == PIT_MANAGED)
    return pit_device_zero(block, stream);
  pit_move fill = {block->memory, "", PIT_U8, PIT_U8, 2, {{1, 1, 1}, {block->size_bytes, 1, 0}}};
  pit_move_canonicalise(&fill);
  pit_host_move(&fill, PIT_STORES_BY_SIZE);
  return PIT_OK;
}

static pit_status begin_block(pit_block *block, pit_space space, const pit_allocator *allocator,
                              bool ordered) {
  *block = (pit_block){.space = space, .stream_ordered = ordered};
  block->origin = space == PIT_HOST ? PIT_FROM_LIBC : ordered ? PIT_FROM_POOL : PIT_FROM_CUDA;
  if (allocator) {
    PIT_REQUIRE(allocator->allocate);
    PIT_REQUIRE(allocator->release);
    block->origin = PIT_FROM_USER;
    block->allocator = *allocator;
  }
  return space == PIT_HOST ? PIT_OK : pit_device_place(block);
}

/* With a `stream`, in its order. */
static pit_status allocate(pit_array *out, pit_space space, pit_dtype dtype, const pit_dims *shape,
                           const pit_alloc_options *options, const pit_stream *stream) {
  PIT_REQUIRE(out);
  pit_row_plan rows;
  pit_block block;
  PIT_TRY(pit_choose_rows(&rows, space, dtype, shape, options));
  PIT_TRY(begin_block(&block, space, options->allocator, stream != NULL));
  if (options->label) PIT_TRY(pit_check_label(options->label));
  block.row_bytes = rows.row_bytes;
  block.spare_bytes = rows.spare_bytes;
  block.poisoned = options->poison_padding != 0;
  if (block.poisoned && space != PIT_HOST)
    PIT_TRY(pit_device_refuse_capture(stream ? *stream : NULL, "an array with poisoned padding"));
  pit_layout *layout = &rows.layout;
  bool zeroed = !options->skip_zeroing && layout->size_bytes > 0;
  if (layout->size_bytes > 0) PIT_TRY(obtain(&block, &rows, zeroed, stream ? *stream : NULL));

  int64_t skipped = -pit_address(block.memory) & (layout->alignment_bytes - 1);
  layout->array.data = pit_offset(block.memory, skipped + layout->offset_bytes);
  layout->array.device = space == PIT_PINNED ? 0 : block.device;
  uint64_t handle;
  pit_status status = zeroed ? zero(&block, stream) : PIT_OK;
  if (status == PIT_OK && block.poisoned) status = pit_poison_padding(layout, stream);
  if (status == PIT_OK) status = pit_registry_add_array(&handle, &block, layout, options->label);
  if (status != PIT_OK) {
    give_back(&block, stream ? *stream : NULL);
    return status;
  }
  *out = layout->array;
  out->allocation = handle;
  out->flags = PIT_OWNER;
  return PIT_OK;
}

pit_status pit_alloc(pit_array *out, pit_space space, pit_dtype dtype, pit_dims shape,
                     const pit_alloc_options *options) {
  return pit_named(__func__, allocate(out, space, dtype, &shape, pit_options(options), NULL));
}

pit_status pit_alloc_async(pit_array *out, pit_dtype dtype, pit_dims shape,
                           const pit_alloc_options *options, pit_stream stream) {
  return pit_named(__func__,
                   allocate(out, PIT_DEVICE, dtype, &shape, pit_options(options), &stream));
}

/* Discarded arrays that a capture kept from being freed. */
typedef struct waiting {
  pit_array array;
  struct waiting *next;
} waiting;

static _Atomic(waiting *) postponed;

static void postpone(waiting *entry) {
  entry->next = postponed;
  while (!atomic_compare_exchange_weak(&postponed, &entry->next, entry)) continue;
}

static void free_postponed(void) {
  for (waiting *entry = atomic_exchange(&postponed, NULL), *next; entry; entry = next) {
    next = entry->next;
    if (pit_free(&entry->array) == PIT_ERROR_CAPTURE)
      postpone(entry);
    else
      free(entry);
  }
}

static pit_status release(pit_array *array, const pit_stream *stream) {
  PIT_REQUIRE(array);
  if (array->dtype == 0 && !array->data && array->allocation == 0) return PIT_OK;
  if (!(array->flags & PIT_OWNER))
    return pit_fail(PIT_ERROR_OWNERSHIP, "expected an array that owns its memory, found %s",
                    array->allocation != 0 ? "a view" : "wrapped memory");
  pit_block block;
  PIT_TRY(pit_registry_find(&block, array->allocation));
  bool ordered = stream && block.stream_ordered && !block.poisoned;
  pit_status complaint = PIT_OK;
  const bool uses_cuda = block.space != PIT_HOST && block.memory;
  if (uses_cuda) {
    if (stream && !block.in_graph && !(ordered && block.origin == PIT_FROM_USER))
      PIT_TRY(pit_device_refuse_capture(*stream, "the freeing of an array made outside it"));
    if (!ordered) complaint = pit_device_drain(block.device);
    if (complaint == PIT_ERROR_CAPTURE) return complaint;
  }
  if (complaint == PIT_OK && block.poisoned)
    complaint = pit_inspect_padding(array->allocation, NULL);
  PIT_TRY(pit_registry_remove(array->allocation));
  *array = (pit_array){0};
  PIT_TRY(give_back(&block, ordered ? *stream : NULL));
  if (uses_cuda && !ordered && complaint == PIT_OK) free_postponed(); /* No capture is left. */
  return complaint;
}

pit_status pit_free(pit_array *array) { return pit_named(__func__, release(array, NULL)); }

/* The caller may be cleaning up after a failure that it has yet to report. */
void pit_discard(pit_array *array) {
  char message[PIT_TEXT_BYTES];
  snprintf(message, sizeof message, "%s", pit_last_error());
  waiting *entry = pit_free(array) == PIT_ERROR_CAPTURE ? malloc(sizeof *entry) : NULL;
  if (entry) {
    entry->array = *array;
    *array = (pit_array){0};
    postpone(entry);
  }
  pit_set_error("%s", message);
}

pit_status pit_free_async(pit_array *array, pit_stream stream) {
  return pit_named(__func__, release(array, &stream));
}

pit_status pit_trim(void) {
  free_postponed();
  return pit_named(__func__, pit_device_trim());
}
