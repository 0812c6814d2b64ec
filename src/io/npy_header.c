#include "io/npy_header.h"

#include "io/file.h"

#include <ndpitch/npy.h>
#include <string.h>
#include <unistd.h>

/* The magic string, two bytes of version, then the header's length: little-endian, in two bytes
 * for version 1 and in four after that. */
static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = 6, LENGTH_AT = 8, SNIFFED_BYTES = 64, DATA_ALIGNMENT_BYTES = 64 };

static const struct {
  const char *start, *name;
} other_formats[] = {
    {"PK\x03\x04", "a zip archive such as .npz; unzip it to get its .npy files"},
    {"PK\x05\x06", "an empty zip archive such as .npz"},
    {"version https://git-lfs", "a Git LFS pointer; `git lfs pull` fetches the data"},
    {"\x1f\x8b", "gzip data; gunzip it first"},
    {"\x89HDF", "an HDF5 file"},
    {"\x80\x02", "a Python pickle"},
    {"\x80\x03", "a Python pickle"},
    {"\x80\x04", "a Python pickle"},
    {"\x80\x05", "a Python pickle"},
    {"\xef\xbf\xbdNUMPY", "one that was damaged by being read as text"},
};

/* `start` holds the first `size_bytes` of a file that is no .npy file, and then a zero. */
static const char *name_other_format(const unsigned char *start, int64_t size_bytes) {
  if (size_bytes == 0) return "an empty file";
  for (int i = 0; i < PIT_COUNT_OF(other_formats); i++)
    if (strncmp((const char *)start, other_formats[i].start, strlen(other_formats[i].start)) == 0)
      return other_formats[i].name;
  for (int i = 0; i < size_bytes; i++)
    if (start[i] < ' ' && (start[i] < '\t' || start[i] > '\r'))
      return "binary data without the magic string";
  return "a text file";
}

/* Reads the header's text into `file->text`, with room after it for its decoded strings. */
static pit_status read_text(pit_npy_file *file, pit_literal *text, int64_t file_bytes) {
  unsigned char start[SNIFFED_BYTES + 1] = {0};
  int64_t start_bytes = pit_min(file_bytes, SNIFFED_BYTES);
  PIT_TRY(pit_input_read(file->descriptor, start, start_bytes, 0));
  if (start_bytes == 0 || memcmp(start, magic, (size_t)pit_min(start_bytes, MAGIC_BYTES)) != 0)
    return pit_fail(PIT_ERROR_FORMAT, "expected a .npy file, found %s",
                    name_other_format(start, start_bytes));
  int major = start[MAGIC_BYTES], minor = start[MAGIC_BYTES + 1];
  if (file_bytes >= LENGTH_AT && (major < 1 || major > 3 || minor != 0))
    return pit_fail(PIT_ERROR_FORMAT, "expected format version 1.0, 2.0 or 3.0, found %d.%d", major,
                    minor);
  int text_at = LENGTH_AT + (major == 1 ? 2 : 4);
  int64_t text_bytes = 0;
  for (int i = text_at - 1; i >= LENGTH_AT; i--) text_bytes = text_bytes * 256 + start[i];
  file->data_offset_bytes = text_at + text_bytes;
  if (file->data_offset_bytes > file_bytes)
    return pit_fail(PIT_ERROR_FORMAT,
                    "truncated: expected a header of %" PRId64 " bytes, found %" PRId64,
                    file->data_offset_bytes, file_bytes);
  if (text_bytes > PIT_NPY_MAX_HEADER_BYTES)
    return pit_fail(PIT_ERROR_OVERFLOW, "expected a header of at most %d bytes, found %" PRId64,
                    PIT_NPY_MAX_HEADER_BYTES, text_bytes);
  file->text = malloc((size_t)(3 * text_bytes + 1));
  if (!file->text) return pit_fail(PIT_ERROR_MEMORY, "cannot allocate memory for the header");
  char *end = file->text + text_bytes;
  *text = (pit_literal){
      .begin = file->text, .at = file->text, .end = end, .latin1 = major < 3, .strings = end};
  return pit_input_read(file->descriptor, file->text, text_bytes, text_at);
}

enum { DESCR, FORTRAN_ORDER, SHAPE, KEY_COUNT };
static const char *const keys[KEY_COUNT] = {"descr", "fortran_order", "shape"};

