/* One YAML document while it is decoded: its functions and header, and the steps that must wait for
 * its end, since calls and inline trees refer forward. */
#ifndef FORMAT_YAML_DOCUMENT_H
#define FORMAT_YAML_DOCUMENT_H
#include "format/yaml/value.h"
#include "model/header.h"

/* Zero is empty. Its buffers serve document after document. */
struct yaml_document {
  struct header header;
  struct block_set set;           /* Until yaml_document_finish(), its calls hold fids. */
  ARRAY(struct item) outer_items; /* Of the top level and the header. */
  ARRAY(uint64_t) item_lines;     /* For yaml_lint(): where each item's map starts. */
  bool has_probe_table;
};

void yaml_document_start(struct yaml_document *document, const char *source);
void yaml_document_free(struct yaml_document *document);

/* Moves the functions of the unfinished `part`, which has no other keys than BOLT's usual ones, to
 * the end of the unfinished `document`. Their lines lie `lines` further down. */
void yaml_document_append(struct yaml_document *document, struct yaml_document *part,
                          uint64_t lines);

/* Each of these reports faults through `writer`, and returns false if the reader must stop. */

/* Takes a header key that is not a number. */
bool yaml_document_take_header(struct yaml_document *document, enum key key,
                               const struct node *node, struct value_writer *writer);
/* Takes a `pseudo_probe_desc` that has passed value_write_known(). */
bool yaml_document_take_table(struct yaml_document *document, const struct node *node,
                              struct value_writer *writer);
/* Hands each function its items, points calls at functions and resolves inline trees. */
bool yaml_document_finish(struct yaml_document *document, struct value_writer *writer);
#endif
