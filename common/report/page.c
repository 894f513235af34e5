#include "report/page.h"

#include "io/output.h"
#include "model/listing.h"
#include "report/escape.h"
#include "report/flow.h"

#include <page_assets.h>

/* The lists are always whole. Blocks fill the page up to the first size, or take the second. */
enum { FULL_PAGE_BYTES = 4500000, LEAST_CODE_BYTES = 500000, LINE_WIDTH = 100 };
/* Where the list of functions alone is this large, the room goes to the warm blocks of many
 * functions: those with a twentieth of the count of their function's hottest. */
enum { LARGE_PROGRAM_BYTES = 500000, COLD_DIVISOR = 20 };

struct page page_begin(const char *title, bool compares) {
  struct page page = {compares};
  text_add_string(&page.html,
                  "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n");
  page_add_words(&page, "title", title);
  text_add_format(&page.html, "<style>\n%s</style>\n</head>\n<body>\n<header>\n", PAGE_CSS);
  page_add_words(&page, "code", title);
  return page;
}

void page_add_words(struct page *page, const char *element, const char *words) {
  text_add_format(&page->html, "<%s>", element);
  escape_html(&page->html, words);
  text_add_format(&page->html, "</%s>\n", element);
}

void page_add_figure(struct page *page, const char *figure, const char *caption) {
  text_add_string(&page->html, "<figure>");
  page_add_words(page, "b", figure);
  page_add_words(page, "figcaption", caption);
  text_add_string(&page->html, "</figure>\n");
}

static void add_string(struct text *out, const char *string) {
  escape_script(out, string);
  text_add_char(out, ',');
}

static void add_number(struct text *out, uint64_t number) {
  text_add_decimal(out, number);
  text_add_char(out, ',');
}

void page_add_function(struct page *page, const char *name, const double shares[SIDES],
                       unsigned flags, const char *remark) {
  text_add_char(&page->functions, '[');
  add_string(&page->functions, name);
  text_add_format(&page->functions, "%.5g,%.5g,%u,", shares[OLD], shares[NEW], flags);
  escape_script(&page->functions, remark);
  text_add_string(&page->functions, "],\n");
}

void page_add_list(struct page *page, const char *heading) {
  add_string(&page->lists, heading);
}

void page_add_row(struct page *page, size_t function, const char *old, const char *new,
                  const char *remark) {
  text_add_format(&page->lists, "[%zu,", function);
  add_string(&page->lists, old);
  add_string(&page->lists, new);
  escape_script(&page->lists, remark);
  text_add_string(&page->lists, "],\n");
}

/* Adds the number of `prefix` and `string` in the table of strings. */
static void add_shared_string(struct page *page, const char *prefix, const char *string) {
  struct text text = {0};
  text_add_string(&text, prefix);
  label_add_within(&text, string, LINE_WIDTH);
  size_t known = page->strings.list.count;
  add_number(&page->code, names_intern(&page->strings, text.bytes, text.length));
  page->string_bytes += page->strings.list.count > known ? text.length + strlen("\"\",") : 0;
  text_free(&text);
}

/* One side's function while it is written. */
struct drawing {
  struct page_side side;
  struct flow flow;
  uint32_t *partners; /* For each node: one of the other side, or NO_BLOCK. */
  uint64_t too_cold;  /* A node with no more heat than this is left out. */
};

static bool is_large_program(const struct page *page) {
  return page->functions.length > LARGE_PROGRAM_BYTES;
}

static void start_drawing(struct drawing *drawing, const struct page *page) {
  drawing->flow = flow_of(drawing->side.labels->profile, drawing->side.function);
  for (size_t n = 0; n < drawing->flow.nodes.count && is_large_program(page); n++)
    drawing->too_cold = MAX(drawing->too_cold, drawing->flow.nodes.items[n].heat / COLD_DIVISOR);
}

static void pair_nodes(struct drawing drawings[SIDES], const struct block_matching *blocks) {
  const struct flow *old = &drawings[OLD].flow, *new = &drawings[NEW].flow;
  const struct function *function = drawings[NEW].side.function;
  for (uint32_t n = 0; n < new->nodes.count; n++) {
    uint64_t key = new->nodes.items[n].key;
    if (blocks) {
      const struct block *block = function_find_block(function, (uint32_t)key);
      uint32_t partner = block ? blocks->partners[NEW][block - function->blocks] : NO_BLOCK;
      if (partner == NO_BLOCK)
        continue;
      key = drawings[OLD].side.function->blocks[partner].id;
    }
    uint32_t o = flow_node_at(old, key);
    if (old->nodes.items[o].key == key && drawings[OLD].partners[o] == NO_BLOCK) {
      drawings[OLD].partners[o] = n;
      drawings[NEW].partners[n] = o;
    }
  }
}

static void add_instructions(struct page *page, const struct listing *listing, size_t first) {
  const char *source = "";
  struct text line = {0};
  for (size_t i = first; i < listing->instruction_count; i++) {
    const struct listing_instruction *instruction = &listing->instructions[i];
    if (instruction->block != listing->instructions[first].block)
      break;
    if (instruction->source && strcmp(instruction->source, source) != 0) {
      source = instruction->source;
      add_shared_string(page, "# ", source);
    }
    line.length = 0;
    const char *at = listing->text + instruction->start;
    for (at += strspn(at, " "); *at != '\n'; at++)
      text_add(&line, *at == '\t' ? " " : at, 1);
    add_shared_string(page, "", text_string(&line));
  }
  text_free(&line);
}

