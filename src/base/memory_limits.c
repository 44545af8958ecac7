#include "base/memory_limits.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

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

/* The least headroom under the limits of a control group and its parents. Cached files give way, so
 * only the `used_label` of its statistics counts as taken. Shortens `group` as it climbs. */
static double group_headroom(const char *root, char *group, const char *file,
                             const char *used_label) {
  double headroom = INFINITY;
  for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
    *end = '\0';
    char path[1024];
    snprintf(path, sizeof path, "%s%s/%s", root, group, file);
    const double limit = read_figure(path, "", INFINITY);
    snprintf(path, sizeof path, "%s%s/memory.stat", root, group);
    headroom = fmin(headroom, fmax(0, limit - read_figure(path, used_label, 0)));
  }
  return headroom;
}

/* Batch systems and containers limit memory through control groups, of version 1 or 2. */
static double control_group_headroom(void) {
  FILE *file = fopen("/proc/self/cgroup", "r");
  if (!file) return INFINITY;
  double headroom = INFINITY;
  char line[768];
  while (fgets(line, sizeof line, file)) {
    line[strcspn(line, "\n")] = '\0';
    char *version_1 = strstr(line, ":memory:");
    if (version_1)
      headroom =
          fmin(headroom, group_headroom("/sys/fs/cgroup/memory", version_1 + strlen(":memory:"),
                                        "memory.limit_in_bytes", "total_rss "));
    else if (strncmp(line, "0::", 3) == 0)
      headroom = fmin(headroom, group_headroom("/sys/fs/cgroup", line + 3, "memory.max", "anon "));
  }
  fclose(file);
  return headroom;
}

double ice_memory_available(void) {
  return fmin(1024 * read_figure("/proc/meminfo", "MemAvailable:", INFINITY),
              control_group_headroom());
}

static double headroom_under(int resource, const char *used_label) {
  struct rlimit limit;
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return INFINITY;
  return fmax(0, (double)limit.rlim_cur - 1024 * read_figure("/proc/self/status", used_label, 0));
}

double ice_memory_allowance(void) {
  return fmin(headroom_under(RLIMIT_AS, "VmSize:"), headroom_under(RLIMIT_DATA, "VmData:"));
}

double ice_memory_peak(void) { return 1024 * read_figure("/proc/self/status", "VmHWM:", 0); }
