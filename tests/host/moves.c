/* Every strategy, with every instruction set, against the naive copy. */
#include "host/host.h"
#include "instruction_sets.h"
#include "support/support.h"

#include <sys/mman.h>
#include <unistd.h>

static const char *const strategies[] = {"flat",    "layers",     "fill",
                                         "rows",    "interleave", "deinterleave",
                                         "columns", "transpose",  "gather"};

typedef struct {
  watched to, from;
  pit_array dst, src;
} copy_case;

static pit_array dense_view(watched *memory, pit_dtype dtype, pit_dims shape, pit_dims order) {
  int64_t strides[PIT_MAX_RANK], size_bytes = PIT_DTYPE_BYTES(dtype);
  for (int place = 0; place < shape.rank; place++) {
    strides[order.at[place]] = size_bytes;
    size_bytes *= shape.at[order.at[place]];
  }
  int64_t offset = one_in(2) ? 0 : random_between(1, 63);
  *memory = watch_new(PIT_HOST, offset + size_bytes);
  pit_array view;
  ASSERT_OK(pit_wrap(&view, memory->data + offset, PIT_HOST, dtype, shape, strides));
  return view;
}

static pit_array any_view(watched *memory, pit_dtype dtype, pit_dims shape, bool dense) {
  return dense ? dense_view(memory, dtype, shape, random_permutation(shape.rank))
               : random_view(memory, PIT_HOST, dtype, shape);
}

/* Like the ghost cells along the pitch. */
static pit_array ends_of_rows(watched *memory, pit_dtype dtype, pit_dims shape) {
  pit_dims whole = shape;
  whole.at[1] += one_in(2);
  whole.at[2] += 128 / PIT_DTYPE_BYTES(dtype);
  pit_array view = dense_view(memory, dtype, whole, PIT_DIMS(2, 1, 0));
  ASSERT_OK(pit_box(&view, &view, PIT_DIMS(0, 0, 0), shape));
  return view;
}

static pit_dims any_shape(int64_t max_count) {
  if (max_count >= 16 && one_in(5))
    return PIT_DIMS(random_between(1, 2), random_between(1, max_count / 10), random_between(2, 5));
  return random_shape((int)random_between(1, one_in(4) ? 9 : 3), max_count);
}

static copy_case new_case(int64_t max_bytes, bool converts) {
  static const int sizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 16, 3, 6, 12, 24, 48, 64, 100, 1100, 40000};
  int size_bytes = RANDOM_OF(sizes);
  pit_dtype to = PIT_OPAQUE(size_bytes), from = to;
  while (converts && (to == from || !naive_converts(to, from))) {
    to = RANDOM_OF(numeric_dtypes);
    from = RANDOM_OF(numeric_dtypes);
  }
  pit_dims shape = any_shape(pit_max(1, max_bytes / pit_max(1, PIT_DTYPE_BYTES(from))));
  bool dense = one_in(2);
  copy_case copy;
  if (size_bytes <= 16 && one_in(20)) {
    shape = PIT_DIMS(random_between(1, 2), random_between(10, 600), random_between(2, 4));
    copy.dst = ends_of_rows(&copy.to, to, shape);
    copy.src = ends_of_rows(&copy.from, from, shape);
    ASSERT_OK(pit_flip(&copy.src, &copy.src, 2));
  } else {
    copy.dst = any_view(&copy.to, to, shape, dense || one_in(3));
    copy.src = any_view(&copy.from, from, shape, dense || one_in(3));
  }
  bool broadcasts = one_in(8);
  for (int axis = 0; axis < shape.rank && broadcasts; axis++)
    if (!one_in(3)) copy.src.stride_bytes[axis] = 0;
  expect_copy(&copy.to, &copy.dst, &copy.from, &copy.src);
  return copy;
}

static void check_and_end(copy_case *copy) {
  ASSERT_AS_EXPECTED(&copy->to);
  ASSERT_AS_EXPECTED(&copy->from);
  watch_end(&copy->to);
  watch_end(&copy->from);
}

TEST_EACH(every_strategy_matches_the_reference, variant, 4 * INSTRUCTION_SETS) {
  bool streams = variant & 1, converts = variant & 2;
  int reached[COUNT_OF(strategies)] = {0};
  FOR_CASES (1000) {
    copy_case copy = new_case(one_in(6) ? 300 * PIT_KIB : 12 * PIT_KIB, converts);
    const char *strategy = copy_with(kernels_of(variant / 4), streams, &copy.dst, &copy.src);
    note("%s", strategy);
    for (int at = 0; at < COUNT_OF(strategies); at++)
      reached[at] += strcmp(strategy, strategies[at]) == 0;
    check_and_end(&copy);
  }
  for (int at = 0; at < COUNT_OF(strategies) && !cases_are_reduced(); at++)
    if (reached[at] == 0 && !(converts && strcmp(strategies[at], "layers") == 0))
      FAIL("no case reached %s", strategies[at]);
}

