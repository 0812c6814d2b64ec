/* Reading the pointer members of structs that lie densely in host memory, at any alignment. */
#ifndef PIT_CONTAINERS_MEMBERS_H
#define PIT_CONTAINERS_MEMBERS_H

#include "array/array.h"

#include <ndpitch/deep.h>
#include <string.h>

/* That each member is well formed and lies in the struct, and that no two overlap. */
pit_status pit_check_members(const pit_pointer_member *members, int count, int64_t struct_bytes);

static inline char *pit_member_pointer(const char *element, const pit_pointer_member *member) {
  char *pointer;
  memcpy(&pointer, element + member->offset_bytes, sizeof pointer);
  return pointer;
}

static inline void pit_set_member_pointer(char *element, const pit_pointer_member *member,
                                          const char *pointer) {
  memcpy(element + member->offset_bytes, &pointer, sizeof pointer);
}

/* The items that a member points to, which is 0 for NULL. More than `room` is an error, and nothing
 * past the room is read. */
pit_status pit_member_items(int64_t *items, const char *element, const pit_pointer_member *member,
                            int64_t room);

/* The most items that a member may point to. */
static inline int64_t pit_member_limit(const pit_pointer_member *member) {
  return member->capacity > 0 ? member->capacity : PIT_MAX_BYTES / member->item_bytes;
}

/* Puts the index of a struct in `shape`, and a member's name, before the message. `number`
 * counts members, struct by struct. */
void pit_name_member(const pit_dims *shape, const pit_deep *deep, int64_t number);

/* Structs are visited in shares, which threads take. One thread visits a share, in order. */
enum { PIT_MOST_SHARES = 128 };
int64_t pit_share_count(const pit_array *structs);

/* One member of one struct. `number` counts them, struct by struct. */
typedef struct {
  char *element;
  const pit_pointer_member *member;
  int64_t number, share;
} pit_member_place;

typedef pit_status pit_member_visit(void *context, const pit_member_place *at);

/* Visits each of the members that `deep` lists, in each of the dense `structs`. The first failure's
 * message names both. */
pit_status pit_visit_members(const pit_array *structs, const pit_deep *deep,
                             pit_member_visit *visit, void *context);

#endif
