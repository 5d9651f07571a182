// locks.c: removes locking that no other thread could notice.
//
// That is a lock that is taken again at once, one that the thread already holds, and any lock on
// an object that does not escape. Frame states list the elided locks that are held, for
// deoptimization to take.
#include <string.h>

#include "jit/opt/passes.h"

static bool is_locking(const struct node *node) {
    return node->op == IR_MONITOR_ENTER || node->op == IR_MONITOR_EXIT;
}

static int lock_change(const struct node *node, const struct node *object) {
    if (!is_locking(node) || node->inputs[0] != object) return 0;
    return node->op == IR_MONITOR_ENTER ? 1 : -1;
}

// Finds how often the object is locked at the start of each block. False if that depends on the
// path, as it may in bytecode that no compiler wrote.
static bool count_locks(const struct graph *graph, const struct node *object, int *depths) {
    FOR_EACH_IN (block, graph->blocks) {
        int depth = depths[block->id];
        FOR_EACH_IN (node, block->nodes)
            if ((depth += lock_change(node, object)) < 0) return false;
        if (depth && (block->end->op == IR_RETURN || block->end->op == IR_THROW)) return false;
        FOR_EACH_IN (successor, block->successors) {
            bool is_first = true;
            FOR_EACH_IN (from, successor->predecessors) is_first &= from->id >= block->id;
            if (!is_first && depths[successor->id] != depth) return false;
            depths[successor->id] = depth;
        }
    }
    return true;
}

static struct frame_state *with_locks(struct graph *graph, struct frame_state *state,
                                      struct node *object, int count) {
    if (!state || count <= 0) return state;
    struct frame_state *copy = state_copy(graph, state);
    copy->locks = ARENA_NEW(graph->arena, struct node *, state->lock_count + (uint32_t)count);
    for (uint32_t i = 0; i < state->lock_count; i++) copy->locks[i] = state->locks[i];
    while (count--) copy->locks[copy->lock_count++] = object;
    return copy;
}

bool elide_locks(struct graph *graph, struct node *object, int kept_depth) {
    AUTO_FREE int *depths = xcalloc(graph->blocks.count, sizeof *depths);
    if (!count_locks(graph, object, depths)) return false;
    FOR_EACH_IN (block, graph->blocks) {
        int depth = depths[block->id];
        block->entry_state = with_locks(graph, block->entry_state, object, depth - kept_depth);
        uint32_t kept = 0;
        FOR_EACH_IN (node, block->nodes) {
            int change = lock_change(node, object);
            bool is_elided = change && MAX(depth, depth + change) > kept_depth;
            node->state = with_locks(graph, node->state, object, depth - kept_depth);
            depth += change;
            if (!is_elided) block->nodes.items[kept++] = node;
        }
        block->nodes.count = kept;
        block->end->state = with_locks(graph, block->end->state, object, depth - kept_depth);
    }
    return true;
}

// Nothing between the two may have a state, since the interpreter would not expect the lock.
static void coarsen(struct block *block) {
    uint32_t kept = 0;
    struct node **exit = NULL;
    FOR_EACH_IN (node, block->nodes) {
        if (exit && node->op == IR_MONITOR_ENTER && node->inputs[0] == (*exit)->inputs[0]) {
            memmove(exit, exit + 1, (size_t)(block->nodes.items + --kept - exit) * sizeof node);
            exit = NULL;
            continue;
        }
        if (node->state || node->op == IR_CALL_LEAF) exit = NULL;
        if (node->op == IR_MONITOR_EXIT) exit = &block->nodes.items[kept];
        block->nodes.items[kept++] = node;
    }
    block->nodes.count = kept;
}

void remove_locks(struct compilation *compilation) {
    enum { MOST_OBJECTS = 16 };
    struct graph *graph = &compilation->graph;
    struct {
        struct node *object;
        uint32_t entries;
    } locked[MOST_OBJECTS + 1] = {0};
    FOR_EACH_IN (block, graph->blocks) {
        FOR_EACH_IN (node, block->nodes) {
            if (node->op != IR_MONITOR_ENTER) continue;
            uint32_t i = 0;
            while (i < MOST_OBJECTS && locked[i].object && locked[i].object != node->inputs[0]) i++;
            locked[i].object = node->inputs[0];
            locked[i].entries++;
        }
    }
    for (uint32_t i = 0; i < MOST_OBJECTS; i++)
        if (locked[i].entries > 1) elide_locks(graph, locked[i].object, 1);
    FOR_EACH_IN (block, graph->blocks) coarsen(block);
}
