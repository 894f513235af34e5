/* Finds functions by BOLT's rules, since a profile's names must be those that BOLT will look for.
 * Symbols are taken in address order, and the first at an address names the function. Each local
 * gets "/N", where N counts the locals of that name so far, and also "/FILE/N". Code that has
 * unwind information and no symbol is a function too. */
#include "binary/elf_symbols.h"

#include "base/names.h"
#include "base/text.h"
#include "binary/elf_relocations.h"

#include <inttypes.h>

/* A shorter gap after a function is its padding. A longer one is code that has lost its symbol. */
enum { LONGEST_PADDING = 64 };

struct candidate {
  uint64_t address, size;
  const char *name;
  const char *file;              /* Of a local, if the table says. */
  const struct section *section; /* NULL for an absolute symbol. */
  uint32_t position;
  unsigned char type;
  bool local;
};

struct finder {
  struct binary *binary;
  ARRAY(struct candidate) candidates, markers, fragments;
  struct names locals;
  ARRAY(uint32_t) namesakes; /* For each of `locals`. */
  struct text name;
};

static bool lies_in_memory(const struct candidate *symbol) {
  const GElf_Shdr *section = &symbol->section->header;
  uint64_t offset = symbol->address - section->sh_addr;
  return (section->sh_flags & SHF_ALLOC) && offset <= section->sh_size &&
         symbol->size <= section->sh_size - offset;
}

/* "$x" and "$d" say where code and data begin, and name nothing. */
static bool is_marker(const struct binary *binary, const struct candidate *symbol) {
  const char *name = symbol->name;
  return binary->machine != EM_X86_64 && symbol->type == STT_NOTYPE && name[0] == '$' &&
         (name[1] == 'x' || name[1] == 'd');
}

/* No line of a profile can hold a name with a line end in it. */
static bool names_something(const char *name) {
  return *name && !strpbrk(name, "\r\n") && strcmp(name, "__hot_start") != 0 &&
         strcmp(name, "__hot_end") != 0;
}

static void consider(struct finder *finder, struct candidate symbol) {
  if (symbol.section && symbol.type == STT_SECTION) {
    if (elf_is_plt(symbol.section))
      return;
    symbol.name = symbol.section->name;
  }
  if (symbol.address == 0 || symbol.type == STT_TLS || (symbol.section && !lies_in_memory(&symbol)))
    return;
  if (!is_marker(finder->binary, &symbol)) {
    if (names_something(symbol.name))
      *ARRAY_PUSH(finder->candidates) = symbol;
  } else if (symbol.section && (symbol.section->header.sh_flags & SHF_EXECINSTR)) {
    *ARRAY_PUSH(finder->markers) = symbol;
  }
}

static bool read_candidates(struct finder *finder, const struct section *table) {
  const struct binary *binary = finder->binary;
  const struct section *wide = binary_section_of_type(binary, SHT_SYMTAB_SHNDX);
  Elf_Data *symbols = elf_getdata(table->handle, NULL);
  Elf_Data *wide_numbers = wide ? elf_getdata(wide->handle, NULL) : NULL;
  GElf_Sym symbol;
  Elf32_Word number;
  const char *file = NULL;
  for (int i = 0; gelf_getsymshndx(symbols, wide_numbers, i, &symbol, &number); i++) {
    const char *name = elf_strptr(binary->elf, table->header.sh_link, symbol.st_name);
    if (!name)
      return false;
    if (symbol.st_shndx != SHN_XINDEX)
      number = symbol.st_shndx;
    bool absolute = symbol.st_shndx == SHN_ABS, local = GELF_ST_BIND(symbol.st_info) == STB_LOCAL;
    if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
      file = *name ? name : NULL;
    else if (absolute || number < binary->tables->sections.count)
      consider(finder,
               (struct candidate){symbol.st_value, symbol.st_size, name, local ? file : NULL,
                                  absolute ? NULL : &binary->tables->sections.items[number],
                                  (uint32_t)i, GELF_ST_TYPE(symbol.st_info), local});
  }
  return symbols != NULL;
}

static int rank(const struct candidate *symbol) {
  return symbol->type == STT_FUNC ? 0 : symbol->type == STT_SECTION ? 2 : 1;
}

static int compare_candidates(const void *a, const void *b) {
  const struct candidate *left = a, *right = b;
  if (left->address != right->address)
    return COMPARE(left->address, right->address);
  return rank(left) != rank(right) ? rank(left) - rank(right)
                                   : COMPARE(left->position, right->position);
}

