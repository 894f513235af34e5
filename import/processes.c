#include "import/processes.h"

#include <inttypes.h>

enum { SMALLEST_PAGE = 4096, MOST_LOADS = 1024 };

static struct task *find_task(const struct processes *processes, uint32_t id,
                              struct index_probe *probe) {
  *probe = index_probe(&processes->index, hash_bytes(&id, sizeof id));
  for (uint32_t at; (at = index_next(&processes->index, probe)) != INDEX_NONE;)
    if (processes->tasks.items[at].id == id)
      return &processes->tasks.items[at];
  return NULL;
}

static struct task *existing_task(const struct processes *processes, uint32_t id) {
  struct index_probe probe;
  return find_task(processes, id, &probe);
}

/* The task `id`, which is new if need be, and from now on belongs to `process`. */
static struct task *assign_task(struct processes *processes, uint32_t id, uint32_t process) {
  struct index_probe probe;
  struct task *task = find_task(processes, id, &probe);
  if (!task) {
    index_insert(&processes->index, &probe, (uint32_t)processes->tasks.count);
    task = ARRAY_PUSH(processes->tasks);
    *task = (struct task){id};
  }
  task->process = process;
  return task;
}

static struct load *load_with_base(const struct task *task, uint64_t base) {
  for (uint32_t i = 0; i < task->load_count; i++)
    if (task->loads[i].base == base)
      return &task->loads[i];
  return NULL;
}

static struct load *add_load(struct task *task, struct load load) {
  task->loads = reallocate(task->loads, task->load_count + 1, sizeof load);
  if (task->load_count == MOST_LOADS)
    memmove(task->loads, task->loads + 1, --task->load_count * sizeof load);
  task->loads[task->load_count] = load;
  return &task->loads[task->load_count++];
}

static uint64_t base_of(const struct segment *segment, const struct perf_mapping *mapping) {
  return mapping->start - (segment->address - segment->offset + mapping->offset);
}

static bool covers(const struct perf_mapping *mapping, const struct segment *segment,
                   uint64_t base) {
  uint64_t start = base + segment->address;
  return start - mapping->start < mapping->length || mapping->start - start < segment->size;
}

/* How well a mapping fits a segment, from 0 for not at all. Segments may share a page of the file,
 * and pages may be as large as the alignment, so the offset alone does not tell. */
static unsigned fit(const struct binary *binary, const struct task *task,
                    const struct segment *segment, const struct perf_mapping *mapping) {
  if (binary->fixed)
    return covers(mapping, segment, 0) || segment->address - mapping->start < segment->alignment;
  uint64_t lead = segment->offset % SMALLEST_PAGE, first = segment->offset - lead;
  bool starts = mapping->offset == first, inside = mapping->offset - first < lead + segment->size;
  if (!inside && mapping->offset / segment->alignment != segment->offset / segment->alignment)
    return 0;
  bool agrees = load_with_base(task, base_of(segment, mapping)) != NULL;
  bool as_long = mapping->length - (lead + segment->size) < SMALLEST_PAGE;
  return 1 + 8 * agrees + 4 * inside + 2 * starts + as_long;
}

static const struct segment *best_segment(const struct binary *binary, const struct task *task,
                                          const struct perf_mapping *mapping) {
  const struct segment *best = NULL;
  unsigned best_fit = 0;
  for (size_t i = 0; i < binary->segments.count; i++) {
    unsigned this_fit = fit(binary, task, &binary->segments.items[i], mapping);
    if (this_fit > best_fit) {
      best = &binary->segments.items[i];
      best_fit = this_fit;
    }
  }
  return best;
}

static uint64_t bit_of(const struct binary *binary, const struct segment *segment) {
  return (uint64_t)1 << (segment - binary->segments.items) % 64;
}

/* The mappings of two segments that share a page of the file look alike, and the first to come was
 * taken for `segment`. If it agrees with `base` as the other one, it was that. */
static void reconsider(const struct binary *binary, struct load *load,
                       const struct segment *segment, uint64_t base) {
  for (size_t i = 0; i < binary->segments.count && load->segments == bit_of(binary, segment); i++) {
    const struct segment *twin = &binary->segments.items[i];
    uint64_t shift = (twin->address - twin->offset) - (segment->address - segment->offset);
    if (twin->offset / SMALLEST_PAGE == segment->offset / SMALLEST_PAGE && shift != 0 &&
        load->base - shift == base) {
      load->base = base;
      load->size += shift;
      load->segments = bit_of(binary, twin);
    }
  }
}

