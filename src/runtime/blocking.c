// Sleeping, parking, and the requests that one thread makes of another.
#include "runtime/blocking.h"

#include <sched.h>

#include "runtime/exception.h"
#include "runtime/known.h"

KNOWN_FIELD(thread_interrupted, "java/lang/Thread", "interrupted");
KNOWN_FIELD(thread_status, "java/lang/Thread", "threadStatus");

bool thread_block(struct thread *thread, uint32_t ticket, int64_t deadline_ns) {
    thread_enter_safe(thread);
    __atomic_store_n(&thread->asleep, true, __ATOMIC_SEQ_CST);
    bool in_time = os_futex_wait(&thread->wakeups, ticket, deadline_ns);
    STORE_RELAXED(&thread->asleep, false);
    thread_leave_safe(thread);
    return in_time;
}

void thread_wake(struct thread *thread) {
    __atomic_add_fetch(&thread->wakeups, 1, __ATOMIC_SEQ_CST);
    if (__atomic_load_n(&thread->asleep, __ATOMIC_SEQ_CST)) os_futex_wake_one(&thread->wakeups);
}

int64_t deadline_after(int64_t count, int64_t unit_ns) {
    int64_t deadline;
    bool overflows = __builtin_mul_overflow(count, unit_ns, &deadline) ||
                     __builtin_add_overflow(deadline, os_monotonic_ns(), &deadline);
    return overflows ? OS_FOREVER : deadline;
}

void thread_lock(struct thread *thread, pthread_mutex_t *mutex) {
    if (pthread_mutex_trylock(mutex) == 0) return;
    thread_enter_safe(thread);
    pthread_mutex_lock(mutex);
    thread_leave_safe(thread);
}

void thread_wait(struct thread *thread, pthread_cond_t *condition, pthread_mutex_t *mutex) {
    thread_enter_safe(thread);
    pthread_cond_wait(condition, mutex);
    thread_leave_safe(thread);
}

void world_stop(struct thread *thread) {
    heap_stop_world(&thread->mutator);
}

void world_resume(struct thread *thread) {
    heap_resume_world(&thread->mutator);
}

void thread_set_status(struct thread *thread, enum thread_status status) {
    if (status != thread->status) {
        int64_t now = os_monotonic_ns();
        if (thread->status == THREAD_BLOCKED)
            thread->blocked_ns += now - thread->status_since_ns;
        else if (thread->status != THREAD_RUNNABLE)
            thread->waited_ns += now - thread->status_since_ns;
        thread->status_since_ns = now;
    }
    thread->status = status;
    if (thread->java_thread)
        STORE_RELEASE(&FIELD(int32_t, thread->java_thread, thread_status()), status);
}

static uint8_t *interrupted_flag(struct object *java_thread) {
    return &FIELD(uint8_t, java_thread, thread_interrupted());
}

bool thread_is_disturbed(const struct thread *thread) {
    return thread->async_exception ||
           (thread->java_thread && LOAD_ACQUIRE(interrupted_flag(thread->java_thread)));
}

bool thread_throw_if_disturbed(struct thread *thread, const char *message) {
    if (!thread_is_disturbed(thread)) return false;
    __atomic_store_n(interrupted_flag(thread->java_thread), 0, __ATOMIC_SEQ_CST);
    thread_poll(thread);
    if (!thread->exception)
        throw_new(thread, JAVA_LANG(InterruptedException), message ? "%s" : NULL, message);
    return true;
}

void thread_unpark(struct object *java_thread) {
    struct thread *target = java_thread ? thread_of_java(java_thread) : NULL;
    if (target && !__atomic_exchange_n(&target->park_permit, true, __ATOMIC_SEQ_CST))
        thread_wake(target);
}

void thread_interrupt(struct object *java_thread) {
    struct thread *target = thread_of_java(java_thread);
    if (!target) return;
    STORE_RELEASE(&target->park_permit, true);
    thread_wake(target);
}

