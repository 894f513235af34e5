/* Hands carried records to the builder, under the target's names. */
#ifndef MERGE_CARRY_OUTPUT_H
#define MERGE_CARRY_OUTPUT_H
#include "merge/carry/carrier.h"

void write_carried(struct carrier *carrier, struct carried_record record);
/* For an old record whose source is not carried; `count` replaces its own. */
void write_as_outside_call(struct carrier *carrier, const struct record *record, uint64_t count);
/* The old calls from outside the binary, and the memory records. */
void write_ownerless_records(struct carrier *carrier);

/* Holds back an estimate, times `part` / `whole`, until all of its function's are in. */
void add_estimate(struct carrier *carrier, struct carried_record record, uint64_t part,
                  uint64_t whole);
void write_estimates(struct carrier *carrier);
/* Last of all, for the functions that got calls and nothing else. */
void write_guesses(struct carrier *carrier);
#endif
