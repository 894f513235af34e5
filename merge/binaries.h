/* --binary: finds the binary that each input fits, and sums the inputs of each binary as fdata. */
#ifndef MERGE_BINARIES_H
#define MERGE_BINARIES_H
#include "locate/file_fit.h"
#include "sum/file_view.h"

struct binary_options {
  ARRAY(struct binary *) binaries; /* From binary_open_code(). */
  double max_stale;                /* Percent of an input's weight. */
  bool to_fdata;                   /* Inputs of every format become fdata. */
};

struct binary_sums;

/* One input. Zero is empty. */
struct fitted_input {
  struct profile *profile;
  struct file_fit fit; /* On the binary that it fits best. */
  size_t binary;       /* Its place among the binaries. Of equal fits, the first. */
};

/* `options` outlives the sums. Each input may use `threads` threads. */
struct binary_sums *binary_sums_new(const struct binary_options *options, unsigned threads);
/* Takes NULL too. */
void binary_sums_free(struct binary_sums *sums);

/* False if the file fits no binary. Either way, release `input` with fitted_input_free(). Threads
 * may call this and binary_sums_add() at once. */
bool binary_sums_fit(const struct binary_sums *sums, const struct file_view *file,
                     struct fitted_input *input, struct error *err);
void fitted_input_free(struct fitted_input *input);
/* Fails if the input's counts are of another kind than those of the sum. */
bool binary_sums_add(struct binary_sums *sums, const struct fitted_input *input,
                     struct weight weight, string_list *warnings, struct error *err);
bool binary_sums_has_input(const struct binary_sums *sums, size_t binary);
/* The sum for one binary, with the names that profile_to_fdata() gives; NULL if it got no input. */
struct profile *binary_sums_finish(struct binary_sums *sums, size_t binary, string_list *warnings);

/* For a YAML profile: adds up the entries that name one function of the binary. */
bool fold_aliases(struct profile *profile, const struct binary *binary, struct error *err);
#endif
