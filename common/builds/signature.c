/* Looks for contradictions between two profiles. There are four kinds of evidence.
 *
 * 1. In YAML, one name with two hashes, numbers of blocks, lengths of a block or inline trees.
 *    That is proof.
 * 2. In fdata, near misses. Two runs of one build branch from the same offsets of a function, or
 *    from unrelated ones if they take other paths. Once the code has moved, many offsets that only
 *    one file has lie a few bytes from one that only the other has.
 * 3. In fdata, most well-sampled functions share under half of their offsets. This covers AArch64,
 *    where moved code lands on other instructions and near misses are common in one build.
 * 4. Names that agree only without their Rust hash or ThinLTO suffix.
 *
 * bench/builds measures what the constants below catch, and what they refuse wrongly. */
#include "builds/signature.h"

#include "base/count.h"

enum {
  MOST_FUNCTIONS = 200, /* Enough for every hot one. More add time, and false alarms. */
  HOT_PARTS = 100,      /* A hot function has one part in this many of the weight. */
  DENSE_SAMPLES = 10,   /* For each offset. */
  NEAR = 4,             /* Bytes. */
  MANY_NEAR_MISSES = 5, /* A sparse function can have fewer by chance. */
  LEAST_OFFSETS = 8,    /* To judge a function by the share of offsets in common, */
  LEAST_DENSE = 8,      /* and so many such functions to judge by their majority. */
};

int signature_order(const void *left, const void *right) {
  const struct function_signature *a = left, *b = right;
  if (a->name_hashes.stem != b->name_hashes.stem)
    return COMPARE(a->name_hashes.stem, b->name_hashes.stem);
  return a->name == b->name ? 0 : strcmp(a->name, b->name);
}

void signature_free(struct signature *signature) {
  free(signature->functions.items);
  free(signature->offsets);
}

uint64_t histogram_least_weight(const struct weight_histogram *histogram) {
  size_t functions = 0;
  for (int bit = 63; bit >= 0; bit--) {
    if (functions + histogram->functions[bit] > MOST_FUNCTIONS && functions >= LEAST_DENSE)
      return (uint64_t)2 << bit;
    functions += histogram->functions[bit];
  }
  return 1;
}

bool weight_is_hot(uint64_t weight, uint64_t total) {
  return weight > 0 && weight >= total / HOT_PARTS;
}

bool weight_is_dense(uint64_t weight, size_t offsets, uint64_t least_count) {
  return offsets > 0 && weight >= count_multiply(DENSE_SAMPLES * offsets, MAX(least_count, 1));
}

struct offset_counts {
  size_t shared, near_misses;
  size_t close;   /* Neighbours within one file: here near misses are to be expected. */
  size_t stretch; /* The most by which near misses outnumber both in any part of the function. */
};

static bool is_aligned(const struct function_signature *function) {
  for (size_t i = 0; i < function->offset_count; i++)
    if (function->offsets[i] % NEAR)
      return false;
  return true;
}

static struct offset_counts count_offsets(const struct function_signature *a,
                                          const struct function_signature *b) {
  enum { IN_A = 1, IN_B = 2, IN_BOTH = 3 };
  if (a->offset_count == b->offset_count &&
      memcmp(a->offsets, b->offsets, a->offset_count * sizeof *a->offsets) == 0)
    return (struct offset_counts){a->offset_count};
  struct offset_counts counts = {0};
  uint64_t previous = 0, closest = is_aligned(a) && is_aligned(b) ? NEAR : NEAR - 1;
  unsigned previous_files = 0;
  bool previous_is_paired = false;
  for (size_t i = 0, j = 0, lead = 0; i < a->offset_count || j < b->offset_count;) {
    bool in_a = j == b->offset_count || (i < a->offset_count && a->offsets[i] <= b->offsets[j]);
    bool in_b = i == a->offset_count || (j < b->offset_count && b->offsets[j] <= a->offsets[i]);
    uint64_t offset = in_a ? a->offsets[i] : b->offsets[j];
    unsigned files = in_a * IN_A | in_b * IN_B;
    bool is_close = (files & previous_files) && offset - previous <= closest;
    bool is_near_miss = files != IN_BOTH && (files ^ previous_files) == IN_BOTH &&
                        offset - previous <= NEAR && !previous_is_paired;
    counts.shared += files == IN_BOTH;
    counts.close += is_close;
    counts.near_misses += is_near_miss;
    lead += is_near_miss;
    lead -= MIN(lead, (size_t)is_close + (files == IN_BOTH));
    counts.stretch = MAX(counts.stretch, lead);
    previous = offset;
    previous_files = files;
    previous_is_paired = is_near_miss;
    i += in_a;
    j += in_b;
  }
  return counts;
}

