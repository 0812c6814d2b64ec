/* Stops a tour, on a thread of its own, just before one of its calls. So one event, such as a reset
 * of the device, can befall many tours at many places. Only one thread runs at a time. */
#ifndef TESTS_FAULTS_PARKING_H
#define TESTS_FAULTS_PARKING_H

#include "tour.h"

typedef struct parked_tour parked_tour;

enum { BEFORE_RELEASES = -1 };

/* Runs the tour until it has made `calls` calls, or until BEFORE_RELEASES. Gives NULL if it ended
 * first. */
parked_tour *park(const tour *chosen, setting at, int64_t calls);

/* Goes on, and shows `judge` the outcome of each call. If it gives false, the tour is abandoned. */
void resume(parked_tour *parked, bool (*judge)(const attempt *, pit_status));

#endif
