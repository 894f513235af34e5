#include "format/dump/symbols.h"

#include "model/listing.h"

#include <ctype.h>

static bool is_digit(char byte) {
  return byte >= '0' && byte <= '9';
}

static size_t digits_at(struct line symbol, size_t start) {
  size_t end = start;
  while (end < symbol.length && is_digit(symbol.text[end]))
    end++;
  return end - start;
}

/* The names that BOLT makes up from an address: DATAat0x4daf80, __ENTRY_f@0x401234. */
static size_t without_address(struct line symbol) {
  size_t end = symbol.length;
  while (end > 0 && isxdigit((unsigned char)symbol.text[end - 1]))
    end--;
  if (end >= 4 && memcmp(symbol.text + end - 4, "at0x", 4) == 0)
    return end - 4;
  if (end >= 3 && memcmp(symbol.text + end - 3, "@0x", 3) == 0)
    return end - 3;
  return symbol.length;
}

/* Leaves out each ".N": f.constprop.0, f.llvm.8731, counter.2. */
static void add_without_serials(struct text *out, struct line symbol) {
  char *start = text_reserve(out, symbol.length), *to = start;
  for (size_t at = 0; at < symbol.length; at++) {
    size_t digits = symbol.text[at] == '.' && at > 0 ? digits_at(symbol, at + 1) : 0;
    size_t end = at + 1 + digits;
    if (digits > 0 && (end == symbol.length || symbol.text[end] == '.'))
      at += digits;
    else
      *to++ = symbol.text[at];
  }
  out->length += (size_t)(to - start);
}

/* "JUMP_TABLE/f/1.0" is the first table of the function that it stands in. */
static void add_jump_table(struct text *out, struct line symbol) {
  text_add_string(out, "JUMP_TABLE");
  const char *dot = memrchr(symbol.text, '.', symbol.length);
  if (dot)
    text_add(out, dot, (size_t)(symbol.text + symbol.length - dot));
}

bool dump_add_symbol(struct text *out, const struct dump_graph *graph, struct line symbol) {
  bool is_private = line_starts_with(symbol, ".L") || line_starts_with(symbol, "PG.");
  uint32_t block = is_private ? names_find(&graph->labels, symbol.text, symbol.length) : INDEX_NONE;
  if (block != INDEX_NONE) {
    text_add_string(out, LISTING_LABEL);
    text_add_decimal(out, graph->blocks.items[block].shown_id);
    return true;
  }
  symbol.length = function_name_length(symbol.text, symbol.length);
  if (line_starts_with(symbol, "JUMP_TABLE/")) {
    add_jump_table(out, symbol);
    return false;
  }
  /* A local is "name/N" or "name/FILE/N". */
  const char *slash = memchr(symbol.text, '/', symbol.length);
  symbol.length = without_address(symbol);
  if (slash && slash < symbol.text + symbol.length)
    symbol.length = (size_t)(slash - symbol.text);
  /* The assembler numbers its private symbols: .LC12, .LCPI3_0. */
  while (is_private && symbol.length > 0 &&
         (is_digit(symbol.text[symbol.length - 1]) || symbol.text[symbol.length - 1] == '_'))
    symbol.length--;
  add_without_serials(out, symbol);
  return false;
}

static bool starts_symbol(char byte) {
  return (unsigned char)((byte | 0x20) - 'a') < 26 || byte == '.' || byte == '_' || byte == '"';
}

/* The length of the registers, numbers and punctuation at the start of `rest`. */
static size_t plain_length(struct line rest) {
  bool in_word = false;
  for (size_t at = 0; at < rest.length; at++) {
    char byte = rest.text[at];
    if (starts_symbol(byte)) {
      if (!in_word)
        return at;
    } else if (byte == ' ' && line_starts_with(line_after(rest, at), " # ")) {
      return at;
    } else {
      in_word = byte == '%' || is_digit(byte);
    }
  }
  return rest.length;
}

bool dump_add_operands(struct text *out, const struct dump_graph *graph, struct line *rest) {
  bool names_block = false;
  for (;;) {
    struct line plain = consume_bytes(rest, plain_length(*rest));
    text_add(out, plain.text, plain.length);
    if (rest->length == 0 || rest->text[0] == ' ')
      return names_block;
    names_block |= dump_add_symbol(out, graph, consume_symbol(rest));
  }
}
