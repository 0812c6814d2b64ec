/* Packed transfers, graphs and textures in a build without CUDA. */
#include "device/graph.h"
#include "device/packed.h"
#include "device/texture.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */

/* Placing a block is what first finds that there is no GPU. */
static pit_status absent(void) { return pit_device_place(&(pit_block){0}); }

pit_status pit_device_upload_packed(const pit_packed_block *block, pit_stream stream) {
  return absent();
}
pit_status pit_device_download_packed(const pit_packed_block *block, pit_stream stream) {
  return absent();
}
pit_status pit_device_replay(pit_graph_body *body, const void *context, int64_t times, int device,
                             pit_stream stream) {
  return absent();
}
pit_status pit_device_make_texture(pit_block *block, const pit_texture_source *source,
                                   const pit_texture_options *options) {
  return absent();
}
pit_status pit_device_destroy_texture(const pit_block *block) { return absent(); }
pit_status pit_device_make_array(pit_block *block, const pit_texels *texels, bool layered) {
  return absent();
}
pit_status pit_device_destroy_array(const pit_block *block) { return absent(); }
pit_status pit_device_copy_slab(const pit_array_slab *slab, pit_stream stream) { return absent(); }

/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */
