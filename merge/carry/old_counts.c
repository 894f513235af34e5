#include "merge/carry/old_counts.h"

#include "base/count.h"
#include "base/map.h"
#include "merge/carry/flow.h"

/* Counts below SMALL_COUNT are split into finer steps. A callee's calls are counted in CALL_STEPS.
 */
enum { SMALL_COUNT = 64, SMALL_STEPS = 4, CALL_STEPS = 16 };
/* What it costs to raise a recorded count. It is least where counts are known to get lost. */
enum { LOSSY_FIRMNESS = 1, BRANCH_FIRMNESS = 4, ENTRY_FIRMNESS = 8 };

struct located_function {
  uint32_t function;
  struct function_counts counts;
  uint64_t copies; /* How often the body has it. */
  UT_hash_handle hh;
};

const struct call_count *calls_at(const struct function_counts *counts, uint32_t instruction,
                                  size_t *length) {
  size_t first = 0, end = counts->calls.count;
  while (first < end) {
    size_t middle = first + (end - first) / 2;
    if (counts->calls.items[middle].instruction < instruction)
      first = middle + 1;
    else
      end = middle;
  }
  while (end < counts->calls.count && counts->calls.items[end].instruction == instruction)
    end++;
  *length = end - first;
  return *length ? counts->calls.items + first : NULL;
}

static struct edge_count sum_calls(const struct function_counts *counts, uint32_t instruction) {
  struct edge_count sum = {0};
  size_t length;
  const struct call_count *calls = calls_at(counts, instruction, &length);
  for (size_t i = 0; i < length; i++) {
    sum.count = count_add(sum.count, calls[i].count);
    sum.mispredictions = count_add(sum.mispredictions, calls[i].mispredictions);
  }
  return sum;
}

static struct located_function *locate(struct old_counts *self, const struct source *source,
                                       uint32_t function) {
  struct located_function *found;
  HASH_FIND(hh, self->located, &function, sizeof function, found);
  if (!found) {
    found = allocate(1, sizeof *found);
    found->function = function;
    found->counts.fit = FIT_MISSING;
    if (source->profiled[function] != NO_FUNCTION)
      locate_function(&source->locator, source->profiled[function], &found->counts);
    HASH_ADD(hh, self->located, function, sizeof function, found);
  }
  return found;
}

static uint64_t share(const struct part_counts *part, uint64_t count) {
  return part->counts ? count_scale(count, part->calls, part->all_calls) : 0;
}

/* Plain samples do not say who called. A callee that is gone is then shared among its calls here,
 * and one that is still there keeps its samples. */
static struct part_counts share_callee(struct old_counts *self, const struct source *source,
                                       const struct body_part *part,
                                       const struct located_function *callee) {
  if (source->locator.profile->header.samples)
    return (struct part_counts){.calls =
                                    source->matching.partners[OLD][callee->function] == NO_FUNCTION,
                                .all_calls = callee->copies};
  const struct part_counts *caller = &self->parts[part->caller];
  uint64_t calls = caller->counts ? sum_calls(caller->counts, part->call).count : 0;
  uint64_t all_calls = count_multiply(callee->counts.exec_count, CALL_STEPS);
  calls = share(caller, count_multiply(calls, CALL_STEPS));
  return (struct part_counts){.calls = calls, .all_calls = MAX(MAX(all_calls, calls), 1)};
}

static uint64_t share_parts(struct old_counts *self, const struct source *source,
                            const struct body *body) {
  uint64_t largest = 0;
  for (size_t p = 0; p < body->parts.count; p++)
    locate(self, source, body->parts.items[p].cfg->function)->copies++;
  for (size_t p = 0; p < body->parts.count; p++) {
    const struct body_part *part = &body->parts.items[p];
    const struct located_function *located = locate(self, source, part->cfg->function);
    self->parts[p] = p == 0             ? (struct part_counts){.calls = 1, .all_calls = 1}
                     : p == part->owner ? share_callee(self, source, part, located)
                                        : self->parts[part->owner];
    self->parts[p].counts = located->counts.fit == FIT_OK ? &located->counts : NULL;
    for (uint32_t b = 0; self->parts[p].counts && b < part->cfg->block_count; b++)
      largest = MAX(largest, located->counts.blocks[b]);
  }
  return largest;
}

static int64_t in_steps(const struct old_counts *self, uint32_t part, uint64_t count) {
  uint64_t steps = share(&self->parts[part], count_scale(count, self->steps, self->per));
  return (int64_t)MIN(steps, FLOW_MAX_WISH);
}

