/* boltprof-merge: many profiles in, one out. */
#include "binary/elf.h"
#include "cli/program.h"
#include "format/write.h"
#include "merge/arguments.h"
#include "merge/fleet.h"
#include "merge/for_bolt.h"
#include "merge/keep.h"
#include "merge/print_counts.h"
#include "model/release.h"

#include <elf.h>
#include <errno.h>
#include <unistd.h>

struct merge_options {
  const char *output;
  string_list inputs, lists, weighted_inputs, binaries;
  struct fleet_options fleet;
  double keep;
  unsigned release;
  enum print_choice print;
  bool quiet, ignored;
};

static bool option_share(const struct option *option, const char *value, struct error *err) {
  return option_percent(option, value, err) &&
         (*(double *)option->target > 0 || error_set(err, "0%% would keep nothing"));
}

static bool option_format(const struct option *option, const char *value, struct error *err) {
  *(bool *)option->target = true;
  return strcmp(value, "fdata") == 0 ||
         error_set(err, "expected fdata; only llvm-bolt can write the hashes of YAML");
}

/* A stream is taken for a profile, as it cannot be looked into twice. */
static bool is_elf_file(const char *path) {
  struct stat status;
  char magic[SELFMAG] = "";
  FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
  if (!file)
    return false;
  bool is_elf = fread(magic, 1, SELFMAG, file) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
  fclose(file);
  return is_elf;
}

static bool add_binary(struct merge_options *options, const char *path, struct error *err) {
  struct stat output, input;
  if (options->output && stat(options->output, &output) == 0 && stat(path, &input) == 0 &&
      output.st_dev == input.st_dev && output.st_ino == input.st_ino)
    return error_at(err, path, 0, "-o would overwrite this binary");
  struct binary *binary = file_fit_open_binary(path, err);
  if (!binary)
    return false;
  *ARRAY_PUSH(options->fleet.binary.binaries) = binary;
  const struct binary *first = options->fleet.binary.binaries.items[0];
  return binary->machine == first->machine ||
         error_at(err, path, 0, "it is for another processor than %s", first->path);
}

static bool open_binaries(struct merge_options *options, struct error *err) {
  enum { USUAL_MAX_STALE = 1 };
  struct fleet_options *fleet = &options->fleet;
  bool onto_binary = fleet->onto && is_elf_file(fleet->onto);
  if (options->binaries.count == 0 && fleet->binary.max_stale >= 0)
    return error_set(err, "--max-stale needs --binary");
  if (options->binaries.count == 0 && !onto_binary)
    return true;
  if (fleet->onto && !onto_binary)
    return error_at(err, fleet->onto, 0, "%s; with --binary, --onto takes the new binary",
                    access(fleet->onto, R_OK) == 0 ? "this is not an ELF file" : strerror(errno));
  if (!onto_binary && options->binaries.count > 1)
    return error_set(err, "several binaries need --onto, to say which one the result is for");
  fleet->binary.to_fdata |= onto_binary && options->binaries.count > 0;
  if (fleet->allow_mixed_builds && !onto_binary)
    program_say("warning: --allow-mixed-builds has no effect with --binary; see --max-stale");
  if (fleet->binary.to_fdata && fleet->reader.sum_keys.count > 0)
    program_say("warning: --sum-key has no effect on fdata");
  if (fleet->binary.max_stale < 0)
    fleet->binary.max_stale = USUAL_MAX_STALE;
  bool ok = !onto_binary || add_binary(options, fleet->onto, err);
  for (size_t i = 0; ok && i < options->binaries.count; i++)
    ok = add_binary(options, options->binaries.items[i], err);
  return ok;
}

static bool has_asked_format(const struct profile *profile, const struct merge_options *options,
                             struct error *err) {
  enum profile_format format = profile->header.format;
  return !options->fleet.binary.to_fdata || format == FORMAT_FDATA || format == FORMAT_EMPTY ||
         error_set(
             err, "the inputs are %s, and --format=fdata needs their binary; give it with --binary",
             format_name(format));
}

static bool list_inputs(const struct merge_options *options, struct file_list *inputs,
                        struct error *err) {
  bool ok = !options->fleet.onto || file_list_claim(inputs, options->fleet.onto, err);
  for (size_t i = 0; ok && i < options->inputs.count; i++)
    ok = arguments_add_inputs(options->inputs.items[i], inputs, err);
  for (size_t i = 0; ok && i < options->lists.count; i++)
    ok = file_list_add_lines(inputs, options->lists.items[i], err);
  for (size_t i = 0; ok && i < options->weighted_inputs.count; i++)
    ok = file_list_add_weighted(inputs, options->weighted_inputs.items[i], err) ||
         error_locate(err, "--weighted-input", 0);
  file_list_drop_links(inputs);
  return ok && (inputs->files.count > 0 || error_set(err, "no input files; see --help"));
}

