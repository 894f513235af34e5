#include "format/dump/graph.h"

#include "base/count.h"

static uint32_t block_named(struct dump_graph *graph, struct line label) {
  uint32_t index = names_intern(&graph->labels, label.text, label.length);
  ARRAY_EXTEND(graph->blocks, (size_t)index + 1);
  return index;
}

static bool read_label(struct dump_graph *graph, struct line line, struct error *err) {
  struct line label = consume_until(&line, " ");
  label.length -= line.length == 0; /* The colon. */
  uint32_t index = block_named(graph, label);
  if (graph->blocks.items[index].printed)
    return error_set(err, "a second block is labelled '%s'", names_text(&graph->labels, index));
  graph->blocks.items[index].printed = true;
  return true;
}

static bool consume_edge_counts(struct line *rest, struct dump_edge *edge) {
  if (consume_words(rest, "mispreds : ") &&
      !(consume_count(rest, &edge->mispredictions) && consume_words(rest, " , ")))
    return false;
  consume_words(rest, "inferred ");
  return consume_words(rest, "count : ") && consume_count(rest, &edge->count) &&
         consume_words(rest, " )");
}

static bool consume_edge(struct dump_graph *graph, struct line *rest, struct dump_edge *edge) {
  struct line label = consume_symbol(rest);
  if (label.length == 0)
    return false;
  edge->target = block_named(graph, label);
  consume_words(rest, " ");
  edge->note.text = rest->text;
  if (consume_words(rest, "( ") && !consume_edge_counts(rest, edge))
    return false;
  edge->note.length = (size_t)(rest->text - edge->note.text);
  return rest->length == 0 || consume_words(rest, " , ");
}

static bool read_edges(struct dump_graph *graph, uint32_t source, struct line line, bool thrown,
                       struct error *err) {
  line = dump_field_value(line);
  while (line.length > 0) {
    struct dump_edge edge = {.thrown = thrown};
    struct line start = line;
    if (!consume_edge(graph, &line, &edge))
      return error_set(err, "expected 'LABEL (mispreds: N, count: N)', found '%.*s'",
                       QUOTED(start));
    struct dump_block *target = &graph->blocks.items[edge.target];
    target->is_target = true;
    target->inflow = count_add(target->inflow, edge.count);
    graph->blocks.items[source].edge_count++;
    *ARRAY_PUSH(graph->edges) = edge;
  }
  return true;
}

/* `*started` is the number of labels so far. */
static bool read_line(struct dump_graph *graph, enum dump_kind kind, struct line line,
                      uint32_t *started, struct error *err) {
  if (kind == DUMP_LABEL)
    graph->blocks.items[(*started)++].first_edge = (uint32_t)graph->edges.count;
  if (kind <= DUMP_LABEL || kind > DUMP_LANDING_PADS)
    return true;
  if (*started == 0)
    return error_set(err, "expected the label of a block, found '%.*s'", QUOTED(line));
  struct dump_block *block = &graph->blocks.items[*started - 1];
  block->is_entry |= kind == DUMP_ENTRY_MARK;
  block->has_code |= kind == DUMP_INSTRUCTION;
  if (kind == DUMP_BLOCK_COUNT)
    return dump_field_count(line, &block->count, err);
  if (kind == DUMP_SUCCESSORS || kind == DUMP_LANDING_PADS)
    return read_edges(graph, *started - 1, line, kind == DUMP_LANDING_PADS, err);
  return true;
}

/* Alignment leaves blocks of NOPs that run into the next block, or that nothing reaches. */
static bool is_padding(const struct dump_graph *graph, uint32_t index) {
  const struct dump_block *block = &graph->blocks.items[index];
  if (index == 0 || !block->printed || block->has_code || block->is_entry)
    return false;
  if (block->edge_count == 0)
    return !block->is_target;
  return block->edge_count == 1 && graph->edges.items[block->first_edge].target == index + 1;
}

static void number_blocks(struct dump_graph *graph) {
  struct dump_block *blocks = graph->blocks.items;
  uint32_t count = (uint32_t)graph->blocks.count, next_id = 0;
  for (uint32_t b = 0; b < count; b++) {
    blocks[b].is_padding = is_padding(graph, b);
    blocks[b].shown_id = blocks[b].id = next_id;
    next_id += !blocks[b].is_padding;
  }
  for (uint32_t b = 0; b < count; b++)
    if (blocks[b].is_padding)
      blocks[b].id = next_id++;
}

bool dump_graph_read(struct dump_graph *graph, const struct dump_lines *lines, const char *file,
                     struct error *err) {
  names_free(&graph->labels);
  graph->blocks.count = graph->edges.count = 0;
  const struct dump_line *list = lines->list.items;
  for (size_t i = 0; i < lines->list.count; i++)
    if (list[i].kind == DUMP_LABEL && !read_label(graph, dump_line_text(lines, i), err))
      return error_locate(err, file, list[i].number);
  uint32_t started = 0;
  for (size_t i = 0; i < lines->list.count; i++)
    if (!read_line(graph, list[i].kind, dump_line_text(lines, i), &started, err))
      return error_locate(err, file, list[i].number);
  number_blocks(graph);
  return true;
}

void dump_graph_free(struct dump_graph *graph) {
  names_free(&graph->labels);
  free(graph->blocks.items);
  free(graph->edges.items);
}
