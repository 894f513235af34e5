/* Gives each link of the new units its probability. */
#ifndef MERGE_CARRY_ODDS_H
#define MERGE_CARRY_ODDS_H
#include "merge/carry/estimator.h"

/* Sets the links' `probability` and `miss_rate`, and the wishes' `branch_trust`. Needs the shares.
 */
void find_odds(struct estimator *estimator);
#endif
