/* libdw reads the DWARF, a compilation unit at a time and only when asked. This adds the two
 * indexes that it lacks: of units by address, since clang writes none, and of a unit's inlined
 * calls, which libdw would search for anew at each address. libdw is not safe for threads, so one
 * lock covers it. */
#include "binary/source_lines.h"

#include "base/names.h"
#include "base/text.h"
#include "binary/debug_file.h"

#include <dwarf.h>
#include <pthread.h>

#define NO_SCOPE UINT32_MAX
/* Real entries nest a few dozen deep. */
enum { DEEPEST_ENTRY = 500 };

struct range {
  uint64_t address, end;
  uint32_t owner;     /* A unit or a scope. */
  uint32_t enclosing; /* The nearest range that holds this one, or NO_SCOPE. */
};

typedef ARRAY(struct range) range_list;

/* A function, or a call that was inlined into `parent`. */
struct scope {
  Dwarf_Die entry;
  uint32_t parent;
};

struct unit {
  Dwarf_Die entry;
  const char *directory;
  bool has_scopes;
  ARRAY(struct scope) scopes;
  range_list ranges;
};

struct source_lines {
  const struct binary *binary;
  const struct libraries *call;
  struct debug_file file;
  Dwarf *dwarf;
  ARRAY(struct unit) units;
  range_list ranges;
  struct names paths;
  struct text path;
  pthread_mutex_t lock;
};

/* The linker leaves the ranges of discarded functions in place, at or near address 0. */
static bool add_ranges(const struct source_lines *lines, Dwarf_Die *entry, size_t owner,
                       range_list *ranges) {
  size_t before = ranges->count;
  Dwarf_Addr base, start, end;
  for (ptrdiff_t at = 0; (at = lines->call->dwarf_ranges(entry, at, &base, &start, &end)) > 0;)
    if (start > 1 && start < end && binary_has_code_at(lines->binary, start))
      *ARRAY_PUSH(*ranges) = (struct range){start, end, (uint32_t)owner};
  return ranges->count > before;
}

/* A range comes before those that it holds. */
static int compare_ranges(const void *a, const void *b) {
  const struct range *left = a, *right = b;
  if (left->address != right->address)
    return COMPARE(left->address, right->address);
  return left->end != right->end ? COMPARE(right->end, left->end)
                                 : COMPARE(left->owner, right->owner);
}

/* From range `i` outwards, the first that has not ended at `address`. */
static uint32_t still_open(const range_list *ranges, uint32_t i, uint64_t address) {
  while (i != NO_SCOPE && ranges->items[i].end <= address)
    i = ranges->items[i].enclosing;
  return i;
}

static void nest_ranges(range_list *ranges) {
  sort(ranges->items, ranges->count, sizeof *ranges->items, compare_ranges);
  for (uint32_t i = 0; i < ranges->count; i++)
    ranges->items[i].enclosing = still_open(ranges, i - 1, ranges->items[i].address);
}

static uint32_t innermost_owner(const range_list *ranges, uint64_t address) {
  uint32_t i = still_open(ranges, (uint32_t)FIRST_FROM(*ranges, address + 1) - 1, address);
  return i == NO_SCOPE ? NO_SCOPE : ranges->items[i].owner;
}

static const char *string_attribute(const struct source_lines *lines, Dwarf_Die *entry,
                                    unsigned name) {
  Dwarf_Attribute attribute;
  return lines->call->dwarf_formstring(lines->call->dwarf_attr_integrate(entry, name, &attribute));
}

struct source_lines *source_lines_open(const struct binary *binary) {
  struct source_lines *lines = allocate(1, sizeof *lines);
  *lines = (struct source_lines){binary, &binary->tables->call};
  pthread_mutex_init(&lines->lock, NULL);
  if (debug_file_open(binary, &lines->file))
    lines->dwarf = lines->call->dwarf_begin_elf(lines->file.elf, DWARF_C_READ, NULL);
  struct unit unit = {0};
  for (Dwarf_CU *next = NULL;
       lines->dwarf && lines->call->dwarf_get_units(lines->dwarf, next, &next, NULL, NULL,
                                                    &unit.entry, NULL) == 0;) {
    if (!unit.entry.addr || !add_ranges(lines, &unit.entry, lines->units.count, &lines->ranges))
      continue;
    unit.directory = string_attribute(lines, &unit.entry, DW_AT_comp_dir);
    *ARRAY_PUSH(lines->units) = unit;
  }
  nest_ranges(&lines->ranges);
  if (lines->units.count > 0)
    return lines;
  source_lines_close(lines);
  return NULL;
}

void source_lines_close(struct source_lines *lines) {
  if (!lines)
    return;
  for (size_t i = 0; i < lines->units.count; i++) {
    free(lines->units.items[i].scopes.items);
    free(lines->units.items[i].ranges.items);
  }
  free(lines->units.items);
  free(lines->ranges.items);
  names_free(&lines->paths);
  text_free(&lines->path);
  lines->call->dwarf_end(lines->dwarf);
  debug_file_close(&lines->file);
  pthread_mutex_destroy(&lines->lock);
  free(lines);
}

