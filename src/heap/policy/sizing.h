// sizing.h: how large the heap and its parts are, at the start and after a full collection.
#pragma once

#include "heap/policy/selection.h"

// Settles MinHeapSize, InitialHeapSize and MaxHeapSize. Returns NULL, or why they are refused.
const char *choose_heap_sizes(struct flags *flags, struct machine machine);

struct size_bounds {
    size_t min_bytes, initial_bytes, max_bytes;
};

struct generation_sizes {
    size_t alignment;
    unsigned young_per_survivor; // 10 for 8 : 1 : 1
    struct size_bounds young, old;
};

// Divides a heap whose sizes are settled, and records the result in NewSize and MaxNewSize.
struct generation_sizes choose_generation_sizes(struct flags *flags);

size_t survivor_bytes_for(const struct generation_sizes *sizes, size_t young_bytes);
// The young generation that goes with an old one of this size.
size_t young_bytes_for(const struct flags *flags, const struct generation_sizes *sizes,
                       size_t old_bytes);

struct resize_decision {
    size_t committed_bytes;
    unsigned next_shrink_percent; // to pass in next time; starts at 0
    const char *reason;
};

// Keeps the free part between MinHeapFreeRatio and MaxHeapFreeRatio.
struct resize_decision decide_resize(const struct flags *flags, struct size_bounds bounds,
                                     size_t alignment, size_t used_bytes, size_t committed_bytes,
                                     unsigned shrink_percent);

static inline size_t clamp_size(size_t bytes, size_t lowest, size_t highest) {
    return MIN(MAX(bytes, lowest), highest);
}
