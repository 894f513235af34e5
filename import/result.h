/* Makes the profile out of the counts, and the summary of the samples. */
#ifndef IMPORT_RESULT_H
#define IMPORT_RESULT_H
#include "base/text.h"
#include "import/counts.h"
#include "import/settings.h"

/* Empties `counts`, which must still be freed, and adds the lines to `summary`. Fails
 * if no sample is of use, if samples do not add up, or if the format cannot be right for the
 * binary. */
struct profile *result_build(struct counts *counts, const struct import_settings *settings,
                             string_list *warnings, string_list *summary, struct error *err);
#endif
