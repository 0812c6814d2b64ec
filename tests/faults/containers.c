/* Tours of chunks, ragged arrays, time levels, pointer tables, deep copies and symbols. */
#include "tour.h"

TOUR(chunks, ORDINARY) {
  int32_t sent[450], received[450];
  random_bytes(sent, sizeof sent);
  pit_array array = allocated(at->space, PIT_I32, PIT_DIMS(COUNT_OF(sent)), NULL);
  pit_chunks *upload = NULL, *download = NULL;
  MAKE(upload, pit_uploader_create(&upload, &array, 50, &small_batches, at->stream));
  MAKE(download, pit_downloader_create(&download, &array, 70, &small_batches, at->stream));
  CALL(pass_chunks(upload, (char *)sent, sizeof *sent, true));
  CALL(pass_chunks(download, (char *)received, sizeof *sent, false));
  ASSERT(memcmp(sent, received, sizeof sent) == 0);
  RELEASE((pit_chunks_destroy(upload), PIT_OK));
  RELEASE((pit_chunks_destroy(download), PIT_OK));
  RELEASE(pit_free(&array));
}

TOUR(ragged_arrays, ORDINARY) {
  int32_t sent[2400], received[2400] = {0};
  random_bytes(sent, sizeof sent);
  pit_ragged ragged = {0}, aligned = {0};
  pit_array row = {0};
  pit_i32_ragged view = {0};
  MAKE(ragged,
       pit_ragged_alloc(&ragged, at->space, PIT_I32, (int64_t[]){5, 0, 2395}, 3, NULL, at->stream));
  MAKE(aligned, pit_ragged_alloc_offsets(&aligned, at->space, PIT_I32, (int64_t[]){0, 3, 7}, 2,
                                         &(pit_ragged_options){.alignment_bytes = 32}, at->stream));
  MAKE(view, PIT_BIND_RAGGED(&view, &ragged));
  MAKE(row, pit_ragged_row(&row, &ragged, 2));
  WRITE(&ragged.values,
        pit_ragged_upload(&ragged, (const void *[]){sent, NULL, sent + 5}, 3, at->stream));
  CALL(pit_ragged_download((void *[]){received, NULL, received + 5}, 3, &ragged, at->stream));
  ASSERT(memcmp(sent, received, sizeof sent) == 0);
  ASSERT_EQ(value_at(&row, PIT_DIMS(1)), sent[6]);
  ASSERT_EQ(value_at(&aligned.starts, PIT_DIMS(1)), 8);
  RELEASE(pit_ragged_free(&ragged));
  RELEASE(pit_ragged_free(&aligned));
}

/* The next level is the mirror image of the last, so an odd number of steps shows. */
static pit_status reverse(void *context, const pit_levels *levels, pit_stream stream) {
  (void)context;
  pit_array reversed = flipped(levels->level[PIT_NOW], 0);
  return pit_copy(&levels->level[PIT_NEXT], &reversed, stream);
}

static void take_steps(const setting *at, pit_levels *levels, int64_t steps) {
  do {
    finish(at);
    write_bytes(levels->level[PIT_NOW].data, at->space, (int32_t[]){1, 2}, 2 * sizeof(int32_t));
  } while (FAILS(pit_levels_replay(levels, reverse, NULL, 0, steps, at->stream)));
  finish(at);
  ASSERT_EQ(value_at(&levels->level[PIT_NOW], PIT_DIMS(0)), 1 + steps % 2);
}

TOUR(time_levels, ORDINARY) {
  pit_levels levels = {0};
  const pit_i32_1d *views = NULL;
  pit_i32_1d next;
  pit_array found = {0};
  MAKE(levels, pit_levels_alloc(&levels, 3, at->space, PIT_I32, PIT_DIMS(2), NULL));
  take_steps(at, &levels, 49);
  const void *oldest = levels.level[PIT_BEFORE].data;
  MAKE(levels, PIT_LEVELS_TABLE(&views, &levels, at->stream));
  MAKE(levels, pit_levels_swap(&levels, at->stream));
  MAKE(found, pit_levels_find(&found, &levels, PIT_NEXT, at->stream));
  read_bytes(&next, views, levels.table.space, sizeof next);
  ASSERT(next.data == oldest && found.data == oldest);
  RELEASE(pit_levels_free(&levels));
}

TOUR(pointer_tables, ORDINARY) {
  pit_array array = allocated(at->space, PIT_F32, PIT_DIMS(2, 9), NULL), table = {0};
  pit_array rows[] = {selected(array, 0, 0), selected(array, 0, 1)};
  PIT_SMALL_TABLE(pit_f32_1d, 2) small = {0};
  const pit_f32_1d *views = NULL;
  pit_f32_1d second;
  MAKE(small, PIT_BIND_TABLE(&small, rows, 2));
  MAKE(table, PIT_POINTER_TABLE(&table, &views, at->space, rows, 2, at->stream));
  finish(at);
  read_bytes(&second, views + 1, at->space, sizeof second);
  ASSERT(second.data == rows[1].data && small.at[1].data == rows[1].data);
  RELEASE(pit_free(&table));
  RELEASE(pit_free(&array));
}

typedef struct {
  char *name;
  int32_t number;
} labelled;

TOUR(deep_copies, ORDINARY) {
  static const pit_pointer_member members[] = {PIT_STRING_MEMBER(labelled, name, 0)};
  char names[2][8] = {"first", "second"};
  labelled items[] = {{names[0], 1}, {names[1], 2}};
  pit_array structs;
  pit_deep deep = {0}, clone = {0};
  ASSERT_OK(pit_wrap(&structs, items, PIT_HOST, PIT_OPAQUE(sizeof *items), PIT_DIMS(2), NULL));
  structs = flipped(structs, 0);
  MAKE(deep, pit_deep_copy(&deep, at->space, &structs, members, 1, at->stream));
  MAKE(clone, pit_deep_clone(&clone, at->other, &deep, at->stream));
  names[1][0] = '?';
  items[1].number = 0;
  MAKE(names, pit_deep_copy_back(&structs, NULL, &clone, at->stream));
  ASSERT(strcmp(items[1].name, "second") == 0 && items[1].number == 2);
  RELEASE(pit_deep_free(&deep));
  RELEASE(pit_deep_free(&clone));
}

TOUR(symbols, ORDINARY) {
  sample variable = new_sample(at->space, PIT_I64, PIT_SCALAR, NULL);
  pit_symbol symbol = {variable.array.data, sizeof(int64_t), at->space, NULL};
  pit_array view = {0};
  MAKE(view, pit_wrap_symbol(&view, symbol, PIT_I32, PIT_DIMS(2)));
  random_bytes(variable.memory.expected, sizeof(int64_t));
  WRITE(&view, pit_publish(symbol, variable.memory.expected, at->stream));
  check_sample(at, &variable);
  release_sample(&variable);
}
