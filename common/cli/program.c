#include "cli/program.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdarg.h>
#include <unistd.h>

static void print_help(const struct program *program, const struct option *common) {
  printf("usage: %s [OPTION]... %s\n%s\n\n", program->name, program->operands, program->summary);
  options_print_help(stdout, program->options);
  options_print_help(stdout, common);
  printf("\nexample: %s\n", program->example);
}

bool program_start(const struct program *program, size_t count, char *const *arguments,
                   string_list *operands, int *status) {
  signal(SIGPIPE, SIG_DFL); /* "| head" ends us quietly, even if our parent ignores the signal. */
  signal(SIGXFSZ, SIG_IGN);
  /* Left alone, glibc soon moves large arrays to the heap, where growing them leaves holes. */
  mallopt(M_MMAP_THRESHOLD, 512 << 10);
  /* Nor should a thread's heap grow a page at a time, with a system call for each. */
  mallopt(M_TOP_PAD, 16 << 20);
  bool help = false, version = false;
  const struct option common[] = {
      {"help", NULL, "show this help", option_flag, &help},
      {"version", NULL, "show the version", option_flag, &version},
      /* LLVM's spellings, for scripts written against its tools. */
      {"h", NULL, NULL, option_flag, &help},
      {"help-hidden", NULL, NULL, option_flag, &help},
      {"help-list", NULL, NULL, option_flag, &help},
      {"help-list-hidden", NULL, NULL, option_flag, &help},
      {NULL},
  };
  const struct option *tables[] = {program->options, common, NULL};
  struct error err;
  string_list warnings = {0};
  bool ok = options_parse(tables, count, arguments, operands, &warnings, &err);
  program_say_all(&warnings);
  if (ok && !help && !version)
    return true;
  if (ok && help)
    print_help(program, common);
  else if (ok)
    printf("%s %s\n", program->name, BOLTPROF_VERSION);
  if (ok && fflush(stdout) != 0)
    ok = error_from_errno(&err, "standard output");
  *status = ok ? STATUS_OK : program_fail(&err);
  strings_free(operands);
  return false;
}

void program_say(const char *format, ...) {
  char *message;
  va_list arguments;
  va_start(arguments, format);
  if (vasprintf(&message, format, arguments) < 0)
    out_of_memory();
  va_end(arguments);
  struct text visible = {0};
  text_add_visible(&visible, message);
  fprintf(stderr, "%s: %s\n", program_invocation_short_name, text_string(&visible));
  text_free(&visible);
  free(message);
}

void program_say_all(string_list *messages) {
  for (size_t i = 0; i < messages->count; i++)
    program_say("%s", messages->items[i]);
  strings_free(messages);
}

int program_fail(const struct error *err) {
  program_say("%s", err->message);
  return STATUS_TROUBLE;
}

bool program_on_terminal(FILE *stream) {
  const char *terminal = getenv("TERM");
  return isatty(fileno(stream)) && !(terminal && strcmp(terminal, "dumb") == 0);
}

bool program_uses_colour(FILE *stream) {
  const char *refusal = getenv("NO_COLOR");
  return program_on_terminal(stream) && !(refusal && *refusal);
}
