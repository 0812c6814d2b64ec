/* What only real kernels can show: symbols, tables that a graph turns, and sampled texels. */
#include "capture.h"
#include "kernels.h"

#include <math.h>

TEST(constant_memory_is_an_array_like_any_other) {
  pit_stream stream = new_stream();
  pit_array weights, transposed, values = iota(PIT_DEVICE, PIT_F64, PIT_DIMS(4, 3), NULL);
  pit_array seen = iota(PIT_DEVICE, PIT_F32, PIT_DIMS(12), NULL);
  ASSERT_REFUSED(wrap_weights(&weights, PIT_DIMS(13)), PIT_ERROR_SHAPE, "48 bytes, found 52");
  ASSERT_REFUSED(wrap_host_variable(&weights), PIT_ERROR_CUDA, "__constant__");
  ASSERT_CUDA(cudaPeekAtLastError());
  ASSERT_OK(wrap_weights(&weights, PIT_DIMS(3, 4)));
  ASSERT_OK(pit_permute(&transposed, &values, PIT_DIMS(1, 0)));
  launch_read_weights(seen.data, stream); /* Fills the constant cache with the old values. */
  ASSERT_OK(pit_copy(&weights, &transposed, stream));
  launch_read_weights(seen.data, stream);
  end_stream(stream);
  for (int y = 0; y < 3; y++)
    for (int x = 0; x < 4; x++) ASSERT(value_at(&seen, PIT_DIMS(4 * y + x)) == 3 * x + y);
  ASSERT_OK(pit_free(&values));
  ASSERT_OK(pit_free(&seen));
}

TEST(views_are_published_in_order_and_in_graphs) {
  pit_stream stream = new_stream();
  pit_array counters[2];
  for (int i = 0; i < 2; i++) counters[i] = iota(PIT_DEVICE, PIT_U32, PIT_DIMS(1), NULL);
  for (int captures = 0; captures < 2; captures++) {
    if (captures) begin_capture(stream);
    for (int turn = 0; turn < 3; turn++) {
      ASSERT_OK(publish_counter(&counters[turn % 2], stream));
      launch_count(stream);
    }
    if (captures) replay_capture(stream, 99);
  }
  end_stream(stream);
  for (int i = 0; i < 2; i++) {
    ASSERT_EQ(value_at(&counters[i], PIT_DIMS(0)), 200 - 100 * i);
    ASSERT_OK(pit_free(&counters[i]));
  }
}

TEST_EACH(a_graph_of_one_step_replays_as_many_steps, kind, 3) {
  pit_stream stream = new_stream();
  pit_levels levels;
  const pit_u32_1d *views;
  const uint32_t one = 1;
  ASSERT_OK(pit_levels_alloc(&levels, 3, PIT_PINNED + kind, PIT_U32, PIT_DIMS(1), NULL));
  ASSERT_OK(pit_fill(&levels.level[PIT_NOW], PIT_U32, &one, stream));
  ASSERT_OK(PIT_LEVELS_TABLE(&views, &levels, stream));
  begin_capture(stream);
  launch_fibonacci(views, stream);
  ASSERT_OK(pit_levels_swap(&levels, stream));
  replay_capture(stream, 29);
  pit_array now;
  ASSERT_OK(pit_levels_find(&now, &levels, PIT_NOW, stream));
  ASSERT_EQ(value_at(&now, PIT_DIMS(0)), 832040);
  ASSERT_OK(pit_levels_free(&levels));
  end_stream(stream);
}

/* Channel c of texel (y, x) is 32 y + 4 x + c, of 255. */
static void check_sample(const pit_array *image, pit_texture_options options, float x, float y,
                         double expected) {
  pit_array seen = iota(PIT_DEVICE, PIT_F32, PIT_DIMS(4), NULL);
  pit_texture texture;
  options.unit_values = 1;
  ASSERT_OK(pit_texture_over(&texture, image, &options));
  launch_sample(seen.data, texture.object, x, y);
  ASSERT_OK(pit_texture_free(&texture));
  note("sampling at x %g, y %g", x, y);
  ASSERT(fabs(255 * value_at(&seen, PIT_DIMS(3)) - expected) < 0.01);
  ASSERT_OK(pit_free(&seen));
}

TEST_EACH(textures_read_channels_and_edges_as_asked, kind, 3) {
  pit_array values = iota(PIT_HOST, PIT_U8, PIT_DIMS(4, 8, 4), NULL), texels, image, row;
  ASSERT_OK(pit_alloc(&texels, PIT_PINNED + kind, PIT_OPAQUE(4), PIT_DIMS(4, 8),
                      &(pit_alloc_options){.alignment_bytes = 512}));
  ASSERT_OK(pit_reinterpret(&image, &texels, PIT_U8));
  ASSERT_OK(pit_copy(&image, &values, NULL));
  check_sample(&image, (pit_texture_options){0}, 5.5f, 2.5f, 87);
  check_sample(&image, (pit_texture_options){0}, 20, -3, 31);
  check_sample(&image, (pit_texture_options){.edge = PIT_EDGE_ZERO}, 20, 1, 0);
  check_sample(&image, (pit_texture_options){.interpolate = 1}, 1, 1, 21);
  check_sample(&image, (pit_texture_options){.unit_coordinates = 1, .edge = PIT_EDGE_REPEAT}, 1.2f,
               0.1f, 7);
  check_sample(&image, (pit_texture_options){.unit_coordinates = 1, .edge = PIT_EDGE_MIRROR}, 1.2f,
               0.1f, 27);
  ASSERT_OK(pit_box(&row, &image, PIT_DIMS(1, 0, 0), PIT_DIMS(2, 3, 4)));
  check_sample(&row, (pit_texture_options){0}, 7, 0, 43);
  ASSERT_OK(pit_free(&texels));
  ASSERT_OK(pit_free(&values));
}
