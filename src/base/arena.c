#include "base/arena.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

enum { FIRST_CHUNK_BYTES = 4 * 1024, LARGEST_CHUNK_BYTES = 96 * 1024 };

struct arena_chunk {
    struct arena_chunk *next;
    char data[];
};

void *arena_alloc_in_new_chunk(struct arena *arena, size_t bytes) {
    size_t usual_bytes = MIN(MAX(arena->reserved_bytes, FIRST_CHUNK_BYTES), LARGEST_CHUNK_BYTES);
    bool oversized = bytes > usual_bytes / 2;
    size_t data_bytes = oversized ? bytes : usual_bytes;
    struct arena_chunk *chunk = xcalloc(1, sizeof *chunk + data_bytes);
    chunk->next = arena->chunks;
    arena->chunks = chunk;
    arena->reserved_bytes += data_bytes;
    if (!oversized) {
        arena->top = chunk->data + bytes;
        arena->end = chunk->data + data_bytes;
    }
    return chunk->data;
}

void arena_free(struct arena *arena) {
    for (struct arena_chunk *chunk = arena->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        free(chunk);
    }
    *arena = (struct arena){0};
}

char *arena_format(struct arena *arena, const char *format, ...) {
    AUTO_TEXT text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return memcpy(arena_alloc(arena, text.length + 1), text.bytes, text.length);
}
