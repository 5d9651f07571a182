// The slow paths of locks, and wait and notify. monitor.h has the design.
//
// A queue belongs to all objects whose hashes agree; a waiter's object is its thread's
// `blocked_on`, which the collector keeps current. Only running threads hold a bucket's lock.
//
// Waking a waiter clears PARKED even if others remain, so a busy owner does not wake one at each
// unlock. The woken thread sets the bit again, whether it gets the lock or goes back to sleep.
#include "runtime/monitor.h"

#include <sys/queue.h>

#include "runtime/blocking.h"
#include "runtime/exception.h"

enum { BUCKET_COUNT = 256, SPIN_LIMIT = 100 };

enum waiter_state { WANTS_NOTICE, WANTS_LOCK, WOKEN, WOKEN_WITH_OTHERS };

struct waiter {
    TAILQ_ENTRY(waiter) link;
    struct thread *thread;
    enum waiter_state state; // changed under the bucket's lock
};

TAILQ_HEAD(queue, waiter);

static struct bucket {
    pthread_mutex_t lock;
    struct queue entering, waiting;
} buckets[BUCKET_COUNT];

static struct bucket *lock_bucket(struct object *object) {
    struct bucket *bucket = &buckets[identity_hash(object) % BUCKET_COUNT];
    pthread_mutex_lock(&bucket->lock);
    if (UNLIKELY(!bucket->entering.tqh_last)) {
        TAILQ_INIT(&bucket->entering);
        TAILQ_INIT(&bucket->waiting);
    }
    return bucket;
}

static void unlock_bucket(struct bucket *bucket) {
    pthread_mutex_unlock(&bucket->lock);
}

// The first waiter for `object`, from `waiter` on.
static struct waiter *waiter_for(struct waiter *waiter, const struct object *object) {
    while (waiter && waiter->thread->blocked_on != object) waiter = TAILQ_NEXT(waiter, link);
    return waiter;
}

static void set_bits(struct object *object, uint64_t bits) {
    __atomic_or_fetch(&object->header, bits, __ATOMIC_SEQ_CST);
}

static void clear_bits(struct object *object, uint64_t bits) {
    __atomic_and_fetch(&object->header, ~bits, __ATOMIC_SEQ_CST);
}

static bool try_acquire(struct object *object) {
    return !(__atomic_fetch_or(&object->header, HEADER_LOCKED, __ATOMIC_SEQ_CST) & HEADER_LOCKED);
}

static void release(struct object *object) {
    uint64_t header = __atomic_fetch_sub(&object->header, HEADER_LOCKED, __ATOMIC_SEQ_CST);
    if (UNLIKELY(header & HEADER_PARKED)) monitor_wake(object);
}

void monitor_wake(struct object *object) {
    struct bucket *bucket = lock_bucket(object);
    clear_bits(object, HEADER_PARKED);
    struct waiter *first = waiter_for(TAILQ_FIRST(&bucket->entering), object);
    struct thread *woken = first ? first->thread : NULL;
    if (first) {
        bool others = waiter_for(TAILQ_NEXT(first, link), object);
        TAILQ_REMOVE(&bucket->entering, first, link);
        STORE_RELEASE(&first->state, others ? WOKEN_WITH_OTHERS : WOKEN);
    }
    unlock_bucket(bucket);
    if (woken) thread_wake(woken);
}

// Most locks are held for less time than it takes to sleep.
static bool acquire_spinning(struct object *object) {
    for (unsigned spins = 0; spins < SPIN_LIMIT; spins++) {
        uint64_t header = LOAD_RELAXED(&object->header);
        if (!(header & HEADER_LOCKED) && try_acquire(object)) return true;
        if (header & HEADER_PARKED) break;
        __builtin_ia32_pause();
    }
    return false;
}

// Fails if the lock has been released, since then nobody would wake the waiter.
static bool enqueue_for_lock(struct waiter *waiter, struct object *object) {
    struct bucket *bucket = lock_bucket(object);
    uint64_t header = LOAD_RELAXED(&object->header);
    while ((header & HEADER_LOCKED) &&
           !COMPARE_AND_SWAP(&object->header, &header, header | HEADER_PARKED)) {
    }
    if (header & HEADER_LOCKED) {
        // A thread that was woken and lost the race keeps its turn.
        if (waiter->state == WOKEN_WITH_OTHERS)
            TAILQ_INSERT_HEAD(&bucket->entering, waiter, link);
        else
            TAILQ_INSERT_TAIL(&bucket->entering, waiter, link);
        waiter->state = WANTS_LOCK;
    }
    unlock_bucket(bucket);
    return header & HEADER_LOCKED;
}

// Takes the lock of `thread->blocked_on`, for a waiter that may be queued for it already.
static struct object *acquire_blocking(struct thread *thread, struct waiter *waiter) {
    for (;;) {
        uint32_t ticket = thread_ticket(thread);
        if (LOAD_ACQUIRE(&waiter->state) == WANTS_LOCK) {
            thread_block(thread, ticket, OS_FOREVER);
        } else if (acquire_spinning(thread->blocked_on)) {
            break;
        } else if (enqueue_for_lock(waiter, thread->blocked_on) &&
                   thread->status != THREAD_BLOCKED) {
            thread->blocked_count++;
            thread_set_status(thread, THREAD_BLOCKED);
        }
    }
    struct object *object = thread->blocked_on;
    thread->blocked_on = NULL;
    if (waiter->state == WOKEN_WITH_OTHERS) set_bits(object, HEADER_PARKED);
    thread_set_status(thread, THREAD_RUNNABLE);
    return object;
}

