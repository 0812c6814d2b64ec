/* Reading files, and replacing them without risk to the old contents. */
#ifndef PIT_IO_FILE_H
#define PIT_IO_FILE_H

#include "array/array.h"

#include <limits.h>

/* Gives `status`; a failure's message then starts with `path`, unless that is NULL. */
static inline pit_status pit_name_path(const char *path, pit_status status) {
  return path ? pit_named(path, status) : status;
}

/* Opens a regular file. The caller closes `*descriptor`. */
pit_status pit_input_open(int *descriptor, int64_t *size_bytes, const char *path);

/* Reads all of `size_bytes`, or fails. */
pit_status pit_input_read(int descriptor, void *bytes, int64_t size_bytes, int64_t offset_bytes);

/* New contents for a path. A file gets them all at once, from a temporary file beside it. A pipe or
 * a device has nothing to keep and must not be replaced, so it is written in place. */
typedef struct {
  int descriptor;
  bool in_place; /* Writes must then come in the order of their offsets. */
  char target[PATH_MAX];
  char temporary[PATH_MAX]; /* Empty while the file has no name. */
} pit_output;

/* After success `pit_output_close` must follow. */
pit_status pit_output_open(pit_output *output, const char *path, int64_t size_bytes);

/* Gives the temporary file its name now, so that other processes can open it. */
PIT_PRIVATE_API pit_status pit_output_name(pit_output *output);

pit_status pit_output_write(const pit_output *output, const void *bytes, int64_t size_bytes,
                            int64_t offset_bytes);

/* Puts the new contents in place if `status` is PIT_OK, else drops them. Gives the first failure.
 */
PIT_PRIVATE_API pit_status pit_output_close(pit_output *output, pit_status status);

#endif
