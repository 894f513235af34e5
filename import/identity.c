#include "import/identity.h"

#include "import/processes.h"

#include <inttypes.h>

static const char deleted[] = " (deleted)";

static struct line last_part(struct line path) {
  const char *slash = memrchr(path.text, '/', path.length);
  return slash ? line_after(path, (size_t)(slash + 1 - path.text)) : path;
}

static bool holds(const struct names *names, struct line text) {
  return names_find(names, text.text, text.length) != INDEX_NONE;
}

static void add(struct names *names, struct line text) {
  names_intern(names, text.text, text.length);
}

void identity_free(struct identity *identity) {
  names_free(&identity->names);
  names_free(&identity->listed);
  names_free(&identity->others);
  names_free(&identity->accepted);
}

static bool has_name(const struct identity *identity, struct line path) {
  const struct import_settings *settings = identity->settings;
  struct line name = last_part(path);
  if (holds(&identity->names, name) || (is_kernel(settings->binary) && word_is(path, KERNEL_PATH)))
    return true;
  if (settings->mapped_as)
    return word_is(name, settings->mapped_as) || word_is(path, settings->mapped_as);
  return word_is(name, basename(settings->binary->path)) ||
         (settings->real_path && word_is(name, basename(settings->real_path)));
}

static bool has_name_but_was_deleted(const struct identity *identity, struct line path) {
  return line_ends_with(path, deleted) &&
         has_name(identity, (struct line){path.text, path.length - strlen(deleted)});
}

void identity_refuse(struct identity *identity, uint64_t line, const struct error *reason) {
  if (identity->refused)
    return;
  identity->refused = true;
  identity->refusal_line = line;
  identity->refusal = *reason;
}

static bool is_our_build(struct identity *identity, const struct perf_record *record) {
  struct line build_id = record->build_id, path = record->path;
  const struct binary *binary = identity->settings->binary;
  if (binary_has_build_id(binary, build_id.text, build_id.length))
    return identity->proven = true;
  if (has_name(identity, path) || has_name_but_was_deleted(identity, path)) {
    struct error reason;
    error_set(&reason,
              "%.*s has the build-id %.*s but %s has %s; give the binary that was recorded, or "
              "pass --ignore-build-id",
              (int)path.length, path.text, QUOTED(build_id), binary->path,
              binary->build_id ? binary->build_id : "none");
    identity_refuse(identity, record->line, &reason);
  }
  return false;
}

void identity_list(struct identity *identity, const struct perf_record *record) {
  if (identity->settings->ignore_build_id)
    return;
  if (!identity->has_list)
    identity->list_line = record->line;
  identity->has_list = true;
  struct line path = record->path;
  bool ours = is_our_build(identity, record);
  add(ours ? &identity->listed : &identity->others, path);
  if (ours)
    add(&identity->names, last_part(path));
}

static bool accept_by_name(struct identity *identity, struct line path, uint64_t line) {
  if (has_name(identity, path)) {
    identity->unproven_count += !holds(&identity->accepted, path);
    return true;
  }
  if (has_name_but_was_deleted(identity, path)) {
    struct error reason;
    error_set(&reason,
              "'%.*s' was replaced while it ran, so it may be another build; if it is not, pass "
              "that name to --mapped-as",
              (int)path.length, path.text);
    identity_refuse(identity, line, &reason);
  }
  return false;
}

bool identity_accepts(struct identity *identity, const struct perf_record *mapping) {
  const char *mapped_as = identity->settings->mapped_as;
  identity->has_mapped_as |= mapped_as && (word_is(mapping->path, mapped_as) ||
                                           word_is(last_part(mapping->path), mapped_as));
  bool ours;
  if (mapping->build_id.length > 0 && !identity->settings->ignore_build_id)
    ours = is_our_build(identity, mapping);
  else if (holds(&identity->others, mapping->path))
    ours = false;
  else
    ours = holds(&identity->listed, mapping->path) ||
           accept_by_name(identity, mapping->path, mapping->line);
  if (ours)
    add(&identity->accepted, mapping->path);
  return ours;
}

bool identity_knows(const struct identity *identity, struct line path) {
  return holds(&identity->accepted, path);
}

