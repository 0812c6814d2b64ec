#include "device/tensor_map.h"
#include "array/array.h"

static pit_status tensor_map(struct CUtensorMap_st *out, const pit_array *array,
                             const pit_dims *tile, const pit_tensor_map_options *options) {
  PIT_REQUIRE(out);
  PIT_TRY(pit_check_array(array));
  pit_tensor_plan plan;
  PIT_TRY(pit_plan_tensor_map(&plan, array, tile, options));
  if (array->space == PIT_HOST)
    return pit_fail(PIT_ERROR_SPACE, "expected device, managed or pinned memory, found host");
  return pit_device_encode_tensor_map(out, &plan, array->space == PIT_DEVICE ? array->device : -1);
}

pit_status pit_tensor_map(struct CUtensorMap_st *out, const pit_array *array, pit_dims tile,
                          const pit_tensor_map_options *options) {
  static const pit_tensor_map_options defaults;
  return pit_named(__func__, tensor_map(out, array, &tile, options ? options : &defaults));
}
