/* The fixed cases within one GPU. */
#include "cases.h"

/* What `cudaMallocPitch` rounds rows up to. */
static const int64_t driver_alignment_bytes = 512;

static operand dense(pit_dtype dtype) { return (operand){.space = PIT_DEVICE, .dtype = dtype}; }

static operand pitched(pit_dtype dtype, int64_t pitch_bytes) {
  return (operand){.space = PIT_DEVICE, .dtype = dtype, .pitch_bytes = pitch_bytes};
}

static operand box(pit_dtype dtype, pit_dims parent, pit_dims start) {
  return (operand){.space = PIT_DEVICE, .dtype = dtype, .parent = parent, .start = start};
}

void define_odd(case_list *list) {
  const struct {
    pit_dtype dtype;
    pit_dims shape, axes;
  } permutes[] = {
      {PIT_F32, PIT_DIMS(16384, 16384), PIT_DIMS(1, 0)},
      {PIT_F32, PIT_DIMS(12001, 13003), PIT_DIMS(1, 0)},
      {PIT_F64, PIT_DIMS(12001, 13003), PIT_DIMS(1, 0)},
      {PIT_U8, PIT_DIMS(20001, 23003), PIT_DIMS(1, 0)},
      {PIT_F16, PIT_DIMS(16384, 16384), PIT_DIMS(1, 0)},
      {PIT_F64, PIT_DIMS(513, 513, 513), PIT_DIMS(2, 1, 0)},
      {PIT_F32, PIT_DIMS(513, 513, 513), PIT_DIMS(1, 0, 2)},
      {PIT_F32, PIT_DIMS(200, 200, 200, 19), PIT_DIMS(3, 0, 1, 2)},
      {PIT_F32, PIT_DIMS(19, 200, 200, 200), PIT_DIMS(1, 2, 3, 0)},
      {PIT_F32, PIT_DIMS(40000000, 3), PIT_DIMS(1, 0)},
      {PIT_U8, PIT_DIMS(64, 1080, 1920, 3), PIT_DIMS(0, 3, 1, 2)},
      {PIT_F64, PIT_DIMS(32, 32, 32, 64, 24), PIT_DIMS(4, 0, 1, 2, 3)},
      {PIT_F64, PIT_DIMS(21, 22, 23, 19, 25, 27), PIT_DIMS(3, 4, 5, 0, 1, 2)},
      {PIT_F32, PIT_DIMS(21, 22, 23, 19, 25, 27), PIT_DIMS(5, 4, 3, 2, 1, 0)},
      {PIT_F32, PIT_DIMS(500000, 5, 7, 3), PIT_DIMS(0, 3, 2, 1)},
  };
  for (size_t i = 0; i < LENGTH_OF(permutes); i++)
    add_permute(list, PIT_DEVICE, permutes[i].dtype, permutes[i].shape, permutes[i].axes);
}

static void add_dense_and_pitched(case_list *list, recipe move) {
  add_case(list, &move);
  move.dst.pitch_bytes = move.src.pitch_bytes = DEFAULT_PITCH;
  add_case(list, &move);
}

static void add_real_permute(case_list *list, const char *code, pit_dtype dtype, pit_dims shape,
                             pit_dims axes) {
  add_dense_and_pitched(list, (recipe){code, COPY, shape, axes, dense(dtype), dense(dtype)});
}

static void add_each_axis_to_last(case_list *list, pit_dims shape) {
  for (int moved = 0; moved < shape.rank - 1; moved++) {
    pit_dims axes = {.rank = shape.rank};
    for (int axis = 0; axis < shape.rank - 1; axis++) axes.at[axis] = axis + (axis >= moved);
    axes.at[shape.rank - 1] = moved;
    add_real_permute(list, "Vlasov", PIT_F64, shape, axes);
  }
}

static void add_lattice_boltzmann(case_list *list) {
  pit_dims lattice = PIT_DIMS(19, 256, 256, 256), component_last = PIT_DIMS(1, 2, 3, 0);
  for (int axis = 1; axis <= 3; axis++) {
    recipe face = {.label = "FluidX3D face",
                   .shape = PIT_DIMS(5, 256, 256, 256),
                   .dst = dense(PIT_F32),
                   .src = box(PIT_F32, lattice, PIT_DIMS(7, 0, 0, 0))};
    face.shape.at[axis] = face.src.start.at[axis] = 1;
    add_dense_and_pitched(list, face);
  }
  add_real_permute(list, "FluidX3D", PIT_F32, lattice, component_last);
  add_real_permute(list, "FluidX3D", PIT_F32, PIT_DIMS(27, 256, 256, 256), component_last);
  add_real_permute(list, "waLBerla", PIT_F64, PIT_DIMS(19, 130, 130, 130), component_last);
  add_real_permute(list, "waLBerla", PIT_F64, PIT_DIMS(130, 130, 130, 19), PIT_DIMS(3, 0, 1, 2));
}

