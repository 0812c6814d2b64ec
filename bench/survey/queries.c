/* Calls that describe or bind what exists: arrays, allocations and containers. */
#include "survey.h"

#include <ndpitch/index/named.h>

static void ask_about_array(setting *at, const void *details) {
  (void)details;
  pit_array u, out, plane;
  PIT_CHECK(pit_alloc(&u, at->to, PIT_F32, PIT_DIMS(5, 7, 36), NULL));
  PIT_CHECK(pit_select(&plane, &u, 0, 1));
  pit_pitched_geometry geometry = {0};
  pit_allocation allocation;
  pit_loop3 vectors;
  pit_sweep sweep;
  pit_f32_lines lines;
  PIT_SMALL_TABLE(pit_f32_3d, 4) table;
  int64_t number = 0;
  char text[PIT_TEXT_BYTES];
  TIME_CALL(at, "call to_pitched", pit_to_pitched(&geometry, &u));
  TIME_CALL(at, "call from_pitched", pit_from_pitched(&out, u.data, u.space, u.dtype, &geometry));
  TIME_CALL(at, "call wrap_pitched",
            pit_wrap_pitched(&out, u.data, u.space, u.dtype, u.shape, geometry.pitch_bytes));
  TIME_CALL(at, "call read_only", pit_read_only(&out, &u));
  TIME_CALL(at, "call pitch_elements", pit_pitch_elements(&number, &u));
  TIME_CALL(at, "call blas_lda", pit_blas_lda(&number, NULL, &plane));
  TIME_CALL(at, "call loop_over_vectors", pit_loop3_over_vectors(&vectors, &u));
  TIME_CALL(at, "call PIT_BIND_TABLE", PIT_BIND_TABLE(&table, &u, 1));
  TIME_CALL(at, "call sweep_along", pit_sweep_along(&sweep, &u, 1));
  const pit_sweep unbound = sweep;
  TIME_CALL(at, "call PIT_BIND_LINES", (sweep = unbound, PIT_BIND_LINES(&lines, &sweep, &u)));
  TIME_CALL(at, "call set_label", pit_set_label(&u, "u"));
  TIME_CALL(at, "call allocation_of", pit_allocation_of(&allocation, &u));
  TIME_CALL(at, "call describe_offset",
            pit_describe_offset(text, sizeof text, &allocation.layout, 300));
  at->name = "call padding_bytes";
  TIME (at, 0) number += pit_padding_bytes(&allocation.layout);
  at->name = "call live_arrays";
  TIME (at, 0) number += pit_live_arrays(NULL, 0);
  PIT_CHECK(pit_free(&u));
}

/* What the headers of `ndpitch-gen --axes` call. */
static void use_named_axes(setting *at, const void *details) {
  (void)details;
  static const pit_named_axes axes = {2, {{"x", 0, 1, 1, 1, 1}, {"y", 0, 1, 1, 0, 0}}};
  pit_array u = {0}, arranged;
  pit_dims start, stop;
  TIME (at, 0) {
    PIT_CHECK(pit_free(&u));
    PIT_CHECK(pit_named_alloc("alloc", &axes, &u, at->to, PIT_F32, (int64_t[]){17, 11}));
  }
  TIME_CALL(at, "call named_arrange", pit_named_arrange("bind", &axes, &arranged, &u));
  TIME_CALL(at, "call named_box", pit_named_box("loop", &axes, &start, &stop, &u));
  PIT_CHECK(pit_free(&u));
}

typedef struct {
  float mass;
  float charge;
} particle;
PIT_DEFINE_RECORD_VIEW(particles, particle, PIT_SOA);

static void ask_about_records(setting *at, const void *details) {
  (void)details;
  static const pit_field fields[] = {PIT_FIELD_OF(particle, mass, PIT_F32),
                                     PIT_FIELD_OF(particle, charge, PIT_F32)};
  const pit_record_type type = PIT_RECORD_TYPE(particle, fields);
  pit_records columns, tiled;
  pit_array field, rest;
  particles view;
  PIT_CHECK(pit_records_alloc(&columns, at->to, &type, PIT_SOA, PIT_DIMS(61)));
  PIT_CHECK(pit_records_alloc(&tiled, at->to, &type, PIT_AOSOA(8), PIT_DIMS(61)));
  TIME (at, 0) PIT_CHECK(pit_records_field(&field, &columns, "charge"));
  TIME_CALL(at, "call tiled_field", pit_records_tiled_field(&field, &rest, &tiled, "charge"));
  TIME_CALL(at, "call PIT_BIND_RECORDS", PIT_BIND_RECORDS(&view, &columns));
  PIT_CHECK(pit_records_free(&tiled));
  PIT_CHECK(pit_records_free(&columns));
}

static void ask_about_ragged(setting *at, const void *details) {
  (void)details;
  static const int64_t offsets[] = {0, 17, 17, 120, 251};
  pit_ragged ragged = {0};
  pit_array row;
  pit_f32_ragged view;
  TIME (at, 0) {
    PIT_CHECK(pit_ragged_free(&ragged));
    PIT_CHECK(pit_ragged_alloc_offsets(&ragged, at->to, PIT_F32, offsets, 4, NULL, at->stream));
  }
  TIME_CALL(at, "call ragged_row", pit_ragged_row(&row, &ragged, 2));
  TIME_CALL(at, "call PIT_BIND_RAGGED", PIT_BIND_RAGGED(&view, &ragged));
  PIT_CHECK(pit_ragged_free(&ragged));
}

static void use_level_table(setting *at, const void *details) {
  (void)details;
  pit_levels levels = {0};
  pit_array now;
  const pit_f32_2d *views;
  TIME (at, 0) {
    PIT_CHECK(pit_levels_free(&levels));
    PIT_CHECK(pit_levels_alloc(&levels, 3, at->to, PIT_F32, PIT_DIMS(7, 11), NULL));
    PIT_CHECK(PIT_LEVELS_TABLE(&views, &levels, at->stream));
  }
  TIME_CALL(at, "call levels_swap with a table", pit_levels_swap(&levels, at->stream));
  TIME_CALL(at, "call levels_find", pit_levels_find(&now, &levels, PIT_NOW, at->stream));
  PIT_CHECK(pit_levels_free(&levels));
}

const entry query_entries[] = {
    {"call queries", ask_about_array, WITHIN, KB, NULL},
    {"call named_alloc", use_named_axes, WITHIN, KB, NULL},
    {"call records_field", ask_about_records, WITHIN, KB, NULL},
    {"call ragged_alloc_offsets", ask_about_ragged, WITHIN, KB, NULL},
    {"call levels_alloc with a table", use_level_table, WITHIN, KB, NULL},
    {0},
};
