/* The functions of the two binaries are paired, and each old one is carried on its own: copied if
 * its control flow is unchanged, and otherwise estimated block by block. What one function's result
 * means for another is settled afterwards, in a fixed order. */
#include "merge/carry/carry.h"

#include "base/count.h"
#include "base/threads.h"
#include "match/code/bags.h"
#include "merge/breadth.h"
#include "merge/carry/moved.h"
#include "merge/progress.h"

#include <pthread.h>

/* However many of its calls seem to be inlined, a function keeps this part of its counts: it may
 * now be called in a way that we cannot see. */
enum { LEAST_KEPT_DIVISOR = 32 };

/* Lost blocks are searched for elsewhere if they have a quarter of their function's counts, and
 * this part of the whole weight. */
enum { LEAST_LOST_SHARE = 1000, LEAST_LOST_DIVISOR = 2000 };

struct job {
  uint32_t old; /* A function that ran, or whose fragment did. */
  uint64_t weight, exec_count;
  bool stale;
  uint32_t moved; /* The share of its lost blocks that was found in other functions. */
  struct carried_function result;
};

struct carrier {
  struct source source;
  const struct carry_target *target;
  ARRAY(struct job) jobs;
  bool *unchanged;   /* By old function. */
  uint64_t *inlined; /* By old function: the calls of it that the target does not make. */
  uint64_t *copied;  /* By new function: the weight of the records copied to it. */
  carried_record_list estimated;
  pthread_mutex_t lock; /* For the progress. */
  struct progress progress;
  struct builder *builder;
  uint32_t *symbols; /* By new function: 1 + its number in the builder, or 0. */
};

static const struct elf_symbol *symbol_of(const struct carrier *self, enum side side,
                                          uint32_t function) {
  const struct binary *binary = side == OLD ? self->source.locator.binary : self->target->binary;
  return &binary->functions.items[function];
}

static const struct function *profile_of(const struct carrier *self, uint32_t old) {
  uint32_t function = self->source.profiled[old];
  return function == NO_FUNCTION ? NULL : &self->source.locator.profile->functions[function];
}

/* Returns, by old function, whether it has a job. */
static bool *list_jobs(struct carrier *self, struct carry_report *report) {
  const struct locator *locator = &self->source.locator;
  size_t count = locator->binary->functions.count;
  self->source.profiled = reallocate(NULL, count, sizeof(uint32_t));
  memset(self->source.profiled, 0xFF, count * sizeof(uint32_t));
  for (uint32_t f = 0; f < locator->profile->function_count; f++) {
    const struct function *function = &locator->profile->functions[f];
    if (locator->functions[f] == NO_FUNCTION)
      carry_report_drop(report, function->name, function->weight, "its own binary lacks it");
    else
      self->source.profiled[locator->functions[f]] = f;
  }
  bool *wanted = allocate(count, sizeof *wanted);
  for (uint32_t old = 0; old < count; old++) {
    if (symbol_of(self, OLD, old)->is_fragment && symbol_of(self, OLD, old)->parent != NO_FUNCTION)
      continue;
    struct job job = {old,
                      .exec_count = profile_of(self, old) ? profile_of(self, old)->exec_count : 0};
    uint32_t part = old;
    do {
      wanted[old] |= profile_of(self, part) != NULL;
      job.weight =
          count_add(job.weight, profile_of(self, part) ? profile_of(self, part)->weight : 0);
    } while ((part = symbol_of(self, OLD, part)->next_fragment) != old);
    if (wanted[old])
      *ARRAY_PUSH(self->jobs) = job;
  }
  return wanted;
}

static void examine(void *context, size_t index, unsigned thread) {
  (void)thread;
  struct carrier *self = context;
  struct job *job = &self->jobs.items[index];
  uint32_t part = job->old;
  do {
    struct function_counts counts;
    if (self->source.profiled[part] == NO_FUNCTION)
      continue;
    locate_function(&self->source.locator, self->source.profiled[part], &counts);
    job->stale |= counts.fit == FIT_STALE;
    function_counts_free(&counts);
  } while ((part = symbol_of(self, OLD, part)->next_fragment) != job->old);
  self->unchanged[job->old] =
      !job->stale && function_is_unchanged(&self->source.matching, job->old);
}

