#include "io/output.h"

#include "base/threads.h"
#include "cli/program.h"
#include "io/sink.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <pthread.h>
#include <signal.h>
#include <sys/vfs.h>
#include <sys/xattr.h>
#include <unistd.h>

enum { BLOCK_SIZE = 128 << 10, MOST_LINKS = 40, MOST_NAME_TRIES = 1000, MOST_LOCK_TRIES = 200 };
enum { LEAST_BATCHES = 4 }; /* To be worth a thread. */

struct output {
  const char *name;
  int fd;
  FILE *stream;
  bool standard;
  struct text target;    /* The file to replace; empty when writing through. */
  struct text temporary; /* The draft's name, while it has one. */
  bool expects, holds_signals;
  struct stat expected;
  sigset_t old_signals;
  char buffer[BLOCK_SIZE / 2];
};

static size_t folder_length(struct text *path) {
  const char *slash = strrchr(text_string(path), '/');
  return slash ? (size_t)(slash + 1 - path->bytes) : 0;
}

static void folder_of(struct text *path, struct text *folder) {
  folder->length = 0;
  size_t length = folder_length(path);
  text_add(folder, length ? path->bytes : "./", length ? length : 2);
}

/* /dev/stdout and /dev/fd/N lead through /proc to a file that somebody holds open. */
static bool is_descriptor_link(struct text *path) {
  struct text folder = {0};
  struct statfs system;
  folder_of(path, &folder);
  bool in_proc = statfs(text_string(&folder), &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
  text_free(&folder);
  return in_proc;
}

/* Follows links to the name that must be replaced, which need not exist. False to write through. */
static bool follow_links(struct text *path) {
  char link[PATH_MAX];
  for (int i = 0; i < MOST_LINKS; i++) {
    ssize_t length = readlink(text_string(path), link, sizeof link);
    if (length <= 0)
      return true;
    if (is_descriptor_link(path))
      break;
    path->length = link[0] == '/' ? 0 : folder_length(path);
    text_add(path, link, (size_t)length);
  }
  return false;
}

/* Gives the draft a name beside the target: creates it, or links the open nameless one. Signals
 * that would strand the name wait until it is gone. */
static bool name_draft(struct output *output) {
  static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
  sigset_t signals;
  sigemptyset(&signals);
  for (size_t i = 0; i < COUNT_OF(endings); i++)
    sigaddset(&signals, endings[i]);
  output->holds_signals = pthread_sigmask(SIG_BLOCK, &signals, &output->old_signals) == 0;

  char draft[64];
  snprintf(draft, sizeof draft, "/proc/self/fd/%d", output->fd);
  for (int try = 0; try < MOST_NAME_TRIES; try++) {
    folder_of(&output->target, &output->temporary);
    text_add_format(&output->temporary, ".boltprof-%d-%d.tmp", getpid(), try);
    const char *name = text_string(&output->temporary);
    if (output->fd >= 0
            ? linkat(AT_FDCWD, draft, AT_FDCWD, name, AT_SYMLINK_FOLLOW) == 0
            : (output->fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)) >= 0)
      return true;
    if (errno != EEXIST)
      break;
  }
  output->temporary.length = 0;
  return false;
}

