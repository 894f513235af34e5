#include "import/call_chain.h"

static bool refuse(const char *reason, struct error *err) {
  return error_set(err, "this frame of a call chain %s; run perf script with -G", reason);
}

static struct spot spot_at_offset(const struct binary *binary, uint64_t offset) {
  for (size_t i = 0; i < binary->segments.count; i++) {
    const struct segment *segment = &binary->segments.items[i];
    if (offset - segment->offset < segment->size)
      return (struct spot){FATE_USED, offset - segment->offset + segment->address};
  }
  return (struct spot){FATE_OUTSIDE};
}

static bool fits_symbol(const struct binary *binary, struct spot spot,
                        const struct perf_frame *frame) {
  const struct elf_symbol *function = elf_symbol_at(&binary->functions, spot.address);
  return function && spot.address - function->address == frame->symbol_offset;
}

bool frame_locate_own(const struct binary *binary, const struct task *process,
                      const struct perf_frame *frame, enum frame_style *style, struct spot *spot,
                      struct error *err) {
  struct spot address = spot_at(binary, process, frame->address);
  struct spot offset = spot_at_offset(binary, frame->address);
  bool is_address = address.fate == FATE_USED, is_offset = offset.fate == FATE_USED;
  /* The offsets of a fixed executable reach its addresses once it has a few megabytes. */
  if (*style == FRAMES_UNKNOWN && is_address && is_offset && address.address != offset.address) {
    is_address = fits_symbol(binary, address, frame);
    is_offset = fits_symbol(binary, offset, frame);
    if (is_address == is_offset)
      return refuse("may hold an address or a file offset", err);
  }
  if (*style == FRAMES_UNKNOWN && is_address != is_offset)
    *style = is_address ? FRAMES_OF_ADDRESSES : FRAMES_OF_OFFSETS;
  *spot = *style == FRAMES_OF_OFFSETS ? offset : address;
  return true;
}

bool frame_locate_other(const struct binary *binary, const struct task *process,
                        const struct perf_frame *frame, struct spot *spot, struct error *err) {
  *spot = spot_at(binary, process, frame->address);
  if (frame->address > UINT32_MAX) /* Too large for an offset. */
    return true;
  if (spot->fate == FATE_USED && perf_is_ordinary_file(frame->file))
    spot->fate = FATE_OUTSIDE;
  return frame->file.length > 0 || spot->fate == FATE_USED ||
         refuse("holds an offset, but does not name its file", err);
}