/* For each node, 1 + the position of its first instruction, or 0. The caller frees the array. */
static size_t *find_instructions(const struct drawing *drawing) {
  const struct listing *listing = drawing->side.function->listing;
  size_t *firsts = allocate(drawing->flow.nodes.count, sizeof *firsts);
  for (size_t i = listing ? listing->instruction_count : 0; i > 0; i--)
    firsts[flow_node_at(&drawing->flow, listing->instructions[i - 1].block)] = i;
  return firsts;
}

/* Adds a list of the node's edges or, with `labels`, calls. `*next` runs through them in order. */
static void add_exits(struct page *page, const flow_edges *edges, size_t *next, uint32_t node,
                      struct labels *labels) {
  text_add_char(&page->code, '[');
  for (; *next < edges->count && edges->items[*next].from <= node; ++*next) {
    const struct flow_edge *edge = &edges->items[*next];
    if (edge->from < node || edge->count == 0)
      continue;
    if (labels)
      add_shared_string(page, "", labels_get(labels, edge->to));
    else
      add_number(&page->code, edge->to);
    add_number(&page->code, edge->count);
  }
  text_add_string(&page->code, "],");
}

/* [prefix, block...], where a block that ran on either side is
 * [node, key, count, partner + 1, [target, count...], [callee, count...], [line...]]. */
static void add_side(struct page *page, const struct drawing *own, const struct drawing *other) {
  const struct function *function = own->side.function;
  const struct flow *flow = &own->flow;
  struct text *out = &page->code;
  text_add_format(out, "[\"%s\",", flow_key_prefix(own->side.labels->profile, function));
  size_t *firsts = find_instructions(own), edge = 0, call = 0;
  for (uint32_t n = 0; n < flow->nodes.count; n++) {
    uint32_t partner = own->partners[n];
    if (n > 0 && flow->nodes.items[n].heat <= own->too_cold &&
        (partner >= other->flow.nodes.count ||
         other->flow.nodes.items[partner].heat <= other->too_cold))
      continue;
    text_add_char(out, '[');
    add_number(out, n);
    add_number(out, flow->nodes.items[n].key);
    add_number(out, flow->nodes.items[n].heat);
    add_number(out, partner == NO_BLOCK ? 0 : partner + 1);
    add_exits(page, &flow->edges, &edge, n, NULL);
    add_exits(page, &flow->calls, &call, n, own->side.labels);
    text_add_char(out, '[');
    if (function->listing && firsts[n])
      add_instructions(page, function->listing, firsts[n] - 1);
    text_add_string(out, "]],");
  }
  text_add_string(out, "],");
  free(firsts);
}

bool page_add_code(struct page *page, const struct page_side sides[SIDES],
                   const struct block_matching *blocks, bool same_places) {
  struct drawing drawings[SIDES] = {{sides[OLD]}, {sides[NEW]}};
  for (enum side side = OLD; side < SIDES; side++)
    if (sides[side].function)
      start_drawing(&drawings[side], page);
  struct block_matching nodes = block_matching_make((uint32_t)drawings[OLD].flow.nodes.count,
                                                    (uint32_t)drawings[NEW].flow.nodes.count);
  drawings[OLD].partners = nodes.partners[OLD];
  drawings[NEW].partners = nodes.partners[NEW];
  if (sides[OLD].function && sides[NEW].function && (blocks || same_places))
    pair_nodes(drawings, blocks);
  text_add_char(&page->code, '[');
  for (enum side side = OLD; side < SIDES; side++) {
    if (sides[side].function)
      add_side(page, &drawings[side], &drawings[side == OLD ? NEW : OLD]);
    else
      text_add_string(&page->code, "null,");
  }
  text_add_string(&page->code, "],\n");
  flow_free(&drawings[OLD].flow);
  flow_free(&drawings[NEW].flow);
  block_matching_free(&nodes);
  size_t code = page->code.length + page->string_bytes;
  return code < LEAST_CODE_BYTES ||
         code + page->functions.length + page->lists.length < FULL_PAGE_BYTES;
}

static void write_array(FILE *stream, const char *name, struct text *items) {
  fprintf(stream, "const %s = [\n", name);
  output_drain_all(stream, items);
  fputs("];\n", stream);
}

void page_end(struct page *page, FILE *stream) {
  bool large = is_large_program(page);
  output_drain_all(stream, &page->html);
  fprintf(stream,
          "</header>\n<noscript>The picture and the lists need JavaScript.</noscript>\n"
          "<script>\nconst COMPARES = %s, ONLY_WARM = %s;\n",
          page->compares ? "true" : "false", large ? "true" : "false");
  struct text strings = {0};
  for (uint32_t i = 0; i < page->strings.list.count; i++)
    add_string(&strings, names_text(&page->strings, i));
  names_free(&page->strings);
  write_array(stream, "FUNCTIONS", &page->functions);
  write_array(stream, "LISTS", &page->lists);
  write_array(stream, "CODE", &page->code);
  write_array(stream, "STRINGS", &strings);
  fprintf(stream, "%s</script>\n</body>\n</html>\n", PAGE_JS);
}
