#include "merge/carry/function.h"

#include "base/count.h"
#include "merge/carry/estimate.h"

/* From this score on, a block counts as matched. */
enum { LIKELY = 1900 };
/* Below this mean score, units with this part of the highest count try alone, and must gain so
 * much. */
enum { GOOD_SCORE = 2600, HOT_DIVISOR = 32, CLEAR_GAIN = 250 };

static const struct elf_symbol *symbol_of(const struct binary *binary, uint32_t function) {
  return &binary->functions.items[function];
}

bool function_is_unchanged(const struct binary_matching *matching, uint32_t old) {
  const struct binary *const *binaries = matching->binaries;
  uint32_t new = matching->partners[OLD][old], o = old, n = new;
  if (new == NO_FUNCTION)
    return false;
  if (symbol_of(binaries[OLD], old)->is_stub)
    return symbol_of(binaries[NEW], new)->is_stub;
  do {
    if (!same_control_flow(binary_cfg(binaries[OLD], o), binary_cfg(binaries[NEW], n)))
      return false;
    o = symbol_of(binaries[OLD], o)->next_fragment;
    n = symbol_of(binaries[NEW], n)->next_fragment;
  } while (o != old && n != new);
  return o == old && n == new;
}

static void aim_at(struct carried_record *record, const struct binary *binary, uint64_t address) {
  record->to = binary_function_at(binary, address);
  if (record->to != NO_FUNCTION)
    record->to_offset = (uint32_t)(address - symbol_of(binary, record->to)->address);
}

/* The target's function for one of the profile's. */
static uint32_t partner_of(const struct source *source, uint32_t function) {
  uint32_t old = function == NO_FUNCTION ? function : source->locator.functions[function];
  return old == NO_FUNCTION ? old : source->matching.partners[OLD][old];
}

/* Sets where a record of unchanged code leads. False if that place is gone: it is then a return
 * into changed code, which BOLT has no use for. */
static bool copy_target(const struct source *source, const bool *unchanged, const struct cfg *new,
                        const struct record *record, struct carried_record *copy) {
  const struct symbol *symbols = source->locator.profile->symbols;
  uint32_t to = symbols[record->to].function, at = cfg_instruction_at(new, record->from_offset);
  if (record->to == record->from && record->to_offset != 0) {
    copy->to = copy->from;
    copy->to_offset = (uint32_t)record->to_offset;
  } else if (at != CFG_NONE && instruction_is_call(&new->instructions[at]) &&
             !new->instructions[at].is_indirect &&to != NO_FUNCTION) {
    aim_at(copy, new->binary, new->instructions[at].target);
    copy->to_offset = record->to_offset ? copy->to_offset : 0;
  } else {
    copy->to = partner_of(source, to);
    copy->to_offset = copy->to == NO_FUNCTION ? 0 : (uint32_t)record->to_offset;
    return to == NO_FUNCTION || record->to_offset == 0 ||
           (copy->to != NO_FUNCTION && unchanged[source->locator.functions[to]]);
  }
  return true;
}

void copy_function(const struct source *source, const bool *unchanged, uint32_t old,
                   struct carried_function *result) {
  const struct binary *const *binaries = source->matching.binaries;
  const struct profile *profile = source->locator.profile;
  uint32_t o = old, n = source->matching.partners[OLD][old];
  do {
    const struct function *function =
        source->profiled[o] == NO_FUNCTION ? NULL : &profile->functions[source->profiled[o]];
    const struct cfg *cfg = binary_cfg(binaries[NEW], n);
    for (size_t i = 0; function && i < function->record_count; i++) {
      const struct record *record = &function->records[i];
      struct carried_record copy = {
          n, n, (uint32_t)record->from_offset, 0, record->count, record->mispredictions};
      if (profile->header.samples || copy_target(source, unchanged, cfg, record, &copy))
        *ARRAY_PUSH(result->records) = copy;
    }
    o = symbol_of(binaries[OLD], o)->next_fragment;
    n = symbol_of(binaries[NEW], n)->next_fragment;
  } while (o != old);
}

struct writer {
  const struct source *source;
  struct code_pairing pairing;
  struct old_counts old;
  struct estimate estimate;
  struct carried_function *result;
};

static uint64_t from_steps(const struct writer *self, int64_t steps) {
  return count_scale((uint64_t)steps, self->old.per, self->old.steps);
}