void define_real(case_list *list) {
  add_lattice_boltzmann(list);
  add_real_permute(list, "QUDA", PIT_F32, PIT_DIMS(2, 165888, 6, 4), PIT_DIMS(0, 2, 1, 3));

  pit_dims gene = PIT_DIMS(2, 32, 24, 24, 32, 70), cgyro = PIT_DIMS(16, 8, 16, 2, 96, 24);
  add_real_permute(list, "GENE", PIT_C128, gene, PIT_DIMS(0, 1, 2, 3, 5, 4));
  add_real_permute(list, "GENE", PIT_C128, gene, PIT_DIMS(0, 3, 2, 1, 4, 5));
  add_real_permute(list, "GENE", PIT_C128, PIT_DIMS(2, 32, 24, 24, 4, 8, 70),
                   PIT_DIMS(4, 0, 1, 2, 3, 6, 5));
  add_real_permute(list, "CGYRO", PIT_C128, cgyro, PIT_DIMS(4, 1, 2, 3, 0, 5));
  add_real_permute(list, "CGYRO", PIT_C128, cgyro, PIT_DIMS(3, 4, 5, 0, 1, 2));

  add_each_axis_to_last(list, PIT_DIMS(16, 16, 16, 16, 16, 16));
  add_each_axis_to_last(list, PIT_DIMS(128, 128, 128, 128));
  add_real_permute(list, "fastMRI", PIT_C64, PIT_DIMS(16, 20, 640, 320), PIT_DIMS(0, 2, 3, 1));

  add_dense_and_pitched(list,
                        (recipe){.label = "GridTools",
                                 .shape = PIT_DIMS(80, 128, 128),
                                 .dst = dense(PIT_F64),
                                 .src = box(PIT_F64, PIT_DIMS(86, 134, 134), PIT_DIMS(3, 3, 3))});
  add_real_permute(list, "GridTools", PIT_F64, PIT_DIMS(86, 134, 134), PIT_DIMS(1, 2, 0));
  add_real_permute(list, "CLOUDSC", PIT_F64, PIT_DIMS(1280, 5, 137, 128), PIT_DIMS(1, 2, 0, 3));
  add_real_permute(list, "CLOUDSC", PIT_F64, PIT_DIMS(1280, 5, 137, 128), PIT_DIMS(0, 3, 1, 2));
  add_real_permute(list, "rigid bodies", PIT_OPAQUE(16), PIT_DIMS(1000000, 4), PIT_DIMS(1, 0));
}

void define_interior(case_list *list) {
  pit_dims shape = PIT_DIMS(512, 512, 512);
  operand interior = box(PIT_F32, PIT_DIMS(516, 516, 516), PIT_DIMS(2, 2, 2));
  const pit_dtype dtypes[] = {PIT_F32, PIT_F64, PIT_F16};
  for (size_t i = 0; i < LENGTH_OF(dtypes); i++)
    add_case(list, &(recipe){.shape = shape, .dst = dense(dtypes[i]), .src = interior});
  add_case(list, &(recipe){"fill", FILL, shape, PIT_SCALAR, interior, dense(PIT_F32)});
}

/* Up to 256 MiB of rows, in up to 1 GiB of memory. */
static int64_t row_count(int64_t row_bytes, int64_t pitch_bytes) {
  return 256 * MEBIBYTE / (row_bytes > pitch_bytes / 4 ? row_bytes : pitch_bytes / 4);
}

void define_rows(case_list *list) {
  const int64_t widths_bytes[] = {4, 12, 64, 76, 256, 528, 2064, 4100, 65536};
  for (size_t i = 0; i < LENGTH_OF(widths_bytes); i++) {
    int64_t pitch_bytes = round_up(widths_bytes[i], driver_alignment_bytes);
    int64_t height = row_count(widths_bytes[i], pitch_bytes), width = widths_bytes[i] / 4;
    const char *label = widths_bytes[i] <= 256 ? "narrow" : "wide";
    pit_dims shape = PIT_DIMS(height, width);
    operand rows = pitched(PIT_F32, pitch_bytes), planes = rows;
    planes.parent = PIT_DIMS(height / 64, 64, width);
    planes.start = PIT_DIMS(0, 1, 0);
    add_case(list, &(recipe){label, COPY, shape, PIT_SCALAR, rows, rows});
    add_case(list, &(recipe){label, COPY, shape, PIT_SCALAR, dense(PIT_F32), rows});
    add_case(list,
             &(recipe){label, COPY, PIT_DIMS(height / 64, 62, width), PIT_SCALAR, planes, planes});
    add_case(list, &(recipe){widths_bytes[i] <= 256 ? "narrow fill" : "wide fill", FILL, shape,
                             PIT_SCALAR, rows, dense(PIT_F32)});
  }
}

