/* Descriptions of structs. */
#ifndef PIT_CONTAINERS_RECORD_TYPE_H
#define PIT_CONTAINERS_RECORD_TYPE_H

#include "plan/record_move.h"

/* Checks `type` and copies it, names included, with the fields in the order of their offsets. */
pit_status pit_record_type_copy(pit_record_type *out, const pit_record_type *type);
void pit_record_type_release(const pit_record_type *copy);

/* Both are copies. */
pit_status pit_check_same_record_type(const pit_record_type *expected,
                                      const pit_record_type *found);

pit_status pit_find_field(const pit_field **out, const pit_record_type *type, const char *name);

/* Adds the field's own axes to a view of its first items. */
pit_status pit_add_field_axes(pit_array *view, const pit_field *field);

/* Gives `status`; a failure's message then starts with the field. */
static inline pit_status pit_name_field(const pit_field *field, pit_status status) {
  if (status != PIT_OK) pit_prefix_error("field '%.64s'", field->name);
  return status;
}

#endif
