// perf_data.h: the block of named counters that jps, jstat and VisualVM read.
//
// It is a shared mapping of /tmp/hsperfdata_<user>/<pid>, in HotSpot's format, made on first use.
// Entries are only ever appended, and each is complete before it is counted, so readers need no
// lock. Any thread may call these functions, and none reaches a safepoint.
#pragma once

#include "base/base.h"

enum { PERF_DATA_BYTES = 32 * KB };

enum perf_units { PERF_NONE = 1, PERF_BYTES, PERF_TICKS, PERF_EVENTS, PERF_STRING, PERF_HERTZ };
enum perf_variability { PERF_CONSTANT = 1, PERF_MONOTONIC, PERF_VARIABLE };

// Adds a zeroed counter and returns its storage: an int64_t if `string_bytes` is 0. Once the block
// is full, the storage is memory that no tool sees. Returns NULL if the name is taken, or if there
// is no memory.
void *perf_data_add(const char *name, enum perf_units units, enum perf_variability variability,
                    size_t string_bytes);

void *perf_data_block(void);
// Tells readers, who wait for it, that the VM's own counters are all there.
void perf_data_publish(void);

// For the end of the process. No file is made afterwards.
void perf_data_remove_file(void);
// Deletes the files that this user's processes left behind when they were killed.
void perf_data_remove_stale_files(void);

// Maps another process's block, read-only. A NULL `user` is any. Returns NULL with errno set.
void *perf_data_map(const char *user, int pid, size_t *bytes);

// Starts the thread that keeps the VM's own counters current. The caller is a running thread.
void perf_counters_start(void);
