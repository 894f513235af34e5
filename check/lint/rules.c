#include "check/lint/rules.h"

#include "report/figures.h"

enum effect {
  HARMLESS,
  FATAL,
  LOSES_COUNTS,
  ENDS_READING, /* In fdata, after the first record; fatal anywhere else. */
  FATAL_WITHOUT_TRACES,
  FATAL_REPEAT,
  LOSING_REPEAT, /* As FATAL_REPEAT, and the other releases lose counts. */
};

enum {
  IS_ERROR = 1, /* The profile itself is wrong, and not just its spelling. */
  MERGE_REPAIRS = 2,
  LISTED_ONCE = 4,
};

struct rule {
  const char *code;
  enum effect effect;
  unsigned traits;
  const char *found;       /* NULL if the reader says it. */
  const char *consequence; /* Or NULL. */
};

static const char ignores_rest[] = "BOLT ignores the rest of the file, and exits with 0";
static const char discards_function[] = "BOLT discards the function's counts as stale";

/* clang-format off */
static const struct rule rules[QUIRK_COUNT] = {
  [QUIRK_NONE] = {"malformed", FATAL},
  [QUIRK_SKIPPED_LINE] = {"skipped-line", ENDS_READING, MERGE_REPAIRS, "a blank line or a comment"},
  [QUIRK_LEADING_BLANK] = {"leading-blank", ENDS_READING, MERGE_REPAIRS, "the line is indented"},
  [QUIRK_REPEATED_HEADER] = {"repeated-header", ENDS_READING, MERGE_REPAIRS,
    "a header stands twice, as if files were concatenated"},
  [QUIRK_STRAY_LINE] = {"malformed", ENDS_READING},
  [QUIRK_TAB] = {"tab", FATAL, MERGE_REPAIRS, "a tab in place of a space"},
  [QUIRK_TRAILING_COMMENT] = {"trailing-comment", FATAL, MERGE_REPAIRS, "the line ends in a comment"},
  [QUIRK_HEADER_ORDER] = {"header-order", FATAL, MERGE_REPAIRS,
    "'no_lbr' comes after 'boltedcollection', as perf2bolt writes them"},
  [QUIRK_HEADER_SPACING] = {"header-spacing", FATAL, MERGE_REPAIRS, "the header has a space too many"},
  [QUIRK_BRANCH_AFTER_MEMORY] = {"record-after-memory", LOSES_COUNTS, MERGE_REPAIRS | LISTED_ONCE,
    "a branch or a sample comes after a memory record", ignores_rest},
  [QUIRK_ALIAS_COUNT] = {"alias-count", LOSES_COUNTS, 0,
    "a name ends in '(*N)'", "in fdata that matches no function, so delete it"},
  [QUIRK_NEGATIVE_COUNT] = {"negative-count", HARMLESS, 0, NULL, "BOLT subtracts it"},
  [QUIRK_MORE_MISPREDICTIONS] = {"more-mispredictions", HARMLESS, 0,
    "there are more mispredictions than branches"},

  [QUIRK_LOOSE_START] = {"first-line", FATAL, MERGE_REPAIRS,
    "the first line is not exactly '---', which is how BOLT tells YAML"},
  [QUIRK_LOOSE_VALUE] = {"spelling", FATAL, MERGE_REPAIRS},
  [QUIRK_COMMA_IN_EVENTS] = {"comma-in-events", FATAL, MERGE_REPAIRS, "'profile-events' holds a comma"},
  [QUIRK_SECOND_DOCUMENT] = {"second-document", LOSES_COUNTS, MERGE_REPAIRS,
    "another document starts, as if files were concatenated", ignores_rest},
  [QUIRK_NO_END_MARKER] = {"no-end-marker", HARMLESS, IS_ERROR,
    "the closing '...' is missing, so the file may be cut off"},
  [QUIRK_PROBES_WITHOUT_TABLE] = {"probes-without-table", HARMLESS, 0,
    "the pseudo probes lack their table, pseudo_probe_desc",
    "BOLT crashes if it matches stale code by probes; a merge drops them"},
  [QUIRK_BROKEN_PROBES] = {"broken-probes", HARMLESS},
  [QUIRK_REPEATED_KEY] = {"repeated-key", FATAL_REPEAT},
  [QUIRK_OVERWRITTEN_KEY] = {"repeated-key", LOSING_REPEAT, 0, NULL, "one of its values is lost"},
  [QUIRK_REPEATED_NAME] = {"repeated-name", LOSES_COUNTS, IS_ERROR | MERGE_REPAIRS, NULL,
    "BOLT uses only one of the two entries"},
  [QUIRK_REPEATED_FID] = {"repeated-fid", LOSES_COUNTS, IS_ERROR | MERGE_REPAIRS, NULL,
    "in BOLT the earlier function loses its profile"},
  [QUIRK_ZERO_FID] = {"zero-fid", LOSES_COUNTS, MERGE_REPAIRS,
    "the function has the fid 0", "BOLT credits it with every call to an unknown callee"},
  [QUIRK_NO_PROFILE_MARKER] = {"no-profile-marker", LOSES_COUNTS, MERGE_REPAIRS,
    "the function's 'exec' is 2^64-1", "BOLT takes that for no count at all"},
  [QUIRK_REPEATED_BLOCK] = {"repeated-block", LOSES_COUNTS, MERGE_REPAIRS, NULL,
    "BOLT keeps only the later count"},
  [QUIRK_BLOCK_BEYOND] = {"block-beyond-nblocks", LOSES_COUNTS, IS_ERROR, NULL, discards_function},
  [QUIRK_SUCCESSOR_BEYOND] = {"successor-beyond-nblocks", LOSES_COUNTS, 0, NULL, discards_function},
  [QUIRK_NOT_DEPTH_FIRST] = {"block-order", LOSES_COUNTS, LISTED_ONCE,
    "the blocks are not in depth-first order, but the header lacks 'dfs-order: false'", discards_function},
  [QUIRK_COUNTS_OF_OTHER_KIND] = {"counts-of-other-kind", LOSES_COUNTS, LISTED_ONCE, NULL,
    "BOLT ignores such counts"},

  [QUIRK_TRAILING_BLANKS] = {"trailing-blanks", FATAL, MERGE_REPAIRS, "the line ends in several spaces"},
  [QUIRK_HEX_PREFIX] = {"hex-prefix", FATAL, MERGE_REPAIRS | LISTED_ONCE, "an address starts with '0x'"},
  [QUIRK_NEWER_RECORD] = {"newer-record", FATAL_WITHOUT_TRACES, LISTED_ONCE,
    "a record of the kind r, T, R, S or E"},
  [QUIRK_TRUNK_SPELLING] = {"unreleased-spelling", FATAL, MERGE_REPAIRS | LISTED_ONCE,
    "a negative address, mispredictions in a T or R record, or none in a B record"},
  [QUIRK_OBJECT_PREFIX] = {"object-prefix", HARMLESS, LISTED_ONCE, "an address names its object",
    "BOLT ignores that, and may credit another object's address to the binary"},
  [QUIRK_SAMPLES_AND_BRANCHES] = {"samples-and-branches", LOSES_COUNTS, 0,
    "the file has both samples and branches", "perf2bolt ignores one of the two"},
};
/* clang-format on */

