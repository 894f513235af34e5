/* Makes the profile out of a tally, and the account of its samples. */
#ifndef IMPORT_RESULT_H
#define IMPORT_RESULT_H
#include "import/settings.h"
#include "import/tally.h"

/* Empties `tally`, which must still be freed, and adds the lines of the account to `summary`. Fails
 * if no sample is of use, if samples do not add up, or if the format cannot be right for the
 * binary. */
struct profile *result_build(struct tally *tally, const struct import_settings *settings,
                             string_list *summary, struct error *err);
#endif
