/* The books of live allocations. A handle is a slot and its generation, so a stale one is known. */
#ifndef PIT_ARRAY_REGISTRY_H
#define PIT_ARRAY_REGISTRY_H

#include <ndpitch/debug.h>
#include <stdbool.h>

typedef enum { PIT_FROM_LIBC, PIT_FROM_CUDA, PIT_FROM_POOL, PIT_FROM_USER } pit_origin;

/* What it takes to give memory back. */
typedef struct {
  void *memory; /* as its allocator returned it; NULL for an empty array */
  int64_t size_bytes;
  pit_space space;
  int32_t device;
  uint64_t context; /* the life of the device that CUDA's memory belongs to */
  pit_origin origin;
  bool stream_ordered;
  bool in_graph;                  /* allocated by a captured stream, so a graph may free it */
  bool poisoned;                  /* its padding is checked when it is freed */
  int64_t row_bytes, spare_bytes; /* as in pit_row_plan */
  uint64_t surface;               /* over a cudaArray */
  pit_allocator allocator;
} pit_block;

/* For memory that pit_alloc did not lay out. */
pit_status pit_registry_add(uint64_t *handle, const pit_block *block);

/* `layout` has its `data`. `label` is NULL, or has passed pit_check_label. */
pit_status pit_registry_add_array(uint64_t *handle, const pit_block *block,
                                  const pit_layout *layout, const char *label);

pit_status pit_check_label(const char *label);
pit_status pit_registry_set_label(uint64_t handle, const char *label);

/* Reads what is known of a live handle's array. */
pit_status pit_registry_read(pit_allocation *out, uint64_t handle);

/* Steps through the live arrays, from a `*cursor` of 0. False after the last. */
bool pit_registry_next(pit_allocation *out, uint32_t *cursor);

/* Whether the memory is still there. Handle 0, wrapped memory, always is. Takes no lock. */
pit_status pit_registry_check(uint64_t handle);

/* Makes that check fail for the memory of the device's earlier contexts. */
void pit_registry_note_reset(int device, uint64_t new_context);

/* Reads a live handle's block. */
pit_status pit_registry_find(pit_block *block, uint64_t handle);

/* Gives a live handle's memory a new handle, so that every copy of the old one is stale. */
void pit_registry_renew(uint64_t *handle);

/* Ends a handle. Of several threads that try, one succeeds. */
pit_status pit_registry_remove(uint64_t handle);

#endif
