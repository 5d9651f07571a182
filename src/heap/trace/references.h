// references.h: soft, weak, final and phantom references, and weak roots.
//
// Tracing sets aside a reference object in place of following its referent. When all that is
// strongly reachable has been found, each kind is settled in turn, strongest first.
#pragma once

#include "heap/trace/tracer.h"

// Sets up discovery for a new trace.
void references_begin(struct tracer *tracer, bool clear_all_soft);

// Called for a reference object whose referent this trace might free. Returns false if the referent
// is to be traced like any other field.
bool references_discover(struct tracer *tracer, struct worker *worker, struct object *reference,
                         const struct layout *layout);

// After trace_to_end: clears or updates what was discovered, adds to the pending list, traces from
// finalizable objects, and clears or updates the weak roots.
void references_process(struct tracer *tracer, bool young_only);