unsigned rules_most_listed(enum quirk quirk) {
  enum { MOST_WARNINGS = 100 };
  unsigned traits = rules[quirk].traits;
  return traits & LISTED_ONCE ? 1 : traits & IS_ERROR ? LINT_LOG_MOST_FAULTS : MOST_WARNINGS;
}

/* What becomes of a line at which the reader of fdata gives up. */
static struct rule place_ending(struct rule rule, const struct remark *remark,
                                const struct report *report, const struct lint_log *log) {
  bool after_records = log->first_record_line && remark->line > log->first_record_line;
  if (report->format != FORMAT_FDATA || !after_records) {
    rule.effect = FATAL;
  } else if (remark->is_fault || remark->line <= log->late_record_line) {
    rule.effect = LOSES_COUNTS;
    rule.consequence = ignores_rest;
  } else {
    rule.effect = HARMLESS;
    rule.consequence = "BOLT calls the file corrupted, though no record follows";
  }
  return rule;
}

static release_set rejecting(enum effect effect) {
  if (effect == FATAL_WITHOUT_TRACES)
    return EVERY_RELEASE & ~releases_with(READS_EVERY_TRACE);
  if (effect == FATAL_REPEAT || effect == LOSING_REPEAT)
    return EVERY_RELEASE & ~releases_with(TAKES_REPEATED_KEYS);
  return effect == FATAL ? EVERY_RELEASE : 0;
}

void rules_apply(struct report *report, const struct remark *remark, const struct lint_log *log) {
  struct rule rule = rules[remark->quirk];
  if (rule.effect == ENDS_READING)
    rule = place_ending(rule, remark, report, log);
  struct finding finding = {
      rule.code,
      SEVERITY_WARNING,
      rejecting(rule.effect),
      rule.effect == LOSES_COUNTS || rule.effect == LOSING_REPEAT ? EVERY_RELEASE : 0,
      rule.traits & MERGE_REPAIRS,
      remark->line,
      .is_cut = remark->quirk == QUIRK_NO_END_MARKER};
  if (remark->is_fault || (rule.traits & IS_ERROR))
    finding.severity = SEVERITY_ERROR;
  else if (rule.effect == FATAL_WITHOUT_TRACES)
    finding.severity = SEVERITY_NOTE;
  char more[64] = "";
  if (remark->unlisted)
    snprintf(more, sizeof more, " (and %s more below)", figure_count(remark->unlisted).text);
  report_add(report, finding, "%s%s%s%s", remark->detail ? remark->detail : rule.found, more,
             rule.consequence ? "; " : "", rule.consequence ? rule.consequence : "");
}
