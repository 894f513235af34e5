#include "check/print/print.h"

#include "check/print/binary.h"
#include "io/output.h"

#include <inttypes.h>

/* With no line break left in it, a user's text cannot start a command of its own. */
static void add_escaped(struct text *out, const char *string, const char *reserved) {
  struct text visible = {0};
  text_add_visible(&visible, string);
  for (const char *at = text_string(&visible); *at; at++)
    text_add_format(out, strchr(reserved, *at) ? "%%%02X" : "%c", (unsigned char)*at);
  text_free(&visible);
}

static void annotate(struct text *out, enum severity severity, const char *path, uint64_t line,
                     const char *title, const char *message) {
  text_add_format(out, "::%s file=", severity_name(severity));
  add_escaped(out, input_name(path), "%:,");
  if (line)
    text_add_format(out, ",line=%" PRIu64, line);
  text_add_format(out, ",title=boltprof-check %s::", title);
  add_escaped(out, message, "%");
  text_add_char(out, '\n');
}

static void add_stale_details(struct text *message, const struct report *report) {
  enum { MOST_FUNCTIONS = 3 };
  for (size_t i = 0; i < MIN(report->binary->functions.count, MOST_FUNCTIONS); i++) {
    text_add_string(message, "; ");
    print_stale_function(message, &report->binary->functions.items[i]);
  }
  text_add_string(message, "; ");
  print_stale_advice(message, report);
}

static void annotate_report(struct text *out, const struct report *report, unsigned release) {
  if (report->unreadable)
    annotate(out, SEVERITY_ERROR, report->path, 0, "unreadable", report->unreadable);
  struct verdict verdict = release ? report_verdict(report, release) : (struct verdict){0};
  for (size_t i = 0; i < report->findings.count; i++) {
    const struct finding *finding = &report->findings.items[i];
    if (finding->severity == SEVERITY_NOTE)
      continue;
    struct text message = {0};
    text_add_string(&message, finding->message);
    if (verdict.is_repairable && finding == verdict.obstacle) {
      text_add_string(&message, "; repair: ");
      report_add_repair(&message, report, release);
    }
    if (report->binary && strcmp(finding->code, "stale") == 0)
      add_stale_details(&message, report);
    annotate(out, finding->severity, report->path, finding->line, finding->code,
             text_string(&message));
    text_free(&message);
  }
}

void print_github(FILE *out, const struct summary *summary) {
  struct text text = {0}, note = {0};
  for (size_t i = 0; i < summary->report_count; i++) {
    annotate_report(&text, &summary->reports[i], summary->options.release);
    output_drain(out, &text);
  }
  for (size_t i = 0; summary->fleet && i < summary->fleet->outliers.count; i++) {
    const struct outlier *outlier = &summary->fleet->outliers.items[i];
    annotate(&text, SEVERITY_ERROR, outlier->host->report->path, 0, "outlier", outlier->reason);
  }
  print_unrun_note(&note, summary);
  if (summary->options.release && note.length > 0)
    text_add_format(&text, "::notice title=boltprof-check::%s\n", text_string(&note));
  text_free(&note);
  output_drain_all(out, &text);
}
