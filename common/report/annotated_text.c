#include "report/annotated_text.h"

#include "report/figures.h"
#include "report/shorten.h"

#include <inttypes.h>
#include <math.h>

/* In columns. */
enum { HEAT_WIDTH = 5, OFFSET_WIDTH = 7, INSTRUCTION_WIDTH = 36 };

struct printer {
  struct text *out;
  const struct annotated_function *annotated;
  const struct cfg *cfg;
  struct labels *labels;
  struct source_text *source_text;
  size_t top;
  uint64_t hottest;
  int count_width;
  struct source_line source; /* The last that was printed. */
};

void annotated_add_place(struct text *out, const struct source_line *source) {
  text_add_visible(out, basename(source->file));
  text_add_format(out, ":%" PRIu32, source->line);
}

void annotated_add_cut(struct text *out, const char *string, size_t width) {
  bool whole = label_width(string) <= width;
  size_t length = 0;
  uint32_t code;
  for (size_t kept = 0; string[length] && (whole || kept + 3 < width); kept++)
    length += utf8_decode(string + length, &code);
  text_add(out, string, length);
  text_add_string(out, whole ? "" : "...");
}

/* Up to where an instruction's offset stands. */
static int margin(const struct printer *p) {
  return p->count_width + 2 + HEAT_WIDTH + 2;
}

static void add_source(struct printer *p, const struct source_line *source) {
  if (!source->file || (source->file == p->source.file && source->line == p->source.line))
    return;
  p->source = *source;
  struct text line = {0};
  annotated_add_place(&line, source);
  const char *text = source_text_line(p->source_text, source->file, source->line);
  if (text && *text) {
    text_add_string(&line, "  ");
    text_add_visible(&line, text);
  }
  text_add_format(p->out, "%*s; ", margin(p), "");
  annotated_add_cut(p->out, text_string(&line), REPORT_WIDTH - 2 - (size_t)margin(p));
  text_add_char(p->out, '\n');
  text_free(&line);
}

static void add_mispredictions(struct printer *p, uint64_t mispredictions) {
  if (mispredictions > 0)
    text_add_format(p->out, ", mispredicted %s", figure_count(mispredictions).text);
}

static const char *share_text(uint64_t part, uint64_t whole, struct figure *figure) {
  *figure = figure_share((double)part / (double)whole);
  return part == 0 ? "0%" : figure->text;
}

/* A conditional tail call is taken by its call, and any other branch by its first edge. */
static void add_probability(struct printer *p, uint32_t index, size_t width) {
  const struct annotated_instruction *own = &p->annotated->instructions[index];
  const struct function_counts *counts = &p->annotated->counts;
  uint64_t total = counts->blocks[cfg_block_containing(p->cfg, p->cfg->instructions[index].offset)];
  if (total == 0 || p->labels->profile->header.samples)
    return;
  struct edge_count taken = {0};
  if (own->call_count > 0)
    taken = (struct edge_count){counts->calls.items[own->first_call].count,
                                counts->calls.items[own->first_call].mispredictions};
  else if (own->edge_count > 0 && !p->cfg->edges[own->first_edge].fall_through)
    taken = counts->edges[own->first_edge];
  struct figure share;
  text_add_format(p->out, "%*s  taken %s (%s)",
                  (int)(INSTRUCTION_WIDTH - MIN(width, INSTRUCTION_WIDTH)), "",
                  figure_count(taken.count).text, share_text(taken.count, total, &share));
  add_mispredictions(p, taken.mispredictions);
}

struct target {
  struct edge_count counts;
  uint32_t order;
  uint32_t block; /* CFG_NONE for a callee. */
  uint32_t callee;
};

static int compare_targets(const void *a, const void *b) {
  const struct target *left = a, *right = b;
  return left->counts.count != right->counts.count
             ? COMPARE(right->counts.count, left->counts.count)
             : COMPARE(left->order, right->order);
}

/* Returns how many of them have a count. */
static size_t list_targets(const struct printer *p, const struct annotated_instruction *own,
                           struct target *targets) {
  const struct function_counts *counts = &p->annotated->counts;
  uint32_t count = 0;
  for (uint32_t e = own->first_edge; e < own->first_edge + own->edge_count; e++)
    if (!p->cfg->edges[e].fall_through && counts->edges[e].count > 0) {
      targets[count] = (struct target){counts->edges[e], count, p->cfg->edges[e].to};
      count++;
    }
  for (uint32_t c = own->first_call; c < own->first_call + own->call_count; c++) {
    const struct call_count *call = &counts->calls.items[c];
    bool is_local = call->callee_offset != 0 && call->callee == p->annotated->function;
    targets[count] =
        (struct target){{call->count, call->mispredictions},
                        count,
                        is_local ? cfg_block_at(p->cfg, call->callee_offset) : CFG_NONE,
                        call->callee};
    count += call->count > 0;
  }
  sort(targets, count, sizeof *targets, compare_targets);
  return count;
}

