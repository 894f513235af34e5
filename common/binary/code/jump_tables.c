/* Nothing in a binary says how long a jump table is. BOLT reads entries for as long as they lead to
 * instructions of the function or its fragments, and stops at the next table. This does the same.
 * With relocations BOLT also takes any array of distances to the function's code for a table, even
 * if it finds no jump that uses it: its entries then start blocks that have no predecessor. */
#include "binary/code/jump_tables.h"

struct table {
  uint64_t address, end;
  bool has_distances;
  struct disassembly *owner; /* Whose code refers to it. */
  uint32_t first_target, target_count;
};

struct search {
  const struct binary *binary;
  struct family *members;
  ARRAY(struct table) tables;
  ARRAY(uint64_t) entries; /* Of the table last read. */
};

static bool has_distance_at(const struct binary_tables *tables, uint64_t address) {
  size_t i = FIRST_FROM(tables->relative_data, address);
  return i < tables->relative_data.count && tables->relative_data.items[i] == address;
}

/* Reads the entries before `end`, or unless `whole` just enough to tell, and moves `end` to theirs.
 * True if they make a jump table, which
 * takes two destinations: an array of function pointers may begin with this function. */
static bool read_entries(struct search *search, struct table *table, bool whole) {
  const struct binary *binary = search->binary;
  const struct section *section = binary_section_at(binary, table->address);
  search->entries.count = 0;
  if (!section || !section->bytes || (section->header.sh_flags & SHF_EXECINSTR))
    return false;
  size_t count, width = table->has_distances ? 4 : 8, inside = 0, at = 0;
  const unsigned char *bytes = binary_bytes(binary, table->address, &count);
  const struct elf_symbol *object = elf_symbol_at(&binary->data, table->address);
  if (object && object->address == table->address)
    count = MIN(count, object->size);
  count = MIN(count, table->end - table->address);
  bool has_edge_case = false;
  for (; at + width <= count; at += width) {
    uint64_t entry = 0;
    memcpy(&entry, bytes + at, width);
    if (table->has_distances && binary->tables->has_relocations &&
        !has_distance_at(binary->tables, table->address + at))
      break;
    if (table->has_distances)
      entry = table->address + (uint64_t)(int32_t)entry;
    const struct disassembly *member = family_member_at(search->members, entry);
    if (entry == table->owner->address || entry == table->owner->address + table->owner->size)
      has_edge_case = true; /* The second is __builtin_unreachable(). */
    else if (member && disassembly_find(member, entry) != NO_INSTRUCTION)
      inside++;
    else
      break;
    *ARRAY_PUSH(search->entries) = entry;
    if (!whole && inside + has_edge_case >= 2)
      break;
  }
  table->end = table->address + at;
  return inside + has_edge_case >= 2;
}

static bool add_table(struct search *search, struct disassembly *code, uint64_t address,
                      bool has_distances) {
  struct table table = {address, UINT64_MAX, has_distances, code};
  if (!read_entries(search, &table, false))
    return false;
  *ARRAY_PUSH(search->tables) = table;
  return true;
}

static void classify_jump(struct search *search, struct disassembly *code, uint32_t index,
                          struct jump_source source) {
  struct instruction *jump = &code->instructions.items[index];
  const struct section *section = binary_section_at(search->binary, source.address);
  if (!section || !section->bytes)
    jump->is_tail_call = true;
  else if (source.kind == JUMP_THROUGH_POINTER)
    jump->is_tail_call = !(section->header.sh_flags & SHF_WRITE);
  else if (add_table(search, code, source.address, source.kind == JUMP_THROUGH_DISTANCES))
    jump->has_jump_table = true;
  else
    jump->is_tail_call = source.kind == JUMP_THROUGH_POINTERS;
  if (jump->has_jump_table)
    jump->target = source.address;
  if (jump->has_jump_table || jump->is_tail_call)
    *ARRAY_PUSH(code->jumps) = (struct known_jump){index, source};
}

static void find_tables(struct search *search, struct disassembly *code) {
  const struct binary_tables *tables = search->binary->tables;
  struct x86_code view = {search->binary, code->address, code->bytes, code->instructions.items};
  for (uint32_t i = 0; i < code->instructions.count; i++) {
    const struct instruction *instruction = &code->instructions.items[i];
    if (instruction->kind == INSTRUCTION_JUMP && instruction->is_indirect) {
      if (!view.written)
        view.written = allocate(code->instructions.count, sizeof *view.written);
      struct jump_source source = x86_jump_source(&view, i);
      if (source.kind != JUMP_UNKNOWN)
        classify_jump(search, code, i, source);
    } else if (instruction->kind == INSTRUCTION_PLAIN && instruction->target &&
               !instruction->is_absolute && has_distance_at(tables, instruction->target)) {
      add_table(search, code, instruction->target, true);
    }
  }
  free(view.written);
}

