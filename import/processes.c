/* A sample has a run-time address, and a profile needs the address in the ELF file. The two differ
 * by the base at which the process has the binary. This file finds that base by pairing each
 * executable mapping with a segment of the file, and follows it through forks, execs and other
 * mappings that take its place. */
#include "import/processes.h"

#include <inttypes.h>

enum { SMALLEST_PAGE = 4096, MOST_IMAGES = 1024 };

/* The bases of the images that lie in one stretch of addresses. */
struct region {
  uint64_t number;
  ARRAY(uint64_t) bases;
  UT_hash_handle hh;
};

static struct task *existing_task(const struct processes *processes, uint32_t id) {
  struct task *task;
  HASH_FIND(hh, processes->tasks, &id, sizeof id, task);
  return task;
}

/* The task `id`, which is new if need be, and from now on belongs to `process`. */
static struct task *assign_task(struct processes *processes, uint32_t id, uint32_t process) {
  struct task *task = existing_task(processes, id);
  if (!task) {
    task = allocate(1, sizeof *task);
    task->id = id;
    HASH_ADD(hh, processes->tasks, id, sizeof id, task);
  }
  task->process = process;
  return task;
}

static struct image *image_with_base(const struct task *task, uint64_t base) {
  for (uint32_t i = 0; i < task->image_count; i++)
    if (task->images[i].base == base)
      return &task->images[i];
  return NULL;
}

static struct image *add_image(struct task *task, struct image image) {
  task->images = reallocate(task->images, task->image_count + 1, sizeof image);
  if (task->image_count == MOST_IMAGES)
    memmove(task->images, task->images + 1, --task->image_count * sizeof image);
  task->images[task->image_count] = image;
  return &task->images[task->image_count++];
}

static uint64_t base_of(const struct segment *segment, const struct perf_record *mapping) {
  return mapping->start - (segment->address - segment->offset + mapping->offset);
}

static bool covers(const struct perf_record *mapping, const struct segment *segment,
                   uint64_t base) {
  uint64_t start = base + segment->address;
  return start - mapping->start < mapping->length || mapping->start - start < segment->size;
}

/* How well a mapping fits a segment, from 0 for not at all. Segments may share a page of the file,
 * and pages may be as large as the alignment, so the offset alone does not tell. */
static unsigned fit(const struct binary *binary, const struct task *task,
                    const struct segment *segment, const struct perf_record *mapping) {
  if (binary->fixed)
    return covers(mapping, segment, 0) || segment->address - mapping->start < segment->alignment;
  uint64_t lead = segment->offset % SMALLEST_PAGE, first = segment->offset - lead;
  bool starts = mapping->offset == first, inside = mapping->offset - first < lead + segment->size;
  if (!inside && mapping->offset / segment->alignment != segment->offset / segment->alignment)
    return 0;
  bool agrees = image_with_base(task, base_of(segment, mapping)) != NULL;
  bool as_long = mapping->length - (lead + segment->size) < SMALLEST_PAGE;
  return 1 + 8 * agrees + 4 * inside + 2 * starts + as_long;
}