enum mapping_result processes_map(struct processes *processes, const struct perf_record *record,
                                  uint64_t time, uint64_t line, struct error *err) {
  const struct binary *binary = processes->binary;
  const struct perf_mapping *mapping = &record->mapping;
  struct task *task = assign_task(processes, record->process, record->process);
  const struct segment *segment = best_segment(binary, task, mapping);
  if (!segment) {
    error_set(err,
              "the mapping at 0x%" PRIx64 " of file offset 0x%" PRIx64
              " fits no executable segment of %s; give the binary that was recorded",
              mapping->start, mapping->offset, binary->path);
    return MAPPING_FITS_NO_SEGMENT;
  }
  uint64_t base = binary->fixed ? 0 : base_of(segment, mapping);
  uint64_t bit = bit_of(binary, segment);
  struct load *last = task->load_count ? &task->loads[task->load_count - 1] : NULL;
  if (last)
    reconsider(binary, last, segment, base);
  struct load *load = load_with_base(task, base);
  /* Only a segment that was mapped before can begin another load. */
  if (!load && last && !(last->segments & bit)) {
    error_set(err,
              "this segment puts the binary at base 0x%" PRIx64 " but the one on line %" PRIu64
              " at 0x%" PRIx64 "; give the binary that was recorded",
              base, last->line, last->base);
    return MAPPING_CONFLICTS;
  }
  if (!load)
    load =
        add_load(task, (struct load){base, .time = time == PERF_NO_TIME ? 0 : time, .line = line});
  load->size =
      binary->fixed ? UINT64_MAX : MAX(load->size, mapping->start + mapping->length - base);
  load->segments |= bit;
  load->inherited = false;
  return MAPPING_ADDED;
}

void processes_map_other(struct processes *processes, const struct perf_record *record) {
  struct task *task = existing_task(processes, record->process);
  if (!task)
    return;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < task->load_count; i++) {
    bool covered = false;
    for (size_t s = 0; s < processes->binary->segments.count; s++)
      covered |=
          covers(&record->mapping, &processes->binary->segments.items[s], task->loads[i].base);
    if (!covered)
      task->loads[kept++] = task->loads[i];
  }
  task->load_count = kept;
}

void processes_exec(struct processes *processes, uint32_t process, uint64_t time) {
  struct task *task = existing_task(processes, process);
  if (!task)
    return;
  task->process = process;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < task->load_count; i++)
    if (!task->loads[i].inherited && task->loads[i].time >= time)
      task->loads[kept++] = task->loads[i];
  task->load_count = kept;
}

void processes_fork(struct processes *processes, const struct perf_record *record, uint64_t time) {
  /* The id may have been another task's. */
  processes_exec(processes, record->process, time);
  if (!processes_find(processes, record->parent))
    return;
  struct task *child = assign_task(processes, record->process, record->process);
  const struct task *parent = processes_find(processes, record->parent);
  for (uint32_t i = 0; parent && i < parent->load_count; i++)
    if (!load_with_base(child, parent->loads[i].base))
      add_load(child, parent->loads[i])->inherited = true;
}

void processes_add_thread(struct processes *processes, uint32_t process, uint32_t thread) {
  if (thread != process)
    assign_task(processes, thread, process);
}

const struct task *processes_find(const struct processes *processes, uint32_t id) {
  const struct task *task = existing_task(processes, id);
  if (task && task->process != id)
    task = existing_task(processes, task->process);
  return task && task->load_count > 0 ? task : NULL;
}

const struct task *processes_adopt(struct processes *processes, uint32_t thread, uint64_t address) {
  for (size_t i = processes->tasks.count; i-- > 0;) {
    const struct task *task = &processes->tasks.items[i];
    if (task_load_at(task, processes->binary, address)) {
      assign_task(processes, thread, task->id);
      return &processes->tasks.items[i];
    }
  }
  return NULL;
}

void processes_free(struct processes *processes) {
  for (size_t i = 0; i < processes->tasks.count; i++)
    free(processes->tasks.items[i].loads);
  free(processes->tasks.items);
  index_free(&processes->index);
}
