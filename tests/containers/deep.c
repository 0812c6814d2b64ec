#include "capture.h"

enum { ROWS = 3, COLUMNS = 4, NAME_BYTES = 8, MOST_SAMPLES = 5, MEMBERS = 4 };

typedef struct {
  char *name;
  const char *motto;
  int16_t count;
  double *samples;
  int32_t *pair;
} record;

static const pit_pointer_member members[MEMBERS] = {
    PIT_STRING_MEMBER(record, name, NAME_BYTES), PIT_STRING_MEMBER(record, motto, 0),
    PIT_COUNTED_MEMBER(record, samples, count, MOST_SAMPLES), PIT_FIXED_MEMBER(record, pair, 2)};

typedef struct {
  record records[ROWS][COLUMNS];
  char names[ROWS][COLUMNS][2 * NAME_BYTES];
  double samples[ROWS][COLUMNS][MOST_SAMPLES];
  int32_t pairs[ROWS][COLUMNS][2];
  pit_array array;
} scene;

static void begin_scene(scene *made) {
  static const char *const mottos[] = {NULL, "", "a string literal"};
  memset(made, 0, sizeof *made);
  random_bytes(made->samples, sizeof made->samples);
  random_bytes(made->pairs, sizeof made->pairs);
  for (int y = 0; y < ROWS; y++)
    for (int x = 0; x < COLUMNS; x++) {
      memset(made->names[y][x], 'a' + x, 2 * (size_t)y + (size_t)x);
      made->records[y][x] = (record){
          x == 1 ? NULL : made->names[y][x], mottos[(x + y) % 3], (int16_t)(x + y),
          y == 1 && x == 3 ? NULL : made->samples[y][x], x == y ? NULL : made->pairs[y][x]};
    }
  ASSERT_OK(pit_wrap(&made->array, made->records, PIT_HOST, PIT_OPAQUE(sizeof(record)),
                     PIT_DIMS(ROWS, COLUMNS), NULL));
}

static record record_at(const pit_deep *deep, pit_dims index) {
  record found;
  read_bytes(&found, naive_address(&deep->structs, &index), deep->structs.space, sizeof found);
  return found;
}

static void check_contents(const pit_deep *deep, const void *found, const void *expected,
                           size_t size_bytes) {
  char bytes[64];
  ASSERT_EQ(!found, !expected);
  if (!found || !expected || size_bytes == 0) return;
  ASSERT((uintptr_t)found - (uintptr_t)deep->block.data + size_bytes <=
         (size_t)pit_count(&deep->block));
  read_bytes(bytes, found, deep->block.space, (int64_t)size_bytes);
  ASSERT(memcmp(bytes, expected, size_bytes) == 0);
}

static void check_deep(const pit_deep *deep, const pit_array *original) {
  FOR_INDICES (index, original->shape) {
    const record found = record_at(deep, index),
                 *expected = (void *)naive_address(original, &index);
    ASSERT_EQ(found.count, expected->count);
    ASSERT_EQ((uintptr_t)found.samples % sizeof(double), 0);
    check_contents(deep, found.name, expected->name, NAME_BYTES);
    check_contents(deep, found.motto, expected->motto,
                   expected->motto ? strlen(expected->motto) + 1 : 0);
    check_contents(deep, found.samples, expected->samples, (size_t)found.count * sizeof(double));
    check_contents(deep, found.pair, expected->pair, 2 * sizeof(int32_t));
  }
}

TEST_SPACES(any_view_is_copied_and_cloned_with_its_contents) {
  pit_stream stream = new_stream();
  scene scene;
  begin_scene(&scene);
  pit_array views[5] = {scene.array};
  ASSERT_OK(pit_permute(&views[1], &scene.array, PIT_DIMS(1, 0)));
  ASSERT_OK(pit_reshape(&views[2], &scene.array, PIT_DIMS(3, 2, 2)));
  ASSERT_OK(pit_flip(&views[2], &views[2], 1));
  ASSERT_OK(pit_slice(&views[3], &scene.array, 0, 1, 1, 1));
  ASSERT_OK(
      pit_wrap(&views[4], &scene.records[2][3], PIT_HOST, scene.array.dtype, PIT_SCALAR, NULL));
  for (int view = 0; view < COUNT_OF(views); view++) {
    pit_deep deep, clone;
    ASSERT_OK(pit_deep_copy(&deep, space, &views[view], members, MEMBERS, stream));
    ASSERT_OK(pit_deep_clone(&clone, view % SPACE_COUNT, &deep, stream));
    ASSERT_OK(pit_sync(stream));
    check_deep(&deep, &views[view]);
    ASSERT_OK(pit_deep_free(&deep));
    check_deep(&clone, &views[view]);
    ASSERT_OK(pit_deep_free(&clone));
  }
  end_stream(stream);
}

