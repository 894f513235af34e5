#include "model/fold.h"

#include "base/count.h"
#include "model/builder.h"

static void fold_records(struct profile *profile, const uint32_t *into) {
  struct builder builder = {0};
  uint32_t *symbols = allocate(profile->symbol_count, sizeof *symbols);
  for (uint32_t i = 0; i < profile->symbol_count; i++) {
    const struct symbol *symbol = &profile->symbols[i];
    const char *name = symbol_unescape(&profile->arena, symbol->spelling);
    uint32_t function = profile_symbol_function(profile, i);
    symbols[i] =
        builder_symbol(&builder, symbol->kind,
                       function == NO_FUNCTION ? name : profile->functions[into[function]].name);
  }
  for (size_t i = 0; i < profile->record_count; i++) {
    struct record record = profile->records[i];
    record.from = symbols[record.from];
    record.to = symbols[record.to];
    builder_add_record(&builder, record);
  }
  free(symbols);
  arena_free(&profile->arena);
  *profile = (struct profile){profile->header};
  builder_finish(&builder, profile);
}

static void add_to(uint64_t *count, uint64_t more) {
  *count = MIN(*count + more, COUNT_MAX);
}

/* A new array of the `count` items, with room for `room` more. */
static void *copy_with_room(struct arena *arena, const void *items, size_t count, size_t room,
                            size_t size) {
  void *copy = arena_allocate(arena, count + room, size);
  return count ? memcpy(copy, items, count * size) : copy;
}

static int compare_blocks(const void *a, const void *b) {
  return COMPARE(((const struct block *)a)->id, ((const struct block *)b)->id);
}

/* Equal calls are left for profile_trim_functions() to fold. */
static void add_block(struct arena *arena, struct block *block, const struct block *more) {
  add_to(&block->exec, more->exec);
  add_to(&block->samples, more->samples);
  block->instructions = MAX(block->instructions, more->instructions);
  block->hash = block->hash ? block->hash : more->hash;
  block->calls =
      copy_with_room(arena, block->calls, block->call_count, more->call_count, sizeof(struct call));
  for (uint32_t i = 0; i < more->call_count; i++)
    block->calls[block->call_count++] = more->calls[i];
  uint32_t known = block->successor_count;
  block->successors = copy_with_room(arena, block->successors, known, more->successor_count,
                                     sizeof(struct successor));
  for (uint32_t i = 0; i < more->successor_count; i++) {
    const struct successor *edge = &more->successors[i];
    struct successor *same =
        bsearch(edge, block->successors, known, sizeof *edge, successor_compare);
    if (same) {
      add_to(&same->count, edge->count);
      add_to(&same->mispredictions, edge->mispredictions);
    } else {
      block->successors[block->successor_count++] = *edge;
    }
  }
  sort(block->successors, block->successor_count, sizeof(struct successor), successor_compare);
}

static void add_function(struct arena *arena, struct function *function,
                         const struct function *more) {
  add_to(&function->exec_count, more->exec_count);
  add_to(&function->extern_count, more->extern_count);
  if (!function->hash && !function->nblocks) {
    function->hash = more->hash;
    function->nblocks = more->nblocks;
  }
  function->blocks = copy_with_room(arena, function->blocks, function->block_count,
                                    more->block_count, sizeof(struct block));
  uint32_t count = function->block_count;
  for (uint32_t i = 0; i < more->block_count; i++) {
    struct block *same = function_find_block(function, more->blocks[i].id);
    if (same)
      add_block(arena, same, &more->blocks[i]);
    else
      function->blocks[count++] = more->blocks[i];
  }
  sort(function->blocks, function->block_count = count, sizeof(struct block), compare_blocks);
}

static void fold_blocks(struct profile *profile, const uint32_t *into) {
  bool *kept = allocate(profile->function_count, sizeof *kept);
  for (uint32_t f = 0; f < profile->function_count; f++) {
    const struct function *function = &profile->functions[f];
    for (struct block *block = function->blocks; block < function->blocks + function->block_count;
         block++)
      for (struct call *call = block->calls; call < block->calls + block->call_count; call++)
        call->callee = call->callee == NO_FUNCTION ? NO_FUNCTION : into[call->callee];
  }
  for (uint32_t f = 0; f < profile->function_count; f++)
    if (!(kept[f] = into[f] == f))
      add_function(&profile->arena, &profile->functions[into[f]], &profile->functions[f]);
  profile_trim_functions(profile, kept);
  profile_measure(profile);
  free(kept);
}

void profile_fold_functions(struct profile *profile, const uint32_t *into) {
  (profile_has_blocks(profile) ? fold_blocks : fold_records)(profile, into);
}
