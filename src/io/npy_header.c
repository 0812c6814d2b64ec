#include "io/npy_header.h"

#include "plan/record_move.h"

#include <iconv.h>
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
  for (int i = 0; i < pit_min(size_bytes, SNIFFED_BYTES); i++)
    if (start[i] < ' ' && (start[i] < '\t' || start[i] > '\r'))
      return "binary data without the magic string";
  return "a text file";
}

static pit_status no_memory(void) {
  return pit_fail(PIT_ERROR_MEMORY, "cannot allocate memory for the header");
}

static pit_status refuse_header_size(int64_t text_bytes) {
  return pit_fail(PIT_ERROR_OVERFLOW, "expected a header of at most %d bytes, found %" PRId64,
                  PIT_NPY_MAX_HEADER_BYTES, text_bytes);
}

/* Reads the header's text into `file->text`, with room after it for its decoded strings. */
static pit_status read_text(pit_npy_file *file, pit_literal *text, int64_t file_bytes) {
  unsigned char *start = file->start;
  int64_t start_bytes = pit_min(file_bytes, PIT_NPY_START_BYTES);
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
  if (text_bytes > PIT_NPY_MAX_HEADER_BYTES) return refuse_header_size(text_bytes);
  file->text = malloc((size_t)(3 * text_bytes + 1));
  if (!file->text) return no_memory();
  char *end = file->text + text_bytes;
  *text = (pit_literal){
      .begin = file->text, .at = file->text, .end = end, .latin1 = major < 3, .strings = end};
  int64_t known_bytes = pit_min(text_bytes, start_bytes - text_at);
  memcpy(file->text, start + text_at, (size_t)known_bytes);
  return pit_input_read(file->descriptor, file->text + known_bytes, text_bytes - known_bytes,
                        text_at + known_bytes);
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

static void print_tuple(FILE *text, const pit_dims *shape) {
  fputc('(', text);
  for (int axis = 0; axis < shape->rank; axis++)
    fprintf(text, "%s%" PRId64, axis ? ", " : "", shape->at[axis]);
  fputs(shape->rank == 1 ? ",)" : ")", text);
}

static void print_dtype(FILE *text, pit_dtype dtype) {
  char descr[PIT_NPY_DESCR_BYTES];
  pit_npy_descr(descr, dtype);
  fprintf(text, "'%s'", descr);
}

static void print_field(FILE *text, const pit_field *field) {
  fputs("('", text);
  for (const unsigned char *at = (const unsigned char *)field->name; *at; at++)
    fprintf(text, *at < ' ' || *at == '\'' || *at == '\\' ? "\\x%02x" : "%c", *at);
  fputs("', ", text);
  print_dtype(text, field->dtype);
  if (field->shape.rank > 0) {
    fputs(", ", text);
    print_tuple(text, &field->shape);
  }
  fputs("), ", text);
}

static void print_gap(FILE *text, int64_t size_bytes) {
  if (size_bytes > 0) print_field(text, &(pit_field){.name = "", .dtype = PIT_OPAQUE(size_bytes)});
}

static void print_record(FILE *text, const pit_record_type *record) {
  int64_t end_bytes = 0;
  fputc('[', text);
  for (const pit_field *field = record->fields; field < record->fields + record->field_count;
       field++) {
    print_gap(text, field->offset_bytes - end_bytes);
    print_field(text, field);
    end_bytes = field->offset_bytes + pit_field_bytes(field);
  }
  print_gap(text, record->size_bytes - end_bytes);
  fputc(']', text);
}

/* The oldest version that holds the text: 2 allows a longer one, and 3 UTF-8. */
static int version_for(const char *text, size_t size_bytes) {
  for (size_t at = 0; at < size_bytes; at++)
    if (text[at] & 0x80) return 3;
  return size_bytes > UINT16_MAX - DATA_ALIGNMENT_BYTES ? 2 : 1;
}

/* NumPy cannot open a file whose header is not UTF-8. */
static pit_status copy_utf8(char *to, char *from, size_t size_bytes) {
  iconv_t copier = iconv_open("UTF-8", "UTF-8");
  if ((intptr_t)copier == -1) return no_memory();
  size_t room_bytes = size_bytes;
  iconv(copier, &from, &size_bytes, &to, &room_bytes);
  iconv_close(copier);
  if (size_bytes == 0) return PIT_OK;
  return pit_fail(PIT_ERROR_ARGUMENT, "expected field names in UTF-8, found the byte 0x%02x in one",
                  (unsigned char)*from);
}

static pit_status frame(char **header, int64_t *size_bytes, char *text, size_t text_bytes) {
  int major = version_for(text, text_bytes), text_at = LENGTH_AT + (major == 1 ? 2 : 4);
  *size_bytes = pit_round_up(text_at + (int64_t)text_bytes + 1, DATA_ALIGNMENT_BYTES);
  int64_t padded_bytes = *size_bytes - text_at;
  if (padded_bytes > PIT_NPY_MAX_HEADER_BYTES) return refuse_header_size(padded_bytes);
  char *bytes = *header = malloc((size_t)*size_bytes);
  if (!bytes) return no_memory();
  memset(bytes, ' ', (size_t)*size_bytes);
  memcpy(bytes, magic, MAGIC_BYTES);
  bytes[MAGIC_BYTES] = (char)major;
  bytes[MAGIC_BYTES + 1] = 0;
  for (int at = LENGTH_AT; at < text_at; at++, padded_bytes /= 256)
    bytes[at] = (char)(padded_bytes % 256);
  bytes[*size_bytes - 1] = '\n';
  if (major == 3) return copy_utf8(bytes + text_at, text, text_bytes);
  memcpy(bytes + text_at, text, text_bytes);
  return PIT_OK;
}

static pit_status format_header(char **header, int64_t *size_bytes, pit_dtype dtype,
                                const pit_record_type *record, const pit_dims *shape) {
  char *characters = NULL;
  size_t text_bytes = 0;
  FILE *text = open_memstream(&characters, &text_bytes);
  if (!text) return no_memory();
  fputs("{'descr': ", text);
  if (record)
    print_record(text, record);
  else
    print_dtype(text, dtype);
  fputs(", 'fortran_order': False, 'shape': ", text);
  print_tuple(text, shape);
  fputs(", }", text);
  bool failed = ferror(text);
  failed |= fclose(text) != 0;
  pit_status status =
      failed || !characters ? no_memory() : frame(header, size_bytes, characters, text_bytes);
  free(characters);
  return status;
}

pit_status pit_npy_create(pit_output *output, int64_t *data_offset_bytes, const char *path,
                          pit_dtype dtype, const pit_record_type *record, const pit_dims *shape) {
  char *header = NULL;
  pit_status status = format_header(&header, data_offset_bytes, dtype, record, shape);
  if (status == PIT_OK)
    status = pit_output_open(output, path,
                             *data_offset_bytes + pit_shape_count(shape) * PIT_DTYPE_BYTES(dtype));
  if (status == PIT_OK) {
    status = pit_output_write(output, header, *data_offset_bytes, 0);
    if (status != PIT_OK) status = pit_output_close(output, status);
  }
  free(header);
  return status;
}
