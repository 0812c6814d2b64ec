/* Indices that a gather may use where they lie. */
#include "support/support.h"

typedef struct {
  int32_t next, number;
  int64_t wide_next;
} chain_link;

static const pit_field link_fields[] = {PIT_FIELD_OF(chain_link, next, PIT_I32),
                                        PIT_FIELD_OF(chain_link, number, PIT_I32),
                                        PIT_FIELD_OF(chain_link, wide_next, PIT_I64)};
static const pit_record_type link_type = PIT_RECORD_TYPE(chain_link, link_fields);

enum { COUNT = 200003 };
static chain_link links[COUNT];

static pit_array link_view(void) {
  pit_array view;
  ASSERT_OK(
      pit_wrap(&view, links, PIT_HOST, PIT_OPAQUE(sizeof(chain_link)), PIT_DIMS(COUNT), NULL));
  return view;
}

static int64_t next_of(int64_t number, int64_t step) { return (number * step + 1) % COUNT; }

static pit_records linked_table(pit_space space, int64_t step) {
  for (int32_t i = 0; i < COUNT; i++)
    links[i] = (chain_link){(int32_t)next_of(i, step), i, next_of(i, step)};
  pit_records table;
  pit_array structs = link_view();
  ASSERT_OK(pit_records_alloc(&table, space, &link_type, PIT_SOA, PIT_DIMS(COUNT)));
  ASSERT_OK(pit_records_write(&table, 0, &structs, NULL));
  return table;
}

TEST_SPACES(indices_may_be_a_field_of_either_table) {
  for (int variant = 0; variant < 8; variant++) {
    int64_t step = variant & 1 ? 1 : 90001; /* near or scattered */
    pit_records dst = linked_table(space, step), src = linked_table(space, step);
    pit_array indices, structs = link_view();
    ASSERT_OK(
        pit_records_field(&indices, variant & 2 ? &dst : &src, variant & 4 ? "next" : "wide_next"));
    ASSERT_OK(pit_records_gather(&dst, &src, &indices, NULL));
    ASSERT_OK(pit_records_read(&structs, &dst, 0, NULL));
    int64_t wrong = 0;
    for (int64_t i = 0; i < COUNT; i++)
      wrong += links[i].number != next_of(i, step) || links[i].next != links[i].wide_next ||
               links[i].next != next_of(links[i].number, step);
    ASSERT_EQ(wrong, 0);
    ASSERT_OK(pit_records_free(&dst));
    ASSERT_OK(pit_records_free(&src));
  }
}

TEST_SPACES(a_negative_32_bit_index_is_reported_as_it_is) {
  pit_records dst = linked_table(space, 1), src = linked_table(space, 1);
  pit_array indices, last;
  ASSERT_OK(pit_records_field(&indices, &src, "next"));
  ASSERT_OK(pit_select(&last, &indices, 0, COUNT - 1));
  ASSERT_OK(pit_fill(&last, PIT_I32, &(int32_t){-7}, NULL));
  ASSERT_REFUSED(pit_records_scatter(&dst, &src, &indices, NULL), PIT_ERROR_RANGE,
                 "index 200002: expected a record in [0, 200003), found -7");
  ASSERT_OK(pit_records_free(&dst));
  ASSERT_OK(pit_records_free(&src));
}

/* Steps of 1 leave no record displaced in a block's list, and steps of 1024 nearly all. */
TEST_SPACES(scatters_of_many_blocks_reach_every_record) {
  static const int64_t steps[] = {1, 3, 1024, 90001};
  for (int variant = 0; variant < 2 * COUNT_OF(steps); variant++) {
    const int64_t *step = &steps[variant % COUNT_OF(steps)];
    if (variant == COUNT_OF(steps)) lower_limits(); /* Far ones are then inverted. */
    pit_records dst = linked_table(space, 0), src = linked_table(space, *step);
    pit_array indices, structs = link_view();
    ASSERT_OK(pit_records_field(&indices, &src, *step == 3 ? "wide_next" : "next"));
    ASSERT_OK(pit_records_scatter(&dst, &src, &indices, NULL));
    ASSERT_OK(pit_records_read(&structs, &dst, 0, NULL));
    int64_t wrong = 0;
    for (int64_t i = 0; i < COUNT; i++)
      wrong +=
          next_of(links[i].number, *step) != i || links[i].next != i || links[i].wide_next != i;
    ASSERT_EQ(wrong, 0);
    ASSERT_OK(pit_records_free(&dst));
    ASSERT_OK(pit_records_free(&src));
  }
}

