/* boltprof-import: perf script text in, a mergeable profile out. */
#include "cli/program.h"
#include "format/write.h"
#include "import/recording.h"
#include "import/result.h"
#include "model/release.h"

#include <unistd.h>

struct request {
  const char *binary, *output;
  struct import_settings settings;
  unsigned threads;
  bool quiet;
  string_list inputs;
};

static bool import(const struct request *request, const struct file_list *files,
                   struct error *err) {
  struct counts counts = {0};
  string_list warnings = {0}, summary = {0};
  struct profile *profile = NULL;
  if (recordings_read(files, &request->settings, request->threads, &counts, &warnings, err))
    profile = result_build(&counts, &request->settings, &summary, err);
  program_say_all(&warnings);
  bool ok = profile && profile_write(profile, request->output, err);
  /* Without a profile, the summary is the explanation. */
  if (!profile || (ok && !request->quiet))
    program_say_all(&summary);
  strings_free(&summary);
  profile_free(profile);
  counts_free(&counts);
  return ok;
}

static bool run(struct request *request, struct error *err) {
  if (!request->binary)
    return error_set(err, "name the binary that was recorded with --binary; see --help");
  if (request->inputs.count == 0 && isatty(STDIN_FILENO))
    return error_set(err, "name the files of perf script text, or pipe it in; see --help");
  if (request->inputs.count == 0)
    strings_add(&request->inputs, "-");
  struct file_list files = {0};
  struct binary *binary = binary_open(request->binary, err);
  request->settings.binary = binary;
  char *real_path = realpath(request->binary, NULL);
  request->settings.real_path = real_path;
  bool ok = binary != NULL;
  if (ok && binary->rewritten && !binary->bolted)
    ok =
        error_at(err, binary->path, 0,
                 "BOLT wrote this binary without --enable-bat, so nothing leads from its addresses "
                 "back to the original's; record the original, or one made with that option");
  for (size_t i = 0; ok && i < request->inputs.count; i++)
    ok = file_list_add(&files, request->inputs.items[i], WEIGHT_ONE, err);
  ok = ok && import(request, &files, err);
  file_list_free(&files);
  free(real_path);
  binary_close(binary);
  return ok;
}

int main(int argc, char **argv) {
  struct request request = {0};
  struct import_settings *settings = &request.settings;
  const struct option options[] = {
      {"binary", "FILE", "the executable or shared object that was recorded", option_string,
       &request.binary},
      {"o", "FILE", "write here, not to standard output", option_string, &request.output},
      {"format", "auto|fdata|preaggregated", "auto: by whether there are branch stacks",
       option_choice, &settings->format},
      {"for-bolt", "N", "use the records of release N, not only those of all", option_release,
       &settings->release},
      {"event", "NAME", "take the samples of this event only", option_string, &settings->event},
      {"mapped-as", "NAME", "the binary's name or path on the recording host", option_string,
       &settings->mapped_as},
      {"ignore-build-id", NULL, "go by the name even if the build-id differs", option_flag,
       &settings->ignore_build_id},
      {"j", "N", "read N files at once; all usable cores by default", option_number,
       &request.threads},
      {"q", NULL, "leave out the summary of used and dropped samples", option_flag, &request.quiet},
      {NULL},
  };
  const struct program program = {
      "boltprof-import", "--binary FILE [PERF-TEXT]...",
      "Turns perf script text, with its mapping events, into a profile: plain samples\n"
      "into fdata, and branch stacks into pre-aggregated text for perf2bolt --pa.",
      "perf script --show-mmap-events --show-task-events -F pid,brstack |\n"
      "         boltprof-import --binary server -o host.preagg",
      options};
  int status = STATUS_OK;
  if (!program_start(&program, (size_t)argc - 1, argv + 1, &request.inputs, &status))
    return status;
  struct error err;
  if (!run(&request, &err))
    status = program_fail(&err);
  strings_free(&request.inputs);
  return status;
}
