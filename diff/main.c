/* boltprof-diff: compares two profiles, or two logs of function dumps. */
#include "cli/program.h"
#include "diff/compare/compare.h"
#include "diff/git.h"
#include "diff/inputs.h"
#include "diff/print/print.h"
#include "io/output.h"

#include <math.h>

static bool write_report(const struct review *review, struct error *err) {
  struct output *output = output_open(review->settings->output, err);
  if (!output)
    return false;
  FILE *stream = output_stream(output);
  struct summary summary;
  summary_make(&summary, review);
  switch (review->settings->format) {
  case REPORT_TEXT:
    print_text(stream, &summary, output_uses_colour(output));
    break;
  case REPORT_MARKDOWN:
    print_markdown(stream, &summary);
    break;
  case REPORT_JSON:
    print_json(stream, &summary);
    break;
  case REPORT_HTML:
    print_html(stream, &summary);
    break;
  }
  summary_free(&summary);
  return output_commit(output, err);
}

/* `least` is in percent, and negative if the option was not given. */
static bool passes(double share, double least, const char *figure, const char *option) {
  /* A profile that lost all its counts must not pass; a figure just at the limit must. */
  double percent = isnan(share) ? 0 : 100 * share;
  if (percent >= least - 1e-9)
    return true;
  program_say("the %s, %.6g%%, is below %s %g%%", figure, percent, option, least);
  return false;
}

static enum status judge(const struct review *review) {
  const struct settings *settings = review->settings;
  if (settings->git || !review->differs)
    return STATUS_OK;
  bool overlaps =
      passes(review->function_overlap, settings->min_overlap, "function overlap", "--min-overlap");
  bool covers = passes(review->coverage, settings->min_coverage, "coverage", "--min-coverage");
  bool has_gate = settings->min_overlap >= 0 || settings->min_coverage >= 0;
  return has_gate && overlaps && covers ? STATUS_OK : STATUS_FOUND;
}

static int compare(const struct settings *settings) {
  struct profile *profiles[SIDES] = {0};
  string_list warnings = {0};
  struct binaries binaries = {0};
  struct review review = {0};
  struct error err;
  bool ok = inputs_load(settings, profiles, &binaries, &warnings, &err) &&
            compare_profiles(&review, settings, profiles, &binaries, &err) &&
            write_report(&review, &err);
  program_say_all(&warnings);
  if (ok && settings->filter.pattern && !review.any_selected)
    program_say("warning: no function matches '%s'", settings->filter.pattern);
  int status = ok ? (int)judge(&review) : program_fail(&err);
  strings_free(&warnings);
  review_free(&review);
  binaries_free(&binaries);
  profile_free(profiles[OLD]);
  profile_free(profiles[NEW]);
  return status;
}

static int compare_operands(struct settings *settings, const string_list *operands) {
  if (operands->count != SIDES) {
    program_say("expected two files, OLD and NEW, found %zu; see --help", operands->count);
    return STATUS_TROUBLE;
  }
  for (enum side side = OLD; side < SIDES; side++) {
    struct side_settings *own = &settings->sides[side];
    own->path = operands->items[side];
    own->title = own->title ? own->title : own->path;
  }
  return compare(settings);
}

static int write_links(const struct settings *settings, struct text *links) {
  struct error err;
  struct output *output = output_open(settings->output, &err);
  if (output)
    fputs(text_string(links), output_stream(output));
  return output && output_commit(output, &err) ? STATUS_OK : program_fail(&err);
}

static int compare_for_git(struct settings *settings, const string_list *operands, size_t count,
                           char *const *arguments) {
  if (count == 0 && operands->count == 1) {
    program_say("%s: unmerged; resolve the conflict first", operands->items[0]);
    return STATUS_OK;
  }
  if (count == 0 || operands->count > 0) {
    program_say("--git takes the 7 to 9 arguments that git gives an external diff; see the manual");
    return STATUS_TROUBLE;
  }
  string_list titles = {0};
  git_take_arguments(settings, count, arguments, &titles);
  struct text links = {0};
  int status = git_describe_links(settings, arguments, &links) ? write_links(settings, &links)
                                                               : compare(settings);
  text_free(&links);
  strings_free(&titles);
  return status;
}

