/* Usage: mpirun -n RANKS mpi-cases [halo] [transpose] [whole] [device]; by default, all. */
#include "cases.h"

#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static const halo_case halos[] = {{PIT_F64, 16, 1, false},  {PIT_F64, 64, 1, false},
                                  {PIT_F64, 256, 1, false}, {PIT_F32, 512, 1, false},
                                  {PIT_F32, 512, 4, false}, {PIT_F64, 512, 2, false}};

/* The first two are the small ones. */
static void time_halos(void (*time_one)(halo_case), size_t count) {
  for (size_t number = 0; number < count; number++) time_one(halos[number]);
}

static void time_host_halos(void) {
  time_halos(time_host_halo, COUNT_OF(halos));
  time_host_halo((halo_case){PIT_F32, 512, 1, true});
  time_host_halo((halo_case){PIT_F64, 512, 2, true});
}

static void time_transposes(void) {
  static const int64_t sides[] = {16, 64, 128, 384};
  for (size_t number = 0; number < COUNT_OF(sides); number++) {
    time_transpose((transpose_case){PIT_F64, sides[number], 2, 1, false});
    time_transpose((transpose_case){PIT_F64, sides[number], 1, 0, false});
    time_transpose((transpose_case){PIT_F64, sides[number], 2, 1, true});
    time_transpose((transpose_case){PIT_F64, sides[number], 2, 0, true});
  }
}

static void time_whole_arrays(void) {
  time_collectives(64);
  time_collectives(256);
  time_files(64);
  time_files(256);
}

static bool is_wanted(const char *part, int count, char **words) {
  for (int word = 1; word < count; word++)
    if (strcmp(words[word], part) == 0) return true;
  return count == 1;
}

int main(int count, char **words) {
  MPI_Init(&count, &words);
  /* MPI's datatypes have one thread, so ndpitch gets no more. */
  PIT_CHECK(pit_set_threads(1));
  int wanted = is_wanted("halo", count, words) + is_wanted("transpose", count, words) +
               is_wanted("whole", count, words) + is_wanted("device", count, words);
  if (wanted < count - 1) bench_fail("expected any of halo, transpose, whole and device");
  if (is_wanted("halo", count, words)) time_host_halos();
  if (is_wanted("transpose", count, words)) time_transposes();
  if (is_wanted("whole", count, words)) time_whole_arrays();
#ifdef BENCH_HAVE_CUDA
  if (is_wanted("device", count, words) && pit_device_count() > 0) {
    PIT_CHECK(pit_mpi_choose_device(NULL, MPI_COMM_WORLD));
    time_halos(time_device_halo, COUNT_OF(halos));
    int ranks;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (ranks > 1) {
      time_halos(time_device_step, 2);
      time_halos(time_device_alone, 2); /* In a large case the host's ranks would be the slowest. */
    }
  }
#endif
  MPI_Finalize();
  return 0;
}
