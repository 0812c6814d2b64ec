#include "plan/loads.h"

#include "plan/launch.h"
#include "plan/limits.h"

enum {
  WIDE_ROW_BYTES = 1024,
  LOADS_WANTED = 4,       /* so that the CPU and the link work at the same time */
  THREAD_BYTES = 1 << 20, /* A load is at most this for each thread; with several, at least this. */
};

void pit_begin_loads(pit_load_cursor *cursor, const pit_move *moves, int64_t count,
                     pit_side host_side, int threads) {
  int64_t most_bytes = pit_min(pit_limits.staging_piece_bytes, (int64_t)threads * THREAD_BYTES),
          bytes = 0;
  for (int64_t move = 0; move < count && bytes < LOADS_WANTED * most_bytes; move++)
    bytes += pit_move_bytes(&moves[move], host_side);
  int64_t share_bytes = pit_ceil_div(bytes, LOADS_WANTED);
  if (threads > 1) share_bytes = pit_max(share_bytes, pit_min(bytes, THREAD_BYTES));
  share_bytes = pit_round_up(share_bytes, PIT_SMALL_CHUNK_BYTES);
  *cursor = (pit_load_cursor){moves, moves + count, 0, host_side, pit_min(share_bytes, most_bytes)};
}

static bool continues(const pit_move *leg, const pit_move *next) {
  int64_t bytes = leg->axes[0].extent;
  return leg->rank == 1 && next->rank == 1 && !pit_move_converts(leg) && !pit_move_converts(next) &&
         next->dst == leg->dst + bytes && next->src == leg->src + bytes;
}

/* Plain runs lie end to end, so that neighbours on the far side can merge. Others start on a
 * sector where that wastes little, so that those that are alike can form a series. */
static int64_t alignment_in_chunk(const pit_move *piece, int64_t size_bytes) {
  if (piece->rank == 1 && !pit_move_converts(piece)) return 1;
  return size_bytes >= 16 * (int64_t)PIT_SECTOR_BYTES ? PIT_SECTOR_BYTES
                                                      : pit_alignment(size_bytes, PIT_CHUNK_BYTES);
}

int64_t pit_next_load(pit_move *legs, pit_load_cursor *cursor, char *chunk, pit_side kept) {
  pit_side host = cursor->host_side;
  int64_t count = 0, used_bytes = 0;
  while (cursor->move < cursor->end) {
    pit_pieces pieces;
    pit_move part;
    const pit_move *piece = cursor->move;
    pieces.count = 1;
    if (pit_move_bytes(piece, host) > cursor->load_bytes) {
      pit_cut_along(&pieces, cursor->move, host, cursor->load_bytes);
      pit_piece(&part, &pieces, cursor->piece);
      piece = &part;
    }
    int64_t bytes = pit_move_bytes(piece, host);
    int64_t start = pit_round_up(used_bytes, alignment_in_chunk(piece, bytes));
    if (used_bytes > 0 && start + bytes > cursor->load_bytes) break;
    used_bytes = start + bytes;
    pit_move_leg(&legs[count], piece, pit_other_side(kept), chunk + start, host, host);
    if (count > 0 && continues(&legs[count - 1], &legs[count]))
      legs[count - 1].axes[0].extent += bytes;
    else
      count++;
    if (++cursor->piece < pieces.count) break;
    cursor->piece = 0;
    cursor->move++;
  }
  return count;
}

/* CUDA's 2D copy takes a few nanoseconds for a row that is short or made of whole chunks, but a
 * third of a microsecond for any other. */
bool pit_is_left_to_cuda(const pit_move *move, pit_side host_side, int threads) {
  if (!pit_cuda_can_copy(move)) return false;
  int64_t row_bytes = move->axes[0].extent, rows = move->rank == 2 ? move->axes[1].extent : 1;
  bool whole_chunks = rows == 1 || pit_move_grain(move) == PIT_CHUNK_BYTES;
  /* It also drains wide rows as fast as one thread does here. */
  if (threads == 1 && host_side == PIT_DST && whole_chunks && row_bytes >= WIDE_ROW_BYTES)
    return true;
  if (pit_move_count(move) > pit_limits.unstaged_bytes) return false;
  return rows <= (whole_chunks ? 2048 : row_bytes < PIT_CHUNK_BYTES ? 512 : 8);
}
