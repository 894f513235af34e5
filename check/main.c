/* boltprof-check: is a profile valid, which BOLT reads it, and which host is the odd one. */
#include "binary/elf.h"
#include "check/print/print.h"
#include "cli/program.h"
#include "io/output.h"
#include "locate/file_fit.h"

struct settings {
  struct summary_options summary;
  enum { AS_TEXT, AS_JSON, AS_GITHUB } format;
  const char *output, *binary;
  string_list inputs, lists;
  bool quiet;
};

static int compare_paths(const void *a, const void *b) {
  return strcmp(((const struct listed_file *)a)->path, ((const struct listed_file *)b)->path);
}

/* In the order named, and the files of a directory by their paths. */
static bool list_files(const struct settings *settings, struct file_list *list, struct error *err) {
  for (size_t i = 0; i < settings->inputs.count; i++) {
    size_t first = list->files.count;
    if (!file_list_add(list, settings->inputs.items[i], WEIGHT_ONE, err))
      return false;
    if (list->files.count > first)
      sort(list->files.items + first, list->files.count - first, sizeof *list->files.items,
           compare_paths);
  }
  for (size_t i = 0; i < settings->lists.count; i++)
    if (!file_list_add_lines(list, settings->lists.items[i], err))
      return false;
  bool has_weights = false;
  for (size_t i = 0; i < list->files.count; i++)
    has_weights |= list->files.items[i].weight.whole != 1;
  if (has_weights)
    program_say("warning: the weights in the list play no part in a check");
  file_list_drop_links(list);
  return list->files.count > 0 || error_set(err, "no input files; see --help");
}

static bool write_result(const struct settings *settings, const struct summary *summary,
                         struct error *err) {
  struct output *output = output_open(settings->output, err);
  if (!output)
    return false;
  if (settings->format == AS_JSON)
    print_json(output_stream(output), summary);
  else if (settings->format == AS_GITHUB)
    print_github(output_stream(output), summary);
  else
    print_text(output_stream(output), summary, settings->quiet, output_uses_colour(output));
  return output_commit(output, err);
}

static int check(const struct settings *settings, const struct file_list *files) {
  struct summary summary = summary_run(files, settings->summary);
  for (size_t i = 0; i < summary.report_count; i++)
    if (summary.reports[i].unreadable)
      program_say("%s", summary.reports[i].unreadable);
  int status = summary.unreadable               ? STATUS_TROUBLE
               : summary_has_findings(&summary) ? STATUS_FOUND
                                                : STATUS_OK;
  struct error err;
  if (!write_result(settings, &summary, &err))
    status = program_fail(&err);
  summary_free(&summary);
  return status;
}

static int run(struct settings *settings) {
  enum { USUAL_MAX_STALE = 5 };
  struct file_list files = {0};
  struct binary *binary = NULL;
  struct error err;
  if (settings->quiet && settings->format == AS_JSON)
    program_say("warning: -q has no effect on JSON");
  bool ok = settings->binary || settings->summary.max_stale < 0 ||
            error_set(&err, "--max-stale needs --binary");
  ok = ok && list_files(settings, &files, &err) &&
       (!settings->binary || (binary = file_fit_open_binary(settings->binary, &err)));
  settings->summary.binary = binary;
  if (settings->summary.max_stale < 0)
    settings->summary.max_stale = USUAL_MAX_STALE;
  int status = ok ? check(settings, &files) : program_fail(&err);
  binary_close(binary);
  file_list_free(&files);
  return status;
}

int main(int argc, char **argv) {
  struct settings settings = {.summary.max_stale = -1};
  const struct option options[] = {
      {"bolt", "N", "fail unless release N of BOLT uses the whole file", option_release,
       &settings.summary.release},
      {"binary", "BIN", "find the functions that are stale on BIN", option_string,
       &settings.binary},
      {"max-stale", "PERCENT", "fail over this share of stale weight; 5 by default", option_percent,
       &settings.summary.max_stale},
      {"fleet", NULL, "compare the files, and name the hosts that stand out", option_flag,
       &settings.summary.as_fleet},
      {"strict", NULL, "fail on warnings too", option_flag, &settings.summary.strict},
      {"format", "text|json|github", "the kind of output", option_choice, &settings.format},
      {"q", NULL, "print only errors, warnings and outliers", option_flag, &settings.quiet},
      {"o", "FILE", "write to FILE", option_string, &settings.output},
      {"f", "LIST", "take the files from LIST, one on each line", option_strings, &settings.lists},
      {"j", "N", "use N threads, not all cores", option_number, &settings.summary.threads},
      {NULL},
  };
  const struct program program = {
      "boltprof-check", "FILE...",
      "Reports the faults of BOLT profiles, and which releases read them. A FILE may be\n"
      "a directory or -. Exits with 1 for an error, a stale file or an odd host.",
      "boltprof-check --bolt 19 app.yaml", options};
  int status;
  if (program_start(&program, (size_t)argc - 1, argv + 1, &settings.inputs, &status))
    status = run(&settings);
  strings_free(&settings.inputs);
  strings_free(&settings.lists);
  return status;
}
