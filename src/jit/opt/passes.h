// passes.h: the passes over a finished graph. Each takes and leaves it analyzed and resolved.
#pragma once

#include "jit/compilation.h"
#include "jit/emit/emitter.h"

// Emits every node again, now that loops are known, and drops the paths that cannot be taken.
void simplify(struct compilation *compilation);
// Also counts uses.
void remove_dead_code(struct compilation *compilation);
void remove_allocations(struct compilation *compilation);
void remove_locks(struct compilation *compilation);
void optimize_loops(struct compilation *compilation);
void convert_diamonds(struct compilation *compilation);
void remove_dead_stores(struct compilation *compilation);
void remove_barriers(struct compilation *compilation);

// Gives a replacement to each phi that has only one value. The graph is left to be resolved.
void remove_trivial_phis(struct graph *graph);
// Removes the locking of an object beyond `kept_depth`. Returns false if it is not properly nested.
bool elide_locks(struct graph *graph, struct node *object, int kept_depth);
