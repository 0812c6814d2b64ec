#include "host/host.h"

#include "array/convert.h"

#include <string.h>

static void move_axis(const pit_move *move, int axis, char *dst, const char *src) {
  const pit_axis *along = &move->axes[axis];
  if (axis == 0 && !pit_move_converts(move)) {
    memcpy(dst, src, (size_t)along->extent);
    return;
  }
  for (int64_t index = 0; index < along->extent; index++) {
    char *to = dst + index * along->dst_stride;
    const char *from = src + index * along->src_stride;
    if (axis > 0) {
      move_axis(move, axis - 1, to, from);
      continue;
    }
    pit_bits value = {0, 0};
    memcpy(&value, from, (size_t)along->src_stride);
    value = pit_convert(value, move->dst_dtype, move->src_dtype);
    memcpy(to, &value, (size_t)along->dst_stride);
  }
}

void pit_host_move(const pit_move *move, pit_stores stores) {
  (void)stores;
  move_axis(move, move->rank - 1, move->dst, move->src);
}

void pit_host_move_many(const pit_move *moves, int64_t count, pit_stores stores) {
  for (int64_t index = 0; index < count; index++) pit_host_move(&moves[index], stores);
}

void pit_host_explain(char *text, size_t size_bytes, const pit_move *move) {
  snprintf(text, size_bytes, "rows of %lld", (long long)move->axes[0].extent);
}
