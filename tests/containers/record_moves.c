#include "kernel.h"
#include "plan/limits.h"
#include "plan/records.h"
#include "tables.h"

/* Sometimes so low that small tables take several pieces and launches. */
static void choose_limits(bool usual) {
  static pit_limit_table kept;
  if (kept.launch_slots == 0) kept = pit_limits;
  pit_limits = kept;
  if (usual) return;
  if (one_in(3)) pit_limits.scratch_piece_bytes = random_between(4000, 20000);
  if (one_in(6)) pit_limits.launch_slots = 1024;
  pit_limits.bundled_records = 0;
  if (one_in(2)) pit_limits.tile_bytes = 1000;
  if (!one_in(4)) pit_limits.inverted_bytes = 0;
}

#define FOR_SCENES(usual_count)                                                                    \
  for (bool left = true; left; left = false, choose_limits(true))                                  \
    FOR_CASES (usual_count)                                                                        \
      if (choose_limits(false), true)

static pit_dims shape_for(const pit_record_type *type) {
  if (one_in(20)) return PIT_DIMS(2, 0, 3);
  int64_t most = 40000 / type->size_bytes + 40;
  return one_in(2) ? PIT_DIMS(random_between(1, most))
                   : random_shape((int)random_between(0, 3), most);
}

static model random_model(pit_space space, const pit_record_type *type) {
  return new_model(space, type, random_layout(), shape_for(type));
}

static pit_space partner_of(pit_space space) { return one_in(2) ? space : random_space(); }

TEST_SPACES(a_million_padded_records_pass_through_every_layout) {
  static const pit_record_layout layouts[] = {PIT_SOA, PIT_AOSOA(32), PIT_AOS};
  model chain = new_model(space, &padded_type, PIT_AOS, PIT_DIMS(1000003));
  for (int step = 0; step < COUNT_OF(layouts); step++) {
    pit_records next;
    ASSERT_OK(pit_records_alloc(&next, space, &padded_type, layouts[step], chain.table.shape));
    ASSERT_OK(pit_records_copy(&next, &chain.table, NULL));
    ASSERT_OK(pit_records_free(&chain.table));
    chain.table = next;
    assert_as_modelled(&chain);
  }
  end_model(&chain);
}

TEST_SPACES(whole_tables_convert) {
  FOR_SCENES(100) {
    const pit_record_type *type = random_type();
    model src = random_model(partner_of(space), type);
    model dst = new_model(space, type, random_layout(), src.table.shape);
    ASSERT_OK(pit_records_copy(&dst.table, &src.table, NULL));
    for (int64_t i = 0; i < src.table.count; i++) expect_record(&dst, i, src.structs, i);
    check_and_end(&dst, &src);
  }
}

TEST_SPACES(ranges_copy_even_within_a_table) {
  FOR_SCENES(150) {
    const pit_record_type *type = random_type();
    model dst = random_model(space, type), other = random_model(partner_of(space), type);
    const model *src = one_in(3) ? &dst : &other;
    int64_t most = dst.table.count < src->table.count ? dst.table.count : src->table.count;
    int64_t count = random_between(0, most), to = random_between(0, dst.table.count - count);
    int64_t from = random_between(0, src->table.count - count);
    ASSERT_OK(pit_records_copy_range(&dst.table, to, &src->table, from, count, NULL));
    char *before = snapshot(src);
    for (int64_t i = 0; i < count; i++) expect_record(&dst, to + i, before, from + i);
    free(before);
    check_and_end(&dst, &other);
  }
}

TEST_SPACES(any_view_of_structs_is_written_and_read) {
  FOR_SCENES(150) {
    const pit_record_type *type = random_type();
    pit_dims shape = shape_for(type);
    int64_t start = random_between(0, 70), number = start;
    model records = new_model(space, type, random_layout(),
                              PIT_DIMS(start + naive_count(shape) + random_between(0, 40)));
    watched memory;
    pit_array structs =
        random_view(&memory, partner_of(space), PIT_OPAQUE(type->size_bytes), shape);
    pit_array expected = expected_view(&memory, &structs);
    bool writes = one_in(2);
    ASSERT_OK(writes ? pit_records_write(&records.table, start, &structs, NULL)
                     : pit_records_read(&structs, &records.table, start, NULL));
    FOR_INDICES (index, shape) {
      char *inside = struct_at(&records, number++), *outside = naive_address(&expected, &index);
      copy_fields(writes ? inside : outside, writes ? outside : inside, type);
    }
    check_and_end(&records, NULL);
    ASSERT_AS_EXPECTED(&memory);
    watch_end(&memory);
  }
}

