#include "base/vector.h"

#include <string.h>

void *vector_grow(struct arena *arena, void *items, uint32_t *capacity, size_t item_bytes) {
    size_t old_bytes = *capacity * item_bytes;
    CHECK(*capacity <= UINT32_MAX / 2, "a vector outgrew its index type");
    *capacity = MAX(*capacity * 2, 4);
    size_t new_bytes = *capacity * item_bytes;
    if (!arena) return xrealloc(items, new_bytes);
    void *moved = arena_alloc(arena, new_bytes);
    return old_bytes ? memcpy(moved, items, old_bytes) : moved;
}
