#include "io/common/atomic_file.h"

#include "base/memory.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* Takes `text` over. Fails, and sets errno, if it is too long for a path. */
static bool set_path(char path[PATH_MAX], char *text) {
  const bool fits = strlen(text) < PATH_MAX;
  if (fits) memcpy(path, text, strlen(text) + 1);
  free(text);
  errno = ENAMETOOLONG;
  return fits;
}

/* Unlike realpath(), this reaches a target that does not exist yet. Sets errno on failure. */
static bool follow_links(const char *path, char target[PATH_MAX]) {
  if (!set_path(target, ice_text_copy(path))) return false;
  for (int hops = 0; hops < 40; hops++) {
    char link[PATH_MAX] = {0};
    if (readlink(target, link, sizeof link - 1) < 0) return true;
    const int kept = link[0] == '/' ? 0 : (int)(ice_file_name(target) - target);
    if (!set_path(target, ice_text_format("%.*s%s", kept, target, link))) return false;
  }
  errno = ELOOP;
  return false;
}

/* A temporary is named `stem` and then its writer's process number, so two runs never share one. */
static void remove_leftovers(const char *folder, const char *stem) {
  DIR *listing = opendir(folder);
  if (!listing) return;
  for (const struct dirent *entry; (entry = readdir(listing));) {
    if (strncmp(entry->d_name, stem, strlen(stem)) != 0) continue;
    char *end = NULL;
    const pid_t writer = (pid_t)strtol(entry->d_name + strlen(stem), &end, 10);
    if (writer > 0 && !*end && kill(writer, 0) != 0) unlinkat(dirfd(listing), entry->d_name, 0);
  }
  closedir(listing);
}

/* Sets errno on failure. */
static bool create_temporary(ice_draft *draft, bool tidies) {
  char *folder = ice_folder_of(draft->target);
  char *stem = ice_text_format("%.200s.partial-", ice_file_name(draft->target));
  if (tidies) remove_leftovers(folder, stem);
  char *name = ice_text_format("%s%s%ld", folder, stem, (long)getpid());
  free(folder);
  free(stem);
  if (!set_path(draft->temporary, name)) return false;
  unlink(draft->temporary); /* a killed run may have had our number */
  const int descriptor = open(draft->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  return descriptor >= 0 && close(descriptor) == 0;
}

static ice_status refuse_place(const ice_draft *draft, int cause, ice_error *err) {
  if (cause == ENOENT)
    return ice_fail(err, ICE_BAD_INPUT, "%s: its folder does not exist; create it, or name another",
                    draft->path);
  if (cause == ENOSPC || cause == EDQUOT || cause == EIO || cause == EMFILE || cause == ENOMEM)
    return ice_draft_fail(draft, strerror(cause), err);
  return ice_fail(err, ICE_BAD_INPUT, "%s: cannot write there: %s; name another place", draft->path,
                  strerror(cause));
}

static bool discards(const char *path) {
  struct stat file, null;
  return stat(path, &file) == 0 && S_ISCHR(file.st_mode) && stat("/dev/null", &null) == 0 &&
         file.st_rdev == null.st_rdev;
}

static ice_status begin(ice_draft *draft, bool tidies, ice_error *err) {
  if (discards(draft->path)) return ICE_OK;
  struct stat old;
  const bool exists = stat(draft->path, &old) == 0;
  if (!exists && errno != ENOENT) return refuse_place(draft, errno, err);
  if (exists ? !S_ISREG(old.st_mode) : !*ice_file_name(draft->path))
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: this is a folder, pipe or device; name an ordinary file", draft->path);
  if ((exists && access(draft->path, W_OK) != 0) || !follow_links(draft->path, draft->target) ||
      !create_temporary(draft, tidies))
    return refuse_place(draft, errno, err);
  if (exists) chmod(draft->temporary, (old.st_mode & 0777) | S_IRUSR | S_IWUSR);
  return ICE_OK;
}

static ice_status begin_together(ice_draft *draft, const ice_comm *comm, const char *path,
                                 bool tidies, ice_error *err) {
  *draft = (ice_draft){.comm = comm, .path = path};
  if (ice_agree(comm, err)) return err->status;
  if (comm->rank == 0) begin(draft, tidies, err);
  if (ice_agree(comm, err)) return err->status;
  ice_comm_broadcast(comm, draft->temporary, sizeof draft->temporary, 0);
  if (*draft->temporary && access(draft->temporary, W_OK) != 0)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: rank %d cannot write there: %s; name a folder that all nodes share", path,
             comm->rank, strerror(errno));
  if (ice_agree(comm, err)) ice_draft_abandon(draft);
  return err->status;
}

ice_status ice_draft_begin(ice_draft *draft, const ice_comm *comm, const char *path,
                           ice_error *err) {
  return begin_together(draft, comm, path, true, err);
}

/* It holds no lock, so a temporary that looks left behind may be that of a job on another node. */
ice_status ice_draft_check(const ice_comm *comm, const char *path, ice_error *err) {
  ice_draft draft;
  if (!begin_together(&draft, comm, path, false, err)) ice_draft_abandon(&draft);
  return err->status;
}

char *ice_draft_target(const char *path) {
  char target[PATH_MAX];
  return !discards(path) && follow_links(path, target) ? ice_text_copy(target) : NULL;
}

static char *real_folder(const char *path) {
  char *folder = ice_folder_of(path), *real = realpath(folder, NULL);
  char *whole = ice_text_format("%s/", real && real[1] ? real : "");
  free(real);
  free(folder);
  return whole;
}