/* What a kernel might do to element (0, 2). */
static void change(const pit_deep *deep, const char name[NAME_BYTES], int16_t count) {
  record found = record_at(deep, PIT_DIMS(0, 2));
  found.count = count;
  write_bytes(found.name, deep->block.space, name, NAME_BYTES);
  write_bytes((record *)deep->structs.data + 2, deep->block.space, &found, sizeof found);
}

TEST_SPACES(changes_come_back_only_where_they_fit) {
  scene scene, before;
  pit_deep deep;
  begin_scene(&scene);
  memcpy(&before, &scene, sizeof scene);
  ASSERT_OK(pit_deep_copy(&deep, space, &scene.array, members, MEMBERS, NULL));
  ASSERT_OK(pit_sync(NULL));
  change(&deep, "1234567", 4);
  ASSERT_REFUSED(pit_deep_copy_back(&scene.array, NULL, &deep, NULL), PIT_ERROR_OVERFLOW,
                 "element (0, 2), member name");
  ASSERT_REFUSED(pit_deep_copy_back(&scene.array, (int64_t[MEMBERS]){NAME_BYTES}, &deep, NULL),
                 PIT_ERROR_OVERFLOW,
                 "member samples: expected a count within the capacity of 2, found 4");
  const int64_t capacities[MEMBERS] = {NAME_BYTES, 0, MOST_SAMPLES};
  scene.records[2][3].pair = NULL;
  ASSERT_REFUSED(pit_deep_copy_back(&scene.array, capacities, &deep, NULL), PIT_ERROR_ARGUMENT,
                 "element (2, 3), member pair");
  scene.records[2][3].pair = scene.pairs[2][1];
  ASSERT_REFUSED(pit_deep_copy_back(&scene.array, capacities, &deep, NULL), PIT_ERROR_OVERLAP,
                 "member pair: it shares a buffer");
  scene.records[2][3].pair = scene.pairs[2][3];
  ASSERT(memcmp((char *)&before, (char *)&scene, sizeof scene) == 0);

  ASSERT_OK(pit_deep_copy_back(&scene.array, capacities, &deep, NULL));
  const record *changed = &scene.records[0][2];
  ASSERT(changed->name == scene.names[0][2] && strcmp(changed->name, "1234567") == 0);
  ASSERT(changed->count == 4 && changed->samples[3] == 0 &&
         changed->motto == before.records[0][2].motto);
  check_deep(&deep, &scene.array);
  ASSERT_OK(pit_deep_free(&deep));
}

TEST_SPACES(a_clone_has_clear_room_and_contents_of_its_own) {
  scene scene;
  pit_deep deep, clone;
  begin_scene(&scene);
  ASSERT_OK(pit_deep_copy(&deep, space, &scene.array, members, MEMBERS, NULL));
  ASSERT_OK(pit_sync(NULL));
  change(&deep, "ab\0junk", scene.records[0][2].count);
  strcpy(scene.names[0][2], "ab");
  for (int shares_pair = 0; shares_pair < 2; shares_pair++) {
    ASSERT_OK(pit_deep_clone(&clone, PIT_HOST, &deep, NULL));
    check_deep(&clone, &scene.array);
    ASSERT(record_at(&clone, PIT_DIMS(0, 1)).pair != record_at(&clone, PIT_DIMS(0, 2)).pair);
    ASSERT_OK(pit_deep_free(&clone));
    record sharer = record_at(&deep, PIT_DIMS(0, 1));
    sharer.pair = record_at(&deep, PIT_DIMS(0, 2)).pair;
    write_bytes((record *)deep.structs.data + 1, space, &sharer, sizeof sharer);
    scene.records[0][1].pair = scene.pairs[0][2];
  }
  ASSERT_OK(pit_deep_free(&deep));
}

