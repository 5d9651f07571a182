// simplify.c: a second trip through the emitter.
//
// The builder meets a loop before it knows what the loop changes, and other passes leave nodes that
// now fold. Emitting the graph again, in place, catches both with the builder's own rules.
#include "base/bitmap.h"
#include "jit/opt/passes.h"

struct simplifier {
    struct emitter emitter;
    uint32_t block_count; // when the pass began
    uint64_t *reached;    // by block id
};

// The phi's only value other than itself, or NULL.
static struct node *only_value(struct node *phi) {
    struct node *only = NULL;
    for (uint32_t i = 0; i < phi->input_count; i++) {
        struct node *input = node_resolved(phi->inputs[i]);
        if (input == phi || input == only) continue;
        if (only) return NULL;
        only = input;
    }
    return only;
}

static bool remove_trivial_phis_of(struct block *block) {
    uint32_t kept = 0, count = block->phis.count;
    FOR_EACH_IN (phi, block->phis) {
        phi->replacement = only_value(phi);
        if (!phi->replacement) block->phis.items[kept++] = phi;
    }
    block->phis.count = kept;
    return kept < count;
}

void remove_trivial_phis(struct graph *graph) {
    for (bool changed = true; changed;) {
        changed = false;
        FOR_EACH_IN (block, graph->blocks) changed |= remove_trivial_phis_of(block);
    }
}

static bool is_reached(const struct simplifier *simplifier, const struct block *block) {
    return block->id < simplifier->block_count && bitmap_test(simplifier->reached, block->id);
}

static bool leads_to(const struct block *from, const struct block *to) {
    return from->successors.count != 1 || from->successors.items[0] == to;
}

// Returns false if no path leads to the block any more.
static bool enter(struct simplifier *simplifier, struct block *block) {
    bool is_header = block_is_loop_header(block);
    block->dominator = NULL;
    block->memory = NULL;
    for (uint32_t i = is_header ? 1 : block->predecessors.count; i-- > 0;) {
        struct block *from = block->predecessors.items[i];
        if (is_reached(simplifier, from) && leads_to(from, block))
            block->dominator = block->dominator ? common_dominator(block->dominator, from) : from;
        else
            block_remove_predecessor(block, i);
    }
    if (block->id > 0) {
        if (!block->dominator) return false;
        block->dominator_depth = block->dominator->dominator_depth + 1;
        memory_merge(&simplifier->emitter, block, is_header ? block->loop->writes : 0);
    }
    bitmap_set(simplifier->reached, block->id);
    remove_trivial_phis_of(block);
    FOR_EACH_IN (phi, block->phis) phi->facts = NULL;
    emit_enter(&simplifier->emitter, block);

    const struct block *from = block->predecessors.count == 1 ? block->dominator : NULL;
    if (from && from->end->op == IR_BRANCH) {
        struct test test = node_test(from->end);
        learn_test(&simplifier->emitter, block,
                   from->successors.items[0] == block ? test : test_negated(test));
    }
    return true;
}

// The edges move to a block that nothing reaches, where they are dropped like any others.
static void drop_successors(struct graph *graph, struct block *block) {
    struct block *unreached = block_new(graph);
    FOR_EACH_IN (successor, block->successors)
        successor->predecessors.items[block_predecessor_index(successor, block)] = unreached;
    block->successors.count = 0;
}

static void simplify_end(struct emitter *emitter, struct block *block) {
    struct node *end = block->end;
    node_resolve_inputs(end);
    if (end->op == IR_BRANCH) {
        struct test test = node_test(end);
        enum answer answer = decide(emitter, &test);
        node_set_test(end, test);
        if (answer != ANSWER_UNKNOWN)
            block_keep_only_successor(block, answer == ANSWER_YES ? 0 : 1);
    } else if (end->op == IR_SWITCH && is_constant(end->inputs[0])) {
        uint32_t successor = 0;
        for (uint32_t i = 0; i < end->cases->count; i++) {
            const struct switch_case *range = &end->cases->items[i];
            if (range->low <= end->inputs[0]->bits && end->inputs[0]->bits <= range->high)
                successor = range->successor;
        }
        block_keep_only_successor(block, successor);
    }
}

static void simplify_block(struct emitter *emitter, struct block *block) {
    __auto_type nodes = block->nodes;
    block->nodes.items = ARENA_NEW(emitter->graph->arena, struct node *, nodes.count);
    block->nodes.capacity = nodes.count;
    block->nodes.count = 0;
    FOR_EACH_IN (node, nodes) {
        node_resolve_inputs(node);
        node->facts = NULL;
        struct node *value = emit(emitter, node);
        if (value != node) node->replacement = value;
        if (!emit_is_live(emitter)) return drop_successors(emitter->graph, block);
    }
    simplify_end(emitter, block);
}

void simplify(struct compilation *compilation) {
    struct graph *graph = &compilation->graph;
    struct simplifier simplifier = {
        .block_count = graph->blocks.count,
        .reached = ARENA_NEW(graph->arena, uint64_t, bitmap_words(graph->blocks.count)),
    };
    emitter_init(&simplifier.emitter, graph);
    remove_trivial_phis(graph);
    for (uint32_t id = 0; id < simplifier.block_count; id++)
        if (enter(&simplifier, graph->blocks.items[id]))
            simplify_block(&simplifier.emitter, graph->blocks.items[id]);
    graph_analyze(graph);
    remove_trivial_phis(graph);
    graph_resolve(graph);
}
