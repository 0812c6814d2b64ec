/* Arrays over variables whose addresses the application has looked up. */
#include "array/array.h"
#include "device/device.h"

#include <ndpitch/copy.h>
#include <ndpitch/symbols.h>

/* Host code cannot tell __constant__ from __device__, but CUDA has no more of it than this. */
enum { CONSTANT_BYTES = 64 << 10 };

static pit_status wrap(pit_array *out, const pit_symbol *symbol, pit_dtype dtype,
                       const pit_dims *shape) {
  if (symbol->failure)
    return pit_fail(pit_device_count() == 0 ? PIT_ERROR_NO_DEVICE : PIT_ERROR_CUDA,
                    "expected a __device__ or __constant__ variable and a GPU: %s",
                    symbol->failure);
  PIT_TRY(pit_check_dtype(dtype));
  PIT_TRY(pit_check_shape(shape, dtype));
  int64_t size_bytes = pit_shape_count(shape) * PIT_DTYPE_BYTES(dtype);
  if ((size_t)size_bytes > symbol->size_bytes)
    return pit_fail(PIT_ERROR_SHAPE,
                    "expected an array within the variable's %zu bytes, found %" PRId64 " bytes",
                    symbol->size_bytes, size_bytes);
  PIT_TRY(pit_wrap(out, symbol->address, symbol->space, dtype, *shape, NULL));
  if (symbol->space == PIT_DEVICE && symbol->size_bytes <= CONSTANT_BYTES)
    out->flags |= PIT_MAY_BE_CONSTANT;
  return PIT_OK;
}

pit_status pit_wrap_symbol(pit_array *out, pit_symbol symbol, pit_dtype dtype, pit_dims shape) {
  return pit_named(__func__, wrap(out, &symbol, dtype, &shape));
}

static pit_status publish(const pit_symbol *symbol, const void *value, pit_stream stream) {
  PIT_REQUIRE(value);
  pit_array variable, source;
  PIT_TRY(wrap(&variable, symbol, PIT_OPAQUE(symbol->size_bytes), &PIT_SCALAR));
  PIT_TRY(pit_wrap_const(&source, value, PIT_HOST, variable.dtype, PIT_SCALAR, NULL));
  pit_status status = pit_copy(&variable, &source, stream);
  /* A graph cannot read pageable memory, but keeps the value of a fill among its parameters. */
  return status == PIT_ERROR_CAPTURE ? pit_fill(&variable, variable.dtype, value, stream) : status;
}

pit_status pit_publish(pit_symbol symbol, const void *value, pit_stream stream) {
  PIT_OPERATION(publish(&symbol, value, stream));
}
