/* Finds what is well-formed YAML by the schema, and still makes BOLT lose counts. */
#ifndef FORMAT_YAML_SENSE_H
#define FORMAT_YAML_SENSE_H
#include "format/yaml/document.h"

/* Notes quirks in `log`. The document is complete, has its `item_lines`, and has not yet been
 * through yaml_document_finish(). */
void yaml_sense_check(const struct yaml_document *document, struct read_log *log);
#endif
