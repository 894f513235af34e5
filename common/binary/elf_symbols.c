/* Finds functions by BOLT's rules, since a profile's names must be those that BOLT will look for:
 * symbols are taken in address order, the first at an address names the function, and each local
 * gets "/N", where N counts the locals of that name so far. */
#include "binary/elf_symbols.h"

#include "base/names.h"
#include "base/text.h"
#include "binary/elf_plt.h"

/* A shorter gap after a function is its padding. A longer one is code that has lost its symbol. */
enum { LONGEST_PADDING = 64 };

struct candidate {
  uint64_t address, size;
  const char *name;
  const struct section *section; /* NULL for an absolute symbol. */
  uint32_t position;
  unsigned char type;
  bool local;
};

struct finder {
  struct binary *binary;
  section_list sections;
  ARRAY(struct candidate) candidates;
  ARRAY(uint64_t) section_ends; /* For each function. */
  struct names locals;
  ARRAY(uint32_t) namesakes; /* For each of `locals`. */
  struct text name;
};

static bool read_sections(struct finder *finder) {
  Elf *elf = finder->binary->elf;
  size_t names;
  if (elf_getshdrstrndx(elf, &names) != 0)
    return false;
  *ARRAY_PUSH(finder->sections) = (struct section){.name = ""};
  for (Elf_Scn *handle = NULL; (handle = elf_nextscn(elf, handle));) {
    struct section section = {handle};
    if (!gelf_getshdr(handle, &section.header) ||
        !(section.name = elf_strptr(elf, names, section.header.sh_name)))
      return false;
    finder->binary->rewritten |=
        strcmp(section.name, ".note.bolt_info") == 0 || strcmp(section.name, ".bolt.org.text") == 0;
    finder->binary->bolted |= strcmp(section.name, ".note.bolt_bat") == 0;
    *ARRAY_PUSH(finder->sections) = section;
  }
  return true;
}

static const struct section *section_of_type(const struct finder *finder, unsigned type) {
  for (size_t i = 0; i < finder->sections.count; i++)
    if (finder->sections.items[i].header.sh_type == type)
      return &finder->sections.items[i];
  return NULL;
}

static bool lies_in_memory(const struct candidate *symbol) {
  const GElf_Shdr *section = &symbol->section->header;
  uint64_t offset = symbol->address - section->sh_addr;
  return (section->sh_flags & SHF_ALLOC) && offset <= section->sh_size &&
         symbol->size <= section->sh_size - offset;
}

/* Labels that say where code, data or hot text begins, and name nothing. */
static bool is_marker(const struct binary *binary, const struct candidate *symbol) {
  const char *name = symbol->name;
  if (binary->machine != EM_X86_64 && symbol->type == STT_NOTYPE && name[0] == '$')
    return name[1] == 'x' || name[1] == 'd';
  return strcmp(name, "__hot_start") == 0 || strcmp(name, "__hot_end") == 0;
}

/* No line of a profile can hold a name with a line end in it. */
static bool can_be_written(const char *name) {
  return *name && !strpbrk(name, "\r\n");
}

static void consider(struct finder *finder, struct candidate symbol) {
  if (symbol.section && symbol.type == STT_SECTION) {
    if (elf_is_plt(symbol.section))
      return;
    symbol.name = symbol.section->name;
  }
  if (symbol.address != 0 && symbol.type != STT_FILE && symbol.type != STT_TLS &&
      can_be_written(symbol.name) && (!symbol.section || lies_in_memory(&symbol)) &&
      !is_marker(finder->binary, &symbol))
    *ARRAY_PUSH(finder->candidates) = symbol;
}