/* NULL if the function can be carried. */
static const char *obstacle(const struct carrier *self, const struct job *job) {
  uint32_t new = self->source.matching.partners[OLD][job->old];
  if (job->stale)
    return "its counts do not fit its own binary";
  if (new == NO_FUNCTION)
    return "the target has no function like it";
  bool decoded = binary_cfg(self->source.locator.binary, job->old)->block_count > 0 &&
                 binary_cfg(self->target->binary, new)->block_count > 0;
  return decoded || self->unchanged[job->old] ? NULL : "its code cannot be decoded";
}

static void carry_job(void *context, size_t index, unsigned thread) {
  (void)thread;
  struct carrier *self = context;
  struct job *job = &self->jobs.items[index];
  if (self->unchanged[job->old])
    copy_function(&self->source, self->unchanged, job->old, &job->result);
  else if (!obstacle(self, job))
    estimate_function(&self->source, job->old, self->source.matching.partners[OLD][job->old], NULL,
                      &job->result);
  pthread_mutex_lock(&self->lock);
  progress_step(&self->progress);
  pthread_mutex_unlock(&self->lock);
}

static uint32_t symbol_for(struct carrier *self, uint32_t function) {
  if (function == NO_FUNCTION)
    return builder_symbol(self->builder, SYMBOL_OUTSIDE, "[unknown]");
  if (!self->symbols[function])
    self->symbols[function] =
        1 + builder_symbol(self->builder, SYMBOL_CODE, symbol_of(self, NEW, function)->name);
  return self->symbols[function] - 1;
}

static void write(struct carrier *self, struct carried_record record) {
  uint32_t from = symbol_for(self, record.from), to = symbol_for(self, record.to);
  builder_add_record(self->builder, (struct record){from, to, record.from_offset, record.to_offset,
                                                    record.count, record.mispredictions});
}

/* A call whose caller is not carried still counts for its callee, as a call from outside. */
static void write_as_outside_call(struct carrier *self, const struct record *record,
                                  uint64_t count) {
  uint32_t callee = self->source.locator.profile->symbols[record->to].function;
  uint32_t old = callee == NO_FUNCTION ? callee : self->source.locator.functions[callee];
  uint32_t new = old == NO_FUNCTION ? old : self->source.matching.partners[OLD][old];
  if (new != NO_FUNCTION && count > 0 && !self->source.locator.profile->header.samples &&
      (record->to_offset == 0 || (self->unchanged[old] && record->to != record->from)))
    write(self, (struct carried_record){NO_FUNCTION, new, 0, (uint32_t)record->to_offset, count,
                                        count == record->count ? record->mispredictions : 0});
}

/* A memory record stays with unchanged code, as long as its data has a name. */
static void write_memory_record(struct carrier *self, const struct record *record) {
  const struct symbol *symbols = self->source.locator.profile->symbols;
  struct arena *arena = &self->builder->arena;
  uint32_t old = binary_find_function(self->source.locator.binary,
                                      symbol_unescape(arena, symbols[record->from].spelling));
  if (old == NO_FUNCTION || !self->unchanged[old] || symbols[record->to].kind != SYMBOL_MEMORY)
    return;
  struct record copy = *record;
  const char *name = symbol_of(self, NEW, self->source.matching.partners[OLD][old])->name;
  copy.from = builder_symbol(self->builder, SYMBOL_MEMORY, name);
  copy.to = builder_symbol(self->builder, SYMBOL_MEMORY,
                           symbol_unescape(arena, symbols[record->to].spelling));
  builder_add_record(self->builder, copy);
}

static void write_ownerless_records(struct carrier *self) {
  const struct profile *profile = self->source.locator.profile;
  for (size_t i = 0; i < profile->record_count; i++) {
    const struct record *record = &profile->records[i];
    const struct symbol *from = &profile->symbols[record->from];
    if (from->kind == SYMBOL_MEMORY)
      write_memory_record(self, record);
    else if (from->kind == SYMBOL_OUTSIDE)
      write_as_outside_call(self, record, record->count);
  }
}

static void drop_job(struct carrier *self, const struct job *job, const char *reason,
                     struct carry_report *report) {
  uint64_t calls = MAX(job->exec_count, 1), left = calls - MIN(self->inlined[job->old], calls);
  left -= count_scale(left, job->moved, CERTAIN);
  const struct function *function = profile_of(self, job->old);
  for (size_t i = 0; function && i < function->record_count; i++)
    write_as_outside_call(self, &function->records[i],
                          count_scale(function->records[i].count, left, calls));
  uint64_t lost = count_scale(job->weight, left, calls);
  carry_report_add(report, OUTCOME_MATCHED, job->weight - lost);
  carry_report_drop(report, symbol_of(self, OLD, job->old)->name, lost, reason);
}