char *ice_draft_way_back(const ice_draft *draft) {
  char *from = real_folder(draft->target), *to = real_folder("./"), *way = ice_text_copy("");
  size_t shared = 0;
  for (size_t i = 0; from[i] && from[i] == to[i]; i++)
    if (from[i] == '/') shared = i + 1;
  for (const char *at = from + shared; *at; at++)
    if (*at == '/') ice_text_append(&way, "../");
  ice_text_append(&way, "%s", to + shared);
  free(from);
  free(to);
  return way;
}

ice_status ice_draft_copy(const char *from, const char *to, ice_error *err) {
  ice_draft draft;
  if (ice_draft_begin(&draft, &ice_comm_alone, to, err)) return err->status;
  const int in = open(from, O_RDONLY | O_CLOEXEC),
            out = open(draft.temporary, O_WRONLY | O_CLOEXEC);
  ssize_t sent = in >= 0 && out >= 0 ? 1 : -1;
  while (sent > 0) sent = sendfile(out, in, NULL, 1 << 30);
  if (sent < 0) ice_draft_fail(&draft, strerror(errno), err);
  if (in >= 0) close(in);
  if (out >= 0) close(out);
  return ice_draft_finish(&draft, true, err);
}

ice_draft ice_draft_in_place(const ice_comm *comm, const char *path) {
  ice_draft draft = {.comm = comm, .path = path, .is_in_place = true};
  if (!discards(path)) snprintf(draft.temporary, sizeof draft.temporary, "%s", path);
  return draft;
}

ice_status ice_draft_fail(const ice_draft *draft, const char *cause, ice_error *err) {
  if (draft->is_in_place)
    return ice_fail(err, ICE_SYSTEM_FAULT,
                    "%s: writing failed: %s; the steps that it had are kept, so see to the disk, "
                    "and go on from the last checkpoint",
                    draft->path, cause);
  return ice_fail(err, ICE_SYSTEM_FAULT,
                  "%s: writing failed: %s; free some space or name another place (any earlier "
                  "file of this name is untouched)",
                  draft->path, cause);
}

/* Returns 0 or an errno. */
static int allocate(int descriptor, int mode, int64_t bytes) {
  struct rlimit limit; /* going over it would raise SIGXFSZ, which kills */
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)bytes > limit.rlim_cur) return EFBIG;
  while (fallocate(descriptor, mode, 0, bytes) != 0) {
    if (errno == EINTR) continue;
    if (errno != EOPNOTSUPP && errno != ENOSYS) return errno;
    /* posix_fallocate would write to every block here. Looking at the free space has to do. */
    struct statvfs disk;
    const bool knows = fstatvfs(descriptor, &disk) == 0 && disk.f_blocks > 0;
    return knows && (double)disk.f_bavail * (double)disk.f_frsize < (double)bytes ? ENOSPC : 0;
  }
  return 0;
}

static ice_status reserve(const ice_draft *draft, int mode, int64_t bytes, ice_error *err) {
  const int descriptor = open(draft->temporary, O_WRONLY | O_CLOEXEC);
  const int failure = descriptor < 0 ? errno : allocate(descriptor, mode, bytes);
  if (descriptor >= 0) close(descriptor);
  if (!failure) return err->status;
  char *cause =
      ice_text_format("no room for %s (%s)", ice_bytes((double)bytes).text, strerror(failure));
  ice_draft_fail(draft, cause, err);
  free(cause);
  return err->status;
}

ice_status ice_draft_reserve(const ice_draft *draft, int64_t bytes, ice_error *err) {
  return reserve(draft, 0, bytes, err);
}

ice_status ice_draft_reserve_ahead(const ice_draft *draft, int64_t bytes, ice_error *err) {
  return reserve(draft, FALLOC_FL_KEEP_SIZE, bytes, err);
}

/* Sets errno on failure. */
static bool flush_to_disk(const char *path, int mode) {
  const int descriptor = open(path, mode | O_CLOEXEC);
  if (descriptor < 0) return false;
  const int failure = fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
  close(descriptor);
  errno = failure;
  return !failure;
}

ice_status ice_draft_flush(const ice_draft *draft, ice_error *err) {
  /* Each node has its own cache of what its ranks wrote. */
  if (*draft->temporary && draft->comm->node_rank == 0 &&
      !flush_to_disk(draft->temporary, O_WRONLY))
    ice_draft_fail(draft, strerror(errno), err);
  return ice_agree(draft->comm, err);
}

static void put_in_place(const ice_draft *draft, bool durable, ice_error *err) {
  if (rename(draft->temporary, draft->target) != 0) ice_draft_fail(draft, strerror(errno), err);
  if (err->status || !durable) return;
  char *folder = ice_folder_of(draft->target);
  flush_to_disk(folder, O_RDONLY); /* not every file system can, and the file is whole either way */
  free(folder);
}

ice_status ice_draft_finish(const ice_draft *draft, bool durable, ice_error *err) {
  const ice_comm *comm = draft->comm;
  if (ice_agree(comm, err) == ICE_OK && *draft->temporary) {
    if (durable) ice_draft_flush(draft, err);
    if (!err->status && comm->rank == 0) put_in_place(draft, durable, err);
  }
  if (ice_agree(comm, err)) ice_draft_abandon(draft);
  return err->status;
}

void ice_draft_abandon(const ice_draft *draft) {
  if (draft->comm->rank == 0 && *draft->temporary) unlink(draft->temporary);
  ice_comm_barrier(draft->comm);
}