/* Short columns, and runs that are not words, are read and written in wider pieces. */
TEST_EACH(wide_accesses_stay_within_the_arrays, instruction_set, INSTRUCTION_SETS) {
  size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE), room_bytes = 128 * page_bytes;
  char *pages = mmap(NULL, room_bytes + page_bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  ASSERT(pages != MAP_FAILED);
  ASSERT_EQ(mprotect(pages + room_bytes, page_bytes, PROT_NONE), 0);
  FOR_CASES (600) {
    pit_dtype dtype = PIT_OPAQUE(one_in(2) ? random_between(1, 2) : random_between(3, 15));
    pit_dims shape = PIT_DIMS(random_between(2, 16), random_between(2, one_in(4) ? 1100 : 70));
    copy_case copy;
    copy.dst = dense_view(&copy.to, dtype, shape, PIT_DIMS(1, 0));
    copy.src = dense_view(&copy.from, dtype, shape, PIT_DIMS(0, 1));
    expect_copy(&copy.to, &copy.dst, &copy.from, &copy.src);
    size_t size_bytes = (size_t)(shape.at[0] * shape.at[1] * PIT_DTYPE_BYTES(dtype));
    copy.src.data = memcpy(pages + room_bytes - size_bytes, copy.src.data, size_bytes);
    note("%s", copy_with(kernels_of(instruction_set), one_in(4), &copy.dst, &copy.src));
    check_and_end(&copy);
  }
  munmap(pages, room_bytes + page_bytes);
}

static bool refuses_malloc;
static int mallocs_refused;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap chooses these names. */
__typeof__(malloc) __real_malloc, __wrap_malloc;

void *__wrap_malloc(size_t size_bytes) {
  if (!refuses_malloc) return __real_malloc(size_bytes);
  mallocs_refused++;
  return NULL;
}
/* NOLINTEND(bugprone-reserved-identifier) */

TEST_EACH(large_tiles_work_with_or_without_a_buffer, variant, 2 * INSTRUCTION_SETS) {
  static const int sizes[] = {1, 2, 3, 4, 8, 12, 48};
  bool without = variant & 1;
  for (int at = 0; at < COUNT_OF(sizes); at++) {
    int64_t rows = random_between(20, 900), columns = random_between(20, 900);
    pit_dims shape = PIT_DIMS(3 * PIT_MIB / (sizes[at] * rows * columns) + 1, rows, columns);
    pit_dims src_order = one_in(2) ? PIT_DIMS(1, 2, 0) : PIT_DIMS(1, 0, 2);
    copy_case copy;
    copy.dst = dense_view(&copy.to, PIT_OPAQUE(sizes[at]), shape, PIT_DIMS(2, 1, 0));
    copy.src = dense_view(&copy.from, PIT_OPAQUE(sizes[at]), shape, src_order);
    expect_copy(&copy.to, &copy.dst, &copy.from, &copy.src);
    refuses_malloc = without;
    copy_with(kernels_of(variant / 2), one_in(2), &copy.dst, &copy.src);
    refuses_malloc = false;
    check_and_end(&copy);
  }
  ASSERT_EQ(mallocs_refused > 0, without);
}

static pit_stores any_stores(void) { return (pit_stores)random_between(0, PIT_STORES_STREAMED); }

TEST(large_moves_are_shared_between_threads) {
  int shared = 0;
  FOR_CASES (40) {
    ASSERT_OK(pit_set_threads((int)random_between(2, 7)));
    copy_case copy = new_case(2 * PIT_MIB, one_in(4));
    pit_move move;
    ASSERT(pit_move_between(&move, &copy.dst, &copy.src));
    char text[200];
    pit_host_explain(text, sizeof text, &move);
    note("%s", text);
    shared += strstr(text, "threads") != NULL;
    pit_host_move(&move, any_stores());
    check_and_end(&copy);
  }
  ASSERT(shared > 0 || cases_are_reduced());
}

TEST(batches_mix_small_and_large_moves) {
  enum { MOST = 300 };
  static copy_case copies[MOST];
  static pit_move moves[MOST];
  ASSERT_OK(pit_set_threads(4));
  FOR_CASES (8) {
    int64_t count = one_in(4) ? random_between(0, 3) : MOST;
    for (int64_t at = 0; at < count; at++) {
      copies[at] = new_case(one_in(100) ? 2 * PIT_MIB : 8 * PIT_KIB, one_in(4));
      ASSERT(pit_move_between(&moves[at], &copies[at].dst, &copies[at].src));
    }
    pit_host_move_many(moves, count, any_stores());
    for (int64_t at = 0; at < count; at++) check_and_end(&copies[at]);
  }
}
