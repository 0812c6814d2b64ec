/* Collects the TEST blocks of a program, runs them, and reports failures so they can be repeated.
 */
#include "support/support.h"

#include <stdarg.h>
#include <unistd.h>

enum { MAX_TESTS = 1024, EXIT_SKIPPED = 77, TIMEOUT_SECONDS = 240 };

static struct {
  const TTest *test;
  int count;
} tests[MAX_TESTS];
static int test_count;

static int64_t seed, percent, only_case, share, shares;
static int current_case;
static _Thread_local char current_note[2 * PIT_TEXT_BYTES];

void register_test(const TTest *test, int count) {
  if (test_count == MAX_TESTS) abort();
  tests[test_count].test = test;
  tests[test_count++].count = count;
}

void note(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(current_note, sizeof current_note, format, arguments);
  va_end(arguments);
}

void fail_test(const char *file, int line, const char *format, ...) {
  char message[PIT_TEXT_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  char report[4 * PIT_TEXT_BYTES];
  snprintf(report, sizeof report, "\n  %s:%d: %s\n  TEST_SEED=%" PRId64 " TEST_CASE=%d %s", file,
           line, message, seed, current_case, current_note);
#ifdef TEST_GPU
  /* Without a fork, Check would jump into the main thread's stack, and the report would be lost. */
  if (gettid() != getpid()) {
    fprintf(stderr, "%s failed on another thread:%s\n", tcase_name(), report);
    _exit(EXIT_FAILURE);
  }
#endif
  ck_abort_msg("%s", report);
  abort();
}

void assert_equal(const char *file, int line, const char *code, int64_t found, int64_t expected) {
  if (found != expected)
    fail_test(file, line, "%s: expected %" PRId64 ", found %" PRId64, code, expected, found);
}

void assert_status(const char *file, int line, const char *code, pit_status found,
                   pit_status expected, const char *text) {
  const char *message = found == PIT_OK ? "" : pit_last_error();
  if (found != expected || !strstr(message, text))
    fail_test(file, line, "%s: expected status %d \"%s\", found %d \"%s\"", code, expected, text,
              found, message);
}

/* Every run of FOR_CASES in a test draws other cases, whichever of them are left out. */
bool next_case(int *number, int usual_count) {
  static _Thread_local uint64_t loop_seed;
  if (*number < 0) loop_seed = random_bits();
  *number = *number < only_case ? (int)only_case : *number + 1;
  bool more =
      only_case >= 0 ? *number == only_case : *number * (int64_t)100 < usual_count * percent;
  current_case = more ? *number : -1;
  random_seed(loop_seed + (uint64_t)current_case);
  return more;
}

bool cases_are_reduced(void) { return percent < 100 || only_case >= 0; }

void start_test(const char *name, int number) {
  uint64_t hash = (uint64_t)seed * 1000003 + (uint64_t)number;
  for (const char *letter = name; *letter; letter++) hash = hash * 131 + (uint64_t)*letter;
  random_seed(hash);
  restore_limits();
  current_case = -1;
  current_note[0] = '\0';
}

static int64_t number_from_environment(const char *name, int64_t otherwise) {
  const char *text = getenv(name);
  return text ? strtoll(text, NULL, 10) : otherwise;
}

/* A suite for each file and a case for each test, so that Check's variables can select either. */
static SRunner *collect_tests(void) {
  SRunner *runner = srunner_create(NULL);
  Suite *suite = NULL;
  int64_t serial = 0;
  for (int i = 0; i < test_count; i++) {
    const TTest *test = tests[i].test;
    if (i == 0 || strcmp(test->file, tests[i - 1].test->file) != 0) {
      const char *slash = strrchr(test->file, '/');
      suite = suite_create(slash ? slash + 1 : test->file);
      srunner_add_suite(runner, suite);
    }
    TCase *test_case = tcase_create(test->name);
    tcase_set_tags(test_case, test->name);
    tcase_set_timeout(test_case, TIMEOUT_SECONDS);
    for (int number = 0; number < tests[i].count; number++)
      if (serial++ % shares == share) tcase_add_loop_test(test_case, test, number, number + 1);
    suite_add_tcase(suite, test_case);
  }
  return runner;
}

int main(void) {
#ifdef TEST_GPU
  if (pit_device_count() == 0) return EXIT_SKIPPED;
  setenv("CK_FORK", "no", 1); /* CUDA does not survive a fork. */
#endif
  seed = number_from_environment("TEST_SEED", 1);
  percent = number_from_environment("TEST_PERCENT", 100);
  only_case = number_from_environment("TEST_CASE", -1);
  share = number_from_environment("TEST_SHARE", 0);
  shares = number_from_environment("TEST_SHARES", 1);
  check_set_max_msg_size((size_t)8 * PIT_TEXT_BYTES);
  SRunner *runner = collect_tests();
  srunner_run_all(runner, CK_ENV);
  bool passed = srunner_ntests_run(runner) > 0 && srunner_ntests_failed(runner) == 0;
  srunner_free(runner);
  return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