static bool details_conflict(const struct function_signature *a,
                             const struct function_signature *b) {
  for (size_t i = 0, j = 0; i < a->detail_count && j < b->detail_count;) {
    int order = COMPARE(a->details[i] >> 32, b->details[j] >> 32);
    if (order == 0 && a->details[i] != b->details[j])
      return true;
    i += order <= 0;
    j += order >= 0;
  }
  return false;
}

/* What one pair of functions says. */
struct finding {
  enum code_verdict verdict;
  bool is_decisive; /* A change that needs no second one. */
  bool is_dense, shares_few;
};

static struct finding examine(const struct function_signature *a,
                              const struct function_signature *b) {
  if (details_conflict(a, b))
    return (struct finding){CODE_CHANGED, true};
  if ((a->hash || a->nblocks) && (b->hash || b->nblocks)) {
    bool same = a->hash == b->hash && a->nblocks == b->nblocks;
    return (struct finding){same ? CODE_SAME : CODE_CHANGED, !same};
  }
  size_t fewer = MIN(a->offset_count, b->offset_count);
  if (fewer < FEW_NEAR_MISSES)
    return (struct finding){CODE_UNKNOWN};
  struct offset_counts counts = count_offsets(a, b);
  bool is_hot = a->is_hot || b->is_hot, is_dense = a->is_dense || b->is_dense;
  struct finding finding = {.is_dense = is_dense && fewer >= LEAST_OFFSETS};
  finding.shares_few = finding.is_dense && 2 * counts.shared < fewer;
  /* Where instructions have one width, sparse files have neighbouring branches by chance. */
  size_t factor = !is_dense && is_aligned(a) && is_aligned(b) ? 2 : 1;
  if (counts.stretch >= factor * MANY_NEAR_MISSES ||
      ((is_dense || (is_hot && !a->is_one_of_many)) &&
       counts.near_misses >= MAX(factor * FEW_NEAR_MISSES, counts.shared + counts.close))) {
    finding.verdict = CODE_CHANGED;
    finding.is_decisive = is_hot;
  } else if (finding.is_dense && !finding.shares_few && counts.stretch < FEW_NEAR_MISSES) {
    finding.verdict = CODE_SAME;
  }
  return finding;
}

enum code_verdict signature_compare_code(const struct function_signature *a,
                                         const struct function_signature *b) {
  struct finding finding = examine(a, b);
  return finding.shares_few ? CODE_CHANGED : finding.verdict;
}

bool signature_is_suspect(const struct function_signature *a, const struct function_signature *b) {
  return signature_order(a, b) != 0 || signature_compare_code(a, b) == CODE_CHANGED;
}

/* Functions with one kind of evidence, and the one to name: hot if any is, and first by name. */
struct suspects {
  size_t count;
  const char *example;
  bool has_hot;
};

static void add_suspect(struct suspects *suspects, const struct function_signature *a,
                        const struct function_signature *b) {
  const char *name = strcmp(a->name, b->name) < 0 ? a->name : b->name;
  bool is_hot = a->is_hot || b->is_hot;
  if (suspects->count++ == 0 || is_hot > suspects->has_hot ||
      (is_hot == suspects->has_hot && strcmp(name, suspects->example) < 0))
    *suspects = (struct suspects){suspects->count, name, is_hot};
}

struct rename {
  const struct function_signature *a, *b;
};

struct evidence {
  struct suspects changed, sharing_few;
  size_t compared, dense;
  bool is_decisive, has_offsets;
  ARRAY(struct rename) renames;
  ARRAY(uint64_t) kept_units; /* Of the names with a hash that both sides have. */
};

