#include "format/yaml/feed.h"

enum { LARGEST_PIECE = 512 << 10 };

/* The input of libyaml when it reads without the cache. */
struct stream {
  struct input *in;
  const char *prefix;
  bool broken; /* `fault` ends the text, once all before it has been read. */
  bool failed;
  struct error fault;
  uint64_t last_line; /* Where the bytes last handed over began. */
  size_t since_last_token;
};

static bool is_ordinary(char byte) {
  return (byte >= ' ' && byte <= '~') || byte == '\n' || byte == '\t';
}

static bool refill(struct stream *stream) {
  struct input *in = stream->in;
  if (stream->since_last_token > INPUT_LONGEST_LINE)
    return error_at(&stream->fault, in->name, in->line + 1,
                    "the text goes on without a value for more than the limit of %d MiB",
                    INPUT_LONGEST_LINE >> 20);
  return in->cursor < in->limit || (!stream->broken && input_fill(in, &stream->fault));
}

/* libyaml checks the encoding of all that it is handed at once, and gives no line for a fault. So a
 * doubtful byte starts a portion of its own: its fault then comes in order, on a known line. */
static int hand_over(void *context, unsigned char *out, size_t room, size_t *length) {
  struct stream *stream = context;
  struct input *in = stream->in;
  if ((*length = strlen(stream->prefix)) > 0) {
    memcpy(out, stream->prefix, *length);
    stream->prefix = "";
    return 1;
  }
  if ((stream->failed = !refill(stream)))
    return 0;
  stream->last_line = in->line + 1;
  room = MIN(room, (size_t)(in->limit - in->cursor));
  size_t count = 0;
  for (; count < room && (count == 0 || is_ordinary(in->cursor[count])); count++)
    in->line += in->cursor[count] == '\n';
  memcpy(out, in->cursor, count);
  in->cursor += count;
  stream->since_last_token += count;
  *length = count;
  return 1;
}

static bool feed_stream(struct stream *stream, enum cut cut, struct yaml_decoder *decoder,
                        struct error *err) {
  struct cut_prefix prefix = cut_prefixes[cut];
  uint64_t first_line = stream->in->line + 1 - prefix.lines;
  stream->prefix = prefix.text;
  struct tokenizer tokenizer;
  tokenizer_start(&tokenizer);
  yaml_parser_set_input(&tokenizer.parser, hand_over, stream);
  bool ok = true;
  for (size_t number = 0; ok; number++) {
    struct token token;
    stream->since_last_token = 0;
    if (!(ok = tokenizer_next(&tokenizer, &token, err))) {
      bool encoding = tokenizer.parser.error == YAML_READER_ERROR;
      if (stream->failed)
        *err = stream->fault;
      else
        error_locate(err, stream->in->name,
                     encoding ? stream->last_line : first_line + tokenizer.error_line);
    } else if (token.type == TOKEN_STREAM_END) {
      break;
    } else if (number >= prefix.tokens) {
      ok = yaml_decode(decoder, &token, 1, NULL, first_line);
    }
  }
  tokenizer_end(&tokenizer);
  return ok;
}

bool yaml_feed_file(struct yaml_feed *feed, struct input *in, struct yaml_decoder *decoder,
                    struct error *err) {
  struct stream stream;
  stream.in = in;
  stream.broken = stream.failed = false;
  struct piece *piece = &feed->piece;
  enum cut cut = CUT_FILE;
  while (!decoder->options->no_yaml_cache) {
    /* Text is read only when a piece needs it, so this much of it means one huge piece. */
    if (in->limit - in->cursor > LARGEST_PIECE)
      break;
    piece_mask(piece, cut, in->cursor, in->limit);
    if (piece->next == CUT_FILE && !in->ended) {
      if ((stream.broken = !input_fill(in, &stream.fault)))
        break;
      continue;
    }
    const struct shape *shape = yaml_cache_find(&feed->cache, cut, in->cursor, piece);
    if (!shape)
      break;
    if (!yaml_decode(decoder, shape->tokens, shape->token_count, piece->holes.items, in->line + 1))
      return false;
    in->cursor = piece->end;
    in->line += shape->lines;
    if ((cut = piece->next) == CUT_FILE)
      return true;
  }
  return feed_stream(&stream, cut, decoder, err);
}

void yaml_feed_free(struct yaml_feed *feed) {
  yaml_cache_free(&feed->cache);
  piece_free(&feed->piece);
  *feed = (struct yaml_feed){0};
}
