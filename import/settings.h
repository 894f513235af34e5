/* What the user asked of the import for one binary. Zero is the default for all but the binary. */
#ifndef IMPORT_SETTINGS_H
#define IMPORT_SETTINGS_H
#include "binary/elf.h"

enum import_format { IMPORT_AUTO, IMPORT_FDATA, IMPORT_PREAGGREGATED };

typedef ARRAY(uint32_t) pid_list;

struct import_settings {
  const struct binary *binary;
  const char *real_path;    /* Where its path leads: perf names the file behind a link. */
  const char *code_problem; /* Why its code cannot be decoded, or NULL. */
  const char *mapped_as;    /* The binary's name or whole path on the recording host. */
  const char *event;        /* Samples of other events are dropped. */
  pid_list pids;            /* So are those of other processes, unless this is empty. */
  bool ignore_build_id, ignore_branches, quiet;
  enum import_format format;
  unsigned release; /* The BOLT that will read the output; 0 for any. */
  unsigned threads; /* 0 for all usable cores. */
};
#endif
