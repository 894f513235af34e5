/* Compares two profiles. */
#ifndef DIFF_COMPARE_H
#define DIFF_COMPARE_H
#include "diff/compare/review.h"

/* The settings, the profiles and the binaries must outlive the review. A failure leaves nothing to
 * free. */
bool compare_profiles(struct review *review, const struct settings *settings,
                      struct profile *const profiles[SIDES], struct binaries *binaries,
                      struct error *err);
#endif
