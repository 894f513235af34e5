/* The table has no version. Releases 15 and 16 wrote plain arrays; 19 and 22 write differences in
 * LEB128, as bolt/docs/BAT.md in LLVM describes. A layout is taken for the right one only if it
 * uses up the whole note and all its addresses lie in the binary's code. */
#include "binary/bat.h"

#include "base/cursor.h"
#include "binary/by_address.h"
#include "binary/tables.h"

struct table_reader {
  const struct binary *binary;
  struct arena *arena;
  struct cursor bytes;
  struct bat_function *functions, unnamed; /* The second stands for code that has no symbol. */
  ARRAY(uint64_t) hot_addresses;
};

static uint64_t take_number(struct table_reader *reader) {
  return cursor_leb128(&reader->bytes, false);
}

static struct bat_function *function_at(struct table_reader *reader, uint64_t address) {
  const struct binary *binary = reader->binary;
  /* A function that BOLT emptied or folded into another may end a segment. */
  reader->bytes.failed |=
      !binary_has_code_at(binary, address) && !binary_has_code_at(binary, address - 1);
  uint32_t index = binary_function_at(binary, address);
  return index != NO_FUNCTION && binary->functions.items[index].address == address
             ? &reader->functions[index]
             : &reader->unnamed;
}

static struct bat_function *start_function(struct table_reader *reader, uint64_t address,
                                           uint64_t count) {
  struct bat_function *function = function_at(reader, address);
  if (function->is_rewritten) /* As for BOLT, the first table at an address counts. */
    function = &reader->unnamed;
  reader->bytes.failed |= count > MIN(reader->bytes.left, UINT32_MAX);
  function->is_rewritten = true;
  function->place_count = reader->bytes.failed ? 0 : (uint32_t)count;
  function->places = arena_allocate(reader->arena, function->place_count, sizeof *function->places);
  return function;
}

static void set_parent(struct table_reader *reader, uint64_t cold, uint64_t hot) {
  const struct bat_function *parent = function_at(reader, hot);
  if (parent != &reader->unnamed)
    function_at(reader, cold)->parent = (uint32_t)(parent - reader->functions);
}

static void read_arrays(struct table_reader *reader) {
  struct cursor *bytes = &reader->bytes;
  for (uint32_t left = cursor_u32(bytes); left > 0 && !bytes->failed; left--) {
    uint64_t address = cursor_u64(bytes);
    struct bat_function *function = start_function(reader, address, cursor_u32(bytes));
    for (uint32_t i = 0; i < function->place_count; i++) {
      uint32_t output = cursor_u32(bytes), input = cursor_u32(bytes);
      function->places[i] = (struct bat_place){output, input & INT32_MAX, input >> 31};
      bytes->failed |= i > 0 && output < function->places[i - 1].output;
    }
  }
  for (uint32_t left = cursor_u32(bytes); left > 0 && !bytes->failed; left--) {
    uint64_t cold = cursor_u64(bytes);
    set_parent(reader, cold, cursor_u64(bytes));
  }
}

/* Returns the address of the last place. The first few places lie `skew` bytes further on in the
 * original, and have only a bit for `is_branch`. The others have that as the lowest of `input`. */
static uint64_t read_places(struct table_reader *reader, uint64_t start, uint64_t skew) {
  struct bat_function *function = start_function(reader, start, take_number(reader));
  uint64_t unmoved = take_number(reader), address = start, input = 0;
  const unsigned char *bits = cursor_take(&reader->bytes, unmoved / 8 + (unmoved % 8 != 0), 1);
  for (uint32_t i = 0; i < function->place_count && !reader->bytes.failed; i++) {
    uint64_t step = take_number(reader);
    address += step;
    reader->bytes.failed |= step > UINT32_MAX || address - start > UINT32_MAX;
    input = i < unmoved ? (address - start + skew) << 1 | (bits[i / 8] >> i % 8 & 1)
                        : input + cursor_leb128(&reader->bytes, true);
    function->places[i] = (struct bat_place){address - start, (uint32_t)input >> 1, input & 1};
    if (!function->places[i].is_branch) { /* The block's hash and index. */
      cursor_u64(&reader->bytes);
      take_number(reader);
    }
  }
  return address;
}

static void read_differences(struct table_reader *reader) {
  struct cursor *bytes = &reader->bytes;
  uint64_t address = 0, hot = 0;
  for (uint64_t left = take_number(reader); left > 0 && !bytes->failed; left--) {
    address += take_number(reader);
    *ARRAY_PUSH(reader->hot_addresses) = address;
    cursor_u64(bytes); /* The function's hash, and then its number of blocks. */
    take_number(reader);
    uint64_t entry_points = take_number(reader);
    address = read_places(reader, address, 0);
    for (; entry_points > 0 && !bytes->failed; entry_points--)
      take_number(reader);
  }
  for (uint64_t left = take_number(reader); left > 0 && !bytes->failed; left--) {
    address += take_number(reader);
    hot += take_number(reader);
    if ((bytes->failed |= hot >= reader->hot_addresses.count))
      break;
    set_parent(reader, address, reader->hot_addresses.items[hot]);
    address = read_places(reader, address, take_number(reader));
  }
}

static struct bat_function *unchanged_functions(const struct binary *binary, struct arena *arena) {
  struct bat_function *functions =
      arena_allocate(arena, binary->functions.count + 1, sizeof *functions);
  for (uint32_t i = 0; i < binary->functions.count; i++) {
    const struct elf_symbol *symbol = &binary->functions.items[i];
    functions[i] =
        (struct bat_function){symbol->name_with_file ? symbol->name_with_file : symbol->name, i};
  }
  return functions;
}

const struct bat_function *bat_read(const struct binary *binary, struct arena *arena,
                                    struct error *err) {
  const struct section *section = binary_section_named(binary, ".note.bolt_bat");
  struct cursor note = {section->bytes, section->bytes ? section->header.sh_size : 0};
  uint64_t name_size = cursor_u32(&note), size = cursor_u32(&note);
  cursor_take(&note, 1 + (name_size + 3) / 4, 4); /* The note's type and name. */
  struct cursor table = cursor_part(&note, size);
  static void (*const layouts[])(struct table_reader *) = {read_differences, read_arrays};
  for (size_t i = 0; i < COUNT_OF(layouts); i++) {
    struct table_reader reader = {binary, arena, table, unchanged_functions(binary, arena)};
    layouts[i](&reader);
    free(reader.hot_addresses.items);
    if (!reader.bytes.failed && reader.bytes.left == 0)
      return reader.functions;
  }
  error_at(
      err, binary->path, 0,
      "its table of --enable-bat is damaged, or has a layout other than those of BOLT 15, 16, 19 "
      "and 22; convert pre-aggregated text with the perf2bolt of the release that wrote it");
  return NULL;
}

uint32_t bat_places_up_to(const struct bat_function *function, uint64_t offset) {
  return (uint32_t)first_from(function->places, function->place_count, sizeof *function->places,
                              offset + 1);
}

uint64_t bat_translate(const struct bat_function *function, uint64_t offset, bool is_source) {
  uint32_t count = bat_places_up_to(function, offset);
  if (count == 0)
    return offset;
  const struct bat_place *place = &function->places[count - 1];
  return place->input + (is_source ? 0 : offset - place->output);
}
