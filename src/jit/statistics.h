// statistics.h: totals of the compiler's work, for the management beans and jstat.
#pragma once

#include "base/base.h"

struct jit_statistics {
    uint64_t compiles, bailouts, invalidations, total_ns;
    size_t code_used_bytes, code_committed_bytes, code_max_bytes;
};

// Any thread may call it at any time. It takes no lock.
struct jit_statistics jit_statistics(void);

// For the JIT itself.
extern struct jit_statistics jit_counts;

static inline void jit_count(uint64_t *counter, uint64_t amount) {
    __atomic_fetch_add(counter, amount, __ATOMIC_RELAXED);
}
