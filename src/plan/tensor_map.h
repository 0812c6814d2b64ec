/* From an array and a tile to the arguments of cuTensorMapEncodeTiled. */
#ifndef PIT_PLAN_TENSOR_MAP_H
#define PIT_PLAN_TENSOR_MAP_H

#include <ndpitch/tensor_map.h>

enum { PIT_TENSOR_MAX_RANK = 5 };

/* In the driver's terms: the fastest axis first, and the values of its enumerations. */
typedef struct {
  void *data;
  uint32_t rank;
  uint64_t extent[PIT_TENSOR_MAX_RANK], stride_bytes[PIT_TENSOR_MAX_RANK];
  uint32_t tile[PIT_TENSOR_MAX_RANK];
  int data_type, swizzle, l2_promotion, fill;
} pit_tensor_plan;

/* `array` is valid. Refuses what the driver's documentation rules out. */
pit_status pit_plan_tensor_map(pit_tensor_plan *plan, const pit_array *array, const pit_dims *tile,
                               const pit_tensor_map_options *options);

#endif
