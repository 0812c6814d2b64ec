/* Tiles that convert. They are planned for a plain move into a stand-in: the destination as it
 * would be if its elements had the source's size. See kernels/tile_chunks.h. */
#include "plan/tile.h"

static pit_kernel kernel_of_pair(int wanted) {
  switch (wanted) {
#define CASE(name, Arguments, body, pair)                                                          \
  case pair: return PIT_KERNEL_##name;
    PIT_PAIR_TILE_KERNELS(CASE)
#undef CASE
  default: return PIT_NO_KERNEL;
  }
}

static pit_kernel kernel_of(const pit_move *move) {
  const pit_kernel own = kernel_of_pair(PIT_PAIR(move->dst_dtype, move->src_dtype));
  if (own != PIT_NO_KERNEL) return own;
  return kernel_of_pair(PIT_PAIR(PIT_OPAQUE(PIT_DTYPE_BYTES(move->dst_dtype)),
                                 PIT_OPAQUE(PIT_DTYPE_BYTES(move->src_dtype))));
}

static pit_move into_stand_in(const pit_move *move) {
  int64_t to_bytes = PIT_DTYPE_BYTES(move->dst_dtype),
          from_bytes = PIT_DTYPE_BYTES(move->src_dtype);
  pit_move plain = *move;
  plain.dst = pit_offset(NULL, pit_address(move->dst) / to_bytes * from_bytes);
  plain.dst_dtype = move->src_dtype;
  for (int axis = 0; axis < move->rank; axis++)
    plain.axes[axis].dst_stride = move->axes[axis].dst_stride / to_bytes * from_bytes;
  pit_move_canonicalise(&plain);
  return plain;
}

/* Elements must be aligned, and rows with gaps have a kernel that does not convert. */
bool pit_tile_converts(const pit_move *move) {
  if (kernel_of(move) == PIT_NO_KERNEL ||
      pit_move_address_bits(move, PIT_DST) % PIT_DTYPE_BYTES(move->dst_dtype) != 0)
    return false;
  pit_move plain = into_stand_in(move);
  return pit_move_grain(&plain) >= PIT_DTYPE_BYTES(move->src_dtype) &&
         !pit_has_dst_pieces(&plain, PIT_SHORT_PIECE_BYTES);
}

bool pit_choose_converting_tile(pit_launch *launch, const pit_move *move) {
  pit_move plain = into_stand_in(move);
  if (!pit_choose_tile(launch, &plain, 1, PIT_DTYPE_BYTES(move->src_dtype))) return false;
  launch->kernel = kernel_of(move);
  launch->arguments.tile.dst_dtype = move->dst_dtype;
  launch->arguments.tile.src_dtype = move->src_dtype;
  return true;
}