static bool read_candidates(struct finder *finder, const struct section *table) {
  const struct section *wide = section_of_type(finder, SHT_SYMTAB_SHNDX);
  Elf_Data *symbols = elf_getdata(table->handle, NULL);
  Elf_Data *wide_numbers = wide ? elf_getdata(wide->handle, NULL) : NULL;
  GElf_Sym symbol;
  Elf32_Word number;
  for (int i = 0; gelf_getsymshndx(symbols, wide_numbers, i, &symbol, &number); i++) {
    const char *name = elf_strptr(finder->binary->elf, table->header.sh_link, symbol.st_name);
    if (!name)
      return false;
    if (symbol.st_shndx != SHN_XINDEX)
      number = symbol.st_shndx;
    bool absolute = symbol.st_shndx == SHN_ABS;
    if (absolute || number < finder->sections.count)
      consider(finder, (struct candidate){symbol.st_value, symbol.st_size, name,
                                          absolute ? NULL : &finder->sections.items[number],
                                          (uint32_t)i, GELF_ST_TYPE(symbol.st_info),
                                          GELF_ST_BIND(symbol.st_info) == STB_LOCAL});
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

static const char *unique_name(struct finder *finder, const struct candidate *symbol) {
  bool private = strncmp(symbol->name, ".L", 2) == 0;
  if (!symbol->local && !private)
    return symbol->name;
  struct text *name = &finder->name;
  name->length = 0;
  text_add_string(name, private ? "PG" : "");
  text_add_string(name, symbol->name);
  if (symbol->local) {
    uint32_t id = names_intern(&finder->locals, name->bytes, name->length);
    ARRAY_EXTEND(finder->namesakes, (size_t)id + 1);
    text_add_char(name, '/');
    text_add_decimal(name, ++finder->namesakes.items[id]);
  }
  return arena_copy(&finder->binary->arena, name->bytes, name->length);
}

/* True for an alias, a second entry or a label of the function before. */
static bool belongs_to(const struct elf_symbol *function, const struct candidate *symbol) {
  uint64_t offset = symbol->address - function->address;
  bool label = symbol->local && symbol->type == STT_NOTYPE && symbol->size == 0;
  return offset == 0 || offset < function->size || (function->size == 0 && label);
}

static void add_function(struct finder *finder, const struct candidate *symbol, const char *name) {
  elf_symbol_list *functions = &finder->binary->functions;
  uint64_t section_end = symbol->section->header.sh_addr + symbol->section->header.sh_size;
  *ARRAY_PUSH(finder->binary->code_symbols) =
      (struct elf_symbol){symbol->address, symbol->size, symbol->name};
  if (functions->count > 0 && belongs_to(&functions->items[functions->count - 1], symbol)) {
    struct elf_symbol *last = &functions->items[functions->count - 1];
    if (last->address == symbol->address)
      last->size = MAX(last->size, symbol->size);
  } else if (symbol->address < section_end) {
    *ARRAY_PUSH(*functions) = (struct elf_symbol){symbol->address, symbol->size, name};
    *ARRAY_PUSH(finder->section_ends) = section_end;
  }
}

static void add_data(elf_symbol_list *data, const struct candidate *symbol, const char *name) {
  if (symbol->size > 0 && !elf_symbol_at(data, symbol->address))
    *ARRAY_PUSH(*data) = (struct elf_symbol){symbol->address, symbol->size, name};
}

static void extend_functions(struct finder *finder) {
  elf_symbol_list *functions = &finder->binary->functions;
  for (size_t i = 0; i < finder->section_ends.count; i++) {
    struct elf_symbol *function = &functions->items[i];
    uint64_t end = finder->section_ends.items[i];
    if (i + 1 < functions->count)
      end = MIN(end, function[1].address);
    if (function->size == 0 || end - function->address < function->size + LONGEST_PADDING)
      function->size = end - function->address;
  }
}

static void add_stubs(struct finder *finder) {
  elf_symbol_list stubs = {0}, *functions = &finder->binary->functions;
  elf_plt_read(finder->binary, &finder->sections, &stubs);
  for (size_t i = 0; i < stubs.count; i++)
    *ARRAY_PUSH(*functions) = stubs.items[i];
  elf_symbols_sort(functions);
  free(stubs.items);
}

static bool find_symbols(struct finder *finder) {
  const struct section *table = section_of_type(finder, SHT_SYMTAB);
  if ((finder->binary->stripped = !table))
    return true;
  if (!read_candidates(finder, table))
    return false;
  sort(finder->candidates.items, finder->candidates.count, sizeof(struct candidate),
       compare_candidates);
  for (size_t i = 0; i < finder->candidates.count; i++) {
    const struct candidate *symbol = &finder->candidates.items[i];
    const char *name = unique_name(finder, symbol);
    if (!symbol->section || elf_is_plt(symbol->section))
      continue;
    if (symbol->section->header.sh_flags & SHF_EXECINSTR)
      add_function(finder, symbol, name);
    else
      add_data(&finder->binary->data, symbol, name);
  }
  extend_functions(finder);
  add_stubs(finder);
  return true;
}

bool elf_symbols_read(struct binary *binary) {
  struct finder finder = {binary};
  bool ok = read_sections(&finder) && find_symbols(&finder);
  free(finder.sections.items);
  free(finder.candidates.items);
  free(finder.section_ends.items);
  free(finder.namesakes.items);
  names_free(&finder.locals);
  text_free(&finder.name);
  return ok;
}
