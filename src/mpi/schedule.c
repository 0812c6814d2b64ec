/* From pieces to links and rounds. Both ends of a link must cut its pieces alike, so all that the
 * cuts depend on is agreed first. */
#include "mpi/boxes.h"
#include "mpi/plan.h"
#include "mpi/sizes.h"

enum { LINE_BYTES = 64 };

static int by_peer(const void *left, const void *right) {
  const pit_piece *a = left, *b = right;
  return a->peer != b->peer ? a->peer - b->peer : (a->number > b->number) - (a->number < b->number);
}

/* Gives `link` the pieces of its peer, which are the next ones if there are any. */
static void take_pieces(pit_mpi_plan *plan, pit_mpi_link *link, const pit_traffic *traffic,
                        int64_t next[PIT_DIRECTIONS]) {
  for (int direction = 0; direction < PIT_DIRECTIONS; direction++) {
    for (; next[direction] < traffic->count[direction]; next[direction]++) {
      const pit_piece *piece = &traffic->pieces[direction][next[direction]];
      if (piece->peer != link->peer) break;
      if (link->piece_count[direction]++ == 0) link->pieces[direction] = piece;
      plan->sides[direction].on_gpu |= pit_gpu_works_on(&piece->view);
      plan->uses_stream |= piece->view.space != PIT_HOST;
    }
  }
}

static pit_status reserve_requests(pit_mpi_plan *plan, size_t count) {
  free(plan->requests);
  free(plan->statuses);
  plan->requests = calloc(count + 1, sizeof(MPI_Request));
  plan->statuses = calloc(count + 1, sizeof(MPI_Status));
  return plan->requests && plan->statuses ? PIT_OK : pit_mpi_no_memory();
}

pit_status pit_mpi_make_links(pit_mpi_plan *plan) {
  pit_traffic *traffic = &plan->traffic;
  int rank, size;
  PIT_TRY(PIT_MPI(MPI_Comm_rank(plan->comm, &rank)));
  PIT_TRY(PIT_MPI(MPI_Comm_size(plan->comm, &size)));
  for (int direction = 0; direction < PIT_DIRECTIONS; direction++)
    if (traffic->count[direction] > 0)
      qsort(traffic->pieces[direction], (size_t)traffic->count[direction], sizeof(pit_piece),
            by_peer);
  int64_t most = pit_min(size, traffic->count[PIT_OUT] + traffic->count[PIT_IN]);
  plan->links = calloc((size_t)most + 1, sizeof *plan->links);
  if (!plan->links) return pit_mpi_no_memory();
  int64_t next[PIT_DIRECTIONS] = {0};
  for (int peer = 0; peer < size; peer++) {
    pit_mpi_link link = {.peer = peer};
    take_pieces(plan, &link, traffic, next);
    if (peer == rank)
      plan->self = link;
    else if (link.piece_count[PIT_OUT] + link.piece_count[PIT_IN] > 0)
      plan->links[plan->link_count++] = link;
  }
  return reserve_requests(plan, 2 * (size_t)plan->link_count);
}

/* Axes of extent 1 have no place of their own, and go first. */
static int64_t slowness(const pit_array *array, int64_t axis) {
  return pit_full_extent(array, (int)axis) > 1 ? pit_abs(array->stride_bytes[axis]) : INT64_MAX;
}

static pit_dims memory_order(const pit_array *array) {
  pit_dims order = {.rank = array->shape.rank};
  for (int axis = 0; axis < order.rank; axis++) {
    int place = axis;
    for (; place > 0 && slowness(array, order.at[place - 1]) < slowness(array, axis); place--)
      order.at[place] = order.at[place - 1];
    order.at[place] = axis;
  }
  return order;
}

/* Ranks may lay out their blocks as they like. The largest speaks for all. */
static pit_status agree_on_order(pit_dims *order, MPI_Comm comm, const pit_array *model) {
  struct {
    long count;
    int rank;
  } largest = {model ? pit_count(model) : -1, 0};
  *order = model ? memory_order(model) : PIT_SCALAR;
  PIT_TRY(PIT_MPI(MPI_Comm_rank(comm, &largest.rank)));
  PIT_TRY(PIT_MPI(MPI_Allreduce(MPI_IN_PLACE, &largest, 1, MPI_LONG_INT, MPI_MAXLOC, comm)));
  return PIT_MPI(MPI_Bcast(order, sizeof *order, MPI_BYTE, largest.rank, comm));
}

static pit_status agree_on_most(int64_t *numbers, int count, MPI_Comm comm) {
  return PIT_MPI(MPI_Allreduce(MPI_IN_PLACE, numbers, count, MPI_INT64_T, MPI_MAX, comm));
}

/* The cache lines that one direction touches. Narrow rows take a line each. */
static int64_t footprint_bytes(const pit_mpi_plan *plan, pit_direction direction, int64_t fastest) {
  int64_t total = 0;
  for (int64_t number = 0; number < plan->traffic.count[direction]; number++) {
    const pit_piece *piece = &plan->traffic.pieces[direction][number];
    int64_t count = pit_shape_count(&piece->view.shape);
    int64_t row = plan->traffic.is_halo ? piece->view.shape.at[fastest] : count;
    total += count / row * pit_round_up(row * PIT_DTYPE_BYTES(piece->sent_dtype), LINE_BYTES);
  }
  return total;
}

static pit_status spans_nodes(int64_t *spans, MPI_Comm comm) {
  MPI_Comm node;
  int size, node_size;
  PIT_TRY(PIT_MPI(MPI_Comm_size(comm, &size)));
  PIT_TRY(PIT_MPI(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node)));
  pit_status status = PIT_MPI(MPI_Comm_size(node, &node_size));
  if (status == PIT_OK) *spans |= node_size < size;
  MPI_Comm_free(&node);
  return status;
}

