// dead_stores.c: a store is dead if another replaces it before anything could look, or if it puts a
// zero where a new object still has one.
#include "jit/opt/passes.h"

// How far to look, in nodes.
enum { WINDOW = 16 };

static bool is_same_place(const struct node *a, const struct node *b) {
    return a->inputs[INPUT_BASE] == b->inputs[INPUT_BASE] &&
           a->inputs[INPUT_INDEX] == b->inputs[INPUT_INDEX] && a->bits == b->bits;
}

static bool is_overwritten(const struct block *block, uint32_t at) {
    const struct node *store = block->nodes.items[at];
    for (uint32_t i = at + 1; i < MIN(at + WINDOW, block->nodes.count); i++) {
        const struct node *node = block->nodes.items[i];
        if (node->op == IR_STORE && is_same_place(node, store)) return true;
        bool reads_elsewhere = node->op == IR_LOAD && !(node->flags & NODE_ORDERED) &&
                               node->access.location != LOCATION_ANY &&
                               node->access.location != store->access.location;
        if (node->op != IR_STORE && !reads_elsewhere && !op_is(node->op, PURE)) return false;
    }
    return false;
}

// Until the object is published, only stores through its own node can reach it.
static bool writes_first_zero(const struct block *block, uint32_t kept, const struct node *store) {
    const struct node *object = store->inputs[INPUT_BASE];
    if (!is_constant_of(store->inputs[INPUT_VALUE], 0) || object->op != IR_NEW) return false;
    for (uint32_t i = kept; i-- > 0 && kept - i < WINDOW;) {
        const struct node *node = block->nodes.items[i];
        if (node == object) return true;
        bool writes_another_field = node->op == IR_STORE && node->access.location != LOCATION_ANY &&
                                    node->access.offset != store->access.offset &&
                                    node->inputs[INPUT_VALUE] != object;
        if (op_is(node->op, EFFECT) && node->op != IR_GUARD && !writes_another_field) return false;
    }
    return false;
}

void remove_dead_stores(struct compilation *compilation) {
    FOR_EACH_IN (block, compilation->graph.blocks) {
        uint32_t kept = 0;
        for (uint32_t i = 0; i < block->nodes.count; i++) {
            struct node *node = block->nodes.items[i];
            if (node->op != IR_STORE || node->access.location == LOCATION_ANY ||
                !(is_overwritten(block, i) || writes_first_zero(block, kept, node)))
                block->nodes.items[kept++] = node;
        }
        block->nodes.count = kept;
    }
}