static void write_record(struct writer *self, struct carried_record record,
                         struct link_count count) {
  record.count = from_steps(self, count.count);
  record.mispredictions = from_steps(self, count.mispredictions);
  if (record.count > 0)
    *ARRAY_PUSH(self->result->records) = record;
}

static bool is_indirect_call(const struct instruction *instruction) {
  return instruction->is_indirect && instruction_is_call(instruction);
}

/* The targets of an old unit's indirect call of this rank, or of its last one that ran. */
static const struct call_count *old_targets(const struct writer *self, uint32_t unit, uint32_t rank,
                                            size_t *length) {
  const struct units *units = &self->pairing.units[OLD];
  const struct call_count *targets = NULL;
  for (uint32_t n = units->list.items[unit].first_node; n != CFG_NONE; n = units->next_nodes[n]) {
    const struct body_node *node = &units->body->nodes.items[n];
    const struct function_counts *counts = self->old.parts[node->part].counts;
    for (uint32_t i = 0; counts && i < node->instruction_count; i++) {
      uint32_t at = node->first_instruction + i;
      if (!is_indirect_call(&counts->cfg->instructions[at]))
        continue;
      targets = calls_at(counts, at, length);
      if (rank-- == 0)
        return targets;
    }
  }
  return targets;
}

static void write_indirect_call(struct writer *self, struct carried_record record, uint32_t unit,
                                uint32_t rank, int64_t count) {
  const struct candidates *list = &self->pairing.candidates[unit];
  const struct call_count *targets = NULL;
  size_t length = 0;
  for (uint32_t i = 0; !targets && i < list->count; i++)
    targets = old_targets(self, list->items[i].old, rank, &length);
  if (!targets) {
    write_record(self, record, (struct link_count){count});
    return;
  }
  uint64_t total = 0;
  for (size_t i = 0; i < length; i++)
    total = count_add(total, targets[i].count);
  total = MAX(total, 1);
  for (size_t i = 0; i < length; i++) {
    uint64_t missed = MIN(targets[i].mispredictions, total);
    record.to = partner_of(self->source, targets[i].callee);
    write_record(self, record,
                 (struct link_count){(int64_t)count_scale((uint64_t)count, targets[i].count, total),
                                     (int64_t)count_scale((uint64_t)count, missed, total)});
  }
}

/* `ranks` counts the indirect calls of each unit so far. */
static void write_call(struct writer *self, uint32_t n, uint32_t at, struct link_count count,
                       uint32_t *ranks) {
  const struct body *body = &self->pairing.bodies[NEW];
  const struct body_part *part = &body->parts.items[body->nodes.items[n].part];
  const struct cfg *cfg = part->cfg;
  const struct instruction *call = &cfg->instructions[at];
  struct carried_record record = {cfg->function, NO_FUNCTION, call->offset};
  uint32_t unit = self->pairing.units[NEW].node_units[n];
  uint32_t rank = call->is_indirect && unit != CFG_NONE ? ranks[unit]++ : 0;
  if (call->is_indirect)
    record.to = known_callee(part, at);
  else
    aim_at(&record, cfg->binary, call->target);
  if (!call->is_indirect || record.to != NO_FUNCTION)
    write_record(self, record, count);
  else if (unit != CFG_NONE)
    write_indirect_call(self, record, unit, rank, count.count);
}

static void write_branches(struct writer *self, uint32_t n, uint32_t *ranks) {
  const struct body *body = &self->pairing.bodies[NEW];
  const struct body_node *node = &body->nodes.items[n];
  const struct cfg *cfg = body->parts.items[node->part].cfg;
  for (uint32_t i = 0; i < node->instruction_count; i++)
    if (cfg->instructions[node->first_instruction + i].kind == INSTRUCTION_CALL)
      write_call(self, n, node->first_instruction + i, (struct link_count){self->estimate.nodes[n]},
                 ranks);
  for (uint32_t l = node->first_link; l < node->first_link + node->link_count; l++) {
    const struct body_link *link = &body->links.items[l];
    if (link->kind == LINK_EDGE) {
      const struct cfg_edge *edge = &cfg->edges[link->index];
      struct carried_record record = {cfg->function, cfg->function, edge->source,
                                      cfg->blocks[edge->to].offset};
      write_record(self, record, self->estimate.links[l]);
    } else if (link->kind == LINK_CALL && cfg->instructions[link->index].is_tail_call) {
      write_call(self, n, link->index, self->estimate.links[l], ranks);
    }
  }
}

