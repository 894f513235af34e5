#include "merge/carry/report.h"

#include "base/count.h"
#include "report/figures.h"

/* So many losses are named, if they have at least a 2000th of the weight. */
enum { LOSSES_NAMED = 5, LEAST_LOSS_DIVISOR = 2000 };

void carry_report_add(struct carry_report *report, enum carry_outcome outcome, uint64_t weight) {
  report->weights[outcome] = count_add(report->weights[outcome], weight);
}

void carry_report_drop(struct carry_report *report, const char *name, uint64_t weight,
                       const char *reason) {
  if (weight == 0)
    return;
  carry_report_add(report, OUTCOME_DROPPED, weight);
  uint32_t id = names_intern_string(&report->names, name);
  if (id == report->losses.count)
    *ARRAY_PUSH(report->losses) = (struct loss){names_text(&report->names, id), reason};
  report->losses.items[id].weight = count_add(report->losses.items[id].weight, weight);
}

static uint64_t total_weight(const struct carry_report *report) {
  uint64_t total = 0;
  for (int i = 0; i < OUTCOMES; i++)
    total = count_add(total, report->weights[i]);
  return total;
}

bool carry_report_lost_nearly_all(const struct carry_report *report) {
  return report->weights[OUTCOME_DROPPED] > count_scale(total_weight(report), 9, 10);
}

static int compare_losses(const void *left, const void *right) {
  const struct loss *a = left, *b = right;
  return a->weight != b->weight ? COMPARE(b->weight, a->weight) : strcmp(a->name, b->name);
}

void carry_report_print(struct carry_report *report, const char *what, const char *target,
                        string_list *messages) {
  static const char *const words[OUTCOMES] = {"copied", "matched", "estimated", "dropped"};
  uint64_t total = total_weight(report);
  struct text line = {0};
  text_add_format(&line, "carried %s onto %s: of a weight of %s", what, target,
                  figure_count(total).text);
  for (int i = 0; i < OUTCOMES; i++) {
    struct figure share = figure_share((double)report->weights[i] / (double)MAX(total, 1));
    text_add_format(&line, ", %s %s", report->weights[i] ? share.text : "0%", words[i]);
  }
  strings_add(messages, text_string(&line));
  text_free(&line);
  sort(report->losses.items, report->losses.count, sizeof(struct loss), compare_losses);
  for (size_t i = 0; i < MIN(report->losses.count, LOSSES_NAMED); i++) {
    const struct loss *loss = &report->losses.items[i];
    if (loss->weight > total / LEAST_LOSS_DIVISOR)
      strings_add_format(messages, "dropped %s in '%.200s': %s",
                         figure_share((double)loss->weight / (double)total).text, loss->name,
                         loss->reason);
  }
}

void carry_report_free(struct carry_report *report) {
  names_free(&report->names);
  free(report->losses.items);
}
