#include "binary/debug_file.h"

#include "base/text.h"

#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#define DEBUG_ROOT "/usr/lib/debug"

/* ELFCOMPRESS_ZSTD, which the C library names only since 2.37. */
enum { COMPRESSED_WITH_ZSTD = 2 };

void debug_file_close(struct debug_file *file) {
  elf_end(file->elf);
  if (file->fd >= 0)
    close(file->fd);
  for (size_t i = 0; i < file->unpacked.count; i++)
    free(file->unpacked.items[i]);
  free(file->unpacked.items);
  memset(file, 0, sizeof *file);
  file->fd = -1;
}

/* With a `checksum`, only a file that has it. */
static bool open_file(const char *path, const uint32_t *checksum, struct debug_file *file) {
  file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  file->elf = elf_begin(file->fd, ELF_C_READ_MMAP_PRIVATE, NULL);
  size_t size = 0;
  const char *bytes = elf_kind(file->elf) == ELF_K_ELF ? elf_rawfile(file->elf, &size) : NULL;
  if (bytes && (!checksum || crc32_z(0, (const Bytef *)bytes, size) == *checksum))
    return true;
  debug_file_close(file);
  return false;
}

static bool open_by_build_id(const char *id, struct text *path, struct debug_file *file) {
  if (!id || strlen(id) <= 2)
    return false;
  text_add_format(path, DEBUG_ROOT "/.build-id/%.2s/%s.debug", id, id + 2);
  return open_file(text_string(path), NULL, file);
}

/* .gnu_debuglink holds a file name and, in its last four bytes, that file's CRC-32. */
static bool open_by_link(const struct binary *binary, struct text *path, struct debug_file *file) {
  static const char *const places[][2] = {{"", ""}, {"", "/.debug"}, {DEBUG_ROOT, ""}};
  const struct section *link = binary_section_named(binary, ".gnu_debuglink");
  uint32_t checksum;
  if (!link || !link->bytes || link->header.sh_size <= sizeof checksum)
    return false;
  size_t length = link->header.sh_size - sizeof checksum;
  memcpy(&checksum, link->bytes + length, sizeof checksum);
  char *directory = memchr(link->bytes, '\0', length) ? realpath(binary->path, NULL) : NULL;
  if (!directory)
    return false;
  *strrchr(directory, '/') = '\0';
  bool found = false;
  for (size_t i = 0; i < COUNT_OF(places) && !found; i++) {
    path->length = 0;
    text_add_format(path, "%s%s%s/%s", places[i][0], directory, places[i][1],
                    (const char *)link->bytes);
    found = open_file(text_string(path), &checksum, file);
  }
  free(directory);
  return found;
}

/* libdw unpacks zlib, but zstd only since 0.189. It passes over a section that stays packed, as a
 * damaged one does here. */
static void unpack_zstd(struct debug_file *file, Elf_Scn *section) {
  GElf_Shdr header;
  GElf_Chdr packing;
  if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_COMPRESSED) ||
      !gelf_getchdr(section, &packing) || packing.ch_type != COMPRESSED_WITH_ZSTD)
    return;
  Elf_Data *raw = elf_rawdata(section, NULL), *converted = elf_getdata(section, NULL);
  size_t start = gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT);
  void *bytes = raw && converted ? malloc(packing.ch_size) : NULL; /* The size may be absurd. */
  if (!bytes || ZSTD_decompress(bytes, packing.ch_size, (const char *)raw->d_buf + start,
                                raw->d_size - start) != packing.ch_size) {
    free(bytes);
    return;
  }
  *ARRAY_PUSH(file->unpacked) = bytes;
  *raw = *converted = (Elf_Data){bytes, ELF_T_BYTE, EV_CURRENT, packing.ch_size, .d_align = 1};
  header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
  gelf_update_shdr(section, &header);
}

static bool has_own_lines(const struct binary *binary) {
  return binary_section_named(binary, ".debug_line") ||
         binary_section_named(binary, ".zdebug_line");
}

bool debug_file_open(const struct binary *binary, struct debug_file *file) {
  *file = (struct debug_file){NULL, -1};
  struct text path = {0};
  bool found = has_own_lines(binary) ? open_file(binary->path, NULL, file)
                                     : open_by_build_id(binary->build_id, &path, file) ||
                                           open_by_link(binary, &path, file);
  text_free(&path);
  for (Elf_Scn *section = NULL; found && (section = elf_nextscn(file->elf, section));)
    unpack_zstd(file, section);
  return found;
}

const char *debug_file_problem(const struct binary *binary) {
  if (has_own_lines(binary))
    return "The binary's debug information cannot be read";
  return binary_section_named(binary, ".gnu_debuglink")
             ? "The binary's separate debug file is missing, damaged or of another build"
             : "The binary has no debug information";
}
