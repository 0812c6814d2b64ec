/* What the programs heat and heat_mpi share: their arguments, a step, and the timed loop. */
#ifndef EXAMPLES_HEAT_SOLVER_H
#define EXAMPLES_HEAT_SOLVER_H

#include <ndpitch/ndpitch.h>
#include <stdbool.h>

PIT_BEGIN_C

typedef struct {
  long steps;
  bool on_host;
  const char *input, *output;
} arguments;

/* Ends the program after --help, or with a mistake. */
arguments read_arguments(const char *program, int count, char **words);

pit_dims default_shape(pit_space space);

/* Ends the program unless the shape of the file has rank 3. */
void require_volume(const char *path, pit_dims shape);

void allocate_fields(pit_array u[2], pit_space space, pit_dims shape);

/* Sets the middle of a volume of `shape` to 1, where `field`, its part from `origin`, has it. */
void add_hot_box(const pit_array *field, pit_dims origin, pit_dims shape);

/* Runs the stencil of heat.h where the fields are. */
void step(const pit_array *next, const pit_array *now);

typedef struct {
  const pit_array *u; /* two fields; the result is left in `u[steps % 2]` */
  pit_dims shape;     /* of the whole volume, of which they may be a part */
  bool reports;
  void (*advance)(void *context, const pit_array *u, int now); /* from u[now] to the other */
  void *context;
} solver;

void solve(const solver *it, long steps);

PIT_END_C

#endif
