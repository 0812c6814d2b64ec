/* The traffic of a halo exchange: a piece for each choice of one span on every axis. */
#include "mpi/boxes.h"
#include "mpi/spans.h"
#include "mpi/traffic.h"
#include "plan/whole_dst.h"

enum { MAX_PIECES = 1 << 16 };

/* Sender and receiver walk the same choices in the same order, each skipping those of others. */
typedef struct {
  pit_traffic *traffic;
  pit_direction direction;
  const pit_mpi_decomposition *parts;
  const pit_halo_rules *rules;
  bool faces_only;
  pit_dims places; /* of this rank */
  const pit_array *block;
  pit_array *constants; /* of this block, by axis and side; zeroed until one is needed */
  pit_span spans[PIT_MAX_RANK];
} walk;

static const pit_halo_rule *rule_of(const pit_halo_rules *rules, int axis, int side) {
  return side == 0 ? &rules->low[axis] : &rules->high[axis];
}

static pit_array view_of(const walk *walk, pit_direction direction) {
  pit_array view = *walk->block;
  view.flags &= ~(uint32_t)PIT_OWNER;
  for (int axis = 0; axis < view.shape.rank; axis++) {
    const pit_span *span = &walk->spans[axis];
    int64_t start = direction == PIT_IN ? span->dst_start : span->src_start;
    view.data = pit_offset(view.data, start * view.stride_bytes[axis]);
    if (direction == PIT_OUT) view.stride_bytes[axis] *= span->src_step;
    view.shape.at[axis] = span->count;
    view.halo[axis] = 0;
  }
  return view;
}

/* They lie beside the block, so that they are written by the same launch as the rest. */
static pit_status store_constants(const walk *walk) {
  const pit_array *block = walk->block;
  PIT_TRY(
      pit_alloc(walk->constants, block->space, block->dtype, PIT_DIMS(block->shape.rank, 2), NULL));
  for (int axis = 0; axis < block->shape.rank; axis++)
    for (int side = 0; side < 2; side++) {
      const pit_halo_rule *rule = rule_of(walk->rules, axis, side);
      if (rule->boundary != PIT_CONSTANT || !rule->value) continue;
      pit_array cell;
      PIT_TRY(pit_box(&cell, walk->constants, PIT_DIMS(axis, side), PIT_DIMS(axis + 1, side + 1)));
      PIT_TRY(
          pit_fill(&cell, rule->value_dtype ? rule->value_dtype : block->dtype, rule->value, NULL));
    }
  return block->space == PIT_HOST ? PIT_OK : pit_sync(NULL);
}

static pit_status view_constant(pit_array *view, const walk *walk, int axis) {
  if (!walk->constants->data) PIT_TRY(store_constants(walk));
  pit_array cell;
  PIT_TRY(pit_select(&cell, walk->constants, 0, axis));
  PIT_TRY(pit_select(&cell, &cell, 0, walk->spans[axis].side));
  return pit_broadcast(view, &cell, view->shape);
}

static pit_status add(const walk *walk, pit_direction direction, int peer, const pit_array *view) {
  if (walk->traffic->count[direction] == MAX_PIECES)
    return pit_fail(PIT_ERROR_OVERFLOW, "expected halos of at most %d boxes, found more",
                    MAX_PIECES);
  return pit_traffic_add(walk->traffic, direction, peer, view, view->dtype);
}

/* Both ends of a copy within this rank are added while walking what it receives. */
static pit_status add_piece(const walk *walk) {
  int peer = 0, constant_axis = -1;
  bool copied = false;
  for (int axis = 0; axis < walk->places.rank; axis++) {
    const pit_span *span = &walk->spans[axis];
    peer = (int)(peer * walk->parts->grid.at[axis] +
                 (walk->direction == PIT_IN ? span->src_place : span->dst_place));
    copied |= span->kind == PIT_SPAN_COPIED;
    if (span->kind == PIT_SPAN_CONSTANT) constant_axis = axis; /* The last one wins at a corner. */
  }
  if (!copied && constant_axis < 0) return PIT_OK;
  bool own = peer == walk->parts->rank || constant_axis >= 0;
  pit_array view = view_of(walk, walk->direction);
  if (!own) return add(walk, walk->direction, peer, &view);
  if (walk->direction == PIT_OUT) return PIT_OK;
  pit_array source = view_of(walk, PIT_OUT);
  if (constant_axis >= 0) PIT_TRY(view_constant(&source, walk, constant_axis));
  PIT_TRY(add(walk, PIT_OUT, walk->parts->rank, &source));
  return add(walk, PIT_IN, walk->parts->rank, &view);
}

