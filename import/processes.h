/* Where each process of one recording has the binary in memory. Zero, with `binary` set, knows no
 * process. */
#ifndef IMPORT_PROCESSES_H
#define IMPORT_PROCESSES_H
#include "base/map.h"
#include "binary/elf.h"
#include "format/perf/stream.h"

/* perf's name for the kernel. In a mapping, the symbol that it starts at follows. */
#define KERNEL_PATH "[kernel.kallsyms]"

static inline bool is_kernel(const struct binary *binary) {
  return binary->segments.items[0].address >= PERF_KERNEL_START;
}

/* All the mappings of one copy of the binary. A process has several after another dlopen() or an
 * exec that the recording does not show. */
struct image {
  uint64_t base, size; /* It spans the ELF addresses below `size`, at `base` and up. */
  uint64_t time, line; /* Of its first mapping. */
  uint64_t segments;   /* One bit for each that was mapped. */
  bool inherited;
  bool replaced; /* By what may be a copy of its code. */
  bool has_vdso; /* The kernel maps that once for each exec. */
};

struct task {
  uint32_t id, process; /* They differ for a thread, whose images are those of its process. */
  uint32_t image_count;
  struct image *images; /* Oldest first. */
  UT_hash_handle hh;
};

struct processes {
  const struct binary *binary;
  struct task *tasks;
  struct region *regions; /* The base of every image so far, by the addresses that it may cover. */
};

enum mapping_result { MAPPING_ADDED, MAPPING_FITS_NO_SEGMENT, MAPPING_CONFLICTS };

/* Takes an executable mapping of the binary. Unless it is added, `err` has the reason. */
enum mapping_result processes_map(struct processes *processes, const struct perf_record *mapping,
                                  struct error *err);
/* Takes the kernel's mapping, which gives the run-time address of `symbol`, for PERF_NO_PROCESS. */
enum mapping_result processes_map_kernel(struct processes *processes,
                                         const struct perf_record *mapping, struct line symbol,
                                         struct error *err);
/* Takes an executable mapping of anything else, which may end the images that it covers. */
void processes_map_other(struct processes *processes, const struct perf_record *mapping);
/* Each ends the process's own images from before `time`; with a time of 0 they all stay. */
void processes_fork(struct processes *processes, const struct perf_record *fork, uint64_t time);
void processes_exec(struct processes *processes, uint32_t process, uint64_t time);
void processes_add_thread(struct processes *processes, uint32_t process, uint32_t thread);
void processes_free(struct processes *processes);

/* The id of the process that the thread `id` is known to belong to; otherwise `id`. */
uint32_t processes_owner(const struct processes *processes, uint32_t id);
/* The process that has or is the thread `id`, or NULL if it has no image. */
const struct task *processes_find(const struct processes *processes, uint32_t id);
/* For a sample that is known to lie in the binary, of a thread that no record announced: gives the
 * thread the image that has code there. NULL if there is none, or if several may be meant. */
const struct task *processes_adopt(struct processes *processes, const struct perf_sample *sample);

/* True if the function at the ELF `address` starts `offset` bytes before it. */
bool is_at_offset(const struct binary *binary, uint64_t address, uint64_t offset);

/* The newest image that has code at the run-time `address`, or NULL. */
static inline const struct image *task_image_at(const struct task *process,
                                                const struct binary *binary, uint64_t address) {
  for (uint32_t i = process->image_count; i-- > 0;) {
    const struct image *image = &process->images[i];
    if (address - image->base < image->size && binary_has_code_at(binary, address - image->base))
      return image;
  }
  return NULL;
}
#endif
