#ifndef PIT_CONTAINERS_OWNERS_H
#define PIT_CONTAINERS_OWNERS_H

#include <ndpitch/types.h>

/* Frees the arrays of one container, and gives the last failure. It stops at an array that
 * pit_free refuses, but not at one that it frees with a complaint. */
pit_status pit_free_together(pit_array *const *arrays, int count);

#endif
