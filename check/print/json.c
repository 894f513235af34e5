#include "check/print/print.h"

#include "binary/binary.h"
#include "report/json.h"

static json_object *positive(uint64_t number) {
  return number ? json_count(number) : NULL;
}

static json_object *group_number(uint32_t group) {
  return group == NO_GROUP ? NULL : json_count(group + 1);
}

static json_object *releases_json(release_set releases) {
  json_object *list = json_list();
  for (unsigned release = RELEASE_FIRST; release < RELEASE_END; release++)
    if (releases & release_bit(release))
      json_push(list, json_count(release));
  return list;
}

static json_object *findings_json(const struct report *report) {
  json_object *list = json_list();
  for (size_t i = 0; i < report->findings.count; i++) {
    const struct finding *finding = &report->findings.items[i];
    json_object *map = json_map();
    json_put(map, "line", positive(finding->line));
    json_put(map, "severity", json_text(severity_name(finding->severity)));
    json_put(map, "code", json_text(finding->code));
    json_put(map, "message", json_text(finding->message));
    json_push(list, map);
  }
  return list;
}

static json_object *verdict_json(const struct report *report, unsigned release,
                                 struct verdict verdict) {
  static const char *const outcomes[] = {"whole", "partial", "rejected"};
  json_object *map = json_map();
  json_put(map, "release", json_count(release));
  json_put(map, "verdict", json_text(outcomes[verdict.outcome]));
  if (verdict.caveat)
    json_put(map, "caveat", json_text(verdict.caveat));
  if (!verdict.obstacle)
    return map;
  json_put(map, "line", positive(verdict.obstacle->line));
  json_put(map, "reason", json_text(verdict.obstacle->message));
  struct text command = {0};
  if (verdict.is_repairable)
    report_add_repair(&command, report, release);
  json_put(map, "repair", verdict.is_repairable ? json_text(text_string(&command)) : NULL);
  text_free(&command);
  return map;
}

static void put_verdicts(json_object *map, const struct report *report, release_set reported) {
  json_object *list = json_list();
  release_set readers = 0;
  for (unsigned release = RELEASE_FIRST; release < RELEASE_END && !report->unreadable; release++) {
    struct verdict verdict = report_verdict(report, release);
    readers |= verdict.obstacle ? 0 : release_bit(release);
    if (reported & release_bit(release))
      json_push(list, verdict_json(report, release, verdict));
  }
  json_put(map, "read_by", releases_json(readers));
  json_put(map, "releases", list);
}

static json_object *binary_json(const struct binary_report *result) {
  json_object *map = json_map(), *list = json_list();
  const char *own_id = result->binary->build_id;
  json_put(map, "file", json_text(result->binary->path));
  json_put(map, "build_id", json_text(own_id));
  json_put(map, "same_build_id",
           own_id && result->build_id ? json_flag(build_ids_agree(own_id, result->build_id))
                                      : NULL);
  json_put(map, "stale_share", json_number(result->stale_share));
  json_put(map, "bolt_stale_share", json_number(result->bolt_stale_share));
  json_put(map, "missing_share", json_number(result->missing_share));
  json_put(map, "undecoded_share", json_number(result->undecoded_share));
  json_put(map, "function_count", json_count(result->function_count));
  for (size_t i = 0; i < result->functions.count; i++) {
    const struct stale_function *function = &result->functions.items[i];
    json_object *item = json_map();
    json_put(item, "name", json_text(function->name));
    json_put(item, "kind", json_text(function->is_missing ? "missing" : "stale"));
    json_put(item, "share", json_number(function->share));
    json_put(item, "reason", json_text(function->reason));
    json_push(list, item);
  }
  json_put(map, "functions", list);
  return map;
}

static json_object *file_json(const struct summary *summary, size_t position) {
  const struct report *report = &summary->reports[position];
  json_object *map = json_map();
  json_put(map, "file", json_text(input_name(report->path)));
  json_put(map, "format", json_format(report->format));
  json_put(map, "unreadable", json_text(report->unreadable));
  json_put(map, "errors", json_count(report->counts[SEVERITY_ERROR]));
  json_put(map, "warnings", json_count(report->counts[SEVERITY_WARNING]));
  json_put(map, "findings", findings_json(report));
  json_put(map, "written_by",
           report->format == FORMAT_YAML ? releases_json(report->writers) : NULL);
  put_verdicts(map, report, summary_releases(summary));
  if (summary->options.binary)
    json_put(map, "binary", report->binary ? binary_json(report->binary) : NULL);
  if (summary->fleet) {
    const struct host *host = &summary->fleet->hosts[position];
    json_put(map, "weight", positive(host->weight));
    json_put(map, "build", group_number(host->build));
    json_put(map, "workload", group_number(host->workload));
  }
  return map;
}

static json_object *groups_json(const group_list *groups) {
  json_object *list = json_list();
  for (size_t i = 0; i < groups->count; i++) {
    const struct host *first = groups->items[i].first;
    json_object *map = json_map();
    json_put(map, "hosts", json_count(groups->items[i].size));
    json_put(map, "example", json_text(input_name(first->report->path)));
    json_put(map, "build_id", json_text(first->signature->build_id));
    json_push(list, map);
  }
  return list;
}

static void write_fleet(struct json_writer *writer, const struct fleet *fleet) {
  json_member(writer, "builds", groups_json(&fleet->builds));
  json_member(writer, "workloads", groups_json(&fleet->workloads));
  json_member(writer, "settled", json_number(fleet->settled));
  json_list_begin(writer, "outliers");
  for (size_t i = 0; i < fleet->outliers.count; i++) {
    const struct outlier *outlier = &fleet->outliers.items[i];
    json_object *map = json_map();
    json_put(map, "file", json_text(input_name(outlier->host->report->path)));
    json_put(map, "kind", json_text(outlier_kind_name(outlier->kind)));
    json_put(map, "reason", json_text(outlier->reason));
    json_list_item(writer, map);
  }
  json_list_end(writer);
}

void print_json(FILE *out, const struct summary *summary) {
  struct json_writer writer = json_begin(out);
  json_member(&writer, "ok", json_flag(!summary_has_findings(summary) && !summary->unreadable));
  json_member(&writer, "errors", json_count(summary->errors));
  json_member(&writer, "warnings", json_count(summary->warnings));
  json_member(&writer, "bolt", positive(summary->options.release));
  json_member(&writer, "releases_not_run", releases_json(EVERY_RELEASE & ~releases_with(WAS_RUN)));
  if (summary->fleet)
    write_fleet(&writer, summary->fleet);
  json_list_begin(&writer, "files");
  for (size_t i = 0; i < summary->report_count; i++)
    json_list_item(&writer, file_json(summary, i));
  json_list_end(&writer);
  json_end(&writer);
}
