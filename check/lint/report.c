#include "check/lint/report.h"

#include <ctype.h>
#include <stdarg.h>

const char *severity_name(enum severity severity) {
  static const char *const names[SEVERITY_COUNT] = {"note", "warning", "error"};
  return names[severity];
}

void report_add(struct report *report, struct finding finding, const char *format, ...) {
  struct error found;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(found.message, sizeof found.message, format, arguments);
  va_end(arguments);
  struct text message = {0};
  text_add_string(&message, found.message);
  if (finding.rejected_by)
    text_add_string(&message, "; fatal in BOLT");
  if (finding.rejected_by && finding.rejected_by != EVERY_RELEASE) {
    text_add_char(&message, ' ');
    releases_describe(&message, finding.rejected_by);
  }
  finding.message = copy_string(text_string(&message));
  text_free(&message);
  *ARRAY_PUSH(report->findings) = finding;
}

static int compare_findings(const void *left, const void *right) {
  const struct finding *a = left, *b = right;
  if (a->line != b->line)
    return COMPARE(a->line, b->line);
  if (a->rejected_by != b->rejected_by)
    return COMPARE(b->rejected_by, a->rejected_by);
  return strcmp(a->message, b->message);
}

static bool obstructs(const struct finding *finding, unsigned release) {
  return (finding->rejected_by | finding->harmed) & release_bit(release);
}

void report_close(struct report *report, unsigned release) {
  sort(report->findings.items, report->findings.count, sizeof(struct finding), compare_findings);
  for (size_t i = 0; i < report->findings.count; i++) {
    struct finding *finding = &report->findings.items[i];
    report->is_damaged |= finding->severity == SEVERITY_ERROR;
    if (release && !finding->is_cut)
      finding->severity =
          obstructs(finding, release) ? SEVERITY_ERROR : MIN(finding->severity, SEVERITY_WARNING);
    report->counts[finding->severity]++;
  }
}

void report_free(struct report *report) {
  for (size_t i = 0; i < report->findings.count; i++)
    free(report->findings.items[i].message);
  free(report->findings.items);
  free(report->unreadable);
  if (!report->binary)
    return;
  for (size_t i = 0; i < report->binary->functions.count; i++) {
    free(report->binary->functions.items[i].name);
    free(report->binary->functions.items[i].reason);
  }
  free(report->binary->functions.items);
  free(report->binary->build_id);
  free(report->binary);
}

static const char *caveat_for(const struct report *report, unsigned release) {
  if (report->samples && (releases_with(SAMPLES_NEED_FULL_MODE) & release_bit(release)))
    return report->format == FORMAT_YAML ? "if it wrote the file, and only with --lite=0"
                                         : "only with --lite=0";
  if (report->format == FORMAT_PREAGGREGATED && report->samples)
    return "only with perf2bolt --ba";
  if (report->format == FORMAT_YAML && !report->xxh3)
    return "if that same release wrote it, since std-hash differs in each";
  return NULL;
}

struct verdict report_verdict(const struct report *report, unsigned release) {
  struct verdict verdict = {OUTCOME_WHOLE};
  for (size_t i = 0; i < report->findings.count; i++) {
    const struct finding *finding = &report->findings.items[i];
    if (!obstructs(finding, release))
      continue;
    enum outcome outcome =
        finding->rejected_by & release_bit(release) ? OUTCOME_REJECTED : OUTCOME_PARTIAL;
    /* BOLT parses all of a YAML file before it uses any, but takes other formats line by line. */
    if (!verdict.obstacle || (report->format == FORMAT_YAML && outcome > verdict.outcome)) {
      verdict.obstacle = finding;
      verdict.outcome = outcome;
    }
    if (!verdict.lasting && !finding->merge_repairs)
      verdict.lasting = finding;
  }
  verdict.is_repairable =
      verdict.obstacle && !verdict.lasting && !report->is_refused && report->has_counts;
  verdict.caveat = verdict.obstacle ? NULL : caveat_for(report, release);
  return verdict;
}

void add_shell_operand(struct text *out, const char *path) {
  bool plain = true;
  for (const char *at = path; *at; at++)
    plain &= isalnum((unsigned char)*at) || strchr("+-./:=_", *at);
  text_add_string(out, plain ? "" : "'");
  text_add_string(out, (*path == '-' && path[1]) || *path == '@' ? "./" : "");
  for (; *path; path++)
    text_add_format(out, *path == '\'' ? "'\\%c'" : "%c", *path);
  text_add_string(out, plain ? "" : "'");
}

void report_add_repair(struct text *out, const struct report *report, unsigned release) {
  static const char *const extensions[FORMAT_COUNT] = {
      [FORMAT_FDATA] = "fdata", [FORMAT_YAML] = "yaml", [FORMAT_PREAGGREGATED] = "txt"};
  text_add_format(out, "boltprof-merge --for-bolt %u -o repaired.%s ", release,
                  extensions[report->format]);
  add_shell_operand(out, report->path);
}
