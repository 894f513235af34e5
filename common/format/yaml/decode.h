/* Gives tokens their meaning by the schema table, and fills a document with the result. It cannot
 * tell whether they come from libyaml or from the cache. */
#ifndef FORMAT_YAML_DECODE_H
#define FORMAT_YAML_DECODE_H
#include "format/reader.h"
#include "format/yaml/document.h"
#include "sum/block_sum.h"

/* An open map of a profile's structure, or an open list of such maps. */
struct frame {
  enum level level; /* LEVEL_NONE for a list. */
  enum key key;     /* The key that it is the value of, or an element of. */
  uint32_t seen;    /* A bit for each key. */
  uint64_t line, serial;
  size_t first_item;
};

struct key_serials {
  uint64_t by_level[LEVEL_COUNT]; /* The last map that had this unknown key. */
};

struct yaml_decoder {
  const struct reader_options *options;
  struct header *header;       /* Of the whole file. */
  struct block_sum *documents; /* Their sum, only for a file that has several. */

  struct yaml_document document;
  size_t document_count;
  /* For a part of a file: its document is left unfinished, and may lack its end marker. */
  bool is_part;
  struct frame frames[2 * LEVEL_COUNT];
  size_t depth;
  uint64_t values[KEY_COUNT]; /* Of the open maps, where `seen` says so. */
  uint32_t required[LEVEL_COUNT];
  struct name function_name;
  uint64_t map_count;
  ARRAY(struct key_serials) key_serials;

  struct value_builder builder;
  enum key gathered_key;
  bool gathered_is_refused;
  struct value_writer writer;
};

/* Prepares for a file. `options` is set, and the rest is zero or from the last file. */
void yaml_decoder_start(struct yaml_decoder *decoder, struct header *header, struct lint_log *log,
                        struct error *err);
/* Takes tokens whose lines count from `first_line`. False if the reader must stop. */
bool yaml_decode(struct yaml_decoder *decoder, struct token *tokens, size_t count,
                 const struct hole *holes, uint64_t first_line);
/* Frees the buffers; the decoder can start again. */
void yaml_decoder_free(struct yaml_decoder *decoder);
#endif