TEST_SPACES(a_repeated_index_is_found_at_any_distance) {
  static const int64_t distances[] = {1, 40, 5000, 100000};
  for (const int64_t *distance = distances; distance < distances + 4; distance++) {
    pit_records dst = linked_table(space, 1), src = linked_table(space, 1);
    pit_array indices, one;
    ASSERT_OK(pit_records_field(&indices, &src, "next"));
    ASSERT_OK(pit_select(&one, &indices, 0, 8200 + *distance));
    ASSERT_OK(pit_fill(&one, PIT_I32, &(int32_t){8201}, NULL));
    ASSERT_REFUSED(pit_records_scatter(&dst, &src, &indices, NULL), PIT_ERROR_OVERLAP,
                   "found 8201 more than once");
    ASSERT_OK(pit_records_free(&dst));
    ASSERT_OK(pit_records_free(&src));
  }
}

TEST_SPACES(one_bad_index_among_far_ones_changes_nothing) {
  lower_limits();
  pit_records dst = linked_table(space, 0), src = linked_table(space, 90001);
  pit_array indices, one, structs = link_view();
  ASSERT_OK(pit_records_field(&indices, &src, "next"));
  ASSERT_OK(pit_select(&one, &indices, 0, 77));
  ASSERT_OK(pit_fill(&one, PIT_I32, &(int32_t){1}, NULL));
  ASSERT_REFUSED(pit_records_scatter(&dst, &src, &indices, NULL), PIT_ERROR_OVERLAP, "found 1 ");
  ASSERT_OK(pit_records_read(&structs, &dst, 0, NULL));
  int64_t written = 0;
  for (int64_t i = 0; i < COUNT; i++) written += links[i].number != i || links[i].next != 1;
  ASSERT_EQ(written, 0);
  ASSERT_OK(pit_records_free(&dst));
  ASSERT_OK(pit_records_free(&src));
}

/* A GPU has the move in its stream before the CPU knows of the fault. */
TEST_SPACES(one_bad_index_among_near_ones_changes_nothing) {
  static const int32_t bad[] = {COUNT, -1, COUNT - 9};
  for (int variant = 0; variant < 2 * COUNT_OF(bad); variant++) {
    pit_records dst, src = linked_table(space, 1);
    pit_array indices, one, structs = link_view();
    ASSERT_OK(pit_records_field(&indices, &src, "next"));
    ASSERT_OK(pit_select(&one, &indices, 0, COUNT - 3));
    ASSERT_OK(pit_fill(&one, PIT_I32, &bad[variant / 2], NULL));
    ASSERT_OK(
        pit_records_alloc(&dst, space, &link_type, variant % 2 ? PIT_AOS : PIT_SOA, src.shape));
    const bool repeats = bad[variant / 2] == COUNT - 9;
    ASSERT_REFUSED(pit_records_scatter(&dst, &src, &indices, NULL),
                   repeats ? PIT_ERROR_OVERLAP : PIT_ERROR_RANGE,
                   repeats ? "199994" : "index 200000");
    if (!repeats)
      ASSERT_REFUSED(pit_records_gather(&dst, &src, &indices, NULL), PIT_ERROR_RANGE,
                     "index 200000");
    ASSERT_OK(pit_records_read(&structs, &dst, 0, NULL));
    int64_t written = 0;
    for (int64_t i = 0; i < COUNT; i++) written += links[i].number != 0 || links[i].next != 0;
    ASSERT_EQ(written, 0);
    ASSERT_OK(pit_records_free(&dst));
    ASSERT_OK(pit_records_free(&src));
  }
}

TEST_SPACES(one_bad_index_changes_no_struct) {
  pit_records dst, src, columns = linked_table(space, 1);
  pit_array indices, one, structs = link_view();
  ASSERT_OK(pit_records_alloc(&dst, space, &link_type, PIT_AOS, columns.shape));
  ASSERT_OK(pit_records_alloc(&src, space, &link_type, PIT_AOS, columns.shape));
  ASSERT_OK(pit_records_copy(&src, &columns, NULL));
  ASSERT_OK(pit_records_field(&indices, &columns, "next"));
  ASSERT_OK(pit_select(&one, &indices, 0, 5));
  ASSERT_OK(pit_fill(&one, PIT_I32, &(int32_t){7}, NULL));
  ASSERT_REFUSED(pit_records_scatter(&dst, &src, &indices, NULL), PIT_ERROR_OVERLAP, "found 7");
  ASSERT_OK(pit_records_read(&structs, &dst, 0, NULL));
  ASSERT_EQ(links[COUNT / 2].number, 0);
  ASSERT_OK(pit_records_free(&dst));
  ASSERT_OK(pit_records_free(&src));
  ASSERT_OK(pit_records_free(&columns));
}