/* "name", "name/N", or with a `file` "name/FILE/N". */
static const char *unique_name(struct finder *finder, const struct candidate *symbol,
                               const char *file) {
  bool private = strncmp(symbol->name, ".L", 2) == 0;
  if (!symbol->local && !private)
    return symbol->name;
  struct text *name = &finder->name;
  name->length = 0;
  text_add_string(name, private ? "PG" : "");
  text_add_string(name, symbol->name);
  text_add_string(name, file ? "/" : "");
  text_add_string(name, file ? file : "");
  if (symbol->local) {
    uint32_t id = names_intern(&finder->locals, name->bytes, name->length);
    ARRAY_EXTEND(finder->namesakes, (size_t)id + 1);
    text_add_char(name, '/');
    text_add_decimal(name, ++finder->namesakes.items[id]);
  }
  return arena_copy(&finder->binary->arena, name->bytes, name->length);
}

/* The length of "f" in "f.cold", "f.warm" or "f.cold.1"; 0 if the name is no fragment's. */
static size_t parent_name_length(const char *name) {
  size_t length = 0;
  for (const char *dot = name; (dot = strchr(dot, '.')); dot++)
    if (strncmp(dot, ".cold", 5) == 0 || strncmp(dot, ".warm", 5) == 0)
      length = (size_t)(dot - name);
  return length;
}

/* True for a second entry or a label of the function. */
static bool lies_within(const struct elf_symbol *function, const struct candidate *symbol) {
  bool label = symbol->local && symbol->type == STT_NOTYPE && symbol->size == 0;
  return symbol->address != function->address &&
         (symbol->address - function->address < function->size || (function->size == 0 && label));
}

static void add_function(struct finder *finder, const struct candidate *symbol, const char *name) {
  struct binary *binary = finder->binary;
  elf_symbol_list *functions = &binary->functions;
  struct elf_symbol *last = functions->count ? &functions->items[functions->count - 1] : NULL;
  const char *with_file =
      symbol->file && symbol->type == STT_FUNC ? unique_name(finder, symbol, symbol->file) : NULL;
  *ARRAY_PUSH(binary->code_symbols) =
      (struct elf_symbol){symbol->address, symbol->size, symbol->name};
  if (last && lies_within(last, symbol)) {
    *ARRAY_PUSH(binary->tables->labels) = (struct label){symbol->address};
    return;
  }
  if (symbol->address - symbol->section->header.sh_addr == symbol->section->header.sh_size)
    return;
  if (!last || last->address != symbol->address) {
    const struct unwind_entry *entry = binary_unwind_entry(binary, symbol->address);
    last = ARRAY_PUSH(*functions);
    *last = (struct elf_symbol){symbol->address, entry ? entry->size : 0, name, with_file};
  }
  last->size = MAX(last->size, symbol->size);
  binary_add_name(binary, name, symbol->address);
  if (with_file)
    binary_add_name(binary, with_file, symbol->address);
  if (parent_name_length(symbol->name) > 0)
    *ARRAY_PUSH(finder->fragments) = *symbol;
}

static void add_data(elf_symbol_list *data, const struct candidate *symbol, const char *name) {
  if (symbol->size > 0 && !elf_symbol_at(data, symbol->address))
    *ARRAY_PUSH(*data) = (struct elf_symbol){symbol->address, symbol->size, name};
}

static void add_symbols(struct finder *finder) {
  sort(finder->candidates.items, finder->candidates.count, sizeof(struct candidate),
       compare_candidates);
  for (size_t i = 0; i < finder->candidates.count; i++) {
    const struct candidate *symbol = &finder->candidates.items[i];
    const char *name = unique_name(finder, symbol, NULL);
    if (!symbol->section || elf_is_plt(symbol->section))
      continue;
    if (symbol->section->header.sh_flags & SHF_EXECINSTR)
      add_function(finder, symbol, name);
    else
      add_data(&finder->binary->data, symbol, name);
  }
}

static void add_nameless(struct finder *finder, elf_symbol_list *found) {
  struct binary *binary = finder->binary;
  const elf_symbol_list *named = &binary->functions;
  size_t next = 0; /* The first named function after the entry's start. */
  for (size_t i = 0; i < binary->tables->unwind_entries.count; i++) {
    const struct unwind_entry *entry = &binary->tables->unwind_entries.items[i];
    while (next < named->count && named->items[next].address <= entry->address)
      next++;
    if (next > 0 &&
        entry->address - named->items[next - 1].address < MAX(named->items[next - 1].size, 1))
      continue;
    const struct section *section = binary_section_at(binary, entry->address);
    if (!section || !(section->header.sh_flags & SHF_EXECINSTR) ||
        (elf_is_plt(section) && !binary->stripped))
      continue;
    finder->name.length = 0;
    text_add_format(&finder->name, "__BOLT_FDE_FUNCat%" PRIx64, entry->address);
    const char *name = arena_copy(&binary->arena, finder->name.bytes, finder->name.length);
    *ARRAY_PUSH(*found) = (struct elf_symbol){entry->address, entry->size, name};
  }
}

