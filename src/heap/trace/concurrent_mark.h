// concurrent_mark.h: the marker, run in steps on the background thread, for CMS and G1.
//
// A cycle begins right after a young collection, when the roots and the survivors are all that
// refers into old memory from outside it. The roots are read in that pause; the survivors are read
// afterward, but before they next move. What keeps the marking right while the mutators write is
// the collector's business, as is clearing the livemap.
#pragma once

#include "heap/collector/collector.h"
#include "heap/trace/mark.h"

struct concurrent_marking {
    struct marking marking;
    struct worker worker;
    VECTOR(struct range) survivors; // not yet read
};

// Whether a request to collect the whole heap is to be met by a cycle, and not by a full
// collection.
bool concurrent_cycle_serves(struct heap *heap, enum gc_cause cause);
// Tells the requester whether to wait for the cycle that was started, or was found under way.
void concurrent_cycle_answer(struct gc_request *request, bool under_way);

// In a pause. Objects at or above `limit` are left for the remark. Add the survivors afterward.
void concurrent_mark_begin(struct concurrent_marking *self, struct heap *heap, uintptr_t limit);

// Each does a little, and returns false if there was nothing left to do.
bool concurrent_mark_read_survivors(struct concurrent_marking *self);
bool concurrent_mark_drain(struct concurrent_marking *self);

// In a pause: finishes the marking with every worker, settles references and tells of dead sets.
void concurrent_mark_remark(struct concurrent_marking *self);
// In a pause before the remark.
void concurrent_mark_abandon(struct concurrent_marking *self);
void concurrent_mark_destroy(struct concurrent_marking *self);
