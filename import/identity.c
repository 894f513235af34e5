#include "import/identity.h"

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

void identity_start(struct identity *identity, const struct import_settings *settings) {
  *identity = (struct identity){settings};
  if (settings->mapped_as) {
    names_intern_string(&identity->names, settings->mapped_as);
    return;
  }
  /* perf names the file that a link such as libz.so leads to. */
  char *target = realpath(settings->binary->path, NULL);
  names_intern_string(&identity->names, basename(settings->binary->path));
  if (target)
    names_intern_string(&identity->names, basename(target));
  free(target);
}

void identity_free(struct identity *identity) {
  names_free(&identity->names);
  names_free(&identity->listed);
  names_free(&identity->others);
  names_free(&identity->accepted);
}

static bool has_name(const struct identity *identity, struct line path) {
  return holds(&identity->names, last_part(path)) || holds(&identity->names, path);
}

static bool has_name_but_was_deleted(const struct identity *identity, struct line path) {
  return line_ends_with(path, deleted) &&
         has_name(identity, (struct line){path.text, path.length - strlen(deleted)});
}

void identity_refuse(struct identity *identity, uint64_t line, const struct error *reason) {
  if (identity->refusal_line)
    return;
  identity->refusal_line = line;
  identity->refusal = *reason;
}

static bool is_our_build(struct identity *identity, struct line build_id, struct line path,
                         uint64_t line) {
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
    identity_refuse(identity, line, &reason);
  }
  return false;
}

void identity_list(struct identity *identity, struct line text, uint64_t line) {
  if (identity->settings->ignore_build_id)
    return;
  if (!identity->list_line)
    identity->list_line = line;
  struct line build_id = word_take(&text), path = line_trim(text);
  bool ours = is_our_build(identity, build_id, path, line);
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

bool identity_accepts(struct identity *identity, const struct perf_mapping *mapping,
                      uint64_t line) {
  bool ours;
  if (mapping->build_id.length > 0 && !identity->settings->ignore_build_id)
    ours = is_our_build(identity, mapping->build_id, mapping->path, line);
  else if (holds(&identity->others, mapping->path))
    ours = false;
  else
    ours = holds(&identity->listed, mapping->path) || accept_by_name(identity, mapping->path, line);
  if (ours)
    add(&identity->accepted, mapping->path);
  return ours;
}

bool identity_knows(const struct identity *identity, struct line path) {
  return path.length > 0 && holds(&identity->accepted, path);
}

bool identity_conclude(const struct identity *identity, bool mapped, const char *file,
                       uint64_t line, string_list *warnings, struct error *err) {
  const struct binary *binary = identity->settings->binary;
  bool unlisted = identity->list_line && !identity->proven;
  if (identity->refusal_line && (!mapped || unlisted))
    return error_at(err, file, identity->refusal_line, "%s", identity->refusal.message);
  if (unlisted && binary->build_id)
    return error_at(err, file, identity->list_line,
                    "the list of build-ids lacks %s, that of %s; give the binary that was "
                    "recorded, or pass --ignore-build-id",
                    binary->build_id, binary->path);
  if (!mapped)
    return error_at(err, file, line,
                    "no mapping of '%s' was found; run perf script with --show-mmap-events, and if "
                    "the binary ran under another name, pass that to --mapped-as",
                    names_text(&identity->names, 0));
  if (identity->refusal_line)
    strings_add_format(warnings,
                       "%s:%" PRIu64 ": warning: a namesake of the binary is left out: %s", file,
                       identity->refusal_line, identity->refusal.message);
  if (identity->unproven_count > 1)
    strings_add_format(warnings,
                       "%s: warning: both %s and %s are taken for the binary, with no build-id to "
                       "go by; if they differ, pass the right path to --mapped-as",
                       file, names_text(&identity->accepted, 0),
                       names_text(&identity->accepted, 1));
  return true;
}
