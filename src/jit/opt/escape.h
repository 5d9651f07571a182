// escape.h: objects that only this compiled code ever sees, and replacing them by their fields.
#pragma once

#include "jit/opt/passes.h"

// So that a set of them is one word. The rest wait for another round.
enum { MOST_REPLACED_OBJECTS = 64 };

// An allocation and its uses. It is local if it has no escapes.
struct local_object {
    struct node *allocation;
    VECTOR(struct access) fields; // those that are loaded or stored
    bool is_locked, often_escapes, escapes_beyond_phis;
    VECTOR(const struct node *) accesses; // its loads and stores
    VECTOR(const struct node *) holders;  // the stores of it, which count among its escapes
    bool is_in_group;                     // see replace_a_group
    VECTOR(struct block *) escapes;
    const struct node *escapes_at; // the first of them, and how
    const char *reason;
    uint32_t first_variable; // of its fields, among those of all the objects
};

// Records a use of the object by one input of `user`. Returns why it escapes there, or NULL.
const char *note_use(struct graph *graph, struct local_object *object, const struct node *user,
                     uint32_t input);

bool state_mentions(struct frame_state *state, const struct node *object);
// Whether this instance of the object can be used after the end of `from`. Uses in the blocks that
// `region` dominates do not count, but entering it again does; it may be NULL.
bool is_used_beyond(const struct graph *graph, const struct node *object, struct block *from,
                    const struct block *region);

// The objects are not locked. Leaves the graph to be simplified.
void replace_by_scalars(struct graph *graph, struct local_object **objects, uint32_t count);

// Tries to replace an allocation that flows into a phi, with all that it meets there.
bool replace_merged_objects(struct graph *graph, struct node *allocation);

// Tries to make a local object of one that escapes and is not locked.
bool sink_allocation(struct graph *graph, const struct local_object *object);
