#include "io/npy_type.h"

#include "io/blocks.h"

#include <fenv.h>
#include <ndpitch/npy.h>
#include <string.h>

enum { UNICODE_BYTES = 4 };

#define NATIVE_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')
#define FOREIGN_ORDER (NATIVE_ORDER == '<' ? '>' : '<')

/* Durations and dates are counts of their unit. Saving takes the first row of a dtype. */
static const struct {
  char kind;
  pit_dtype dtype;
} numbers[] = {{'b', PIT_BOOL}, {'i', PIT_I8},   {'i', PIT_I16}, {'i', PIT_I32},
               {'i', PIT_I64},  {'u', PIT_U8},   {'u', PIT_U16}, {'u', PIT_U32},
               {'u', PIT_U64},  {'f', PIT_F16},  {'f', PIT_F32}, {'f', PIT_F64},
               {'c', PIT_C64},  {'c', PIT_C128}, {'m', PIT_I64}, {'M', PIT_I64}};

pit_dtype pit_npy_type_stored(const pit_npy_type *type) {
  for (int i = 0; i < PIT_COUNT_OF(numbers); i++)
    if (numbers[i].kind == type->kind && PIT_DTYPE_BYTES(numbers[i].dtype) == type->item_bytes)
      return numbers[i].dtype;
  return PIT_OPAQUE(type->item_bytes);
}

/* How many long doubles make one item. The file does not name their format, so, as in NumPy, it is
 * taken to be this machine's. */
static int64_t long_double_count(const pit_npy_type *type) {
  int64_t count = type->kind == 'f' ? 1 : type->kind == 'c' ? 2 : 0;
  return type->item_bytes == count * (int64_t)sizeof(long double) ? count : 0;
}

pit_dtype pit_npy_type_decoded(const pit_npy_type *type) {
  if (!type->rounds) return pit_npy_type_stored(type);
  return type->kind == 'f' ? PIT_F64 : PIT_C128;
}

pit_status pit_npy_type_read_as(pit_npy_type *type, pit_dtype dtype) {
  type->rounds = long_double_count(type) > 0 && PIT_DTYPE_KIND(dtype) != PIT_KIND_OPAQUE;
  if (type->rounds) PIT_TRY(pit_check_rounded_dtype(dtype));
  return pit_check_conversion(dtype, pit_npy_type_decoded(type));
}

void pit_npy_descr(char text[PIT_NPY_DESCR_BYTES], pit_dtype dtype) {
  int kind = 'V', size_bytes = (int)PIT_DTYPE_BYTES(dtype);
  for (int i = 0; i < PIT_COUNT_OF(numbers) && kind == 'V'; i++)
    if (numbers[i].dtype == dtype) kind = (unsigned char)numbers[i].kind;
  snprintf(text, PIT_NPY_DESCR_BYTES, "%c%c%d", kind == 'V' || size_bytes == 1 ? '|' : NATIVE_ORDER,
           kind, size_bytes);
}

static pit_status refuse_size(void) {
  return pit_fail(PIT_ERROR_OVERFLOW, "expected elements of at most %d bytes, found larger ones",
                  PIT_MAX_ELEMENT_BYTES);
}

static int64_t word_bytes(const pit_npy_type *type) {
  switch (type->kind) {
  case 'S':
  case 'V': return 1;
  case 'U': return UNICODE_BYTES;
  case 'c': return type->item_bytes / 2;
  default: return type->item_bytes;
  }
}

/* A byte order, a kind and a size, as in "<f4", "|S10" or "<M8[ns]". */
static pit_status parse_code(pit_npy_type *type, const char *descr) {
  const char *code = descr + (descr[0] && strchr("<>|=", descr[0]));
  type->kind = code[0];
  if (type->kind == 'O')
    return pit_fail(PIT_ERROR_DTYPE,
                    "expected numbers, found the object dtype '%.32s', whose "
                    "elements are pickled Python objects",
                    descr);
  size_t digit_count = type->kind ? strspn(code + 1, "0123456789") : 0;
  bool known = false;
  if (digit_count > 0) {
    int64_t size = strtoll(code + 1, NULL, 10), unit = type->kind == 'U' ? UNICODE_BYTES : 1;
    if (size > PIT_MAX_ELEMENT_BYTES / unit) return refuse_size();
    type->item_bytes = size * unit;
    char after = code[1 + digit_count];
    known = (after == 0 || (after == '[' && strchr("mM", type->kind))) &&
            (strchr("SUV", type->kind) || long_double_count(type) > 0 ||
             PIT_DTYPE_KIND(pit_npy_type_stored(type)) != PIT_KIND_OPAQUE);
  }
  if (!known) return pit_fail(PIT_ERROR_DTYPE, "expected a numeric dtype, found '%.32s'", descr);
  if (descr[0] == FOREIGN_ORDER && word_bytes(type) > 1) type->swap_bytes = word_bytes(type);
  return PIT_OK;
}

