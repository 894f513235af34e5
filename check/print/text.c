#include "check/print/print.h"

#include "check/print/binary.h"
#include "io/output.h"
#include "report/figures.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_GROUPS = 10 };

struct printer {
  struct text text;
  const struct summary *summary;
  bool colour;
  bool said_whole; /* Some release "reads it whole", which must not be taken for "it fits". */
};

/* "FILE:LINE: LABEL: message" */
static void add_message(struct printer *self, const char *path, uint64_t line, const char *label,
                        enum severity severity, const char *message) {
  text_add_visible(&self->text, input_name(path));
  if (line)
    text_add_format(&self->text, ":%" PRIu64, line);
  const char *paint = severity == SEVERITY_ERROR ? "\033[1;31m" : "\033[1;35m";
  text_add_format(&self->text, ": %s%s:%s ", self->colour ? paint : "", label,
                  self->colour ? "\033[0m" : "");
  text_add_visible(&self->text, message);
  text_add_char(&self->text, '\n');
}

static bool is_listed(const struct finding *finding) {
  return finding->severity != SEVERITY_NOTE;
}

static void add_obstacle(struct text *text, const char *lead, const struct finding *finding) {
  text_add_format(text, "    %s", lead);
  if (finding->line)
    text_add_format(text, "line %" PRIu64 ": ", finding->line);
  text_add_visible(text, finding->message);
  text_add_char(text, '\n');
}

/* `releases` all have this verdict. */
static void add_verdict(struct text *text, const struct report *report, release_set releases,
                        struct verdict verdict) {
  static const char *const outcomes[] = {"reads it whole", "loads it and loses counts",
                                         "rejects it"};
  text_add_string(text, "  BOLT ");
  releases_describe(text, releases);
  text_add_format(text, ": %s", outcomes[verdict.outcome]);
  if (verdict.caveat)
    text_add_format(text, ", %s", verdict.caveat);
  if (verdict.obstacle && is_listed(verdict.obstacle) && verdict.obstacle->line)
    text_add_format(text, " at line %" PRIu64, verdict.obstacle->line);
  text_add_char(text, '\n');
  if (verdict.obstacle && !is_listed(verdict.obstacle))
    add_obstacle(text, "", verdict.obstacle);
  if (verdict.lasting && verdict.lasting != verdict.obstacle && !is_listed(verdict.lasting))
    add_obstacle(text, "no rewrite helps: ", verdict.lasting);
  if (!verdict.is_repairable)
    return;
  release_set run = releases & releases_with(WAS_RUN);
  struct text command = {0};
  report_add_repair(&command, report,
                    RELEASE_FIRST + (unsigned)__builtin_ctz(run ? run : releases));
  text_add_string(text, "    repair: ");
  text_add_visible(text, text_string(&command));
  text_add_char(text, '\n');
  text_free(&command);
}

static bool same_verdict(struct verdict a, struct verdict b) {
  return a.outcome == b.outcome && a.obstacle == b.obstacle && a.lasting == b.lasting &&
         a.caveat == b.caveat;
}

static void add_verdicts(struct printer *self, const struct report *report, release_set releases) {
  struct text *text = &self->text;
  text_add_visible(text, input_name(report->path));
  text_add_format(text, ": %s%s",
                  report->format == FORMAT_EMPTY ? "no profile" : format_name(report->format),
                  report->samples ? " of samples" : "");
  if (report->writers) {
    text_add_string(text, ", with the keys of BOLT ");
    releases_describe(text, report->writers);
  }
  text_add_char(text, '\n');
  release_set alike = 0;
  struct verdict held = {0};
  for (unsigned release = RELEASE_FIRST; release < RELEASE_END; release++) {
    if (!(releases & release_bit(release)))
      continue;
    struct verdict verdict = report_verdict(report, release);
    if (alike && !same_verdict(held, verdict)) {
      add_verdict(text, report, alike, held);
      alike = 0;
    }
    alike |= release_bit(release);
    held = verdict;
    self->said_whole |= verdict.outcome == OUTCOME_WHOLE;
  }
  add_verdict(text, report, alike, held);
}

