/* For test_numpy.py: loads IN and saves it as OUT, in the environment's locale. Prints the fields
 * of a record. */
#include <inttypes.h>
#include <locale.h>
#include <ndpitch/ndpitch.h>

enum { MAX_FIELDS = 16 };

int main(int argc, char **argv) {
  if (argc != 3 || !setlocale(LC_ALL, "")) return 2;
  pit_npy_header header;
  pit_npy_field fields[MAX_FIELDS];
  PIT_CHECK(pit_npy_info(&header, argv[1]));
  PIT_CHECK(pit_npy_fields(fields, MAX_FIELDS, argv[1]));
  for (int i = 0; i < header.field_count; i++)
    printf("%s %" PRId64 "\n", fields[i].name, fields[i].offset_bytes);

  pit_array array;
  PIT_CHECK(pit_npy_load(&array, argv[1], pit_device_count() > 0 ? PIT_DEVICE : PIT_HOST));
  PIT_CHECK(pit_npy_save(argv[2], &array, NULL));
  PIT_CHECK(pit_free(&array));
  return 0;
}
