/* A minimum-cost flow by successive shortest paths, in integers.
 *
 * Every arc starts at its wish, where it costs nothing. A node that then takes in more or less than
 * it gives sends the difference along the cheapest path to a node with the opposite error, or to
 * the outside. Such errors mostly cancel close by, so a search seldom sees much of the graph.
 *
 * An arc's cost rises in steps as its count moves away from the wish. Many small changes are thus
 * cheaper than one large one, and a branch tends to keep its probability. */
#include "merge/carry/flow.h"

/* Where the slope changes, in 16ths of the wish, and the slope below each of these places. */
static const int64_t BENDS[] = {3, 8, 13, 16, 20, 32, 64};
static const int64_t SLOPES[] = {-10, -5, -2, -1, 1, 2, 4, 6};

enum { FLOOR_FACTOR = 256 };

/* Searches may look at this many arcs in all; after that, each looks at SHORT_SEARCH. */
enum { STEPS_PER_ARC = 64, FREE_STEPS = 1 << 24, SHORT_SEARCH = 64 };

/* A stretch of counts over which an arc's slope is constant. */
struct stretch {
  int64_t slope, low, high;
};

static struct stretch stretch_at(const struct flow_arc *arc, int64_t count) {
  struct stretch stretch = {.high = INT64_MAX};
  size_t i = arc->firmness == 0 ? COUNT_OF(BENDS) : 0;
  for (; i < COUNT_OF(BENDS); i++) {
    int64_t bend = arc->wish * BENDS[i] / 16;
    if (count < bend) {
      stretch.high = bend;
      break;
    }
    stretch.low = bend;
  }
  stretch.slope = SLOPES[i] * arc->firmness * (arc->is_floor && SLOPES[i] < 0 ? FLOOR_FACTOR : 1);
  return stretch;
}

int64_t flow_slope(const struct flow_arc *arc, int64_t count) {
  return stretch_at(arc, count).slope;
}

struct node {
  int64_t excess, potential, distance;
  uint32_t search; /* The last search that reached it. */
  uint32_t via;    /* The way by which it did. */
};

/* One end of an arc, as a search sees it. Ways 2i and 2i + 1 raise and lower arc i. */
struct way {
  uint32_t neighbour, index;
};

/* The cost of moving one more along a way, and how many can move at that cost. */
struct price {
  int64_t cost, room;
};

struct waiting {
  int64_t distance;
  uint32_t order, node;
};

struct solver {
  struct flow_arc *arcs;
  struct node *nodes;
  uint32_t *first; /* By node: where the ways that leave it start. */
  struct way *ways;
  struct price *prices; /* By way. */
  ARRAY(struct waiting) heap;
  ARRAY(uint32_t) settled;
  uint32_t search, order;
  int64_t steps_left;
};

/* Ties go to the earlier arrival, which keeps a search close to its start. */
static bool precedes(struct waiting a, struct waiting b) {
  return a.distance != b.distance ? a.distance < b.distance : a.order < b.order;
}

static void heap_push(struct solver *self, int64_t distance, uint32_t node) {
  struct waiting item = {distance, self->order++, node};
  size_t at = self->heap.count;
  *ARRAY_PUSH(self->heap) = item;
  for (; at > 0 && precedes(item, self->heap.items[(at - 1) / 2]); at = (at - 1) / 2)
    self->heap.items[at] = self->heap.items[(at - 1) / 2];
  self->heap.items[at] = item;
}

static uint32_t heap_pop(struct solver *self) {
  struct waiting *items = self->heap.items, last = items[--self->heap.count];
  uint32_t top = items[0].node;
  size_t at = 0;
  for (size_t child; (child = 2 * at + 1) < self->heap.count; at = child) {
    child += child + 1 < self->heap.count && precedes(items[child + 1], items[child]);
    if (!precedes(items[child], last))
      break;
    items[at] = items[child];
  }
  items[at] = last;
  return top;
}

static void set_prices(struct solver *self, size_t index) {
  const struct flow_arc *arc = &self->arcs[index];
  struct stretch up = stretch_at(arc, arc->count), down = up;
  if (arc->count == up.low && arc->count > 0)
    down = stretch_at(arc, arc->count - 1);
  self->prices[2 * index] = (struct price){up.slope, up.high - arc->count};
  self->prices[2 * index + 1] = (struct price){-down.slope, arc->count - down.low};
}

