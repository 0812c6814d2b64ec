/** @file
 *  Arrays that are spread over the ranks of a communicator. Link `ndpitch-mpi`.
 *
 *  A call marked collective is made by every rank. If its arguments differ between ranks, or it
 *  fails on one, all ranks get the same status and message. Only a NULL decomposition or plan,
 *  which leaves no communicator to tell, is refused on one rank alone. */
#ifndef NDPITCH_MPI_H
#define NDPITCH_MPI_H

#include <mpi.h>
#include <ndpitch/ndpitch.h>

PIT_BEGIN_C

/** Collective. Makes GPU `n % pit_device_count()` current on the `n`th rank of each node.
 *  `*device` is that GPU, or -1 where there is none; `device` may be NULL. */
PIT_API pit_status pit_mpi_choose_device(int *device, MPI_Comm comm);

/** Collective. Lowers `pit_get_threads` to this rank's share of the processors it may run on. */
PIT_API pit_status pit_mpi_share_processors(MPI_Comm comm);

/** Collective. Gives every rank the status and the message of the lowest rank that failed. */
PIT_API pit_status pit_mpi_agree(MPI_Comm comm, pit_status status);

/** For `pit_alloc_options.allocator`, in `PIT_HOST` only: memory that the node's other ranks can
 *  read. A redistribution within one node whose sources all have it copies once instead of twice.
 */
PIT_API const pit_allocator *pit_mpi_shared_allocator(void);

/** Options of a decomposition. Zero in any field selects its default. */
typedef struct {
  /** The blocks along each axis: 1 leaves it whole, and 0 leaves the choice to ndpitch. Ranks past
   *  the product get nothing. Default: all chosen. */
  pit_dims grid;
  /** For an axis whose `grid` is given: `grid + 1` indices that never fall, from 0 to its extent.
   *  They must outlive the decomposition. Default: blocks differ by one index at most. */
  const int64_t *cuts[PIT_MAX_RANK];
  uint64_t reserved[4];
} pit_mpi_grid_options;

/** A box of the global array. A rank that gets nothing has a shape of zeros. */
typedef struct {
  pit_dims start, shape;
} pit_mpi_block;

/** Who holds what. Copy it freely and read any field; it owns nothing, and borrows `comm`. Ranks
 *  fill the grid in C order, as those of `MPI_Cart_create` do. */
typedef struct {
  MPI_Comm comm;
  int32_t rank, size;  /**< Of `comm`. */
  pit_dims shape;      /**< Of the global array. */
  pit_dims grid;       /**< The blocks along each axis. */
  pit_mpi_block block; /**< This rank's: allocate `block.shape`, with any layout and halo. */
  const int64_t *cuts[PIT_MAX_RANK];
  uint64_t reserved[4];
} pit_mpi_decomposition;

/** Collective. Cuts `shape` into at most one block for each rank. `options` may be NULL. */
PIT_API pit_status pit_mpi_decompose(pit_mpi_decomposition *out, MPI_Comm comm, pit_dims shape,
                                     const pit_mpi_grid_options *options);

/** The block of any rank. */
PIT_API pit_status pit_mpi_block_of(pit_mpi_block *out, const pit_mpi_decomposition *parts,
                                    int rank);

/** The rank that holds a global index, and the index in its block. */
PIT_API pit_status pit_mpi_to_local(int *rank, pit_dims *local, const pit_mpi_decomposition *parts,
                                    pit_dims global);

/** The global index of an index in the block of `rank`. */
PIT_API pit_status pit_mpi_to_global(pit_dims *global, const pit_mpi_decomposition *parts, int rank,
                                     pit_dims local);

/** An exchange that was planned once, with its buffers, to be run many times by one thread at a
 *  time. It borrows the arrays' memory, but neither their descriptors nor the decompositions. */
typedef struct pit_mpi_plan pit_mpi_plan;

/** Options of a halo exchange. Zero in any field selects its default. */
typedef struct {
  /** For the ghost cells outside the global array, on the sides that `rules` leaves alone.
   *  Default: `PIT_LEAVE`. */
  pit_boundary boundary;
  int32_t faces_only;          /**< Leave edges and corners alone. Default: fill them too. */
  const pit_halo_rules *rules; /**< For single sides; read at once. Default: none. */
  uint64_t reserved[4];
} pit_mpi_halo_options;

/** Collective. Plans to fill the halos of `count` blocks, which must not overlap and may differ in
 *  dtype, layout and halo widths. Ghost cells get what the global array has there, after
 *  `pit_halo_fill_sides`. Each peer gets one message. `options` may be NULL. */
PIT_API pit_status pit_mpi_plan_halo(pit_mpi_plan **out, const pit_array *blocks, int64_t count,
                                     const pit_mpi_decomposition *parts,
                                     const pit_mpi_halo_options *options);

/** Collective. Plans the copy of one global array to another, converting as `pit_copy` does. Axis
 *  `i` of the destination is axis `axes.at[i]` of the source; `axes` of rank 0 keeps their order.
 *  The two blocks must not overlap. */
PIT_API pit_status pit_mpi_plan_redistribute(pit_mpi_plan **out, const pit_array *dst,
                                             const pit_mpi_decomposition *dst_parts,
                                             const pit_array *src,
                                             const pit_mpi_decomposition *src_parts, pit_dims axes);

/** Every rank calls this for each step. It waits for `stream`, packs, and starts the messages.
 *  Until `pit_mpi_end`, sources may only be read and destinations must be left alone.
 *  A failure ends the step, and also fails it on the ranks that lack data from this one. A call out
 *  of turn, or on a stream that is being captured, is refused as if it had not been made. */
