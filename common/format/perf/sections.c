/* Reads a file of perf's text: plain `perf script` output, or PERFTEXT, whose first line gives the
 * length of each section that follows:
 *
 *   PERFTEXT;BUILDIDS=33;MMAP=6e;MAIN=1f4;TASK=0;MEM=0;
 *
 * Lines that need a later section wait in a temporary file. */
#include "format/perf/data.h"
#include "format/perf/spool.h"
#include "format/perf/text.h"

#include <inttypes.h>
#include <sys/stat.h>

enum { SECTION_KINDS = PART_PLAIN_TEXT };

static const char magic[] = "PERFTEXT";
static const char *const section_names[SECTION_KINDS] = {"BUILDIDS", "MMAP", "TASK", "MAIN", "MEM"};

struct sections {
  enum part order[SECTION_KINDS];
  size_t count;
  uint64_t lengths[SECTION_KINDS];
  unsigned line_end; /* How many bytes the lengths count for each. */
  unsigned pending;  /* One bit for each that has bytes, until all its lines are handed on. */
  struct spool spools[SECTION_KINDS];
};

static bool read_plain_text(struct input *in, struct perf_text *reader, struct error *err) {
  size_t gap = 0;
  for (struct line text; input_next_line(in, &text, err);) {
    if (!text.text)
      return true;
    if (!perf_has_content(text)) {
      if ((gap += text.length + 1) > INPUT_LONGEST_GAP)
        return input_refuse_gap(in, err);
      continue;
    }
    gap = 0;
    if (in->lacked_final_newline && in->cursor == in->limit)
      return error_at(err, in->name, in->line,
                      "the last line has no newline, so the file may be cut off");
    uint64_t room = UINT64_MAX;
    if (!perf_text_line(reader, PART_PLAIN_TEXT, text, in->line, err) ||
        !perf_text_alike(reader, in, false, &room, err))
      return false;
  }
  return false;
}

/* "NAME=LENGTH" */
static bool parse_item(struct line item, struct sections *sections, unsigned *named,
                       struct error *err) {
  struct line name, length;
  if (!line_split(item, '=', &name, &length))
    return error_set(err, "expected SECTION=LENGTH in the header, found '%.*s'", QUOTED(item));
  enum part part = 0;
  while (part < PART_PLAIN_TEXT && !word_is(line_trim(name), section_names[part]))
    part++;
  if (part == PART_PLAIN_TEXT)
    return error_set(err, "the header names the unknown section '%.*s'", QUOTED(name));
  if (*named & 1U << part)
    return error_set(err, "the header names the section %s twice", section_names[part]);
  if (!word_hex(line_trim(length), &sections->lengths[part]))
    return error_set(err, "expected the length of %s in hex, found '%.*s'", section_names[part],
                     QUOTED(length));
  *named |= 1U << part;
  sections->pending |= (unsigned)(sections->lengths[part] > 0) << part;
  sections->order[sections->count++] = part;
  return true;
}

static bool parse_header(struct line text, struct sections *sections, struct error *err) {
  struct line item, rest;
  if (!line_split(text, ';', &item, &rest) || !word_is(line_trim(item), magic))
    return error_set(err, "expected '%s;', found '%.*s'", magic, QUOTED(text));
  unsigned named = 0;
  while (rest.length > 0) {
    if (!line_split(rest, ';', &item, &rest)) {
      item = rest;
      rest.length = 0;
    }
    if (!parse_item(item, sections, &named, err))
      return false;
  }
  bool has_mappings = named & 1U << PART_MAPPINGS;
  return (has_mappings && named & 1U << PART_SAMPLES) ||
         error_set(err, "the header lacks the section %s",
                   section_names[has_mappings ? PART_SAMPLES : PART_MAPPINGS]);
}

/* Lengths that were taken after the line ends became "\r\n" add up to the size of the file. */
static unsigned line_end_size(const struct input *in, const struct sections *sections,
                              struct line header) {
  uint64_t size = input_untrimmed(in, header).length + (in->first_carriage_return == 1 ? 2 : 1);
  for (size_t i = 0; i < SECTION_KINDS; i++)
    size += sections->lengths[i];
  struct stat status;
  bool counted =
      in->first_carriage_return && stat(in->name, &status) == 0 && (uint64_t)status.st_size == size;
  return counted ? 2 : 1;
}