TEST_SPACES(a_table_is_read_into_its_own_memory) {
  model records = new_model(space, &padded_type, PIT_AOS, PIT_DIMS(100));
  pit_array backwards;
  ASSERT_OK(pit_flip(&backwards, &records.table.memory, 0));
  ASSERT_OK(pit_records_read(&backwards, &records.table, 0, NULL));
  char *before = snapshot(&records);
  for (int i = 0; i < 100; i++) expect_record(&records, i, before, 99 - i);
  free(before);
  check_and_end(&records, NULL);
}

/* A random view that holds `numbers` in C order. */
static pit_array index_view(watched *memory, pit_dims shape, const int64_t *numbers) {
  static const pit_dtype dtypes[] = {PIT_I32, PIT_U32, PIT_I64, PIT_U64};
  pit_array indices = random_view(memory, random_space(), RANDOM_OF(dtypes), shape);
  pit_array expected = expected_view(memory, &indices);
  FOR_INDICES (index, shape)
    naive_convert(naive_address(&expected, &index), indices.dtype, numbers++, PIT_I64);
  store_expected(memory);
  return indices;
}

/* The numbers below `count`, shuffled within each `reach` of them. The caller frees them. */
static int64_t *shuffled(int64_t count, int64_t reach) {
  int64_t *numbers = calloc((size_t)count + 1, sizeof *numbers);
  ASSERT(numbers);
  for (int64_t i = 0; i < count; i++) {
    const int64_t other = random_between(i - i % reach, i);
    numbers[i] = numbers[other];
    numbers[other] = i;
  }
  return numbers;
}

/* `count` numbers below `limit`; a shuffle if they must be distinct. The caller frees them. */
static int64_t *random_numbers(int64_t count, int64_t limit, bool distinct) {
  if (distinct) return shuffled(limit, limit);
  int64_t *numbers = calloc((size_t)count + 1, sizeof *numbers);
  ASSERT(numbers);
  for (int64_t i = 0; i < count; i++) numbers[i] = random_between(0, limit - 1);
  return numbers;
}

/* Scatters `src` into all of `dst`, by a shuffle within each `reach` records. */
static void permute(const model *dst, const model *src, int64_t reach) {
  const int64_t count = src->table.count;
  int64_t *numbers = shuffled(count, reach);
  watched memory;
  pit_array indices = index_view(&memory, src->table.shape, numbers);
  ASSERT_OK(pit_records_scatter(&dst->table, &src->table, &indices, NULL));
  char *before = snapshot(src);
  for (int64_t i = 0; i < count; i++) expect_record(dst, numbers[i], before, i);
  ASSERT_OK(pit_sync(NULL));
  assert_as_modelled(dst);
  free(before);
  free(numbers);
  watch_end(&memory);
}

TEST_SPACES(whole_tables_are_permuted_near_and_far) {
  FOR_SCENES(30) {
    const pit_record_type *type = random_type();
    const int64_t half = random_between(800, 1600);
    model src = new_model(space, type, random_layout(), PIT_DIMS(2, half));
    model dst = new_model(partner_of(space), type, random_layout(), PIT_DIMS(2 * half));
    permute(one_in(3) ? &src : &dst, &src, one_in(3) ? 50 : 2 * half);
    check_and_end(&src, &dst);
  }
}

TEST_SPACES(more_columns_than_a_list_takes_are_scattered) {
  enum { FIELDS = 21 };
  pit_field fields[FIELDS];
  char names[FIELDS][16];
  for (int i = 0; i < FIELDS; i++) {
    snprintf(names[i], sizeof names[i], "f%d", i);
    fields[i] = (pit_field){.name = names[i], .offset_bytes = 2L * i, .dtype = PIT_I16};
  }
  const pit_record_type type = {fields, FIELDS, 2L * FIELDS, 0};
  model src = new_model(space, &type, PIT_SOA, PIT_DIMS(3001));
  model dst = new_model(space, &type, PIT_AOSOA(16), PIT_DIMS(3001));
  permute(&dst, &src, 200);
  check_and_end(&src, &dst);
}

