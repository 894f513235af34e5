#include "cli/options.h"

#include "base/count.h"

#include <ctype.h>
#include <limits.h>
#include <strings.h>

bool option_flag(const struct option *option, const char *value, struct error *err) {
  bool on = strcasecmp(value, "true") == 0 || strcmp(value, "1") == 0;
  if (!on && strcasecmp(value, "false") != 0 && strcmp(value, "0") != 0)
    return error_set(err, "expected true or false, found '%s'", value);
  *(bool *)option->target = on;
  return true;
}

bool option_string(const struct option *option, const char *value, struct error *err) {
  (void)err;
  *(const char **)option->target = value;
  return true;
}

bool option_strings(const struct option *option, const char *value, struct error *err) {
  (void)err;
  strings_add(option->target, value);
  return true;
}

bool option_number(const struct option *option, const char *value, struct error *err) {
  uint64_t number;
  if (!parse_digits(value, strlen(value), 10, &number) || number > UINT_MAX)
    return error_set(err, "expected a whole number, found '%s'", value);
  *(unsigned *)option->target = (unsigned)number;
  return true;
}

bool option_percent(const struct option *option, const char *value, struct error *err) {
  char *end;
  double percent = strtod(value, &end);
  if (end == value || end[*end == '%'] || !(percent >= 0 && percent <= 100))
    return error_set(err, "expected a percentage from 0 to 100, found '%s'", value);
  *(double *)option->target = percent;
  return true;
}

bool option_choice(const struct option *option, const char *value, struct error *err) {
  const char *choice = option->value_name;
  for (int position = 0; *choice; position++) {
    size_t length = strcspn(choice, "|");
    if (strlen(value) == length && strncasecmp(choice, value, length) == 0) {
      *(int *)option->target = position;
      return true;
    }
    choice += length + (choice[length] == '|');
  }
  return error_set(err, "expected %s, found '%s'", option->value_name, value);
}

static const struct option *find(const struct option *const *tables, const char *name,
                                 size_t length) {
  for (; *tables; tables++)
    for (const struct option *option = *tables; option->name; option++)
      if (strlen(option->name) == length && memcmp(option->name, name, length) == 0)
        return option;
  return NULL;
}

static const char *dashes(const struct option *option) {
  return option->name[1] ? "--" : "-";
}

/* Finds the option in `argument`, and the value too if it is attached. */
static const struct option *split(const struct option *const *tables, const char *argument,
                                  const char **value) {
  const char *name = argument + 1 + (argument[1] == '-');
  size_t length = strcspn(name, "=");
  const struct option *option = find(tables, name, length);
  *value = name[length] ? name + length + 1 : NULL;
  if (option || length < 2 || !isdigit((unsigned char)name[1]))
    return option;
  option = find(tables, name, 1);
  *value = name + 1;
  return option && option->set == option_number ? option : NULL;
}

struct use {
  const void *target;
  const char *value;
};

/* Fails if `value` would silently replace another. `uses` holds the last value of each option. */
static bool note_use(const struct option *option, const char *value, struct use *uses,
                     string_list *warnings, struct error *err) {
  if (!option->value_name || option->set == option_strings)
    return true;
  while (uses->target && uses->target != option->target)
    uses++;
  const char *earlier = uses->value;
  *uses = (struct use){option->target, value};
  if (!earlier || strcmp(earlier, value) == 0)
    return true;
  error_set(err, "%s%s takes one value, but is given '%s' and '%s'", dashes(option), option->name,
            earlier, value);
  if (option->last_wins)
    strings_add_format(warnings, "warning: %s; the last is used", err->message);
  return option->last_wins;
}

static bool parse(const struct option *const *tables, size_t count, char *const *arguments,
                  string_list *operands, struct use *uses, string_list *warnings,
                  struct error *err) {
  bool ended = false;
  for (size_t i = 0; i < count; i++) {
    const char *argument = arguments[i], *value;
    if (ended || argument[0] != '-' || argument[1] == '\0') {
      strings_add(operands, argument);
      continue;
    }
    if ((ended = strcmp(argument, "--") == 0))
      continue;
    const struct option *option = split(tables, argument, &value);
    if (!option)
      return error_set(err, "unknown option '%s'; see --help", argument);
    if (!value && option->value_name && i + 1 == count)
      return error_set(err, "%s needs a value: %s", argument, option->value_name);
    if (!value)
      value = option->value_name ? arguments[++i] : "true";
    struct error reason;
    if (!option->set(option, value, &reason))
      return error_set(err, "%s%s: %s", dashes(option), option->name, reason.message);
    if (!note_use(option, value, uses, warnings, err))
      return false;
  }
  return true;
}

bool options_parse(const struct option *const *tables, size_t count, char *const *arguments,
                   string_list *operands, string_list *warnings, struct error *err) {
  struct use *uses = allocate(count + 1, sizeof *uses);
  bool ok = parse(tables, count, arguments, operands, uses, warnings, err);
  free(uses);
  return ok;
}

void options_print_help(FILE *out, const struct option *table) {
  enum { HELP_COLUMN = 27 };
  for (const struct option *option = table; option->name; option++) {
    if (!option->help)
      continue;
    int width = fprintf(out, "  %s%s", dashes(option), option->name);
    if (option->value_name)
      width += fprintf(out, " %s", option->value_name);
    fprintf(out, "%*s%s\n", MAX(HELP_COLUMN - width, 2), "", option->help);
  }
}
