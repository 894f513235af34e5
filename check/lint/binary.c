#include "check/lint/binary.h"

#include "locate/file_fit.h"
#include "report/figures.h"

static void list_functions(struct binary_report *result, const struct file_fit *fit, size_t most) {
  const struct profile_fit *functions = &fit->functions;
  for (size_t i = 0; i < functions->misfits.count; i++) {
    const struct misfit *misfit = &functions->misfits.items[i];
    if (misfit->fit != FIT_UNDECODED && result->function_count++ < most)
      *ARRAY_PUSH(result->functions) = (struct stale_function){
          copy_string(fit->profile->functions[misfit->function].name), copy_string(misfit->reason),
          (double)misfit->weight / (double)functions->weight, misfit->fit == FIT_MISSING};
  }
}

static void add_finding(struct report *report, const char *code, enum severity severity,
                        const char *message) {
  report_add(report, (struct finding){code, severity}, "%s", message);
  report->counts[severity]++;
}

static void find_two_names(struct report *report, const struct file_fit *fit) {
  const struct profile *profile = fit->profile;
  struct locator locator;
  locator_init(&locator, profile, fit->binary);
  const char **names = allocate(fit->binary->functions.count, sizeof *names);
  for (uint32_t f = 0; f < profile->function_count; f++) {
    uint32_t own = locator.functions[f];
    if (own == NO_FUNCTION || profile->functions[f].weight == 0)
      continue;
    if (names[own]) {
      struct error found;
      error_set(&found,
                "'%.200s' and '%.200s' are one function, and BOLT keeps the counts of only one "
                "name; boltprof-merge --binary adds them up",
                names[own], profile->functions[f].name);
      add_finding(report, "two-names", SEVERITY_WARNING, found.message);
      break;
    }
    names[own] = profile->functions[f].name;
  }
  free(names);
  locator_free(&locator);
}

static void describe(struct report *report, const struct binary_check *check,
                     const struct file_fit *fit) {
  const struct binary *binary = check->binary;
  const char *build_id = fit->profile->header.build_id;
  struct binary_report *result = report->binary = allocate(1, sizeof *result);
  *result = (struct binary_report){
      .binary = binary,
      .build_id = report->format == FORMAT_YAML && build_id_is_known(build_id)
                      ? copy_string(build_id)
                      : NULL,
      .stale_share = fit->stale_share,
      .missing_share = fit->missing_share,
      .undecoded_share = (double)fit->functions.undecoded / (double)MAX(fit->functions.weight, 1),
      .mismatch_share = fit->mismatch_share,
      .bolt_stale_share =
          (double)fit->functions.simple_stale / (double)MAX(fit->functions.simple, 1),
      .exceeds_limit = file_fit_exceeds(fit, check->max_stale)};
  list_functions(result, fit, check->most_listed);
  find_two_names(report, fit);
  struct error found;
  if (fit->has_other_build_id) {
    error_set(&found, "its build-id is %.100s, but that of %s is %s", build_id, binary->path,
              binary->build_id);
    add_finding(report, "other-build-id", SEVERITY_WARNING, found.message);
  }
  if (result->exceeds_limit) {
    error_set(&found, "%s of the weight is stale or missing on %s, and --max-stale allows %g%%",
              figure_share(file_fit_misfit_share(fit)).text, binary->path, check->max_stale);
    add_finding(report, "stale", SEVERITY_ERROR, found.message);
  }
}

void lint_on_binary(const struct binary_check *check, const struct file_view *file,
                    struct report *report) {
  struct error err;
  struct file_fit fit = {0};
  struct profile *profile = file_view_profile(file, &err);
  if (profile && file_fit(profile, check->binary, check->threads, &fit, &err))
    describe(report, check, &fit);
  else
    add_finding(report, "stale", SEVERITY_ERROR, err.message);
  file_fit_free(&fit);
  profile_free(profile);
}
