/* Reads the command line. The library judges the values; this judges only their spelling. */
#include "command.h"

#include <errno.h>
#include <getopt.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

static const struct {
  pit_dtype dtype;
  const char *numpy_name;
} dtypes[] = {{PIT_BOOL, "bool"},   {PIT_I8, "int8"},       {PIT_I16, "int16"},
              {PIT_I32, "int32"},   {PIT_I64, "int64"},     {PIT_U8, "uint8"},
              {PIT_U16, "uint16"},  {PIT_U32, "uint32"},    {PIT_U64, "uint64"},
              {PIT_F16, "float16"}, {PIT_BF16, "bfloat16"}, {PIT_F32, "float32"},
              {PIT_F64, "float64"}, {PIT_C64, "complex64"}, {PIT_C128, "complex128"}};

static const struct {
  const char *name;
  int key, commands;
} known_options[] = {{"halo", 'H', COMMAND_LAYOUT | COMMAND_BENCH},
                     {"order", 'o', COMMAND_LAYOUT | COMMAND_BENCH},
                     {"pitch", 'p', COMMAND_LAYOUT | COMMAND_BENCH},
                     {"alignment", 'a', COMMAND_LAYOUT | COMMAND_BENCH},
                     {"min-pitch", 'm', COMMAND_LAYOUT | COMMAND_BENCH},
                     {"space", 's', COMMAND_LAYOUT},
                     {"svg", 'g', COMMAND_LAYOUT},
                     {"locate", 'l', COMMAND_LAYOUT},
                     {"from", 'f', COMMAND_BENCH},
                     {"to", 's', COMMAND_BENCH},
                     {"permute", 'x', COMMAND_BENCH},
                     {"convert", 'c', COMMAND_BENCH}};

/* Reads one number and moves `*text` past it. */
static bool scan_number(int64_t *number, const char **text, int base) {
  char *end;
  errno = 0;
  *number = strtoll(*text, &end, base);
  bool found = end != *text && errno == 0;
  *text = end;
  return found;
}

static int64_t parse_bytes(const char *name, const char *text) {
  const char *rest = text;
  int64_t number;
  if (!scan_number(&number, &rest, strstr(text, "0x") ? 16 : 10) || *rest)
    quit(EXIT_USAGE, "%s: expected a number of bytes, found '%s'", name, text);
  return number;
}

/* "4,5,6", "4x5x6", or as Python prints a shape. */
static pit_dims parse_dims(const char *name, const char *text) {
  pit_dims dims = PIT_SCALAR;
  const char *rest = text + (*text == '('), *end = *text == '(' ? ")" : "";
  while (strcmp(rest, end) != 0 || !*text) {
    if (dims.rank == PIT_MAX_RANK || !scan_number(&dims.at[dims.rank++], &rest, 10) ||
        (*rest != ',' && *rest != 'x' && strcmp(rest, end) != 0))
      quit(EXIT_USAGE, "%s: expected up to %d numbers such as 4,5,6, found '%s'", name,
           PIT_MAX_RANK, text);
    rest += *rest == ',' || *rest == 'x';
  }
  return dims;
}

static pit_dtype parse_dtype(const char *text) {
  for (int i = 0; i < COUNT_OF(dtypes); i++)
    if (strcmp(text, pit_dtype_name(dtypes[i].dtype)) == 0 ||
        strcmp(text, dtypes[i].numpy_name) == 0)
      return dtypes[i].dtype;
  static const char opaque[] = "opaque";
  if (strncmp(text, opaque, strlen(opaque)) != 0)
    quit(EXIT_USAGE, "expected a dtype such as f32, i64 or opaque12, found '%s'", text);
  int64_t size_bytes = parse_bytes(opaque, text + strlen(opaque));
  return PIT_OPAQUE(size_bytes);
}

static pit_space parse_space(const char *text) {
  for (pit_space space = PIT_HOST; space <= PIT_MANAGED; space++)
    if (strcmp(text, pit_space_name(space)) == 0) return space;
  quit(EXIT_USAGE, "expected host, pinned, device or managed, found '%s'", text);
}

static pit_pitch_rule parse_rule(const char *text) {
  if (strcmp(text, "auto") == 0) return PIT_PITCH_AUTO;
  if (strcmp(text, "driver") == 0) return PIT_PITCH_DRIVER;
  if (strcmp(text, "dense") == 0) return PIT_PITCH_DENSE;
  quit(EXIT_USAGE, "--pitch: expected auto, driver or dense, found '%s'", text);
}

static void apply_option(request *asked, int key, const char *value) {
  switch (key) {
  case 'H': asked->options.halo = parse_dims("--halo", value); break;
  case 'o': asked->options.order = parse_dims("--order", value); break;
  case 'p': asked->options.pitch = parse_rule(value); break;
  case 'a': asked->options.alignment_bytes = parse_bytes("--alignment", value); break;
  case 'm': asked->options.min_pitch_bytes = parse_bytes("--min-pitch", value); break;
  case 's': asked->space = parse_space(value); break;
  case 'g': asked->svg_path = value; break;
  case 'f': asked->source_space = parse_space(value); break;
  case 'x': asked->axes = parse_dims("--permute", value); break;
  case 'c': asked->dst_dtype = parse_dtype(value); break;
  case 'l':
    asked->locate = true;
    asked->offset_bytes = parse_bytes("--locate", value);
    break;
  default: quit(EXIT_USAGE, "see --help"); /* getopt has said what is wrong */
  }
}

static void read_array(request *asked, int count, char **words) {
  if (count == 2) {
    asked->dtype = parse_dtype(words[0]);
    asked->shape = parse_dims("shape", words[1]);
  } else if (count == 1) {
    pit_npy_header header;
    require(pit_npy_info(&header, words[0]));
    asked->dtype = header.dtype;
    asked->shape = header.shape;
  } else {
    quit(EXIT_USAGE, "expected DTYPE SHAPE or FILE.npy, found %d arguments; see --help", count);
  }
  pit_dims *halo = &asked->options.halo;
  if (halo->rank != 1 || asked->shape.rank == 0) return;
  while (halo->rank < asked->shape.rank) halo->at[halo->rank++] = halo->at[0];
}

request parse_request(command which, const char *usage, int count, char **words) {
  struct option options[COUNT_OF(known_options) + 2] = {{"help", no_argument, NULL, 'h'}};
  for (int i = 0, used = 1; i < COUNT_OF(known_options); i++)
    if (known_options[i].commands & (int)which)
      options[used++] =
          (struct option){known_options[i].name, required_argument, NULL, known_options[i].key};

  pit_space usual = which == COMMAND_LAYOUT || pit_device_count() > 0 ? PIT_DEVICE : PIT_HOST;
  request asked = {.space = usual, .source_space = usual};
  for (int key; (key = getopt_long(count, words, "h", options, NULL)) != -1;) {
    if (key == 'h') exit(fputs(usage, stdout) == EOF);
    apply_option(&asked, key, optarg);
  }
  read_array(&asked, count - optind, words + optind);
  return asked;
}

int axis_from_pitch(const request *asked, int place) {
  int from_outside = asked->shape.rank - 1 - place;
  if (from_outside < 0) return -1;
  return asked->options.order.rank > 0 ? (int)asked->options.order.at[from_outside] : from_outside;
}