static void take_copy(struct carrier *self, const struct job *job, struct carry_report *report) {
  for (size_t i = 0; i < job->result.records.count; i++) {
    struct carried_record record = job->result.records.items[i];
    self->copied[record.from] = count_add(self->copied[record.from], record.count);
    write(self, record);
  }
  carry_report_add(report, OUTCOME_COPIED, job->weight);
}

/* The calls that were inlined have taken their share of the counts with them. */
static void take_estimate(struct carrier *self, const struct job *job,
                          struct carry_report *report) {
  uint64_t calls = MAX(job->exec_count, 1), left = calls - MIN(self->inlined[job->old], calls);
  left = MAX(left, 1 + (calls - 1) / LEAST_KEPT_DIVISOR);
  for (size_t i = 0; i < job->result.records.count; i++) {
    struct carried_record record = job->result.records.items[i];
    record.count = MAX(count_scale(record.count, left, calls), 1);
    record.mispredictions = count_scale(record.mispredictions, left, calls);
    *ARRAY_PUSH(self->estimated) = record;
  }
  uint64_t matched = count_scale(job->weight, job->result.matched, CERTAIN);
  matched += count_scale(job->weight - matched, job->moved, CERTAIN);
  carry_report_add(report, OUTCOME_MATCHED, matched);
  carry_report_add(report, OUTCOME_ESTIMATED, job->weight - matched);
}

static int compare_places(const void *left, const void *right) {
  const struct carried_record *a = left, *b = right;
  if (a->from != b->from)
    return COMPARE(a->from, b->from);
  if (a->from_offset != b->from_offset)
    return COMPARE(a->from_offset, b->from_offset);
  return a->to != b->to ? COMPARE(a->to, b->to) : COMPARE(a->to_offset, b->to_offset);
}

static void fold_records(void *into, const void *from) {
  struct carried_record *a = into;
  const struct carried_record *b = from;
  a->count = count_add(a->count, b->count);
  a->mispredictions = count_add(a->mispredictions, b->mispredictions);
}

/* If the target's own inputs ran the function about as broadly, they know its branches better than
 * any estimate, which then only says how hot it is. */
static bool write_as_own(struct carrier *self, uint32_t new, uint64_t weight, size_t breadth) {
  const struct profile *own = self->target->own;
  uint32_t found = own ? profile_find(own, symbol_of(self, NEW, new)->name) : NO_FUNCTION;
  if (found == NO_FUNCTION || own->functions[found].weight == 0 ||
      is_thinner((struct breadth){own->functions[found].record_count, own->functions[found].weight},
                 (struct breadth){breadth, weight}))
    return false;
  const struct function *function = &own->functions[found];
  for (size_t i = 0; i < function->record_count; i++) {
    struct record record = function->records[i];
    const struct symbol *to = &own->symbols[record.to];
    record.from = symbol_for(self, new);
    record.to = builder_symbol(self->builder, to->kind,
                               symbol_unescape(&self->builder->arena, to->spelling));
    record.count = count_scale(record.count, weight, function->weight);
    record.mispredictions = count_scale(record.mispredictions, weight, function->weight);
    builder_add_record(self->builder, record);
  }
  return true;
}

/* A function that was copied keeps its exact counts, unless callers that had it inlined now bring
 * it more than it had. */
static void write_estimates(struct carrier *self) {
  struct carried_record *records = self->estimated.items;
  size_t count =
      sort_and_fold(records, self->estimated.count, sizeof *records, compare_places, fold_records);
  for (size_t first = 0, end = 0; first < count; first = end) {
    uint32_t new = records[first].from;
    uint64_t weight = 0;
    for (; end < count && records[end].from == new; end++)
      weight = count_add(weight, records[end].count);
    if (weight <= self->copied[new] || write_as_own(self, new, weight, end - first))
      continue;
    for (size_t i = first; i < end; i++)
      write(self, records[i]);
  }
}

/* The part of a function's weight that its inlined calls have not taken with them. */
static uint64_t own_weight(const struct carrier *self, const struct job *job) {
  uint64_t calls = MAX(job->exec_count, 1);
  return count_scale(job->weight, calls - MIN(self->inlined[job->old], calls), calls);
}

