/* A scratch folder for each test, and .npy files made by hand. */
#ifndef TESTS_IO_FILES_H
#define TESTS_IO_FILES_H

#include "support/support.h"

/* Makes an empty folder the working directory. Leaving removes it, and all in it. */
void enter_scratch(void);
void leave_scratch(void);

/* The entries of the working directory, hidden ones too. */
int count_entries(void);

void write_file(const char *path, const void *bytes, int64_t size_bytes);

/* The caller frees the result, which is followed by a zero. */
char *read_file(const char *path, int64_t *size_bytes);

/* A version 2 file whose header is exactly `dictionary`. Gives the offset of the data. */
int64_t write_npy(const char *path, const char *dictionary, const void *data, int64_t size_bytes);

#endif
