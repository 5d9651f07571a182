// load_request.h: the loads that are under way in each loader, on whichever thread. They show
// circular classes, and keep two threads from meeting badly inside one loader.
#pragma once

#include "runtime/classes.h"

// Loads a supertype of the class that is being defined as `name`. Throws ClassCircularityError if
// either is already waiting, on this thread, for a supertype of its own.
struct class *load_supertype_of(struct thread *thread, struct loader *loader,
                                const struct symbol *name, const struct symbol *super_name);

// Runs `load` under the rules that the loader expects: one that is not parallel-capable is locked,
// and is never asked for a name that another thread is asking for.
struct class *load_in_turn(struct thread *thread, struct loader *loader, const struct symbol *name,
                           struct class *(*load)(struct thread *, struct loader *,
                                                 const struct symbol *));
