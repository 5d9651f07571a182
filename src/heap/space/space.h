// space.h: a contiguous piece of the heap, allocated by bumping a pointer.
#pragma once

#include "base/base.h"

struct card_table;

struct range {
    char *start, *end;
};

static inline size_t range_bytes(struct range range) {
    return (size_t)(range.end - range.start);
}

static inline bool range_contains(struct range range, const void *address) {
    return (uintptr_t)address - (uintptr_t)range.start < range_bytes(range);
}

// base <= top <= end <= limit. Any thread may claim; the rest changes under the owner's lock.
struct space {
    char *base;
    char *top;
    char *end;       // of the committed part
    char *limit;     // of the reserved part
    char *untouched; // memory from here or from `top`, whichever is higher, is still zero
    char *faulted;   // pages below here were queued for prefaulting
};

void space_init(struct space *space, char *base, size_t committed_bytes, size_t reserved_bytes);

static inline struct range space_used(const struct space *space) {
    return (struct range){space->base, LOAD_RELAXED(&space->top)};
}

static inline size_t space_used_bytes(const struct space *space) {
    return range_bytes(space_used(space));
}

static inline size_t space_committed_bytes(const struct space *space) {
    return (size_t)(LOAD_RELAXED(&space->end) - space->base);
}

static inline size_t space_reserved_bytes(const struct space *space) {
    return (size_t)(space->limit - space->base);
}

static inline bool space_is_empty(const struct space *space) {
    return space_used_bytes(space) == 0;
}

// Claims as much of desired_bytes as there is, or nothing if that is less than least_bytes.
struct range space_claim(struct space *space, size_t least_bytes, size_t desired_bytes);
// Undoes the end of the latest claim. Fails if there has been another since.
bool space_give_back(struct space *space, struct range unused);

// Whether a range just claimed is known to be zero.
static inline bool space_is_untouched(const struct space *space, struct range claimed) {
    return claimed.start >= space->untouched;
}

// These two need the space to themselves, except that growing may run beside claims.
void space_set_top(struct space *space, char *top);
// Shrinking returns the memory to the system.
void space_resize(struct space *space, size_t committed_bytes);

// Overwrites a gap with dead objects, and records where they start.
void space_fill(const struct card_table *cards, struct range gap);
