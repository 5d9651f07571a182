// cgroup.h: the limits that control groups, version 1 or 2, put on this process.
//
// Each function returns the tightest limit of the process's group and its ancestors, or INFINITY.
// `root` is put before /proc and /sys: it is empty outside tests.
#pragma once

double cgroup_memory_limit(const char *root); // bytes
double cgroup_cpu_limit(const char *root);    // processors, perhaps a fraction
