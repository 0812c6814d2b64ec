/* Random record tables beside a model: a plain array of the structs that each should hold. */
#ifndef TESTS_CONTAINERS_TABLES_H
#define TESTS_CONTAINERS_TABLES_H

#include "support/support.h"

typedef struct {
  double mass;
  float charge;
  uint8_t kind;
} padded;

extern const pit_record_type padded_type;

/* Valid until the next call. Its fields are in no order. */
const pit_record_type *random_type(void);

/* Fields of bytes, each followed by its gap. Valid until the next call. */
const pit_record_type *type_of(int count, int64_t lead_bytes, const int64_t *sizes,
                               const int64_t *gaps);

pit_record_layout random_layout(void);
pit_space random_space(void);

typedef struct {
  pit_records table;
  char *structs;
} model;

/* A table of random records. They are put in place without the library. */
model new_model(pit_space space, const pit_record_type *type, pit_record_layout layout,
                pit_dims shape);
void end_model(model *model);

char *struct_at(const model *model, int64_t number);

/* The caller frees this copy of the model's structs. */
char *snapshot(const model *model);

/* Copies the fields of one struct, and none of its padding. */
void copy_fields(void *dst, const void *src, const pit_record_type *type);

/* Every field of every record, and zeros up to the table's capacity. Wait for your stream first. */
void assert_as_modelled(const model *model);

/* Waits for the default stream, checks the models, and ends them. `second` may be NULL. */
void check_and_end(model *first, model *second);

/* Notes in the model that its record `to` should now be the struct `from` of `structs`. */
void expect_record(const model *dst, int64_t to, const char *structs, int64_t from);

#endif