static void write_samples(struct writer *self, uint32_t n) {
  const struct body *body = &self->pairing.bodies[NEW];
  const struct body_node *node = &body->nodes.items[n];
  const struct cfg *cfg = body->parts.items[node->part].cfg;
  write_record(self,
               (struct carried_record){cfg->function, cfg->function,
                                       cfg->instructions[node->first_instruction].offset},
               (struct link_count){self->estimate.nodes[n]});
}

static void write_nodes(struct writer *self) {
  uint32_t *ranks = allocate(self->pairing.units[NEW].list.count, sizeof *ranks);
  for (uint32_t n = 1; n < self->pairing.bodies[NEW].nodes.count; n++)
    if (self->estimate.nodes[n] > 0 && self->old.samples)
      write_samples(self, n);
    else if (self->estimate.nodes[n] > 0)
      write_branches(self, n, ranks);
  free(ranks);
}

/* A callee that has a partner answers for its own callees. */
static void note_inlined_calls(struct writer *self) {
  const struct body *body = &self->pairing.bodies[OLD];
  for (uint32_t p = 1; p < body->parts.count; p++) {
    const struct body_part *part = &body->parts.items[p];
    const struct part_counts *counts = &self->old.parts[p];
    if (part->owner != p || !counts->counts)
      continue;
    uint32_t caller = body->parts.items[part->caller].owner;
    while (caller != 0 &&
           self->source->matching.partners[OLD][body->parts.items[caller].cfg->function] ==
               NO_FUNCTION)
      caller = body->parts.items[body->parts.items[caller].caller].owner;
    if (caller == 0)
      *ARRAY_PUSH(self->result->inlined) = (struct inlined_calls){
          part->cfg->function,
          count_scale(MAX(counts->counts->exec_count, 1), counts->calls, counts->all_calls)};
  }
}

static bool is_lost(const struct units *units, uint32_t unit, const struct lost_blocks *lost) {
  const struct body_node *node = unit_end(units, unit);
  return unit != BODY_OUTSIDE && node->part == 0 && lost->blocks[node->block];
}

static void judge(struct writer *self, const struct lost_blocks *only) {
  const struct units *units = &self->pairing.units[OLD];
  struct carried_function *result = self->result;
  result->lost.blocks = allocate(units->body->parts.items[0].cfg->block_count, sizeof(bool));
  uint64_t all = 0, matched = 0, score = 0, lost = 0;
  for (uint32_t n = 1; n < units->body->nodes.count; n++) {
    const struct body_node *node = &units->body->nodes.items[n];
    uint32_t unit = units->node_units[n];
    if (unit == CFG_NONE || (only && !is_lost(units, unit, only)))
      continue;
    uint64_t count = (uint64_t)self->old.nodes[n], best = self->pairing.best_scores[unit];
    all += count;
    score += count * best / CERTAIN;
    matched += best >= LIKELY ? count : 0;
    if (best < LIKELY && node->part == 0 && count > 0) {
      result->lost.blocks[node->block] = true;
      lost += count;
    }
  }
  all = MAX(all, 1);
  result->matched = (uint32_t)count_scale(CERTAIN, matched, all);
  result->score = (uint32_t)count_scale(CERTAIN, score, all);
  result->lost.share = (uint32_t)count_scale(CERTAIN, lost, all);
}

/* Marks the units that ran at least so often, and those that they could have branched to. Code that
 * never ran tells nothing of how its like behaves, and a cold copy of a hot loop would only
 * mislead. */
static bool *near_counts(const struct units *units, const struct old_counts *old, int64_t least) {
  bool *near = allocate(units->list.count, sizeof *near);
  for (uint32_t u = 0; u < units->list.count; u++) {
    const struct unit *unit = &units->list.items[u];
    if (u != BODY_OUTSIDE && old->nodes[unit->last_node] < least)
      continue;
    near[u] = true;
    for (uint32_t i = 0; i < unit->neighbours[FORWARD].count; i++)
      near[unit->neighbours[FORWARD].units[i]] = true;
  }
  return near;
}

static void pair_near(struct writer *self, int64_t least, const struct lost_blocks *only) {
  bool *eligible =
      self->old.samples ? NULL : near_counts(&self->pairing.units[OLD], &self->old, least);
  code_pairing_run(&self->pairing, eligible);
  free(eligible);
  judge(self, only);
}

