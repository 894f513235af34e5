/* Cuts a function's instructions into blocks and joins them by edges, in BOLT's order. A graph is
 * one allocation. Threads that want the same one may both build it; the first to finish is kept. */
#include "binary/cfg.h"

#include "binary/code/jump_tables.h"

#include <stdatomic.h>

struct builder {
  struct disassembly *code;
  ARRAY(struct cfg_block) blocks;
  ARRAY(struct cfg_edge) edges;
  ARRAY(struct cfg_throw) throws;
  uint32_t *block_of; /* For each instruction. */
  size_t next_jump;   /* The first of the known jumps that has not been passed. */
};

static bool is_local_jump(const struct instruction *instruction) {
  return instruction->kind == INSTRUCTION_JUMP && !instruction->is_indirect &&
         !instruction->is_tail_call;
}

/* A jump that nothing refers to stays in the block of the conditional branch before it. BOLT's test
 * for this lets traps and direct tail calls through as well. */
static bool joins_previous(const struct instruction *previous, const struct instruction *next) {
  bool takes_jump =
      previous->kind == INSTRUCTION_TRAP ||
      (previous->kind == INSTRUCTION_BRANCH && !previous->is_tail_call) ||
      (previous->kind == INSTRUCTION_JUMP && previous->is_tail_call && !previous->is_indirect);
  return takes_jump && is_local_jump(next);
}

static void cut_blocks(struct builder *builder) {
  const struct disassembly *code = builder->code;
  const struct instruction *instructions = code->instructions.items;
  for (uint32_t i = 0; i < code->instructions.count; i++) {
    if (i == 0 || code->marks[i] ||
        (instruction_ends_block(&instructions[i - 1]) &&
         !joins_previous(&instructions[i - 1], &instructions[i])))
      *ARRAY_PUSH(builder->blocks) =
          (struct cfg_block){instructions[i].offset, .first_instruction = i,
                             .is_entry = i == 0 || (code->marks[i] & MARK_ENTRY)};
    builder->block_of[i] = (uint32_t)builder->blocks.count - 1;
  }
  uint32_t end = code->size, end_instruction = (uint32_t)code->instructions.count;
  for (size_t b = builder->blocks.count; b-- > 0;) {
    struct cfg_block *block = &builder->blocks.items[b];
    block->size = end - block->offset;
    block->instruction_count = end_instruction - block->first_instruction;
    end = block->offset;
    end_instruction = block->first_instruction;
  }
}

static void add_edge(struct builder *builder, uint32_t source, uint32_t target, bool fall_through) {
  if (target < builder->code->instructions.count)
    *ARRAY_PUSH(builder->edges) =
        (struct cfg_edge){builder->block_of[source], builder->block_of[target],
                          builder->code->instructions.items[source].offset, fall_through};
}

static bool has_epilogue(const struct disassembly *code, const struct cfg_block *block) {
  for (uint32_t i = 0; i < block->instruction_count; i++)
    if (code->instructions.items[block->first_instruction + i].is_epilogue)
      return true;
  return false;
}

/* BOLT trusts what it found out about a jump only if all of the evidence lies in the jump's block.
 * Any other jump is a tail call if the frame is gone, and otherwise ends the optimisation. */
static void add_indirect_edges(struct builder *builder, const struct cfg_block *block,
                               uint32_t index) {
  struct disassembly *code = builder->code;
  struct instruction *instruction = &code->instructions.items[index];
  if (builder->next_jump < code->jumps.count &&
      code->jumps.items[builder->next_jump].instruction == index) {
    const struct known_jump *jump = &code->jumps.items[builder->next_jump++];
    for (uint32_t i = 0; i < jump->target_count; i++)
      add_edge(builder, index, code->targets.items[jump->first_target + i], false);
    code->is_simple &= jump->source.first_instruction >= block->first_instruction;
  } else {
    instruction->is_tail_call = builder->blocks.count == 1 || has_epilogue(code, block);
    code->is_simple &= instruction->is_tail_call;
  }
}

static void add_edges(struct builder *builder, struct cfg_block *block) {
  const struct disassembly *code = builder->code;
  const struct instruction *instructions = code->instructions.items;
  uint32_t last = block->first_instruction + block->instruction_count - 1;
  block->first_edge = (uint32_t)builder->edges.count;
  for (uint32_t i = last - (block->instruction_count > 1); i <= last; i++) {
    const struct instruction *instruction = &instructions[i];
    if (instruction->kind == INSTRUCTION_JUMP && instruction->is_indirect)
      add_indirect_edges(builder, block, i);
    else if (instruction_is_direct(instruction) && !instruction_is_call(instruction))
      add_edge(builder, i, disassembly_find(code, instruction->target), false);
  }
  if (!instruction_ends_block(&instructions[last]) || instructions[last].kind == INSTRUCTION_BRANCH)
    add_edge(builder, last, last + 1, true);
  block->edge_count = (uint32_t)builder->edges.count - block->first_edge;
}

