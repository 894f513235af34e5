#include "binary/elf.h"

#include "base/text.h"
#include "binary/elf_symbols.h"

#include <fcntl.h>
#include <gelf.h>
#include <unistd.h>

static bool damaged(const struct binary *binary, struct error *err) {
  return error_at(err, binary->path, 0, "the ELF file is damaged or cut off");
}

static void read_build_id(struct binary *binary, const GElf_Phdr *notes) {
  Elf_Data *data = elf_getdata_rawchunk(binary->elf, (int64_t)notes->p_offset, notes->p_filesz,
                                        notes->p_align == 8 ? ELF_T_NHDR8 : ELF_T_NHDR);
  GElf_Nhdr note;
  for (size_t at = 0, name, id; data && (at = gelf_getnote(data, at, &note, &name, &id));) {
    const unsigned char *bytes = data->d_buf;
    if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof ELF_NOTE_GNU ||
        memcmp(bytes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) != 0)
      continue;
    struct text hex = {0};
    for (size_t i = 0; i < note.n_descsz; i++)
      text_add_format(&hex, "%02x", bytes[id + i]);
    binary->build_id = arena_copy_string(&binary->arena, text_string(&hex));
    text_free(&hex);
  }
}

/* The index of the unwind tables, as every linker writes it, lists where functions start. */
static void read_function_starts(struct binary *binary, const GElf_Phdr *index) {
  static const unsigned char usual_encodings[] = {1, 0x1B, 0x03, 0x3B};
  enum { HEADER_WORDS = 3 };
  Elf_Data *data =
      elf_getdata_rawchunk(binary->elf, (int64_t)index->p_offset, index->p_filesz, ELF_T_SWORD);
  size_t count = data ? data->d_size / sizeof(int32_t) : 0;
  if (count < HEADER_WORDS || memcmp(data->d_buf, usual_encodings, sizeof usual_encodings) != 0)
    return;
  const int32_t *words = data->d_buf;
  size_t end = MIN(count, HEADER_WORDS + 2 * (size_t)(uint32_t)words[HEADER_WORDS - 1]);
  for (size_t i = HEADER_WORDS; i < end; i += 2) {
    uint64_t start = index->p_vaddr + (uint64_t)words[i];
    uint64_t next = i + 2 < end ? index->p_vaddr + (uint64_t)words[i + 2] : UINT64_MAX;
    *ARRAY_PUSH(binary->functions) = (struct elf_symbol){start, next - start, ""};
  }
}

static bool read_segments(struct binary *binary, GElf_Phdr *unwind_index, struct error *err) {
  size_t count;
  if (elf_getphdrnum(binary->elf, &count) != 0)
    return damaged(binary, err);
  for (size_t i = 0; i < count; i++) {
    GElf_Phdr header;
    if (!gelf_getphdr(binary->elf, (int)i, &header))
      return damaged(binary, err);
    binary->library &= header.p_type != PT_INTERP;
    if (header.p_type == PT_NOTE)
      read_build_id(binary, &header);
    if (header.p_type == PT_GNU_EH_FRAME)
      *unwind_index = header;
    if (header.p_type == PT_LOAD && (header.p_flags & PF_X) && header.p_filesz > 0)
      *ARRAY_PUSH(binary->segments) =
          (struct segment){header.p_vaddr, header.p_memsz, header.p_offset, MAX(header.p_align, 1)};
  }
  return binary->segments.count > 0 ||
         error_at(err, binary->path, 0,
                  "no segment holds code, as in a separate debug file; give the binary itself");
}

static bool read_binary(struct binary *binary, struct error *err) {
  if ((binary->fd = open(binary->path, O_RDONLY | O_CLOEXEC)) < 0)
    return error_from_errno(err, binary->path);
  elf_version(EV_CURRENT);
  binary->elf = elf_begin(binary->fd, ELF_C_READ_MMAP, NULL);
  GElf_Ehdr header;
  if (!gelf_getehdr(binary->elf, &header))
    return error_at(err, binary->path, 0, "this is not an ELF file");
  if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
    return error_at(err, binary->path, 0, "this is neither an executable nor a shared object");
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB)
    return error_at(err, binary->path, 0, "BOLT takes only 64-bit little-endian binaries");
  if (header.e_shoff != 0 && !elf_nextscn(binary->elf, NULL))
    return damaged(binary, err);
  binary->machine = header.e_machine;
  binary->fixed = header.e_type == ET_EXEC;
  binary->library = !binary->fixed;
  GElf_Phdr unwind_index = {0};
  if (!read_segments(binary, &unwind_index, err))
    return false;
  if (!elf_symbols_read(binary))
    return damaged(binary, err);
  if (binary->stripped)
    read_function_starts(binary, &unwind_index);
  return true;
}

struct binary *binary_open(const char *path, struct error *err) {
  struct binary *binary = allocate(1, sizeof *binary);
  binary->path = path;
  if (read_binary(binary, err))
    return binary;
  binary_close(binary);
  return NULL;
}

void binary_close(struct binary *binary) {
  if (!binary)
    return;
  elf_end(binary->elf);
  if (binary->fd >= 0)
    close(binary->fd);
  free(binary->segments.items);
  free(binary->functions.items);
  free(binary->data.items);
  free(binary->code_symbols.items);
  arena_free(&binary->arena);
  free(binary);
}