static void forget_pairs(struct code_pairing *pairing, struct carried_function *result) {
  free(pairing->candidates);
  free(pairing->best_scores);
  free(result->lost.blocks);
}

/* A loop that ran a little can take the partner of a copy that ran a lot. So if much is lost, the
 * hot units alone get a second try. */
static void pair_blocks(struct writer *self, const struct lost_blocks *only) {
  pair_near(self, 1, only);
  int64_t hottest = 0;
  for (size_t n = 1; n < self->pairing.bodies[OLD].nodes.count; n++)
    hottest = MAX(hottest, self->old.nodes[n]);
  if (self->old.samples || self->result->score >= GOOD_SCORE || hottest < 2 * HOT_DIVISOR)
    return;
  struct code_pairing first = self->pairing;
  struct carried_function first_result = *self->result;
  pair_near(self, hottest / HOT_DIVISOR, only);
  if (self->result->score < first_result.score + CLEAR_GAIN) {
    forget_pairs(&self->pairing, self->result);
    self->pairing = first;
    *self->result = first_result;
  } else {
    forget_pairs(&first, &first_result);
  }
}

/* For each indirect call that mostly went to one function, that function. */
static indirect_call_list main_targets(const struct source *source, uint32_t old) {
  indirect_call_list seen = {0};
  struct function_counts counts;
  if (source->profiled[old] == NO_FUNCTION)
    return seen;
  locate_function(&source->locator, source->profiled[old], &counts);
  for (size_t i = 0; counts.fit == FIT_OK && i < counts.calls.count; i++) {
    const struct call_count *call = &counts.calls.items[i];
    const struct instruction *instruction = &counts.cfg->instructions[call->instruction];
    if (is_indirect_call(instruction) && call->callee != NO_FUNCTION &&
        source->locator.functions[call->callee] != NO_FUNCTION &&
        call->count > counts.blocks[cfg_block_containing(counts.cfg, instruction->offset)] / 2 &&
        (seen.count == 0 || seen.items[seen.count - 1].instruction != call->instruction))
      *ARRAY_PUSH(seen) =
          (struct indirect_call){call->instruction, source->locator.functions[call->callee]};
  }
  function_counts_free(&counts);
  return seen;
}

void carried_function_free(struct carried_function *result) {
  free(result->records.items);
  free(result->inlined.items);
  free(result->lost.blocks);
  *result = (struct carried_function){0};
}

void estimate_function(const struct source *source, uint32_t old, uint32_t new,
                       const struct lost_blocks *only, struct carried_function *result) {
  struct writer self = {source, .result = result};
  indirect_call_list seen = main_targets(source, old);
  code_pairing_start(&self.pairing, &source->matching, old, new, &seen);
  self.old = old_counts_read(source, &self.pairing.bodies[OLD]);
  pair_blocks(&self, only);
  self.estimate = estimate_counts(&self.pairing, &self.old, !only);
  write_nodes(&self);
  if (only && !self.old.samples)
    write_record(&self, (struct carried_record){NO_FUNCTION, new}, self.estimate.links[0]);
  note_inlined_calls(&self);
  estimate_free(&self.estimate);
  old_counts_free(&self.old);
  code_pairing_free(&self.pairing);
  free(seen.items);
}

/* Paired with nothing, every branch goes by the compiler's layout. */
void guess_function(const struct source *source, uint32_t new, uint64_t calls,
                    struct carried_function *result) {
  struct writer self = {source, .result = result};
  struct code_pairing *pairing = &self.pairing;
  body_add(&pairing->bodies[NEW], source->matching.binaries[NEW], new, CFG_NONE, CFG_NONE);
  for (enum side side = OLD; side < SIDES; side++) {
    body_link(&pairing->bodies[side]);
    pairing->units[side] = units_build(&pairing->bodies[side]);
  }
  pairing->candidates = allocate(pairing->units[NEW].list.count, sizeof *pairing->candidates);
  uint64_t per = 1 + (calls >> 32);
  self.old = (struct old_counts){
      .links = &(struct link_count){(int64_t)(calls / per)}, .steps = 1, .per = per};
  self.estimate = estimate_counts(pairing, &self.old, true);
  write_nodes(&self);
  estimate_free(&self.estimate);
  code_pairing_free(pairing);
}
