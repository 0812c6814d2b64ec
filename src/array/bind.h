/* What every kind of typed view demands of an array. */
#ifndef PIT_ARRAY_BIND_H
#define PIT_ARRAY_BIND_H

#include <ndpitch/index/bind.h>

/* Rank, dtype, alignment and the right to write. `view` is only tested for NULL. */
pit_status pit_check_view(void *view, pit_view_type type, const pit_array *array);

#endif
