/* Lines that occur once on each side are anchors, as in patience diff, and the gaps between them
 * are aligned in turn. A gap without anchors goes to Myers' search, which settles for its best
 * partial path whenever it has spent MOST_EDITS. */
#include "diff/print/align.h"

#include "base/names.h"

enum { MOST_EDITS = 128, MOST_ANCHOR_LEVELS = 8 };

struct occurrences {
  uint32_t in_old, in_new, new_position;
};

struct aligner {
  uint32_t *old, *new; /* Equal lines have equal numbers. */
  uint32_t *partners;
  struct occurrences *occurrences; /* By number; zero between uses. */
  /* reach[edits][MOST_EDITS + k]: how many old lines the best path on diagonal k has passed. */
  int64_t (*reach)[2 * MOST_EDITS + 1];
};

struct anchor {
  uint32_t old, new;
  uint32_t previous; /* In the longest rising chain that ends here. */
};

line_list lines_of(const struct text *text) {
  line_list lines = {0};
  for (size_t at = 0; at < text->length;) {
    const char *start = text->bytes + at;
    size_t length = (size_t)((char *)memchr(start, '\n', text->length - at) - start);
    *ARRAY_PUSH(lines) = (struct line){start, length};
    at += length + 1;
  }
  return lines;
}

/* Pairs equal lines at both ends. True if both sides have lines left. */
static bool trim(struct aligner *a, struct gap *gap) {
  while (gap->old < gap->old_end && gap->new < gap->new_end && a->old[gap->old] == a->new[gap->new])
    a->partners[gap->old++] = gap->new ++;
  while (gap->old < gap->old_end && gap->new < gap->new_end &&
         a->old[gap->old_end - 1] == a->new[gap->new_end - 1])
    a->partners[--gap->old_end] = --gap->new_end;
  return gap->old < gap->old_end && gap->new < gap->new_end;
}

/* Where a path with `edits` edits starts on diagonal k, or -1; `*from` is its diagonal before. */
static int64_t step_onto(const struct aligner *a, const struct gap *gap, int edits, int k,
                         int *from) {
  if (edits == 0)
    return 0;
  const int64_t *before = a->reach[edits - 1] + MOST_EDITS;
  int64_t deleting = k > -edits && before[k - 1] >= 0 ? before[k - 1] + 1 : -1;
  int64_t inserting = k < edits ? before[k + 1] : -1;
  if (deleting > gap->old_end - gap->old)
    deleting = -1;
  if (inserting - k > gap->new_end - gap->new)
    inserting = -1;
  *from = deleting > inserting ? k - 1 : k + 1;
  return MAX(deleting, inserting);
}

/* Pairs the lines along the path that ends on diagonal k, and moves the gap's start past it. */
static void follow_back(struct aligner *a, struct gap *gap, int edits, int k) {
  int64_t end = a->reach[edits][MOST_EDITS + k], new_end = end - k;
  for (int from = 0; edits >= 0; edits--, k = from)
    for (int64_t x = step_onto(a, gap, edits, k, &from); x < a->reach[edits][MOST_EDITS + k]; x++)
      a->partners[gap->old + x] = (uint32_t)(gap->new + x - k);
  gap->old += (uint32_t)end;
  gap->new += (uint32_t)new_end;
}

static void search(struct aligner *a, struct gap *gap) {
  int64_t width = gap->old_end - gap->old, height = gap->new_end - gap->new, furthest = -1;
  const uint32_t *old = a->old + gap->old, *new = a->new + gap->new;
  int best_edits = 0, best_k = 0;
  for (int edits = 0; edits <= MOST_EDITS && furthest < width + height; edits++) {
    for (int k = -edits, from; k <= edits; k += 2) {
      int64_t x = step_onto(a, gap, edits, k, &from);
      while (x >= 0 && x < width && x - k < height && old[x] == new[x - k])
        x++;
      a->reach[edits][MOST_EDITS + k] = x;
      if (x >= 0 && (2 * x - k > furthest || (2 * x - k == furthest && abs(k) < abs(best_k)))) {
        furthest = 2 * x - k;
        best_edits = edits;
        best_k = k;
      }
    }
  }
  follow_back(a, gap, best_edits, best_k);
}

