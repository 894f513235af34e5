/* What the command line asked for. */
#ifndef DIFF_SETTINGS_H
#define DIFF_SETTINGS_H
#include "match/match.h"
#include "report/filter.h"

enum report_format { REPORT_TEXT, REPORT_MARKDOWN, REPORT_JSON, REPORT_HTML };
enum weight_kind { WEIGHT_BRANCHES, WEIGHT_INSTRUCTIONS };

/* In `top`: each list has the length that lets the report fit a screen. */
#define TOP_DEFAULT UINT32_MAX

struct side_settings {
  const char *path;
  const char *title;         /* What reports call the file. */
  const char *pass, *binary; /* NULL if not given. */
};

struct settings {
  struct side_settings sides[SIDES];
  const char *output;
  enum report_format format;
  enum weight_kind weight;
  struct filter filter;
  unsigned top, threads;
  double min_overlap, min_coverage; /* In percent; negative if not given. */
  bool unified, no_demangle, git;
};
#endif
