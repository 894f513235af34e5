#include "binary/elf.h"

#include "base/text.h"
#include "binary/cfg.h"
#include "binary/code/decode.h"
#include "binary/code/far_jumps.h"
#include "binary/elf_relocations.h"
#include "binary/elf_symbols.h"
#include "binary/unwind.h"

#include <fcntl.h>
#include <sys/stat.h>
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

static bool read_segments(struct binary *binary, struct error *err) {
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
    if (header.p_type == PT_LOAD && (header.p_flags & PF_X) && header.p_filesz > 0)
      *ARRAY_PUSH(binary->segments) =
          (struct segment){header.p_vaddr, header.p_memsz, header.p_offset, MAX(header.p_align, 1)};
  }
  return binary->segments.count > 0 ||
         error_at(err, binary->path, 0,
                  "no segment holds code, as in a separate debug file; give the binary itself");
}

static int compare_sections(const void *a, const void *b) {
  const struct section *const *left = a, *const *right = b;
  return COMPARE((*left)->header.sh_addr, (*right)->header.sh_addr);
}

static bool read_sections(struct binary *binary) {
  struct binary_tables *tables = binary->tables;
  size_t names, size = 0;
  const unsigned char *file = (const unsigned char *)elf_rawfile(binary->elf, &size);
  if (!file || elf_getshdrstrndx(binary->elf, &names) != 0)
    return false;
  *ARRAY_PUSH(tables->sections) = (struct section){.name = ""};
  for (Elf_Scn *handle = NULL; (handle = elf_nextscn(binary->elf, handle));) {
    struct section section = {handle};
    const GElf_Shdr *header = gelf_getshdr(handle, &section.header);
    if (!header || !(section.name = elf_strptr(binary->elf, names, header->sh_name)))
      return false;
    if (header->sh_type != SHT_NOBITS && header->sh_size > 0) {
      if (header->sh_offset > size || header->sh_size > size - header->sh_offset)
        return false;
      section.bytes = file + header->sh_offset;
    }
    *ARRAY_PUSH(tables->sections) = section;
  }
  for (size_t i = 0; i < tables->sections.count; i++) {
    const struct section *section = &tables->sections.items[i];
    /* .tbss takes no room: it lies over the sections after it. */
    if ((section->header.sh_flags & SHF_ALLOC) && section->header.sh_size > 0 &&
        (section->bytes || !(section->header.sh_flags & SHF_TLS)))
      *ARRAY_PUSH(tables->loaded) = section;
  }
  sort(tables->loaded.items, tables->loaded.count, sizeof *tables->loaded.items, compare_sections);
  binary->rewritten = binary_section_named(binary, ".note.bolt_info") ||
                      binary_section_named(binary, ".bolt.org.text");
  binary->bolted = binary_section_named(binary, ".note.bolt_bat");
  return true;
}

static bool read_header(struct binary *binary, struct error *err) {
  struct stat status;
  if ((binary->fd = open(binary->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)) < 0 ||
      fstat(binary->fd, &status) != 0)
    return error_from_errno(err, binary->path);
  if (!S_ISREG(status.st_mode))
    return error_at(err, binary->path, 0, "this is not an ELF file, but a %s",
                    S_ISDIR(status.st_mode) ? "directory" : "pipe or a device");
  elf_version(EV_CURRENT);
  binary->elf = elf_begin(binary->fd, ELF_C_READ_MMAP, NULL);
  GElf_Ehdr header;
  char magic[SELFMAG];
  if (!gelf_getehdr(binary->elf, &header))
    return pread(binary->fd, magic, SELFMAG, 0) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0
               ? damaged(binary, err)
               : error_at(err, binary->path, 0, "this is not an ELF file");
  if (header.e_type != ET_EXEC && header.e_type != ET_DYN)
    return error_at(err, binary->path, 0, "this is neither an executable nor a shared object");
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB)
    return error_at(err, binary->path, 0, "BOLT takes only 64-bit little-endian binaries");
  binary->machine = header.e_machine;
  binary->fixed = header.e_type == ET_EXEC;
  binary->library = !binary->fixed;
  return header.e_shoff == 0 || elf_nextscn(binary->elf, NULL) || damaged(binary, err);
}

static bool read_binary(struct binary *binary, struct error *err) {
  if (!read_header(binary, err) || !read_segments(binary, err) ||
      !libraries_load(&binary->tables->call, LIBRARY_DW, err) ||
      (binary->machine == EM_X86_64 && !x86_start(binary->tables, err)))
    return false;
  if (!read_sections(binary))
    return damaged(binary, err);
  unwind_read(binary);
  return elf_symbols_read(binary) || damaged(binary, err);
}

bool binary_prepare_code(struct binary *binary, struct error *err) {
  if (binary->machine != EM_X86_64 && binary->machine != EM_AARCH64)
    return error_at(err, binary->path, 0,
                    "the code is neither x86-64 nor AArch64 (ELF machine %u), so it cannot be read",
                    binary->machine);
  if (binary->stripped)
    return error_at(err, binary->path, 0,
                    "there is no symbol table; give the binary before stripping");
  elf_relocations_read(binary);
  far_jumps_find(binary);
  binary->tables->graphs = allocate(binary->functions.count, sizeof *binary->tables->graphs);
  return binary->machine != EM_AARCH64 ||
         libraries_load(&binary->tables->call, LIBRARY_CAPSTONE, err);
}

struct binary *binary_open(const char *path, struct error *err) {
  struct binary *binary = allocate(1, sizeof *binary);
  binary->path = path;
  binary->tables = allocate(1, sizeof *binary->tables);
  if (read_binary(binary, err))
    return binary;
  binary_close(binary);
  return NULL;
}

struct binary *binary_open_code(const char *path, struct error *err) {
  struct binary *binary = binary_open(path, err);
  if (!binary || binary_prepare_code(binary, err))
    return binary;
  binary_close(binary);
  return NULL;
}

void binary_close(struct binary *binary) {
  if (!binary)
    return;
  struct binary_tables *tables = binary->tables;
  for (size_t i = 0; tables->graphs && i < binary->functions.count; i++)
    cfg_free(tables->graphs[i]);
  free(tables->graphs);
  free(tables->sections.items);
  free(tables->loaded.items);
  free(tables->names.items);
  index_free(&tables->name_index);
  free(tables->labels.items);
  free(tables->far_jumps.items);
  free(tables->islands.items);
  free(tables->unwind_entries.items);
  free(tables->relative_data.items);
  free(tables->slots.items);
  free(tables);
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
