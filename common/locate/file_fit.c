#include "locate/file_fit.h"

#include "binary/elf.h"
#include "locate/symbolize.h"

struct binary *file_fit_open_binary(const char *path, struct error *err) {
  struct binary *binary = binary_open_code(path, err);
  if (!binary || !binary->rewritten)
    return binary;
  binary_close(binary);
  error_at(err, path, 0,
           "BOLT wrote this binary, but profiles describe its input; give the original, after "
           "boltprof-import has turned any pre-aggregated text of this one into fdata");
  return NULL;
}

static double share(uint64_t part, uint64_t whole) {
  return whole ? (double)part / (double)whole : 0;
}

bool file_fit(const struct profile *profile, const struct binary *binary, unsigned threads,
              struct file_fit *fit, struct error *err) {
  *fit = (struct file_fit){binary, profile};
  fit->has_same_build_id = build_ids_agree(profile->header.build_id, binary->build_id);
  fit->has_other_build_id = build_ids_conflict(profile->header.build_id, binary->build_id);
  struct symbolize_report report = {0};
  if (header_location(&profile->header) == LOCATION_ADDRESS) {
    fit->converted = symbolize(profile, binary, (struct symbolize_options){threads}, &report, err);
    if (!(fit->profile = fit->converted))
      return false;
    fit->mismatch_share = share(report.mismatches, report.fall_throughs);
  }
  profile_fit(fit->profile, binary, threads, &fit->functions);
  fit->stale_share = MAX(share(fit->functions.stale, fit->functions.weight), fit->mismatch_share);
  /* Some addresses outside the functions are normal: they are those of libraries. */
  fit->missing_share = report.outside > 0 && report.inside == 0
                           ? 1
                           : share(fit->functions.missing, fit->functions.weight);
  return true;
}

double file_fit_misfit_share(const struct file_fit *fit) {
  return MIN(fit->stale_share + fit->missing_share, 1);
}

bool file_fit_exceeds(const struct file_fit *fit, double percent) {
  static const double rounding = 1e-12; /* So that exactly the limit passes. */
  return 100 * file_fit_misfit_share(fit) > percent * (1 + rounding);
}

void file_fit_free(struct file_fit *fit) {
  profile_fit_free(&fit->functions);
  profile_free(fit->converted);
  *fit = (struct file_fit){0};
}
