// graph_verify.c: the invariants of the IR, as checks.
#include <stdio.h>

#include "base/text.h"
#include "jit/graph.h"

struct verifier {
    const struct graph *graph;
    const char *pass;
    bool *defined; // by node id: it has been seen, so it comes earlier in the block order
    const struct node *user;
    const struct block *at;
};

static void require(const struct verifier *verifier, bool holds, const char *invariant) {
    if (LIKELY(holds)) return;
    struct text graph = {0};
    graph_print(verifier->graph, &graph);
    fputs(text_string(&graph), stderr);
    FATAL("after %s, %s v%u in b%u breaks the rule that %s", verifier->pass,
          op_name(verifier->user->op), verifier->user->id, verifier->at->id, invariant);
}

static void verify_use(const struct verifier *verifier, const struct node *value) {
    require(verifier, !value->replacement, "replaced nodes are not used");
    require(verifier, value->type != IR_VOID, "only values are used");
    if (op_is(value->op, FLOATING)) return;
    require(verifier, verifier->defined[value->id] && block_dominates(value->block, verifier->at),
            "a definition dominates its uses");
}

static void verify_state_value(struct node **value, void *context) {
    const struct verifier *verifier = context;
    verify_use(verifier, *value);
    if ((*value)->op != IR_VIRTUAL) return;
    const struct frame_state *state = verifier->user->state;
    bool described = false;
    for (uint32_t i = 0; i < state->object_count; i++)
        described |= state->objects[i].identity == *value;
    require(verifier, described, "a state describes its virtual objects");
}

static bool types_agree(const struct node *node) {
    struct node *const *in = node->inputs;
    switch (node->op) {
    case IR_ADD ... IR_REM:
    case IR_AND ... IR_XOR: return in[0]->type == node->type && in[1]->type == node->type;
    case IR_SHL ... IR_ROTATE_RIGHT: return in[0]->type == node->type && in[1]->type == IR_I32;
    case IR_SELECT:
        return in[0]->type == in[1]->type && in[2]->type == node->type && in[3]->type == node->type;
    case IR_GUARD:
    case IR_BRANCH: return in[0]->type == in[1]->type;
    case IR_LOAD: return node->type == memory_value_type(node->access.memory);
    case IR_STORE ... IR_COMPARE_AND_EXCHANGE:
        return in[INPUT_VALUE]->type == memory_value_type(node->access.memory);
    default: return true;
    }
}

static void verify_node(struct verifier *verifier, const struct node *node) {
    verifier->user = node;
    require(verifier, node->block == verifier->at, "a node knows its block");
    require(verifier, !verifier->defined[node->id], "a node is listed once");
    for (uint32_t i = 0; node->op != IR_PHI && i < node->input_count; i++) {
        if (!node->inputs[i]) continue;
        verify_use(verifier, node->inputs[i]);
        require(verifier, node->inputs[i]->op != IR_VIRTUAL, "only states hold virtual objects");
    }
    require(verifier, types_agree(node), "inputs have the right types");
    if (op_is(node->op, SAFEPOINT) || node->op == IR_GUARD || node->op == IR_TRAP)
        require(verifier, node->state, "it has a frame state");
    for (struct frame_state *state = node->state; state; state = state->caller)
        state_visit_values(state, verify_state_value, verifier);
    verifier->defined[node->id] = true;
}

static void verify_edges(const struct verifier *verifier, const struct block *block) {
    const struct node *last =
        block->nodes.count ? block->nodes.items[block->nodes.count - 1] : NULL;
    require(verifier, (block->end->op == IR_CATCH) == (last && last->flags & NODE_CAUGHT),
            "a caught call is followed by CATCH");
    FOR_EACH_IN (successor, block->successors)
        require(verifier, block->successors.count == 1 || successor->predecessors.count == 1,
                "no edge is critical");
    for (uint32_t i = 0; i < block->predecessors.count; i++) {
        const struct block *from = block->predecessors.items[i];
        bool is_back_edge = block_is_loop_header(block) && i > 0;
        require(verifier, is_back_edge ? block_dominates(block, from) : from->id < block->id,
                "only back edges lead backward");
    }
}

static void verify_phi_inputs(struct verifier *verifier, const struct node *phi) {
    verifier->user = phi;
    require(verifier, phi->input_count == phi->block->predecessors.count,
            "a phi has an input for each predecessor");
    for (uint32_t i = 0; i < phi->input_count; i++) {
        verifier->at = phi->block->predecessors.items[i];
        const struct node *input = phi->inputs[i];
        require(verifier, input && input->type == phi->type && input->op != IR_VIRTUAL,
                "a phi's inputs have its type");
        verify_use(verifier, input);
    }
}

void graph_verify(const struct graph *graph, const char *after_pass) {
    AUTO_FREE bool *defined = xcalloc(graph->node_count, sizeof *defined);
    struct verifier verifier = {.graph = graph, .pass = after_pass, .defined = defined};
    FOR_EACH_IN (block, graph->blocks) {
        verifier.at = block;
        FOR_EACH_IN (phi, block->phis) verify_node(&verifier, phi);
        FOR_EACH_IN (node, block->nodes) verify_node(&verifier, node);
        verify_node(&verifier, block->end);
        verify_edges(&verifier, block);
    }
    FOR_EACH_IN (block, graph->blocks)
        FOR_EACH_IN (phi, block->phis) verify_phi_inputs(&verifier, phi);
}