static void add_throws(struct builder *builder) {
  const struct disassembly *code = builder->code;
  size_t s = 0;
  for (uint32_t i = 0; i < code->instructions.count && s < code->call_sites.count; i++) {
    const struct instruction *instruction = &code->instructions.items[i];
    uint64_t address = code->address + instruction->offset;
    if (!instruction_is_call(instruction) || instruction->kind == INSTRUCTION_BRANCH)
      continue;
    while (s + 1 < code->call_sites.count && code->call_sites.items[s].end <= address)
      s++;
    const struct call_site *site = &code->call_sites.items[s];
    uint32_t pad = disassembly_find(code, site->landing_pad);
    if (address < site->address || address >= site->end || pad == NO_INSTRUCTION)
      continue;
    *ARRAY_PUSH(builder->throws) = (struct cfg_throw){i, builder->block_of[pad]};
    builder->blocks.items[builder->block_of[pad]].is_landing_pad = true;
  }
}

/* Copies `size` bytes to `*next`, which it moves on. */
static const void *place(char **next, const void *items, size_t size) {
  const void *start = *next;
  if (size > 0)
    *next = mempcpy(*next, items, size);
  return start;
}

#define BYTES_OF(array) ((array).count * sizeof *(array).items)

static struct cfg *pack(const struct builder *builder) {
  const struct disassembly *code = builder->code;
  struct cfg *cfg = reallocate(NULL, 1,
                               sizeof *cfg + BYTES_OF(code->instructions) +
                                   BYTES_OF(builder->blocks) + BYTES_OF(builder->edges) +
                                   BYTES_OF(builder->throws) + strlen(code->problem) + 1);
  *cfg = (struct cfg){code->binary, code->function, code->address};
  cfg->is_skipped = code->is_skipped || code->problem[0];
  cfg->is_simple = code->is_simple && !cfg->is_skipped;
  char *next = (char *)(cfg + 1);
  cfg->instructions = place(&next, code->instructions.items, BYTES_OF(code->instructions));
  cfg->blocks = place(&next, builder->blocks.items, BYTES_OF(builder->blocks));
  cfg->edges = place(&next, builder->edges.items, BYTES_OF(builder->edges));
  cfg->throws = place(&next, builder->throws.items, BYTES_OF(builder->throws));
  cfg->problem = code->problem[0] ? place(&next, code->problem, strlen(code->problem) + 1) : NULL;
  cfg->instruction_count = (uint32_t)code->instructions.count;
  cfg->block_count = (uint32_t)builder->blocks.count;
  cfg->edge_count = (uint32_t)builder->edges.count;
  cfg->throw_count = (uint32_t)builder->throws.count;
  return cfg;
}

static struct cfg *build(struct disassembly *code) {
  if (code->problem[0])
    code->instructions.count = 0;
  struct builder builder = {
      code, .block_of = reallocate(NULL, code->instructions.count + 1, sizeof(uint32_t))};
  cut_blocks(&builder);
  add_throws(&builder);
  for (size_t b = 0; b < builder.blocks.count; b++) {
    add_edges(&builder, &builder.blocks.items[b]);
    /* Without relocations BOLT cannot know all who use a second entry, and so leaves it alone. */
    if (b > 0 && builder.blocks.items[b].is_entry && !code->binary->tables->has_relocations)
      code->is_simple = false;
  }
  struct cfg *cfg = pack(&builder);
  free(builder.blocks.items);
  free(builder.edges.items);
  free(builder.throws.items);
  free(builder.block_of);
  return cfg;
}

/* Returns the graphs of `function` and its fragments, in the order of their ring. */
static struct cfg **build_family(const struct binary *binary, uint32_t function,
                                 struct family *members) {
  uint32_t member = function;
  do {
    disassemble(binary, member, ARRAY_PUSH(*members));
    member = binary->functions.items[member].next_fragment;
  } while (member != function);
  family_mark_references(members);
  family_find_jump_tables(members);
  struct cfg **graphs = allocate(members->count, sizeof *graphs);
  for (size_t i = 0; i < members->count; i++) {
    members->items[i].is_simple &= !members->is_entangled;
    graphs[i] = build(&members->items[i]);
    disassembly_free(&members->items[i]);
  }
  free(members->items);
  return graphs;
}

static void publish_family(const struct binary *binary, uint32_t function) {
  struct family members = {0}, overrunning = {.may_overrun = true};
  struct cfg **graphs = build_family(binary, function, &members);
  struct cfg **overruns = members.has_overrun ? build_family(binary, function, &overrunning) : NULL;
  for (size_t i = 0; i < members.count; i++) {
    struct cfg *none = NULL;
    graphs[i]->overrun = overruns ? overruns[i] : NULL;
    if (!atomic_compare_exchange_strong(&binary->tables->graphs[graphs[i]->function], &none,
                                        graphs[i]))
      cfg_free(graphs[i]);
  }
  free(graphs);
  free(overruns);
}

void cfg_free(struct cfg *cfg) {
  if (cfg)
    free((void *)cfg->overrun);
  free(cfg);
}

