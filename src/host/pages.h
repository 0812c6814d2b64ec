/* Fresh memory that several threads are about to fill. */
#ifndef PIT_HOST_PAGES_H
#define PIT_HOST_PAGES_H

#include <stdint.h>

/* Threads that meet in a fresh huge page each wait for the system to clear it, so each gets pages
 * of its own to touch first. This writes zeros to some of the bytes. */
void pit_touch_pages(void *memory, int64_t size_bytes);

#endif
