#include "mpi/segment.h"

#include "device/process.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <unistd.h>

enum { TEXT_BYTES = 80 };

static void spell_key(char text[TEXT_BYTES], const pit_segment_name *name) {
  snprintf(text, TEXT_BYTES, "ndpitch-%016" PRIx64 "%016" PRIx64, name->key[0], name->key[1]);
}

static bool map(pit_segment *segment, int descriptor, const pit_segment_name *name) {
  void *memory =
      mmap(NULL, (size_t)name->size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  if (memory != MAP_FAILED) *segment = (pit_segment){.memory = memory, .name = *name};
  return memory != MAP_FAILED;
}

/* A file that passes the limit ends the process, with SIGXFSZ. */
static bool is_allowed(int64_t size_bytes) {
  struct rlimit limit;
  return getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)size_bytes <= limit.rlim_cur;
}

void pit_segment_create(pit_segment *segment, int64_t size_bytes) {
  pit_segment_name name = {.process = getpid(), .size_bytes = size_bytes};
  if (!is_allowed(size_bytes) || getrandom(name.key, sizeof name.key, 0) != sizeof name.key) return;
  char key[TEXT_BYTES];
  spell_key(key, &name);
  name.descriptor = memfd_create(key, MFD_CLOEXEC);
  if (name.descriptor < 0) return;
  if (ftruncate(name.descriptor, size_bytes) == 0 && map(segment, name.descriptor, &name))
    segment->made_here = true;
  else
    close(name.descriptor);
}

void pit_segment_open(pit_segment *segment, const pit_segment_name *name) {
  if (name->size_bytes == 0) return;
  char path[TEXT_BYTES], key[TEXT_BYTES], target[TEXT_BYTES] = "";
  snprintf(path, sizeof path, "/proc/%d/fd/%d", name->process, name->descriptor);
  spell_key(key, name);
  if (readlink(path, target, sizeof target - 1) < 0 || !strstr(target, key)) return;
  int descriptor = open(path, O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return;
  map(segment, descriptor, name);
  close(descriptor);
}

void pit_segment_pin(pit_segment *segment) {
  segment->pinned =
      segment->memory && pit_device_pin(segment->memory, segment->name.size_bytes) == PIT_OK;
}

void pit_segment_close(pit_segment *segment) {
  if (segment->pinned) pit_device_unpin(segment->memory);
  if (segment->memory) munmap(segment->memory, (size_t)segment->name.size_bytes);
  if (segment->made_here) close(segment->name.descriptor);
  *segment = (pit_segment){0};
}
