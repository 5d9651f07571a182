// safepoint.h: stopping the world in order to move objects.
#pragma once

#include "heap/state.h"

enum stop_outcome {
    STOP_MADE,
    STOP_MADE_LATE,   // after waiting for critical sections
    STOP_UNNECESSARY, // another thread collected first
    STOP_IMPOSSIBLE,  // a critical section is open, and cannot end while `self` waits
};

// Stops the world at a moment when no critical section is open. If `collections` is not NULL,
// gives up as soon as heap->collections differs from it.
enum stop_outcome world_stop_for_moving(struct mutator *self, const uint64_t *collections);
