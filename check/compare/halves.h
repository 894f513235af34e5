/* Whether a fleet has enough hosts: if two halves of it give the same profile, more would change
 * little. */
#ifndef CHECK_COMPARE_HALVES_H
#define CHECK_COMPARE_HALVES_H
#include "check/compare/host.h"
#include "format/load.h"

struct halves;

struct halves *halves_new(unsigned threads);
void halves_free(struct halves *halves);

/* Adds the file that the thread's loader has just read, for a host that has its sketch. */
void halves_add(struct halves *halves, unsigned thread, const struct file_view *file,
                struct host *host);
/* Once: the edge overlap of two halves of the largest build, from 0 to 1. NaN if it has only one
 * host. Reads a few files again, with the threads' loaders. */
double halves_overlap(struct halves *halves, struct loader *loaders, struct host *hosts,
                      size_t count);
#endif
