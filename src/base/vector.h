// vector.h: growable arrays, in malloc'ed memory or in an arena. A zeroed vector is empty.
#pragma once

#include <stdlib.h>

#include "base/arena.h"

#define VECTOR(type)              \
    struct {                      \
        type *items;              \
        uint32_t count, capacity; \
    }

// Doubles *capacity and returns the moved items. `arena` is NULL for malloc'ed items.
void *vector_grow(struct arena *arena, void *items, uint32_t *capacity, size_t item_bytes);

#define ARENA_PUSH(arena, vector, ...)                                                     \
    do {                                                                                   \
        __auto_type pushed_to = (vector);                                                  \
        __typeof__(*pushed_to->items) pushed = __VA_ARGS__;                                \
        if (UNLIKELY(pushed_to->count == pushed_to->capacity))                             \
            pushed_to->items =                                                             \
                vector_grow(arena, pushed_to->items, &pushed_to->capacity, sizeof pushed); \
        pushed_to->items[pushed_to->count++] = pushed;                                     \
    } while (0)

#define VECTOR_PUSH(vector, ...) ARENA_PUSH(NULL, vector, __VA_ARGS__)
#define VECTOR_POP(vector) ((vector)->items[--(vector)->count])
#define VECTOR_FREE(vector) \
    (free((vector)->items), (vector)->items = NULL, (vector)->count = (vector)->capacity = 0)
