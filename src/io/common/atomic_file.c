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
#include <sys/syscall.h>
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

/* A temporary is named `stem` and then its writer's thread number, so two runs never share one. */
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
static bool create_temporary(ice_atomic_file *atomic, bool removes_leftovers) {
  char *folder = ice_folder_of(atomic->target);
  char *stem = ice_text_format("%.200s.partial-", ice_file_name(atomic->target));
  if (removes_leftovers) remove_leftovers(folder, stem);
  char *name = ice_text_format("%s%s%ld", folder, stem, (long)syscall(SYS_gettid));
  free(folder);
  free(stem);
  if (!set_path(atomic->temporary, name)) return false;
  unlink(atomic->temporary); /* a killed run may have had our number */
  const int descriptor = open(atomic->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  return descriptor >= 0 && close(descriptor) == 0;
}

static ice_status refuse_place(const ice_atomic_file *atomic, int cause, ice_error *err) {
  if (cause == ENOENT)
    return ice_fail(err, ICE_BAD_INPUT, "%s: its folder does not exist; create it, or name another",
                    atomic->path);
  if (cause == ENOSPC || cause == EDQUOT || cause == EIO || cause == EMFILE || cause == ENOMEM)
    return ice_atomic_file_fail(atomic, strerror(cause), err);
  return ice_fail(err, ICE_BAD_INPUT, "%s: cannot write there: %s; name another place",
                  atomic->path, strerror(cause));
}

static bool discards(const char *path) {
  struct stat file, null;
  return stat(path, &file) == 0 && S_ISCHR(file.st_mode) && stat("/dev/null", &null) == 0 &&
         file.st_rdev == null.st_rdev;
}

static ice_status begin(ice_atomic_file *atomic, bool removes_leftovers, ice_error *err) {
  if (discards(atomic->path)) return ICE_OK;
  struct stat old;
  const bool exists = stat(atomic->path, &old) == 0;
  if (!exists && errno != ENOENT) return refuse_place(atomic, errno, err);
  if (exists ? !S_ISREG(old.st_mode) : !*ice_file_name(atomic->path))
    return ice_fail(err, ICE_BAD_INPUT,
                    "%s: this is a folder, pipe or device; name an ordinary file", atomic->path);
  if ((exists && access(atomic->path, W_OK) != 0) || !follow_links(atomic->path, atomic->target) ||
      !create_temporary(atomic, removes_leftovers))
    return refuse_place(atomic, errno, err);
  if (exists) chmod(atomic->temporary, (old.st_mode & 0777) | S_IRUSR | S_IWUSR);
  return ICE_OK;
}

void ice_atomic_file_abandon(const ice_atomic_file *atomic) {
  if (atomic->comm->rank == 0 && *atomic->temporary) unlink(atomic->temporary);
  ice_comm_barrier(atomic->comm);
}

static ice_status begin_together(ice_atomic_file *atomic, const ice_comm *comm, const char *path,
                                 bool removes_leftovers, ice_error *err) {
  *atomic = (ice_atomic_file){.comm = comm, .path = path};
  if (ice_agree(comm, err)) return err->status;
  if (comm->rank == 0) begin(atomic, removes_leftovers, err);
  if (ice_agree(comm, err)) return err->status;
  ice_comm_broadcast(comm, atomic->temporary, sizeof atomic->temporary, 0);
  if (*atomic->temporary && access(atomic->temporary, W_OK) != 0)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: rank %d cannot write there: %s; name a folder that all nodes share", path,
             comm->rank, strerror(errno));
  if (ice_agree(comm, err)) ice_atomic_file_abandon(atomic);
  return err->status;
}

ice_status ice_atomic_file_begin(ice_atomic_file *atomic, const ice_comm *comm, const char *path,
                                 ice_error *err) {
  return begin_together(atomic, comm, path, true, err);
}

/* It holds no lock, so a temporary that looks left behind may be that of a job on another node. */
ice_status ice_atomic_file_check(const ice_comm *comm, const char *path, ice_error *err) {
  ice_atomic_file atomic;
  if (!begin_together(&atomic, comm, path, false, err)) ice_atomic_file_abandon(&atomic);
  return err->status;
}