static const struct segment *best_segment(const struct binary *binary, const struct task *task,
                                          const struct perf_record *mapping) {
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
static void reconsider(const struct binary *binary, struct image *image,
                       const struct segment *segment, uint64_t base) {
  for (size_t i = 0; i < binary->segments.count && image->segments == bit_of(binary, segment);
       i++) {
    const struct segment *twin = &binary->segments.items[i];
    uint64_t shift = (twin->address - twin->offset) - (segment->address - segment->offset);
    if (twin->offset / SMALLEST_PAGE == segment->offset / SMALLEST_PAGE && shift != 0 &&
        image->base - shift == base) {
      image->base = base;
      image->size += shift;
      image->segments = bit_of(binary, twin);
    }
  }
}

/* No image is longer, so its code lies in the region of its base or in the next. */
static uint64_t region_size(const struct binary *binary) {
  const struct segment *last = &binary->segments.items[binary->segments.count - 1];
  return MAX(last->address + last->size, 1);
}

static struct region *find_region(const struct processes *processes, uint64_t number) {
  struct region *region;
  HASH_FIND(hh, processes->regions, &number, sizeof number, region);
  return region;
}

static void remember_base(struct processes *processes, uint64_t base) {
  uint64_t number = base / region_size(processes->binary);
  struct region *region = find_region(processes, number);
  if (!region) {
    region = allocate(1, sizeof *region);
    region->number = number;
    HASH_ADD(hh, processes->regions, number, sizeof number, region);
  }
  for (size_t i = 0; i < region->bases.count; i++)
    if (region->bases.items[i] == base)
      return;
  if (region->bases.count < MOST_IMAGES)
    *ARRAY_PUSH(region->bases) = base;
}

enum mapping_result processes_map(struct processes *processes, const struct perf_record *mapping,
                                  struct error *err) {
  const struct binary *binary = processes->binary;
  struct task *task = assign_task(processes, mapping->process, mapping->process);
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
  struct image *last = task->image_count ? &task->images[task->image_count - 1] : NULL;
  if (last)
    reconsider(binary, last, segment, base);
  struct image *image = image_with_base(task, base);
  /* Only a segment that was mapped before can begin another image. */
  if (!image && last && !(last->segments & bit)) {
    error_set(err,
              "this segment puts the binary at base 0x%" PRIx64 " but the one on line %" PRIu64
              " at 0x%" PRIx64 "; give the binary that was recorded",
              base, last->line, last->base);
    return MAPPING_CONFLICTS;
  }
  if (!image)
    image = add_image(
        task, (struct image){base, .time = mapping->time == PERF_UNKNOWN ? 0 : mapping->time,
                             .line = mapping->line});
  image->size =
      binary->fixed ? UINT64_MAX : MAX(image->size, mapping->start + mapping->length - base);
  image->segments |= bit;
  image->inherited = image->replaced = false;
  remember_base(processes, base);
  return MAPPING_ADDED;
}

enum mapping_result processes_map_kernel(struct processes *processes,
                                         const struct perf_record *mapping, struct line symbol,
                                         struct error *err) {
  const struct binary *binary = processes->binary;
  /* Without the symbol: both that perf uses, _text and _stext, mark the start of the code. */
  uint64_t address = binary->segments.items[0].address;
  for (size_t i = 0; i < binary->code_symbols.count; i++)
    if (word_is(symbol, binary->code_symbols.items[i].name))
      address = binary->code_symbols.items[i].address;
  if (mapping->offset < PERF_KERNEL_START) {
    error_set(err, "the kernel's address was hidden from perf; record as root, with "
                   "kernel.kptr_restrict below 2");
    return MAPPING_CONFLICTS;
  }
  if ((mapping->offset - address) % SMALLEST_PAGE != 0) {
    error_set(err,
              "the kernel ran with %.*s at 0x%" PRIx64
              ", which does not fit %s; give the kernel that was recorded",
              QUOTED(symbol), mapping->offset, binary->path);
    return MAPPING_CONFLICTS;
  }
  struct task *kernel = assign_task(processes, PERF_NO_PROCESS, PERF_NO_PROCESS);
  kernel->image_count = 0;
  add_image(kernel, (struct image){mapping->offset - address, UINT64_MAX});
  return MAPPING_ADDED;
}

/* Programs copy their own code onto huge pages, which then stand where the binary stood. A fixed
 * executable cannot be unloaded, so a file mapped over it from its start is such a copy too. */
static bool may_be_copy(const struct binary *binary, const struct perf_record *mapping) {
  struct line path = mapping->path;
  return !line_starts_with(path, "/") || line_starts_with(path, "//") ||
         line_starts_with(path, "/memfd:") || word_ends_with(path, ')') ||
         memmem(path.text, path.length, "huge", strlen("huge")) ||
         (mapping->start | mapping->length) % HUGE_PAGE == 0 ||
         (binary->fixed && mapping->offset == 0);
}

void processes_map_other(struct processes *processes, const struct perf_record *mapping) {
  const struct binary *binary = processes->binary;
  struct task *task = existing_task(processes, mapping->process);
  if (!task)
    return;
  bool is_vdso = word_is(mapping->path, "[vdso]");
  uint32_t kept = 0;
  for (uint32_t i = 0; i < task->image_count; i++) {
    struct image image = task->images[i];
    bool covered = false;
    for (size_t s = 0; s < binary->segments.count; s++)
      covered |= covers(mapping, &binary->segments.items[s], image.base);
    /* A second vdso shows an exec, so what replaced the code was another program. */
    if ((covered && !may_be_copy(binary, mapping)) || (is_vdso && image.has_vdso && image.replaced))
      continue;
    image.replaced |= covered;
    image.has_vdso |= is_vdso;
    task->images[kept++] = image;
  }
  task->image_count = kept;
}

void processes_exec(struct processes *processes, uint32_t process, uint64_t time) {
  struct task *task = existing_task(processes, process);
  if (!task)
    return;
  task->process = process;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < task->image_count; i++)
    if (!task->images[i].inherited && task->images[i].time >= time)
      task->images[kept++] = task->images[i];
  task->image_count = kept;
}