static const char *whole_path(struct source_lines *lines, const struct unit *unit,
                              const char *file) {
  if (!file)
    return NULL;
  struct text *path = &lines->path;
  path->length = 0;
  /* libdw has already put the directory before some files, though it be relative itself. */
  if (file[0] != '/' && unit->directory && unit->directory[0] == '/') {
    text_add_string(path, unit->directory);
    text_add_char(path, '/');
  }
  text_add_string(path, strncmp(file, "./", 2) == 0 ? file + 2 : file);
  return names_text(&lines->paths, names_intern(&lines->paths, path->bytes, path->length));
}

/* Returns the unit of the line, or NULL if there is none. */
static struct unit *find_line(struct source_lines *lines, uint64_t address,
                              struct source_line *found) {
  uint32_t owner = innermost_owner(&lines->ranges, address);
  struct unit *unit = owner == NO_SCOPE ? NULL : &lines->units.items[owner];
  Dwarf_Line *row = unit ? lines->call->dwarf_getsrc_die(&unit->entry, address) : NULL;
  int number;
  if (!row || lines->call->dwarf_lineno(row, &number) != 0)
    return NULL;
  *found = (struct source_line){
      whole_path(lines, unit, lines->call->dwarf_linesrc(row, NULL, NULL)), (uint32_t)number};
  return found->file ? unit : NULL;
}

bool source_lines_find(struct source_lines *lines, uint64_t address, struct source_line *found) {
  if (!lines)
    return false;
  pthread_mutex_lock(&lines->lock);
  bool known = find_line(lines, address, found);
  pthread_mutex_unlock(&lines->lock);
  return known;
}

static void add_scopes(const struct source_lines *lines, struct unit *unit, Dwarf_Die *within,
                       uint32_t parent, unsigned depth) {
  Dwarf_Die entry;
  if (depth > DEEPEST_ENTRY || lines->call->dwarf_child(within, &entry) != 0)
    return;
  do {
    int tag = lines->call->dwarf_tag(&entry);
    uint32_t scope = (uint32_t)unit->scopes.count;
    if (tag == DW_TAG_lexical_block || tag == DW_TAG_namespace || tag == DW_TAG_structure_type ||
        tag == DW_TAG_class_type) {
      add_scopes(lines, unit, &entry, parent, depth + 1);
    } else if ((tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
               add_ranges(lines, &entry, scope, &unit->ranges)) {
      *ARRAY_PUSH(unit->scopes) =
          (struct scope){entry, tag == DW_TAG_subprogram ? NO_SCOPE : parent};
      add_scopes(lines, unit, &entry, scope, depth + 1);
    }
  } while (lines->call->dwarf_siblingof(&entry, &entry) == 0);
}

static struct source_line call_site_of(struct source_lines *lines, struct unit *unit,
                                       Dwarf_Die *inlined) {
  const struct libraries *call = lines->call;
  Dwarf_Attribute attribute;
  Dwarf_Word file, line = 0;
  Dwarf_Files *files;
  call->dwarf_formudata(call->dwarf_attr(inlined, DW_AT_call_line, &attribute), &line);
  if (call->dwarf_formudata(call->dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) != 0 ||
      call->dwarf_getsrcfiles(&unit->entry, &files, NULL) != 0)
    return (struct source_line){0};
  return (struct source_line){whole_path(lines, unit, call->dwarf_filesrc(files, file, NULL, NULL)),
                              (uint32_t)line};
}

/* `frames[0]` has its line already. */
static size_t add_frames(struct source_lines *lines, struct unit *unit, uint64_t address,
                         struct source_line *frames, size_t room) {
  if (!unit->has_scopes) {
    add_scopes(lines, unit, &unit->entry, NO_SCOPE, 0);
    nest_ranges(&unit->ranges);
    unit->has_scopes = true;
  }
  size_t count = 1;
  for (uint32_t s = innermost_owner(&unit->ranges, address); s != NO_SCOPE; count++) {
    Dwarf_Die *entry = &unit->scopes.items[s].entry;
    const char *mangled = string_attribute(lines, entry, DW_AT_linkage_name);
    frames[count - 1].function = mangled ? mangled : string_attribute(lines, entry, DW_AT_name);
    Dwarf_Attribute attribute;
    Dwarf_Word line = 0;
    lines->call->dwarf_formudata(
        lines->call->dwarf_attr_integrate(entry, DW_AT_decl_line, &attribute), &line);
    frames[count - 1].function_line = (uint32_t)line;
    s = unit->scopes.items[s].parent;
    if (s == NO_SCOPE || count == room || !(frames[count] = call_site_of(lines, unit, entry)).file)
      break;
  }
  return count;
}

size_t source_lines_stack(struct source_lines *lines, uint64_t address, struct source_line *frames,
                          size_t room) {
  if (!lines || room == 0)
    return 0;
  pthread_mutex_lock(&lines->lock);
  struct unit *unit = find_line(lines, address, &frames[0]);
  size_t count = unit ? add_frames(lines, unit, address, frames, room) : 0;
  pthread_mutex_unlock(&lines->lock);
  return count;
}