/* The next table may be another function's. Read from the wrong start, its entries come out too low
 * by the length of ours, and so lead into our code only if that function begins soon after it. */
static void stop_at_neighbours(const struct search *search, struct table *table) {
  const elf_symbol_list *functions = &search->binary->functions;
  uint64_t reach = table->owner->address + table->owner->size + (table->end - table->address);
  for (uint32_t f = table->owner->function + 1;
       f < functions->count && functions->items[f].address < reach; f++) {
    struct disassembly neighbour;
    disassemble(search->binary, f, &neighbour);
    for (size_t i = 0; i < neighbour.instructions.count; i++) {
      const struct instruction *instruction = &neighbour.instructions.items[i];
      if (!instruction->is_absolute && instruction->target > table->address)
        table->end = MIN(table->end, instruction->target);
    }
    disassembly_free(&neighbour);
  }
}

static void read_table(struct search *search, struct table *table, uint64_t next_table) {
  struct disassembly *code = table->owner;
  table->end = next_table;
  read_entries(search, table, true);
  /* A table that ends at the next, or whose last entry lies far from the end, has not overrun. */
  size_t count = search->entries.count;
  uint64_t length = table->end - table->address;
  if (table->has_distances && count > 0 && table->end != next_table &&
      code->address + code->size - search->entries.items[count - 1] <= length) {
    uint64_t end = table->end;
    if (!search->members->may_overrun)
      stop_at_neighbours(search, table);
    search->members->has_overrun |= table->end != end;
    read_entries(search, table, true);
  }
  sort(search->entries.items, search->entries.count, sizeof(uint64_t), compare_uint64);
  table->first_target = (uint32_t)code->targets.count;
  for (size_t i = 0; i < search->entries.count; i++) {
    uint64_t entry = search->entries.items[i];
    struct disassembly *member = family_member_at(search->members, entry);
    if (!member || entry == code->address + code->size ||
        (i > 0 && entry == search->entries.items[i - 1]))
      continue;
    disassembly_mark(member, entry, member == code ? MARK_LABEL : MARK_ENTRY);
    uint32_t target = disassembly_find(code, entry);
    if (member != code)
      search->members->is_entangled = true;
    else if (target != NO_INSTRUCTION)
      *ARRAY_PUSH(code->targets) = target;
  }
  table->target_count = (uint32_t)code->targets.count - table->first_target;
}

static int compare_tables(const void *a, const void *b) {
  const struct table *left = a, *right = b;
  if (left->address != right->address)
    return COMPARE(left->address, right->address);
  return COMPARE(left->owner->address, right->owner->address);
}

static void keep_first(void *first, const void *repeated) {
  (void)first;
  (void)repeated;
}

static void read_tables(struct search *search) {
  struct table *tables = search->tables.items;
  size_t kept = search->tables.count =
      sort_and_fold(tables, search->tables.count, sizeof *tables, compare_tables, keep_first);
  for (size_t i = 0; i < kept; i++) {
    size_t next = FIRST_FROM(search->tables, tables[i].address + 1);
    read_table(search, &tables[i], next < kept ? tables[next].address : UINT64_MAX);
  }
}

static void link_jumps(const struct search *search, struct disassembly *code) {
  for (size_t i = 0; search->tables.items && i < code->jumps.count; i++) {
    struct known_jump *jump = &code->jumps.items[i];
    if (!code->instructions.items[jump->instruction].has_jump_table)
      continue;
    const struct table *table =
        &search->tables.items[FIRST_FROM(search->tables, jump->source.address)];
    while (table->owner != code)
      table++;
    jump->first_target = table->first_target;
    jump->target_count = table->target_count;
  }
}

/* BOLT cannot move code that data points to, unless the pointer is in a table that it knows. */
static bool has_stray_pointer(const struct search *search, const struct disassembly *code) {
  const struct binary_tables *tables = search->binary->tables;
  for (size_t i = FIRST_FROM(tables->labels, code->address);
       i < tables->labels.count && disassembly_contains(code, tables->labels.items[i].address);
       i++) {
    uint64_t pointer = tables->labels.items[i].pointer;
    size_t after = search->tables.items ? FIRST_FROM(search->tables, pointer + 1) : 0;
    if (pointer && (after == 0 || pointer >= search->tables.items[after - 1].end))
      return true;
  }
  return false;
}

void family_find_jump_tables(struct family *members) {
  struct search search = {members->items[0].binary, members};
  for (size_t i = 0; i < members->count && search.binary->machine == EM_X86_64; i++)
    find_tables(&search, &members->items[i]);
  read_tables(&search);
  for (size_t i = 0; i < members->count; i++) {
    link_jumps(&search, &members->items[i]);
    members->items[i].is_simple &= !has_stray_pointer(&search, &members->items[i]);
  }
  free(search.tables.items);
  free(search.entries.items);
}
