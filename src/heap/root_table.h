// root_table.h: the collector's side of the root sets.
#pragma once

#include <pthread.h>

#include "base/vector.h"
#include "heap/roots.h"

struct root_set {
    // False only for an owned set that is dead, or that the marking under way has not reached.
    bool marked;
    bool dead;
    enum root_kind kind;
    struct heap *heap;
    void *client_data;
    struct root_chunk *chunks;
    struct root_chunk *chunks_with_room;
    uint32_t index; // in root_table.sets
};

struct root_table {
    pthread_mutex_t lock; // guards the lists outside pauses; never held across a safepoint
    VECTOR(struct root_set *) sets;
    VECTOR(struct root_chunk *) young_chunks; // every chunk that may hold a young object
    struct root_set immortal;                 // the owner of types that name none
};

void root_table_init(struct root_table *table);
void root_table_destroy(struct root_table *table);

// Shows the slots of one set. Unlike what follows, this may run beside the mutators.
void root_set_visit(struct root_set *set, struct root_visitor *visitor);

// Shows the client's roots, the pending references, and every strong or marked owned set.
void roots_visit_strong(struct heap *heap, struct root_visitor *visitor);
void roots_visit_weak(struct heap *heap, struct root_visitor *visitor);

// Before a marking: owned sets must now be reached to stay alive.
void roots_unmark_owned(struct heap *heap);
// After an abandoned marking.
void roots_mark_owned(struct heap *heap);
// After a finished marking: empties the sets that it did not reach, and tells the client.
void roots_report_dead(struct heap *heap);

// After a collection: lets go of the chunks whose objects have all grown old.
void roots_forget_old(struct heap *heap);
// Returns a slot that holds a young object and that a young collection would miss, or NULL.
struct object **roots_find_unremembered(struct heap *heap);
