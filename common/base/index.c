#include "base/index.h"

#include "base/memory.h"

static void place(struct index *index, struct index_cell cell) {
  uint32_t position = cell.hash & index->mask;
  while (index->cells[position].id_plus_one)
    position = (position + 1) & index->mask;
  index->cells[position] = cell;
}

static void grow(struct index *index) {
  struct index old = *index;
  if (old.mask >= UINT32_MAX / 2)
    out_of_memory();
  index->mask = !old.cells ? 7 : old.mask < 127 ? old.mask * 4 + 3 : old.mask * 2 + 1;
  index->cells = allocate((size_t)index->mask + 1, sizeof *index->cells);
  size_t used = 0;
  for (size_t i = 0; old.cells && i <= old.mask; i++) { /* Without a branch that is a coin toss. */
    old.cells[used] = old.cells[i];
    used += old.cells[i].id_plus_one != 0;
  }
  for (size_t i = 0; i < used; i++)
    place(index, old.cells[i]);
  free(old.cells);
}

void index_start(struct index *index, uint32_t cells) {
  *index = (struct index){allocate(cells, sizeof *index->cells), cells - 1};
}

void index_insert(struct index *index, const struct index_probe *probe, uint32_t id) {
  if (++index->count > (index->mask + 1) / 8 * 5)
    grow(index);
  place(index, (struct index_cell){probe->hash, id + 1});
}

void index_free(struct index *index) {
  free(index->cells);
  *index = (struct index){0};
}
