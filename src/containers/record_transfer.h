/* Moves records between any two memories. Within one memory the record kernels, or the CPU, change
 * the layout. Between two, the records travel as plain structs through pit_copy. */
#ifndef PIT_CONTAINERS_RECORD_TRANSFER_H
#define PIT_CONTAINERS_RECORD_TRANSFER_H

#include "containers/record_type.h"

/* One end of a transfer: a table, or any view of structs. */
typedef struct {
  pit_array memory;
  pit_record_layout layout;
  pit_record_side side; /* Its indices are in the same memory. */
  bool keeps_padding;
} pit_record_end;

pit_status pit_check_table(const pit_records *table);
pit_status pit_check_table_pair(const pit_records *dst, const pit_records *src);
pit_status pit_check_table_shape(const pit_records *table, const pit_dims *found);

pit_record_end pit_end_of_table(const pit_records *table, int64_t first);

/* `structs` is valid. */
pit_record_end pit_end_of_structs(const pit_array *structs);

/* The ends are valid and hold `count` records, and at least one of them is a table. */
pit_status pit_transfer_records(const pit_record_end *dst, const pit_record_end *src,
                                const pit_record_type *type, int64_t count, pit_stream stream);

/* Whether the CPU works on both memories, or one GPU does. */
bool pit_same_worker(const pit_array *a, const pit_array *b);

/* Whether pit_transfer_records takes one pass, within one memory. */
bool pit_moves_directly(const pit_record_end *dst, const pit_record_end *src, int64_t count);

/* Such a pass on a GPU, by indices whose check is still in the stream. It does nothing if the check
 * finds them bad or far apart. */
pit_status pit_move_records_if(const pit_index_faults *verdict, const pit_record_end *dst,
                               const pit_record_end *src, const pit_record_type *type,
                               int64_t count, pit_stream stream);

/* A dense row of scratch memory, for whoever works on `neighbour`, in the order of `stream`. */
pit_status pit_take_row_beside(pit_array *row, const pit_array *neighbour, pit_dtype dtype,
                               int64_t count, pit_stream stream);

/* Gives `status`, or else a failure to return the row. A zeroed row is fine. */
pit_status pit_return_row(const pit_array *row, pit_status status, pit_stream stream);

#endif