static void add_stubs_and_nameless(struct finder *finder) {
  struct binary *binary = finder->binary;
  elf_symbol_list found = {0};
  add_nameless(finder, &found);
  if (!binary->stripped)
    elf_plt_read(binary, &found);
  for (size_t i = 0; i < found.count; i++) {
    *ARRAY_PUSH(binary->functions) = found.items[i];
    binary_add_name(binary, found.items[i].name, found.items[i].address);
  }
  SORT_BY_ADDRESS(binary->functions);
  free(found.items);
}

static void set_bounds(struct binary *binary) {
  for (size_t i = 0; i < binary->functions.count; i++) {
    struct elf_symbol *function = &binary->functions.items[i];
    size_t room;
    if (!binary_bytes(binary, function->address, &room))
      room = function->size;
    if (i + 1 < binary->functions.count)
      room = MIN(room, function[1].address - function->address);
    function->code_size =
        (uint32_t)MIN(MIN(function->size ? function->size : room, room), INT32_MAX);
    function->size = room < function->code_size + LONGEST_PADDING ? room : function->code_size;
    function->parent = NO_FUNCTION;
    function->next_fragment = (uint32_t)i;
  }
}

/* A local of the fragment's own file comes first, then a global, then any local. */
static uint32_t find_parent(struct finder *finder, const struct candidate *fragment) {
  struct text *name = &finder->name;
  size_t length = parent_name_length(fragment->name);
  name->length = 0;
  text_add(name, fragment->name, length);
  uint32_t parent = NO_FUNCTION;
  if (fragment->file) {
    /* Files of one name number their functions, and so their fragments, in the same order. */
    struct text own = {0};
    unsigned number = 0;
    uint32_t found, wanted = binary_function_at(finder->binary, fragment->address);
    do {
      own.length = 0;
      text_add_format(&own, "%s/%s/%u", fragment->name, fragment->file, ++number);
    } while ((found = binary_find_function(finder->binary, text_string(&own))) != wanted &&
             found != NO_FUNCTION);
    text_free(&own);
    text_add_format(name, "/%s/%u", fragment->file, number);
    parent = binary_find_function(finder->binary, text_string(name));
    name->length = length;
  }
  if (parent == NO_FUNCTION)
    parent = binary_find_function(finder->binary, text_string(name));
  text_add_string(name, "/1");
  return parent != NO_FUNCTION ? parent : binary_find_function(finder->binary, text_string(name));
}

static void link_fragments(struct finder *finder) {
  struct elf_symbol *functions = finder->binary->functions.items;
  for (size_t i = 0; i < finder->fragments.count; i++) {
    uint32_t own = binary_function_at(finder->binary, finder->fragments.items[i].address);
    uint32_t parent = find_parent(finder, &finder->fragments.items[i]);
    if (own == NO_FUNCTION || parent == NO_FUNCTION || parent == own ||
        functions[own].next_fragment != own || functions[parent].is_fragment)
      continue;
    functions[own].is_fragment = true;
    functions[own].parent = parent;
    functions[own].next_fragment = functions[parent].next_fragment;
    functions[parent].next_fragment = own;
  }
}

static void find_islands(struct finder *finder) {
  struct candidate *markers = finder->markers.items;
  sort(markers, finder->markers.count, sizeof *markers, compare_candidates);
  for (size_t i = 0; i < finder->markers.count; i++) {
    uint64_t end = markers[i].section->header.sh_addr + markers[i].section->header.sh_size;
    if (i + 1 < finder->markers.count)
      end = MIN(end, markers[i + 1].address);
    if (markers[i].name[1] == 'd' && end > markers[i].address)
      *ARRAY_PUSH(finder->binary->tables->islands) = (struct island){markers[i].address, end};
  }
}

bool elf_symbols_read(struct binary *binary) {
  struct finder finder = {binary};
  const struct section *table = binary_section_of_type(binary, SHT_SYMTAB);
  binary->stripped = !table;
  bool ok = !table || read_candidates(&finder, table);
  if (ok) {
    add_symbols(&finder);
    add_stubs_and_nameless(&finder);
    set_bounds(binary);
    link_fragments(&finder);
    find_islands(&finder);
  }
  free(finder.candidates.items);
  free(finder.markers.items);
  free(finder.fragments.items);
  free(finder.namesakes.items);
  names_free(&finder.locals);
  text_free(&finder.name);
  return ok;
}
