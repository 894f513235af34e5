/* Where each process of one recording has the binary in memory. Zero, with `binary` set, knows no
 * process. */
#ifndef IMPORT_PROCESSES_H
#define IMPORT_PROCESSES_H
#include "base/index.h"
#include "binary/elf.h"
#include "import/perf_line.h"

/* All the mappings of one copy of the binary. A process has several copies after another dlopen()
 * or an exec that the recording does not show. */
struct load {
  uint64_t base, size; /* It spans the ELF addresses below `size`, at `base` and up. */
  uint64_t time, line; /* Of its first mapping. */
  uint64_t segments;   /* One bit for each that was mapped. */
  bool inherited;
};

struct task {
  uint32_t id, process; /* They differ for a thread, whose loads are those of its process. */
  uint32_t load_count;
  struct load *loads; /* Oldest first. */
};

struct processes {
  const struct binary *binary;
  ARRAY(struct task) tasks;
  struct index index;
};

enum mapping_result { MAPPING_ADDED, MAPPING_FITS_NO_SEGMENT, MAPPING_CONFLICTS };

/* Takes an executable mapping of the binary. Unless it is added, `err` has the reason. */
enum mapping_result processes_map(struct processes *processes, const struct perf_record *record,
                                  uint64_t time, uint64_t line, struct error *err);
/* Takes a mapping of another file, which ends the loads that it covers. */
void processes_map_other(struct processes *processes, const struct perf_record *record);
/* Each ends the process's own loads from before `time`; with a time of 0 they all stay. */
void processes_fork(struct processes *processes, const struct perf_record *record, uint64_t time);
void processes_exec(struct processes *processes, uint32_t process, uint64_t time);
void processes_add_thread(struct processes *processes, uint32_t process, uint32_t thread);
void processes_free(struct processes *processes);

/* The process that has or is the thread `id`, or NULL if it has no load. It and the next result
 * are valid until the next change. */
const struct task *processes_find(const struct processes *processes, uint32_t id);
/* For a thread that no event announced, but that is known to run the binary at `address`: makes it
 * a thread of the newest process with code there, and returns that one. NULL if there is none. */
const struct task *processes_adopt(struct processes *processes, uint32_t thread, uint64_t address);

/* The newest load that has code at the run-time `address`, or NULL. */
static inline const struct load *task_load_at(const struct task *process,
                                              const struct binary *binary, uint64_t address) {
  for (uint32_t i = process->load_count; i-- > 0;) {
    const struct load *load = &process->loads[i];
    if (address - load->base < load->size && binary_has_code_at(binary, address - load->base))
      return load;
  }
  return NULL;
}
#endif