char *ice_atomic_file_target(const char *path) {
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

char *ice_atomic_file_way_back(const ice_atomic_file *atomic) {
  char *from = real_folder(atomic->target), *to = real_folder("./"), *way = ice_text_copy("");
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

ice_status ice_atomic_file_write_text(const ice_comm *comm, const char *path, const char *text,
                                      ice_error *err) {
  ice_atomic_file atomic;
  if (ice_atomic_file_begin(&atomic, comm, path, err) || !*atomic.temporary) return err->status;
  if (comm->rank == 0) {
    FILE *file = fopen(atomic.temporary, "w");
    const bool written = file && fputs(text, file) >= 0;
    if (!file || fclose(file) != 0 || !written) ice_atomic_file_fail(&atomic, strerror(errno), err);
  }
  return ice_atomic_file_finish(&atomic, false, err);
}

ice_status ice_atomic_file_copy(const char *from, const char *to, ice_error *err) {
  ice_atomic_file atomic;
  if (ice_atomic_file_begin(&atomic, &ice_comm_alone, to, err)) return err->status;
  const int in = open(from, O_RDONLY | O_CLOEXEC),
            out = open(atomic.temporary, O_WRONLY | O_CLOEXEC);
  ssize_t sent = in >= 0 && out >= 0 ? 1 : -1;
  while (sent > 0) sent = sendfile(out, in, NULL, 1 << 30);
  if (sent < 0) ice_atomic_file_fail(&atomic, strerror(errno), err);
  if (in >= 0) close(in);
  if (out >= 0) close(out);
  return ice_atomic_file_finish(&atomic, true, err);
}

ice_atomic_file ice_atomic_file_in_place(const ice_comm *comm, const char *path) {
  ice_atomic_file atomic = {.comm = comm, .path = path, .is_in_place = true};
  if (!discards(path)) snprintf(atomic.temporary, sizeof atomic.temporary, "%s", path);
  return atomic;
}

ice_status ice_atomic_file_fail(const ice_atomic_file *atomic, const char *cause, ice_error *err) {
  if (atomic->is_in_place)
    return ice_fail(err, ICE_SYSTEM_FAULT,
                    "%s: writing failed: %s; the steps that it had are kept, so see to the disk, "
                    "and go on from the last checkpoint",
                    atomic->path, cause);
  return ice_fail(err, ICE_SYSTEM_FAULT,
                  "%s: writing failed: %s; free some space or name another place (any earlier "
                  "file of this name is untouched)",
                  atomic->path, cause);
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

ice_status ice_atomic_file_reserve(const ice_atomic_file *atomic, int64_t bytes, bool grows,
                                   ice_error *err) {
  const int descriptor = open(atomic->temporary, O_WRONLY | O_CLOEXEC);
  const int failure =
      descriptor < 0 ? errno : allocate(descriptor, grows ? FALLOC_FL_KEEP_SIZE : 0, bytes);
  if (descriptor >= 0) close(descriptor);
  if (!failure) return err->status;
  char *cause =
      ice_text_format("no room for %s (%s)", ice_bytes((double)bytes).text, strerror(failure));
  ice_atomic_file_fail(atomic, cause, err);
  free(cause);
  return err->status;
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

ice_status ice_atomic_file_flush(const ice_atomic_file *atomic, ice_error *err) {
  /* Each node has its own cache of what its ranks wrote. */
  if (*atomic->temporary && atomic->comm->node_rank == 0 &&
      !flush_to_disk(atomic->temporary, O_WRONLY))
    ice_atomic_file_fail(atomic, strerror(errno), err);
  return ice_agree(atomic->comm, err);
}

static void put_in_place(const ice_atomic_file *atomic, bool durable, ice_error *err) {
  if (rename(atomic->temporary, atomic->target) != 0)
    ice_atomic_file_fail(atomic, strerror(errno), err);
  if (err->status || !durable) return;
  char *folder = ice_folder_of(atomic->target);
  flush_to_disk(folder, O_RDONLY); /* not every file system can, and the file is whole either way */
  free(folder);
}

ice_status ice_atomic_file_finish(const ice_atomic_file *atomic, bool durable, ice_error *err) {
  const ice_comm *comm = atomic->comm;
  if (ice_agree(comm, err) == ICE_OK && *atomic->temporary) {
    if (durable) ice_atomic_file_flush(atomic, err);
    if (!err->status && comm->rank == 0) put_in_place(atomic, durable, err);
  }
  if (ice_agree(comm, err)) ice_atomic_file_abandon(atomic);
  return err->status;
}
