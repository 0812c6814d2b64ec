#include "array/registry.h"

#include "array/error.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { PAGE_SLOTS = 1024, PAGE_COUNT = 1 << 16 };

typedef struct {
  _Atomic uint32_t generation; /* odd while live */
  atomic_bool lost;            /* in a reset of its device, so that it can only be freed */
  uint32_t next_free;          /* a slot's number plus one, or 0 */
  pit_block block;
  pit_allocation allocation; /* zeroed unless pit_alloc made the block */
} slot;

/* Pages are never moved or freed, which is what lets a check go without the lock. */
static slot *_Atomic pages[PAGE_COUNT];
static uint32_t slots_made, first_free;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void acquire(void) { pthread_mutex_lock(&lock); }
static void release(void) { pthread_mutex_unlock(&lock); }

__attribute__((constructor)) static void survive_fork(void) {
  pthread_atfork(acquire, release, release);
}

static slot *slot_at(uint32_t number) {
  slot *page = number / PAGE_SLOTS < PAGE_COUNT ? pages[number / PAGE_SLOTS] : NULL;
  return page ? &page[number % PAGE_SLOTS] : NULL;
}

static pit_status take_slot(uint32_t *number) {
  if (first_free != 0) {
    *number = first_free - 1;
    first_free = slot_at(*number)->next_free;
    return PIT_OK;
  }
  if (slots_made == PAGE_SLOTS * PAGE_COUNT)
    return pit_fail(PIT_ERROR_OVERFLOW, "the limit of %" PRIu32 " live arrays is reached",
                    slots_made);
  if (slots_made % PAGE_SLOTS == 0) {
    slot *page = calloc(PAGE_SLOTS, sizeof *page);
    if (!page) return pit_fail(PIT_ERROR_MEMORY, "no memory to record the allocation");
    pages[slots_made / PAGE_SLOTS] = page;
  }
  *number = slots_made++;
  return PIT_OK;
}

pit_status pit_check_label(const char *label) {
  if (!label || strlen(label) < PIT_LABEL_BYTES) return PIT_OK;
  return pit_fail(PIT_ERROR_ARGUMENT, "label: expected at most %d bytes, found %zu",
                  PIT_LABEL_BYTES - 1, strlen(label));
}

static void store_label(slot *into, const char *label) {
  into->allocation.label[0] = 0;
  if (label) memcpy(into->allocation.label, label, strlen(label) + 1);
}

pit_status pit_registry_add_array(uint64_t *handle, const pit_block *block,
                                  const pit_layout *layout, const char *label) {
  uint32_t number;
  acquire();
  pit_status status = take_slot(&number);
  if (status == PIT_OK) {
    slot *taken = slot_at(number);
    taken->block = *block;
    taken->lost = false;
    *handle = (uint64_t)++taken->generation << 32 | number;
    taken->allocation.layout = *layout;
    taken->allocation.layout.array.allocation = *handle;
    store_label(taken, label);
  }
  release();
  return status;
}

pit_status pit_registry_add(uint64_t *handle, const pit_block *block) {
  return pit_registry_add_array(handle, block, &(pit_layout){0}, NULL);
}

static pit_status find_live(slot **found, uint64_t handle) {
  uint32_t generation = (uint32_t)(handle >> 32);
  *found = slot_at((uint32_t)handle);
  if (*found && generation % 2 == 1 && (*found)->generation == generation) return PIT_OK;
  return pit_fail(PIT_ERROR_OWNERSHIP, "the array's memory was already freed");
}

pit_status pit_registry_check(uint64_t handle) {
  slot *found;
  if (handle == 0) return PIT_OK;
  PIT_TRY(find_live(&found, handle));
  if (!found->lost) return PIT_OK;
  return pit_fail(PIT_ERROR_OWNERSHIP, "the array's memory was freed by cudaDeviceReset");
}

void pit_registry_note_reset(int device, uint64_t new_context) {
  acquire();
  for (uint32_t number = 0; number < slots_made; number++) {
    slot *next = slot_at(number);
    uint64_t context = next->block.context;
    if (context != 0 && context != new_context && next->block.device == device) next->lost = true;
  }
  release();
}

pit_status pit_registry_find(pit_block *block, uint64_t handle) {
  slot *found;
  acquire();
  pit_status status = find_live(&found, handle);
  if (status == PIT_OK) *block = found->block;
  release();
  return status;
}

pit_status pit_registry_set_label(uint64_t handle, const char *label) {
  slot *found;
  acquire();
  pit_status status = find_live(&found, handle);
  if (status == PIT_OK) store_label(found, label);
  release();
  return status;
}

static bool holds_array(const slot *live) { return live->allocation.layout.array.dtype != 0; }

pit_status pit_registry_read(pit_allocation *out, uint64_t handle) {
  slot *found;
  acquire();
  pit_status status = find_live(&found, handle);
  if (status == PIT_OK && !holds_array(found))
    status =
        pit_fail(PIT_ERROR_OWNERSHIP, "expected memory from pit_alloc, found another library's");
  if (status == PIT_OK) *out = found->allocation;
  release();
  return status;
}

bool pit_registry_next(pit_allocation *out, uint32_t *cursor) {
  bool found = false;
  acquire();
  while (!found && *cursor < slots_made) {
    const slot *next = slot_at((*cursor)++);
    found = next->generation % 2 == 1 && holds_array(next);
    if (found) *out = next->allocation;
  }
  release();
  return found;
}

void pit_registry_renew(uint64_t *handle) {
  slot *found;
  acquire();
  /* The last generation stays, since the next would bring old handles back to life. */
  if (find_live(&found, *handle) == PIT_OK && found->generation != UINT32_MAX) {
    found->generation += 2;
    *handle += (uint64_t)2 << 32;
    found->allocation.layout.array.allocation = *handle;
  }
  release();
}

pit_status pit_registry_remove(uint64_t handle) {
  slot *found;
  acquire();
  pit_status status = find_live(&found, handle);
  if (status == PIT_OK) {
    /* No address stays behind to hide a later leak from a leak checker. */
    found->block = (pit_block){0};
    found->allocation.layout.array.data = NULL;
    /* A slot whose generations are used up retires, so that no old handle comes back to life. */
    if (++found->generation != 0) {
      found->next_free = first_free;
      first_free = (uint32_t)handle + 1;
    }
  }
  release();
  return status;
}
