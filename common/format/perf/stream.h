/* What perf recorded, as one stream of records: build-ids, mappings, tasks and samples.
 *
 * A reader hands each record to a consumer, which so need not know the file's syntax. Records are
 * valid only during the call. Threads may read separate files at once. */
#ifndef FORMAT_PERF_STREAM_H
#define FORMAT_PERF_STREAM_H
#include "io/words.h"

#define PERF_UNKNOWN UINT64_MAX    /* A time or an offset that the recording lacks. */
#define PERF_NO_PROCESS UINT32_MAX /* The kernel's mappings have this id. */
#define PERF_KERNEL_START 0xFFFF800000000000U

enum { PERF_MOST_EVENTS = 64 };

/* As it lies in perf.data. */
struct __attribute__((packed, may_alias)) perf_branch {
  uint64_t from, to, flags;
};

/* The lowest flags. A branch was mispredicted if it has the first without the second. */
enum { PERF_MISPREDICTED = 1, PERF_PREDICTED = 2 };

/* What perf says of an address. Each part may be missing. */
struct perf_location {
  struct line symbol, file;
  uint64_t offset; /* From the symbol's start. */
  bool inlined;    /* The symbol is that of an inlined function, and perf names no file. */
};

struct perf_sample {
  uint64_t line;          /* 0 in perf.data, like that of a record. */
  uint32_t id;            /* Of a process; in perf's default layout, of a thread. */
  uint32_t event;         /* Below PERF_MOST_EVENTS; one number for each name in the recording. */
  const char *event_name; /* With perf's final colon; empty if the layout has none. */
  bool has_ip, has_data;
  bool is_frame;    /* `ip` is from a call chain, where some versions of perf put a file offset. */
  bool only_memory; /* The sample was given before, without `data`. */
  uint64_t ip, data;
  struct perf_location location;      /* Of `ip`. */
  const struct perf_branch *branches; /* Newest first. */
  size_t branch_count;
  bool lacks_branches; /* Only some kinds were recorded, such as calls. */
  /* Why the fields could not be read, or NULL. That is no fault in an event that nobody wants. */
  const char *problem;
};

struct perf_record {
  enum {
    PERF_OTHER,
    PERF_BUILD_ID, /* Of `path`. */
    PERF_MAPPING,
    PERF_THREAD,
    PERF_FORK,
    PERF_EXEC,
    PERF_LOST,          /* `count` records did not fit into perf's buffers. */
    PERF_DECODER_ERROR, /* perf could not follow a part of a hardware trace. */
    PERF_END,           /* Of one recording. A file may hold several. */
  } kind;
  uint64_t line, time;
  bool unordered; /* Nothing tells which samples came before it. */
  uint32_t process, thread, parent;
  uint64_t start, length, offset, count;
  bool executable;
  struct line path, build_id; /* In hex; a mapping may have none. */
};

/* The errors of the first two are whole messages. */
struct perf_consumer {
  bool (*record)(void *context, const struct perf_record *record, struct error *err);
  bool (*sample)(void *context, const struct perf_sample *sample, struct error *err);
  /* True if no later fork can change what the samples of this process mean. */
  bool (*knows)(void *context, uint32_t id);
  void *context;
};

/* Reads `in`, which was opened with `raw_samples`: perf.data, the text of `perf script` and `perf
 * buildid-list`, or PERFTEXT. On failure `err` has "FILE:LINE: reason". */
bool perf_read(struct input *in, const struct perf_consumer *consumer, struct error *err);
#endif
