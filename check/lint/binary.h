/* --binary: whether BOLT will use a file on a binary, and if not, in which functions and why. */
#ifndef CHECK_LINT_BINARY_H
#define CHECK_LINT_BINARY_H
#include "binary/binary.h"
#include "check/lint/report.h"
#include "sum/file_view.h"

struct binary_check {
  const struct binary *binary;
  double max_stale; /* Percent. */
  unsigned threads; /* For one file. */
  size_t most_listed;
};

/* Sets the `binary` of a closed report, and adds its findings. */
void lint_on_binary(const struct binary_check *check, const struct file_view *file,
                    struct report *report);
#endif
