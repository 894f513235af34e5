/* The one option parser. Names are exact and take one or two dashes; a value follows `=` or comes
 * as the next argument; `--` ends the options; a one-letter option takes digits directly: -j4.
 * An option that holds one value may not be given two different ones. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H
#include "base/error.h"
#include "base/text.h"

#include <stdio.h>

struct option;
/* Stores `value` through `option->target`. On failure the parser adds the option's name. */
typedef bool option_setter(const struct option *option, const char *value, struct error *err);

struct option {
  const char *name;       /* Without dashes. NULL ends a table. */
  const char *value_name; /* "FILE", or the choices "text|json". NULL for a flag. */
  const char *help;       /* One line. NULL hides the option from --help. */
  option_setter *set;
  void *target;
  bool last_wins; /* A second value replaces the first, with a warning, and is no error. */
};

option_setter option_flag;    /* bool; takes =true and =false too */
option_setter option_string;  /* const char *, pointing into the arguments */
option_setter option_strings; /* string_list, one more for each use */
option_setter option_number;  /* unsigned */
option_setter option_percent; /* double from 0 to 100; "%" may follow */
option_setter option_choice;  /* int or enum: the position among the choices in `value_name` */

/* Appends what is not an option to `operands`. `tables` ends with NULL. */
bool options_parse(const struct option *const *tables, size_t count, char *const *arguments,
                   string_list *operands, string_list *warnings, struct error *err);
void options_print_help(FILE *out, const struct option *table);
#endif
