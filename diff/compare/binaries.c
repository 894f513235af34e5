#include "diff/compare/binaries.h"

#include "binary/elf.h"
#include "diff/compare/code.h"
#include "locate/fit.h"
#include "match/keys.h"
#include "match/overlap.h"
#include "report/figures.h"

/* A binary that more of the weight does not fit is another build, and would make facts wrong. */
static const double MOST_MISFIT = 0.05;

static bool check_fit(const struct settings *settings, enum side side,
                      const struct profile *profile, const struct binary *binary,
                      struct error *err) {
  const char *title = settings->sides[side].title;
  const char *option = side == OLD ? "--old-binary" : "--new-binary";
  if (build_ids_conflict(profile->header.build_id, binary->build_id))
    return error_at(err, title, 0,
                    "its build-id is not that of %s; give its own binary with %s, or none",
                    binary->path, option);
  struct profile_fit fit;
  profile_fit(profile, binary, settings->threads, &fit);
  double misfit =
      share_of(fit.stale, (double)fit.weight) + share_of(fit.missing, (double)fit.weight);
  profile_fit_free(&fit);
  return misfit <= MOST_MISFIT ||
         error_at(err, title, 0,
                  "%s of its weight does not fit %s; give its own binary with %s, or none",
                  figure_share(misfit).text, binary->path, option);
}

bool binaries_open(struct binaries *binaries, enum side side, const char *path, struct error *err) {
  struct side_binary *own = &binaries->sides[side];
  own->binary = binary_open_code(path, err);
  own->lines = own->binary ? source_lines_open(own->binary) : NULL;
  return own->binary;
}

bool binaries_locate(struct binaries *binaries, const struct settings *settings,
                     struct profile *const profiles[SIDES], string_list *warnings,
                     struct error *err) {
  bool has_binary = binaries->sides[OLD].binary || binaries->sides[NEW].binary;
  if (has_binary && (profiles[OLD]->header.format == FORMAT_DUMP ||
                     profiles[NEW]->header.format == FORMAT_DUMP)) {
    strings_add(warnings, "warning: binaries are ignored, since a log has instructions of its own");
    binaries_free(binaries);
  }
  for (enum side side = OLD; side < SIDES; side++) {
    const struct binary *binary = binaries->sides[side].binary;
    if (!binary || !binary->rewritten || !profiles[side]->header.bolted)
      continue;
    strings_add_format(
        warnings,
        "warning: code is not compared, since the offsets are those of %s before BOLT; "
        "for that, give the original with fdata",
        binary->path);
    binaries_free(binaries);
  }
  for (enum side side = OLD; side < SIDES; side++) {
    struct side_binary *own = &binaries->sides[side];
    if (!own->binary)
      continue;
    locator_init(&own->locator, profiles[side], own->binary);
    if (!check_fit(settings, side, profiles[side], own->binary, err))
      return false;
  }
  if (binaries->sides[OLD].binary && !binaries->sides[NEW].binary &&
      settings->format != REPORT_HTML)
    strings_add(warnings, "warning: code is not compared without --new-binary too");
  return true;
}

void binaries_free(struct binaries *binaries) {
  if (binaries->none_wanted)
    binary_matching_free(&binaries->matching);
  free(binaries->none_wanted);
  for (enum side side = OLD; side < SIDES; side++) {
    struct side_binary *own = &binaries->sides[side];
    locator_free(&own->locator);
    if (side == NEW || own->binary != binaries->sides[NEW].binary) {
      source_lines_close(own->lines);
      binary_close(own->binary);
    }
  }
  *binaries = (struct binaries){0};
}

/* A guessed rename is wrong if either function is in both binaries under a name of its own. */
static void check_pair(struct binaries *binaries, struct matching *matching, uint32_t o) {
  struct binary_matching *symbols = &binaries->matching;
  struct partner partner = matching->partners[OLD][o];
  uint32_t old = binaries->sides[OLD].locator.functions[o];
  uint32_t new = binaries->sides[NEW].locator.functions[partner.function];
  if (old == NO_FUNCTION || new == NO_FUNCTION || symbols->partners[OLD][old] == new)
    return;
  if (symbols->partners[OLD][old] == NO_FUNCTION && symbols->partners[NEW][new] == NO_FUNCTION) {
    symbols->keys[OLD][old] = symbols->keys[NEW][new];
    symbols->partners[OLD][old] = new;
    symbols->partners[NEW][new] = old;
  } else if (partner.kind != MATCH_NAME) {
    matching->partners[OLD][o] = matching->partners[NEW][partner.function] =
        (struct partner){NO_FUNCTION};
  }
}

