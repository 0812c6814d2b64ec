/* For test_numpy_records.py: loads IN as a table in a LAYOUT, and saves it as OUT. */
#include <ndpitch/ndpitch.h>

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  pit_records table;
  PIT_CHECK(pit_records_load(&table, argv[1], pit_device_count() > 0 ? PIT_DEVICE : PIT_HOST, NULL,
                             (pit_record_layout)strtol(argv[3], NULL, 10)));
  PIT_CHECK(pit_records_save(argv[2], &table, NULL));
  PIT_CHECK(pit_records_free(&table));
  return 0;
}
