/* The blocks and edges of one function dump, with padding told apart. */
#ifndef FORMAT_DUMP_GRAPH_H
#define FORMAT_DUMP_GRAPH_H
#include "base/names.h"
#include "format/dump/lines.h"

struct dump_edge {
  uint32_t target; /* An index into `blocks`. */
  uint64_t count, mispredictions;
  struct line note; /* As printed: "(mispreds: 0, count: 4)", or nothing. */
  bool thrown;      /* It leads to a landing pad. */
};

struct dump_block {
  bool printed;  /* False for a label that only an edge names. */
  bool is_entry; /* Or a landing pad. */
  bool has_code; /* Something besides NOPs and CFI. */
  bool is_target;
  bool is_padding;
  uint32_t id;
  uint32_t shown_id; /* For padding, the id of the block that it runs into. */
  uint32_t first_edge, edge_count;
  uint64_t count, inflow;
};

/* Zero is empty. It serves many functions in turn. */
struct dump_graph {
  struct names labels;             /* Numbered like the blocks. */
  ARRAY(struct dump_block) blocks; /* The printed ones first, in layout order. */
  ARRAY(struct dump_edge) edges;
};

/* On failure, `err` has "FILE:LINE: reason". */
bool dump_graph_read(struct dump_graph *graph, const struct dump_lines *lines, const char *file,
                     struct error *err);
void dump_graph_free(struct dump_graph *graph);
#endif
