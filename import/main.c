/* boltprof-import: what perf recorded in, a profile for each binary out. */
#include "cli/program.h"
#include "format/write.h"
#include "import/recording.h"
#include "import/result.h"
#include "model/release.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

struct request {
  string_list binaries, pids, inputs;
  const char *output;
  struct import_settings settings;
};

/* Each member is an array with an item for each binary. */
struct targets {
  size_t count;
  struct import_settings *settings;
  struct counts *counts;
  struct profile **profiles;
};

static bool parse_pids(const string_list *values, pid_list *pids, struct error *err) {
  for (size_t i = 0; i < values->count; i++) {
    for (const char *at = values->items[i], *end = at; *end || at == end; at = end + 1) {
      uint64_t pid;
      end = strchrnul(at, ',');
      if (!parse_digits(at, (size_t)(end - at), 10, &pid) || pid > INT32_MAX)
        return error_set(err, "--pid: expected process ids with commas between them, found '%s'",
                         values->items[i]);
      *ARRAY_PUSH(*pids) = (uint32_t)pid;
    }
  }
  return true;
}

static bool is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool names_fdata(const char *path) {
  struct line name = {path, strlen(path)};
  return line_ends_with(name, ".fdata") || line_ends_with(name, ".fdata.gz") ||
         line_ends_with(name, ".fdata.zst");
}

static bool check_request(struct request *request, struct error *err) {
  const string_list *binaries = &request->binaries;
  const char *output = request->output;
  if (binaries->count == 0)
    return error_set(err, "name the binary that was recorded with --binary; see --help");
  if (request->inputs.count == 0 && isatty(STDIN_FILENO))
    return error_set(err, "name perf.data or the text of perf script, or pipe it in; see --help");
  if (request->inputs.count == 0)
    strings_add(&request->inputs, "-");
  if (binaries->count > 1 &&
      (!output || strcmp(output, "-") == 0 || (access(output, F_OK) == 0 && !is_folder(output))))
    return error_set(err, "%s and %s each get a profile, so name a folder for them with -o",
                     binaries->items[0], binaries->items[1]);
  if (binaries->count > 1 && request->settings.mapped_as)
    return error_set(err, "--mapped-as names one binary, but --binary is given several times");
  for (size_t i = 0; i < binaries->count; i++)
    for (size_t earlier = 0; earlier < i; earlier++)
      if (strcmp(basename(binaries->items[i]), basename(binaries->items[earlier])) == 0)
        return error_set(err, "the profiles of %s and %s would have one name; import them apart",
                         binaries->items[earlier], binaries->items[i]);
  if (request->settings.format == IMPORT_AUTO && output && names_fdata(output))
    request->settings.format = IMPORT_FDATA;
  return parse_pids(&request->pids, &request->settings.pids, err);
}

static bool open_binary(const char *path, struct import_settings *settings, struct error *err) {
  struct binary *binary = binary_open(path, err);
  if (!(settings->binary = binary))
    return false;
  if (binary->rewritten && !binary->bolted)
    return error_at(
        err, path, 0,
        "BOLT wrote this binary without --enable-bat, so nothing leads from its addresses "
        "back to the original's; record the original, or one made with that option");
  settings->real_path = realpath(path, NULL);
  if (!binary_prepare_code(binary, err))
    settings->code_problem = copy_string(err->message + err->reason_at);
  return true;
}

static bool write_profiles(const struct targets *targets, const char *output, struct error *err) {
  struct write_options options = {targets->settings->threads};
  if (targets->count == 1 && !(output && is_folder(output)))
    return profile_write(targets->profiles[0], output, options, err);
  bool ok = mkdir(output, 0777) == 0 || errno == EEXIST || error_from_errno(err, output);
  for (size_t i = 0; ok && i < targets->count; i++) {
    const struct profile *profile = targets->profiles[i];
    struct text path = {0};
    text_add_format(&path, "%s/%s.%s", output, basename(targets->settings[i].binary->path),
                    profile->header.format == FORMAT_FDATA ? "fdata" : "preagg");
    ok = profile_write(profile, text_string(&path), options, err);
    text_free(&path);
  }
  return ok;
}

