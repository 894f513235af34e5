/* Prints the graph of every function of a binary, for bench/bolt_graphs.py to compare with
 * llvm-bolt's. Each block is a line: its offset, flags, successors and landing pads. */
#include "binary/cfg.h"
#include "binary/elf.h"

#include <inttypes.h>
#include <stdio.h>

static void print_graph(const struct cfg *cfg) {
  const struct cfg_throw *throw = cfg->throws, *end = throw +cfg->throw_count;
  for (const struct cfg_block *block = cfg->blocks; block < cfg->blocks + cfg->block_count;
       block++) {
    printf("%" PRIx32 "%s;", block->offset, block->is_entry ? " entry" : "");
    for (uint32_t e = block->first_edge; e < block->first_edge + block->edge_count; e++)
      printf(" %" PRIx32, cfg->blocks[cfg->edges[e].to].offset);
    putchar(';');
    for (; throw < end && throw->instruction < block->first_instruction + block->instruction_count;
         throw ++)
      printf(" %" PRIx32, cfg->blocks[throw->landing_pad].offset);
    putchar('\n');
  }
}

int main(int argc, char **argv) {
  struct error err = {.message = "usage: print-cfg BINARY"};
  struct binary *binary = argc == 2 ? binary_open_code(argv[1], &err) : NULL;
  if (!binary) {
    fprintf(stderr, "%s\n", err.message);
    return 2;
  }
  for (uint32_t f = 0; f < binary->functions.count; f++) {
    const struct cfg *cfg = binary_cfg(binary, f);
    printf("function %" PRIx64 " %s %s\n", cfg->address,
           cfg->is_skipped  ? "skipped"
           : cfg->is_simple ? "simple"
                            : "complex",
           binary->functions.items[f].name);
    print_graph(cfg);
  }
  binary_close(binary);
  return 0;
}