/* Two profiles may know one function by two of its aliases. */
static void pair_aliases(const struct binaries *binaries, struct matching *matching) {
  const struct side_binary *new = &binaries->sides[NEW];
  uint32_t *by_code = allocate(new->binary->functions.count, sizeof *by_code); /* Plus one. */
  for (uint32_t n = 0; n < matching->profiles[NEW]->function_count; n++)
    if (new->locator.functions[n] != NO_FUNCTION)
      by_code[new->locator.functions[n]] = n + 1;
  for (uint32_t o = 0; o < matching->profiles[OLD]->function_count; o++) {
    uint32_t code = binary_find_function(new->binary, matching->profiles[OLD]->functions[o].name);
    uint32_t old = binaries->sides[OLD].locator.functions[o];
    if (code == NO_FUNCTION || old == NO_FUNCTION || !by_code[code])
      continue;
    uint32_t n = by_code[code] - 1;
    bool is_same =
        binaries->matching.partners[OLD][old] == code || binaries->sides[OLD].binary == new->binary;
    bool are_free = match_is_unpaired(matching, OLD, o) && match_is_unpaired(matching, NEW, n);
    if (is_same && (are_free || matching->partners[OLD][o].function == n))
      match_pair(matching, o, n, MATCH_NAME);
  }
  free(by_code);
}

struct renaming {
  const struct binaries *binaries;
  struct matching *matching;
};

static void pair_if_identical(void *context, uint32_t old, uint32_t new) {
  const struct renaming *r = context;
  if (code_compare(&r->binaries->matching, binaries_cfg(r->binaries, OLD, old),
                   binaries_cfg(r->binaries, NEW, new)) == CODE_IDENTICAL)
    match_pair(r->matching, old, new, MATCH_HASH);
}

/* Pairs a name that went with one that came, where they alone have one size and the same code. */
static void pair_renames(const struct binaries *binaries, struct matching *matching) {
  keyed_list list = {0};
  for (enum side side = OLD; side < SIDES; side++) {
    for (uint32_t f = 0; f < matching->profiles[side]->function_count; f++) {
      const struct cfg *cfg =
          match_is_unpaired(matching, side, f) ? binaries_cfg(binaries, side, f) : NULL;
      if (cfg && binaries->matching.partners[side][cfg->function] == NO_FUNCTION)
        *ARRAY_PUSH(list) =
            (struct keyed){keys_join(cfg->instruction_count, cfg->block_count), f, side};
    }
  }
  keys_pair_unique(&list, pair_if_identical, &(struct renaming){binaries, matching});
  free(list.items);
}

void binaries_match(struct binaries *binaries, struct matching *matching, unsigned threads) {
  /* Renames are left to the profiles' matcher, which need not decode the code that never ran. */
  const struct binary *old = binaries->sides[OLD].binary;
  binaries->none_wanted = allocate(old->functions.count, sizeof(bool));
  binaries->matching =
      match_binaries(old, binaries->sides[NEW].binary, binaries->none_wanted, threads);
  if (!matching->unrelated && old != binaries->sides[NEW].binary)
    pair_renames(binaries, matching);
  for (uint32_t o = 0; o < matching->profiles[OLD]->function_count; o++)
    if (!match_is_unpaired(matching, OLD, o))
      check_pair(binaries, matching, o);
  pair_aliases(binaries, matching);
}

const struct cfg *binaries_cfg(const struct binaries *binaries, enum side side, uint32_t function) {
  const struct side_binary *own = &binaries->sides[side];
  if (!own->binary || function == NO_FUNCTION || own->locator.functions[function] == NO_FUNCTION)
    return NULL;
  const struct cfg *cfg = binary_cfg(own->binary, own->locator.functions[function]);
  return cfg->block_count > 0 ? cfg : NULL;
}

struct source_line binaries_source(const struct binaries *binaries, enum side side,
                                   uint32_t function, uint64_t offset) {
  const struct side_binary *own = &binaries->sides[side];
  struct source_line line;
  if (!own->lines || function == NO_FUNCTION || own->locator.functions[function] == NO_FUNCTION)
    return (struct source_line){0};
  uint64_t address = own->binary->functions.items[own->locator.functions[function]].address;
  return source_lines_find(own->lines, address + offset, &line) && line.line > 0
             ? line
             : (struct source_line){0};
}
