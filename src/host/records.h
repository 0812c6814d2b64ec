/* Moves records, and checks their indices, on the CPU's threads. */
#ifndef PIT_HOST_RECORDS_H
#define PIT_HOST_RECORDS_H

#include "plan/record_move.h"

void pit_host_move_records(const pit_record_move *move);
void pit_host_check_indices(const pit_index_check *check);

#endif
