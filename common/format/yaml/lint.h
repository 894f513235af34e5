/* Finds what is well-formed YAML by the schema, and still makes BOLT lose counts. */
#ifndef FORMAT_YAML_LINT_H
#define FORMAT_YAML_LINT_H
#include "format/yaml/document.h"

/* Notes quirks in `log`. The document is complete, has its `item_lines`, and has not yet been
 * through yaml_document_finish(). */
void yaml_lint(const struct yaml_document *document, struct lint_log *log);
#endif