static void add_report(struct printer *self, const struct report *report, bool quiet) {
  for (size_t i = 0; i < report->findings.count; i++) {
    const struct finding *finding = &report->findings.items[i];
    if (is_listed(finding))
      add_message(self, report->path, finding->line, severity_name(finding->severity),
                  finding->severity, finding->message);
  }
  release_set releases = summary_releases(self->summary);
  bool is_wanted = !quiet && (!self->summary->fleet || report->counts[SEVERITY_ERROR] > 0);
  if (releases && is_wanted && !report->unreadable)
    add_verdicts(self, report, releases);
  if (report->binary && is_wanted)
    print_binary_report(&self->text, report);
}

static void add_groups(struct text *text, const char *noun, const group_list *groups,
                       bool with_build_id) {
  for (size_t i = 0; i < MIN(groups->count, MOST_GROUPS); i++) {
    const struct group *group = &groups->items[i];
    text_add_format(text, "%s %zu: %s host%s, such as ", noun, i + 1,
                    figure_count(group->size).text, plural(group->size));
    text_add_visible(text, input_name(group->first->report->path));
    if (with_build_id && group->first->signature->build_id) {
      text_add_string(text, ", build-id ");
      text_add_visible(text, group->first->signature->build_id);
    }
    text_add_char(text, '\n');
  }
  if (groups->count > MOST_GROUPS)
    text_add_format(text, "and %s more\n", figure_count(groups->count - MOST_GROUPS).text);
}

static void add_fleet(struct printer *self, const struct fleet *fleet, bool quiet) {
  if (!quiet) {
    add_groups(&self->text, "build", &fleet->builds, true);
    add_groups(&self->text, "build 1, workload", &fleet->workloads, false);
    if (!isnan(fleet->settled))
      text_add_format(&self->text,
                      "build 1 is %s settled: the edge overlap of two halves of its hosts\n",
                      fleet->settled > 0 ? figure_share(fleet->settled).text : "0%");
  }
  for (size_t i = 0; i < fleet->outliers.count; i++) {
    const struct outlier *outlier = &fleet->outliers.items[i];
    add_message(self, outlier->host->report->path, 0, "outlier", SEVERITY_ERROR, outlier->reason);
  }
}

static void add_count(struct text *text, const char *before, size_t count, const char *noun) {
  text_add_format(text, "%s%s %s%s", before, figure_count(count).text, noun, plural(count));
}

void print_unrun_note(struct text *out, const struct summary *summary) {
  release_set unrun = summary_releases(summary) & ~releases_with(WAS_RUN);
  if (!unrun)
    return;
  text_add_string(out, "not run by boltprof's tests, so judged from LLVM's history: BOLT ");
  releases_describe(out, unrun);
}

static void add_totals(struct text *text, const struct summary *summary) {
  size_t length = text->length;
  print_unrun_note(text, summary);
  add_count(text, text->length > length ? "\n" : "", summary->report_count, "file");
  add_count(text, ": ", summary->errors, "error");
  add_count(text, ", ", summary->warnings, "warning");
  if (summary->unreadable)
    add_count(text, ", ", summary->unreadable, "unreadable file");
  if (summary->fleet)
    add_count(text, ", ", summary->fleet->outliers.count, "outlier");
  text_add_char(text, '\n');
}

void print_text(FILE *out, const struct summary *summary, bool quiet, bool colour) {
  struct printer self = {.summary = summary, .colour = colour};
  for (size_t i = 0; i < summary->report_count; i++) {
    add_report(&self, &summary->reports[i], quiet);
    output_drain(out, &self.text);
  }
  if (summary->fleet)
    add_fleet(&self, summary->fleet, quiet);
  if (self.said_whole && !summary->options.binary)
    text_add_string(&self.text,
                    "not checked: whether the counts fit your binary; --binary tells\n");
  if (!quiet)
    add_totals(&self.text, summary);
  output_drain_all(out, &self.text);
}
