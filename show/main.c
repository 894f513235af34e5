#include "base/threads.h"
#include "binary/elf.h"
#include "cli/program.h"
#include "io/input.h"
#include "io/output.h"
#include "locate/open.h"
#include "report/figures.h"
#include "show/formats.h"

#include <unistd.h>

enum { DEFAULT_TOP = 20 };
#define TOP_NOT_GIVEN UINT32_MAX

struct settings {
  enum { AS_TEXT, AS_JSON, AS_DOT, AS_PPROF, AS_HTML } format;
  const char *output, *pass, *binary;
  struct filter filter;
  unsigned top;
  bool dump, raw_names;
};

/* What people read is cut to a screen; what programs read is whole. */
static size_t top_for(const struct settings *settings) {
  if (settings->top != TOP_NOT_GIVEN)
    return settings->top == 0 ? SIZE_MAX : settings->top;
  bool for_people = settings->format == AS_DOT || (settings->format == AS_TEXT && !settings->dump);
  return for_people ? DEFAULT_TOP : SIZE_MAX;
}

static bool write_view(const struct settings *settings, struct view *view, struct error *err) {
  struct output *output = settings->format == AS_PPROF
                              ? output_open_compressed(settings->output, err)
                              : output_open(settings->output, err);
  if (!output)
    return false;
  FILE *stream = output_stream(output);
  switch (settings->format) {
  case AS_TEXT:
    (settings->dump ? print_dump : print_summary)(stream, view);
    break;
  case AS_JSON:
    print_json(stream, view);
    break;
  case AS_DOT:
    print_dot(stream, view);
    break;
  case AS_HTML:
    print_html(stream, view);
    break;
  case AS_PPROF:
    print_pprof(stream, view);
    break;
  }
  return output_commit(output, err);
}

/* NULL if the request has no use for the code. */
static struct code *open_code(const struct settings *settings, const struct profile *profile,
                              const struct binary *binary, const char *file, bool symbolized) {
  if (!binary || profile->header.format == FORMAT_EMPTY)
    return NULL;
  const char *obstacle =
      profile->header.format == FORMAT_DUMP ? "a log has instructions of its own"
      : settings->format == AS_DOT          ? "--format=dot draws only what the profile says"
      : settings->format == AS_TEXT && settings->dump ? "--dump prints only what the profile says"
                                                      : NULL;
  if (binary->rewritten && (profile->header.bolted || !symbolized)) {
    program_say("%s: warning: its offsets are those of the binary before BOLT; for instructions "
                "and lines, give that one with fdata",
                file);
    return NULL;
  }
  if (obstacle) {
    if (!symbolized)
      program_say("%s: warning: --binary is ignored, since %s", file, obstacle);
    return NULL;
  }
  struct code *code = code_open(profile, binary);
  if (code->fit.stale + code->fit.missing > 0)
    program_say("%s: warning: %s of the weight does not fit %s; boltprof-check --binary says why",
                file,
                figure_share(share_of(code->fit.stale, overlap_total(profile)) +
                             share_of(code->fit.missing, overlap_total(profile)))
                    .text,
                binary->path);
  return code;
}

static bool show(const struct settings *settings, const char *path, const struct binary *binary,
                 struct error *err) {
  string_list warnings = {0};
  bool symbolized = false;
  struct profile *profile = profile_open(
      path, (struct open_options){settings->pass, binary, &symbolized, threads_for(0, SIZE_MAX)},
      &warnings, err);
  program_say_all(&warnings);
  if (!profile)
    return false;
  struct view view = {input_name(path),
                      profile,
                      {profile, settings->raw_names ? NAME_RAW : NAME_FULL},
                      .dump = settings->dump,
                      .narrowed = settings->filter.pattern != NULL,
                      .top = top_for(settings),
                      .code = open_code(settings, profile, binary, input_name(path), symbolized)};
  view_prepare(&view, &settings->filter);
  if (view.narrowed && view.matched_count == 0)
    program_say("%s: warning: no function matches '%s'", view.file, settings->filter.pattern);
  bool ok = write_view(settings, &view, err);
  code_close(view.code);
  view_free(&view);
  profile_free(profile);
  return ok;
}

static bool check_request(const struct settings *settings, const string_list *operands,
                          struct error *err) {
  if (operands->count != 1)
    return error_set(err, "expected one profile, found %zu; see --help", operands->count);
  if (settings->format == AS_PPROF && settings->dump)
    program_say("warning: --dump is ignored, since pprof's format has no place for its text");
  bool to_standard_output = !settings->output || strcmp(settings->output, "-") == 0;
  if (settings->format == AS_PPROF && to_standard_output && isatty(STDOUT_FILENO))
    return error_set(err, "pprof's format is binary; give -o FILE");
  return true;
}

int main(int argc, char **argv) {
  struct settings settings = {.top = TOP_NOT_GIVEN};
  const struct option options[] = {
      {"dump", NULL, "print each function as stable text, fit for git", option_flag,
       &settings.dump},
      {"function", "REGEX", "only these functions, with callers and callees", option_filter,
       &settings.filter},
      {"top", "N", "only the N hottest functions; 0 for all", option_number, &settings.top},
      {"format", "text|json|dot|pprof|html", "the kind of output", option_choice, &settings.format},
      {"o", "FILE", "write to FILE", option_string, &settings.output},
      {"pass", "NAME", "the stage of a --print-all log", option_string, &settings.pass},
      {"binary", "FILE", "the binary, for instructions and source lines", option_string,
       &settings.binary},
      {"no-demangle", NULL, "print names as the profile has them", option_flag,
       &settings.raw_names},
      {NULL},
  };
  const struct program program = {
      "boltprof-show", "PROFILE",
      "Summarises a BOLT profile or a log of llvm-bolt's function dumps, or exports it.",
      "boltprof-show --function '^main$' --format=dot app.yaml | dot -Tsvg", options};
  string_list operands = {0};
  int status = STATUS_OK;
  if (program_start(&program, (size_t)argc - 1, argv + 1, &operands, &status)) {
    struct error err;
    struct binary *binary = NULL;
    if (!check_request(&settings, &operands, &err) ||
        (settings.binary && !(binary = binary_open_code(settings.binary, &err))) ||
        !show(&settings, operands.items[0], binary, &err))
      status = program_fail(&err);
    binary_close(binary);
    strings_free(&operands);
  }
  filter_free(&settings.filter);
  return status;
}
