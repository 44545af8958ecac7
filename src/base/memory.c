#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

static void (*failure_handler)(size_t);

void ice_memory_on_failure(void (*handler)(size_t bytes_wanted)) { failure_handler = handler; }

static _Noreturn void run_out(size_t bytes) {
  if (failure_handler) failure_handler(bytes);
  abort();
}

static size_t total_bytes(int64_t count, size_t size) {
  size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes)) run_out(SIZE_MAX);
  return bytes ? bytes : 1;
}

/* Set-up touches gigabytes once, so with small pages it would spend most of its time in faults. */
static void ask_for_huge_pages(void *memory, size_t bytes) {
  const size_t page = (size_t)sysconf(_SC_PAGESIZE), into_page = (uintptr_t)memory % page;
  if (bytes >= (size_t)4 << 20)
    madvise((char *)memory - into_page, bytes + into_page, MADV_HUGEPAGE);
}

void *ice_alloc(int64_t count, size_t size) {
  const size_t bytes = total_bytes(count, size);
  void *memory = calloc(1, bytes);
  if (!memory) run_out(bytes);
  ask_for_huge_pages(memory, bytes);
  return memory;
}

void *ice_resize(void *memory, int64_t count, size_t size) {
  const size_t bytes = total_bytes(count, size);
  void *resized = realloc(memory, bytes);
  if (!resized) run_out(bytes);
  ask_for_huge_pages(resized, bytes);
  return resized;
}

void *ice_duplicate(const void *items, int64_t count, size_t size) {
  void *copy = ice_alloc(count, size);
  return count ? memcpy(copy, items, (size_t)count * size) : copy;
}

void ice_copy_in_parallel(void *to, const void *from, size_t bytes) {
  const size_t piece = (size_t)2 << 20;
#pragma omp parallel for if (bytes > piece)
  for (size_t at = 0; at < bytes; at += piece)
    memcpy((char *)to + at, (const char *)from + at, bytes - at < piece ? bytes - at : piece);
}

/* The number after `label` at the start of a line of a /proc or /sys file, or `otherwise`. */
static double read_figure(const char *path, const char *label, double otherwise) {
  FILE *file = fopen(path, "r");
  if (!file) return otherwise;
  double figure = otherwise;
  char line[256];
  while (fgets(line, sizeof line, file)) {
    if (strncmp(line, label, strlen(label)) != 0) continue;
    char *end = NULL;
    const double value = strtod(line + strlen(label), &end);
    if (end != line + strlen(label)) figure = value;
    break;
  }
  fclose(file);
  return figure;
}

/* The least room under the limits of a control group and its parents. Cached files give way, so
 * only the `used_label` of its statistics counts as taken. Shortens `group` as it climbs. */
static double group_room(const char *root, char *group, const char *file, const char *used_label) {
  double room = INFINITY;
  for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
    *end = '\0';
    char path[1024];
    snprintf(path, sizeof path, "%s%s/%s", root, group, file);
    const double limit = read_figure(path, "", INFINITY);
    snprintf(path, sizeof path, "%s%s/memory.stat", root, group);
    room = fmin(room, fmax(0, limit - read_figure(path, used_label, 0)));
  }
  return room;
}

/* Batch systems and containers limit memory through control groups, of version 1 or 2. */
static double control_group_room(void) {
  FILE *file = fopen("/proc/self/cgroup", "r");
  if (!file) return INFINITY;
  double room = INFINITY;
  char line[768];
  while (fgets(line, sizeof line, file)) {
    line[strcspn(line, "\n")] = '\0';
    char *version_1 = strstr(line, ":memory:");
    if (version_1)
      room = fmin(room, group_room("/sys/fs/cgroup/memory", version_1 + strlen(":memory:"),
                                   "memory.limit_in_bytes", "total_rss "));
    else if (strncmp(line, "0::", 3) == 0)
      room = fmin(room, group_room("/sys/fs/cgroup", line + 3, "memory.max", "anon "));
  }
  fclose(file);
  return room;
}

double ice_memory_available(void) {
  return fmin(1024 * read_figure("/proc/meminfo", "MemAvailable:", INFINITY), control_group_room());
}

static double room_under(int resource, const char *used_label) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return INFINITY;
  return fmax(0, (double)limit.rlim_cur - 1024 * read_figure("/proc/self/status", used_label, 0));
}

double ice_memory_allowance(void) {
  return fmin(room_under(RLIMIT_AS, "VmSize:"), room_under(RLIMIT_DATA, "VmData:"));
}

double ice_memory_peak(void) { return 1024 * read_figure("/proc/self/status", "VmHWM:", 0); }
