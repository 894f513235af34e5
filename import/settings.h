/* What the user asked of an import. Zero is the default for all but the binary. */
#ifndef IMPORT_SETTINGS_H
#define IMPORT_SETTINGS_H
#include "binary/elf.h"

enum import_format { IMPORT_AUTO, IMPORT_FDATA, IMPORT_PREAGGREGATED };

struct import_settings {
  const struct binary *binary;
  const char *real_path; /* Where its path leads: perf names the file behind a link. */
  const char *mapped_as; /* The binary's name or whole path on the recording host. */
  const char *event;     /* Samples of other events are dropped. */
  bool ignore_build_id;
  enum import_format format;
  unsigned release; /* The BOLT that will read the output; 0 for any. */
};
#endif
