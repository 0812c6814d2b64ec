#include "containers/members.h"

#include "array/text.h"
#include "host/attempts.h"

/* The bytes of a struct that a pointer or a count takes. */
typedef struct {
  int64_t offset_bytes, size_bytes;
} field;

static field pointer_field(const pit_pointer_member *member) {
  return (field){member->offset_bytes, sizeof(void *)};
}

static field count_field(const pit_pointer_member *member) {
  if (member->kind != PIT_POINTS_TO_COUNTED) return (field){0, 0};
  return (field){member->count_offset_bytes, PIT_DTYPE_BYTES(member->count_dtype)};
}

static bool overlap(field a, field b) {
  return a.offset_bytes < b.offset_bytes + b.size_bytes &&
         b.offset_bytes < a.offset_bytes + a.size_bytes;
}

static pit_status check_inside(const char *role, field part, int64_t struct_bytes) {
  if (part.offset_bytes >= 0 && part.offset_bytes <= struct_bytes - part.size_bytes) return PIT_OK;
  return pit_fail(PIT_ERROR_RANGE,
                  "expected a %s within the struct's %" PRId64 " bytes, found %" PRId64
                  " bytes at offset %" PRId64,
                  role, struct_bytes, part.size_bytes, part.offset_bytes);
}

static pit_status check_count_dtype(pit_dtype dtype) {
  PIT_TRY(pit_check_dtype(dtype));
  if (PIT_DTYPE_KIND(dtype) == PIT_KIND_SIGNED || PIT_DTYPE_KIND(dtype) == PIT_KIND_UNSIGNED)
    return PIT_OK;
  return pit_fail(PIT_ERROR_DTYPE, "expected an integer count, found %s", pit_dtype_name(dtype));
}

static pit_status check_member(const pit_pointer_member *member, int64_t struct_bytes) {
  if (member->kind < PIT_POINTS_TO_STRING || member->kind > PIT_POINTS_TO_FIXED)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected a PIT_POINTS_TO_ kind, found %d", member->kind);
  int64_t most_bytes = member->kind == PIT_POINTS_TO_STRING ? 1 : PIT_MAX_ELEMENT_BYTES;
  if (member->item_bytes < 1 || member->item_bytes > most_bytes)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected items of 1 to %" PRId64 " bytes, found %" PRId64,
                    most_bytes, member->item_bytes);
  int64_t least = member->kind == PIT_POINTS_TO_FIXED, most = PIT_MAX_BYTES / member->item_bytes;
  if (member->capacity < least || member->capacity > most)
    return pit_fail(member->capacity < least ? PIT_ERROR_ARGUMENT : PIT_ERROR_OVERFLOW,
                    "expected a capacity from %" PRId64 " to %" PRId64 ", found %" PRId64, least,
                    most, member->capacity);
  if (member->kind == PIT_POINTS_TO_COUNTED) PIT_TRY(check_count_dtype(member->count_dtype));
  PIT_TRY(check_inside("pointer", pointer_field(member), struct_bytes));
  return check_inside("count", count_field(member), struct_bytes);
}

static const char *name_of(const pit_pointer_member *member) {
  return member->name ? member->name : "without a name";
}

/* Members may share a count. */
static pit_status check_apart(const pit_pointer_member *member, const pit_pointer_member *other) {
  bool pointers = member != other && overlap(pointer_field(member), pointer_field(other));
  if (!pointers && !overlap(pointer_field(member), count_field(other))) return PIT_OK;
  return pit_fail(PIT_ERROR_OVERLAP,
                  "member %s: its pointer at offset %" PRId64 " overlaps the %s of member %s",
                  name_of(member), member->offset_bytes, pointers ? "pointer" : "count",
                  name_of(other));
}

pit_status pit_check_members(const pit_pointer_member *members, int count, int64_t struct_bytes) {
  if (count < 0 || count > PIT_MAX_POINTER_MEMBERS)
    return pit_fail(PIT_ERROR_ARGUMENT, "expected 0 to %d members, found %d",
                    PIT_MAX_POINTER_MEMBERS, count);
  if (count > 0) PIT_REQUIRE(members);
  for (int member = 0; member < count; member++) {
    pit_status status = check_member(&members[member], struct_bytes);
    if (status == PIT_OK) continue;
    pit_prefix_error("member %s", name_of(&members[member]));
    return status;
  }
  for (int member = 0; member < count; member++)
    for (int other = 0; other < count; other++)
      PIT_TRY(check_apart(&members[member], &members[other]));
  return PIT_OK;
}

