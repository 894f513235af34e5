#include "format/reader.h"

#include "format/dump/dump.h"
#include "format/fdata/fdata.h"
#include "format/preaggregated/preaggregated.h"
#include "format/yaml/yaml.h"

const struct reader_type *reader_for(enum profile_format format) {
  static const struct reader_type *const types[FORMAT_COUNT] = {
      [FORMAT_FDATA] = &fdata_reader,
      [FORMAT_YAML] = &yaml_reader,
      [FORMAT_PREAGGREGATED] = &preaggregated_reader,
      [FORMAT_DUMP] = &dump_reader,
  };
  return types[format];
}

bool reader_detect(struct input *in, enum profile_format *format, struct error *err) {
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
