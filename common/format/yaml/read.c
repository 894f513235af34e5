/* The YAML reader: decodes a file or its parts, and commits files to a sum that threads share. */
#include "format/yaml/yaml.h"

#include "format/yaml/feed.h"

#include <ctype.h>

struct reader {
  struct yaml_feed feed;
  struct yaml_decoder decoder;
  struct block_sum *sum;
  bool owns_sum;
};

bool yaml_detect(struct line line) {
  if (line_starts_with(line, "---") || line_starts_with(line, "%") || line_starts_with(line, "{"))
    return true;
  size_t at = 0;
  while (at < line.length &&
         (isalnum((unsigned char)line.text[at]) || memchr("_-.'\"", line.text[at], 5)))
    at++;
  while (at < line.length && line.text[at] == ' ')
    at++;
  return at > 0 && at < line.length && line.text[at] == ':' &&
         isspace((unsigned char)line.text[at + 1]);
}

static bool read_file(void *self, struct input *in, struct header *header, struct lint_log *log,
                      struct error *err) {
  struct reader *reader = self;
  if (strncmp(in->cursor, "---\n", 4) != 0)
    lint_log_quirk(log, QUIRK_LOOSE_START, 1);
  reader->decoder.is_part = in->is_part;
  yaml_decoder_start(&reader->decoder, header, log, err);
  return yaml_feed_file(&reader->feed, in, &reader->decoder, err);
}

struct block_set *yaml_reader_file(void *self) {
  struct reader *reader = self;
  return reader->decoder.documents ? &reader->decoder.documents->set
                                   : &reader->decoder.document.set;
}

static void view(void *reader, struct file_view *file) {
  file->blocks = yaml_reader_file(reader);
}

static bool commit(void *reader, struct weight weight, struct error *err) {
  return block_sum_add(((struct reader *)reader)->sum, yaml_reader_file(reader), weight, err);
}

static void *create(void *first, const struct reader_options *options) {
  struct reader *reader = allocate(1, sizeof *reader);
  reader->decoder.options = options;
  reader->owns_sum = !first;
  reader->sum = first ? ((struct reader *)first)->sum : block_sum_new();
  if (!first)
    reader->sum->set.threads = options->threads;
  return reader;
}

static void free_scratch(struct reader *reader) {
  yaml_feed_free(&reader->feed);
  yaml_decoder_free(&reader->decoder);
}

static void destroy(void *self) {
  struct reader *reader = self;
  free_scratch(reader);
  if (reader->owns_sum)
    block_sum_free(reader->sum);
  free(reader);
}

/* All lines before the first function. */
static bool preamble(struct line *text) {
  const char *found =
      memmem(text->text, text->length, "\n" FUNCTION_START, strlen("\n" FUNCTION_START));
  if (found)
    text->length = (size_t)(found + 1 - text->text);
  return found;
}

/* A part was cut between two functions if its list of functions starts right after the preamble and
 * no other key follows that list. Parts with probes or unknown keys are not gathered. */
static bool is_plain_part(const struct file_part *part, uint64_t preamble_lines, bool is_last) {
  const struct block_set *set = &((const struct reader *)part->reader)->decoder.document.set;
  const struct lint_log *log = &part->log;
  return set->keys.list.count == 0 && !log->key_lines[KEY_PROBE_TABLE] &&
         log->key_lines[KEY_HEADER] < preamble_lines &&
         log->key_lines[KEY_FUNCTIONS] == preamble_lines &&
         is_last == !log->quirk_lines[QUIRK_NO_END_MARKER];
}

static bool gather(struct file_part *parts, unsigned count, uint64_t preamble_lines,
                   struct header *header) {
  struct reader *first = parts[0].reader;
  uint64_t lines = 0;
  for (unsigned i = 0; i < count; lines += parts[i++].lines - preamble_lines) {
    if (!is_plain_part(&parts[i], preamble_lines, i + 1 == count))
      return false;
    if (i > 0)
      yaml_document_append(&first->decoder.document,
                           &((struct reader *)parts[i].reader)->decoder.document, lines);
  }
  first->decoder.document.set.threads = count;
  struct error ignored;
  first->decoder.writer.err = &ignored;
  header_add(header, &first->decoder.document.header);
  bool ok = yaml_document_finish(&first->decoder.document, &first->decoder.writer);
  first->decoder.writer.err = NULL;
  return ok;
}

static void join(void *first, void *other) {
  (void)first;
  free_scratch(other);
}

static void finish(void *first, struct profile *profile, bool *saturated, string_list *warnings) {
  struct reader *reader = first;
  free_scratch(reader);
  block_sum_warn(reader->sum, &reader->decoder.options->sum_keys, warnings);
  block_sum_to_profile(reader->sum, profile, saturated);
}

const struct reader_type yaml_reader = {
    create, destroy, read_file, view, commit, "\n" FUNCTION_START, preamble, gather, join, finish};
