// diamonds.c: a branch that only chooses between values, and goes both ways often, becomes SELECTs.
//
// The processor would mispredict such a branch. One that is biased is left alone, since a SELECT
// has to wait for its condition.
#include "jit/opt/passes.h"

enum { MOST_PHIS = 2, MOST_NODES_IN_ARM = 2 };
static const float least_probability = 0.2f;

static bool is_cheap_arm(const struct block *arm) {
    if (arm->end->op != IR_JUMP || arm->nodes.count > MOST_NODES_IN_ARM ||
        arm->probability < least_probability)
        return false;
    FOR_EACH_IN (node, arm->nodes) {
        bool is_simple = node->op == IR_ADD || node->op == IR_SUB || node->op == IR_SELECT ||
                         (node->op >= IR_NEG && node->op <= IR_ROTATE_RIGHT);
        if (!is_simple || ir_is_float(node->type)) return false;
    }
    return true;
}

// The block where the two arms meet, if the branch is worth converting.
static struct block *find_merge(const struct block *block) {
    if (block->end->op != IR_BRANCH || block->cold) return NULL;
    const struct block *yes = block->successors.items[0], *no = block->successors.items[1];
    if (!is_cheap_arm(yes) || !is_cheap_arm(no)) return NULL;
    struct block *merge = yes->successors.items[0];
    if (merge != no->successors.items[0] || merge->predecessors.count != 2 ||
        merge->phis.count > MOST_PHIS)
        return NULL;
    FOR_EACH_IN (phi, merge->phis)
        if (ir_is_float(phi->type)) return NULL;
    return merge;
}

// What is left is a chain through the first arm.
static void convert(struct graph *graph, struct block *block, struct block *merge) {
    FOR_EACH_IN (arm, block->successors) {
        FOR_EACH_IN (node, arm->nodes) block_append(graph, block, node);
        arm->nodes.count = 0;
    }
    uint32_t yes = block_predecessor_index(merge, block->successors.items[0]);
    FOR_EACH_IN (phi, merge->phis) {
        struct node *select = node_new(graph, IR_SELECT, phi->type, 4);
        node_set_test(select, node_test(block->end));
        select->inputs[2] = phi->inputs[yes];
        select->inputs[3] = phi->inputs[!yes];
        block_append(graph, block, select);
        phi->replacement = select;
    }
    merge->phis.count = 0;
    block_remove_predecessor(merge, !yes);
    block_keep_only_successor(block, 0);
}

void convert_diamonds(struct compilation *compilation) {
    struct graph *graph = &compilation->graph;
    bool changed = false;
    FOR_EACH_IN (block, graph->blocks) {
        struct block *merge = find_merge(block);
        if (merge) convert(graph, block, merge);
        changed |= merge != NULL;
    }
    if (!changed) return;
    graph_analyze(graph);
    graph_resolve(graph);
}