/* CUDA's hosts are little-endian. */
static pit_status read_count(int64_t *items, const char *element, const pit_pointer_member *member,
                             int64_t room) {
  field count = count_field(member);
  uint64_t bits = 0, sign = (uint64_t)1 << (8 * count.size_bytes - 1);
  memcpy(&bits, element + count.offset_bytes, (size_t)count.size_bytes);
  if (PIT_DTYPE_KIND(member->count_dtype) == PIT_KIND_SIGNED && (bits & sign))
    return pit_fail(PIT_ERROR_RANGE, "expected a count of 0 or more, found %" PRId64,
                    (int64_t)((bits ^ sign) - sign));
  if (bits > (uint64_t)room)
    return pit_fail(PIT_ERROR_OVERFLOW,
                    "expected a count within the capacity of %" PRId64 ", found %" PRIu64, room,
                    bits);
  *items = (int64_t)bits;
  return PIT_OK;
}

pit_status pit_member_items(int64_t *items, const char *element, const pit_pointer_member *member,
                            int64_t room) {
  const char *pointer = pit_member_pointer(element, member);
  *items = 0;
  if (!pointer) return PIT_OK;
  if (member->kind == PIT_POINTS_TO_COUNTED) return read_count(items, element, member, room);
  bool is_string = member->kind == PIT_POINTS_TO_STRING;
  *items = is_string ? (int64_t)strnlen(pointer, (size_t)room) + 1 : member->capacity;
  if (*items <= room) return PIT_OK;
  return pit_fail(PIT_ERROR_OVERFLOW,
                  "expected %s within the capacity of %" PRId64 ", found %" PRId64 "%s",
                  is_string ? "a string and its NUL" : "items", room, *items,
                  is_string ? " bytes or more" : "");
}

void pit_name_member(const pit_dims *shape, const pit_deep *deep, int64_t number) {
  const pit_pointer_member *member = &deep->members[number % deep->member_count];
  number /= deep->member_count;
  int64_t index[PIT_MAX_RANK];
  for (int axis = shape->rank - 1; axis >= 0; axis--) {
    index[axis] = number % shape->at[axis];
    number /= shape->at[axis];
  }
  pit_text text = {""};
  pit_append_tuple(&text, index, shape->rank);
  pit_prefix_error("element %s, member %s", text.characters, name_of(member));
}

static int64_t share_elements(const pit_array *structs) {
  enum { FEWEST_ELEMENTS = 1024 };
  return pit_max(pit_ceil_div(pit_shape_count(&structs->shape), PIT_MOST_SHARES), FEWEST_ELEMENTS);
}

int64_t pit_share_count(const pit_array *structs) {
  return pit_ceil_div(pit_shape_count(&structs->shape), share_elements(structs));
}

typedef struct {
  const pit_array *structs;
  const pit_deep *deep;
  pit_member_visit *visit;
  void *context;
} tour;

static pit_status visit_share(const void *context, int64_t share) {
  const tour *all = context;
  const pit_deep *deep = all->deep;
  int64_t length = share_elements(all->structs);
  int64_t stop = pit_min((share + 1) * length, pit_shape_count(&all->structs->shape));
  for (int64_t number = share * length; number < stop; number++) {
    char *element = (char *)all->structs->data + number * PIT_DTYPE_BYTES(all->structs->dtype);
    for (int member = 0; member < deep->member_count; member++) {
      const pit_member_place at = {element, &deep->members[member],
                                   number * deep->member_count + member, share};
      pit_status status = all->visit(all->context, &at);
      if (status == PIT_OK) continue;
      pit_name_member(&all->structs->shape, deep, at.number);
      return status;
    }
  }
  return PIT_OK;
}

pit_status pit_visit_members(const pit_array *structs, const pit_deep *deep,
                             pit_member_visit *visit, void *context) {
  return pit_parallel_try(visit_share, &(tour){structs, deep, visit, context},
                          pit_share_count(structs));
}
