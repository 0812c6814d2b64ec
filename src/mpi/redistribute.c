#include "mpi/redistribute.h"

#include "device/device.h"
#include "mpi/boxes.h"
#include "mpi/repeats.h"
#include "plan/whole_dst.h"

static pit_status add_direction(pit_traffic *traffic, pit_direction direction,
                                const pit_spread *here, const pit_spread *there, pit_dtype dtype,
                                const pit_mpi_decomposition *parts) {
  pit_mpi_block mine, theirs, shared;
  if (!here->find(&mine, here->context, parts->rank)) return PIT_OK;
  traffic->model[direction] = here->array;
  for (int peer = 0; peer < parts->size; peer++) {
    if (!there->find(&theirs, there->context, peer) || !pit_mpi_intersect(&shared, &mine, &theirs))
      continue;
    for (int axis = 0; axis < mine.start.rank; axis++) shared.start.at[axis] -= mine.start.at[axis];
    pit_array view;
    PIT_TRY(pit_mpi_view(&view, here->array, &shared));
    PIT_TRY(pit_traffic_add(traffic, direction, peer, &view, dtype));
  }
  return PIT_OK;
}

pit_status pit_traffic_between(pit_traffic *traffic, const pit_spread *dst, const pit_spread *src,
                               pit_dtype src_dtype, const pit_mpi_decomposition *parts) {
  PIT_TRY(add_direction(traffic, PIT_OUT, src, dst, src_dtype, parts));
  return add_direction(traffic, PIT_IN, dst, src, src_dtype, parts);
}

static bool find_in_parts(pit_mpi_block *box, const void *parts, int rank) {
  return pit_mpi_find_block(box, parts, rank);
}

pit_spread pit_spread_of(const pit_mpi_decomposition *parts, const pit_array *block) {
  return (pit_spread){find_in_parts, parts, block};
}

static pit_status check_pair(const pit_array *dst, const pit_array *src) {
  PIT_TRY(pit_named("destination", pit_check_whole_dst(dst)));
  PIT_TRY(pit_check_conversion(dst->dtype, src->dtype));
  /* Later rounds would read what earlier ones wrote. */
  if (!pit_mpi_may_overlap(dst, src)) return PIT_OK;
  return pit_fail(PIT_ERROR_OVERLAP, "expected a source and a destination that do not overlap");
}

/* A decomposition, seen with its axes permuted. */
typedef struct {
  const pit_mpi_decomposition *parts;
  pit_dims axes;
} permuted_parts;

static bool find_permuted(pit_mpi_block *box, const void *context, int rank) {
  const permuted_parts *source = context;
  bool found = pit_mpi_find_block(box, source->parts, rank);
  *box = (pit_mpi_block){pit_mpi_permuted(&box->start, &source->axes),
                         pit_mpi_permuted(&box->shape, &source->axes)};
  return found;
}

static pit_status check_same_ranks(MPI_Comm a, MPI_Comm b) {
  int likeness;
  PIT_TRY(PIT_MPI(MPI_Comm_compare(a, b, &likeness)));
  if (likeness == MPI_IDENT || likeness == MPI_CONGRUENT) return PIT_OK;
  return pit_fail(PIT_ERROR_ARGUMENT, "expected two decompositions over the same ranks");
}

static pit_status check_redistribution(pit_text *arguments, const pit_array *dst,
                                       const pit_mpi_decomposition *dst_parts, const pit_array *src,
                                       permuted_parts *source) {
  PIT_TRY(pit_mpi_check_parts(source->parts));
  PIT_TRY(check_same_ranks(dst_parts->comm, source->parts->comm));
  PIT_TRY(pit_named("destination", pit_mpi_check_block(dst, dst_parts)));
  PIT_TRY(pit_named("source", pit_mpi_check_block(src, source->parts)));
  if (source->axes.rank == 0) source->axes = pit_mpi_c_order(src->shape.rank);
  PIT_TRY(pit_check_permutation("axes", &source->axes, src->shape.rank));
  pit_array permuted = {.shape = pit_mpi_permuted(&source->parts->shape, &source->axes)};
  PIT_TRY(pit_named("the permuted source",
                    pit_check_same_shape(&(pit_array){.shape = dst_parts->shape}, &permuted)));
  pit_mpi_append_dtype(arguments, src->dtype);
  pit_mpi_append_parts(arguments, source->parts);
  pit_mpi_append_dims(arguments, "axes", &source->axes);
  pit_append(arguments, " to");
  pit_mpi_append_dtype(arguments, dst->dtype);
  pit_mpi_append_parts(arguments, dst_parts);
  return check_pair(dst, src);
}