TEST_SPACES(records_are_gathered_and_scattered) {
  FOR_SCENES(120) {
    const pit_record_type *type = random_type();
    model walked = random_model(space, type);
    int64_t count = walked.table.count;
    model other = new_model(partner_of(space), type, random_layout(),
                            PIT_DIMS(count + random_between(1, 50)));
    const model *picked = one_in(3) ? &walked : &other;
    bool scatters = one_in(2);
    int64_t *numbers = random_numbers(count, picked->table.count, scatters);
    watched memory;
    pit_array indices = index_view(&memory, walked.table.shape, numbers);
    ASSERT_OK(scatters ? pit_records_scatter(&picked->table, &walked.table, &indices, NULL)
                       : pit_records_gather(&walked.table, &picked->table, &indices, NULL));
    char *before = snapshot(scatters ? &walked : picked);
    for (int64_t i = 0; i < count; i++)
      expect_record(scatters ? picked : &walked, scatters ? numbers[i] : i, before,
                    scatters ? i : numbers[i]);
    free(before);
    free(numbers);
    check_and_end(&walked, &other);
    watch_end(&memory);
  }
}

TEST_SPACES(a_bad_index_changes_nothing) {
  enum { COUNT = 70000 };
  model dst = new_model(space, &padded_type, PIT_SOA, PIT_DIMS(COUNT));
  model src = new_model(space, &padded_type, PIT_AOS, PIT_DIMS(COUNT));
  int64_t *numbers = random_numbers(COUNT, COUNT, true);
  pit_array indices;
  ASSERT_OK(pit_wrap(&indices, numbers, PIT_HOST, PIT_I64, PIT_DIMS(COUNT), NULL));
  numbers[3] = numbers[COUNT - 2] = COUNT - 1;
  ASSERT_REFUSED(pit_records_scatter(&dst.table, &src.table, &indices, NULL), PIT_ERROR_OVERLAP,
                 "found 69999 more than once");
  numbers[COUNT - 1] = COUNT;
  ASSERT_REFUSED(pit_records_gather(&dst.table, &src.table, &indices, NULL), PIT_ERROR_RANGE,
                 "index 69999: expected a record in [0, 70000), found 70000");
  numbers[9] = ((int64_t)1 << 32) + 1;
  ASSERT_REFUSED(pit_records_gather(&dst.table, &src.table, &indices, NULL), PIT_ERROR_RANGE,
                 "index 9: expected a record in [0, 70000), found 4294967297");
  numbers[5] = -1;
  ASSERT_REFUSED(pit_records_scatter(&dst.table, &src.table, &indices, NULL), PIT_ERROR_RANGE,
                 "index 5: expected a record in [0, 70000), found -1");
  indices.dtype = PIT_F64;
  ASSERT_REFUSED(pit_records_gather(&dst.table, &src.table, &indices, NULL), PIT_ERROR_DTYPE,
                 "f64");
  ASSERT_OK(pit_wrap(&indices, numbers, PIT_HOST, PIT_I64, PIT_DIMS(4), NULL));
  ASSERT_REFUSED(pit_records_gather(&dst.table, &src.table, &indices, NULL), PIT_ERROR_SHAPE,
                 "expected extent 70000, found 4");
  free(numbers);
  check_and_end(&dst, &src);
}

TEST_SPACES(a_bad_index_moves_no_long_field) {
  const pit_record_type *type = type_of(1, 0, (int64_t[]){301}, (int64_t[]){0});
  model dst = new_model(space, type, PIT_SOA, PIT_DIMS(3));
  model src = new_model(space, type, PIT_SOA, PIT_DIMS(3));
  watched memory;
  pit_array indices = index_view(&memory, dst.table.shape, (int64_t[]){2, 1, 3});
  ASSERT_REFUSED(pit_records_gather(&dst.table, &src.table, &indices, NULL), PIT_ERROR_RANGE,
                 "found 3");
  check_and_end(&dst, &src);
  watch_end(&memory);
}

TEST_SPACES(resizing_keeps_records_and_adds_zeros) {
  FOR_SCENES(20) {
    const pit_record_type *type = random_type();
    model records = new_model(space, type, random_layout(),
                              PIT_DIMS(random_between(0, 50), random_between(1, 3)));
    for (int step = 0; step < 5; step++) {
      int64_t old = records.table.count, extent = records.table.shape.at[0];
      extent = one_in(4) ? random_between(0, extent) : extent + random_between(0, 30);
      ASSERT_OK(pit_records_resize(&records.table, extent, NULL));
      ASSERT_OK(pit_sync(NULL));
      ASSERT_EQ(records.table.count, extent * records.table.shape.at[1]);
      char *structs = calloc((size_t)records.table.count + 1, (size_t)type->size_bytes);
      ASSERT(structs);
      int64_t kept = old < records.table.count ? old : records.table.count;
      memcpy(structs, records.structs, (size_t)(kept * type->size_bytes));
      free(records.structs);
      records.structs = structs;
      assert_as_modelled(&records);
    }
    check_and_end(&records, NULL);
  }
}

