// arena.h: bump allocation of scratch memory that is freed all at once.
#pragma once

#include "base/base.h"

// A zeroed arena is empty and ready for use. One thread uses it at a time.
struct arena {
    char *top;
    char *end;
    struct arena_chunk *chunks;
    size_t reserved_bytes;
};

void *arena_alloc_in_new_chunk(struct arena *arena, size_t bytes) __attribute__((returns_nonnull));

// Returns zeroed, 8-aligned memory.
static inline void *arena_alloc(struct arena *arena, size_t bytes) {
    bytes = align_up(bytes, 8);
    if (UNLIKELY(bytes >= (size_t)(arena->end - arena->top)))
        return arena_alloc_in_new_chunk(arena, bytes);
    void *block = arena->top;
    arena->top += bytes;
    return block;
}

#define ARENA_NEW(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (size_t)(count)))

char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

// Frees everything and leaves the arena empty.
void arena_free(struct arena *arena);
#define AUTO_ARENA __attribute__((cleanup(arena_free))) struct arena
