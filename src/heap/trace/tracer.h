// tracer.h: what marking and evacuation have in common, and the loop that runs either to its end.
#pragma once

#include "heap/trace/worker.h"

struct tracer {
    struct heap *heap;

    // Handles a slice of the worker's entries. `shared` says whether others may be doing so too.
    void (*drain)(struct tracer *, struct worker *, bool shared);
    // Gives an idle worker more entries, from cards for example. False when none is left. Optional.
    bool (*find_work)(struct tracer *, struct worker *);
    // Once tracing has ended: where the object is now, or NULL if it was not reached.
    struct object *(*survivor)(struct tracer *, struct object *);

    // While true, reference objects may be set aside in place of tracing their referents.
    bool discovering;
    int64_t soft_idle_limit_ms; // a soft referent unused for longer is treated as weak
};

// Traces until no worker has work and find_work has none to give.
void trace_to_end(struct tracer *tracer);
// Only finds all the work, and leaves it with worker 0.
void trace_gather(struct tracer *tracer);
