// prefault.h: page faults that the next pause would take, left for mutators to take beforehand.
//
// Touching a page changes nothing in it, so a mutator does it in a safe region, where it holds up
// neither a pause nor another thread's allocation.
#pragma once

#include <pthread.h>

#include "base/vector.h"
#include "heap/mutator.h"
#include "heap/space/space.h"

struct prefault_queue {
    pthread_mutex_t lock;
    VECTOR(struct range) ranges;
    bool nonempty; // read without the lock
};

// Queues those pages of the `wanted_bytes` above the space's top that have never been touched.
void prefault_ask(struct prefault_queue *queue, struct space *space, size_t wanted_bytes);
// Touches a huge page's worth, if any is queued. A safepoint.
void prefault_step(struct prefault_queue *queue, struct mutator *self);
// In a pause, which takes whatever faults are left.
void prefault_clear(struct prefault_queue *queue);
