/* How well one file, of any format, fits a binary. */
#ifndef LOCATE_FILE_FIT_H
#define LOCATE_FILE_FIT_H
#include "locate/fit.h"

struct file_fit {
  const struct binary *binary;
  const struct profile *profile; /* The one given, or the fdata made from its addresses. */
  struct profile *converted;     /* Private. */
  struct profile_fit functions;
  double stale_share, missing_share; /* Of the weight. */
  /* Pre-aggregated text: the share of its fall-throughs that the code does not allow. They give no
   * records, so `stale_share` is raised to this. */
  double mismatch_share;
  bool has_same_build_id, has_other_build_id;
};

/* As binary_open_code(), but also refuses a binary that BOLT wrote: no profile has its offsets. */
struct binary *file_fit_open_binary(const char *path, struct error *err);

/* `profile` and `binary` must outlive the fit, which is to be freed even if this fails. */
bool file_fit(const struct profile *profile, const struct binary *binary, unsigned threads,
              struct file_fit *fit, struct error *err);
/* The share of the weight that is stale or missing. */
double file_fit_misfit_share(const struct file_fit *fit);
/* True if more than `percent` of the weight is stale or missing. */
bool file_fit_exceeds(const struct file_fit *fit, double percent);
void file_fit_free(struct file_fit *fit);
#endif