/* Puts more axes in front of a field's own. */
static pit_status parse_outer_axes(pit_npy_type *type, pit_literal *text) {
  pit_dims shape;
  PIT_TRY(pit_literal_dims(text, &shape));
  if (shape.rank + type->shape.rank > PIT_MAX_RANK)
    return pit_fail(PIT_ERROR_SHAPE, "expected at most %d axes, found %d", PIT_MAX_RANK,
                    shape.rank + type->shape.rank);
  for (int axis = 0; axis < type->shape.rank; axis++) shape.at[shape.rank++] = type->shape.at[axis];
  PIT_TRY(pit_check_shape(&shape, PIT_U8));
  type->shape = shape;
  return pit_literal_comma(text, ')');
}

static pit_status parse_type(pit_npy_type *type, pit_literal *text, int depth);

/* The end of a tuple: a type, and perhaps a shape. */
static pit_status parse_shaped_type(pit_npy_type *type, pit_literal *text, int depth) {
  PIT_TRY(parse_type(type, text, depth + 1));
  PIT_TRY(pit_literal_comma(text, ')'));
  if (pit_literal_peek(text) == '(') PIT_TRY(parse_outer_axes(type, text));
  return pit_literal_expect(text, ")");
}

/* A name, or a title and a name in a tuple. */
static pit_status parse_name(pit_npy_type *field, pit_literal *text) {
  bool titled = pit_literal_take(text, "(");
  PIT_TRY(pit_literal_string(text, &field->name));
  if (!titled) return PIT_OK;
  PIT_TRY(pit_literal_expect(text, ","));
  PIT_TRY(pit_literal_string(text, &field->name));
  return pit_literal_expect(text, ")");
}

static pit_status parse_field(pit_npy_type *field, pit_literal *text, int depth) {
  PIT_TRY(pit_literal_expect(text, "("));
  PIT_TRY(parse_name(field, text));
  PIT_TRY(pit_literal_expect(text, ","));
  pit_status status = parse_shaped_type(field, text, depth);
  if (status != PIT_OK && depth == 0) pit_prefix_error("field '%.64s'", field->name);
  return status;
}

static int compare_names(const void *first, const void *second) {
  return strcmp(*(const char *const *)first, *(const char *const *)second);
}

/* Otherwise a search by name would drop a field unnoticed. */
static pit_status check_distinct_names(const pit_npy_type *record) {
  size_t count = 0;
  for (const pit_npy_type *field = record->fields; field; field = field->next) count++;
  if (count < 2) return PIT_OK;
  const char **names = malloc(count * sizeof *names);
  if (!names) return pit_fail(PIT_ERROR_MEMORY, "cannot allocate the list of fields");
  count = 0;
  for (const pit_npy_type *field = record->fields; field; field = field->next)
    if (!pit_npy_is_padding(field)) names[count++] = field->name;
  qsort(names, count, sizeof *names, compare_names);
  pit_status status = PIT_OK;
  for (size_t next = 1; next < count; next++)
    if (strcmp(names[next - 1], names[next]) == 0)
      status =
          pit_fail(PIT_ERROR_FORMAT, "expected each field once, found '%.64s' again", names[next]);
  free(names);
  return status;
}

/* Fields lie end to end: NumPy writes each gap as a field without a name. */
static pit_status parse_record(pit_npy_type *record, pit_literal *text, int depth) {
  record->kind = 'V';
  for (pit_npy_type **link = &record->fields; !pit_literal_take(text, "]"); link = &(*link)->next) {
    if (++text->field_count > PIT_NPY_MAX_FIELDS)
      return pit_fail(PIT_ERROR_OVERFLOW, "expected at most %d fields, found more",
                      PIT_NPY_MAX_FIELDS);
    pit_npy_type *field = *link = calloc(1, sizeof *field);
    if (!field) return pit_fail(PIT_ERROR_MEMORY, "cannot allocate the list of fields");
    PIT_TRY(parse_field(field, text, depth));
    int64_t field_bytes;
    if (!pit_mul(&field_bytes, pit_shape_count(&field->shape), field->item_bytes) ||
        field_bytes > PIT_MAX_ELEMENT_BYTES - record->item_bytes)
      return refuse_size();
    field->offset_bytes = record->item_bytes;
    record->item_bytes += field_bytes;
    if (field_bytes > 0 && (field->swap_bytes || field->swapped_fields)) {
      field->next_swapped = record->swapped_fields;
      record->swapped_fields = field;
    }
    PIT_TRY(pit_literal_comma(text, ']'));
  }
  return check_distinct_names(record);
}

