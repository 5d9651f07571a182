#include "jdk/thread_locks.h"

#include "class/bytecode.h"
#include "heap/heap.h"
#include "runtime/classes.h"
#include "runtime/known.h"
#include "runtime/monitor.h"

#define SYNCHRONIZER "java/util/concurrent/locks/AbstractOwnableSynchronizer"

KNOWN_FIELD(park_blocker, "java/lang/Thread", "parkBlocker");
KNOWN_FIELD(exclusive_owner, SYNCHRONIZER, "exclusiveOwnerThread");

static bool is_parked(const struct thread *thread) {
    return thread->status == THREAD_PARKED || thread->status == THREAD_TIMED_PARKED;
}

struct object *thread_blocker(const struct thread *thread) {
    if (is_parked(thread) && thread->java_thread)
        return ref_field(thread->java_thread, park_blocker());
    return thread->blocked_on;
}

struct object *synchronizer_owner(struct object *object) {
    const struct class *synchronizer = class_find_loaded(boot_loader, SYMBOL(SYNCHRONIZER));
    if (!synchronizer || !instance_of(object, synchronizer)) return NULL;
    return ref_field(object, exclusive_owner());
}

static void note_if_owned(struct object *object, void *argument) {
    struct owned_synchronizers *owned = argument;
    if (synchronizer_owner(object)) VECTOR_PUSH(&owned->all, object);
}

struct owned_synchronizers synchronizers_find_owned(struct thread *thread) {
    struct owned_synchronizers owned = {0};
    heap_for_each_object(&thread->mutator, note_if_owned, &owned);
    return owned;
}

struct thread *thread_blocker_owner(const struct thread *thread) {
    struct object *blocker = thread_blocker(thread);
    if (!blocker) return NULL;
    if (is_parked(thread)) {
        struct object *owner = synchronizer_owner(blocker);
        return owner ? thread_of_java(owner) : NULL;
    }
    FOR_EACH_THREAD(each) {
        if (monitor_is_held(each, blocker)) return each;
    }
    return NULL;
}

// Compilers cover a synchronized block with a handler that saves the exception, loads the lock,
// and exits it.
static bool handler_exits_monitor(const struct method *method, struct exception_handler handler) {
    enum { INSTRUCTIONS_BEFORE_EXIT = 2 };
    if (handler.class_index != 0) return false;
    unsigned bci = handler.handler_bci;
    for (unsigned count = 0; bci < method->code_length; count++) {
        if (method->code[bci] == OP_MONITOREXIT) return true;
        if (count == INSTRUCTIONS_BEFORE_EXIT) break;
        bci += bytecode_length(method->code, bci);
    }
    return false;
}

// Frames do not record their locks, so this counts them from the method's shape.
static size_t count_frame_locks(const struct lock_walk *walk) {
    const struct method *method = walk->stack.method;
    int bci = walk->stack.bci;
    if (walk->at_top && bci <= 0 && (method->access & ACC_SYNCHRONIZED) &&
        walk->thread->status == THREAD_BLOCKED)
        return 0;
    size_t count = method->access & ACC_SYNCHRONIZED ? 1 : 0;
    for (unsigned index = 0; bci >= 0 && index < method_handler_count(method); index++) {
        struct exception_handler handler = method_handler(method, index);
        count += handler.start_bci <= bci && bci < handler.end_bci &&
                 handler_exits_monitor(method, handler);
    }
    return count;
}

struct lock_walk lock_walk_start(const struct thread *thread) {
    return (struct lock_walk){stack_walk_start(thread), thread, thread->lock_top, 0, false};
}

bool lock_walk_next_frame(struct lock_walk *walk) {
    while (lock_walk_next_lock(walk)) continue;
    walk->at_top = !walk->stack.method;
    bool more = stack_walk_next(&walk->stack);
    walk->left_in_frame = more ? count_frame_locks(walk) : SIZE_MAX;
    return more;
}

struct object *lock_walk_next_lock(struct lock_walk *walk) {
    if (!walk->left_in_frame || walk->entry == walk->thread->lock_base) return NULL;
    walk->left_in_frame--;
    return lock_entry_object(*--walk->entry);
}

// A thread waits for one lock at most, so the graph is chains that may end in a cycle.
struct waiter {
    struct thread *thread, *owner;
    uint32_t chain; // the first that reached it, counted from 1
};

static int compare_waiters(const void *first, const void *second) {
    uintptr_t a = (uintptr_t)((const struct waiter *)first)->thread;
    uintptr_t b = (uintptr_t)((const struct waiter *)second)->thread;
    return (a > b) - (a < b);
}

typedef VECTOR(struct waiter) waiter_list;

// NULL if the owner is not waiting too.
static struct waiter *owner_as_waiter(const waiter_list *sorted, const struct waiter *waiter) {
    struct waiter key = {.thread = waiter->owner};
    return bsearch(&key, sorted->items, sorted->count, sizeof key, compare_waiters);
}

struct deadlocks deadlocks_find(bool include_synchronizers) {
    waiter_list waiters = {0};
    FOR_EACH_THREAD(each) {
        if (each->status != THREAD_BLOCKED && !(include_synchronizers && is_parked(each))) continue;
        struct thread *owner = thread_blocker_owner(each);
        if (owner) VECTOR_PUSH(&waiters, {each, owner, 0});
    }
    struct deadlocks found = {0};
    if (!waiters.count) return found;
    qsort(waiters.items, waiters.count, sizeof(struct waiter), compare_waiters);
    for (uint32_t chain = 1; chain <= waiters.count; chain++) {
        struct waiter *at = &waiters.items[chain - 1];
        for (; at && !at->chain; at = owner_as_waiter(&waiters, at)) at->chain = chain;
        if (!at || at->chain != chain) continue;
        struct waiter *member = at;
        do VECTOR_PUSH(&found.threads, member->thread);
        while ((member = owner_as_waiter(&waiters, member)) != at);
        VECTOR_PUSH(&found.threads, NULL);
        found.count++;
    }
    VECTOR_FREE(&waiters);
    return found;
}