static bool deliver(struct profile *profile, const struct merge_options *options,
                    const struct stat *expected, struct error *err) {
  /* As in merge-fdata, -q and --print apply to YAML alone. */
  bool yaml = profile->header.format == FORMAT_YAML;
  if (!(yaml && options->quiet) &&
      !profile_write(profile, options->output,
                     (struct write_options){options->fleet.threads, expected}, err))
    return false;
  if (yaml)
    print_counts(stderr, profile, options->print);
  return true;
}

static bool merge(const struct merge_options *options, struct error *err) {
  struct file_list inputs = {0};
  string_list messages = {0};
  bool to_file = options->output && strcmp(options->output, "-") != 0, is_input = false;
  struct stat before = to_file ? output_status(options->output) : (struct stat){0};
  bool listed = list_inputs(options, &inputs, err) &&
                (!to_file || file_list_find_output(&inputs, options->output, &is_input, err));
  struct profile *profile = listed ? fleet_merge(&inputs, &options->fleet, &messages, err) : NULL;
  bool ok = profile && has_asked_format(profile, options, err) &&
            keep_hottest(profile, options->keep, &messages, err) &&
            (!options->release || for_bolt(profile, options->release, &messages, err));
  program_say_all(&messages);
  ok = ok && deliver(profile, options, is_input ? &before : NULL, err);
  profile_free(profile);
  file_list_free(&inputs);
  return ok;
}

static int run(const string_list *arguments) {
  struct merge_options options = {
      .keep = 100, .fleet.binary.max_stale = -1, .fleet.reader.needs_end_marker = true};
  struct fleet_options *fleet = &options.fleet;
  const struct option table[] = {
      {"o", "FILE", "write to FILE; .gz and .zst compress", option_string, &options.output,
       .last_wins = true},
      {"f", "LIST", "take inputs from LIST: lines of [WEIGHT,]PATH", option_strings,
       &options.lists},
      {"j", "N", "use N threads, not all cores", option_number, &fleet->threads},
      {"skip-bad", NULL, "leave out damaged files, and name them", option_flag, &fleet->skip_bad},
      {"binary", "BIN", "take only inputs that fit BIN; repeat for --onto", option_strings,
       &options.binaries},
      {"max-stale", "PERCENT", "the stale weight that still fits; 1 by default", option_percent,
       &fleet->binary.max_stale},
      {"format", "fdata", "with --binary: add up any formats as fdata", option_format,
       &fleet->binary.to_fdata},
      {"allow-mixed-builds", NULL, "merge what only appears to be of different builds", option_flag,
       &fleet->allow_mixed_builds},
      {"sum-key", "KEY", "add up the values of an unknown YAML key", option_strings,
       &fleet->reader.sum_keys},
      {"weighted-input", "W,PATH", "an input whose counts are multiplied by W", option_strings,
       &options.weighted_inputs},
      {"normalize", NULL, "first scale each input to a total of 10^9", option_flag,
       &fleet->normalize},
      {"onto", "TARGET", "carry all builds onto TARGET: a binary, or YAML", option_string,
       &fleet->onto},
      {"keep", "PERCENT", "keep the hottest functions, up to this share", option_share,
       &options.keep},
      {"for-bolt", "N", "write only what release N of BOLT reads", option_release,
       &options.release},
      {"print", "none|exec|branches", "YAML: list the functions on standard error", option_choice,
       &options.print, .last_wins = true},
      {"q", NULL, "YAML: write no profile", option_flag, &options.quiet},
      {"print-options", NULL, NULL, option_flag, &options.ignored},
      {"print-all-options", NULL, NULL, option_flag, &options.ignored},
      {NULL},
  };
  const struct program program = {
      "boltprof-merge", "INPUT...",
      "Adds up BOLT profiles of one format. An input is a file, a directory or -.",
      "boltprof-merge --skip-bad -o fleet.fdata hosts/", table};
  struct error err;
  int status;
  if (program_start(&program, arguments->count, arguments->items, &options.inputs, &status))
    status =
        open_binaries(&options, &err) && merge(&options, &err) ? STATUS_OK : program_fail(&err);
  for (size_t i = 0; i < fleet->binary.binaries.count; i++)
    binary_close(fleet->binary.binaries.items[i]);
  free(fleet->binary.binaries.items);
  strings_free(&options.binaries);
  strings_free(&options.inputs);
  strings_free(&options.lists);
  strings_free(&options.weighted_inputs);
  strings_free(&fleet->reader.sum_keys);
  return status;
}

int main(int argc, char **argv) {
  string_list arguments = {0};
  struct error err;
  bool ok = true;
  for (int i = 1; ok && i < argc; i++)
    ok = arguments_expand(argv[i], &arguments, &err);
  int status = ok ? run(&arguments) : program_fail(&err);
  strings_free(&arguments);
  return status;
}
