/* Checks of sampled elements, which are read and spoiled by plain copies. */
#include "survey.h"

#include <string.h>

enum { SAMPLES = 12, MOST_EXPECTED = 16 * SAMPLES, MOST_ELEMENT_BYTES = 64 };

static struct {
  pit_array element;
  char value[MOST_ELEMENT_BYTES];
} expected[MOST_EXPECTED];
static int expected_count;

/* The first element, the last, and others far apart. */
static pit_array sample_of(const pit_array *array, int sample) {
  pit_array element = *array;
  uint64_t count = (uint64_t)pit_count(array);
  uint64_t rest = sample == 1 ? count - 1 : (uint64_t)sample * 0x9e3779b97f4a7c15U % count;
  for (int axis = array->shape.rank - 1; axis >= 0; axis--) {
    PIT_CHECK(pit_select(&element, &element, axis, (int64_t)(rest % array->shape.at[axis])));
    rest /= (uint64_t)array->shape.at[axis];
  }
  return element;
}

static pit_array host_scalar(void *value, pit_dtype dtype) {
  pit_array scalar;
  if (PIT_DTYPE_BYTES(dtype) > MOST_ELEMENT_BYTES) bench_fail("the element is too large to check");
  PIT_CHECK(pit_wrap(&scalar, value, PIT_HOST, dtype, PIT_SCALAR, NULL));
  return scalar;
}

static void move_element(const pit_array *dst, const pit_array *src) {
  raw_copy(dst, src, PIT_DTYPE_BYTES(dst->dtype), NULL);
  PIT_CHECK(pit_sync(NULL));
}

/* The CPU's conversion of one element is the reference; the tests compare that with NumPy's. */
static void read_as(void *value, pit_dtype dtype, const pit_array *element) {
  char bytes[MOST_ELEMENT_BYTES];
  pit_array found = host_scalar(bytes, element->dtype), converted = host_scalar(value, dtype);
  move_element(&found, element);
  PIT_CHECK(pit_copy(&converted, &found, NULL));
}

static void spoil(const pit_array *element) {
  char bytes[MOST_ELEMENT_BYTES];
  memset(bytes, 0xa5, sizeof bytes);
  pit_array poison = host_scalar(bytes, element->dtype);
  move_element(element, &poison);
}

static char *add_expected(pit_array element) {
  if (expected_count == MOST_EXPECTED) bench_fail("too many elements are expected");
  expected[expected_count].element = element;
  return expected[expected_count++].value;
}

void expect_value(const pit_array *dst, const void *value) {
  spoil(dst);
  memcpy(add_expected(*dst), value, (size_t)PIT_DTYPE_BYTES(dst->dtype));
}

static void add_samples(const pit_array *dst, const pit_array *src) {
  for (int sample = 0; sample < SAMPLES; sample++) {
    pit_array twin = sample_of(src, sample);
    read_as(add_expected(sample_of(dst, sample)), dst->dtype, &twin);
  }
}

/* The sources are read last, since they may be among the spoiled. */
void expect_copy(const pit_array *dst, const pit_array *src) {
  for (int sample = 0; sample < SAMPLES; sample++) {
    pit_array element = sample_of(dst, sample);
    spoil(&element);
  }
  add_samples(dst, src);
}

void verify(const setting *at) {
  char found[MOST_ELEMENT_BYTES], name[NAME_BYTES];
  name_case(name, at);
  while (expected_count > 0) {
    const pit_array *element = &expected[--expected_count].element;
    read_as(found, element->dtype, element);
    if (memcmp(found, expected[expected_count].value, (size_t)PIT_DTYPE_BYTES(element->dtype)) != 0)
      bench_fail("%s: an element is wrong", name);
  }
}

void verify_equal(const setting *at, const pit_array *found, const pit_array *wanted) {
  add_samples(found, wanted);
  verify(at);
}