TEST_SPACES(what_a_kernel_broke_is_named) {
  scene scene;
  pit_deep deep, back = {0};
  begin_scene(&scene);
  ASSERT_OK(pit_deep_copy(&deep, space, &scene.array, members, MEMBERS, NULL));
  ASSERT_OK(pit_sync(NULL));
  change(&deep, "12345678", 1);
  ASSERT_REFUSED(pit_deep_clone(&back, PIT_HOST, &deep, NULL), PIT_ERROR_OVERFLOW,
                 "element (0, 2), member name");
  change(&deep, "1234567", 6);
  ASSERT_REFUSED(pit_deep_clone(&back, PIT_HOST, &deep, NULL), PIT_ERROR_OVERFLOW, "of 5, found 6");
  change(&deep, "1234567", -3);
  ASSERT_REFUSED(pit_deep_clone(&back, PIT_HOST, &deep, NULL), PIT_ERROR_RANGE, "found -3");
  write_bytes(deep.structs.data, space, &scene.records[0][0], sizeof(record));
  ASSERT_REFUSED(pit_deep_clone(&back, PIT_HOST, &deep, NULL), PIT_ERROR_RANGE,
                 "element (0, 0), member name: expected NULL or a pointer");
  ASSERT(!back.block.data);
  if (space == PIT_DEVICE)
    ASSERT_REFUSED(pit_deep_copy(&back, space, &deep.structs, members, MEMBERS, NULL),
                   PIT_ERROR_SPACE, "pit_deep_clone");
  pit_deep stale = deep;
  ASSERT_OK(pit_deep_free(&deep));
  ASSERT_REFUSED(pit_deep_clone(&back, PIT_HOST, &stale, NULL), PIT_ERROR_OWNERSHIP, "");
}

static pit_status copy_with(const scene *scene, pit_pointer_member first,
                            pit_pointer_member second) {
  pit_deep deep;
  return pit_deep_copy(&deep, PIT_HOST, &scene->array, (pit_pointer_member[]){first, second}, 2,
                       NULL);
}

TEST(bad_members_and_long_strings_are_refused) {
  scene scene;
  begin_scene(&scene);
  pit_pointer_member bad = members[0];
  ASSERT_REFUSED(copy_with(&scene, bad, bad), PIT_ERROR_OVERLAP, "the pointer of member name");
  bad.offset_bytes = offsetof(record, count);
  ASSERT_REFUSED(copy_with(&scene, bad, members[2]), PIT_ERROR_OVERLAP,
                 "the count of member samples");
  bad.offset_bytes = sizeof(record) - 4;
  ASSERT_REFUSED(copy_with(&scene, bad, members[1]), PIT_ERROR_RANGE,
                 "member name: expected a pointer within");
  bad = members[2];
  bad.capacity = INT64_MAX;
  ASSERT_REFUSED(copy_with(&scene, bad, members[1]), PIT_ERROR_OVERFLOW, "capacity");
  bad.capacity = (int64_t)1 << 42;
  ASSERT_REFUSED(copy_with(&scene, bad, members[1]), PIT_ERROR_OVERFLOW, "passes the limit");
  bad = members[2];
  bad.count_dtype = PIT_F32;
  ASSERT_REFUSED(copy_with(&scene, bad, members[1]), PIT_ERROR_DTYPE, "found f32");
  ASSERT_REFUSED(copy_with(&scene, (pit_pointer_member){0}, members[1]), PIT_ERROR_ARGUMENT,
                 "kind");
  scene.names[2][3][NAME_BYTES - 1] = 'x';
  ASSERT_REFUSED(
      copy_with(&scene, members[0], members[1]), PIT_ERROR_OVERFLOW,
      "element (2, 3), member name: expected a string and its NUL within the capacity of 8");
}

TEST(buffers_inside_the_copy_itself_are_refused) {
  scene scene;
  pit_deep deep;
  begin_scene(&scene);
  ASSERT_OK(pit_deep_copy(&deep, PIT_HOST, &scene.array, members, MEMBERS, NULL));
  ASSERT_OK(pit_deep_copy_back(&deep.structs, NULL, &deep, NULL));
  check_deep(&deep, &scene.array);
  scene.records[0][1].pair = record_at(&deep, PIT_DIMS(0, 2)).pair;
  ASSERT_REFUSED(pit_deep_copy_back(&scene.array, NULL, &deep, NULL), PIT_ERROR_OVERLAP,
                 "element (0, 1), member pair: expected a buffer outside");
  ASSERT_OK(pit_deep_free(&deep));
}

