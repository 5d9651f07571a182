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
    struct world *world = &self->heap->world;
    if (--world->stop_depth == 0) {
        world->packed = false;
        for_all_others(self, release);
    }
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

// Critical sections. A collection that finds one open looks again shortly, and lets no new one
// open.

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
    STORE_RELAXED(&mutator->critical_depth, mutator->critical_depth + 1);
}

void mutator_leave_critical(struct mutator *mutator) {
    STORE_RELAXED(&mutator->critical_depth, mutator->critical_depth - 1);
}

static bool any_critical_section(struct heap *heap) {
    FOR_EACH_MUTATOR (mutator, heap)
        if (LOAD_RELAXED(&mutator->critical_depth)) return true;
    return false;
}

// Holding the mutator list. A section that opens unseen by the first look is found by the second.
static bool try_stop_for_moving(struct mutator *self) {
    struct heap *heap = self->heap;
    if (any_critical_section(heap)) return false;
    heap->pause.event_start_ns = os_monotonic_ns();
    heap_stop_world(self);
    if (!any_critical_section(heap)) return true;
    heap_resume_world(self);
    return false;
}

enum stop_outcome world_stop_for_moving(struct mutator *self, const uint64_t *collections) {
    struct heap *heap = self->heap;
    struct world *world = &heap->world;
    if (self->critical_depth) return STOP_IMPOSSIBLE;
    enum stop_outcome outcome = STOP_IMPOSSIBLE;
    int64_t waiting_since_ns = 0;
    for (;; nap(self)) {
        heap_lock_mutators(self);
        bool nested = world->lock_depth > 1;
        if (collections && *collections != heap->collections)
            outcome = STOP_UNNECESSARY;
        else if (try_stop_for_moving(self))
            outcome = waiting_since_ns ? STOP_MADE_LATE : STOP_MADE;
        heap_unlock_mutators(self);
        if (outcome != STOP_IMPOSSIBLE || nested) break;
        if (waiting_since_ns) continue;
        waiting_since_ns = os_monotonic_ns();
        __atomic_fetch_add(&world->waiting_collections, 1, __ATOMIC_RELAXED);
    }
    if (!waiting_since_ns) return outcome;
    __atomic_fetch_sub(&world->waiting_collections, 1, __ATOMIC_RELAXED);
    LOG_INFO(heap->log, GC_ALLOC, "A thread waited %.3fms for JNI critical sections to end",
             (double)(os_monotonic_ns() - waiting_since_ns) / NS_PER_MS);
    return outcome;
}