void define_pitched(case_list *list) {
  const struct {
    pit_dtype dtype;
    int64_t width;
  } widths[] = {{PIT_U8, 2049},  {PIT_F32, 513},  {PIT_F32, 516},  {PIT_F32, 750},
                {PIT_F32, 1025}, {PIT_F64, 1000}, {PIT_F16, 9001}, {PIT_F32, 16385}};
  for (size_t i = 0; i < LENGTH_OF(widths); i++) {
    int64_t row_bytes = widths[i].width * PIT_DTYPE_BYTES(widths[i].dtype);
    operand rows = pitched(widths[i].dtype, round_up(row_bytes, driver_alignment_bytes));
    pit_dims shape = PIT_DIMS(row_count(row_bytes, rows.pitch_bytes), widths[i].width);
    add_case(list, &(recipe){.shape = shape, .dst = rows, .src = rows});
  }
}

void define_overlap(case_list *list) {
  pit_dims square = PIT_DIMS(8192, 8192);
  operand whole = dense(PIT_F32), corner = box(PIT_F32, square, PIT_DIMS(0, 0));
  add_case(list, &(recipe){"shift rows", COPY_IN_PLACE, PIT_DIMS(8190, 8192), PIT_SCALAR,
                           box(PIT_F32, square, PIT_DIMS(2, 0)), corner});
  add_case(list, &(recipe){"shift columns", COPY_IN_PLACE, PIT_DIMS(8192, 8191), PIT_SCALAR, corner,
                           box(PIT_F32, square, PIT_DIMS(0, 1))});
  add_case(list, &(recipe){"disjoint halves", COPY_IN_PLACE, PIT_DIMS(8192, 4096), PIT_SCALAR,
                           corner, box(PIT_F32, square, PIT_DIMS(0, 4096))});
  add_case(list, &(recipe){"transpose", COPY_IN_PLACE, square, PIT_DIMS(1, 0), whole, whole});
  placement *flipped =
      &add_case(list, &(recipe){"reverse rows", COPY_IN_PLACE, square, PIT_SCALAR, whole, whole})
           ->src;
  flipped->offset_bytes += (square.at[0] - 1) * flipped->stride_bytes[0];
  flipped->stride_bytes[0] *= -1;
}

void define_convert(case_list *list) {
  const pit_dtype pairs[][2] = {{PIT_F64, PIT_F32}, {PIT_F16, PIT_F32}, {PIT_F32, PIT_F64}};
  for (size_t i = 0; i < LENGTH_OF(pairs); i++) {
    operand dst = dense(pairs[i][0]), src = dense(pairs[i][1]);
    add_case(list, &(recipe){NULL, COPY, PIT_DIMS(8001, 9003), PIT_DIMS(1, 0), dst, src});
    add_case(list, &(recipe){NULL, COPY, PIT_DIMS(384, 355, 384), PIT_DIMS(2, 1, 0), dst, src});
    add_case(list, &(recipe){NULL, COPY, PIT_DIMS(20000000, 3), PIT_DIMS(1, 0), dst, src});
  }
}

void define_many(case_list *list) {
  const pit_dims shapes[] = {PIT_DIMS(26, 64, 67), PIT_DIMS(1000, 64, 67),
                             PIT_DIMS(64, 1000, 1001)};
  for (size_t i = 0; i < LENGTH_OF(shapes); i++)
    add_case(list, &(recipe){"a copy for each plane", COPY_MANY, shapes[i], PIT_SCALAR,
                             pitched(PIT_F32, DEFAULT_PITCH), dense(PIT_F32)});
  add_case(list, &(recipe){"a transpose for each plane", COPY_MANY, PIT_DIMS(64, 1000, 1001),
                           PIT_DIMS(0, 2, 1), dense(PIT_F32), dense(PIT_F32)});
}

void define_calls(case_list *list) {
  operand rows = pitched(PIT_F32, driver_alignment_bytes);
  add_case(list, &(recipe){.shape = PIT_DIMS(16, 16), .dst = rows, .src = rows});
  add_case(list, &(recipe){.shape = PIT_DIMS(64, 67), .dst = rows, .src = dense(PIT_F32)});
  add_permute(list, PIT_DEVICE, PIT_F32, PIT_DIMS(64, 67), PIT_DIMS(1, 0));
  add_permute(list, PIT_DEVICE, PIT_F32, PIT_DIMS(5, 7, 9, 11), PIT_DIMS(3, 1, 0, 2));
}
