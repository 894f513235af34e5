/* Tells which files of one recording are the binary: by build-id where the recording has one, and
 * otherwise by name. Zero, with `settings` set, has seen nothing. */
#ifndef IMPORT_IDENTITY_H
#define IMPORT_IDENTITY_H
#include "base/names.h"
#include "base/text.h"
#include "format/perf/stream.h"
#include "import/settings.h"

struct identity {
  const struct import_settings *settings;
  struct names names;          /* Last parts of the paths listed with its build-id. */
  struct names listed, others; /* Paths listed with the binary's build-id, and with another. */
  struct names accepted;       /* Paths of the binary's mappings. */
  uint32_t unproven_count;     /* Of those, the ones that only their name vouches for. */
  bool has_list, refused;
  uint64_t list_line;    /* The first line of the build-id list. */
  bool proven;           /* A build-id matched. */
  uint64_t refusal_line; /* The first line that had the binary's name and was not it. */
  struct error refusal;  /* Why. */
  bool misfits;          /* A sample's symbol is not where the binary has it. */
  bool has_mapped_as;    /* A mapping had the name that the user gave. */
};

void identity_free(struct identity *identity);

void identity_list(struct identity *identity, const struct perf_record *record);
bool identity_accepts(struct identity *identity, const struct perf_record *mapping);
/* True if a mapping of `path` was accepted. */
bool identity_knows(const struct identity *identity, struct line path);
/* Holds the symbol that perf gives for a sample against the one at its ELF `address`. */
void identity_check_symbol(struct identity *identity, const struct perf_sample *sample,
                           uint64_t address, bool names_binary);
/* Keeps `reason` as the refusal, unless there is one. */
void identity_refuse(struct identity *identity, uint64_t line, const struct error *reason);

/* At the end of the recording in `file`: fails if it is not of this binary, and otherwise warns of
 * what is doubtful. `mapped` says whether a mapping was added; `line` is where one was needed, or 0
 * in perf.data. */
bool identity_conclude(const struct identity *identity, bool mapped, bool sampled, const char *file,
                       uint64_t line, string_list *warnings, struct error *err);
#endif
