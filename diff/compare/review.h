/* Every figure and verdict about two profiles, before any of it is put into words. docs/review.md
 * defines them. A figure that cannot be computed is NaN. */
#ifndef DIFF_REVIEW_H
#define DIFF_REVIEW_H
#include "diff/compare/binaries.h"
#include "diff/compare/branch_flips.h"
#include "diff/settings.h"

enum trend { TREND_STEADY, TREND_HOT, TREND_COLD, TREND_GREW, TREND_SHRANK, TREND_DILUTED };
enum refresh { REFRESH_UNKNOWN, REFRESH_NO, REFRESH_STALE, REFRESH_UNCOVERED };
enum workload { WORKLOAD_UNKNOWN, WORKLOAD_SAME, WORKLOAD_DIFFERENT };

/* A pair of functions, or one without a partner. */
struct change {
  uint32_t functions[SIDES]; /* NO_FUNCTION where it is absent. */
  enum match_kind match;
  enum code_verdict code;
  enum trend trend;
  uint64_t weights[SIDES];
  double shares[SIDES];
  double edge_overlap; /* Within the function: as if it were the whole of both profiles. */
  bool renamed;
  bool same_opcodes; /* By the binaries; then a hash of BOLT's stays the same. */
  bool held_steady;  /* Its count did, whatever its share did. */
  bool still_valid;  /* BOLT would use the old profile for it, as far as can be told. */
  bool covered;      /* The old run gave it enough weight. */
  bool selected;     /* By --function. */
};

/* Some of the functions, and their shares together. */
struct function_group {
  size_t count;
  double shares[SIDES];
};

struct review {
  const struct settings *settings;
  const struct binaries *binaries;
  struct matching matching;
  ARRAY(struct change) changes; /* Hottest first, by the larger share. */
  branch_flip_list flips;       /* Hottest first; of selected functions only. */

  double totals[SIDES]; /* Of the weight that --weight picked. */
  double function_overlap, edge_overlap;
  double uncompared[SIDES]; /* The share of paired functions' edges without a counterpart. */
  struct function_group paired, changed, unpaired[SIDES];
  bool changed_is_bound; /* Without hashes, more code may have changed than shows. */

  /* Shares of the new weight. */
  double still_valid, coverage;
  bool still_valid_is_bound; /* It may be lower. */

  bool mixes_kinds; /* Plain samples against branches, whose shares do not compare. */
  enum refresh refresh;
  enum code_verdict code;
  enum workload workload;
  bool any_selected;
  bool differs;                     /* In anything but scale. */
  bool only_outside_records_differ; /* Those of no function, so no list or diff shows it. */
};

void review_free(struct review *review);

typedef ARRAY(const struct change *) change_list;

/* The selected changes, those whose share moved most first. The caller frees the items. */
change_list review_by_movement(const struct review *review);

/* The selected changes with new weight that the old run does not cover, hottest first. */
change_list review_missed(const struct review *review);

/* NULL if the function is absent on that side. */
const struct function *change_function(const struct review *review, const struct change *change,
                                       enum side side);

/* Edges without a counterpart on both sides may well overlap too. */
static inline bool review_edge_overlap_is_bound(const struct review *review) {
  return review->uncompared[OLD] > 0 && review->uncompared[NEW] > 0;
}

/* The side whose name stands for the change. */
static inline enum side change_side(const struct change *change) {
  return change->functions[NEW] == NO_FUNCTION ? OLD : NEW;
}

/* A share that fell only because others grew is no move of the function's own. */
static inline bool change_moved(const struct change *change) {
  return change->trend != TREND_STEADY && !change->held_steady;
}

static inline double change_larger_share(const struct change *change) {
  return MAX(change->shares[OLD], change->shares[NEW]);
}
#endif