static pit_status choose_spans(walk *walk, int axis, bool in_halo);

static pit_status choose_in_block(walk *walk, int axis, int64_t place, bool in_halo) {
  pit_halo_line line = {walk->parts,
                        axis,
                        walk->block->halo[axis],
                        {walk->rules->low[axis].boundary, walk->rules->high[axis].boundary}};
  int64_t start = pit_mpi_cut(walk->parts, axis, place);
  int64_t stop = pit_mpi_cut(walk->parts, axis, place + 1);
  pit_span *span = &walk->spans[axis];
  for (int64_t index = start - line.halo; start < stop && index < stop + line.halo;
       index += span->count) {
    *span = pit_span_from(&line, place, index);
    bool ghost = span->kind != PIT_SPAN_INTERIOR;
    if (walk->direction == PIT_OUT && span->src_place != walk->places.at[axis]) continue;
    if (ghost && in_halo && walk->faces_only) continue;
    PIT_TRY(choose_spans(walk, axis + 1, in_halo || ghost));
  }
  return PIT_OK;
}

static pit_status choose_spans(walk *walk, int axis, bool in_halo) {
  if (axis == walk->places.rank) return add_piece(walk);
  if (walk->direction == PIT_IN) return choose_in_block(walk, axis, walk->places.at[axis], in_halo);
  for (int64_t place = 0; place < walk->parts->grid.at[axis]; place++)
    PIT_TRY(choose_in_block(walk, axis, place, in_halo));
  return PIT_OK;
}

static pit_status add_blocks(walk walk, const pit_array *blocks, int64_t count) {
  pit_traffic *traffic = walk.traffic;
  pit_mpi_block mine;
  if (count == 0 || !pit_mpi_find_block(&mine, walk.parts, walk.parts->rank)) return PIT_OK;
  walk.places = pit_mpi_places(walk.parts, walk.parts->rank);
  traffic->model[PIT_OUT] = traffic->model[PIT_IN] = blocks;
  traffic->kept = calloc((size_t)count, sizeof *traffic->kept);
  if (!traffic->kept) return pit_mpi_no_memory();
  traffic->kept_count = count;
  for (int64_t number = 0; number < count; number++) {
    walk.block = &blocks[number];
    walk.constants = &traffic->kept[number];
    walk.direction = PIT_IN;
    PIT_TRY(choose_spans(&walk, 0, false));
    walk.direction = PIT_OUT;
    PIT_TRY(choose_spans(&walk, 0, false));
  }
  return PIT_OK;
}

/* An opaque value may have padding, and is not compared. */
static void append_rule(pit_text *text, const pit_halo_rule *rule, pit_dtype dtype) {
  pit_append(text, " %d", rule->boundary);
  if (rule->value_dtype) dtype = rule->value_dtype;
  if (rule->boundary != PIT_CONSTANT || !rule->value || PIT_DTYPE_KIND(dtype) == PIT_KIND_OPAQUE)
    return;
  pit_append(text, "=0x");
  for (int64_t byte = PIT_DTYPE_BYTES(dtype) - 1; byte >= 0; byte--)
    pit_append(text, "%02x", ((const unsigned char *)rule->value)[byte]);
}

