// satb.h: the log of overwritten references that keeps a concurrent marking's snapshot whole
// (Yuasa's snapshot at the beginning).
#pragma once

#include <pthread.h>

#include "base/vector.h"
#include "heap/mutator.h"

struct worker;

struct satb {
    bool active; // changes only in a pause
    pthread_mutex_t lock;
    VECTOR(struct object *) logged; // what mutators have handed in
};

// In a pause. Turning the log off discards what is in it.
void satb_set_active(struct heap *heap, bool active);

// The barrier, for code that has no mutator at hand.
void satb_keep_alive(struct heap *heap, struct object *object);

// Hands in a mutator's partly filled buffer. Called by that mutator, or in a pause.
void satb_flush(struct mutator *mutator);

// Moves all that was handed in to a marker's stack. Returns whether there was any.
bool satb_take(struct satb *satb, struct worker *worker);
