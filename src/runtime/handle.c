#include "runtime/handle.h"

#include "heap/roots.h"
#include "runtime/roots.h"

enum { CHUNK_HANDLES = 126 };

// Chunks after the current one are empty; one is kept, so that a scope at a boundary is cheap.
struct handle_chunk {
    struct handle_chunk *previous, *next;
    struct handle handles[CHUNK_HANDLES];
};

void handle_area_grow(struct handle_area *area) {
    struct handle_chunk *chunk = area->chunk ? area->chunk->next : NULL;
    if (!chunk) {
        chunk = xmalloc(sizeof *chunk);
        chunk->previous = area->chunk;
        chunk->next = NULL;
        if (area->chunk) area->chunk->next = chunk;
    }
    *area = (struct handle_area){chunk->handles, chunk->handles + CHUNK_HANDLES, chunk};
}

void handle_area_shrink(struct handle_area *area, const struct handle_chunk *to) {
    while (area->chunk != to) {
        free(area->chunk->next);
        area->chunk->next = NULL;
        area->chunk = area->chunk->previous;
    }
    area->end = area->chunk->handles + CHUNK_HANDLES;
}

void handle_area_free(struct handle_area *area) {
    free(area->chunk->next);
    for (struct handle_chunk *chunk = area->chunk, *previous; chunk; chunk = previous) {
        previous = chunk->previous;
        free(chunk);
    }
}

static struct handle *used_end(const struct handle_area *area, struct handle_chunk *chunk) {
    return chunk == area->chunk ? area->top : chunk->handles + CHUNK_HANDLES;
}

bool handle_area_contains(const struct handle_area *area, const struct handle *handle) {
    for (struct handle_chunk *chunk = area->chunk; chunk; chunk = chunk->previous)
        if (handle >= chunk->handles && handle < used_end(area, chunk)) return true;
    return false;
}

void handle_area_visit(const struct handle_area *area, struct root_visitor *visitor) {
    for (struct handle_chunk *chunk = area->chunk; chunk; chunk = chunk->previous)
        for (struct handle *each = chunk->handles; each < used_end(area, chunk); each++)
            visit_root(visitor, &each->object);
}

struct handle *global_handle_new(struct object *object) {
    return root_handle(root_set_add(vm_roots, object));
}

void global_handle_free(struct handle *handle) {
    root_release(&handle->object);
}