static pit_status check_block(pit_text *arguments, const pit_array *block, const walk *walk) {
  pit_array whole;
  PIT_TRY(pit_mpi_check_block(block, walk->parts));
  PIT_TRY(pit_with_halo(&whole, block));
  PIT_TRY(pit_check_whole_dst(&whole));
  /* An array without a halo has its rules checked, and nothing else done. */
  PIT_TRY(pit_halo_fill_sides(&whole, walk->rules, NULL));
  pit_dims halo = {.rank = block->shape.rank};
  for (int axis = 0; axis < halo.rank; axis++) halo.at[axis] = block->halo[axis];
  pit_mpi_append_dtype(arguments, block->dtype);
  pit_mpi_append_dims(arguments, "halo", &halo);
  pit_append(arguments, " boundaries");
  for (int axis = 0; axis < halo.rank; axis++)
    for (int side = 0; side < 2; side++)
      append_rule(arguments, rule_of(walk->rules, axis, side), block->dtype);
  return PIT_OK;
}

/* All blocks' boxes are copied at once, in no order. */
static pit_status check_apart(const pit_array *blocks, int64_t number) {
  pit_array whole, earlier;
  PIT_TRY(pit_with_halo(&whole, &blocks[number]));
  for (int64_t other = 0; other < number; other++) {
    PIT_TRY(pit_with_halo(&earlier, &blocks[other]));
    if (pit_mpi_may_overlap(&whole, &earlier))
      return pit_fail(PIT_ERROR_OVERLAP, "expected cells of its own, found some of block %" PRId64,
                      other);
  }
  return PIT_OK;
}

static pit_status agree_on_arguments(const pit_array *blocks, int64_t count, const walk *walk) {
  MPI_Comm comm = walk->parts->comm;
  pit_text arguments = {""};
  pit_append(&arguments, "halos of %" PRId64 " arrays, %s,", count,
             walk->faces_only ? "faces only" : "with corners");
  pit_mpi_append_parts(&arguments, walk->parts);
  pit_status status = count > 0 ? pit_mpi_require(blocks, "blocks") : PIT_OK;
  if (count < 0)
    status = pit_fail(PIT_ERROR_ARGUMENT, "expected a count of 0 or more, found %" PRId64, count);
  PIT_TRY(pit_mpi_all_alike(comm, status, &arguments));
  for (int64_t number = 0; number < count; number++) {
    pit_text name = {""};
    pit_append(&name, "block %" PRId64, number);
    arguments = name;
    status = check_block(&arguments, &blocks[number], walk);
    if (status == PIT_OK) status = check_apart(blocks, number);
    PIT_TRY(pit_mpi_all_alike(comm, pit_named(name.characters, status), &arguments));
  }
  return PIT_OK;
}

static pit_halo_rules rules_of(const pit_mpi_halo_options *options) {
  pit_halo_rules rules = options->rules ? *options->rules : (pit_halo_rules){0};
  const pit_halo_rule others = {.boundary = options->boundary};
  for (int axis = 0; axis < PIT_MAX_RANK; axis++) {
    if (rules.low[axis].boundary == PIT_LEAVE) rules.low[axis] = others;
    if (rules.high[axis].boundary == PIT_LEAVE) rules.high[axis] = others;
  }
  return rules;
}

static pit_status plan_halo(pit_mpi_plan **out, const pit_array *blocks, int64_t count,
                            const pit_mpi_decomposition *parts,
                            const pit_mpi_halo_options *options) {
  PIT_TRY(pit_mpi_check_collective(parts));
  pit_halo_rules rules = rules_of(options);
  pit_traffic traffic = {.is_halo = true};
  walk walk = {
      .traffic = &traffic, .parts = parts, .rules = &rules, .faces_only = options->faces_only};
  PIT_TRY(agree_on_arguments(blocks, count, &walk));
  return pit_traffic_plan(out, parts->comm, &traffic, add_blocks(walk, blocks, count));
}

pit_status pit_mpi_plan_halo(pit_mpi_plan **out, const pit_array *blocks, int64_t count,
                             const pit_mpi_decomposition *parts,
                             const pit_mpi_halo_options *options) {
  static const pit_mpi_halo_options defaults;
  return pit_named(__func__, plan_halo(out, blocks, count, parts, options ? options : &defaults));
}
