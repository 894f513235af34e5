#include "check/lint/keys.h"

#include <ctype.h>

enum { LONGEST_KEY = 32 };

release_set keys_strict_releases(void) {
  return EVERY_RELEASE & ~releases_with(SKIPS_UNKNOWN_KEYS);
}

static int fold(char letter) {
  return letter == '_' ? '-' : tolower((unsigned char)letter);
}

/* Letters changed, added, dropped or swapped. Case, and '_' for '-', cost nothing. */
static unsigned typing_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
  unsigned cost[LONGEST_KEY + 1][LONGEST_KEY + 1];
  for (unsigned i = 0; i <= a_length; i++) {
    for (unsigned j = 0; j <= b_length; j++) {
      unsigned best = i + j;
      if (i && j)
        best = MIN(MIN(cost[i - 1][j], cost[i][j - 1]) + 1,
                   cost[i - 1][j - 1] + (fold(a[i - 1]) != fold(b[j - 1])));
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        best = MIN(best, cost[i - 2][j - 2] + 1);
      cost[i][j] = best;
    }
  }
  return cost[a_length][b_length];
}

/* The key of `level` that `name` may be a slip for, or KEY_UNKNOWN. */
static enum key nearest_key(struct name name, enum level level) {
  enum key nearest = KEY_UNKNOWN;
  unsigned least = UINT32_MAX;
  for (enum key key = 0; key < KEY_COUNT && name.length <= LONGEST_KEY; key++) {
    size_t length = strlen(schema[key].name);
    if (schema[key].level != level || length > LONGEST_KEY)
      continue;
    unsigned distance = typing_distance(name.text, name.length, schema[key].name, length);
    if (distance < least && 3 * (size_t)distance <= MIN(MAX(length, name.length), 8)) {
      least = distance;
      nearest = key;
    }
  }
  return nearest;
}

static void lint_unknown(struct report *report, struct name name, struct key_place place) {
  char hint[100] = "";
  enum key meant = nearest_key(name, place.level);
  if (meant != KEY_UNKNOWN)
    snprintf(hint, sizeof hint, " (did you mean '%s'?)", schema[meant].name);
  for (enum level level = 0; level < LEVEL_COUNT && !*hint; level++)
    if (schema_find(level, name.text, name.length) != KEY_UNKNOWN)
      snprintf(hint, sizeof hint, " (it belongs to the %s)", level_name(level));
  report_add(report,
             (struct finding){"unknown-key", SEVERITY_WARNING, keys_strict_releases(), 0, true,
                              place.line},
             "unknown key '%.200s' in the %s%s", name.text, level_name(place.level), hint);
}

static void lint_known(struct report *report, enum key key, uint64_t line, unsigned release) {
  release_set knowing = releases_knowing(key);
  if (knowing == EVERY_RELEASE)
    return;
  bool skipped = release && !((knowing | keys_strict_releases()) & release_bit(release));
  struct text releases = {0};
  releases_describe(&releases, knowing);
  report_add(report,
             (struct finding){"release-key", skipped ? SEVERITY_WARNING : SEVERITY_NOTE,
                              keys_strict_releases() & ~knowing, 0, true, line},
             "the %s key '%s' is known only to BOLT %s", level_name(schema[key].level),
             schema[key].name, text_string(&releases));
  text_free(&releases);
}

void keys_lint(struct report *report, const struct lint_log *log, unsigned release) {
  report->writers = EVERY_RELEASE;
  for (enum key key = 0; key < KEY_COUNT; key++) {
    if (log->key_lines[key]) {
      lint_known(report, key, log->key_lines[key], release);
      report->writers &= releases_knowing(key);
    } else if (schema[key].traits & IS_ALWAYS_WRITTEN) {
      report->writers &= ~releases_knowing(key);
    }
  }
  for (size_t i = 0; i < MIN(log->unknown_keys.list.count, LINT_LOG_MOST_FAULTS); i++) {
    lint_unknown(report, log->unknown_keys.list.items[i], log->unknown_key_places.items[i]);
    report->writers = 0;
  }
}

void keys_lint_hashes(struct report *report, const struct lint_log *log,
                      const struct header *header) {
  uint64_t line = log->key_lines[header->states_hash_func ? KEY_HASH_FUNC : KEY_HEADER];
  struct text releases = {0};
  release_set others =
      EVERY_RELEASE & ~releases_hashing_like(header, log->key_lines[KEY_BLOCK_HASH]);
  releases_describe(&releases, others);
  report_add(report, (struct finding){"stale-hashes", SEVERITY_NOTE, 0, others, false, line},
             "%s, which BOLT %s cannot reproduce, so every function is stale there; fdata suits "
             "every release",
             header->xxh3               ? "the hashes are xxh3"
             : header->states_hash_func ? "the hashes are std-hash"
                                        : "without 'hash-func' the hashes are std-hash",
             text_string(&releases));
  text_free(&releases);
}
