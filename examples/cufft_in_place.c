/* An in-place real-to-complex transform of a pitched volume, checked on a cosine.
 * Exits with 77 where there is no GPU. */
#include <cufft.h>
#include <math.h>
#include <ndpitch/ndpitch.h>

enum { NZ = 12, NY = 20, NX = 250, MODES = NX / 2 + 1, KZ = 2, KY = 3, KX = 17 };

static void check_cufft(cufftResult result) {
  if (result == CUFFT_SUCCESS) return;
  fprintf(stderr, "cuFFT: error %d\n", (int)result);
  exit(EXIT_FAILURE);
}

/* The first NX floats of each row of the spectrum. */
static pit_array real_view(const pit_array *spectrum) {
  pit_array field;
  PIT_CHECK(pit_reinterpret(&field, spectrum, PIT_F32));
  PIT_CHECK(pit_reshape(&field, &field, PIT_DIMS(NZ, NY, 2 * MODES)));
  PIT_CHECK(pit_slice(&field, &field, 2, 0, NX, 1));
  return field;
}

static void transform(const pit_array *spectrum, const pit_array *field) {
  pit_dims in, out;
  PIT_CHECK(pit_fft_embed(&in, field));
  PIT_CHECK(pit_fft_embed(&out, spectrum));
  int extents[] = {NZ, NY, NX}, inembed[3], onembed[3];
  for (int axis = 0; axis < 3; axis++) {
    inembed[axis] = (int)in.at[axis];
    onembed[axis] = (int)out.at[axis];
  }
  printf("rows of %d floats at a pitch of %d\n", NX, inembed[2]);
  cufftHandle plan;
  check_cufft(cufftPlanMany(&plan, 3, extents, inembed, 1, NZ * inembed[1] * inembed[2], onembed, 1,
                            NZ * onembed[1] * onembed[2], CUFFT_R2C, 1));
  check_cufft(cufftExecR2C(plan, field->data, spectrum->data));
  PIT_CHECK(pit_sync(NULL));
  check_cufft(cufftDestroy(plan));
}

int main(void) {
  if (pit_device_count() == 0) return fputs("skipped: no GPU\n", stderr), 77;
  static float wave[NZ][NY][NX];
  static pit_complex_float modes[NZ][NY][MODES];
  pit_array spectrum, host;
  pit_loop3 cells;
  PIT_CHECK(pit_alloc(&spectrum, PIT_DEVICE, PIT_C64, PIT_DIMS(NZ, NY, MODES), NULL));
  const pit_array field = real_view(&spectrum);

  PIT_CHECK(pit_loop3_over(&cells, field.shape));
  PIT_FOR3 (cells, z, y, x) {
    const double turns = (double)(KZ * z) / NZ + (double)(KY * y) / NY + (double)(KX * x) / NX;
    wave[z][y][x] = (float)(2 * cos(6.283185307179586 * turns) / (NZ * NY * NX));
  }
  PIT_CHECK(pit_wrap(&host, wave, PIT_HOST, PIT_F32, field.shape, NULL));
  PIT_CHECK(pit_copy(&field, &host, NULL));
  transform(&spectrum, &field);
  PIT_CHECK(pit_wrap(&host, modes, PIT_HOST, PIT_C64, spectrum.shape, NULL));
  PIT_CHECK(pit_copy(&host, &spectrum, NULL));

  long wrong = 0;
  PIT_CHECK(pit_loop3_over(&cells, spectrum.shape));
  PIT_FOR3 (cells, z, y, x) {
    const float expected = z == KZ && y == KY && x == KX ? 1 : 0;
    wrong += !(hypotf(modes[z][y][x].re - expected, modes[z][y][x].im) < 1e-5f);
  }
  printf("%d modes, %ld wrong\n", NZ * NY * MODES, wrong);
  PIT_CHECK(pit_free(&spectrum));
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