/* A call proves that its node ran, where no branch says so. */
static uint64_t most_calls(const struct function_counts *counts, const struct body_node *node) {
  uint64_t most = 0;
  for (uint32_t i = node->first_instruction; i < node->first_instruction + node->instruction_count;
       i++)
    if (counts->cfg->instructions[i].kind == INSTRUCTION_CALL)
      most = MAX(most, sum_calls(counts, i).count);
  return most;
}

static struct flow_arc wish_link(struct old_counts *self, const struct body *body, uint32_t l) {
  const struct body_link *link = &body->links.items[l];
  const struct body_node *node = &body->nodes.items[link->from];
  const struct function_counts *counts = self->parts[node->part].counts;
  struct flow_arc arc = {link->from, link->to, .firmness = BRANCH_FIRMNESS, .is_floor = true};
  struct edge_count count = {0};
  if (link->kind == LINK_ENTER) {
    arc.firmness = ENTRY_FIRMNESS;
    count.count = l == 0 && counts ? counts->exec_count : 0;
    for (uint32_t e = 0; count.count > 0 && e < counts->cfg->edge_count; e++)
      if (counts->cfg->edges[e].to == 0)
        count.count -= MIN(count.count, counts->edges[e].count);
  } else if (counts && link->kind != LINK_LEAVE) {
    count = link->kind == LINK_EDGE ? counts->edges[link->index] : sum_calls(counts, link->index);
  }
  if (counts && link->kind != LINK_ENTER && node->link_count == 1)
    count.count = MAX(count.count, most_calls(counts, node));
  if (link->kind != LINK_ENTER && node->link_count == 1)
    arc.firmness = LOSSY_FIRMNESS;
  else if (node->link_count == 2 && body->links.items[node->first_link].kind == LINK_CALL)
    arc.firmness = l == node->first_link ? BRANCH_FIRMNESS : LOSSY_FIRMNESS;
  arc.wish = in_steps(self, node->part, count.count);
  self->links[l].mispredictions = in_steps(self, node->part, count.mispredictions);
  return arc;
}

/* Recorded counts seldom add up. Samples of branches are noisy, and BOLT's instrumentation loses
 * counts around a conditional jump to a fragment. So raise them as little as it takes. */
static void read_branches(struct old_counts *self, const struct body *body) {
  struct flow_arc *arcs = allocate(body->links.count, sizeof *arcs);
  for (uint32_t l = 0; l < body->links.count; l++)
    arcs[l] = wish_link(self, body, l);
  flow_fit(arcs, body->links.count, (uint32_t)body->nodes.count);
  for (uint32_t l = 0; l < body->links.count; l++) {
    self->links[l].count = MIN(arcs[l].count, FLOW_MAX_WISH);
    self->nodes[arcs[l].from] = MIN(self->nodes[arcs[l].from] + arcs[l].count, FLOW_MAX_WISH);
  }
  free(arcs);
}

/* Of a block's samples, a node has the share of its instructions. */
static void read_samples(struct old_counts *self, const struct body *body) {
  for (uint32_t n = 1; n < body->nodes.count; n++) {
    const struct body_node *node = &body->nodes.items[n];
    const struct function_counts *counts = self->parts[node->part].counts;
    if (counts)
      self->nodes[n] = (int64_t)count_scale(
          (uint64_t)in_steps(self, node->part, counts->blocks[node->block]),
          node->instruction_count, counts->cfg->blocks[node->block].instruction_count);
  }
}

struct old_counts old_counts_read(const struct source *source, const struct body *body) {
  struct old_counts self = {allocate(body->parts.count, sizeof *self.parts),
                            allocate(body->nodes.count, sizeof *self.nodes),
                            allocate(body->links.count, sizeof *self.links), 1};
  uint64_t largest = share_parts(&self, source, body);
  self.steps = largest < SMALL_COUNT ? SMALL_STEPS : 1;
  self.per = 1 + largest / (FLOW_MAX_WISH / 4);
  self.samples = source->locator.profile->header.samples;
  if (self.samples)
    read_samples(&self, body);
  else
    read_branches(&self, body);
  return self;
}

void old_counts_free(struct old_counts *counts) {
  for (struct located_function *item = counts->located; item; item = item->hh.next)
    function_counts_free(&item->counts);
  MAP_FREE(counts->located);
  free(counts->parts);
  free(counts->nodes);
  free(counts->links);
}