/* Fills `anchors`, in old order, and returns their number. */
static uint32_t find_anchors(struct aligner *a, struct gap gap, struct anchor *anchors) {
  for (uint32_t i = gap.old; i < gap.old_end; i++)
    a->occurrences[a->old[i]].in_old++;
  for (uint32_t i = gap.new; i < gap.new_end; i++) {
    a->occurrences[a->new[i]].in_new++;
    a->occurrences[a->new[i]].new_position = i;
  }
  uint32_t count = 0;
  for (uint32_t i = gap.old; i < gap.old_end; i++) {
    struct occurrences *seen = &a->occurrences[a->old[i]];
    if (seen->in_old == 1 && seen->in_new == 1)
      anchors[count++] = (struct anchor){i, seen->new_position};
    *seen = (struct occurrences){0};
  }
  for (uint32_t i = gap.new; i < gap.new_end; i++)
    a->occurrences[a->new[i]] = (struct occurrences){0};
  return count;
}

/* Links the longest chain of anchors that rises on both sides, and returns its last. */
static uint32_t chain_anchors(struct anchor *anchors, uint32_t count) {
  uint32_t *ends = allocate(count, sizeof *ends), longest = 0;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t low = 0, high = longest;
    while (low < high) {
      uint32_t middle = low + (high - low) / 2;
      if (anchors[ends[middle]].new < anchors[i].new)
        low = middle + 1;
      else
        high = middle;
    }
    anchors[i].previous = low > 0 ? ends[low - 1] : NO_PARTNER;
    ends[low] = i;
    longest = MAX(longest, low + 1);
  }
  uint32_t last = ends[longest - 1];
  free(ends);
  return last;
}

static void align(struct aligner *a, struct gap gap, unsigned level) {
  if (!trim(a, &gap))
    return;
  uint32_t old_count = gap.old_end - gap.old;
  /* In a small gap the search is exact, and an anchor could only mislead. */
  bool small = old_count + (gap.new_end - gap.new) <= MOST_EDITS;
  struct anchor *anchors = allocate(small ? 0 : old_count, sizeof *anchors);
  uint32_t count = small || level == MOST_ANCHOR_LEVELS ? 0 : find_anchors(a, gap, anchors);
  if (count == 0) {
    while (trim(a, &gap))
      search(a, &gap);
  } else {
    for (uint32_t i = chain_anchors(anchors, count); i != NO_PARTNER; i = anchors[i].previous) {
      a->partners[anchors[i].old] = anchors[i].new;
      align(a, (struct gap){anchors[i].old + 1, gap.old_end, anchors[i].new + 1, gap.new_end},
            level + 1);
      gap.old_end = anchors[i].old;
      gap.new_end = anchors[i].new;
    }
    align(a, gap, level + 1);
  }
  free(anchors);
}

static uint32_t *number_lines(struct names *texts, const line_list *lines) {
  uint32_t *numbers = allocate(lines->count, sizeof *numbers);
  for (size_t i = 0; i < lines->count; i++)
    numbers[i] = names_intern(texts, lines->items[i].text, lines->items[i].length);
  return numbers;
}

uint32_t *lines_align(const line_list *old, const line_list *new) {
  struct names texts = {0};
  struct aligner a = {number_lines(&texts, old), number_lines(&texts, new)};
  a.partners = allocate(old->count, sizeof *a.partners);
  for (size_t i = 0; i < old->count; i++)
    a.partners[i] = NO_PARTNER;
  a.occurrences = allocate(texts.list.count, sizeof *a.occurrences);
  a.reach = reallocate(NULL, MOST_EDITS + 1, sizeof *a.reach);
  names_free(&texts);
  align(&a, (struct gap){0, (uint32_t)old->count, 0, (uint32_t) new->count}, 0);
  free(a.old);
  free(a.new);
  free(a.occurrences);
  free(a.reach);
  return a.partners;
}
