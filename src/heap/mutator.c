// mutator.c: attaching threads, and allocation when a thread's buffer has no room.
//
// A buffer is zeroed as it is handed out, so it is small enough to stay in the cache until it is
// used. Its unused end is simply abandoned: nothing ever walks Eden.
#include <string.h>

#include "heap/pause.h"

enum {
    FIRST_TLAB_BYTES = 2 * 1024,
    LARGEST_TLAB_BYTES = 64 * 1024,
    TLAB_WASTE_FRACTION = 32, // a buffer with more than this part left is kept
    YOUNG_STRESSES_PER_FULL = 8,
};

void mutator_init(struct heap *heap, struct mutator *mutator, enum mutator_state state) {
    uint32_t number = __atomic_add_fetch(&heap->hash_seeds, 1, __ATOMIC_RELAXED);
    *mutator = (struct mutator){
        .card_base = heap->cards.card_base,
        .state = state,
        .satb_active = heap->satb.active,
        .format = heap->format,
        .heap = heap,
        .next_tlab_bytes = FIRST_TLAB_BYTES,
        .hash_seed = number * UINT32_C(0x9e3779b9) | 1,
    };
}

void mutator_attach(struct heap *heap, struct mutator *mutator) {
    LOCK_SCOPE(&heap->world.lock);
    mutator_init(heap, mutator, MUTATOR_RUNNING);
    if (heap->cards.summary_base) mutator->summary_base = summary_create(&heap->cards);
    mutator->next = heap->world.background.next;
    heap->world.background.next = mutator;
}

void mutator_detach(struct mutator *mutator) {
    heap_lock_mutators(mutator);
    mutator_retire_tlab(mutator);
    mutator->heap->detached_allocated_bytes += mutator->claimed_bytes;
    satb_flush(mutator);
    const struct card_table *cards = &mutator->heap->cards;
    summary_move(cards, cards->summary_base, mutator->summary_base);
    summary_destroy(cards, mutator->summary_base);
    struct mutator *previous = &mutator->heap->world.background;
    while (previous->next != mutator) previous = previous->next;
    previous->next = mutator->next;
    heap_unlock_mutators(mutator);
}

int32_t object_install_hash(struct mutator *mutator, struct object *object) {
    uint32_t hash;
    do { // Marsaglia's xorshift
        mutator->hash_seed ^= mutator->hash_seed << 13;
        mutator->hash_seed ^= mutator->hash_seed >> 17;
        mutator->hash_seed ^= mutator->hash_seed << 5;
        hash = mutator->hash_seed & HEADER_HASH_MASK;
    } while (!hash);

    uint64_t header = LOAD_RELAXED(&object->header);
    while (
        !(header >> HEADER_HASH_SHIFT & HEADER_HASH_MASK) &&
        !COMPARE_AND_SWAP(&object->header, &header, header | (uint64_t)hash << HEADER_HASH_SHIFT)) {
    }
    return object_installed_hash(object);
}

static size_t tlab_free_bytes(const struct mutator *mutator) {
    // Another thread may read the two ends of different buffers.
    size_t bytes = (size_t)(LOAD_RELAXED(&mutator->tlab_end) - LOAD_RELAXED(&mutator->tlab_top));
    return bytes <= LARGEST_TLAB_BYTES ? bytes : 0;
}

uint64_t mutator_allocated_bytes(const struct mutator *mutator) {
    return LOAD_RELAXED(&mutator->claimed_bytes) - tlab_free_bytes(mutator);
}

uint64_t heap_allocated_bytes(struct mutator *self) {
    heap_lock_mutators(self);
    uint64_t bytes = self->heap->detached_allocated_bytes;
    FOR_EACH_MUTATOR (mutator, self->heap) bytes += mutator_allocated_bytes(mutator);
    heap_unlock_mutators(self);
    return bytes;
}

void mutator_retire_tlab(struct mutator *mutator) {
    mutator->claimed_bytes -= tlab_free_bytes(mutator);
    mutator->tlab_top = mutator->tlab_end = NULL;
}

static size_t tlab_bytes_to_ask_for(const struct mutator *mutator) {
    const struct flags *flags = mutator->heap->flags;
    bool worth_keeping = tlab_free_bytes(mutator) > mutator->next_tlab_bytes / TLAB_WASTE_FRACTION;
    return !flags->UseTLAB || flags->GCStressInterval || worth_keeping ? 0
                                                                       : mutator->next_tlab_bytes;
}

static void collect_under_stress(struct mutator *mutator) {
    struct heap *heap = mutator->heap;
    uint64_t interval = heap->flags->GCStressInterval;
    uint64_t count = __atomic_add_fetch(&heap->stress_allocations, 1, __ATOMIC_RELAXED);
    if (count % interval) return;
    if (count / interval % YOUNG_STRESSES_PER_FULL)
        heap_collect_young(mutator, GC_CAUSE_STRESS);
    else
        heap_collect(mutator, GC_CAUSE_STRESS);
}

static struct allocation allocate_or_collect(struct mutator *mutator, size_t bytes) {
    struct heap *heap = mutator->heap;
    struct collector *collector = heap->collector;
    for (;;) {
        uint64_t collections = heap->collections;
        struct allocation allocation =
            collector->allocate(collector, bytes, bytes + tlab_bytes_to_ask_for(mutator));
        if (allocation.range.start) return allocation;

        struct gc_request request = {.cause = GC_CAUSE_ALLOCATION_FAILURE, .bytes = bytes};
        if (pause_collect(mutator, &request, &collections) == STOP_UNNECESSARY) continue;
        mutator->failure_message =
            request.overhead_limit_exceeded ? "GC overhead limit exceeded" : NULL;
        return request.allocation;
    }
}

const char *heap_failure_message(const struct mutator *mutator) {
    return mutator->failure_message ? mutator->failure_message : "Java heap space";
}

struct object *mutator_allocate_slow(struct mutator *mutator, uint32_t type, size_t bytes) {
    struct heap *heap = mutator->heap;
    if (heap->flags->GCStressInterval) collect_under_stress(mutator);
    prefault_step(&heap->prefaults, mutator);
    struct allocation allocation = allocate_or_collect(mutator, bytes);
    struct range range = allocation.range;
    if (!range.start) return NULL;

    if (!allocation.zeroed) memset(range.start, 0, range_bytes(range));
    mutator->claimed_bytes += range_bytes(range);
    if (range_bytes(range) > bytes) {
        mutator_retire_tlab(mutator);
        mutator->tlab_top = range.start + bytes;
        mutator->tlab_end = range.end;
        mutator->next_tlab_bytes = MIN(2 * mutator->next_tlab_bytes, (size_t)LARGEST_TLAB_BYTES);
    }
    if (allocation.old) __atomic_fetch_add(&heap->allocated_in_old_bytes, bytes, __ATOMIC_RELAXED);
    // The client may initialize a new object without barriers.
    if (allocation.old && shape_has_references(&heap->types.shapes[type]))
        cards_set(&heap->cards, range, CARD_DIRTY);

    struct object *object = (struct object *)range.start;
    object->header = header_for_type(type);
    return object;
}