TEST_EACH(resizing_within_the_block_ends_old_copies_and_views, grows, 2) {
  pit_records table;
  pit_array mass;
  ASSERT_OK(pit_records_alloc(&table, PIT_HOST, &padded_type, PIT_SOA, PIT_DIMS(100)));
  ASSERT_OK(pit_records_field(&mass, &table, "mass"));
  pit_records old = table;
  ASSERT_OK(pit_records_resize(&table, grows ? 101 : 99, NULL));
  ASSERT(table.memory.data == old.memory.data);
  ASSERT_REFUSED(pit_fill(&mass, PIT_F64, &(double){1}, NULL), PIT_ERROR_OWNERSHIP, "");
  ASSERT_REFUSED(pit_records_field(&mass, &old, "mass"), PIT_ERROR_OWNERSHIP, "");
  ASSERT_REFUSED(pit_records_free(&old), PIT_ERROR_OWNERSHIP, "");
  ASSERT_OK(pit_records_free(&table));
}

TEST_SPACES(chunks_of_structs_go_up_and_down) {
  FOR_SCENES(30) {
    const pit_record_type *type = random_type();
    int64_t width = random_between(0, 3), rows = random_between(1, 60);
    model records =
        new_model(space, type, random_layout(), PIT_DIMS(random_between(0, 150), width));
    pit_chunks_options options = {.batch_bytes = random_between(0, 4000)};
    pit_chunks *chunks;
    random_bytes(records.structs, records.table.count * type->size_bytes);
    ASSERT_OK(pit_records_uploader_create(&chunks, &records.table, rows, &options, NULL));
    for (pit_host_chunk chunk; pit_chunks_next(chunks, &chunk);)
      for (int64_t i = 0; i < chunk.count * width; i++)
        copy_fields((char *)chunk.array.data + i * type->size_bytes,
                    struct_at(&records, chunk.start * width + i), type);
    ASSERT_OK(pit_chunks_finish(chunks));
    pit_chunks_destroy(chunks);
    assert_as_modelled(&records);

    memset(records.structs, 0, (size_t)(records.table.count * type->size_bytes));
    ASSERT_OK(pit_records_downloader_create(&chunks, &records.table, rows, &options, NULL));
    for (pit_host_chunk chunk; pit_chunks_next(chunks, &chunk);)
      for (int64_t i = 0; i < chunk.count * width; i++)
        expect_record(&records, chunk.start * width + i, chunk.array.data, i);
    ASSERT_OK(pit_chunks_finish(chunks));
    pit_chunks_destroy(chunks);
    check_and_end(&records, NULL);
  }
}

#ifdef TEST_CUDA
TEST(a_conversion_is_captured_and_a_gather_is_refused) {
  model dst = new_model(PIT_DEVICE, &padded_type, PIT_SOA, PIT_DIMS(333));
  model src = new_model(PIT_DEVICE, &padded_type, PIT_AOS, PIT_DIMS(333));
  model host = new_model(PIT_HOST, &padded_type, PIT_AOS, PIT_DIMS(333));
  pit_array indices = iota(PIT_DEVICE, PIT_I32, PIT_DIMS(333), NULL);
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  ASSERT_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  ASSERT_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  ASSERT_REFUSED(pit_records_gather(&dst.table, &src.table, &indices, stream), PIT_ERROR_CAPTURE,
                 "");
  ASSERT_REFUSED(pit_records_copy(&host.table, &dst.table, stream), PIT_ERROR_CAPTURE, "");
  ASSERT_REFUSED(pit_records_resize(&dst.table, 9999, stream), PIT_ERROR_CAPTURE, "");
  ASSERT_OK(pit_records_copy(&dst.table, &src.table, stream));
  ASSERT_CUDA(cudaStreamEndCapture(stream, &graph));
  assert_as_modelled(&dst);
  ASSERT_CUDA(cudaGraphInstantiateWithFlags(&replay, graph, 0));
  ASSERT_CUDA(cudaGraphLaunch(replay, stream));
  ASSERT_OK(pit_sync(stream));
  for (int i = 0; i < 333; i++) expect_record(&dst, i, src.structs, i);
  ASSERT_CUDA(cudaGraphExecDestroy(replay));
  ASSERT_CUDA(cudaGraphDestroy(graph));
  ASSERT_CUDA(cudaStreamDestroy(stream));
  ASSERT_OK(pit_free(&indices));
  check_and_end(&dst, &src);
  check_and_end(&host, NULL);
}
#endif

