/* The files that the other fdata inputs are compared with, to notice a second build.
 *
 * The first is the largest. It may be too sparse to judge by, or of other functions, so a file that
 * none can judge becomes one too, until one is confirmed. */
#ifndef MERGE_REFERENCES_H
#define MERGE_REFERENCES_H
#include "builds/build_check.h"
#include "format/load.h"

enum { MOST_REFERENCES = 4 };

/* Zero is empty. */
struct references {
  struct build_reference list[MOST_REFERENCES];
  const char *names[MOST_REFERENCES];
  unsigned count, offered;
  bool settled; /* No more will be taken, so threads may now check at once. */
};

/* One thread's. Zero is new. */
struct reference_checkers {
  struct build_checker list[MOST_REFERENCES];
};

/* Fails if the file that `loader` has just read is of another build than a reference. Until the
 * references are settled this may change them, so files must come one at a time, largest first. */
bool references_check(struct references *references, struct reference_checkers *checkers,
                      const struct loader *loader, struct error *err);
void references_free(struct references *references);
void reference_checkers_free(struct reference_checkers *checkers);
#endif