/* A function without a partner has lost all its blocks that ran. */
static void lose_all(const struct carrier *self, struct job *job) {
  struct function_counts counts;
  if (locate_function(&self->source.locator, self->source.profiled[job->old], &counts)) {
    job->result.lost =
        (struct lost_blocks){allocate(counts.cfg->block_count, sizeof(bool)), CERTAIN};
    for (uint32_t b = 0; b < counts.cfg->block_count; b++)
      job->result.lost.blocks[b] = counts.blocks[b] > 0;
  }
  function_counts_free(&counts);
}

static void take_moved_code(struct carrier *self) {
  uint64_t least = self->source.locator.profile->weight / LEAST_LOST_DIVISOR;
  ARRAY(struct remainder) remainders = {0};
  bool *counted = allocate(self->target->binary->functions.count, sizeof *counted);
  for (size_t j = 0; j < self->jobs.count; j++) {
    struct job *job = &self->jobs.items[j];
    for (size_t i = 0; i < job->result.records.count; i++)
      counted[job->result.records.items[i].from] = true;
    if (self->source.matching.partners[OLD][job->old] == NO_FUNCTION &&
        profile_of(self, job->old) && own_weight(self, job) > least)
      lose_all(self, job);
    if (job->result.lost.share > LEAST_LOST_SHARE &&
        count_scale(own_weight(self, job), job->result.lost.share, CERTAIN) > least)
      *ARRAY_PUSH(remainders) = (struct remainder){job->old, &job->result.lost};
  }
  find_moved_code(&self->source, remainders.items, remainders.count, counted,
                  self->target->threads);
  free(counted);
  struct job *job = self->jobs.items;
  for (size_t r = 0; r < remainders.count; r++) {
    const struct remainder *remainder = &remainders.items[r];
    while (job->old != remainder->old)
      job++;
    job->moved = remainder->found;
    for (size_t i = 0; i < remainder->records.count; i++)
      if (remainder->records.items[i].from == NO_FUNCTION)
        write(self, remainder->records.items[i]);
      else
        *ARRAY_PUSH(self->estimated) = remainder->records.items[i];
    free(remainder->records.items);
  }
  free(remainders.items);
}

static void take_results(struct carrier *self, struct carry_report *report) {
  for (size_t j = 0; j < self->jobs.count; j++) {
    const struct carried_function *result = &self->jobs.items[j].result;
    for (size_t i = 0; i < result->inlined.count; i++) {
      uint64_t *calls = &self->inlined[result->inlined.items[i].function];
      *calls = count_add(*calls, result->inlined.items[i].count);
    }
  }
  take_moved_code(self);
  for (size_t j = 0; j < self->jobs.count; j++) {
    struct job *job = &self->jobs.items[j];
    const char *reason = obstacle(self, job);
    if (reason)
      drop_job(self, job, reason, report);
    else if (self->unchanged[job->old])
      take_copy(self, job, report);
    else
      take_estimate(self, job, report);
    carried_function_free(&job->result);
  }
  write_estimates(self);
  write_ownerless_records(self);
}

void carry_profile(const struct profile *profile, const struct binary *binary,
                   const struct carry_target *target, struct builder *builder,
                   struct carry_report *report) {
  size_t olds = binary->functions.count, news = target->binary->functions.count;
  struct carrier self = {.target = target,
                         .unchanged = allocate(olds, sizeof *self.unchanged),
                         .inlined = allocate(olds, sizeof *self.inlined),
                         .copied = allocate(news, sizeof *self.copied),
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .builder = builder,
                         .symbols = allocate(news, sizeof *self.symbols)};
  locator_init(&self.source.locator, profile, binary);
  bool *wanted = list_jobs(&self, report);
  self.source.matching = match_binaries(binary, target->binary, wanted, target->threads);
  unsigned threads = threads_for(target->threads, self.jobs.count);
  threads_run(threads, self.jobs.count, examine, &self);
  self.progress = progress_start("carrying", self.jobs.count, "functions");
  threads_run(threads, self.jobs.count, carry_job, &self);
  progress_end(&self.progress);
  take_results(&self, report);
  binary_matching_free(&self.source.matching);
  free(wanted);
  locator_free(&self.source.locator);
  free(self.source.profiled);
  free(self.jobs.items);
  free(self.unchanged);
  free(self.inlined);
  free(self.copied);
  free(self.estimated.items);
  free(self.symbols);
}