/* Tiles keep long rows on both sides, even when the two have different fastest axes. */
static void cut_pieces(pit_mpi_plan *plan, int64_t parts, int64_t part_bytes,
                       const int64_t fastest[2]) {
  for (int direction = 0; direction < PIT_DIRECTIONS; direction++)
    for (int64_t number = 0; number < plan->traffic.count[direction]; number++) {
      pit_piece *piece = &plan->traffic.pieces[direction][number];
      const pit_dims *shape = &piece->view.shape;
      int64_t max_count = pit_max(pit_ceil_div(pit_shape_count(shape), parts),
                                  part_bytes / PIT_DTYPE_BYTES(piece->sent_dtype));
      piece->tile = pit_mpi_choose_tile(shape, max_count, &plan->order, fastest);
      plan->round_count = pit_max(plan->round_count, pit_mpi_tile_count(shape, &piece->tile));
    }
}

/* A halo goes whole, to travel while the caller computes. Between the CPUs of one node nothing
 * travels, and in rounds the ghosts at the ends of a row are written while its edges are cached. */
static pit_status choose_rounds(pit_mpi_plan *plan) {
  enum { GPU, FAR, THREADS, SENT, RECEIVED, FACT_COUNT };
  const bool runs_once = plan->traffic.life == PIT_RUNS_ONCE;
  pit_dims arriving;
  PIT_TRY(agree_on_order(&arriving, plan->comm, plan->traffic.model[PIT_IN]));
  int64_t last = pit_max(arriving.rank - 1, 0);
  int64_t fastest[] = {plan->order.at[last], arriving.at[last]};
  int64_t most[] = {[GPU] = plan->uses_stream,
                    [FAR] = !plan->may_share || runs_once,
                    [THREADS] = pit_get_threads(),
                    [SENT] = footprint_bytes(plan, PIT_OUT, fastest[0]),
                    [RECEIVED] = footprint_bytes(plan, PIT_IN, fastest[1])};
  bool streams = most[RECEIVED] >= pit_mpi_sizes.streamed_bytes;
  plan->stores = streams ? PIT_STORES_STREAMED : PIT_STORES_CACHED;
  if (!runs_once) PIT_TRY(spans_nodes(&most[FAR], plan->comm));
  PIT_TRY(agree_on_most(most, FACT_COUNT, plan->comm));
  plan->may_trade = !most[GPU] && !plan->pulls;
  plan->round_count = plan->pulls ? 2 : 1;
  if (plan->pulls || (plan->traffic.is_halo && (most[GPU] || most[FAR]))) return PIT_OK;
  int64_t round_bytes =
      most[GPU] ? pit_mpi_sizes.gpu_round_bytes : most[THREADS] * pit_mpi_sizes.host_round_bytes;
  cut_pieces(plan, pit_max(pit_max(most[SENT], most[RECEIVED]) / round_bytes, 1),
             most[FAR] ? pit_mpi_sizes.far_part_bytes : pit_mpi_sizes.near_part_bytes, fastest);
  return agree_on_most(&plan->round_count, 1, plan->comm);
}

/* No two pieces share a cache line. */
int64_t pit_mpi_round_part(pit_mpi_block *box, const pit_mpi_plan *plan, const pit_piece *piece,
                           int64_t round) {
  if (!pit_mpi_find_tile(box, &piece->view.shape, &piece->tile, &plan->order, round)) return 0;
  return pit_round_up(pit_shape_count(&box->shape) * PIT_DTYPE_BYTES(piece->sent_dtype),
                      LINE_BYTES);
}

int64_t pit_mpi_link_bytes(const pit_mpi_plan *plan, const pit_mpi_link *link,
                           pit_direction direction, int64_t round) {
  if (plan->pulls) return 0;
  if (round == 0 && link->first_bytes[direction] > 0) return link->first_bytes[direction];
  int64_t size_bytes = 0;
  pit_mpi_block box;
  for (int64_t piece = 0; piece < link->piece_count[direction]; piece++)
    size_bytes += pit_mpi_round_part(&box, plan, &link->pieces[direction][piece], round);
  return size_bytes;
}

static pit_status measure(pit_mpi_plan *plan) {
  size_t message_count = 0;
  for (pit_mpi_link *link = plan->links; link < plan->links + plan->link_count; link++) {
    int64_t *bytes = link->first_bytes;
    for (pit_direction direction = 0; direction < PIT_DIRECTIONS; direction++) {
      bytes[direction] = pit_mpi_link_bytes(plan, link, direction, 0);
      link->offset_bytes[direction] = plan->sides[direction].size_bytes;
      plan->sides[direction].size_bytes += bytes[direction];
      message_count += (size_t)(bytes[direction] / pit_mpi_sizes.message_bytes) + 1;
    }
    if (plan->may_trade && bytes[PIT_OUT] > 0) /* The peer's messages must fit there too. */
      plan->sides[PIT_OUT].size_bytes += pit_max(bytes[PIT_IN] - bytes[PIT_OUT], 0);
  }
  return reserve_requests(plan, message_count);
}

pit_status pit_mpi_schedule(pit_mpi_plan *plan) {
  PIT_TRY(agree_on_order(&plan->order, plan->comm, plan->traffic.model[PIT_OUT]));
  PIT_TRY(choose_rounds(plan));
  return pit_mpi_all(plan->comm, measure(plan));
}