void processes_fork(struct processes *processes, const struct perf_record *fork, uint64_t time) {
  /* The id may have been another task's. */
  processes_exec(processes, fork->process, time);
  if (!processes_find(processes, fork->parent))
    return;
  struct task *child = assign_task(processes, fork->process, fork->process);
  const struct task *parent = processes_find(processes, fork->parent);
  for (uint32_t i = 0; parent && i < parent->image_count; i++)
    if (!image_with_base(child, parent->images[i].base))
      add_image(child, parent->images[i])->inherited = true;
}

void processes_add_thread(struct processes *processes, uint32_t process, uint32_t thread) {
  if (thread != process)
    assign_task(processes, thread, process);
}

uint32_t processes_owner(const struct processes *processes, uint32_t id) {
  const struct task *task = existing_task(processes, id);
  return task ? task->process : id;
}

const struct task *processes_find(const struct processes *processes, uint32_t id) {
  const struct task *task = existing_task(processes, id);
  if (task && task->process != id)
    task = existing_task(processes, task->process);
  return task && task->image_count > 0 ? task : NULL;
}

bool is_at_offset(const struct binary *binary, uint64_t address, uint64_t offset) {
  const struct elf_symbol *function = elf_symbol_at(&binary->functions, address);
  return function && address - function->address == offset;
}

const struct task *processes_adopt(struct processes *processes, const struct perf_sample *sample) {
  const struct binary *binary = processes->binary;
  uint64_t number = sample->ip / region_size(binary), base = 0, fitting_base = 0;
  unsigned found = 0, fitting = 0;
  for (uint64_t back = 0; back < 2; back++) {
    const struct region *region = find_region(processes, number - back);
    for (size_t i = 0; region && i < region->bases.count; i++) {
      uint64_t candidate = region->bases.items[i];
      if (!binary_has_code_at(binary, sample->ip - candidate))
        continue;
      found++;
      base = candidate;
      if (is_at_offset(binary, sample->ip - candidate, sample->location.offset)) {
        fitting++;
        fitting_base = candidate;
      }
    }
  }
  if (found != 1 && fitting != 1)
    return NULL;
  struct task *task = assign_task(processes, sample->id, sample->id);
  add_image(task, (struct image){found == 1 ? base : fitting_base, UINT64_MAX,
                                 .segments = UINT64_MAX, .inherited = true});
  return task;
}

void processes_free(struct processes *processes) {
  for (struct task *task = processes->tasks; task; task = task->hh.next)
    free(task->images);
  for (struct region *region = processes->regions; region; region = region->hh.next)
    free(region->bases.items);
  MAP_FREE(processes->tasks);
  MAP_FREE(processes->regions);
}
