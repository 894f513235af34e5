#include "merge/arguments.h"

#include "io/input.h"

#include <unistd.h>

enum { DEEPEST_NESTING = 16 };

static bool expand(const char *argument, int depth, string_list *arguments, struct error *err);

struct splitter {
  struct text word;
  bool in_word;
  char quote;
};

/* Takes one character, or two after a backslash. True if it ends a word. */
static bool split_step(struct splitter *self, const char **at) {
  char byte = *(*at)++;
  if (!self->quote && (byte == ' ' || byte == '\t' || byte == '\n'))
    return self->in_word;
  self->in_word = true;
  if (byte == '\\')
    text_add_char(&self->word, *(*at)++);
  else if (byte == self->quote)
    self->quote = 0;
  else if (!self->quote && (byte == '"' || byte == '\''))
    self->quote = byte;
  else
    text_add_char(&self->word, byte);
  return false;
}

static bool expand_file(struct input *in, int depth, string_list *arguments, struct error *err) {
  struct splitter splitter = {0};
  bool ok = true;
  for (struct line line; ok && (ok = input_next_line(in, &line, err)) && line.text;) {
    for (const char *at = line.text; ok && at <= line.text + line.length;) {
      if (!split_step(&splitter, &at))
        continue;
      ok = expand(text_string(&splitter.word), depth + 1, arguments, err);
      splitter.word.length = 0;
      splitter.in_word = false;
    }
  }
  if (ok && splitter.in_word)
    ok = error_at(err, in->name, in->line, "the file ends inside quotes or after a backslash");
  text_free(&splitter.word);
  return ok;
}

static bool expand(const char *argument, int depth, string_list *arguments, struct error *err) {
  if (argument[0] != '@' || access(argument + 1, F_OK) != 0) {
    strings_add(arguments, argument);
    return true;
  }
  if (depth == DEEPEST_NESTING)
    return error_at(err, argument + 1, 0, "@files nest more than %d deep; does one name itself?",
                    DEEPEST_NESTING);
  struct input in = {.last_newline_optional = true};
  bool ok = input_open(&in, argument + 1, err) && expand_file(&in, depth, arguments, err);
  input_free(&in);
  return ok;
}

bool arguments_expand(const char *argument, string_list *arguments, struct error *err) {
  return expand(argument, 0, arguments, err);
}

bool arguments_add_inputs(const char *operand, struct file_list *inputs, struct error *err) {
  if (!strchr(operand, ',') || access(operand, F_OK) == 0)
    return file_list_add(inputs, operand, WEIGHT_ONE, err);
  char *copy = copy_string(operand), *rest = copy;
  bool ok = true;
  for (const char *path; ok && (path = strsep(&rest, ","));)
    ok = !*path || file_list_add(inputs, path, WEIGHT_ONE, err);
  free(copy);
  return ok;
}
