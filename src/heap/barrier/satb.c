#include "heap/barrier/satb.h"

#include "heap/state.h"

struct satb_buffer {
    uint32_t count;
    struct object *objects[511];
};

static void hand_in(struct satb *satb, struct object *const *objects, uint32_t count) {
    LOCK_SCOPE(&satb->lock);
    for (uint32_t i = 0; i < count; i++) VECTOR_PUSH(&satb->logged, objects[i]);
}

void mutator_satb_enqueue(struct mutator *mutator, struct object *object) {
    // Most stores overwrite something already marked, or newer than the snapshot.
    if (livemap_is_marked(&mutator->heap->livemap, object)) return;
    if (!mutator->satb_buffer) mutator->satb_buffer = xcalloc(1, sizeof(struct satb_buffer));
    struct satb_buffer *buffer = mutator->satb_buffer;
    buffer->objects[buffer->count++] = object;
    if (buffer->count < COUNT_OF(buffer->objects)) return;
    hand_in(&mutator->heap->satb, buffer->objects, buffer->count);
    buffer->count = 0;
}

void satb_keep_alive(struct heap *heap, struct object *object) {
    if (UNLIKELY(heap->satb.active) && object && !livemap_is_marked(&heap->livemap, object))
        hand_in(&heap->satb, &object, 1);
}

void satb_flush(struct mutator *mutator) {
    struct satb_buffer *buffer = mutator->satb_buffer;
    if (!buffer) return;
    hand_in(&mutator->heap->satb, buffer->objects, buffer->count);
    free(buffer);
    mutator->satb_buffer = NULL;
}

void satb_set_active(struct heap *heap, bool active) {
    heap->satb.active = active;
    FOR_EACH_MUTATOR (mutator, heap) {
        mutator->satb_active = active;
        satb_flush(mutator);
    }
    VECTOR_FREE(&heap->satb.logged);
}

bool satb_take(struct satb *satb, struct worker *worker) {
    LOCK_SCOPE(&satb->lock);
    uint32_t count = satb->logged.count;
    for (uint32_t i = 0; i < count; i++) work_push(worker, (uintptr_t)satb->logged.items[i]);
    satb->logged.count = 0;
    return count > 0;
}