/* A nameless draft vanishes however the process ends. Some file systems, such as NFS, have none. */
static bool open_draft(struct output *output) {
  struct text folder = {0};
  folder_of(&output->target, &folder);
  if (access("/proc/self/fd", X_OK) == 0)
    output->fd = open(text_string(&folder), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  text_free(&folder);
  return output->fd >= 0 || name_draft(output);
}

/* Only root may give a file away, but any member may keep its group. Where that fails too, the
 * writer's own group must not gain what the old one was granted. */
static void copy_access(int fd, const char *path, const struct stat *old) {
  static const char acl_name[] = "system.posix_acl_access";
  char acl[XATTR_SIZE_MAX];
  ssize_t length = getxattr(path, acl_name, acl, sizeof acl);
  if (length > 0)
    fsetxattr(fd, acl_name, acl, (size_t)length, 0);
  mode_t mode = old->st_mode & 0777;
  if (fchown(fd, old->st_uid, old->st_gid) != 0 && fchown(fd, (uid_t)-1, old->st_gid) != 0)
    mode &= ~(mode_t)S_IRWXG | (mode & S_IRWXO) << 3;
  fchmod(fd, mode);
}

static bool open_file(struct output *output, const char *path) {
  struct stat old;
  bool exists = stat(path, &old) == 0;
  text_add_string(&output->target, path);
  if ((exists && !S_ISREG(old.st_mode)) || !*path || !follow_links(&output->target)) {
    output->target.length = 0;
    output->fd = open(path, O_WRONLY | O_CLOEXEC | (exists && S_ISREG(old.st_mode) ? O_APPEND : 0));
    return output->fd >= 0;
  }
  if ((exists && access(path, W_OK) != 0) || !open_draft(output))
    return false;
  if (exists)
    copy_access(output->fd, path, &old);
  return true;
}

static void release(struct output *output) {
  if (output->fd >= 0 && !output->standard)
    close(output->fd);
  if (output->temporary.length)
    unlink(text_string(&output->temporary));
  if (output->holds_signals)
    pthread_sigmask(SIG_SETMASK, &output->old_signals, NULL);
  text_free(&output->target);
  text_free(&output->temporary);
  free(output);
}

static struct output *start(const char *path, bool gzip, struct error *err) {
  struct output *output = allocate(1, sizeof *output);
  output->standard = !path || strcmp(path, "-") == 0;
  output->name = output->standard ? "standard output" : path;
  output->fd = output->standard ? STDOUT_FILENO : -1;
  if (!output->standard && !open_file(output, path)) {
    error_from_errno(err, *path ? path : "''");
    release(output);
    return NULL;
  }
  output->stream = sink_open(output->fd, output->name, gzip);
  setvbuf(output->stream, output->buffer, _IOFBF, sizeof output->buffer);
  return output;
}

struct output *output_open(const char *path, struct error *err) {
  return start(path, false, err);
}

struct output *output_open_compressed(const char *path, struct error *err) {
  return start(path, true, err);
}

FILE *output_stream(struct output *output) {
  return output->stream;
}

bool output_uses_colour(const struct output *output) {
  return output->standard && program_uses_colour(stdout);
}

struct stat output_status(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 ? status : (struct stat){0};
}

void output_expect(struct output *output, const struct stat *status) {
  output->expects = true;
  output->expected = *status;
}

static bool is_as_expected(struct output *output) {
  struct stat now = output_status(text_string(&output->target)), *then = &output->expected;
  return now.st_ino == then->st_ino && now.st_size == then->st_size &&
         memcmp(&now.st_mtim, &then->st_mtim, sizeof now.st_mtim) == 0;
}

/* Makes the last look at the old file and its replacement one step for other merges. They hold the
 * lock for a moment, so a long wait means some other program's lock, which must not stop us. */
static int lock_target(struct output *output) {
  int fd = open(text_string(&output->target), O_WRONLY | O_CLOEXEC);
  for (int try = 0; fd >= 0 && try < MOST_LOCK_TRIES; try++) {
    if (fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) == 0 || errno != EAGAIN)
      break;
    usleep(10000);
  }
  return fd;
}

static bool refuse_write(const struct output *output, struct error *err) {
  return error_set(err, "%s: cannot write: %m", output->name);
}

static bool replace_target(struct output *output, struct error *err) {
  /* Without the sync, a crash could leave the new name on a file whose data never arrived. */
  if ((fsync(output->fd) != 0 && errno != EINVAL) ||
      (!output->temporary.length && !name_draft(output)))
    return refuse_write(output, err);
  int lock = output->expects ? lock_target(output) : -1;
  bool ok = !output->expects || is_as_expected(output) ||
            error_at(err, output->name, 0,
                     "another process changed this file after it was read, so it is left as it "
                     "is now; run the command again");
  ok = ok && (rename(text_string(&output->temporary), text_string(&output->target)) == 0 ||
              refuse_write(output, err));
  if (lock >= 0)
    close(lock);
  if (ok)
    output->temporary.length = 0;
  return ok;
}

bool output_commit(struct output *output, struct error *err) {
  bool ok = fclose(output->stream) != 0 ? refuse_write(output, err)
                                        : output->target.length == 0 || replace_target(output, err);
  release(output);
  return ok;
}

struct printing {
  FILE *stream;
  item_printer *print;
  const void *context;
  size_t count, batch, written; /* `written` counts batches. */
  struct text *texts;           /* For each thread. */
  pthread_mutex_t lock;
  pthread_cond_t batch_written;
};

static void print_batch(void *context, size_t batch, unsigned thread) {
  struct printing *self = context;
  struct text text = {self->texts[thread].bytes, 0, self->texts[thread].capacity};
  for (size_t i = batch * self->batch; i < MIN((batch + 1) * self->batch, self->count); i++)
    self->print(self->context, i, &text);
  self->texts[thread] = text;
  pthread_mutex_lock(&self->lock);
  while (self->written != batch)
    pthread_cond_wait(&self->batch_written, &self->lock);
  fwrite(text.bytes, 1, text.length, self->stream);
  self->written++;
  pthread_cond_broadcast(&self->batch_written);
  pthread_mutex_unlock(&self->lock);
}

void output_items(FILE *stream, item_printer *print, const void *context, size_t count,
                  size_t batch, unsigned threads) {
  size_t batches = (count + batch - 1) / batch;
  threads = threads_for(threads, batches / LEAST_BATCHES);
  struct printing self = {stream,
                          print,
                          context,
                          count,
                          batch,
                          0,
                          allocate(threads, sizeof(struct text)),
                          PTHREAD_MUTEX_INITIALIZER,
                          PTHREAD_COND_INITIALIZER};
  threads_run(threads, batches, print_batch, &self);
  for (unsigned i = 0; i < threads; i++)
    text_free(&self.texts[i]);
  free(self.texts);
}

void output_drain(FILE *stream, struct text *text) {
  if (text->length < BLOCK_SIZE)
    return;
  fwrite(text->bytes, 1, text->length, stream);
  text->length = 0;
}

void output_drain_all(FILE *stream, struct text *text) {
  if (text->length)
    fwrite(text->bytes, 1, text->length, stream);
  text_free(text);
}
