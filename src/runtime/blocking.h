// blocking.h: how a thread sleeps and is woken. Sleep, park and monitors all share one futex:
//
//     for (uint32_t ticket; ticket = thread_ticket(thread), !condition;)
//         thread_block(thread, ticket, deadline);
//
// and whoever makes the condition true then calls thread_wake.
#pragma once

#include "base/os.h"
#include "runtime/thread.h"

static inline uint32_t thread_ticket(const struct thread *thread) {
    return __atomic_load_n(&thread->wakeups, __ATOMIC_SEQ_CST);
}

// Waits in a safe region, unless the thread was woken since it took the ticket. It may return
// early. False if the deadline passed.
bool thread_block(struct thread *thread, uint32_t ticket, int64_t deadline_ns);
void thread_wake(struct thread *thread);

// The monotonic time after so many units of `unit_ns`; OS_FOREVER if that overflows.
int64_t deadline_after(int64_t count, int64_t unit_ns);

void thread_set_status(struct thread *thread, enum thread_status status);
// Whether an interrupt or Thread.stop should end a wait.
bool thread_is_disturbed(const struct thread *thread);
// If so, throws what it should, and clears the interrupt.
bool thread_throw_if_disturbed(struct thread *thread, const char *message);
// Makes the target's next poll look for a Thread.stop or Thread.suspend.
void thread_request_poll(struct thread *target);
