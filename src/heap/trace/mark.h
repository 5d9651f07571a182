// mark.h: the one marker, for full collections and for concurrent cycles.
#pragma once

#include "heap/roots.h"
#include "heap/trace/tracer.h"

struct marking {
    struct tracer tracer;
    uintptr_t limit; // objects from this address up are neither marked nor traced
};

// Starts a marking, on a livemap that is clear. From here, owned root sets must be reached.
void marking_begin(struct marking *marking, struct heap *heap, bool clear_all_soft);

// A visitor that gives what it is shown to one worker.
struct mark_visitor {
    struct root_visitor visitor;
    struct marking *marking;
    struct worker *worker;
};

struct mark_visitor mark_visitor(struct marking *marking, struct worker *worker);

// Gives the worker all that an object refers to, its referent too, without marking the object.
void mark_from(struct marking *marking, struct worker *worker, struct object *object);

// Marks from the strong roots and from any work that worker 0 holds, then settles references.
void marking_finish(struct marking *marking);