static pit_status plan_redistribute(pit_mpi_plan **out, const pit_array *dst,
                                    const pit_mpi_decomposition *dst_parts, const pit_array *src,
                                    permuted_parts source) {
  PIT_TRY(pit_mpi_check_collective(dst_parts));
  pit_text arguments = {"redistribute"};
  pit_status status = check_redistribution(&arguments, dst, dst_parts, src, &source);
  pit_array permuted;
  if (status == PIT_OK) status = pit_permute(&permuted, src, source.axes);
  PIT_TRY(pit_mpi_all_alike(dst_parts->comm, status, &arguments));
  pit_spread to = pit_spread_of(dst_parts, dst), from = {find_permuted, &source, &permuted};
  pit_traffic traffic = {0};
  status = pit_traffic_between(&traffic, &to, &from, src->dtype, dst_parts);
  return pit_traffic_plan(out, dst_parts->comm, &traffic, status);
}

pit_status pit_mpi_plan_redistribute(pit_mpi_plan **out, const pit_array *dst,
                                     const pit_mpi_decomposition *dst_parts, const pit_array *src,
                                     const pit_mpi_decomposition *src_parts, pit_dims axes) {
  return pit_named(__func__,
                   plan_redistribute(out, dst, dst_parts, src, (permuted_parts){src_parts, axes}));
}

/* One rank holds everything. */
typedef struct {
  const pit_mpi_decomposition *parts;
  int root;
  const pit_array *whole;
  bool scatters;
} rooted;

static bool find_at_root(pit_mpi_block *box, const void *context, int rank) {
  const rooted *one = context;
  *box = (pit_mpi_block){.start.rank = one->parts->shape.rank, .shape = one->parts->shape};
  return rank == one->root && pit_shape_count(&box->shape) > 0;
}

static pit_status check_rooted(pit_text *arguments, const pit_array *block, const rooted *one) {
  PIT_TRY(pit_mpi_check_member("root", one->root, one->parts));
  PIT_TRY(pit_named("block", pit_mpi_check_block(block, one->parts)));
  pit_append(arguments, "%s root %d", one->scatters ? "scatter" : "gather", one->root);
  pit_mpi_append_dtype(arguments, block->dtype);
  pit_mpi_append_parts(arguments, one->parts);
  if (one->scatters) PIT_TRY(pit_named("block", pit_check_whole_dst(block)));
  if (one->parts->rank != one->root) return PIT_OK;
  PIT_TRY(pit_named("whole", pit_check_array(one->whole)));
  PIT_TRY(pit_named("whole",
                    pit_check_same_shape(&(pit_array){.shape = one->parts->shape}, one->whole)));
  return one->scatters ? check_pair(block, one->whole) : check_pair(one->whole, block);
}

static pit_status run_rooted(const pit_array *block, rooted one, pit_stream stream) {
  PIT_TRY(pit_mpi_check_collective(one.parts));
  MPI_Comm comm = one.parts->comm;
  pit_text arguments = {""};
  pit_status status = check_rooted(&arguments, block, &one);
  /* The root tells the dtype of the messages, and the flag whether any array is CUDA's. */
  pit_mpi_cargo news = {.words = {INT64_MIN}, .fold = PIT_KEEP_LARGEST};
  if (status == PIT_OK) news.flag = block->space != PIT_HOST;
  if (status == PIT_OK && one.parts->rank == one.root) {
    news.words[0] = (one.scatters ? one.whole : block)->dtype;
    news.flag |= one.whole->space != PIT_HOST;
  }
  PIT_TRY(pit_first_failure(pit_mpi_compare(comm, status, &arguments, &news), status));
  const pit_dtype dtype = (pit_dtype)news.words[0];
  pit_mpi_append_dtype(&arguments, dtype);
  pit_spread blocks = pit_spread_of(one.parts, block), whole = {find_at_root, &one, one.whole};
  pit_traffic traffic = {0};
  status = pit_traffic_between(&traffic, one.scatters ? &blocks : &whole,
                               one.scatters ? &whole : &blocks, dtype, one.parts);
  return news.flag ? pit_traffic_run(comm, &traffic, status, stream)
                   : pit_traffic_repeat(comm, &arguments, &traffic, status);
}

pit_status pit_mpi_scatter(const pit_array *block, const pit_mpi_decomposition *parts,
                           const pit_array *whole, int root, pit_stream stream) {
  PIT_OPERATION(run_rooted(block, (rooted){parts, root, whole, true}, stream));
}

pit_status pit_mpi_gather(const pit_array *whole, int root, const pit_array *block,
                          const pit_mpi_decomposition *parts, pit_stream stream) {
  PIT_OPERATION(run_rooted(block, (rooted){parts, root, whole, false}, stream));
}
