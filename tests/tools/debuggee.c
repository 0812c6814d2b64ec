/* Holds one value of each kind for gdb to print. */
#include <ndpitch/ndpitch.h>

static void stop_here(void) {}

int main(void) {
  pit_array array, flipped, freed = {0};
  pit_f32_3d view;
  pit_const_f32_strided_3d strided;
  PIT_CHECK(pit_alloc(&array, PIT_HOST, PIT_F32, PIT_DIMS(2, 2, 3),
                      &(pit_alloc_options){.halo = PIT_DIMS(0, 1, 0), .alignment_bytes = 64}));
  PIT_CHECK(PIT_BIND(&view, &array));
  PIT_AT(view, 1, 0, 2) = 7.5f;
  PIT_CHECK(pit_flip(&flipped, &array, 2));
  PIT_CHECK(PIT_BIND(&strided, &flipped));
  stop_here();
  return pit_free(&freed) != PIT_OK || pit_free(&array) != PIT_OK;
}