/* perf demangles names, and drops a version such as "@@V1". */
static bool may_be_named(const char *name, struct line printed) {
  bool mangled = name[0] == '_' && name[1] >= 'A' && name[1] <= 'Z';
  if (mangled || strncmp(name, "caml", 4) == 0 || strcspn(printed.text, " (:<[\n") < printed.length)
    return true;
  size_t length = MIN(printed.length, strcspn(printed.text, "@\n"));
  return strcspn(name, "@") == length && memcmp(name, printed.text, length) == 0;
}

/* Any alias or label will do. Without an offset, it may start anywhere earlier in the function. */
static bool has_symbol(const struct binary *binary, const struct elf_symbol *function,
                       const struct perf_location *location, uint64_t address, bool by_name) {
  bool exact = location->offset != PERF_UNKNOWN;
  uint64_t last = exact ? address - location->offset : address;
  uint64_t first = exact ? last : function->address;
  const elf_symbol_list *symbols = &binary->code_symbols;
  for (size_t i = elf_symbols_up_to(symbols, last); i-- > 0 && symbols->items[i].address >= first;)
    if (!by_name || may_be_named(symbols->items[i].name, location->symbol))
      return true;
  return false;
}

void identity_check_symbol(struct identity *identity, const struct perf_sample *sample,
                           uint64_t address, bool names_binary) {
  const struct binary *binary = identity->settings->binary;
  const struct perf_location *location = &sample->location;
  if (identity->proven || identity->misfits || identity->settings->ignore_build_id ||
      binary->stripped || (!names_binary && location->file.length > 0) ||
      line_starts_with(location->symbol, "[unknown]"))
    return;
  /* perf's names for the stubs of the PLT are often wrong. */
  const struct elf_symbol *function = elf_symbol_at(&binary->functions, address);
  if (!function || function->is_stub ||
      has_symbol(binary, function, location, address, names_binary))
    return;
  identity->misfits = identity->refused = true;
  identity->refusal_line = sample->line;
  error_set(&identity->refusal,
            "perf places this sample in '%.*s', but at another offset or under another name than "
            "%s does (%s+0x%" PRIx64
            "); give the binary that was recorded, or pass --ignore-build-id",
            QUOTED(location->symbol), binary->path, function->name, address - function->address);
}

bool identity_conclude(const struct identity *identity, bool mapped, bool sampled, const char *file,
                       uint64_t line, string_list *warnings, struct error *err) {
  const struct binary *binary = identity->settings->binary;
  const char *mapped_as = identity->settings->mapped_as;
  bool unlisted = identity->has_list && !identity->proven;
  if (identity->refused && (!mapped || unlisted || (identity->misfits && !identity->proven)))
    return error_at(err, file, identity->refusal_line, "%s", identity->refusal.message);
  /* perf lists only the files that have samples. */
  if (unlisted && binary->build_id && (sampled || !mapped))
    return error_at(err, file, identity->list_line,
                    "the list of build-ids lacks %s, that of %s; give the binary that was "
                    "recorded, or pass --ignore-build-id",
                    binary->build_id, binary->path);
  if (!mapped)
    return error_at(err, file, line,
                    "no mapping of '%s' was found; %sif the binary ran under another name, pass "
                    "that to --mapped-as",
                    mapped_as ? mapped_as : basename(binary->path),
                    line ? "run perf script with --show-mmap-events, and " : "");
  if (mapped_as && !identity->has_mapped_as)
    strings_add_format(warnings,
                       "%s: warning: no mapping has the name '%s' of --mapped-as; the binary was "
                       "found by its build-id",
                       file, mapped_as);
  if (identity->refused && !identity->misfits) {
    struct error warning;
    error_at(&warning, file, identity->refusal_line,
             "warning: a namesake of the binary is left out: %s", identity->refusal.message);
    strings_add(warnings, warning.message);
  }
  if (identity->unproven_count > 1)
    strings_add_format(warnings,
                       "%s: warning: both %s and %s are taken for the binary, with no build-id to "
                       "go by; if they differ, pass the right path to --mapped-as",
                       file, names_text(&identity->accepted, 0),
                       names_text(&identity->accepted, 1));
  return true;
}
