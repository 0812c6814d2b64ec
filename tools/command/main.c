/* ndpitch: shows the layout of an array, or times a copy. */
#include "command.h"

#include <errno.h>
#include <stdarg.h>

static const char usage[] = "usage: ndpitch COMMAND [ARGUMENTS]\n\n"
                            "  layout   shows how an array lies in memory; needs no GPU\n"
                            "  bench    times a copy on this machine\n\n"
                            "Each takes --help. `ndpitch --version` prints the version.\n";

void quit(int status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("ndpitch: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  va_end(arguments);
  exit(status);
}

void require(pit_status status) {
  if (status != PIT_OK) quit(EXIT_FAILURE, "%s", pit_last_error());
}

int main(int count, char **words) {
  if (count < 2) {
    fputs(usage, stderr);
    return EXIT_USAGE;
  }
  if (strcmp(words[1], "layout") == 0)
    run_layout(count - 1, words + 1);
  else if (strcmp(words[1], "bench") == 0)
    run_bench(count - 1, words + 1);
  else if (strcmp(words[1], "--help") == 0 || strcmp(words[1], "-h") == 0)
    fputs(usage, stdout);
  else if (strcmp(words[1], "--version") == 0)
    puts("ndpitch " NDPITCH_VERSION);
  else
    quit(EXIT_USAGE, "expected layout, bench or --help, found '%s'", words[1]);
  if (fflush(stdout) != 0) quit(EXIT_FAILURE, "cannot write the output: %s", strerror(errno));
  return EXIT_SUCCESS;
}