#ifdef PIT_DOUBLE
TEST(a_deep_copy_is_one_allocation_and_one_transfer) {
  scene scene;
  pit_deep deep;
  begin_scene(&scene);
  ASSERT_OK(pit_deep_copy(&deep, PIT_DEVICE, &scene.array, members, MEMBERS, NULL));
  ASSERT_EQ(double_calls("cudaMalloc"), 1);
  ASSERT_EQ(double_count().transfers, 1);
  ASSERT_OK(pit_deep_free(&deep));
  double_fail("cudaMemcpy", 0, 1);
  ASSERT_REFUSED(pit_deep_copy(&deep, PIT_DEVICE, &scene.array, members, MEMBERS, NULL),
                 PIT_ERROR_CUDA, "");
  ASSERT_EQ(double_count().live_bytes[DOUBLE_DEVICE], 0);
}
#endif

typedef struct {
  int64_t *numbers;
  int32_t count;
} series;

/* Enough structs for several threads. The first holds enough for several by itself. */
TEST_SPACES(thousands_of_structs_go_there_and_back) {
  enum { COUNT = 5000, LONGEST = 140000, STEP = 5 };
  static const pit_pointer_member member = PIT_COUNTED_MEMBER(series, numbers, count, 0);
  static int64_t pool[COUNT * STEP + LONGEST];
  static series list[COUNT];
  for (int i = 0; i < COUNT_OF(pool); i++) pool[i] = i;
  for (int i = 0; i < COUNT; i++) /* out of order, and with a whole share of empty ones */
    list[i] = (series){pool + (COUNT - i) * STEP, i == 0 ? LONGEST : i > 4000 ? 0 : i % STEP};
  pit_array structs;
  pit_deep deep, clone;
  ASSERT_OK(pit_wrap(&structs, list, PIT_HOST, PIT_OPAQUE(sizeof(series)), PIT_DIMS(COUNT), NULL));
  ASSERT_OK(pit_deep_copy(&deep, space, &structs, &member, 1, NULL));
  memset(pool, 0, sizeof pool);
  ASSERT_OK(pit_deep_clone(&clone, PIT_HOST, &deep, NULL));
  ASSERT_OK(pit_deep_copy_back(&structs, NULL, &deep, NULL));
  const series *cloned = clone.structs.data;
  int64_t wrong = 0;
  for (int i = 0; i < COUNT; i++)
    for (int item = 0; item < list[i].count; item++)
      wrong += list[i].numbers[item] != (COUNT - i) * STEP + item ||
               cloned[i].numbers[item] != list[i].numbers[item];
  ASSERT_EQ(wrong, 0);
  ASSERT_OK(pit_deep_free(&clone));
  ASSERT_OK(pit_deep_free(&deep));
  list[2500].count = -2;
  list[4500].count = -3;
  ASSERT_REFUSED(pit_deep_copy(&deep, space, &structs, &member, 1, NULL), PIT_ERROR_RANGE,
                 "found -2");
}

/* Their buffers follow each other, but for one pair that may lie in two threads' shares. */
TEST(a_shared_buffer_is_found_among_thousands) {
  enum { COUNT = 3000 };
  static const pit_pointer_member member = PIT_COUNTED_MEMBER(series, numbers, count, 0);
  static const int sharers[] = {1, 1023, 1024, 2048, COUNT - 1};
  static int64_t pool[COUNT];
  static series list[COUNT];
  pit_array structs;
  ASSERT_OK(pit_wrap(&structs, list, PIT_HOST, PIT_OPAQUE(sizeof(series)), PIT_DIMS(COUNT), NULL));
  for (int turn = 0; turn < COUNT_OF(sharers); turn++) {
    const int sharer = sharers[turn];
    pit_deep deep;
    for (int i = 0; i < COUNT; i++) list[i] = (series){pool + i, 1};
    ASSERT_OK(pit_deep_copy(&deep, PIT_HOST, &structs, &member, 1, NULL));
    ((series *)deep.structs.data)[sharer].numbers[0] = -1 - turn;
    list[sharer].numbers--;
    ASSERT_REFUSED(pit_deep_copy_back(&structs, NULL, &deep, NULL), PIT_ERROR_OVERLAP, "shares");
    list[sharer].numbers++;
    ASSERT_OK(pit_deep_copy_back(&structs, NULL, &deep, NULL));
    ASSERT_EQ(pool[sharer], -1 - turn);
    ASSERT_OK(pit_deep_free(&deep));
  }
}
