// metaspace.c: arenas whose chunks grow with the arena, so that a loader of one class stays small.
#include "class/metaspace.h"

#include <stdlib.h>

#include "base/os.h"

enum { SMALLEST_CHUNK_BYTES = 1024, LARGEST_CHUNK_BYTES = 256 * 1024 };

struct metaspace_chunk {
    struct metaspace_chunk *next;
    char data[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static size_t used_bytes, committed_bytes;

static void *alloc_in_new_chunk(struct metaspace_arena *arena, size_t bytes) {
    size_t usual_bytes = MIN(MAX(align_up(arena->committed_bytes / 4, 8), SMALLEST_CHUNK_BYTES),
                             LARGEST_CHUNK_BYTES);
    bool oversized = bytes > usual_bytes / 2;
    size_t data_bytes = oversized ? bytes : usual_bytes;
    struct metaspace_chunk *chunk = xcalloc(1, sizeof *chunk + data_bytes);
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->committed_bytes += data_bytes;
    committed_bytes += data_bytes;
    if (!oversized) {
        arena->top = chunk->data + bytes;
        arena->end = chunk->data + data_bytes;
    }
    return chunk->data;
}

void *metaspace_alloc(struct metaspace_arena *arena, size_t bytes) {
    bytes = align_up(bytes, 8);
    LOCK_SCOPE(&lock);
    arena->used_bytes += bytes;
    used_bytes += bytes;
    if (UNLIKELY(!arena->top || bytes > (size_t)(arena->end - arena->top)))
        return alloc_in_new_chunk(arena, bytes);
    arena->top += bytes;
    return arena->top - bytes;
}

void metaspace_retire(struct metaspace_arena *arena) {
    LOCK_SCOPE(&lock);
    used_bytes -= arena->used_bytes;
    committed_bytes -= arena->committed_bytes;
    arena->used_bytes = arena->committed_bytes = 0;
    arena->top = arena->end = NULL;
}

void metaspace_free(struct metaspace_arena *arena) {
    metaspace_retire(arena);
    for (struct metaspace_chunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    arena->chunks = NULL;
}

struct metaspace_usage metaspace_usage(void) {
    LOCK_SCOPE(&lock);
    return (struct metaspace_usage){used_bytes, committed_bytes, committed_bytes};
}
