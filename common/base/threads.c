#include "base/threads.h"

#include "base/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MOST_THREADS = 256, STACK_SIZE = 1 << 20 };

struct crew {
  void (*work)(void *, size_t, unsigned);
  void *context;
  size_t jobs;
  atomic_size_t next_job;
  atomic_uint next_thread;
  cpu_set_t usable;
};

unsigned threads_for(unsigned wanted, size_t jobs) {
  cpu_set_t usable;
  if (wanted == 0 && sched_getaffinity(0, sizeof usable, &usable) == 0)
    wanted = (unsigned)CPU_COUNT(&usable);
  size_t threads = MIN(MIN(wanted, jobs), MOST_THREADS);
  return threads ? (unsigned)threads : 1;
}

static void take_jobs(struct crew *crew, unsigned thread) {
  for (size_t job; (job = atomic_fetch_add(&crew->next_job, 1)) < crew->jobs;)
    crew->work(crew->context, job, thread);
}

static void *helper_main(void *argument) {
  struct crew *crew = argument;
  sched_setaffinity(0, sizeof crew->usable, &crew->usable);
  take_jobs(crew, atomic_fetch_add(&crew->next_thread, 1));
  return NULL;
}

void threads_run(unsigned threads, size_t jobs, void (*work)(void *, size_t, unsigned),
                 void *context) {
  struct crew crew = {work, context, jobs, 0, 1};
  pthread_t helpers[MOST_THREADS];
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, STACK_SIZE);
  /* Linux often queues a new thread behind its busy parent for milliseconds, which is as long as
   * some jobs take. So helpers start on any other core, and then lift that limit. */
  if (threads > 1 && sched_getaffinity(0, sizeof crew.usable, &crew.usable) == 0) {
    cpu_set_t others = crew.usable;
    CPU_CLR(sched_getcpu(), &others);
    if (CPU_COUNT(&others) > 0)
      pthread_attr_setaffinity_np(&attributes, sizeof others, &others);
  }
  unsigned started = 0;
  while (started + 1 < MIN(threads, MOST_THREADS) &&
         pthread_create(&helpers[started], &attributes, helper_main, &crew) == 0)
    started++;
  pthread_attr_destroy(&attributes);
  take_jobs(&crew, 0);
  while (started > 0)
    pthread_join(helpers[--started], NULL);
}

struct ranges {
  void (*work)(void *, size_t, size_t);
  void *context;
  size_t count, length;
};

static void take_range(void *context, size_t job, unsigned thread) {
  (void)thread;
  const struct ranges *self = context;
  self->work(self->context, job * self->length, MIN((job + 1) * self->length, self->count));
}

void threads_share(unsigned threads, size_t count, size_t least,
                   void (*work)(void *, size_t, size_t), void *context) {
  size_t jobs = (count + least - 1) / least;
  threads_run((unsigned)MIN(threads, jobs / 4), jobs, take_range,
              &(struct ranges){work, context, count, least});
}
