/* What every main shares: the command line, messages and exit statuses. Only programs call this;
 * the rest of the library never prints. */
#ifndef CLI_PROGRAM_H
#define CLI_PROGRAM_H
#include "cli/options.h"

enum status { STATUS_OK = 0, STATUS_FOUND = 1, STATUS_TROUBLE = 2 };

struct program {
  const char *name;     /* "boltprof-merge" */
  const char *operands; /* "INPUT..." */
  const char *summary;  /* A sentence or two. */
  const char *example;  /* One command line. */
  const struct option *options;
};

/* Parses the arguments after the program's name.
 * False if the program should exit with `*status`: after --help, --version or a wrong option. */
bool program_start(const struct program *program, size_t count, char *const *arguments,
                   string_list *operands, int *status);
/* Prints "PROGRAM: message" on standard error, with control bytes made visible. */
void program_say(const char *format, ...) PRINTF_LIKE(1);
/* Prints each as "PROGRAM: message" and empties the list. */
void program_say_all(string_list *messages);
/* Prints the error and returns STATUS_TROUBLE. */
int program_fail(const struct error *err);
/* True if `stream` is a terminal that can redraw a line. */
bool program_on_terminal(FILE *stream);
/* True if `stream` is such a terminal and NO_COLOR is not set. */
bool program_uses_colour(FILE *stream);
#endif
