// metaspace.h: the memory of class metadata, in arenas that are freed when their classes unload.
//
// Allocation never fails. The limit is enforced where a class is about to be defined, which is
// where a collection can be run and an error thrown.
#pragma once

#include "heap/heap.h"

// A zeroed arena is empty. Any thread may allocate from one.
struct metaspace_arena {
    char *top, *end;
    struct metaspace_chunk *chunks;
    size_t used_bytes, committed_bytes;
};

// Returns zeroed, 8-aligned memory.
void *metaspace_alloc(struct metaspace_arena *arena, size_t bytes) __attribute__((returns_nonnull));
// Stops counting an arena whose classes have died, ahead of freeing it.
void metaspace_retire(struct metaspace_arena *arena);
void metaspace_free(struct metaspace_arena *arena);

struct metaspace_usage metaspace_usage(void);
