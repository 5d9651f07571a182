// barriers.c: stores into the newest object need no barrier until the next safepoint.
#include "jit/opt/passes.h"

void remove_barriers(struct compilation *compilation) {
    struct graph *graph = &compilation->graph;
    struct node **newest_at_end = ARENA_NEW(graph->arena, struct node *, graph->blocks.count);
    FOR_EACH_IN (block, graph->blocks) {
        // A back edge has not been visited, and so has no newest object.
        struct node *newest = block->id ? newest_at_end[block->predecessors.items[0]->id] : NULL;
        FOR_EACH_IN (from, block->predecessors)
            if (newest_at_end[from->id] != newest) newest = NULL;
        FOR_EACH_IN (node, block->nodes) {
            if (op_is(node->op, SAFEPOINT))
                newest = is_allocation(node) ? node : NULL;
            else if (node->op == IR_STORE && node->access.memory == MEMORY_REF &&
                     node->inputs[INPUT_BASE] == newest)
                node->flags |= NODE_NO_BARRIER;
        }
        newest_at_end[block->id] = newest;
    }
}
