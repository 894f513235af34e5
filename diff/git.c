#include "diff/git.h"

#include <limits.h>

enum { PATH, OLD_FILE, OLD_ID, OLD_MODE, NEW_FILE, NEW_ID, NEW_MODE, NEW_PATH, MESSAGE };

static bool is_mode(const char *argument) {
  return strcmp(argument, ".") == 0 || (*argument && !argument[strspn(argument, "01234567")]);
}

static bool asks_for_git(size_t count, char *const *arguments) {
  for (size_t i = 0; i < count; i++)
    if (strcmp(arguments[i], "--git") == 0 || strcmp(arguments[i], "-git") == 0)
      return true;
  return false;
}

size_t git_count_arguments(size_t count, char *const *arguments) {
  for (size_t taken = NEW_MODE + 1; taken <= MESSAGE + 1 && taken < count; taken++) {
    char *const *own = arguments + count - taken;
    if (asks_for_git(count - taken, arguments) && is_mode(own[OLD_MODE]) && is_mode(own[NEW_MODE]))
      return taken;
  }
  return 0;
}

void git_take_arguments(struct settings *settings, size_t count, char *const *arguments,
                        string_list *titles) {
  const char *paths[SIDES] = {arguments[PATH], arguments[count > NEW_PATH ? NEW_PATH : PATH]};
  for (enum side side = OLD; side < SIDES; side++) {
    const char *file = arguments[side == OLD ? OLD_FILE : NEW_FILE];
    if (strcmp(file, "/dev/null") == 0)
      strings_add(titles, file);
    else
      strings_add_format(titles, "%s/%s", side == OLD ? "a" : "b", paths[side]);
    settings->sides[side].path = strcmp(file, "-") == 0 ? "./-" : file;
    if (!settings->sides[side].title)
      settings->sides[side].title = titles->items[titles->count - 1];
  }
}

static bool is_link(const char *mode) {
  return strcmp(mode, "120000") == 0 || strcmp(mode, "160000") == 0;
}

bool git_describe_links(const struct settings *settings, char *const *arguments,
                        struct text *report) {
  for (enum side side = OLD; side < SIDES; side++) {
    FILE *file = is_link(arguments[side == OLD ? OLD_MODE : NEW_MODE])
                     ? fopen(settings->sides[side].path, "r")
                     : NULL;
    if (!file)
      continue;
    char target[PATH_MAX];
    target[fread(target, 1, sizeof target - 1, file)] = '\0';
    fclose(file);
    text_add_visible(report, settings->sides[side].title);
    text_add_string(report, ": a link to ");
    text_add_visible(report, strsep(&(char *){target}, "\n"));
    text_add_char(report, '\n');
  }
  return report->length > 0;
}
