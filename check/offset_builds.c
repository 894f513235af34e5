#include "check/offset_builds.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MOST_REFERENCES = 16 };

struct offset_builds {
  struct build_reference references[MOST_REFERENCES];
  uint32_t differs_from[MOST_REFERENCES]; /* A bit for each other reference. */
  atomic_uint reference_count;
  struct build_checker (*checkers)[MOST_REFERENCES]; /* For each thread. */
  unsigned threads;

  pthread_mutex_t lock;
  pthread_cond_t progressed;
  bool *observed;
  size_t settled; /* All hosts before this one have been observed. */
};

struct offset_builds *offset_builds_new(size_t hosts, unsigned threads) {
  struct offset_builds *self = allocate(1, sizeof *self);
  self->checkers = allocate(threads, sizeof *self->checkers);
  self->threads = threads;
  self->observed = allocate(hosts + 1, sizeof *self->observed);
  pthread_mutex_init(&self->lock, NULL);
  pthread_cond_init(&self->progressed, NULL);
  return self;
}

/* True if that many functions would be enough to show another build. */
static bool can_tell(uint32_t compared) {
  return builds_differ((struct build_evidence){compared, compared});
}

static bool has_evidence(const struct build_reference *reference) {
  uint32_t rich = 0;
  for (size_t i = 0; i < reference->uses.count; i++) {
    struct offset_use use = reference->uses.items[i];
    rich += offsets_verdict(use, use, use.offsets) != OFFSETS_TOO_FEW;
  }
  return can_tell(rich);
}

/* Tries the references from `*next` on. True if one agrees. */
static bool find_reference(struct offset_builds *self, unsigned thread, struct host *host,
                           const struct record_sum *sum, unsigned *next) {
  for (; *next < self->reference_count; ++*next) {
    struct build_evidence evidence =
        build_check(&self->checkers[thread][*next], &self->references[*next], sum);
    if (builds_differ(evidence)) {
      host->differs_from |= 1U << *next;
    } else if (can_tell(evidence.compared)) {
      host->reference = *next;
      return true;
    }
  }
  return false;
}

static void wait_for_earlier(struct offset_builds *self, size_t position) {
  pthread_mutex_lock(&self->lock);
  while (self->settled < position)
    pthread_cond_wait(&self->progressed, &self->lock);
  pthread_mutex_unlock(&self->lock);
}

static void compare(struct offset_builds *self, size_t position, unsigned thread, struct host *host,
                    const struct record_sum *sum) {
  unsigned next = 0;
  if (find_reference(self, thread, host, sum, &next))
    return;
  struct build_reference own = {0};
  build_reference_take(&own, sum);
  if (build_reference_is_useful(&own)) {
    wait_for_earlier(self, position);
    if (!find_reference(self, thread, host, sum, &next) && next < MOST_REFERENCES &&
        has_evidence(&own)) {
      self->references[next] = own;
      self->differs_from[next] = host->differs_from;
      for (unsigned other = 0; other < next; other++)
        self->differs_from[other] |= (host->differs_from >> other & 1) << next;
      host->reference = self->reference_count++;
      return;
    }
  }
  build_reference_free(&own);
}

void offset_builds_observe(struct offset_builds *self, size_t position, unsigned thread,
                           struct host *host, const struct record_sum *sum) {
  host->reference = NO_GROUP;
  if (sum)
    compare(self, position, thread, host, sum);
  pthread_mutex_lock(&self->lock);
  self->observed[position] = true;
  while (self->observed[self->settled])
    self->settled++;
  pthread_cond_broadcast(&self->progressed);
  pthread_mutex_unlock(&self->lock);
}

/* `builds` holds a set of references for each, and ends with an empty one. */
static uint32_t first_fit(const uint32_t *builds, uint32_t differs_from) {
  uint32_t label = 0;
  while (builds[label] & differs_from)
    label++;
  return label;
}

/* Without evidence to the contrary a host is of the largest build, as in a merge. */
void offset_builds_assign(const struct offset_builds *self, const host_list *hosts) {
  group_list followers = hosts_rank(hosts, offsetof(struct host, reference));
  uint32_t builds[MOST_REFERENCES + 1] = {0}, labels[MOST_REFERENCES] = {0};
  for (size_t rank = 0; rank < followers.count; rank++) {
    uint32_t reference = followers.items[rank].label;
    labels[rank] = first_fit(builds, self->differs_from[reference]);
    builds[labels[rank]] |= 1U << reference;
  }
  for (size_t i = 0; i < hosts->count; i++) {
    struct host *host = hosts->items[i];
    host->build = host->reference == NO_GROUP ? first_fit(builds, host->differs_from)
                                              : labels[host->reference];
  }
  free(followers.items);
}

void offset_builds_free(struct offset_builds *self) {
  for (unsigned i = 0; i < self->reference_count; i++) {
    for (unsigned thread = 0; thread < self->threads; thread++)
      build_checker_free(&self->checkers[thread][i]);
    build_reference_free(&self->references[i]);
  }
  pthread_mutex_destroy(&self->lock);
  pthread_cond_destroy(&self->progressed);
  free(self->checkers);
  free(self->observed);
  free(self);
}