static pit_status parse_entry(pit_npy_file *file, pit_literal *text, bool seen[KEY_COUNT]) {
  pit_literal before = *text;
  const char *name = "";
  PIT_TRY(pit_literal_string(text, &name));
  int key = 0;
  while (key < KEY_COUNT && strcmp(name, keys[key]) != 0) key++;
  if (key == KEY_COUNT || seen[key])
    return pit_literal_refuse(&before, "each of 'descr', 'fortran_order' and 'shape' once");
  seen[key] = true;
  PIT_TRY(pit_literal_expect(text, ":"));
  switch (key) {
  case DESCR: return pit_npy_type_parse(&file->type, text);
  case FORTRAN_ORDER: return pit_literal_bool(text, &file->fortran_order);
  default: return pit_literal_dims(text, &file->shape);
  }
}

static pit_status parse_dictionary(pit_npy_file *file, pit_literal *text) {
  bool seen[KEY_COUNT] = {false};
  PIT_TRY(pit_literal_expect(text, "{"));
  while (!pit_literal_take(text, "}")) {
    PIT_TRY(parse_entry(file, text, seen));
    PIT_TRY(pit_literal_comma(text, '}'));
  }
  pit_literal_peek(text);
  if (text->at != text->end) return pit_literal_refuse(text, "only spaces after the dictionary");
  for (int key = 0; key < KEY_COUNT; key++)
    if (!seen[key]) return pit_fail(PIT_ERROR_FORMAT, "malformed header: no '%s'", keys[key]);
  return PIT_OK;
}

pit_status pit_npy_open(pit_npy_file *file, const char *path) {
  *file = (pit_npy_file){.descriptor = -1};
  PIT_REQUIRE(path);
  int64_t file_bytes = 0;
  pit_literal text = {0};
  PIT_TRY(pit_input_open(&file->descriptor, &file_bytes, path));
  PIT_TRY(read_text(file, &text, file_bytes));
  PIT_TRY(parse_dictionary(file, &text));
  PIT_TRY(pit_check_shape(&file->shape, pit_npy_type_stored(&file->type)));
  /* More may follow: NumPy lets several arrays share a file, and reads the first. */
  int64_t data_bytes = pit_shape_count(&file->shape) * file->type.item_bytes;
  if (data_bytes > file_bytes - file->data_offset_bytes)
    return pit_fail(PIT_ERROR_FORMAT,
                    "truncated: expected %" PRId64 " bytes of data for its shape, found %" PRId64,
                    data_bytes, file_bytes - file->data_offset_bytes);
  return PIT_OK;
}

void pit_npy_close(pit_npy_file *file) {
  if (file->descriptor >= 0) close(file->descriptor);
  pit_npy_type_release(&file->type);
  free(file->text);
}

int64_t pit_npy_format_header(char header[PIT_NPY_WRITTEN_HEADER_BYTES], pit_dtype dtype,
                              const pit_dims *shape) {
  const int text_at = LENGTH_AT + 2;
  char descr[PIT_NPY_DESCR_BYTES];
  pit_npy_descr(descr, dtype);
  char *at = header + text_at, *limit = header + PIT_NPY_WRITTEN_HEADER_BYTES;
  at += snprintf(at, (size_t)(limit - at), "{'descr': '%s', 'fortran_order': False, 'shape': (",
                 descr);
  for (int axis = 0; axis < shape->rank; axis++)
    at += snprintf(at, (size_t)(limit - at), "%s%" PRId64, axis ? ", " : "", shape->at[axis]);
  at += snprintf(at, (size_t)(limit - at), "%s), }", shape->rank == 1 ? "," : "");

  int64_t size_bytes = pit_round_up(at - header + 1, DATA_ALIGNMENT_BYTES);
  memset(at, ' ', (size_t)(header + size_bytes - at));
  header[size_bytes - 1] = '\n';
  memcpy(header, magic, MAGIC_BYTES);
  header[MAGIC_BYTES] = 1;
  header[MAGIC_BYTES + 1] = 0;
  header[LENGTH_AT] = (char)((size_bytes - text_at) % 256);
  header[LENGTH_AT + 1] = (char)((size_bytes - text_at) / 256);
  return size_bytes;
}
