//===- Cores.c - How many cores a call may keep busy ----------------------===//

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)

#include "Runtime/Threads.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PathSize = 512 };

/// Returns the number at `index` of a control group's file, or 0.
static int64_t readNumber(const char *group, const char *name, int index) {
  char text[PathSize + 64];
  (void)snprintf(text, sizeof(text), "/sys/fs/cgroup/%s/%s", group, name);
  FILE *file = fopen(text, "re");
  if (!file)
    return 0;
  char *next = fgets(text, sizeof(text), file);
  (void)fclose(file);
  int64_t number = 0;
  for (; next && index >= 0; --index)
    number = strtoll(next, &next, 10);
  return number;
}

/// Lowers `cores` to the quota of `group` and of those around it.
static int64_t applyQuotas(int64_t cores, char *group, int isUnified) {
  for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
    *end = '\0';
    int64_t quota =
        readNumber(group, isUnified ? "cpu.max" : "cpu.cfs_quota_us", 0);
    int64_t period = readNumber(
        group, isUnified ? "cpu.max" : "cpu.cfs_period_us", isUnified);
    if (quota > 0 && period > 0 && (quota - 1) / period < cores)
      cores = (quota - 1) / period + 1;
  }
  return cores;
}

/// The lines are like "0::/path" in version 2, and "4:cpu,cpuacct:/path" in 1.
static int64_t readQuota(void) {
  int64_t cores = MaxThreads;
  FILE *file = fopen("/proc/self/cgroup", "re");
  if (!file)
    return cores;
  for (char line[PathSize], group[PathSize]; fgets(line, PathSize, file);) {
    line[strcspn(line, "\n")] = '\0';
    const char *path = strchr(line, '/');
    int isUnified = strncmp(line, "0::", 3) == 0;
    if (!path || !(isUnified || strstr(line, ":cpu,") ||
                   strstr(line, ":cpu:") || strstr(line, ",cpu:")))
      continue;
    (void)snprintf(group, PathSize, "%s%s", isUnified ? "." : "cpu", path);
    cores = applyQuotas(cores, group, isUnified);
  }
  (void)fclose(file);
  return cores;
}

int64_t __vox_count_cores(void) {
  static _Atomic int64_t quota;
  if (!quota)
    quota = readQuota();
  uint64_t mask[128];
  if (sched_getaffinity(0, sizeof(mask), (cpu_set_t *)mask))
    return 1;
  int64_t cores = CPU_COUNT_S(sizeof(mask), (cpu_set_t *)mask);
  return cores < quota ? cores : quota;
}
