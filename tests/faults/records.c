/* Tours of record tables. */
#include "containers/tables.h"
#include "kernel.h"
#include "tour.h"

enum { COUNT = 70 };

PIT_DEFINE_RECORD_VIEW(padded_columns, padded, PIT_SOA);

static model new_table(pit_space space, pit_record_layout layout) {
  return new_model(space, &padded_type, layout, PIT_DIMS(COUNT));
}

static void check_table(const setting *at, const model *table) {
  finish(at);
  assert_as_modelled(table);
}

static void release_table(model *table) {
  free(table->structs);
  RELEASE(pit_records_free(&table->table));
}

static void copy_records(const setting *at, const pit_record_type *type, pit_record_layout layout) {
  model here = new_model(at->space, type, layout, PIT_DIMS(COUNT));
  model there = new_model(at->other, type, PIT_SOA, PIT_DIMS(COUNT));
  const pit_records *table = &here.table;
  WRITE(&table->memory, pit_records_copy(table, &there.table, at->stream));
  WRITE(&table->memory, pit_records_copy_range(table, 3, table, 0, COUNT - 3, at->stream));
  WRITE(&table->memory, pit_records_copy_range(table, 0, &there.table, 9, 3, at->stream));
  memcpy(here.structs, struct_at(&there, 9), (size_t)(3 * type->size_bytes));
  memcpy(struct_at(&here, 3), there.structs, (size_t)((COUNT - 3) * type->size_bytes));
  check_table(at, &here);
  release_table(&here);
  release_table(&there);
}

TOUR(copies_of_columns, ORDINARY) { copy_records(at, &padded_type, PIT_SOA); }
TOUR(copies_of_tiles, ORDINARY) { copy_records(at, &padded_type, PIT_AOSOA(8)); }

TOUR(copies_of_many_columns, LARGE) {
  enum { FIELDS = 100 };
  pit_field fields[FIELDS];
  char names[FIELDS][16];
  for (int i = 0; i < FIELDS; i++) {
    snprintf(names[i], sizeof names[i], "f%d", i);
    fields[i] = (pit_field){.name = names[i], .offset_bytes = i, .dtype = PIT_U8};
  }
  copy_records(at, &(pit_record_type){fields, FIELDS, FIELDS, 0}, PIT_SOA);
}

TOUR(picked_records, ORDINARY) {
  model here = new_table(at->space, PIT_SOA), there = new_table(at->other, PIT_AOS);
  pit_array numbers = iota(at->other, PIT_I32, PIT_DIMS(COUNT), NULL), order = flipped(numbers, 0);
  const pit_records *table = &here.table;
  WRITE(&table->memory, pit_records_gather(table, &there.table, &order, at->stream));
  WRITE(&table->memory, pit_records_scatter(table, table, &order, at->stream));
  memcpy(here.structs, there.structs, COUNT * sizeof(padded));
  check_table(at, &here);
  RELEASE(pit_free(&numbers));
  release_table(&here);
  release_table(&there);
}

TOUR(records_scattered_far, ORDINARY) {
  enum { STEP = PIT_CLOSE_RECORDS + 80, MANY = 2 * STEP + 1 };
  model src = new_model(at->space, &padded_type, PIT_AOS, PIT_DIMS(MANY));
  model dst = new_model(at->space, &padded_type, PIT_SOA, PIT_DIMS(MANY));
  int32_t numbers[MANY];
  for (int i = 0; i < MANY; i++) numbers[i] = i * STEP % MANY;
  pit_array order;
  MAKE(order, pit_wrap(&order, numbers, PIT_HOST, PIT_I32, PIT_DIMS(MANY), NULL));
  WRITE(&dst.table.memory, pit_records_scatter(&dst.table, &src.table, &order, at->stream));
  for (int i = 0; i < MANY; i++)
    copy_fields(struct_at(&dst, numbers[i]), struct_at(&src, i), &padded_type);
  check_table(at, &dst);
  release_table(&src);
  release_table(&dst);
}

TOUR(lives_of_tables, ORDINARY) {
  model here = new_table(at->space, PIT_SOA);
  pit_records *table = &here.table, tiled = {0};
  pit_array field = {0}, rest = {0};
  padded_columns view = {0};
  MAKE(tiled, pit_records_alloc(&tiled, at->space, &padded_type, PIT_AOSOA(8), PIT_DIMS(COUNT)));
  MAKE(field, pit_records_tiled_field(&field, &rest, &tiled, "mass"));
  ASSERT_EQ(rest.shape.at[0], COUNT % 8);
  CALL(pit_records_resize(table, COUNT - 9, at->stream));
  MAKE(field, pit_records_field(&field, table, "mass"));
  MAKE(view, PIT_BIND_RECORDS(&view, table));
  ASSERT(field.data == view.block && view.count == COUNT - 9);
  check_table(at, &here);
  RELEASE(pit_records_free(&tiled));
  release_table(&here);
}

TOUR(structs_of_tables, ORDINARY) {
  model here = new_table(at->space, PIT_SOA);
  const pit_records *table = &here.table;
  sample structs = other_sample(at, PIT_OPAQUE(sizeof(padded)), table->shape);
  pit_array reversed = flipped(structs.array, 0);
  pit_chunks *upload = NULL, *download = NULL;
  padded rows[COUNT];
  MAKE(download, pit_records_downloader_create(&download, table, 20, &small_batches, at->stream));
  MAKE(upload, pit_records_uploader_create(&upload, table, 20, &small_batches, at->stream));
  CALL(pass_chunks(download, (char *)rows, sizeof *rows, false));
  WRITE(&structs.array, pit_records_read(&reversed, table, 0, at->stream));
  for (int i = 0; i < COUNT; i++)
    copy_fields((padded *)structs.memory.expected + COUNT - 1 - i, &rows[i], &padded_type);
  WRITE(&table->memory, pit_records_write(table, 0, &structs.array, at->stream));
  check_sample(at, &structs);
  assert_as_modelled(&(model){*table, structs.memory.expected});
  CALL(pass_chunks(upload, (char *)rows, sizeof *rows, true));
  check_table(at, &here);
  RELEASE((pit_chunks_destroy(upload), PIT_OK));
  RELEASE((pit_chunks_destroy(download), PIT_OK));
  release_sample(&structs);
  release_table(&here);
}

TOUR(files_of_records, ORDINARY) {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s-records.npy", at->name);
  model here = new_table(at->space, PIT_SOA), loaded = {.structs = snapshot(&here)};
  pit_npy_field fields[3] = {0};
  SAVE(path, pit_records_save(path, &here.table, at->stream));
  MAKE(fields, pit_npy_fields(fields, 3, path));
  ASSERT(strcmp(fields[2].name, "kind") == 0);
  MAKE(loaded.table, pit_records_load(&loaded.table, path, at->other, &padded_type, PIT_AOSOA(4)));
  assert_as_modelled(&loaded);
  release_table(&here);
  release_table(&loaded);
}
