// escape.h: objects that only this compiled code ever sees, and replacing them by their fields.
#pragma once

#include "jit/opt/passes.h"

// So that a set of them is one word. The rest wait for another round.
enum { MOST_REPLACED_OBJECTS = 64 };

// An allocation and its uses. It is local if it has no escapes.
struct local_object {
    struct node *allocation;
    VECTOR(struct access) fields; // those that are loaded or stored
    bool is_locked, often_escapes;
    VECTOR(struct block *) escapes;
    const struct node *escapes_at; // the first of them, and how
    const char *reason;
    uint32_t first_variable; // of its fields, among those of all the objects
};

// The objects are not locked. Leaves the graph to be simplified.
void replace_by_scalars(struct graph *graph, struct local_object **objects, uint32_t count);

// Tries to make a local object of one that escapes and is not locked.
bool sink_allocation(struct graph *graph, const struct local_object *object);
