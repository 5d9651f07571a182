// monitor.h: `synchronized`, wait and notify, without monitor objects.
//
// A lock is the LOCKED bit of the header; its owner is the thread whose lock stack holds the
// object. A thread that must wait queues in a table keyed by identity hash, and sets PARKED (or
// WAITERS, for Object.wait) so that only then do unlock and notify look there.
//
// Compiled code inlines the two fast paths:
//   enter: if lock_top < lock_limit and an atomic set of LOCKED found it clear, push the object.
//   exit:  if lock_top[-1] is the object, pop it and clear LOCKED atomically; if PARKED was set,
//          call monitor_wake. The entry below lock_base is readable and 0.
// Anything else goes to monitor_enter and monitor_exit, which start afresh.
#pragma once

#include "runtime/object.h"

// May block, and throws StackOverflowError if the lock stack is full.
void monitor_enter(struct thread *thread, struct object *object);
// Returns false, and does not throw, if the thread is not the owner. Reaches no safepoint.
bool monitor_exit(struct thread *thread, struct object *object);
// Wakes a thread that is queued for a lock that was just released. Reaches no safepoint.
void monitor_wake(struct object *object);
// Reaches no safepoint. Another thread's locks may be read only while it is stopped.
bool monitor_is_held(const struct thread *thread, const struct object *object);

COLD void throw_not_owner(struct thread *thread);

// Object.wait, notify and notifyAll, with their exceptions.
void monitor_wait(struct thread *thread, struct handle *object, int64_t milliseconds);
void monitor_notify(struct thread *thread, struct object *object, bool all);