static bool take_permit(struct thread *thread) {
    return __atomic_exchange_n(&thread->park_permit, false, __ATOMIC_SEQ_CST);
}

void thread_park(struct thread *thread, bool absolute, int64_t time) {
    uint32_t ticket = thread_ticket(thread);
    if (take_permit(thread) || thread_is_disturbed(thread)) return;
    if (time < 0 || (absolute && time == 0)) return;
    int64_t deadline = OS_FOREVER;
    if (absolute)
        deadline = deadline_after(MAX(time - os_realtime_ns() / NS_PER_MS, 0), NS_PER_MS);
    else if (time)
        deadline = deadline_after(time, 1);

    thread->waited_count++;
    thread_set_status(thread, time ? THREAD_TIMED_PARKED : THREAD_PARKED);
    while (thread_block(thread, ticket, deadline)) {
        ticket = thread_ticket(thread);
        if (LOAD_ACQUIRE(&thread->park_permit) || thread_is_disturbed(thread)) break;
    }
    take_permit(thread);
    thread_set_status(thread, THREAD_RUNNABLE);
}

void thread_sleep(struct thread *thread, int64_t milliseconds) {
    if (milliseconds < 0) {
        throw_new(thread, JAVA_LANG(IllegalArgumentException), "timeout value is negative");
        return;
    }
    if (milliseconds == 0) {
        thread_enter_safe(thread);
        sched_yield();
        thread_leave_safe(thread);
    } else {
        int64_t deadline = deadline_after(milliseconds, NS_PER_MS);
        thread->waited_count++;
        thread_set_status(thread, THREAD_SLEEPING);
        for (uint32_t ticket; ticket = thread_ticket(thread), !thread_is_disturbed(thread);)
            if (!thread_block(thread, ticket, deadline)) break;
        thread_set_status(thread, THREAD_RUNNABLE);
    }
    thread_throw_if_disturbed(thread, "sleep interrupted");
}

// Thread.stop and Thread.suspend. Requests are made with the world stopped, and the target obeys at
// its next poll.

void thread_poll(struct thread *thread) {
    mutator_poll(&thread->mutator);
    if (LIKELY(!(LOAD_RELAXED(&thread->mutator.poll) & MUTATOR_POLL_CLIENT))) return;
    __atomic_and_fetch(&thread->mutator.poll, ~(uint32_t)MUTATOR_POLL_CLIENT, __ATOMIC_SEQ_CST);
    for (uint32_t ticket; ticket = thread_ticket(thread), LOAD_ACQUIRE(&thread->suspended);)
        thread_block(thread, ticket, OS_FOREVER);
    if (thread->async_exception) {
        thread->exception = thread->async_exception;
        thread->async_exception = NULL;
    } else if (thread->memory_fault) {
        thread->memory_fault = false;
        throw_new(
            thread, JAVA_LANG(InternalError),
            "a fault occurred in a recent unsafe memory access operation in compiled Java code");
    }
}

void thread_request_poll(struct thread *target) {
    __atomic_or_fetch(&target->mutator.poll, MUTATOR_POLL_CLIENT, __ATOMIC_SEQ_CST);
}

void thread_stop(struct thread *thread, struct handle *java_thread, struct handle *throwable) {
    world_stop(thread);
    struct thread *target = thread_of_java(java_thread->object);
    if (target) {
        target->async_exception = throwable->object;
        thread_request_poll(target);
        thread_wake(target);
    }
    world_resume(thread);
    thread_poll(thread);
}

void thread_suspend(struct thread *thread, struct handle *java_thread) {
    world_stop(thread);
    struct thread *target = thread_of_java(java_thread->object);
    if (target) {
        STORE_RELEASE(&target->suspended, true);
        thread_request_poll(target);
    }
    world_resume(thread);
    thread_poll(thread);
}

void thread_resume(struct object *java_thread) {
    struct thread *target = thread_of_java(java_thread);
    if (!target) return;
    STORE_RELEASE(&target->suspended, false);
    thread_wake(target);
}
