#include "check/print/binary.h"

#include "binary/binary.h"
#include "report/demangle.h"
#include "report/figures.h"

#include "report/shorten.h"
#include <math.h>

enum { MOST_FUNCTIONS = 10, NAME_WIDTH = 60 };

void print_stale_function(struct text *out, const struct stale_function *function) {
  struct text name = {0}, visible = {0};
  demangle_add(&name, function->name, NAME_FULL);
  text_add_visible(&visible, text_string(&name));
  text_add_format(out, "%s ", figure_share(function->share).text);
  label_add_within(out, text_string(&visible), NAME_WIDTH);
  text_add_format(out, ": %s", function->reason);
  text_free(&name);
  text_free(&visible);
}

void print_stale_advice(struct text *out, const struct report *report) {
  text_add_string(out, "record a new profile, or carry this one over: boltprof-merge --onto ");
  add_shell_operand(out, report->binary->binary->path);
  text_add_string(out, " --binary OLD_BINARY -o new.fdata ");
  add_shell_operand(out, report->path);
}

/* Adds `line` as one indented line, and empties it. */
static void add_line(struct text *out, int indent, struct text *line) {
  text_add_format(out, "%*s", indent, "");
  text_add_visible(out, text_string(line));
  text_add_char(out, '\n');
  line->length = 0;
}

static const char *compare_build_ids(const struct binary_report *result) {
  if (!result->build_id)
    return "the profile has no build-id to compare";
  if (!result->binary->build_id)
    return "the binary has no build-id to compare";
  return build_ids_agree(result->build_id, result->binary->build_id) ? "the build-id is the same"
                                                                     : "the build-id differs";
}

static const char *share_or_none(double share, struct figure *figure) {
  *figure = figure_share(share);
  return share > 0 ? figure->text : "none";
}

void print_binary_report(struct text *out, const struct report *report) {
  const struct binary_report *result = report->binary;
  struct text line = {0};
  struct figure stale, missing;
  text_add_format(&line, "on %s: %s", result->binary->path, compare_build_ids(result));
  add_line(out, 2, &line);
  text_add_format(&line, "%s of the weight is stale, and %s is in missing functions",
                  share_or_none(result->stale_share, &stale),
                  share_or_none(result->missing_share, &missing));
  if (fabs(result->bolt_stale_share - result->stale_share) >= 0.01 && result->bolt_stale_share > 0)
    text_add_format(&line, " (%s stale, as llvm-bolt counts)",
                    figure_share(result->bolt_stale_share).text);
  add_line(out, 4, &line);
  size_t listed = MIN(result->functions.count, MOST_FUNCTIONS);
  for (size_t i = 0; i < listed; i++) {
    print_stale_function(&line, &result->functions.items[i]);
    add_line(out, 11 - (int)strlen(figure_share(result->functions.items[i].share).text), &line);
  }
  if (result->function_count > listed)
    text_add_format(out, "      and %s more\n", figure_count(result->function_count - listed).text);
  if (result->mismatch_share > 0)
    text_add_format(out, "    %s of its fall-throughs cross code that cannot fall through\n",
                    figure_share(result->mismatch_share).text);
  if (result->undecoded_share > 0)
    text_add_format(out,
                    "    %s is in PLT stubs or code that cannot be decoded, and was not checked\n",
                    figure_share(result->undecoded_share).text);
  if (report->samples)
    text_add_string(
        out,
        "    plain samples show little of the code, and BOLT takes them whether they fit or not\n");
  if (report->format == FORMAT_YAML && !build_ids_agree(result->build_id, result->binary->build_id))
    text_add_string(
        out,
        "    only BOLT can compute its function hashes, so it may find more functions stale\n");
  if (result->exceeds_limit) {
    print_stale_advice(&line, report);
    add_line(out, 4, &line);
  }
  text_free(&line);
}