const struct cfg *binary_cfg(const struct binary *binary, uint32_t function) {
  if (!atomic_load(&binary->tables->graphs[function]))
    publish_family(binary, binary_whole_function(binary, function));
  return atomic_load(&binary->tables->graphs[function]);
}

bool binary_instruction_at(const struct binary *binary, uint64_t address,
                           struct instruction *found) {
  size_t count;
  const unsigned char *bytes =
      binary_code(binary, address, 1) ? binary_bytes(binary, address, &count) : NULL;
  return bytes && decode(binary, bytes, count, address, found);
}

uint32_t cfg_instruction_containing(const struct cfg *cfg, uint64_t offset) {
  uint32_t i = instruction_before(cfg->instructions, cfg->instruction_count, offset);
  return i != NO_INSTRUCTION && offset - cfg->instructions[i].offset < cfg->instructions[i].length
             ? i
             : CFG_NONE;
}

uint32_t cfg_instruction_at(const struct cfg *cfg, uint64_t offset) {
  uint32_t i = cfg_instruction_containing(cfg, offset);
  return i != CFG_NONE && cfg->instructions[i].offset == offset ? i : CFG_NONE;
}

uint32_t cfg_block_containing(const struct cfg *cfg, uint64_t offset) {
  uint32_t low = 0, high = cfg->block_count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (cfg->blocks[middle].offset <= offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low > 0 && offset - cfg->blocks[low - 1].offset < cfg->blocks[low - 1].size ? low - 1
                                                                                     : CFG_NONE;
}

uint32_t cfg_block_at(const struct cfg *cfg, uint64_t offset) {
  uint32_t b = cfg_block_containing(cfg, offset);
  return b != CFG_NONE && cfg->blocks[b].offset == offset ? b : CFG_NONE;
}

static int compare_block_with_edge(const void *block, const void *edge) {
  return COMPARE(*(const uint32_t *)block, ((const struct cfg_edge *)edge)->to);
}

uint32_t cfg_edge_between(const struct cfg *cfg, uint32_t from, uint32_t to) {
  const struct cfg_block *block = &cfg->blocks[from];
  const struct cfg_edge *edges = cfg->edges + block->first_edge;
  if (block->edge_count > 2) { /* A jump table's are in order. */
    const struct cfg_edge *found =
        bsearch(&to, edges, block->edge_count, sizeof *edges, compare_block_with_edge);
    return found ? (uint32_t)(found - cfg->edges) : CFG_NONE;
  }
  for (uint32_t i = 0; i < block->edge_count; i++)
    if (edges[i].to == to)
      return block->first_edge + i;
  return CFG_NONE;
}

typedef ARRAY(uint32_t) block_stack;

static int compare_instruction_with_throw(const void *a, const void *b) {
  return COMPARE(*(const uint32_t *)a, ((const struct cfg_throw *)b)->instruction);
}

/* Each once, in the order of the calls. `pushed_by` has, for each pad, the last block to push it.
 */
static void push_landing_pads(const struct cfg *cfg, uint32_t b, uint32_t *pushed_by,
                              block_stack *stack) {
  const struct cfg_block *block = &cfg->blocks[b];
  for (uint32_t i = block->first_instruction;
       i < block->first_instruction + block->instruction_count; i++) {
    const struct cfg_throw *found =
        bsearch(&i, cfg->throws, cfg->throw_count, sizeof *found, compare_instruction_with_throw);
    if (found && pushed_by[found->landing_pad] != b + 1) {
      pushed_by[found->landing_pad] = b + 1;
      *ARRAY_PUSH(*stack) = found->landing_pad;
    }
  }
}

/* So that turning a branch round changes no id, BOLT takes its two sides in an order that depends
 * on the condition. */
static void push_successors(const struct cfg *cfg, uint32_t b, block_stack *stack) {
  const struct cfg_block *block = &cfg->blocks[b];
  const struct cfg_edge *edges = cfg->edges + block->first_edge;
  bool reversed = block->edge_count == 2 &&
                  cfg->instructions[cfg_instruction_at(cfg, edges[0].source)].is_negated;
  for (uint32_t i = 0; i < block->edge_count; i++)
    *ARRAY_PUSH(*stack) = edges[reversed ? 1 - i : i].to;
}

uint32_t cfg_dfs_order(const struct cfg *cfg, uint32_t *order) {
  block_stack stack = {0};
  bool *visited = allocate(cfg->block_count, sizeof *visited);
  uint32_t *pushed_by = allocate(cfg->block_count, sizeof *pushed_by), count = 0;
  for (uint32_t b = cfg->block_count; b-- > 0;)
    if (cfg->blocks[b].is_entry)
      *ARRAY_PUSH(stack) = b;
  while (stack.count > 0) {
    uint32_t b = stack.items[--stack.count];
    if (visited[b])
      continue;
    visited[b] = true;
    order[count++] = b;
    push_landing_pads(cfg, b, pushed_by, &stack);
    push_successors(cfg, b, &stack);
  }
  free(stack.items);
  free(visited);
  free(pushed_by);
  return count;
}
