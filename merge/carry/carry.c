/* The functions of the two binaries are paired, and each old one is carried on its own: copied if
 * its control flow is unchanged, and otherwise estimated block by block. What one function's result
 * means for another is settled afterwards, in a fixed order. */
#include "merge/carry/carry.h"

#include "base/count.h"
#include "base/threads.h"
#include "match/code/bags.h"
#include "merge/carry/moved.h"
#include "merge/carry/output.h"

/* However many of its calls seem to be inlined, a function keeps this part of its counts: it may
 * now be called in a way that we cannot see. */
enum { LEAST_KEPT_DIVISOR = 32 };

/* Lost blocks are searched for elsewhere if they have a quarter of their function's counts, and
 * the first part of the whole weight. From the second on, the search is wider. */
enum { LEAST_LOST_SHARE = 1000, LEAST_LOST_DIVISOR = 2000, HEAVY_LOSS_DIVISOR = 50 };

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

/* The fragments of an unchanged function pair in their order. */
static void pair_fragments(struct carrier *self) {
  uint32_t *partners = self->source.matching.partners[OLD];
  for (size_t j = 0; j < self->jobs.count; j++) {
    uint32_t first = self->jobs.items[j].old, old = first, new = partners[first];
    while (self->unchanged[first] && (old = symbol_of(self, OLD, old)->next_fragment) != first) {
      partners[old] = new = symbol_of(self, NEW, new)->next_fragment;
      self->unchanged[old] = true;
    }
  }
}

/* NULL if the function can be carried. */
static const char *obstacle(const struct carrier *self, const struct job *job) {
  uint32_t new = self->source.matching.partners[OLD][job->old];
  if (job->stale)
    return "its counts do not fit its own binary";
  if (new == NO_FUNCTION)
    return "the target has no function like it";
  bool decoded = binary_cfg(self->source.locator.binary, job->old)->block_count > 0 &&
                 binary_cfg(self->binary, new)->block_count > 0;
  return decoded || self->unchanged[job->old] ? NULL : "its code cannot be decoded";
}

static void carry_job(void *context, size_t index, unsigned thread) {
  (void)thread;
  struct carrier *self = context;
  struct job *job = &self->jobs.items[index];
  if (self->unchanged[job->old])
    copy_function(&self->source, self->unchanged, job->old, &job->result);
  else if (job->weight > 0 && !obstacle(self, job))
    estimate_function(&self->source, job->old, self->source.matching.partners[OLD][job->old], NULL,
                      &job->result);
  pthread_mutex_lock(&self->lock);
  progress_step(&self->progress);
  pthread_mutex_unlock(&self->lock);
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
    write_carried(self, record);
  }
  carry_report_add(report, OUTCOME_COPIED, job->weight);
}

/* The calls that were inlined have taken their share of the counts with them. */
static void take_estimate(struct carrier *self, const struct job *job,
                          struct carry_report *report) {
  uint64_t calls = MAX(job->exec_count, 1), left = calls - MIN(self->inlined[job->old], calls);
  left = MAX(left, 1 + (calls - 1) / LEAST_KEPT_DIVISOR);
  for (size_t i = 0; i < job->result.records.count; i++)
    add_estimate(self, job->result.records.items[i], left, calls);
  uint64_t matched = count_scale(job->weight, job->result.matched, CERTAIN);
  matched += count_scale(job->weight - matched, job->moved, CERTAIN);
  carry_report_add(report, OUTCOME_MATCHED, matched);
  carry_report_add(report, OUTCOME_ESTIMATED, job->weight - matched);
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
  bool *counted = allocate(self->binary->functions.count, sizeof *counted);
  for (size_t j = 0; j < self->jobs.count; j++) {
    struct job *job = &self->jobs.items[j];
    for (size_t i = 0; i < job->result.records.count; i++)
      counted[job->result.records.items[i].from] = true;
    if (self->source.matching.partners[OLD][job->old] == NO_FUNCTION &&
        profile_of(self, job->old) && own_weight(self, job) > least)
      lose_all(self, job);
    uint64_t lost = count_scale(own_weight(self, job), job->result.lost.share, CERTAIN);
    if (job->result.lost.share > LEAST_LOST_SHARE && lost > least)
      *ARRAY_PUSH(remainders) =
          (struct remainder){job->old, &job->result.lost,
                             lost > self->source.locator.profile->weight / HEAVY_LOSS_DIVISOR};
  }
  find_moved_code(&self->source, remainders.items, remainders.count, counted, self->threads);
  free(counted);
  struct job *job = self->jobs.items;
  for (size_t r = 0; r < remainders.count; r++) {
    const struct remainder *remainder = &remainders.items[r];
    while (job->old != remainder->old)
      job++;
    job->moved = remainder->found;
    for (size_t i = 0; i < remainder->records.count; i++)
      if (remainder->records.items[i].from == NO_FUNCTION)
        write_carried(self, remainder->records.items[i]);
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
  if (!self->source.locator.profile->header.samples)
    write_guesses(self);
}

void carry_profile(const struct profile *profile, const struct binary *binary,
                   const struct carry_target *target, struct builder *builder,
                   struct carry_report *report) {
  size_t olds = binary->functions.count, news = target->binary->functions.count;
  struct carrier self = {.binary = target->binary,
                         .own = target->own,
                         .threads = target->threads,
                         .unchanged = allocate(olds, sizeof *self.unchanged),
                         .inlined = allocate(olds, sizeof *self.inlined),
                         .arrivals = allocate(news, sizeof *self.arrivals),
                         .copied = allocate(news, sizeof *self.copied),
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .builder = builder,
                         .symbols = allocate(news, sizeof *self.symbols)};
  locator_init(&self.source.locator, profile, binary);
  bool *wanted = list_jobs(&self, report);
  self.source.matching = match_binaries(binary, target->binary, wanted, target->threads);
  unsigned threads = threads_for(target->threads, self.jobs.count);
  threads_run(threads, self.jobs.count, examine, &self);
  pair_fragments(&self);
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
  free(self.arrivals);
  free(self.copied);
  free(self.estimated.items);
  free(self.symbols);
}
