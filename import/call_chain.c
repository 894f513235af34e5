#include "import/call_chain.h"

static bool refuse(const char *reason, struct error *err) {
  return error_set(err, "this frame of a call chain %s; run perf script with -G", reason);
}

static struct sample_address at_file_offset(const struct binary *binary, uint64_t offset) {
  for (size_t i = 0; i < binary->segments.count; i++) {
    const struct segment *segment = &binary->segments.items[i];
    if (offset - segment->offset < segment->size)
      return (struct sample_address){SAMPLE_USED, offset - segment->offset + segment->address};
  }
  return (struct sample_address){DROPPED_OUTSIDE};
}

/* In memory that no file backs, every version prints the address. */
static bool is_anonymous(struct line file) {
  return line_starts_with(file, "//anon") || line_starts_with(file, "/anon_hugepage") ||
         (line_starts_with(file, "/tmp/perf-") && line_ends_with(file, ".map")) ||
         word_is(file, "[unknown]");
}

/* An inlined frame has the name from the source, which lacks a suffix such as ".part.0". */
static bool has_name(const struct binary *binary, uint64_t address, struct line symbol) {
  const char *name = elf_symbol_at(&binary->functions, address)->name;
  return strncmp(name, symbol.text, symbol.length) == 0 && strchr("./", name[symbol.length]);
}

bool frame_locate(const struct binary *binary, const struct perf_sample *frame, bool names_binary,
                  enum frame_style *style, struct sample_address *found, struct error *err) {
  const struct perf_location *location = &frame->location;
  if (frame->ip > UINT32_MAX) /* Too large for an offset. */
    return true;
  if (!names_binary && location->file.length > 0) {
    if (found->use == SAMPLE_USED && *style != FRAMES_OF_ADDRESSES && !is_anonymous(location->file))
      found->use = DROPPED_OUTSIDE;
    return true;
  }
  struct sample_address offset = at_file_offset(binary, frame->ip);
  bool is_address = found->use == SAMPLE_USED && *style != FRAMES_OF_OFFSETS;
  bool is_offset = offset.use == SAMPLE_USED && *style != FRAMES_OF_ADDRESSES;
  /* The offsets of a fixed executable reach its addresses once it has a few megabytes. */
  bool is_either = is_address && is_offset && found->address != offset.address;
  bool has_offset = location->offset != PERF_UNKNOWN && !binary->stripped;
  if (has_offset && (is_either || !names_binary)) {
    is_address = is_address && is_at_offset(binary, found->address, location->offset);
    is_offset = is_offset && is_at_offset(binary, offset.address, location->offset);
  }
  if (is_either && is_address == is_offset && (names_binary || is_address))
    return refuse("may hold an address or a file offset", err);
  if (names_binary && is_address != is_offset)
    *style = is_address ? FRAMES_OF_ADDRESSES : FRAMES_OF_OFFSETS;
  if (!is_address)
    *found = is_offset ? offset : (struct sample_address){DROPPED_OUTSIDE};
  return names_binary || is_address ||
         (has_offset && (!is_offset || has_name(binary, offset.address, location->symbol))) ||
         refuse("holds an offset, but does not name its file", err);
}
