/* Our readers accept more than BOLT's, and note each liberty that a file takes. This turns their
 * notes into findings, and adds those about the file as a whole: its encoding, its last line, and
 * whether it counts anything. */
#include "check/lint/lint.h"

#include "check/lint/keys.h"
#include "check/lint/rules.h"
#include "io/words.h"

/* A remark means something only once the whole file is known, so they are collected first. */
struct remarks {
  const struct lint_log *log;
  ARRAY(struct remark) list;
  struct {
    uint64_t line;
    size_t place; /* Of the last one listed. */
    unsigned listed;
  } kinds[QUIRK_COUNT];
};

static void take_fault(void *context, uint64_t line, const char *reason) {
  struct remarks *remarks = context;
  enum quirk cause = remarks->log->cause;
  if (cause != QUIRK_REPEATED_FID) /* That one comes as a quirk too. */
    *ARRAY_PUSH(remarks->list) = (struct remark){cause, true, line, copy_string(reason)};
}

static void take_quirk(void *context, uint64_t line, enum quirk quirk, const char *detail) {
  struct remarks *remarks = context;
  if (remarks->kinds[quirk].line == line && !detail)
    return;
  remarks->kinds[quirk].line = line;
  if (remarks->kinds[quirk].listed == rules_most_listed(quirk)) {
    remarks->list.items[remarks->kinds[quirk].place].unlisted++;
    return;
  }
  remarks->kinds[quirk].listed++;
  remarks->kinds[quirk].place = remarks->list.count;
  *ARRAY_PUSH(remarks->list) =
      (struct remark){quirk, false, line, detail ? copy_string(detail) : NULL};
}

static struct finding fatal_error(const char *code, uint64_t line) {
  return (struct finding){code, SEVERITY_ERROR, EVERY_RELEASE, 0, false, line};
}

static struct finding fatal_spelling(const char *code, uint64_t line) {
  return (struct finding){code, SEVERITY_WARNING, EVERY_RELEASE, 0, true, line};
}

static void take_failure(struct report *report, const struct error *err) {
  if (err->kind == ERROR_CONTENT)
    report_add(report, fatal_error("malformed", err->line), "%s", err->message + err->reason_at);
  else
    report->unreadable = copy_string(err->message);
}

static void lint_encoding(struct report *report, const struct input *in) {
  if (in->was_compressed)
    report_add(report, (struct finding){"compressed", SEVERITY_NOTE, EVERY_RELEASE, 0, true},
               "the file is compressed");
  if (in->had_byte_order_mark)
    report_add(report, fatal_spelling("byte-order-mark", 1), "a byte order mark");
  uint64_t line = in->first_carriage_return;
  if (line == 1 || (line && report->format != FORMAT_YAML))
    report_add(report, fatal_spelling("carriage-return", line),
               "lines end in a carriage return (CRLF)");
}

/* For an input that has been read to its end, and lacked the last newline. */
static void lint_last_line(struct report *report, const struct input *in) {
  const char *end = in->limit - 1, *before = memrchr(in->buffer, '\n', (size_t)(end - in->buffer));
  const char *start = before ? before + 1 : in->buffer;
  struct line last = line_trim((struct line){start, (size_t)(end - start)});
  struct finding finding = fatal_error("no-last-newline", in->line);
  if (report->format == FORMAT_YAML && word_is(last, "...")) {
    finding = fatal_spelling(finding.code, in->line);
    finding.rejected_by = keys_strict_releases();
    report_add(report, finding, "without a newline the closing '...' is an unknown key");
  } else if (last.length > 0 && *last.text != '#') {
    finding.rejected_by = report->format == FORMAT_YAML ? 0 : EVERY_RELEASE;
    report_add(report, finding, "the last line has no newline, so the file may be cut off");
    report->is_refused = true;
  }
}

/* BOLT adds repeated records modulo 2^64. */
static bool some_record_wraps(const struct record_sum *sum) {
  uint64_t *totals = allocate(sum->slots.count, sizeof *totals);
  bool wraps = false;
  for (size_t i = 0; i < sum->pending.count; i++) {
    uint64_t *total = &totals[sum->pending.items[i].slot];
    wraps |= (*total = count_add(*total, sum->pending.items[i].count)) == UINT64_MAX;
  }
  free(totals);
  return wraps;
}

static void lint_records(struct report *report, const struct record_sum *sum) {
  uint64_t total = 0;
  for (size_t i = 0; i < sum->pending.count; i++)
    total = count_add(total, sum->pending.items[i].count);
  report->has_counts = total > 0;
  if (total == UINT64_MAX && some_record_wraps(sum))
    report_add(report, (struct finding){"sum-wraps", SEVERITY_WARNING, 0, EVERY_RELEASE, true},
               "repeats of one record add up to 2^64 or more; in BOLT the sum wraps around");
}

static bool set_has_counts(const struct block_set *set) {
  for (size_t e = 0; e < set->functions.count; e++) {
    const struct flat_function *function = &set->functions.items[e];
    for (const struct item *item = function->items; item < function->items + function->item_count;
         item++)
      if (!item->key && (item->counts[0] || item->counts[1]))
        return true;
  }
  return false;
}

/* For a file that has been read to its end. */
static void lint_content(struct report *report, const struct loader *loader) {
  if (loader->in.lacked_final_newline)
    lint_last_line(report, &loader->in);
  if (loader->header.format == FORMAT_EMPTY) {
    if (!report->is_refused)
      report_add(report, fatal_error("empty", 0), "the file has no records");
    return;
  }
  if (loader->file.records) {
    lint_records(report, loader->file.records);
  } else if (loader->file.blocks) {
    keys_lint_hashes(report, &loader->log, &loader->header);
    report->has_counts = set_has_counts(loader->file.blocks);
  } else {
    report->has_counts = file_view_weight(&loader->file) > 0;
  }
  if (!report->has_counts && !report->is_refused)
    report_add(report, (struct finding){"no-counts", SEVERITY_WARNING},
               "the profile has no counts at all");
}

void lint_file(struct loader *loader, unsigned release, struct report *report) {
  struct lint_log *log = &loader->log;
  struct remarks remarks = {log};
  struct error err;
  log->on_fault = take_fault;
  log->on_quirk = take_quirk;
  log->context = &remarks;
  loader->in.last_newline_optional = true;
  bool ended = loader_read(loader, report->path, &err);
  log->on_fault = NULL;
  log->on_quirk = NULL;
  log->context = NULL;
  report->format = loader->format;
  report->samples = loader->header.samples;
  report->xxh3 = loader->header.xxh3;
  report->is_refused = !ended || log->fault_count > 0 || log->quirk_lines[QUIRK_NO_END_MARKER];

  for (size_t i = 0; i < remarks.list.count; i++) {
    rules_apply(report, &remarks.list.items[i], log);
    free(remarks.list.items[i].detail);
  }
  free(remarks.list.items);
  if (report->format == FORMAT_YAML)
    keys_lint(report, log, release);
  if (report->format == FORMAT_DUMP)
    report_add(report, fatal_error("not-a-profile", 0),
               "this is a log of function dumps, which is no input for BOLT but for "
               "boltprof-show and boltprof-diff");
  else if (ended)
    lint_content(report, loader);
  else
    take_failure(report, &err);
  if (report->format != FORMAT_DUMP && !report->unreadable)
    lint_encoding(report, &loader->in);
  report_close(report, release);
}
