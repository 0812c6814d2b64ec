/* Labels, and the list of live arrays. */
#include "array/report.h"

#include "array/array.h"
#include "array/registry.h"

#include <errno.h>
#include <string.h>

static pit_status allocation_of(pit_allocation *out, const pit_array *array) {
  PIT_REQUIRE(out);
  PIT_TRY(pit_check_array(array));
  if (array->allocation != 0) return pit_registry_read(out, array->allocation);
  return pit_fail(PIT_ERROR_OWNERSHIP, "expected memory from pit_alloc, found wrapped memory");
}

static pit_status set_label(const pit_array *array, const char *label) {
  pit_allocation allocation;
  PIT_TRY(allocation_of(&allocation, array));
  PIT_TRY(pit_check_label(label));
  return pit_registry_set_label(array->allocation, label);
}

pit_status pit_set_label(const pit_array *array, const char *label) {
  return pit_named(__func__, set_label(array, label));
}

pit_status pit_allocation_of(pit_allocation *out, const pit_array *array) {
  return pit_named(__func__, allocation_of(out, array));
}

int64_t pit_live_arrays(pit_allocation *out, int64_t capacity) {
  int64_t count = 0;
  pit_allocation found;
  for (uint32_t cursor = 0; pit_registry_next(&found, &cursor); count++)
    if (out && count < capacity) out[count] = found;
  return count;
}

int64_t pit_padding_bytes(const pit_layout *layout) {
  if (!layout || pit_check_geometry(&layout->array) != PIT_OK) return 0;
  int64_t used_bytes = PIT_DTYPE_BYTES(layout->array.dtype);
  for (int axis = 0; axis < layout->array.shape.rank; axis++)
    used_bytes *= pit_full_extent(&layout->array, axis);
  return layout->size_bytes > used_bytes ? layout->size_bytes - used_bytes : 0;
}

typedef struct {
  int64_t count, size_bytes, padding_bytes;
} total;

static pit_status report_one(FILE *file, total *sum, pit_allocation *found) {
  pit_layout *layout = &found->layout;
  layout->array.allocation = 0; /* Another thread may free it meanwhile. */
  char description[PIT_TEXT_BYTES];
  PIT_TRY(pit_describe(description, sizeof description, &layout->array));
  int64_t padding_bytes = pit_padding_bytes(layout);
  fprintf(file, "%s: %" PRId64 " bytes at %p, %" PRId64 " of them padding\n  %s\n",
          found->label[0] ? found->label : "(no label)", layout->size_bytes,
          (void *)pit_block_start(layout), padding_bytes, description);
  sum->count++;
  sum->size_bytes += layout->size_bytes;
  sum->padding_bytes += padding_bytes;
  return PIT_OK;
}

static pit_status report(FILE *file) {
  PIT_REQUIRE(file);
  total totals[PIT_MANAGED + 1] = {{0}};
  pit_allocation found;
  for (uint32_t cursor = 0; pit_registry_next(&found, &cursor);)
    PIT_TRY(report_one(file, &totals[found.layout.array.space], &found));
  int64_t count = 0;
  for (pit_space space = 0; space < PIT_COUNT_OF(totals); space++) {
    const total *sum = &totals[space];
    count += sum->count;
    if (sum->count > 0)
      fprintf(file, "total in %s memory: %" PRId64 " bytes, %" PRId64 " of them padding\n",
              pit_space_name(space), sum->size_bytes, sum->padding_bytes);
  }
  if (fprintf(file, "live arrays: %" PRId64 "\n", count) >= 0 && fflush(file) == 0) return PIT_OK;
  return pit_fail(PIT_ERROR_IO, "cannot write the report: %s", strerror(errno));
}

pit_status pit_report_arrays(FILE *file) { return pit_named(__func__, report(file)); }