#ifdef PIT_DOUBLE
TEST(only_far_scatters_into_columns_become_gathers) {
  enum { COUNT = 7001 };
  model src = new_model(PIT_DEVICE, &padded_type, PIT_SOA, PIT_DIMS(COUNT));
  model columns = new_model(PIT_DEVICE, &padded_type, PIT_SOA, PIT_DIMS(COUNT));
  model longer = new_model(PIT_DEVICE, &padded_type, PIT_SOA, PIT_DIMS(COUNT + 1));
  model structs = new_model(PIT_DEVICE, &padded_type, PIT_AOS, PIT_DIMS(COUNT));
  permute(&columns, &src, 3000); /* too small */
  pit_limits.inverted_bytes = 0;
  permute(&columns, &src, 300);
  permute(&longer, &src, 3000);
  permute(&structs, &src, 3000);
  ASSERT_EQ(double_kernel_launches(PIT_KERNEL_INVERT_INDICES), 0);
  permute(&columns, &src, 3000);
  permute(&columns, &columns, COUNT);
  ASSERT_EQ(double_kernel_launches(PIT_KERNEL_INVERT_INDICES), 2);
  check_and_end(&src, &columns);
  check_and_end(&longer, &structs);
}

static pit_status note_kernel(void *kernel, const pit_launch *launch) {
  *(pit_kernel *)kernel = launch->kernel;
  return PIT_OK;
}

/* Only planned: the table has 4 GiB, and so 2^32 places for its field of one byte. */
TEST_EACH(lists_take_no_table_past_their_offsets, is_past, 2) {
  const int64_t count = (1 << 28) + is_past;
  const int32_t index = 0;
  pit_record_move move = {.dst = pit_record_side_of(NULL, 32, PIT_SOA, 0),
                          .src = pit_record_side_of(NULL, count, PIT_AOS, 0),
                          .count = 1,
                          .type = &padded_type};
  move.src.indices = (pit_index_list){(const char *)&index, sizeof index, false, count};
  pit_kernel kernel = PIT_NO_KERNEL;
  ASSERT_OK(pit_plan_records(&move, (pit_launch_sink){note_kernel, &kernel}));
  ASSERT_EQ(kernel, is_past ? PIT_KERNEL_RECORDS : PIT_KERNEL_GATHER_RECORDS);
}

TEST(far_scatters_from_other_memory_are_not_inverted) {
  pit_limits.inverted_bytes = 0;
  model dst = new_model(PIT_DEVICE, &padded_type, PIT_SOA, PIT_DIMS(3001));
  static const pit_space spaces[] = {PIT_HOST, PIT_PINNED, PIT_DEVICE};
  for (int i = 0; i < COUNT_OF(spaces); i++) {
    ASSERT_CUDA(cudaSetDevice(spaces[i] == PIT_DEVICE));
    model src = new_model(spaces[i], &padded_type, PIT_SOA, PIT_DIMS(3001));
    ASSERT_CUDA(cudaSetDevice(0));
    permute(&dst, &src, 3001);
    end_model(&src);
  }
  ASSERT_EQ(double_kernel_launches(PIT_KERNEL_INVERT_INDICES), 0);
  end_model(&dst);
}

TEST(without_memory_nothing_changes) {
  model records = new_model(PIT_DEVICE, &padded_type, PIT_AOSOA(8), PIT_DIMS(100));
  pit_array indices = iota(PIT_DEVICE, PIT_I32, PIT_DIMS(100), NULL);
  double_fail("cudaMalloc", 1, 99);
  ASSERT_REFUSED(pit_records_gather(&records.table, &records.table, &indices, NULL),
                 PIT_ERROR_MEMORY, "scratch");
  ASSERT_REFUSED(pit_records_resize(&records.table, 120, NULL), PIT_ERROR_MEMORY, "");
  double_stop_failing();
  ASSERT_EQ(records.table.count, 100);
  ASSERT_OK(pit_free(&indices));
  check_and_end(&records, NULL);
  ASSERT_EQ(double_count().live_bytes[DOUBLE_POOLED] + double_count().live_bytes[DOUBLE_DEVICE], 0);
}

TEST(records_pass_between_two_gpus) {
  double_settings.device_count = 2;
  FOR_SCENES(30) {
    const pit_record_type *type = random_type();
    model src = random_model(PIT_DEVICE, type);
    ASSERT_CUDA(cudaSetDevice(1 - src.table.memory.device));
    model dst = new_model(PIT_DEVICE, type, random_layout(), src.table.shape);
    ASSERT_OK(pit_records_copy(&dst.table, &src.table, NULL));
    for (int64_t i = 0; i < src.table.count; i++) expect_record(&dst, i, src.structs, i);
    check_and_end(&dst, &src);
  }
}
#endif
