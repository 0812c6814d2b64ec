#include "mpi/runs.h"

#include "mpi/boxes.h"
#include "mpi/redistribute.h"
#include "mpi/sizes.h"

enum { SHORT_RUN_BYTES = 1 << 20 };

typedef struct {
  const pit_npy_type *decoded_from; /* NULL when writing */
  int64_t offset_bytes, item_bytes;
  pit_dtype dtype;
  pit_dims order; /* of the axes in the file, from the slowest */
  const pit_array *block;
  const pit_mpi_decomposition *parts;

  pit_dims tile; /* the shape of a full run */
  int64_t turn, turn_count;
  MPI_File file;
  pit_array buffer;
} walk;

/* A rank's runs follow each other, so that in each turn all parts of the array are in motion. */
static bool find_run(pit_mpi_block *box, const void *context, int rank) {
  const walk *walk = context;
  return pit_mpi_find_tile(box, &walk->parts->shape, &walk->tile, &walk->order,
                           rank * walk->turn_count + walk->turn);
}

static pit_status transfer_run(const walk *walk, const pit_mpi_block *run) {
  int64_t first = 0, count = pit_shape_count(&run->shape);
  for (const int64_t *axis = walk->order.at; axis < walk->order.at + walk->order.rank; axis++)
    first = first * walk->parts->shape.at[*axis] + run->start.at[*axis];
  MPI_Offset offset = walk->offset_bytes + first * walk->item_bytes;
  int size_bytes = (int)(count * walk->item_bytes), done_bytes;
  void *data = walk->buffer.data;
  MPI_Status result;
  if (walk->decoded_from)
    PIT_TRY(PIT_MPI(MPI_File_read_at(walk->file, offset, data, size_bytes, MPI_BYTE, &result)));
  else
    PIT_TRY(PIT_MPI(MPI_File_write_at(walk->file, offset, data, size_bytes, MPI_BYTE, &result)));
  PIT_TRY(PIT_MPI(MPI_Get_count(&result, MPI_BYTE, &done_bytes)));
  if (done_bytes != size_bytes)
    return pit_fail(PIT_ERROR_IO, "expected to %s %d bytes, but MPI-IO managed %d",
                    walk->decoded_from ? "read" : "write", size_bytes, done_bytes);
  if (walk->decoded_from) pit_npy_decode(walk->decoded_from, data, count);
  return PIT_OK;
}

static pit_status take_turn(const walk *walk, pit_stream stream) {
  const pit_mpi_decomposition *parts = walk->parts;
  bool reads = walk->decoded_from != NULL;
  pit_mpi_block run;
  pit_array staged;
  bool has_run = find_run(&run, walk, parts->rank);
  pit_status status = pit_mpi_wrap_ordered(&staged, walk->buffer.data, PIT_HOST, walk->dtype,
                                           &run.shape, &walk->order);
  if (status == PIT_OK && has_run && reads) status = transfer_run(walk, &run);
  pit_spread runs = {find_run, walk, &staged}, blocks = pit_spread_of(parts, walk->block);
  pit_traffic traffic = {0};
  if (status == PIT_OK)
    status = reads ? pit_traffic_between(&traffic, &blocks, &runs, walk->dtype, parts)
                   : pit_traffic_between(&traffic, &runs, &blocks, walk->block->dtype, parts);
  PIT_TRY(pit_traffic_run(parts->comm, &traffic, status, stream));
  return reads ? PIT_OK : pit_mpi_all(parts->comm, has_run ? transfer_run(walk, &run) : PIT_OK);
}

/* Each rank opens the file alone, since a collective open that fails on one may hang the others.
 * The descriptor's name stands for the path, in which MPI would take a colon for a prefix. */
static pit_status open_alone(walk *walk, int descriptor) {
  char name[32];
  snprintf(name, sizeof name, "/proc/self/fd/%d", descriptor);
  int mode = walk->decoded_from ? MPI_MODE_RDONLY : MPI_MODE_WRONLY;
  PIT_TRY(PIT_MPI(MPI_File_open(MPI_COMM_SELF, name, mode, MPI_INFO_NULL, &walk->file)));
  PIT_TRY(PIT_MPI(MPI_File_set_errhandler(walk->file, MPI_ERRORS_RETURN)));
  return pit_alloc(&walk->buffer, PIT_HOST, PIT_U8,
                   PIT_DIMS(pit_shape_count(&walk->tile) * walk->item_bytes),
                   &(pit_alloc_options){.skip_zeroing = 1});
}

static pit_status take_turns(walk *walk, int descriptor, pit_stream stream) {
  MPI_Comm comm = walk->parts->comm;
  PIT_TRY(pit_mpi_all(comm, open_alone(walk, descriptor)));
  for (; walk->turn < walk->turn_count; walk->turn++) PIT_TRY(take_turn(walk, stream));
  pit_status status = walk->decoded_from ? PIT_OK : PIT_MPI(MPI_File_sync(walk->file));
  if (status == PIT_OK) status = PIT_MPI(MPI_File_close(&walk->file));
  return pit_mpi_all(comm, status);
}

static pit_status walk_file(walk walk, int descriptor, pit_stream stream) {
  const pit_dims *shape = &walk.parts->shape;
  if (pit_shape_count(shape) == 0) return PIT_OK;
  /* All ranks take part, unless their runs would be short. */
  int64_t run_count = pit_max(pit_ceil_div(pit_shape_count(shape), walk.parts->size),
                              SHORT_RUN_BYTES / walk.item_bytes);
  run_count = pit_min(run_count, pit_mpi_sizes.file_bytes / walk.item_bytes);
  walk.tile = pit_mpi_choose_tile(shape, run_count, &walk.order, NULL);
  walk.turn_count = pit_ceil_div(pit_mpi_tile_count(shape, &walk.tile), walk.parts->size);
  walk.file = MPI_FILE_NULL;
  pit_status status = take_turns(&walk, descriptor, stream);
  if (walk.file != MPI_FILE_NULL) MPI_File_close(&walk.file);
  pit_free(&walk.buffer);
  return status;
}

pit_status pit_mpi_read_runs(const pit_array *block, const pit_mpi_decomposition *parts,
                             const pit_npy_file *file, pit_stream stream) {
  walk walk = {.decoded_from = &file->type,
               .offset_bytes = file->data_offset_bytes,
               .item_bytes = file->type.item_bytes,
               .dtype = pit_npy_type_decoded(&file->type),
               .order = pit_mpi_c_order(file->shape.rank),
               .block = block,
               .parts = parts};
  for (int axis = 0; file->fortran_order && axis < walk.order.rank; axis++)
    walk.order.at[axis] = walk.order.rank - 1 - axis;
  return walk_file(walk, file->descriptor, stream);
}

pit_status pit_mpi_write_runs(int descriptor, int64_t offset_bytes, pit_dtype dtype,
                              const pit_array *block, const pit_mpi_decomposition *parts,
                              pit_stream stream) {
  walk walk = {.offset_bytes = offset_bytes,
               .item_bytes = PIT_DTYPE_BYTES(dtype),
               .dtype = dtype,
               .order = pit_mpi_c_order(parts->shape.rank),
               .block = block,
               .parts = parts};
  return walk_file(walk, descriptor, stream);
}
