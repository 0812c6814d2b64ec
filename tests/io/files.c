#include "files.h"

#include <dirent.h>
#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

static char scratch[4096];

void enter_scratch(void) {
  const char *parent = getenv("TMPDIR");
  snprintf(scratch, sizeof scratch, "%s/ndpitch-test-XXXXXX", parent ? parent : "/tmp");
  ASSERT(mkdtemp(scratch));
  ASSERT_EQ(chdir(scratch), 0);
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place) {
  (void)file, (void)kind, (void)place;
  return remove(path);
}

void leave_scratch(void) {
  ASSERT_EQ(chdir("/"), 0);
  ASSERT_EQ(nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
}

int count_entries(void) {
  DIR *folder = opendir(".");
  ASSERT(folder);
  int count = 0;
  while (readdir(folder)) count++;
  closedir(folder);
  return count - 2;
}

void write_file(const char *path, const void *bytes, int64_t size_bytes) {
  FILE *file = fopen(path, "wb");
  ASSERT(file);
  ASSERT_EQ(fwrite(bytes, 1, (size_t)size_bytes, file), size_bytes);
  ASSERT_EQ(fclose(file), 0);
}

char *read_file(const char *path, int64_t *size_bytes) {
  struct stat about;
  ASSERT_EQ(stat(path, &about), 0);
  *size_bytes = about.st_size;
  char *bytes = calloc((size_t)about.st_size + 1, 1);
  FILE *file = fopen(path, "rb");
  ASSERT(bytes && file);
  ASSERT_EQ(fread(bytes, 1, (size_t)about.st_size, file), about.st_size);
  fclose(file);
  return bytes;
}

int64_t write_npy(const char *path, const char *dictionary, const void *data, int64_t size_bytes) {
  size_t length = strlen(dictionary);
  FILE *file = fopen(path, "wb");
  ASSERT(file);
  fwrite("\x93NUMPY\x02\x00", 1, 8, file);
  for (int i = 0; i < 4; i++) fputc((int)(length >> 8 * i & 255), file);
  fputs(dictionary, file);
  ASSERT_EQ(fwrite(data, 1, (size_t)size_bytes, file), size_bytes);
  ASSERT_EQ(fclose(file), 0);
  return 12 + (int64_t)length;
}