/* Nothing is written unless every binary has a profile. */
static bool import(const struct request *request, const struct targets *targets,
                   const struct file_list *files, struct error *err) {
  string_list warnings = {0}, summary = {0};
  bool built =
      recordings_read(files, targets->settings, targets->count, targets->counts, &warnings, err);
  for (size_t i = 0; built && i < targets->count; i++) {
    if (targets->count > 1)
      strings_add_format(&summary, "%s:", targets->settings[i].binary->path);
    built = (targets->profiles[i] = result_build(&targets->counts[i], &targets->settings[i],
                                                 &warnings, &summary, err));
  }
  program_say_all(&warnings);
  bool ok = built && write_profiles(targets, request->output, err);
  /* Without a profile, the summary is the explanation. */
  if (!built || (ok && !request->settings.quiet))
    program_say_all(&summary);
  strings_free(&summary);
  return ok;
}

static bool run(struct request *request, struct error *err) {
  if (!check_request(request, err))
    return false;
  size_t count = request->binaries.count;
  struct targets targets = {count, allocate(count, sizeof *targets.settings),
                            allocate(count, sizeof *targets.counts),
                            allocate(count, sizeof(struct profile *))};
  struct file_list files = {0};
  bool ok = true;
  for (size_t i = 0; ok && i < count; i++) {
    targets.settings[i] = request->settings;
    targets.settings[i].real_path = targets.settings[i].code_problem = NULL;
    ok = open_binary(request->binaries.items[i], &targets.settings[i], err);
  }
  for (size_t i = 0; ok && i < request->inputs.count; i++)
    ok = file_list_add(&files, request->inputs.items[i], WEIGHT_ONE, err);
  ok = ok && import(request, &targets, &files, err);
  for (size_t i = 0; i < count; i++) {
    profile_free(targets.profiles[i]);
    counts_free(&targets.counts[i]);
    free((char *)targets.settings[i].real_path);
    free((char *)targets.settings[i].code_problem);
    binary_close((struct binary *)targets.settings[i].binary);
  }
  free(targets.settings);
  free(targets.counts);
  free(targets.profiles);
  file_list_free(&files);
  return ok;
}

int main(int argc, char **argv) {
  struct request request = {0};
  struct import_settings *settings = &request.settings;
  const struct option options[] = {
      {"binary", "FILE", "the executable, library or vmlinux; may be repeated", option_strings,
       &request.binaries},
      {"o", "FILE", "write here; a folder if there are several binaries", option_string,
       &request.output},
      {"format", "auto|fdata|preaggregated", "auto: by -o's name, then by the samples",
       option_choice, &settings->format},
      {"for-bolt", "N", "use the records of release N, not only those of all", option_release,
       &settings->release},
      {"event", "NAME", "take the samples of this event only", option_string, &settings->event},
      {"pid", "PID,...", "take the samples of these processes only", option_strings, &request.pids},
      {"ignore-branches", NULL, "take the samples' own addresses, not their stacks", option_flag,
       &settings->ignore_branches},
      {"mapped-as", "NAME", "the binary's name or path on the recording host", option_string,
       &settings->mapped_as},
      {"ignore-build-id", NULL, "go by the name even if the build-id differs", option_flag,
       &settings->ignore_build_id},
      {"j", "N", "use N threads; all usable cores by default", option_number, &settings->threads},
      {"q", NULL, "leave out the summary of used and dropped samples", option_flag,
       &settings->quiet},
      {NULL},
  };
  const struct program program = {
      "boltprof-import", "--binary FILE [RECORDING]...",
      "Turns perf.data, the text of perf script, or pre-aggregated text into a\n"
      "profile for llvm-bolt and boltprof-merge.",
      "boltprof-import --binary server perf.data -o host.fdata", options};
  int status = STATUS_OK;
  struct error err;
  if (program_start(&program, (size_t)argc - 1, argv + 1, &request.inputs, &status) &&
      !run(&request, &err))
    status = program_fail(&err);
  strings_free(&request.inputs);
  strings_free(&request.binaries);
  strings_free(&request.pids);
  free(settings->pids.items);
  return status;
}
