/* A variable in constant memory, which only a file of nvcc's can declare. */
#include <ndpitch/symbols.h>

static __constant__ float coefficients[250];

extern "C" pit_symbol constant_symbol(const void **for_cuda) {
  *for_cuda = coefficients;
  return PIT_SYMBOL(coefficients);
}
