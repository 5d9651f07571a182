// hierarchy.h: the subclass links, implementors and `overridden` bits that the JIT relies on.
#pragma once

#include "runtime/object.h"

// Held across safepoints: a running thread takes it with thread_lock.
extern pthread_mutex_t hierarchy_lock;

// The last step of linking, and so before the class has instances: enters it, has the JIT discard
// the code that this refutes, and makes it CLASS_LINKED.
void hierarchy_add(struct thread *thread, struct class *class);
// Takes out a group of dead classes. The caller holds the lock.
struct class_group;
void hierarchy_remove(const struct class_group *group);
