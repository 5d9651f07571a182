// mutator.h: a thread that uses the heap: how it allocates, and how it is stopped.
//
// A mutator is either running, when it may hold raw references and must poll soon, or in a safe
// region, when it must not touch the heap and nobody waits for it. Objects move only at a
// safepoint: in a poll, an allocation, a safe region, or a function that says so.
#pragma once

#include "heap/object.h"

struct heap;

// A reference in the heap is either a pointer, or 32 bits holding `address >> shift`.
struct ref_format {
    bool narrow;
    uint8_t shift; // 0 or 3; 0 when wide
    uint8_t bytes; // 4 or 8
    uint8_t bytes_log2;
};

enum mutator_state { MUTATOR_RUNNING, MUTATOR_SAFE };

// A bit of `poll` for the client to set and clear atomically. The library only preserves it.
enum { MUTATOR_POLL_CLIENT = 4 };

// Generated code uses the fields down to `format`.
struct mutator {
    // The free part of the allocation buffer, already zeroed.
    char *tlab_top;
    char *tlab_end;
    // The card of address a is at card_base + (a >> CARD_SHIFT). Changes only at a safepoint.
    uintptr_t card_base;
    uintptr_t summary_base; // see access.h
    uint32_t poll;          // nonzero: call mutator_poll_slow
    uint32_t state;         // written by this thread only
    bool satb_active;
    struct ref_format format;

    struct heap *heap;
    struct mutator *next; // see heap_first_mutator

    // The rest is private to the library.
    size_t next_tlab_bytes;
    uint64_t claimed_bytes; // allocated, plus the free part of the buffer
    struct satb_buffer *satb_buffer;
    const char *failure_message;
    uint32_t hash_seed;
    uint32_t critical_depth;
};

// Initializes `mutator` for the calling thread, which is running when this returns.
void mutator_attach(struct heap *heap, struct mutator *mutator);
// Called by the running thread itself. A safepoint: its roots may be visited until it returns.
void mutator_detach(struct mutator *mutator);

// Safepoints

void mutator_poll_slow(struct mutator *mutator);
void mutator_announce_safe(struct mutator *mutator);

static inline void mutator_poll(struct mutator *mutator) {
    if (UNLIKELY(LOAD_RELAXED(&mutator->poll))) mutator_poll_slow(mutator);
}

// Safe regions do not nest. Announcing only shortens the wait of a thread that is stopping this
// one, so generated code may leave it out.
static inline void mutator_enter_safe_region(struct mutator *mutator) {
    STORE_RELEASE(&mutator->state, MUTATOR_SAFE);
    if (UNLIKELY(LOAD_RELAXED(&mutator->poll))) mutator_announce_safe(mutator);
}

// The exchange orders the state before the poll, as a stopper orders the poll before the state.
static inline void mutator_leave_safe_region(struct mutator *mutator) {
    __atomic_exchange_n(&mutator->state, MUTATOR_RUNNING, __ATOMIC_SEQ_CST);
    if (UNLIKELY(__atomic_load_n(&mutator->poll, __ATOMIC_SEQ_CST))) mutator_poll_slow(mutator);
}

// The list of mutators is stable between these two, which `self` calls while running. Locking is
// a safepoint, and may nest. The holder keeps others from collecting, so it must not wait for them.
void heap_lock_mutators(struct mutator *self);
void heap_unlock_mutators(struct mutator *self);
struct mutator *heap_first_mutator(struct heap *heap);

// Locks the list and waits until every other mutator is safe. Stops may nest, and `self` may
// allocate and collect during one.
void heap_stop_world(struct mutator *self);
void heap_resume_world(struct mutator *self);

// Runs `operation` on the calling thread while `target` (which may be `self`) is held safe. The
// caller holds heap_lock_mutators, which is how it knows that `target` is still attached.
void mutator_handshake(struct mutator *self, struct mutator *target,
                       void (*operation)(struct mutator *target, void *argument), void *argument);

// No object moves between these two, even in a safe region: collections wait. Both are called
// while running, and may nest. Entering is a safepoint, so take addresses after it.
void mutator_enter_critical(struct mutator *mutator);
void mutator_leave_critical(struct mutator *mutator);

// Allocation. Objects are zeroed but for the header; `bytes` is a multiple of 8.

// Never a safepoint: returns NULL if the buffer has no room. A load, an add, a compare, two stores.
static inline struct object *mutator_try_allocate(struct mutator *mutator, uint32_t type,
                                                  size_t bytes) {
    char *top = mutator->tlab_top;
    if (UNLIKELY(bytes > (size_t)(mutator->tlab_end - top))) return NULL;
    mutator->tlab_top = top + bytes;
    struct object *object = (struct object *)top;
    object->header = header_for_type(type);
    return object;
}

// May collect. Returns NULL when the heap is full.
struct object *mutator_allocate_slow(struct mutator *mutator, uint32_t type, size_t bytes);

static inline struct object *mutator_allocate(struct mutator *mutator, uint32_t type,
                                              size_t bytes) {
    struct object *object = mutator_try_allocate(mutator, type, bytes);
    return LIKELY(object) ? object : mutator_allocate_slow(mutator, type, bytes);
}

// `length` is not negative.
static inline struct object *mutator_allocate_array(struct mutator *mutator, uint32_t type,
                                                    int32_t length, unsigned element_shift) {
    struct object *array = mutator_allocate(mutator, type, array_bytes(length, element_shift));
    if (LIKELY(array)) *(int32_t *)object_field(array, ARRAY_LENGTH_OFFSET) = length;
    return array;
}

// All that this mutator has allocated. From another thread, the figure is approximate.
uint64_t mutator_allocated_bytes(const struct mutator *mutator);
