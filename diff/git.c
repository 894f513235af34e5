#include "diff/git.h"

enum { PATH, OLD_FILE, OLD_ID, OLD_MODE, NEW_FILE, NEW_ID, NEW_MODE, NEW_PATH, MESSAGE };
enum { CHANGE_ARGUMENTS = NEW_MODE + 1, RENAME_ARGUMENTS = MESSAGE + 1 };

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
  static const size_t forms[] = {CHANGE_ARGUMENTS, RENAME_ARGUMENTS};
  for (size_t i = 0; i < COUNT_OF(forms); i++)
    if (count > forms[i] && asks_for_git(count - forms[i], arguments) &&
        is_mode(arguments[count - forms[i] + OLD_MODE]) &&
        is_mode(arguments[count - forms[i] + NEW_MODE]))
      return forms[i];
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
    settings->sides[side].title = titles->items[titles->count - 1];
  }
}
