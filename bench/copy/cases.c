#include "cases.h"

#include "bench.h"

#include <inttypes.h>
#include <ndpitch/memory.h>
#include <stdarg.h>
#include <string.h>

static const uint32_t one_as_f32 = 0x3f800000;

int64_t element_count(const pit_dims *shape) {
  int64_t count = 1;
  for (int axis = 0; axis < shape->rank; axis++) count *= shape->at[axis];
  return count;
}

int64_t round_up(int64_t value, int64_t multiple) {
  return (value + multiple - 1) / multiple * multiple;
}

int64_t traffic_bytes(const copy_case *item) {
  int64_t written = element_count(&item->shape) * PIT_DTYPE_BYTES(item->dst.dtype);
  int64_t read = element_count(&item->shape) * PIT_DTYPE_BYTES(item->src.dtype);
  return item->operation == FILL || item->dst.space != item->src.space ? written : read + written;
}

byte_range guarded_range(const placement *side, const pit_dims *shape) {
  int64_t start = side->offset_bytes, stop = start + PIT_DTYPE_BYTES(side->dtype);
  for (int axis = 0; axis < shape->rank; axis++) {
    int64_t reach = (shape->at[axis] - 1) * side->stride_bytes[axis];
    *(reach < 0 ? &start : &stop) += reach;
  }
  return (byte_range){round_up(start, 4) - GUARD_BYTES, round_up(stop, 4) + GUARD_BYTES};
}

static int64_t pitch_bytes_of(const operand *side, const pit_dims *shape) {
  const pit_dims *parent = side->parent.rank ? &side->parent : shape;
  if (side->pitch_bytes == 0) return parent->at[parent->rank - 1] * PIT_DTYPE_BYTES(side->dtype);
  if (side->pitch_bytes != DEFAULT_PITCH) return side->pitch_bytes;
  pit_layout layout;
  PIT_CHECK(pit_layout_of(&layout, side->space, side->dtype, *parent, NULL));
  return layout.pitch_bytes;
}

static placement place(const operand *side, const pit_dims *shape, int64_t parent_offset_bytes) {
  const pit_dims *parent = side->parent.rank ? &side->parent : shape;
  placement result = {side->space, side->dtype, parent_offset_bytes, parent_offset_bytes, {0}};
  int64_t stride_bytes = PIT_DTYPE_BYTES(side->dtype);
  for (int axis = shape->rank - 1; axis >= 0; axis--) {
    result.stride_bytes[axis] = stride_bytes;
    result.offset_bytes += side->start.at[axis] * stride_bytes;
    stride_bytes =
        axis == shape->rank - 1 ? pitch_bytes_of(side, shape) : stride_bytes * parent->at[axis];
  }
  return result;
}

__attribute__((format(printf, 2, 3))) static void extend_name(copy_case *item, const char *format,
                                                              ...) {
  size_t length = strlen(item->name);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(item->name + length, sizeof item->name - length, format, arguments);
  va_end(arguments);
}

static void name_dims(copy_case *item, const char *prefix, const pit_dims *dims) {
  for (int axis = 0; axis < dims->rank; axis++)
    extend_name(item, "%s%" PRId64, axis ? "," : prefix, dims->at[axis]);
  if (dims->rank) extend_name(item, ")");
}

static void name_operand(copy_case *item, const char *role, const operand *side,
                         const pit_dims *shape) {
  if (side->parent.rank || side->pitch_bytes) extend_name(item, " %s", role);
  name_dims(item, " (", &side->parent);
  name_dims(item, " at (", &side->start);
  if (side->pitch_bytes) extend_name(item, " pitch %" PRId64, pitch_bytes_of(side, shape));
}

static void name_case(copy_case *item, const recipe *from) {
  if (from->label) extend_name(item, "%s: ", from->label);
  extend_name(item, "%s", pit_dtype_name(from->src.dtype));
  if (PIT_DTYPE_KIND(from->src.dtype) == PIT_KIND_OPAQUE)
    extend_name(item, "%" PRId64, PIT_DTYPE_BYTES(from->src.dtype));
  name_dims(item, " (", &from->shape);
  name_dims(item, " axes (", &from->axes);
  if (from->dst.dtype != from->src.dtype)
    extend_name(item, " to %s", pit_dtype_name(from->dst.dtype));
  name_operand(item, "from", &from->src, &from->shape);
  name_operand(item, "into", &from->dst, &item->shape);
}

copy_case *add_case(case_list *list, const recipe *from) {
  copy_case *cases = realloc(list->cases, (size_t)(list->count + 1) * sizeof *cases);
  if (!cases) bench_fail("no memory for %d cases", list->count + 1);
  list->cases = cases;
  copy_case *item = &cases[list->count++];

  placement src = place(&from->src, &from->shape, GUARD_BYTES);
  *item = (copy_case){
      .operation = from->operation, .shape = from->shape, .src = src, .fill_bits = one_as_f32};
  for (int axis = 0; axis < from->axes.rank; axis++) {
    item->shape.at[axis] = from->shape.at[from->axes.at[axis]];
    item->src.stride_bytes[axis] = src.stride_bytes[from->axes.at[axis]];
  }
  bool follows_src = from->dst.space == from->src.space && from->operation != COPY_IN_PLACE;
  int64_t after_src = round_up(guarded_range(&src, &from->shape).stop_bytes, GUARD_BYTES);
  item->dst = place(&from->dst, &item->shape, follows_src ? after_src : GUARD_BYTES);
  name_case(item, from);
  return item;
}

void add_permute(case_list *list, pit_space space, pit_dtype dtype, pit_dims shape, pit_dims axes) {
  operand dense = {.space = space, .dtype = dtype};
  add_case(list, &(recipe){.shape = shape, .axes = axes, .dst = dense, .src = dense});
}

void filter_cases(case_list *list, const char *text) {
  int kept = 0;
  for (int i = 0; i < list->count; i++)
    if (strstr(list->cases[i].name, text)) list->cases[kept++] = list->cases[i];
  list->count = kept;
}

static void print_numbers(const char *key, const int64_t *numbers, int count) {
  printf("\"%s\": [", key);
  for (int i = 0; i < count; i++) printf("%s%" PRId64, i ? ", " : "", numbers[i]);
  printf("]");
}

static void print_placement(const char *key, const placement *side, int rank) {
  printf(", \"%s\": {\"space\": \"%s\", \"dtype\": \"%s\", \"element_bytes\": %" PRId64
         ", \"offset_bytes\": %" PRId64 ", ",
         key, pit_space_name(side->space), pit_dtype_name(side->dtype),
         PIT_DTYPE_BYTES(side->dtype), side->offset_bytes - side->parent_offset_bytes);
  print_numbers("stride_bytes", side->stride_bytes, rank);
  printf("}");
}

void print_case(const char *suite, const copy_case *item) {
  static const char *const operations[] = {"copy", "copy in place", "copy many", "fill"};
  printf("{\"suite\": \"%s\", \"name\": \"%s\", \"operation\": \"%s\", \"traffic_bytes\": %" PRId64
         ", ",
         suite, item->name, operations[item->operation], traffic_bytes(item));
  print_numbers("shape", item->shape.at, item->shape.rank);
  print_placement("dst", &item->dst, item->shape.rank);
  print_placement("src", &item->src, item->shape.rank);
  printf("}\n");
}
