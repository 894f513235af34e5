#include "merge/onto/yaml_edit.h"

#include "format/yaml/yaml.h"
#include "model/schema.h"

#include <sys/mman.h>
#include <unistd.h>

bool function_has_shape_of(const struct function *a, const struct function *b) {
  if ((!a->hash && !a->nblocks) || (!b->hash && !b->nblocks))
    return true;
  if (a->hash != b->hash || a->nblocks != b->nblocks)
    return false;
  for (uint32_t i = 0; i < a->block_count; i++) {
    const struct block *block = &a->blocks[i], *same = function_find_block(b, block->id);
    if (same && same->instructions && block->instructions &&
        same->instructions != block->instructions)
      return false;
  }
  return true;
}

size_t function_edges_taken(const struct function *function) {
  size_t breadth = 0;
  for (const struct block *block = function->blocks;
       block < function->blocks + function->block_count; block++) {
    breadth += block->samples > 0;
    for (uint32_t i = 0; i < block->successor_count; i++)
      breadth += block->successors[i].count > 0;
    for (uint32_t i = 0; i < block->call_count; i++)
      breadth += block->calls[i].count > 0;
  }
  return breadth;
}

typedef void attribute_visitor(const struct attribute **list, enum level level, void *context);

static void visit_attributes(struct function *function, attribute_visitor *visit, void *context) {
  visit(&function->attributes, LEVEL_FUNCTION, context);
  for (uint32_t b = 0; b < function->block_count; b++) {
    struct block *block = &function->blocks[b];
    visit(&block->attributes, LEVEL_BLOCK, context);
    for (uint32_t i = 0; i < block->successor_count; i++)
      visit(&block->successors[i].attributes, LEVEL_SUCCESSOR, context);
    for (uint32_t i = 0; i < block->call_count; i++)
      visit(&block->calls[i].attributes, LEVEL_CALL, context);
  }
}

static void notice(const struct attribute **list, enum level level, void *found) {
  (void)level;
  *(bool *)found |= *list != NULL;
}

bool function_has_attributes(struct function *function) {
  bool found = false;
  visit_attributes(function, notice, &found);
  return found;
}

struct key_filter {
  const string_list *keys; /* To drop. NULL for those of probes, the only ones that we know. */
  struct arena *arena;
};

static void drop_keys(const struct attribute **list, enum level level, void *context) {
  const struct key_filter *filter = context;
  const struct attribute *at = *list;
  for (*list = NULL; at; at = at->next) {
    if (filter->keys ? strings_have(filter->keys, at->key)
                     : schema_find(level, at->key, strlen(at->key)) != KEY_UNKNOWN)
      continue;
    struct attribute *copy = arena_allocate(filter->arena, 1, sizeof *copy);
    *copy = (struct attribute){NULL, at->key, at->value};
    *list = copy;
    list = &copy->next;
  }
}

void profile_drop_keys(struct profile *profile, const string_list *keys) {
  struct key_filter filter = {keys, &profile->arena};
  drop_keys(&profile->attributes, LEVEL_TOP, &filter);
  drop_keys(&profile->header_attributes, LEVEL_HEADER, &filter);
  for (uint32_t f = 0; f < profile->function_count && keys->count > 0; f++)
    visit_attributes(&profile->functions[f], drop_keys, &filter);
}

void function_adopt(struct function *function, const struct function *model, struct arena *arena) {
  visit_attributes(function, drop_keys, &(struct key_filter){NULL, arena});
  for (uint32_t b = 0; b < function->block_count; b++) {
    const struct block *same = function_find_block(model, function->blocks[b].id);
    if (same && same->hash)
      function->blocks[b].hash = same->hash;
  }
}

static void scale_pair(uint64_t *first, uint64_t *second, uint64_t part, uint64_t whole) {
  *first = count_scale(*first, part, whole);
  *second = count_scale(*second, part, whole);
}

void function_scale(struct function *function, uint64_t part, uint64_t whole) {
  scale_pair(&function->exec_count, &function->extern_count, part, whole);
  for (uint32_t b = 0; b < function->block_count; b++) {
    struct block *block = &function->blocks[b];
    scale_pair(&block->exec, &block->samples, part, whole);
    for (uint32_t i = 0; i < block->successor_count; i++)
      scale_pair(&block->successors[i].count, &block->successors[i].mispredictions, part, whole);
    for (uint32_t i = 0; i < block->call_count; i++)
      scale_pair(&block->calls[i].count, &block->calls[i].mispredictions, part, whole);
  }
}

void function_empty(struct function *function) {
  *function = (struct function){.name = function->name, .fid = function->fid};
}

/* The profile goes through its text, in memory. So the rules by which keys and probe tables add up
 * are those of any merge, and stand once. */
static bool add_profile(struct loader *loader, const struct profile *profile,
                        const struct header *header, struct block_sum *sum, struct weight weight,
                        struct error *err) {
  int fd = memfd_create("carried", MFD_CLOEXEC);
  FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
  if (!file)
    return error_from_errno(err, "memfd_create");
  struct profile part = *profile;
  part.header = *header;
  yaml_write(&part, file, 1);
  struct text path = {0};
  text_add_format(&path, "/proc/self/fd/%d", fd);
  const char *name = arena_copy_string(&sum->set.arena, text_string(&path));
  text_free(&path);
  bool ok = (fflush(file) == 0 && !ferror(file)) || error_from_errno(err, name);
  ok = ok && loader_read(loader, name, err) &&
       (loader->header.format == FORMAT_EMPTY || loader_commit_to(loader, sum, weight, err));
  fclose(file);
  return ok;
}

struct profile *profiles_add(struct profile *const *profiles, size_t count, uint64_t divisor,
                             const struct header *header, const struct reader_options *options,
                             bool *saturated, struct error *err) {
  struct loader *loader = loaders_new(1, options);
  struct block_sum *sum = block_sum_new();
  struct weight weight = {divisor == 1, FINE_ONE / divisor};
  bool ok = true;
  for (size_t i = 0; ok && i < count; i++)
    ok = add_profile(loader, profiles[i], header, sum, weight, err);
  struct profile *profile = ok ? profile_new() : NULL;
  if (ok) {
    header_add(&profile->header, header);
    block_sum_to_profile(sum, profile, saturated);
  }
  block_sum_free(sum);
  loaders_free(loader, 1);
  return profile;
}
