/* Cases between the host and a GPU. */
#include "cases.h"

static void add_both_ways(case_list *list, pit_dims shape, pit_dims axes, operand host,
                          operand device) {
  bool narrow = shape.rank == 2 && shape.at[1] * PIT_DTYPE_BYTES(host.dtype) <= 1024;
  add_case(list, &(recipe){narrow ? "up, narrow" : "up", COPY, shape, axes, device, host});
  add_case(list, &(recipe){narrow ? "down, narrow" : "down", COPY, shape, axes, host, device});
}

/* Dense on the host, and always padded on the device: to 512 bytes as by `cudaMallocPitch`, or to
 * 64 where that would take ten times the memory. */
static void add_rows(case_list *list, pit_space space, int64_t size_bytes, int64_t row_bytes) {
  operand device = {.space = PIT_DEVICE,
                    .dtype = PIT_F32,
                    .pitch_bytes = round_up(row_bytes + 1, row_bytes < 52 ? 64 : 512)};
  add_both_ways(list, PIT_DIMS(size_bytes / row_bytes, row_bytes / 4), PIT_SCALAR,
                (operand){.space = space, .dtype = PIT_F32}, device);
}

static void add_widths(case_list *list, pit_space space) {
  const int64_t widths_bytes[] = {12, 76, 516, 1024, 4100, 65536};
  for (size_t i = 0; i < LENGTH_OF(widths_bytes); i++)
    add_rows(list, space, 256 * MEBIBYTE, widths_bytes[i]);
}

void define_pageable(case_list *list) { add_widths(list, PIT_HOST); }

void define_pinned(case_list *list) { add_widths(list, PIT_PINNED); }

void define_volume(case_list *list) {
  operand interior = {PIT_HOST, PIT_F32, 0, PIT_DIMS(516, 516, 516), PIT_DIMS(2, 2, 2)};
  operand device = {.space = PIT_DEVICE, .dtype = PIT_F32};
  add_both_ways(list, PIT_DIMS(512, 512, 512), PIT_SCALAR, interior, device);
  add_both_ways(list, PIT_DIMS(512, 512, 512), PIT_DIMS(2, 1, 0), interior, device);
}

void define_small_transfers(case_list *list) {
  for (int64_t size_bytes = 1024; size_bytes <= 16 * MEBIBYTE; size_bytes *= 4) {
    add_both_ways(list, PIT_DIMS(size_bytes / 4), PIT_SCALAR,
                  (operand){.space = PIT_HOST, .dtype = PIT_F32},
                  (operand){.space = PIT_DEVICE, .dtype = PIT_F32});
    add_rows(list, PIT_HOST, size_bytes, size_bytes <= 65536 ? 256 : 4100);
  }
}