static void warn_of_unused_options(const struct settings *settings,
                                   const struct side_settings *both) {
  const struct side_settings *old = &settings->sides[OLD], *new = &settings->sides[NEW];
  if (both->pass && old->pass && new->pass)
    program_say("warning: --pass is ignored, since --old-pass and --new-pass are given");
  if (both->binary && old->binary && new->binary)
    program_say("warning: --binary is ignored, since --old-binary and --new-binary are given");
  if (settings->format == REPORT_JSON && settings->top != TOP_DEFAULT && settings->top != 0)
    program_say("warning: --top is ignored, since JSON is never cut");
  if (settings->format == REPORT_HTML && settings->unified)
    program_say("warning: -u is ignored, since the page shows each function old beside new");
  if (settings->git && settings->min_overlap >= 0)
    program_say("warning: --min-overlap is ignored, since any status but 0 stops git");
  if (settings->git && settings->min_coverage >= 0)
    program_say("warning: --min-coverage is ignored, since any status but 0 stops git");
}

/* What is given for one side outranks what is given for both. */
static void fill_sides(struct settings *settings, const struct side_settings *both) {
  for (enum side side = OLD; side < SIDES; side++) {
    struct side_settings *own = &settings->sides[side];
    own->pass = own->pass ? own->pass : both->pass;
    own->binary = own->binary ? own->binary : both->binary;
  }
}

int main(int argc, char **argv) {
  struct settings settings = {.top = TOP_DEFAULT, .min_overlap = -1, .min_coverage = -1};
  struct side_settings both = {0}, *old = &settings.sides[OLD], *new = &settings.sides[NEW];
  const struct option options[] = {
      {"format", "text|markdown|json|html", "the kind of report", option_choice, &settings.format},
      {"o", "FILE", "write the report to FILE", option_string, &settings.output},
      {"u", NULL, "add a unified diff of the functions", option_flag, &settings.unified},
      {"function", "REGEX", "list and diff only these functions", option_filter, &settings.filter},
      {"top", "N", "rows in each list; 0 for all", option_number, &settings.top},
      {"weight", "branches|instructions", "what a share is a share of", option_choice,
       &settings.weight},
      {"min-overlap", "PERCENT", "exit 1 only if the function overlap is lower", option_percent,
       &settings.min_overlap},
      {"min-coverage", "PERCENT", "exit 1 only if OLD covers less of NEW", option_percent,
       &settings.min_coverage},
      {"pass", "NAME", "the stage of --print-all logs", option_string, &both.pass},
      {"old-pass", "NAME", NULL, option_string, &old->pass},
      {"new-pass", "NAME", NULL, option_string, &new->pass},
      {"binary", "FILE", "the profiled binary: compare its code too", option_string, &both.binary},
      {"old-binary", "FILE", NULL, option_string, &old->binary},
      {"new-binary", "FILE", NULL, option_string, &new->binary},
      {"old-label", "TEXT", "what the report calls OLD; also --new-label", option_string,
       &old->title},
      {"new-label", "TEXT", NULL, option_string, &new->title},
      {"git", NULL, "act as an external diff for git", option_flag, &settings.git},
      {"no-demangle", NULL, "print names as the profile has them", option_flag,
       &settings.no_demangle},
      {"j", "N", "threads", option_number, &settings.threads},
      {0},
  };
  const struct program program = {
      "boltprof-diff", "OLD NEW",
      "Compares two BOLT profiles (fdata or YAML) or two logs of function dumps.\n"
      "Exits 0 if they differ in nothing but scale, 1 if they do, 2 on trouble.\n"
      "--old-pass, --new-pass, --old-binary and --new-binary apply to one side.",
      "boltprof-diff --min-overlap 90 old.yaml new.yaml", options};
  size_t count = (size_t)argc - 1, from_git = git_count_arguments(count, argv + 1);
  string_list operands = {0};
  int status;
  if (program_start(&program, count - from_git, argv + 1, &operands, &status)) {
    warn_of_unused_options(&settings, &both);
    fill_sides(&settings, &both);
    char *const *rest = argv + 1 + count - from_git;
    status = settings.git ? compare_for_git(&settings, &operands, from_git, rest)
                          : compare_operands(&settings, &operands);
  }
  strings_free(&operands);
  filter_free(&settings.filter);
  return status;
}
