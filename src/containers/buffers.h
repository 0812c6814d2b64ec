/* Between a dense block in any space and many host buffers, each of which is one of its rows. */
#ifndef PIT_CONTAINERS_BUFFERS_H
#define PIT_CONTAINERS_BUFFERS_H

#include <ndpitch/ragged.h>

typedef struct {
  const pit_array *block;   /* of rank 1 */
  pit_ragged_layout layout; /* in host memory, counting the block's elements */
  void *const *buffers;     /* outside the block */
  bool is_untouched;        /* The system clears each page of the block into the writer's cache. */
} pit_buffered_rows;

/* Both are done with the buffers when they return. An upload zeroes the padding between rows. */
pit_status pit_upload_buffers(const pit_buffered_rows *rows, pit_stream stream);
pit_status pit_download_buffers(const pit_buffered_rows *rows, pit_stream stream);

#endif