static void add_targets(struct printer *p, uint32_t index) {
  const struct annotated_instruction *own = &p->annotated->instructions[index];
  struct target *targets = allocate((size_t)own->edge_count + own->call_count, sizeof *targets);
  size_t count = list_targets(p, own, targets);
  uint64_t total = 0;
  for (size_t i = 0; i < count; i++)
    total += targets[i].counts.count;
  int indent = margin(p) + OFFSET_WIDTH + 4;
  for (size_t i = 0; i < MIN(count, p->top); i++) {
    struct figure share;
    text_add_format(p->out, "%*sto ", indent, "");
    if (targets[i].block != CFG_NONE)
      text_add_format(p->out, ".L%" PRIu32, targets[i].block);
    else
      text_add_string(p->out, labels_get(p->labels, targets[i].callee));
    text_add_format(p->out, ": %s (%s)", figure_count(targets[i].counts.count).text,
                    share_text(targets[i].counts.count, total, &share));
    add_mispredictions(p, targets[i].counts.mispredictions);
    text_add_char(p->out, '\n');
  }
  if (count > p->top)
    text_add_format(p->out, "%*sand %zu more\n", indent, "", count - p->top);
  free(targets);
}

static void add_instruction(struct printer *p, uint32_t index) {
  const struct annotated_instruction *own = &p->annotated->instructions[index];
  const struct instruction *instruction = &p->cfg->instructions[index];
  if (instruction->kind != INSTRUCTION_NOP)
    add_source(p, &own->source);
  int heat = own->count ? (int)lround(HEAT_WIDTH * (double)own->count / (double)p->hottest) : 0;
  text_add_format(p->out, "%*s  %-*.*s  +0x%-*" PRIx32 "  ", p->count_width,
                  own->count ? figure_count(own->count).text : "", HEAT_WIDTH, heat, "#####",
                  OFFSET_WIDTH - 3, instruction->offset);
  size_t start = p->out->length;
  text_add_visible(p->out, own->text);
  if (instruction->kind == INSTRUCTION_BRANCH)
    add_probability(p, index, p->out->length - start);
  text_add_char(p->out, '\n');
  if (instruction->is_indirect)
    add_targets(p, index);
}

static void add_block(struct printer *p, uint32_t index) {
  const struct cfg_block *block = &p->cfg->blocks[index];
  text_add_format(p->out, "%*s.L%" PRIu32 ":%s%s\n", p->count_width + 2, "", index,
                  block->is_entry && index > 0 ? " entry point" : "",
                  block->is_landing_pad ? " landing pad" : "");
  for (uint32_t i = 0; i < block->instruction_count; i++)
    add_instruction(p, block->first_instruction + i);
}

static bool is_padding(const struct cfg *cfg, const struct cfg_block *block) {
  for (uint32_t i = 0; i < block->instruction_count; i++)
    if (cfg->instructions[block->first_instruction + i].kind != INSTRUCTION_NOP)
      return false;
  return true;
}

/* Returns the next block with a count, having said which it passed. */
static uint32_t skip_blocks(struct printer *p, uint32_t first) {
  uint32_t end = first;
  bool has_code = false;
  for (; end < p->cfg->block_count && p->annotated->counts.blocks[end] == 0; end++)
    has_code |= !is_padding(p->cfg, &p->cfg->blocks[end]);
  if (!has_code)
    return end;
  text_add_format(p->out, "%*s.L%" PRIu32, p->count_width + 2, "", first);
  if (end - first > 1)
    text_add_format(p->out, " to .L%" PRIu32, end - 1);
  text_add_string(p->out, ": no counts\n");
  p->source = (struct source_line){0};
  return end;
}

void annotated_print(struct text *out, const struct annotated_function *annotated,
                     struct labels *labels, struct source_text *source_text, size_t top) {
  const struct cfg *cfg = annotated->counts.cfg;
  const char *title = labels->profile->header.samples ? "samples" : "count";
  struct printer p = {out, annotated, cfg, labels, source_text, top};
  for (uint32_t i = 0; i < cfg->instruction_count; i++)
    p.hottest = MAX(p.hottest, annotated->instructions[i].count);
  p.count_width = (int)MAX(strlen(title), strlen(figure_count(p.hottest).text));
  if (!cfg->is_simple)
    text_add_string(out, "BOLT cannot follow all of its control flow, and will not optimise it.\n");
  text_add_format(out, "%*s  %-*s  %-*s  instruction\n", p.count_width, title, HEAT_WIDTH, "heat",
                  OFFSET_WIDTH, "offset");
  for (uint32_t b = 0; (b = top == SIZE_MAX ? b : skip_blocks(&p, b)) < cfg->block_count; b++)
    add_block(&p, b);
}
