// selection.h: which collector runs, and on how many threads.
#pragma once

#include "base/flags.h"

struct machine {
    unsigned processors;
    uint64_t memory_bytes;
};

// Completes the flags that name the collector, and sets the defaults that depend on it. Returns
// NULL, or why the flags are refused.
const char *select_collector(struct flags *flags, struct machine machine);
