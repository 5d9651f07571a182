// hoisting.c: moves what a loop computes again and again to just before it.
//
// A guard that every iteration makes is moved too. If it then fails, the interpreter runs the loop
// from its start, and the next compilation peels an iteration or leaves the guards where they are.
//
// Some nodes are safe only because of a test that came before. Such a test is on invariant values
// (see facts.c), so a node may move unless one of those has stayed behind and concerns its inputs.
#include "base/bitmap.h"
#include "jit/opt/loops.h"

enum { CLASS_TEST_DEPTH = 5 };

struct hoister {
    struct graph *graph;
    const struct loop *loop;
    bool moves_guards;
    bool test_stayed;
    uint64_t *unchanging; // by node id: pure nodes that stayed, though their values are invariant
    uint64_t *tested;     // by node id: what the tests that stayed are about
};

static bool has_invariant_inputs(const struct loop *loop, const struct node *node) {
    for (uint32_t i = 0; i < node->input_count; i++)
        if (node->inputs[i] && !is_invariant(loop, node->inputs[i])) return false;
    return true;
}

// A test of an object's class reaches the object through its type id and a few loads of metadata.
static void note_tested(struct hoister *hoister, const struct node *node, int depth) {
    if (!node || op_is(node->op, FLOATING)) return;
    bitmap_set(hoister->tested, node->id);
    for (uint32_t i = 0; depth && node_is_pure(node) && i < node->input_count; i++)
        note_tested(hoister, node->inputs[i], depth - 1);
}

static void note_staying(struct hoister *hoister, const struct node *node) {
    for (uint32_t i = 0; i < node->input_count; i++) {
        const struct node *input = node->inputs[i];
        if (input && !is_invariant(hoister->loop, input) &&
            !bitmap_test(hoister->unchanging, input->id))
            return;
    }
    if (node_is_pure(node)) bitmap_set(hoister->unchanging, node->id);
    if (node->op != IR_GUARD && node->op != IR_BRANCH) return;
    hoister->test_stayed = true;
    note_tested(hoister, node->inputs[0], CLASS_TEST_DEPTH);
    note_tested(hoister, node->inputs[1], CLASS_TEST_DEPTH);
}

static bool may_move_load(const struct hoister *hoister, const struct node *load) {
    unsigned location = load->access.location;
    if (location == LOCATION_ANY || hoister->loop->writes >> location & 1 ||
        load->flags & (NODE_ORDERED | NODE_WEAK_REFERENT))
        return false;
    if (location >= LOCATION_ARRAY && location < LOCATION_FIELD) return !hoister->test_stayed;
    return !bitmap_test(hoister->tested, load->inputs[INPUT_BASE]->id);
}

static bool may_move(const struct hoister *hoister, const struct node *node) {
    if (!has_invariant_inputs(hoister->loop, node)) return false;
    switch (node->op) {
    case IR_GUARD: return hoister->moves_guards && runs_every_iteration(hoister->loop, node->block);
    case IR_LOAD: return may_move_load(hoister, node);
    case IR_TYPE_ID: return !bitmap_test(hoister->tested, node->inputs[0]->id);
    case IR_DIV:
    case IR_REM:
    case IR_IS_SUBTYPE: return !hoister->test_stayed;
    default: return node_is_pure(node);
    }
}

static void hoist_from(struct hoister *hoister, struct block *block) {
    const struct loop *loop = hoister->loop;
    struct block *preheader = loop_preheader(loop);
    bool is_worthwhile = block->loop == loop &&
                         block->frequency >= 0.1f * loop->header->frequency &&
                         block->frequency > preheader->frequency;
    uint32_t kept = 0;
    FOR_EACH_IN (node, block->nodes) {
        if (!is_worthwhile || !may_move(hoister, node)) {
            note_staying(hoister, node);
            block->nodes.items[kept++] = node;
            continue;
        }
        if (node->op == IR_GUARD) {
            node->reason = predicate_reason(loop);
            node->state = loop->header->entry_state;
        }
        block_append(hoister->graph, preheader, node);
    }
    block->nodes.count = kept;
    note_staying(hoister, block->end);
}

void hoist_invariants(struct graph *graph, const struct loop *loop, bool may_predicate) {
    size_t words = bitmap_words(graph->node_count);
    AUTO_FREE uint64_t *sets = xcalloc(2 * words, sizeof *sets);
    struct hoister hoister = {graph, loop, may_predicate, .unchanging = sets,
                              .tested = sets + words};
    for (uint32_t id = loop->header->id; id < loop->end; id++)
        hoist_from(&hoister, graph->blocks.items[id]);
}
