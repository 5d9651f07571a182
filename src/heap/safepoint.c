// safepoint.c: stopping mutators, one or all.
//
// A stopper sets a mutator's POLL_STOP and then waits to see it safe. A mutator that leaves a safe
// region declares itself running and then reads its poll word. Both pairs are sequentially
// consistent, so at least one of the two sees the other.
#include "heap/safepoint.h"

enum {
    POLL_STOP = 1,
    POLL_PARKED = 2, // the mutator sleeps on its poll word
    SPINS_BEFORE_SLEEP = 2000,
    // A mutator that becomes safe just as it is asked to stop may not announce it.
    UNANNOUNCED_WAIT_NS = 100 * 1000,
};

void mutator_announce_safe(struct mutator *mutator) {
    if (LOAD_RELAXED(&mutator->poll) & POLL_STOP) os_futex_wake_one(&mutator->state);
}

static void park_until_released(struct mutator *mutator) {
    for (uint32_t poll; (poll = LOAD_ACQUIRE(&mutator->poll)) & POLL_STOP;) {
        uint32_t parked = poll | POLL_PARKED;
        if (COMPARE_AND_SWAP(&mutator->poll, &poll, parked))
            os_futex_wait(&mutator->poll, parked, OS_FOREVER);
    }
}

void mutator_poll_slow(struct mutator *mutator) {
    while (__atomic_load_n(&mutator->poll, __ATOMIC_SEQ_CST) & POLL_STOP) {
        mutator_enter_safe_region(mutator);
        park_until_released(mutator);
        __atomic_exchange_n(&mutator->state, MUTATOR_RUNNING, __ATOMIC_SEQ_CST);
    }
}

static void ask_to_stop(struct mutator *mutator) {
    __atomic_fetch_or(&mutator->poll, POLL_STOP, __ATOMIC_SEQ_CST);
}

static void wait_until_safe(struct mutator *mutator) {
    for (int spins = 0; __atomic_load_n(&mutator->state, __ATOMIC_SEQ_CST) != MUTATOR_SAFE; spins++)
        if (spins >= SPINS_BEFORE_SLEEP)
            os_futex_wait(&mutator->state, MUTATOR_RUNNING,
                          os_monotonic_ns() + UNANNOUNCED_WAIT_NS);
}

static void release(struct mutator *mutator) {
    uint32_t bits = POLL_STOP | POLL_PARKED;
    if (__atomic_fetch_and(&mutator->poll, ~bits, __ATOMIC_SEQ_CST) & POLL_PARKED)
        os_futex_wake_one(&mutator->poll);
}

void heap_lock_mutators(struct mutator *self) {
    struct world *world = &self->heap->world;
    if (LOAD_RELAXED(&world->owner) != self) {
        mutator_enter_safe_region(self);
        pthread_mutex_lock(&world->lock);
        mutator_leave_safe_region(self);
        STORE_RELAXED(&world->owner, self);
    }
    world->lock_depth++;
}

void heap_unlock_mutators(struct mutator *self) {
    struct world *world = &self->heap->world;
    ASSERT(world->owner == self, "unlocking a mutator list that another thread holds");
    if (--world->lock_depth) return;
    STORE_RELAXED(&world->owner, NULL);
    pthread_mutex_unlock(&world->lock);
}

struct mutator *heap_first_mutator(struct heap *heap) {
    return heap->world.background.next;
}

static void for_all_others(struct mutator *self, void (*action)(struct mutator *)) {
    for (struct mutator *other = &self->heap->world.background; other; other = other->next)
        if (other != self) action(other);
}

void heap_stop_world(struct mutator *self) {
    heap_lock_mutators(self);
    if (self->heap->world.stop_depth++) return;
    for_all_others(self, ask_to_stop);
    for_all_others(self, wait_until_safe);
}

void heap_resume_world(struct mutator *self) {
    if (--self->heap->world.stop_depth == 0) for_all_others(self, release);
    heap_unlock_mutators(self);
}

void mutator_handshake(struct mutator *self, struct mutator *target,
                       void (*operation)(struct mutator *target, void *argument), void *argument) {
    ASSERT(self->heap->world.owner == self, "a handshake needs the mutator list locked");
    bool already_held = target == self || self->heap->world.stop_depth;
    if (!already_held) {
        ask_to_stop(target);
        wait_until_safe(target);
    }
    operation(target, argument);
    if (!already_held) release(target);
}

// Critical sections. A collection that finds one open resumes the world and tries again shortly.

static void nap(struct mutator *self) {
    enum { NAP_NS = 200 * 1000 };
    uint32_t never_woken = 0;
    mutator_enter_safe_region(self);
    os_futex_wait(&never_woken, 0, os_monotonic_ns() + NAP_NS);
    mutator_leave_safe_region(self);
}

void mutator_enter_critical(struct mutator *mutator) {
    while (!mutator->critical_depth && LOAD_RELAXED(&mutator->heap->world.waiting_collections))
        nap(mutator);
    mutator->critical_depth++;
}

void mutator_leave_critical(struct mutator *mutator) {
    mutator->critical_depth--;
}

static bool any_critical_section(struct heap *heap) {
    FOR_EACH_MUTATOR (mutator, heap)
        if (mutator->critical_depth) return true;
    return false;
}

enum stop_outcome world_stop_for_moving(struct mutator *self, const uint64_t *collections) {
    struct heap *heap = self->heap;
    struct world *world = &heap->world;
    if (self->critical_depth) return STOP_IMPOSSIBLE;
    enum stop_outcome outcome;
    bool waiting = false;
    for (;;) {
        heap_lock_mutators(self);
        bool nested = world->lock_depth > 1;
        if (collections && *collections != heap->collections) {
            heap_unlock_mutators(self);
            outcome = STOP_UNNECESSARY;
            break;
        }
        heap->pause.event_start_ns = os_monotonic_ns();
        heap_stop_world(self);
        heap_unlock_mutators(self);
        outcome = any_critical_section(heap) ? STOP_IMPOSSIBLE : STOP_MADE;
        if (outcome == STOP_MADE) break;
        if (!waiting) __atomic_fetch_add(&world->waiting_collections, 1, __ATOMIC_RELAXED);
        waiting = true;
        heap_resume_world(self);
        if (nested) break;
        nap(self);
    }
    if (waiting) __atomic_fetch_sub(&world->waiting_collections, 1, __ATOMIC_RELAXED);
    return outcome;
}
