#include "format/load.h"

#include "base/threads.h"
#include "format/dump/dump.h"
#include "format/fdata/fdata.h"
#include "format/preaggregated/preaggregated.h"
#include "format/yaml/yaml.h"

#include <inttypes.h>

static const struct reader_type *const reader_types[FORMAT_COUNT] = {
    [FORMAT_FDATA] = &fdata_reader,
    [FORMAT_YAML] = &yaml_reader,
    [FORMAT_PREAGGREGATED] = &preaggregated_reader,
    [FORMAT_DUMP] = &dump_reader,
};

/* Consumes nothing. What is no known format goes to the fdata reader, which says what is wrong. */
static bool detect_format(struct input *in, enum profile_format *format, struct error *err) {
  struct line line;
  bool is_log;
  if (!dump_detect(in, &is_log, err) || !input_peek_content(in, &line, err))
    return false;
  if (!line.text)
    *format = FORMAT_EMPTY;
  else if (is_log)
    *format = FORMAT_DUMP;
  else if (preaggregated_detect(line))
    *format = FORMAT_PREAGGREGATED;
  else if (yaml_detect(line) && !line_starts_with(line, "no_lbr")) /* An event ends in a colon. */
    *format = FORMAT_YAML;
  else
    *format = FORMAT_FDATA;
  return true;
}

struct loader *loaders_new(unsigned count, const struct reader_options *options) {
  struct loader *loaders = allocate(count, sizeof *loaders);
  for (enum profile_format format = 0; format < FORMAT_COUNT; format++)
    for (unsigned i = 0; i < count && reader_types[format]; i++)
      loaders[i].readers[format] =
          reader_types[format]->create(loaders[0].readers[format], options);
  for (unsigned i = 0; i < count; i++) {
    loaders[i].options = options;
    loaders[i].threads = options->threads / count;
  }
  return loaders;
}

void loaders_free(struct loader *loaders, unsigned count) {
  while (count-- > 0) {
    struct loader *loader = &loaders[count];
    for (enum profile_format format = 0; format < FORMAT_COUNT; format++)
      if (reader_types[format])
        reader_types[format]->destroy(loader->readers[format]);
    input_free(&loader->in);
    lint_log_free(&loader->log);
    header_free(&loader->header);
  }
  free(loaders);
}

struct sharing {
  const struct reader_type *type;
  struct input *inputs;
  struct file_part *parts;
};

static void read_part(void *context, size_t number, unsigned thread) {
  (void)thread;
  const struct sharing *self = context;
  struct file_part *part = &self->parts[number];
  struct input in = self->inputs[number]; /* A copy, so that threads share no cache line. */
  struct error ignored;
  lint_log_start(&part->log, in.name);
  part->ok = input_fill(&in, &ignored) &&
             self->type->read(part->reader, &in, &part->header, &part->log, &ignored);
  part->lines = in.line;
  input_free(&in);
}

/* Tries to read the file on several threads. If that fails, nothing has been consumed, and reading
 * it whole will give the right message. Those who lint need every line in order. */
static bool read_in_parts(struct loader *loader, const struct reader_type *type) {
  const struct input *in = &loader->in;
  struct line preamble = {in->cursor, (size_t)(in->limit - in->cursor)};
  if (loader->threads < 2 || loader->log.on_fault || loader->log.on_quirk || !type->cut ||
      !type->preamble(&preamble))
    return false;
  struct input *inputs = allocate(loader->threads, sizeof *inputs);
  unsigned count = input_split(in, preamble, type->cut, inputs, loader->threads);
  struct file_part *parts = allocate(count, sizeof *parts);
  void *own = loader->readers[loader->format];
  for (unsigned i = 0; i < count; i++)
    parts[i].reader = i == 0 ? own : type->create(own, loader->options);
  threads_run(count, count, read_part, &(struct sharing){type, inputs, parts});
  bool ok = count > 0;
  for (unsigned i = 0; i < count; i++)
    ok &= parts[i].ok;
  uint64_t preamble_lines = 0;
  for (size_t i = 0; i < preamble.length; i++)
    preamble_lines += preamble.text[i] == '\n';
  ok = ok && type->gather(parts, count, preamble_lines, &loader->header);
  for (unsigned i = 0; i < count; i++) {
    if (i > 0)
      type->destroy(parts[i].reader);
    header_free(&parts[i].header);
    lint_log_free(&parts[i].log);
  }
  free(parts);
  free(inputs);
  if (!ok)
    header_free(&loader->header);
  return ok;
}

