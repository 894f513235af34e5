#include "merge/references.h"

/* A fleet of sparse files confirms none, and must not go on in single file. */
enum { MOST_OFFERS = 32 };

static void offer(struct references *self, const struct loader *loader) {
  struct build_reference *reference = &self->list[self->count];
  build_reference_take(reference, loader->file.records);
  self->names[self->count] = loader->header.source;
  self->count += build_reference_is_useful(reference);
  self->settled = self->count == MOST_REFERENCES || ++self->offered == MOST_OFFERS;
}

bool references_check(struct references *references, struct reference_checkers *checkers,
                      const struct loader *loader, struct error *err) {
  bool comparable = loader->header.format == FORMAT_FDATA && !loader->header.samples;
  bool confirmed = false;
  for (unsigned i = 0; comparable && !confirmed && i < references->count; i++) {
    struct build_evidence evidence =
        build_check(&checkers->list[i], &references->list[i], loader->file.records);
    if (builds_differ(evidence))
      return error_set(err,
                       "%s and %s appear to be from different builds: %u of %u hot functions "
                       "branch from other offsets, and BOLT would discard their counts; merge each "
                       "build apart, convert to YAML and use --onto, or pass --allow-mixed-builds",
                       references->names[i], loader->header.source, evidence.disagreeing,
                       evidence.compared);
    confirmed = build_evidence_suffices(evidence);
  }
  if (references->settled)
    return true;
  if (comparable && !confirmed)
    offer(references, loader);
  else
    references->settled = true;
  return true;
}

void references_free(struct references *references) {
  for (unsigned i = 0; i < MOST_REFERENCES; i++)
    build_reference_free(&references->list[i]);
}

void reference_checkers_free(struct reference_checkers *checkers) {
  for (unsigned i = 0; i < MOST_REFERENCES; i++)
    build_checker_free(&checkers->list[i]);
}
