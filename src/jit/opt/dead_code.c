// dead_code.c: keeps the nodes that an effect depends on, and counts their uses on the way.
#include "base/bitmap.h"
#include "jit/opt/passes.h"

// A larger array might not fit in the heap, and the program may be asking just that.
enum { LARGEST_DROPPED_ARRAY = 1024 };

struct marker {
    struct graph *graph;
    uint64_t *live; // by node id
    VECTOR(struct node *) pending;
};

static void mark(struct marker *marker, struct node *node, uint32_t uses) {
    if (!bitmap_test_and_set(marker->live, node->id)) {
        node->use_count = 0;
        ARENA_PUSH(marker->graph->arena, &marker->pending, node);
    }
    node->use_count += uses;
}

static void mark_state_value(struct node **value, void *marker) {
    mark(marker, *value, 2);
}

static bool is_needed_unused(const struct node *node) {
    if (node->op == IR_NEW_ARRAY) {
        const struct node *length = node->inputs[INPUT_LENGTH];
        return !is_constant(length) || length->bits > LARGEST_DROPPED_ARRAY;
    }
    return (op_is(node->op, EFFECT) && !(node->flags & NODE_PURE_CALL)) ||
           node->flags & NODE_ORDERED || node->op == IR_EXCEPTION;
}

static void mark_pending(struct marker *marker) {
    while (marker->pending.count) {
        struct node *node = VECTOR_POP(&marker->pending);
        for (uint32_t i = 0; i < node->input_count; i++)
            if (node->inputs[i]) mark(marker, node->inputs[i], 1);
        state_sweep(marker->graph, node->state, mark_state_value, marker);
    }
}

static uint32_t keep_live(const struct marker *marker, struct node **nodes, uint32_t count) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (bitmap_test(marker->live, nodes[i]->id)) nodes[kept++] = nodes[i];
    return kept;
}

void remove_dead_code(struct compilation *compilation) {
    struct graph *graph = &compilation->graph;
    struct marker marker = {
        .graph = graph, .live = ARENA_NEW(graph->arena, uint64_t, bitmap_words(graph->node_count))};
    graph->sweep++;
    FOR_EACH_IN (block, graph->blocks) {
        state_sweep(graph, block->entry_state, mark_state_value, &marker);
        FOR_EACH_IN (node, block->nodes)
            if (is_needed_unused(node)) mark(&marker, node, 0);
        mark(&marker, block->end, 0);
        mark_pending(&marker);
    }
    FOR_EACH_IN (block, graph->blocks) {
        block->phis.count = keep_live(&marker, block->phis.items, block->phis.count);
        block->nodes.count = keep_live(&marker, block->nodes.items, block->nodes.count);
    }
}