static pit_status parse_type(pit_npy_type *type, pit_literal *text, int depth) {
  if (depth > PIT_NPY_MAX_NESTING)
    return pit_fail(PIT_ERROR_OVERFLOW,
                    "expected records nested at most %d deep, found deeper ones",
                    PIT_NPY_MAX_NESTING);
  if (pit_literal_take(text, "[")) return parse_record(type, text, depth);
  if (depth > 0 && pit_literal_take(text, "(")) return parse_shaped_type(type, text, depth);
  const char *descr = "";
  PIT_TRY(pit_literal_string(text, &descr));
  return parse_code(type, descr);
}

pit_status pit_npy_type_parse(pit_npy_type *type, pit_literal *text) {
  PIT_TRY(parse_type(type, text, 0));
  if (type->kind == 'S' || type->kind == 'U')
    return pit_fail(PIT_ERROR_DTYPE, "expected a numeric dtype, found strings");
  if (type->item_bytes == 0)
    return pit_fail(PIT_ERROR_DTYPE, "expected elements of 1 byte or more, found empty ones");
  return PIT_OK;
}

void pit_npy_type_release(pit_npy_type *type) {
  while (type->fields) {
    pit_npy_type *field = type->fields;
    type->fields = field->next;
    pit_npy_type_release(field);
    free(field);
  }
}

#define REVERSE_WORDS(bits)                                                                        \
  for (int64_t i = 0; i < count; i++, at += stride_bytes) {                                        \
    uint##bits##_t word;                                                                           \
    memcpy(&word, at, sizeof word);                                                                \
    word = __builtin_bswap##bits(word);                                                            \
    memcpy(at, &word, sizeof word);                                                                \
  }

static void reverse_words(char *at, int64_t size_bytes, int64_t count, int64_t stride_bytes) {
  switch (size_bytes) {
  case 2: REVERSE_WORDS(16) return;
  case 4: REVERSE_WORDS(32) return;
  case 8: REVERSE_WORDS(64) return;
  default:
    for (int64_t i = 0; i < count; i++, at += stride_bytes)
      for (char *low = at, *high = at + size_bytes - 1; low < high; low++, high--) {
        char kept = *low;
        *low = *high;
        *high = kept;
      }
  }
}

/* Field by field, not record by record, so that fields in the right order cost nothing. */
static void fix_byte_order(const pit_npy_type *type, char *at, int64_t count,
                           int64_t stride_bytes) {
  if (!type->swap_bytes && !type->swapped_fields) return;
  int64_t size_bytes = pit_shape_count(&type->shape) * type->item_bytes;
  int64_t step_bytes = type->fields ? type->item_bytes : type->swap_bytes;
  for (int64_t offset = 0; offset < size_bytes; offset += step_bytes) {
    if (type->swap_bytes) reverse_words(at + offset, type->swap_bytes, count, stride_bytes);
    for (const pit_npy_type *field = type->swapped_fields; field; field = field->next_swapped)
      fix_byte_order(field, at + offset + field->offset_bytes, count, stride_bytes);
  }
}

static void narrow_long_doubles(char *values, int64_t count) {
  fenv_t callers;
  fegetenv(&callers);
  fesetenv(FE_DFL_ENV); /* To nearest and without traps, as every conversion. */
  for (size_t i = 0; i < (size_t)count; i++) {
    long double wide;
    memcpy(&wide, values + i * sizeof wide, sizeof wide);
    double narrow = (double)wide;
    memcpy(values + i * sizeof narrow, &narrow, sizeof narrow);
  }
  fesetenv(&callers);
}

void pit_npy_decode(const pit_npy_type *type, char *elements, int64_t count) {
  fix_byte_order(type, elements, count, type->item_bytes);
  if (type->rounds) narrow_long_doubles(elements, count * long_double_count(type));
}