/* `sign` is 1 when a surplus moves on, and -1 when a shortage does, against the ways. */
static void reach_neighbours(struct solver *self, uint32_t at, int sign) {
  int64_t base = self->nodes[at].distance + sign * self->nodes[at].potential;
  for (uint32_t i = self->first[at]; i < self->first[at + 1]; i++) {
    uint32_t way = self->ways[i].index ^ (sign < 0);
    struct node *next = &self->nodes[self->ways[i].neighbour];
    int64_t distance = base + self->prices[way].cost - sign * next->potential;
    if (self->prices[way].room == 0 || (next->search == self->search && distance >= next->distance))
      continue;
    *next = (struct node){next->excess, next->potential, distance, self->search, way};
    heap_push(self, distance, self->ways[i].neighbour);
  }
}

/* Dijkstra's search. Potentials keep its costs from being negative. Returns the nearest node that
 * can take the error of `start`, or `start` if it finds none. */
static uint32_t find_taker(struct solver *self, uint32_t start, int sign) {
  struct node *origin = &self->nodes[start];
  *origin = (struct node){origin->excess, origin->potential, 0, ++self->search};
  self->heap.count = self->settled.count = self->order = 0;
  self->steps_left = MAX(self->steps_left, SHORT_SEARCH);
  heap_push(self, 0, start);
  while (self->heap.count > 0) {
    int64_t distance = self->heap.items[0].distance;
    uint32_t at = heap_pop(self);
    if (distance > self->nodes[at].distance)
      continue;
    if (at == FLOW_OUTSIDE || sign * self->nodes[at].excess < 0) {
      for (size_t i = 0; i < self->settled.count; i++) {
        struct node *passed = &self->nodes[self->settled.items[i]];
        passed->potential += sign * (passed->distance - distance);
      }
      return at;
    }
    self->steps_left -= self->first[at + 1] - self->first[at];
    if (self->steps_left < 0)
      break;
    *ARRAY_PUSH(self->settled) = at;
    reach_neighbours(self, at, sign);
  }
  return start;
}

static uint32_t step_back(const struct solver *self, uint32_t at) {
  const struct flow_arc *arc = &self->arcs[self->nodes[at].via / 2];
  return arc->from == at ? arc->to : arc->from;
}

/* Moves as much along the path just found as it takes at one cost. */
static void push(struct solver *self, uint32_t start, uint32_t taker, int sign) {
  int64_t amount = sign * self->nodes[start].excess;
  if (taker != FLOW_OUTSIDE)
    amount = MIN(amount, -sign * self->nodes[taker].excess);
  for (uint32_t at = taker; at != start; at = step_back(self, at))
    amount = MIN(amount, self->prices[self->nodes[at].via].room);
  for (uint32_t at = taker; at != start; at = step_back(self, at)) {
    uint32_t way = self->nodes[at].via;
    self->arcs[way / 2].count += way % 2 ? -amount : amount;
    set_prices(self, way / 2);
  }
  self->nodes[start].excess -= sign * amount;
  self->nodes[taker].excess += sign * amount;
}

static void index_arcs(struct solver *self, uint32_t arc_count, uint32_t node_count) {
  const struct flow_arc *arcs = self->arcs;
  self->first = allocate((size_t)node_count + 1, sizeof *self->first);
  self->ways = allocate(arc_count, 2 * sizeof *self->ways);
  self->prices = allocate(arc_count, 2 * sizeof *self->prices);
  for (uint32_t i = 0; i < arc_count; i++) {
    self->first[arcs[i].from]++;
    self->first[arcs[i].to]++;
  }
  for (uint32_t n = 0; n < node_count; n++)
    self->first[n + 1] += self->first[n];
  for (uint32_t i = arc_count; i-- > 0;) {
    self->ways[--self->first[arcs[i].from]] = (struct way){arcs[i].to, 2 * i};
    self->ways[--self->first[arcs[i].to]] = (struct way){arcs[i].from, 2 * i + 1};
    set_prices(self, i);
  }
}

void flow_fit(struct flow_arc *arcs, size_t arc_count, uint32_t node_count) {
  struct solver self = {arcs, allocate(node_count, sizeof(struct node)),
                        .steps_left = FREE_STEPS + STEPS_PER_ARC * (int64_t)arc_count};
  for (size_t i = 0; i < arc_count; i++) {
    arcs[i].count = arcs[i].wish;
    self.nodes[arcs[i].from].excess -= arcs[i].wish;
    self.nodes[arcs[i].to].excess += arcs[i].wish;
  }
  index_arcs(&self, (uint32_t)arc_count, node_count);
  for (uint32_t start = FLOW_OUTSIDE + 1; start < node_count; start++)
    while (self.nodes[start].excess != 0) {
      int sign = self.nodes[start].excess > 0 ? 1 : -1;
      uint32_t taker = find_taker(&self, start, sign);
      if (taker == start)
        break;
      push(&self, start, taker, sign);
    }
  free(self.nodes);
  free(self.first);
  free(self.ways);
  free(self.prices);
  free(self.heap.items);
  free(self.settled.items);
}