static void add_pair(struct evidence *evidence, const struct function_signature *a,
                     const struct function_signature *b) {
  struct finding finding = examine(a, b);
  evidence->compared++;
  evidence->has_offsets |= a->offset_count > 0;
  evidence->dense += finding.is_dense;
  evidence->is_decisive |= finding.is_decisive;
  if (finding.verdict == CODE_CHANGED)
    add_suspect(&evidence->changed, a, b);
  if (finding.shares_few)
    add_suspect(&evidence->sharing_few, a, b);
  if (a->name_hashes.unit)
    *ARRAY_PUSH(evidence->kept_units) = a->name_hashes.unit;
}

static bool is_alone_with_stem(const struct signature *signature, size_t i) {
  const struct function_signature *all = signature->functions.items;
  uint64_t stem = all[i].name_hashes.stem;
  return (i == 0 || all[i - 1].name_hashes.stem != stem) &&
         (i + 1 == signature->functions.count || all[i + 1].name_hashes.stem != stem);
}

static bool differ_in_hash(const char *a, const char *b) {
  size_t length = strcspn(a, "/");
  return length != strcspn(b, "/") || memcmp(a, b, length) != 0;
}

static void gather(struct evidence *evidence, const struct signature *a, const struct signature *b,
                   bool wants_all) {
  for (size_t i = 0, j = 0;
       i < a->functions.count && j < b->functions.count && (wants_all || !evidence->is_decisive);) {
    const struct function_signature *left = &a->functions.items[i], *right = &b->functions.items[j];
    int order = signature_order(left, right);
    if (order == 0)
      add_pair(evidence, left, right);
    else if (left->name_hashes.stem == right->name_hashes.stem && is_alone_with_stem(a, i) &&
             is_alone_with_stem(b, j) && differ_in_hash(left->name, right->name))
      *ARRAY_PUSH(evidence->renames) = (struct rename){left, right};
    i += order <= 0;
    j += order >= 0;
  }
}

static bool is_kept(const struct evidence *evidence, uint64_t unit) {
  return evidence->kept_units.count > 0 &&
         (unit == UNIT_GENERIC || bsearch(&unit, evidence->kept_units.items,
                                          evidence->kept_units.count, sizeof unit, compare_uint64));
}

/* One build can have a stem twice, and each run may use another. So a new hash counts only if no
 * name of its crate or module has stayed. */
static struct suspects find_renamed(struct evidence *evidence) {
  struct suspects renamed = {0};
  if (evidence->renames.count > 0)
    sort(evidence->kept_units.items, evidence->kept_units.count, sizeof(uint64_t), compare_uint64);
  for (size_t i = 0; i < evidence->renames.count; i++) {
    struct rename rename = evidence->renames.items[i];
    if (!is_kept(evidence, rename.a->name_hashes.unit) &&
        !is_kept(evidence, rename.b->name_hashes.unit))
      add_suspect(&renamed, rename.a, rename.b);
  }
  return renamed;
}

bool signatures_differ(const struct signature *a, const struct signature *b, struct text *reason) {
  struct evidence evidence = {0};
  gather(&evidence, a, b, reason != NULL);
  struct suspects renamed = find_renamed(&evidence);
  const struct suspects *found = NULL;
  if (evidence.is_decisive || evidence.changed.count >= 2)
    found = &evidence.changed;
  else if (evidence.dense >= LEAST_DENSE && 2 * evidence.sharing_few.count > evidence.dense)
    found = &evidence.sharing_few;
  else if (!build_ids_agree(a->build_id, b->build_id) &&
           (renamed.count >= 2 || (renamed.has_hot && evidence.kept_units.count == 0)))
    found = &renamed;
  if (found && reason) {
    const char *plural = found->count == 1 ? "" : "s";
    if (found == &renamed)
      text_add_format(reason, "the hash differs in the name of %zu function%s", found->count,
                      plural);
    else if (evidence.has_offsets)
      text_add_format(reason, "%zu of %zu hot functions branch from other offsets", found->count,
                      evidence.compared);
    else
      text_add_format(reason, "the code differs in %zu function%s", found->count, plural);
    text_add_format(reason, ", such as '%.200s'", found->example);
  }
  free(evidence.renames.items);
  free(evidence.kept_units.items);
  return found;
}
