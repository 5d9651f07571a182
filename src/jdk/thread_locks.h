// thread_locks.h: which locks a thread holds and wants, and which threads are deadlocked.
//
// A thread that is asked about is the caller, or the world is stopped. Nothing here reaches a
// safepoint.
#pragma once

#include "runtime/frame.h"

// The monitor that the thread waits on or for, or what it is parked for; otherwise NULL.
struct object *thread_blocker(const struct thread *thread);
// The thread that holds that monitor, or that owns that java.util.concurrent lock; or NULL.
struct thread *thread_blocker_owner(const struct thread *thread);

// The java.lang.Thread that owns `object` if it is an AbstractOwnableSynchronizer; otherwise NULL.
struct object *synchronizer_owner(struct object *object);

struct owned_synchronizers {
    VECTOR(struct object *) all;
};

// Searches the heap for those that have an owner. The world is stopped; the caller frees `all`.
struct owned_synchronizers synchronizers_find_owned(struct thread *thread);

// Walks a thread's frames together with the monitors that each has entered, innermost first:
//     for (struct lock_walk walk = lock_walk_start(thread); lock_walk_next_frame(&walk);)
//         for (struct object *lock; (lock = lock_walk_next_lock(&walk));) ...
// After the last frame, lock_walk_next_lock gives those that remain, which JNI entered.
struct lock_walk {
    struct stack_walk stack;
    const struct thread *thread;
    const uintptr_t *entry; // in the lock stack, just above the next
    size_t left_in_frame;
    bool at_top;
};

struct lock_walk lock_walk_start(const struct thread *thread);
bool lock_walk_next_frame(struct lock_walk *walk);
struct object *lock_walk_next_lock(struct lock_walk *walk);

// Each thread in a cycle waits for a lock that the next one holds.
struct deadlocks {
    VECTOR(struct thread *) threads; // cycle after cycle, each ended by a NULL
    unsigned count;
};

// The world is stopped. The caller frees `threads`.
struct deadlocks deadlocks_find(bool include_synchronizers);