/* The usual order has the tasks after the samples. They only add processes, so the samples of those
 * already known need not wait for them. */
static bool must_wait(const struct sections *sections, const struct perf_text *reader,
                      enum part part, struct line text) {
  unsigned needed = sections->pending & ((1U << MIN(part, PART_SAMPLES)) - 1);
  struct perf_head head;
  if (needed != 1U << PART_TASKS)
    return needed != 0;
  return perf_parse_head(line_trim(text), &head) &&
         !reader->consumer->knows(reader->consumer->context, head.id);
}

static bool read_section(struct input *in, struct sections *sections, enum part part,
                         struct perf_text *reader, struct error *err) {
  struct spool *spool = &sections->spools[part];
  bool waits = false;
  for (uint64_t left = sections->lengths[part]; left > 0;) {
    struct line text;
    if (!input_next_line(in, &text, err))
      return false;
    if (!text.text)
      return error_at(err, in->name, in->line,
                      "the file ends %" PRIu64 " bytes before the section %s does; it is cut off, "
                      "or the header's section lengths are wrong",
                      left, section_names[part]);
    if (text.length + sections->line_end > left)
      return error_at(
          err, in->name, in->line,
          "the section %s ends inside this line; the header's section lengths are wrong",
          section_names[part]);
    left -= text.length + sections->line_end;
    if (!perf_has_content(text))
      continue;
    if (!perf_continues_sample(text))
      waits = must_wait(sections, reader, part, text);
    if (waits && !spool_put(spool, text, in->line, err))
      return error_locate(err, in->name, in->line);
    if (!waits && !perf_text_line(reader, part, text, in->line, err))
      return false;
    if (!waits && part == PART_SAMPLES && sections->line_end == 1 &&
        !perf_text_alike(reader, in, sections->pending & 1U << PART_TASKS, &left, err))
      return false;
  }
  if (spool->count == 0)
    sections->pending &= ~(1U << part);
  return true;
}

static bool read_spool(struct spool *spool, enum part part, struct perf_text *reader,
                       struct error *err) {
  while (spool->count > 0) {
    struct line text;
    uint64_t line;
    if (!spool_take(spool, &text, &line, err))
      return error_locate(err, reader->file, 0);
    if (!perf_text_line(reader, part, text, line, err))
      return false;
  }
  return true;
}

/* Another PERFTEXT file may follow, as after `cat`. */
static bool check_end(struct input *in, struct error *err) {
  struct line next;
  if (!input_peek_content(in, &next, err))
    return false;
  return !next.text || line_starts_with(next, magic) ||
         error_at(err, in->name, in->line + 1,
                  "text follows the last section; the header's section lengths are wrong");
}

static bool read_sections(struct input *in, struct perf_text *reader, struct error *err) {
  struct sections sections = {0};
  struct line header;
  bool ok = input_next_content(in, &header, err) &&
            (parse_header(header, &sections, err) || error_locate(err, in->name, in->line));
  if (ok)
    sections.line_end = line_end_size(in, &sections, header);
  for (size_t i = 0; ok && i < sections.count; i++)
    ok = read_section(in, &sections, sections.order[i], reader, err);
  ok = ok && check_end(in, err);
  for (enum part part = 0; part < PART_PLAIN_TEXT; part++) {
    ok = ok && read_spool(&sections.spools[part], part, reader, err);
    spool_free(&sections.spools[part]);
  }
  return ok;
}

bool perf_read(struct input *in, const struct perf_consumer *consumer, struct error *err) {
  if (in->is_perf_data)
    return perf_data_read(in, consumer, err);
  struct line next;
  bool ok = input_peek_content(in, &next, err);
  if (ok && !next.text)
    return error_at(err, in->name, 1, "the file is empty; if perf wrote it, see what perf said");
  for (bool more = ok; more; more = ok && next.text) {
    struct perf_text reader = {consumer, in->name};
    ok = (line_starts_with(next, magic) ? read_sections : read_plain_text)(in, &reader, err) &&
         perf_text_end(&reader, in->line, err) && input_peek_content(in, &next, err);
    perf_text_free(&reader);
  }
  return ok;
}