static uintptr_t *find_entry(const struct thread *thread, const struct object *object) {
    for (uintptr_t *entry = thread->lock_top; entry-- > thread->lock_base;)
        if (lock_entry_object(*entry) == object) return entry;
    return NULL;
}

bool monitor_is_held(const struct thread *thread, const struct object *object) {
    return object != thread->blocked_on && find_entry(thread, object);
}

void monitor_enter(struct thread *thread, struct object *object) {
    if (UNLIKELY(thread->lock_top >= thread->lock_limit)) {
        throw_stack_overflow(thread);
        return;
    }
    uintptr_t entry = (uintptr_t)object;
    if (UNLIKELY(!try_acquire(object))) {
        if (find_entry(thread, object)) {
            entry |= LOCK_RECURSIVE;
        } else {
            thread->blocked_on = object;
            struct waiter waiter = {.thread = thread, .state = WOKEN};
            entry = (uintptr_t)acquire_blocking(thread, &waiter);
        }
    }
    *thread->lock_top++ = entry;
}

bool monitor_exit(struct thread *thread, struct object *object) {
    uintptr_t *entry = find_entry(thread, object);
    if (UNLIKELY(!entry)) return false;
    bool last = !(*entry & LOCK_RECURSIVE);
    for (thread->lock_top--; entry < thread->lock_top; entry++) entry[0] = entry[1];
    if (last) release(object);
    return true;
}

void throw_not_owner(struct thread *thread) {
    throw_new(thread, JAVA_LANG(IllegalMonitorStateException), "current thread is not owner");
}

// Returns whether it was notified.
static bool await_notice(struct thread *thread, struct waiter *waiter, int64_t deadline_ns) {
    for (;;) {
        uint32_t ticket = thread_ticket(thread);
        if (LOAD_ACQUIRE(&waiter->state) != WANTS_NOTICE) return true;
        if (thread_is_disturbed(thread) || !thread_block(thread, ticket, deadline_ns)) break;
    }
    struct bucket *bucket = lock_bucket(thread->blocked_on);
    bool notified = waiter->state != WANTS_NOTICE;
    if (!notified) {
        TAILQ_REMOVE(&bucket->waiting, waiter, link);
        waiter->state = WOKEN;
    }
    unlock_bucket(bucket);
    return notified;
}

void monitor_wait(struct thread *thread, struct handle *object, int64_t milliseconds) {
    if (milliseconds < 0) {
        throw_new(thread, JAVA_LANG(IllegalArgumentException), "timeout value is negative");
        return;
    }
    if (!find_entry(thread, object->object)) {
        throw_not_owner(thread);
        return;
    }
    if (thread_throw_if_disturbed(thread, NULL)) return;

    // The lock stack keeps its entries, so the count of recursions comes back by itself.
    struct waiter waiter = {.thread = thread, .state = WANTS_NOTICE};
    thread->blocked_on = object->object;
    thread->waited_count++;
    thread_set_status(thread, milliseconds ? THREAD_TIMED_WAITING : THREAD_WAITING);
    struct bucket *bucket = lock_bucket(object->object);
    TAILQ_INSERT_TAIL(&bucket->waiting, &waiter, link);
    set_bits(object->object, HEADER_WAITERS);
    unlock_bucket(bucket);
    release(object->object);

    bool notified = await_notice(
        thread, &waiter, milliseconds ? deadline_after(milliseconds, NS_PER_MS) : OS_FOREVER);
    acquire_blocking(thread, &waiter);
    // Throwing after a notice would lose it.
    if (!notified) thread_throw_if_disturbed(thread, NULL);
}

// A notified thread is not woken: it moves to the queue for the lock, which the caller holds.
void monitor_notify(struct thread *thread, struct object *object, bool all) {
    if (!find_entry(thread, object)) {
        throw_not_owner(thread);
        return;
    }
    if (!(LOAD_RELAXED(&object->header) & HEADER_WAITERS)) return;
    struct bucket *bucket = lock_bucket(object);
    struct waiter *waiter = waiter_for(TAILQ_FIRST(&bucket->waiting), object);
    if (waiter) set_bits(object, HEADER_PARKED);
    while (waiter) {
        struct waiter *notified = waiter;
        waiter = waiter_for(TAILQ_NEXT(notified, link), object);
        TAILQ_REMOVE(&bucket->waiting, notified, link);
        TAILQ_INSERT_TAIL(&bucket->entering, notified, link);
        notified->thread->blocked_count++;
        thread_set_status(notified->thread, THREAD_BLOCKED);
        STORE_RELEASE(&notified->state, WANTS_LOCK);
        if (!all) break;
    }
    if (!waiter) clear_bits(object, HEADER_WAITERS);
    unlock_bucket(bucket);
}
