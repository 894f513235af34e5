#include "diff/print/graphviz.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static bool run_dot(FILE *input, FILE *output, struct error *err) {
  posix_spawn_file_actions_t actions;
  if (posix_spawn_file_actions_init(&actions) ||
      posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO) ||
      posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO))
    out_of_memory();
  pid_t child;
  int failure =
      posix_spawnp(&child, "dot", &actions, NULL, (char *[]){"dot", "-q", "-Tsvg", NULL}, environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure)
    return error_set(err, "cannot run dot: %s; install Graphviz (Debian: apt install graphviz)",
                     strerror(failure));
  int status;
  if (waitpid(child, &status, 0) < 0)
    return error_from_errno(err, "dot");
  if (status != 0)
    return error_set(err, "dot failed; check the Graphviz installation with 'dot -V'");
  return true;
}

/* Each drawing comes as a file of its own, with a prologue that does not belong in a page. */
static void read_drawings(FILE *output, string_list *drawings) {
  struct text drawing = {0};
  char *line = NULL;
  size_t capacity = 0;
  rewind(output);
  while (getline(&line, &capacity, output) > 0) {
    if (drawing.length > 0 || strncmp(line, "<svg", strlen("<svg")) == 0)
      text_add_string(&drawing, line);
    if (strcmp(line, "</svg>\n") == 0) {
      strings_add(drawings, text_string(&drawing));
      drawing.length = 0;
    }
  }
  free(line);
  text_free(&drawing);
}

bool graphviz_draw(const struct text *source, size_t count, string_list *drawings,
                   struct error *err) {
  /* Files, since with two pipes each process could wait for the other. */
  FILE *input = tmpfile(), *output = tmpfile();
  bool ok = input && output && fwrite(source->bytes, source->length, 1, input) == 1 &&
            fseek(input, 0, SEEK_SET) == 0;
  ok = ok ? run_dot(input, output, err) : error_from_errno(err, "temporary file for dot");
  if (ok)
    read_drawings(output, drawings);
  if (ok && drawings->count != count)
    ok = error_set(err, "dot drew %zu of %zu graphs", drawings->count, count);
  if (input)
    fclose(input);
  if (output)
    fclose(output);
  return ok;
}
