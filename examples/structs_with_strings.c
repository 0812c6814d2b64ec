/* My struct has a char *, and I have a 2D array of them. A deep copy takes it all to the GPU.
 * nvcc compiles this file for the GPU and the CPU; a C compiler, for the CPU alone. */
#include <ndpitch/ndpitch.h>

enum { ROWS = 3, COLUMNS = 4, LABEL_BYTES = 16 };

typedef struct {
  char *label; /* Kernels append to it. May be NULL. */
  int reading_count;
  const float *readings;
  float total;
} station;

PIT_DEFINE_VIEWS(station, station);

static const pit_pointer_member members[] = {
    PIT_STRING_MEMBER(station, label, LABEL_BYTES),
    PIT_COUNTED_MEMBER(station, readings, reading_count, 0)};

static PIT_HOST_DEVICE void report(pit_loop2 cells, pit_station_2d stations) {
  PIT_FOR2 (cells, y, x) {
    station *own = &PIT_AT(stations, y, x);
    for (int i = 0; i < own->reading_count; i++) own->total += own->readings[i];
    if (!own->label) continue;
    char *end = own->label;
    while (*end) end++;
    end[0] = (char)('0' + own->reading_count);
    end[1] = 0;
  }
}

#ifdef __CUDACC__
__global__ void report_kernel(pit_loop2 cells, pit_station_2d stations) { report(cells, stations); }
#endif

static bool is_reported(const station *found, int y, int x) {
  char label[4 * LABEL_BYTES];
  snprintf(label, sizeof label, "row %d has %d", y, x);
  return 2 * found->total == (float)(x * (x + 1)) &&
         (x == y ? !found->label : found->label && strcmp(found->label, label) == 0);
}

int main(void) {
  static const float readings[] = {1, 2, 3};
  static char labels[ROWS][LABEL_BYTES];
  static station grid[ROWS][COLUMNS];
  for (int y = 0; y < ROWS; y++) {
    snprintf(labels[y], LABEL_BYTES, "row %c has ", '0' + y);
    for (int x = 0; x < COLUMNS; x++) {
      const station made = {x == y ? NULL : labels[y], x, readings, 0};
      grid[y][x] = made;
    }
  }

  const pit_space space = pit_device_count() > 0 ? PIT_DEVICE : PIT_HOST;
  pit_array host;
  pit_deep there, back;
  pit_station_2d stations;
  pit_loop2 cells;
  PIT_CHECK(
      pit_wrap(&host, grid, PIT_HOST, PIT_OPAQUE(sizeof(station)), PIT_DIMS(ROWS, COLUMNS), NULL));
  PIT_CHECK(pit_deep_copy(&there, space, &host, members, 2, NULL));
  PIT_CHECK(PIT_BIND(&stations, &there.structs));
  PIT_CHECK(pit_loop2_over(&cells, host.shape));
#ifdef __CUDACC__
  if (space == PIT_DEVICE) report_kernel<<<PIT_GRID(cells), PIT_BLOCK(cells)>>>(cells, stations);
#endif
  if (space == PIT_HOST) report(cells, stations);
  PIT_CHECK(pit_deep_clone(&back, PIT_HOST, &there, NULL));
  PIT_CHECK(pit_deep_free(&there));

  int mistakes = 0;
  PIT_CHECK(PIT_BIND(&stations, &back.structs));
  PIT_FOR2 (cells, y, x) mistakes += !is_reported(&PIT_AT(stations, y, x), y, x);
  PIT_CHECK(pit_deep_free(&back));

  static char too_long[] = "more than sixteen bytes";
  grid[2][1].label = too_long;
  mistakes += pit_deep_copy(&there, space, &host, members, 2, NULL) != PIT_ERROR_OVERFLOW;
  printf("refused, as it should be: %s\n", pit_last_error());
  printf("%d structs in %s memory: %d mistakes\n", ROWS * COLUMNS, pit_space_name(space), mistakes);
  return mistakes != 0;
}
