/* Usage: resave-hdf5 IN.h5 OUT.h5 NAME...
 * Loads each dataset and saves it again. Prints its dtype, and at the end the peak memory in KiB.
 */
#include <ndpitch/hdf5.h>
#include <ndpitch/ndpitch.h>
#include <string.h>

/* Unlike getrusage, this leaves out what the parent held before it started this program. */
static long peak_kibibytes(void) {
  char line[256];
  long peak = -1;
  FILE *status = fopen("/proc/self/status", "r");
  while (status && fgets(line, sizeof line, status))
    if (strncmp(line, "VmHWM:", 6) == 0) peak = strtol(line + 6, NULL, 10);
  if (status) fclose(status);
  return peak;
}

int main(int count, char **words) {
  if (count < 3) return 2;
  hid_t in = H5Fopen(words[1], H5F_ACC_RDONLY, H5P_DEFAULT);
  hid_t out = H5Fcreate(words[2], H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT);
  for (int i = 3; i < count; i++) {
    pit_array array;
    pit_dims shape;
    pit_dtype dtype;
    PIT_CHECK(pit_hdf5_info(&shape, &dtype, in, words[i]));
    PIT_CHECK(pit_hdf5_load(&array, in, words[i], pit_device_count() ? PIT_DEVICE : PIT_HOST));
    PIT_CHECK(pit_hdf5_save(out, words[i], &array, H5P_DEFAULT, NULL));
    PIT_CHECK(pit_free(&array));
    puts(pit_dtype_name(dtype));
  }
  printf("%ld\n", pit_device_count() ? 0 : peak_kibibytes());
  return H5Fclose(in) < 0 || H5Fclose(out) < 0;
}
