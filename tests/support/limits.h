#ifndef TESTS_SUPPORT_LIMITS_H
#define TESTS_SUPPORT_LIMITS_H

#include <ndpitch/types.h>

PIT_BEGIN_C

/* Makes plans change at sizes that small arrays reach. */
void lower_limits(void);

/* Undoes changes to pit_limits, as the start of each test does. */
void restore_limits(void);

PIT_END_C

#endif
