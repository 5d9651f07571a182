#include "jit/statistics.h"

#include "base/os.h"
#include "jit/code.h"

struct jit_statistics jit_counts;

struct jit_statistics jit_statistics(void) {
    return (struct jit_statistics){
        .compiles = LOAD_RELAXED(&jit_counts.compiles),
        .bailouts = LOAD_RELAXED(&jit_counts.bailouts),
        .invalidations = LOAD_RELAXED(&jit_counts.invalidations),
        .total_ns = LOAD_RELAXED(&jit_counts.total_ns),
        .code_used_bytes = LOAD_RELAXED(&code_cache.used_bytes),
        .code_committed_bytes = align_up(LOAD_RELAXED(&code_cache.touched_bytes), OS_PAGE_BYTES),
        .code_max_bytes = code_cache.capacity_bytes,
    };
}
