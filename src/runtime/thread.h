// thread.h: Java threads.
//
// A thread is either running (Java or VM code, free to touch the heap) or in a safe region (native
// code or blocked). A running thread reaches a safepoint only where it allocates, calls Java code,
// throws, polls or blocks. By convention a function that takes a `struct thread *` may do any of
// these, unless its comment says that it does not. A `struct object *` is stale after such a call:
// keep it in a handle. Such a function fails by leaving `thread->exception` set, and returning
// NULL or false where it can.
#pragma once

#include <jni.h>
#include <pthread.h>

#include "base/vector.h"
#include "heap/mutator.h"
#include "runtime/slot.h"

// The values of java.lang.Thread.threadStatus.
enum thread_status {
    THREAD_NEW = 0,
    THREAD_TERMINATED = 0x2,
    THREAD_RUNNABLE = 0x5,
    THREAD_SLEEPING = 0xe1,
    THREAD_WAITING = 0x191,
    THREAD_TIMED_WAITING = 0x1a1,
    THREAD_PARKED = 0x291,
    THREAD_TIMED_PARKED = 0x2a1,
    THREAD_BLOCKED = 0x401,
};

// An entry of the lock stack is the object's address, plus this bit if the thread already held it.
enum { LOCK_RECURSIVE = 1 };

static inline struct object *lock_entry_object(uintptr_t entry) {
    return (struct object *)(entry & ~(uintptr_t)LOCK_RECURSIVE);
}

struct handle_area {
    struct handle *top, *end;
    struct handle_chunk *chunk;
};

struct thread {
    struct mutator mutator; // first, so that one register points at both
    struct object *exception;

    // Java code throws StackOverflowError rather than take the native stack below this.
    char *stack_limit;
    uintptr_t *lock_top, *lock_limit, *lock_base;
    // Set by compiled code's stubs when they call C: where the innermost compiled frame can be
    // found. NULL when the top frame is not compiled.
    void *compiled_exit;

    struct frame *frame; // the top interpreted or native frame
    union slot *frame_limit;
    struct activation *activation;
    struct handle_area handles;
    struct handle_area local_refs; // JNI's, which no handle scope frees
    VECTOR(struct handle *) deleted_refs;

    struct object *java_thread;     // the java.lang.Thread; NULL for the VM's own threads
    struct object *blocked_on;      // the object that it is waiting for or on
    struct object *async_exception; // from Thread.stop; thrown at the next poll
    JNIEnv jni_env;                 // a JNIEnv * is the address of this field
    struct jni_frame *jni_frame;    // belongs to the JNI layer
    struct jit_thread *jit;         // belongs to the JIT

    uint32_t wakeups; // a futex; see blocking.h
    bool asleep;
    bool park_permit;
    bool suspended;
    bool memory_fault; // compiled code touched a truncated mapping; the next poll throws
    enum thread_status status;
    uint64_t blocked_count, waited_count;
    int64_t blocked_ns, waited_ns, status_since_ns; // the totals leave out the current status

    const char *name; // of one of the VM's own threads
    bool daemon;
    pthread_t pthread;
    int os_id;
    void (*body)(struct thread *); // what a thread that the VM started runs
    char *stack_low, *stack_high;
    void *areas; // the mapping that holds the frames and the lock stack
    size_t areas_bytes;
    struct thread *next, *previous;
};

extern __thread struct thread *current_thread;

static inline struct thread *thread_of_env(JNIEnv *env) {
    return CONTAINER_OF(env, struct thread, jni_env);
}

static inline void thread_enter_safe(struct thread *thread) {
    mutator_enter_safe_region(&thread->mutator);
}

static inline void thread_leave_safe(struct thread *thread) {
    mutator_leave_safe_region(&thread->mutator);
}

// Stops here if another thread wants a safepoint, and obeys Thread.suspend and Thread.stop, for
// which it throws.
void thread_poll(struct thread *thread);
// Between these two, every other thread is stopped. The caller is running; they do not nest.
void world_stop(struct thread *thread);
void world_resume(struct thread *thread);

// Lock and wait in a safe region, so that a holder that reaches a safepoint cannot deadlock.
void thread_lock(struct thread *thread, pthread_mutex_t *mutex);
void thread_wait(struct thread *thread, pthread_cond_t *condition, pthread_mutex_t *mutex);

// All attached threads. The list changes only while its lock is held by a running thread, so it
// may be read under the lock (do not reach a safepoint) or with the world stopped.
extern struct thread *first_thread;
extern pthread_mutex_t thread_list_lock;
#define FOR_EACH_THREAD(each) for (struct thread *each = first_thread; each; each = each->next)

struct thread_counts {
    uint64_t live, daemons, peak, started; // of threads that have a java.lang.Thread
};
extern struct thread_counts thread_counts; // guarded like the list

// Makes the calling OS thread a running `struct thread`, with no java.lang.Thread yet.
// Returns NULL if there is no memory for its stacks.
struct thread *thread_attach(void);
// Makes the system and main thread groups, once.
bool thread_groups_create(struct thread *thread);
// Gives it a new java.lang.Thread. A NULL group means the main group; a NULL name, a generated one.
bool thread_create_java_peer(struct thread *thread, struct handle *group, const char *name,
                             bool daemon);
// Ends the java.lang.Thread: its uncaught exception, exit(), and those who wait to join it.
void thread_end_java_peer(struct thread *thread);
// Does that if there is one, and frees it all.
// all.
void thread_detach(struct thread *thread);

// Thread.start0: throws OutOfMemoryError if the OS refuses.
bool thread_start(struct thread *thread, struct handle *java_thread);
// Starts a daemon in the system group that Java code can see, and which runs `body`.
bool thread_start_service(struct thread *thread, const char *name, void (*body)(struct thread *));
// Starts a thread that Java code cannot see. `body` begins running. Reaches no safepoint.
bool thread_start_internal(const char *name, size_t stack_bytes, void (*body)(struct thread *));
// Blocks until the caller is the last thread that is not a daemon.
void thread_await_last(struct thread *thread);

// The live thread behind a java.lang.Thread, or NULL. A `struct thread` is reused and never freed,
// so it may be woken at any time; anything more needs the same guard as the list.
struct thread *thread_of_java(struct object *java_thread);

// Wakes the thread from sleep, wait or park; Java code has already set its `interrupted` field.
void thread_interrupt(struct object *java_thread);
void thread_unpark(struct object *java_thread);
// With Unsafe.park's arguments.
void thread_park(struct thread *thread, bool absolute, int64_t time);
void thread_sleep(struct thread *thread, int64_t milliseconds);
// Thread.stop0.
void thread_stop(struct thread *thread, struct handle *java_thread, struct handle *throwable);
void thread_suspend(struct thread *thread, struct handle *java_thread);
void thread_resume(struct object *java_thread);
