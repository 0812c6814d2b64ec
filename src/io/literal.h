/* Reads the Python literals that a .npy header is written in. No call depends on the locale. */
#ifndef PIT_IO_LITERAL_H
#define PIT_IO_LITERAL_H

#include "array/array.h"

typedef struct {
  const char *begin, *at, *end;
  bool latin1;     /* else UTF-8 */
  char *strings;   /* where the next string is decoded to; needs twice the length of the text */
  int field_count; /* of all the records read so far */
} pit_literal;

/* The next character that is not white space, without taking it; 0 at the end. */
char pit_literal_peek(pit_literal *text);

/* Takes `word` if it comes next. */
bool pit_literal_take(pit_literal *text, const char *word);
pit_status pit_literal_expect(pit_literal *text, const char *word);

/* Takes the comma after an item, which may be left out before `closing`. */
pit_status pit_literal_comma(pit_literal *text, char closing);

/* Fails, quoting what stands where `expected` should. */
pit_status pit_literal_refuse(pit_literal *text, const char *expected);

/* `*out` is UTF-8, and lies in `text->strings`. */
pit_status pit_literal_string(pit_literal *text, const char **out);

pit_status pit_literal_bool(pit_literal *text, bool *out);

/* A tuple of integers that are not negative. */
pit_status pit_literal_dims(pit_literal *text, pit_dims *out);

#endif
