/* The parts of the `ndpitch` command, an application of the public API. */
#ifndef TOOLS_COMMAND_COMMAND_H
#define TOOLS_COMMAND_COMMAND_H

#include <inttypes.h>
#include <ndpitch/ndpitch.h>
#include <stdbool.h>
#include <string.h>

enum { EXIT_USAGE = 2 };

typedef enum { COMMAND_LAYOUT = 1, COMMAND_BENCH = 2 } command;

/* What the command line asks for. */
typedef struct {
  pit_dtype dtype;
  pit_dims shape;
  pit_space space; /* of the array, which for `bench` is the destination */
  pit_alloc_options options;

  const char *svg_path;
  bool locate;
  int64_t offset_bytes;

  pit_space source_space;
  pit_dtype dst_dtype; /* 0: `dtype` */
  pit_dims axes;       /* rank 0: no permutation */
} request;

/* Prints the message and exits with `status`. */
_Noreturn void quit(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Quits with the library's message if a call failed. */
void require(pit_status status);

/* `words` starts with the command's name. Exits after --help, or on a mistake. */
request parse_request(command which, const char *usage, int count, char **words);

/* "(4, 5, 6)" */
void print_tuple(FILE *file, const int64_t *numbers, int count);

/* "f32 (4, 5, 6) in device memory" */
void print_title(FILE *file, const pit_array *array);

/* The axis `place` steps out from the one along the pitch, or -1 past the rank. */
int axis_from_pitch(const request *asked, int place);

void draw_layout(FILE *file, const request *asked, const pit_layout *layout);

void run_layout(int count, char **words);
void run_bench(int count, char **words);

#define ARRAY_HELP                                                                                 \
  "DTYPE is bool, i8 to i64, u8 to u64, f16, bf16, f32, f64, c64, c128, a NumPy name such as\n"    \
  "float32, or opaque12 for a struct of 12 bytes. SHAPE is like 64,100,510 or 64x100x510,\n"       \
  "outermost axis first. A file gives both. SPACE is host, pinned, device or managed.\n"

#define LAYOUT_OPTIONS_HELP                                                                        \
  "  --halo N,...        ghost cells on each side of each axis; one number serves all axes\n"      \
  "  --order AXIS,...    the axes from slowest in memory to the one along the pitch\n"             \
  "  --pitch RULE        auto (the default), driver or dense\n"                                    \
  "  --alignment BYTES   of every row, in place of a rule\n"                                       \
  "  --min-pitch BYTES   the least pitch\n"

#endif
