/* Decodes every function of an ELF file. A record for each edge of a graph must fit that graph, and
 * records at arbitrary offsets must get some verdict. The seeds are
 * tests/data/programs/constructs.cpp, built with -O2 -nostdlib
 * -Wl,-q,-N,--unresolved-symbols=ignore-all for each processor. */
#include "tests/fuzz/fuzz.h"

#include "binary/describe.h"
#include "binary/elf.h"
#include "locate/counts.h"
#include "model/builder.h"

static void describe(const struct cfg *cfg) {
  struct instruction_shape *shapes = allocate(cfg->instruction_count, sizeof *shapes);
  uint32_t *order = allocate(cfg->block_count, sizeof *order);
  struct text text = {0};
  cfg_shapes(cfg, shapes);
  cfg_instruction_text(cfg, 0, cfg->instruction_count, &text);
  if (cfg_dfs_order(cfg, order) > cfg->block_count)
    abort();
  text_free(&text);
  free(order);
  free(shapes);
}

static void add_records(struct builder *builder, const struct cfg *cfg, const uint8_t *noise,
                        size_t size) {
  uint32_t symbol =
      builder_symbol(builder, SYMBOL_CODE, cfg->binary->functions.items[cfg->function].name);
  for (const struct cfg_edge *edge = cfg->edges; edge < cfg->edges + cfg->edge_count; edge++)
    builder_add_record(
        builder, (struct record){symbol, symbol, edge->source, cfg->blocks[edge->to].offset, 1});
  if (noise)
    builder_add_record(builder, (struct record){symbol, symbol, noise[cfg->function % size],
                                                noise[cfg->address % size], 1});
}

static void locate(const struct binary *binary, const uint8_t *noise, size_t size) {
  struct builder builder = {0};
  for (uint32_t f = 0; f < binary->functions.count; f++) {
    const char *name = binary->functions.items[f].name;
    if (binary_find_function(binary, name) == f && !strchr(name, '\n'))
      add_records(&builder, binary_cfg(binary, f), noise, size);
  }
  struct profile *profile = profile_new();
  profile->header.format = FORMAT_FDATA;
  builder_finish(&builder, profile);
  struct locator locator;
  locator_init(&locator, profile, binary);
  for (uint32_t f = 0; f < profile->function_count; f++) {
    struct function_counts counts;
    if (!locate_function(&locator, f, &counts) && !noise)
      fuzz_expect_same("why a graph's own edges do not fit it", "", counts.reason);
    function_counts_free(&counts);
  }
  locator_free(&locator);
  profile_free(profile);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct error err;
  struct binary *binary = binary_open_code(fuzz_file(data, size), &err);
  if (!binary)
    return 0;
  for (uint32_t f = 0; f < binary->functions.count; f++)
    describe(binary_cfg(binary, f));
  locate(binary, NULL, 0);
  locate(binary, data, size);
  binary_close(binary);
  return 0;
}