PIT_API pit_status pit_mpi_begin(pit_mpi_plan *plan, pit_stream stream);

/** Waits for the messages, and unpacks them in the order of `stream`. Ranks that have several plans
 *  in flight end them in one order. */
PIT_API pit_status pit_mpi_end(pit_mpi_plan *plan, pit_stream stream);

/** `pit_mpi_begin`, then `pit_mpi_end`. */
PIT_API pit_status pit_mpi_run(pit_mpi_plan *plan, pit_stream stream);

/** Collective, unless `MPI_Finalize` came first. A step that was begun is dropped. NULL is fine. */
PIT_API void pit_mpi_plan_destroy(pit_mpi_plan *plan);

/** Collective. Fills every rank's `block` from `whole`, which only `root` needs to pass. */
PIT_API pit_status pit_mpi_scatter(const pit_array *block, const pit_mpi_decomposition *parts,
                                   const pit_array *whole, int root, pit_stream stream);

/** Collective. Fills `whole`, which only `root` needs to pass, from every rank's `block`. */
PIT_API pit_status pit_mpi_gather(const pit_array *whole, int root, const pit_array *block,
                                  const pit_mpi_decomposition *parts, pit_stream stream);

/** Collective. As `pit_reduce` of the global array. Every rank gets the whole result, so the axes
 *  of `dst` that are not reduced have their global extents. It waits for `stream`. */
PIT_API pit_status pit_mpi_reduce(const pit_array *dst, const pit_array *block,
                                  const pit_mpi_decomposition *parts, pit_reduction kind,
                                  pit_stream stream);

/** Collective. The same for `pit_dot`, of two blocks. */
PIT_API pit_status pit_mpi_dot(const pit_array *dst, const pit_array *a, const pit_array *b,
                               const pit_mpi_decomposition *parts, pit_stream stream);

/** Collective. The same for `pit_max_difference`. */
PIT_API pit_status pit_mpi_max_difference(const pit_array *dst, const pit_array *a,
                                          const pit_array *b, const pit_mpi_decomposition *parts,
                                          pit_stream stream);

/** Collective. As `pit_npy_info`, for a file that every rank sees. */
PIT_API pit_status pit_mpi_npy_info(pit_npy_header *out, const char *path, MPI_Comm comm);

/** Collective. As `pit_npy_read`, for the global array. */
PIT_API pit_status pit_mpi_npy_read(const pit_array *block, const pit_mpi_decomposition *parts,
                                    const char *path, pit_stream stream);

/** Collective. As `pit_npy_save`, for the global array and a regular file. */
PIT_API pit_status pit_mpi_npy_save(const char *path, const pit_array *block,
                                    const pit_mpi_decomposition *parts, pit_stream stream);

#ifdef PIT_PER_THREAD
PIT_PER_THREAD(pit_mpi_begin, (pit_mpi_plan * plan, pit_stream stream), (plan, stream))
PIT_PER_THREAD(pit_mpi_end, (pit_mpi_plan * plan, pit_stream stream), (plan, stream))
PIT_PER_THREAD(pit_mpi_run, (pit_mpi_plan * plan, pit_stream stream), (plan, stream))
PIT_PER_THREAD(pit_mpi_scatter,
               (const pit_array *block, const pit_mpi_decomposition *parts, const pit_array *whole,
                int root, pit_stream stream),
               (block, parts, whole, root, stream))
PIT_PER_THREAD(pit_mpi_gather,
               (const pit_array *whole, int root, const pit_array *block,
                const pit_mpi_decomposition *parts, pit_stream stream),
               (whole, root, block, parts, stream))
PIT_PER_THREAD(pit_mpi_npy_read,
               (const pit_array *block, const pit_mpi_decomposition *parts, const char *path,
                pit_stream stream),
               (block, parts, path, stream))
PIT_PER_THREAD(pit_mpi_npy_save,
               (const char *path, const pit_array *block, const pit_mpi_decomposition *parts,
                pit_stream stream),
               (path, block, parts, stream))
PIT_PER_THREAD(pit_mpi_reduce,
               (const pit_array *dst, const pit_array *block, const pit_mpi_decomposition *parts,
                pit_reduction kind, pit_stream stream),
               (dst, block, parts, kind, stream))
PIT_PER_THREAD(pit_mpi_dot,
               (const pit_array *dst, const pit_array *a, const pit_array *b,
                const pit_mpi_decomposition *parts, pit_stream stream),
               (dst, a, b, parts, stream))
PIT_PER_THREAD(pit_mpi_max_difference,
               (const pit_array *dst, const pit_array *a, const pit_array *b,
                const pit_mpi_decomposition *parts, pit_stream stream),
               (dst, a, b, parts, stream))
#define pit_mpi_begin pit_mpi_begin_per_thread
#define pit_mpi_end pit_mpi_end_per_thread
#define pit_mpi_run pit_mpi_run_per_thread
#define pit_mpi_scatter pit_mpi_scatter_per_thread
#define pit_mpi_gather pit_mpi_gather_per_thread
#define pit_mpi_reduce pit_mpi_reduce_per_thread
#define pit_mpi_dot pit_mpi_dot_per_thread
#define pit_mpi_max_difference pit_mpi_max_difference_per_thread
#define pit_mpi_npy_read pit_mpi_npy_read_per_thread
#define pit_mpi_npy_save pit_mpi_npy_save_per_thread
#endif

PIT_END_C

#endif