bool loader_read(struct loader *loader, const char *path, struct error *err) {
  struct input *in = &loader->in;
  header_free(&loader->header);
  lint_log_start(&loader->log, path ? input_name(path) : in->name);
  loader->format = FORMAT_EMPTY;
  bool ok = (!path || input_open(in, path, err)) && detect_format(in, &loader->format, err);
  if (ok && loader->format != FORMAT_EMPTY && !read_in_parts(loader, reader_types[loader->format]))
    ok = reader_types[loader->format]->read(loader->readers[loader->format], in, &loader->header,
                                            &loader->log, err);
  input_close(in);
  const struct reader_type *type = reader_types[loader->header.format];
  loader->file = (struct file_view){&loader->header};
  if (ok && type && type->view)
    type->view(loader->readers[loader->format], &loader->file);
  return ok;
}

void loader_warn(const struct loader *loader, string_list *warnings) {
  static const struct {
    enum quirk quirk;
    const char *text;
  } notes[] = {
      {QUIRK_NO_END_MARKER, "the closing '...' is missing, so the file may be cut off"},
      {QUIRK_PROBES_WITHOUT_TABLE, "the pseudo probes lack their table, pseudo_probe_desc, and are "
                                   "left out; the counts are kept"},
  };
  for (size_t i = 0; i < COUNT_OF(notes); i++) {
    uint64_t line = loader->log.quirk_lines[notes[i].quirk];
    if (line)
      strings_add_format(warnings, "%s:%" PRIu64 ": warning: %s", loader->log.file, line,
                         notes[i].text);
  }
}

bool loader_commit(struct loader *loader, struct weight weight, struct error *err) {
  const struct reader_type *type = reader_types[loader->header.format];
  return !type || !type->commit || type->commit(loader->readers[loader->format], weight, err);
}

bool loader_commit_to(struct loader *loader, struct block_sum *sum, struct weight weight,
                      struct error *err) {
  return block_sum_add(sum, yaml_reader_file(loader->readers[FORMAT_YAML]), weight, err);
}

void loader_warn_of_result(const struct profile *profile, bool saturated, string_list *warnings) {
  if (saturated)
    strings_add(warnings, "warning: some counts stopped at 2^63-1, the largest that BOLT reads");
  const struct header *header = &profile->header;
  if (header->format == FORMAT_YAML && header->samples && header_count_events(header) > 1)
    strings_add_format(warnings,
                       "%s: warning: its samples are of several events, a list that llvm-bolt "
                       "rejects; only '%s' is named",
                       header->events_source, header->events.items[0]);
  if (profile->header.mixes_build_ids)
    strings_add_format(warnings, "warning: the inputs have different build-ids; %s is kept",
                       profile->header.build_id);
}

struct profile *loaders_finish(struct loader *loaders, unsigned count, struct header *header,
                               string_list *warnings) {
  struct profile *profile = profile_new();
  profile->header = *header;
  *header = (struct header){0};
  enum profile_format format = profile->header.format;
  const struct reader_type *type = reader_types[format];
  if (!type)
    return profile;
  for (unsigned i = 1; i < count && type->join; i++)
    type->join(loaders[0].readers[format], loaders[i].readers[format]);
  bool saturated = false;
  type->finish(loaders[0].readers[format], profile, &saturated, warnings);
  loader_warn_of_result(profile, saturated, warnings);
  return profile;
}

static struct profile *load_one(struct loader *loader, const char *path, string_list *warnings,
                                struct error *err) {
  struct profile *profile = NULL;
  if (loader_read(loader, path, err) && loader_commit(loader, WEIGHT_ONE, err)) {
    loader_warn(loader, warnings);
    profile = loaders_finish(loader, 1, &loader->header, warnings);
  }
  loaders_free(loader, 1);
  return profile;
}

struct profile *profile_load(const char *path, const struct reader_options *options,
                             string_list *warnings, struct error *err) {
  return load_one(loaders_new(1, options), path, warnings, err);
}

struct profile *profile_load_input(struct input *in, string_list *warnings, struct error *err) {
  static const struct reader_options defaults;
  struct loader *loader = loaders_new(1, &defaults);
  loader->in = *in;
  *in = (struct input){0};
  return load_one(loader, NULL, warnings, err);
}
