// unrolling.c: a small loop runs four iterations for each test and poll.
//
// The loop must be a test and one block, with no guards left. The unrolled copy goes before it, and
// the loop itself is left to do the last few iterations.
#include "jit/opt/loops.h"
#include "runtime/vm.h"

enum { COPIES = 4, LARGEST_STEP = 1024 };

struct unroller {
    struct emitter *emitter;
    const struct loop *loop;
    const struct counted_loop *counted;
    struct node *counter; // the copy's phi
};

// While a copy is made, each node of the loop has its counterpart as its replacement.
static struct node *counterpart(struct node *node) {
    return node && node->replacement ? node->replacement : node;
}

static void rename_value(struct node **value, void *context UNUSED) {
    *value = counterpart(*value);
}

static bool is_worth_unrolling(const struct loop *loop, const struct counted_loop *counted) {
    if (!is_simple_loop(loop, counted) || !is_constant(counted->step) ||
        counted->step->bits > LARGEST_STEP ||
        loop_latch(loop)->nodes.count > vm.flags.LoopUnrollLimit ||
        loop->header->frequency < 4 * COPIES * loop_preheader(loop)->frequency)
        return false;
    FOR_EACH_IN (node, loop_latch(loop)->nodes)
        if (!op_is(node->op, PURE) && node->op != IR_LOAD && node->op != IR_STORE &&
            node->op != IR_POLL)
            return false;
    return true;
}

static void copy_node(const struct unroller *unroller, struct node *node, int32_t iteration) {
    struct node *copy = node_copy(unroller->emitter->graph, node);
    for (uint32_t i = 0; i < copy->input_count; i++) rename_value(&copy->inputs[i], NULL);
    if (node->state)
        copy->state = state_renamed(unroller->emitter->graph, node->state, rename_value, NULL);
    // The first iteration has the counter itself as this index, so that is not negative.
    if ((node->op == IR_LOAD || node->op == IR_STORE) &&
        node->inputs[INPUT_INDEX] == unroller->counted->variable) {
        copy->inputs[INPUT_INDEX] = unroller->counter;
        copy->access.offset += iteration * (int32_t)unroller->counted->step->bits
                               << node->access.scale;
    }
    node->replacement = emit(unroller->emitter, copy);
}

// `phis` are the copy's, and hold the values for the next iteration as their second inputs.
static void copy_iteration(const struct unroller *unroller, struct node **phis, int32_t iteration) {
    const struct block *header = unroller->loop->header;
    for (uint32_t i = 0; i < header->phis.count; i++)
        header->phis.items[i]->replacement = phis[i]->inputs[1];
    FOR_EACH_IN (node, loop_latch(unroller->loop)->nodes)
        if (node->op != IR_POLL || iteration == COPIES - 1) copy_node(unroller, node, iteration);
    for (uint32_t i = 0; i < header->phis.count; i++)
        phis[i]->inputs[1] = counterpart(header->phis.items[i]->inputs[1]);
}

bool unroll(struct emitter *emitter, const struct loop *loop, const struct counted_loop *counted) {
    if (!is_worth_unrolling(loop, counted)) return false;
    struct graph *graph = emitter->graph;
    struct block *preheader = loop_preheader(loop), *header = loop->header;
    emit_enter(emitter, preheader);
    int64_t reach = (COPIES - 1) * counted->step->bits;
    if (range_of(emitter, counted->limit).high <= 0) return false;
    struct node *limit = emit_select(
        emitter, test_of(counted->limit, IF_GT, emit_int(emitter, (int32_t)(INT32_MIN + reach))),
        emit_immediate(emitter, IR_ADD, counted->limit, -reach), emit_int(emitter, INT32_MIN));

    struct unroller unroller = {emitter, loop, counted, NULL};
    struct block *copy = block_new(graph);
    preheader->successors.count = 0;
    emit_jump(emitter, preheader, copy);
    FOR_EACH_IN (original, header->phis) {
        struct node *phi = node_copy(graph, original);
        original->inputs[0] = phi->inputs[1] = phi;
        block_add_phi(graph, copy, phi);
        if (original == counted->variable) unroller.counter = phi;
    }
    emit_enter(emitter, copy);
    float trips = header->frequency / preheader->frequency / COPIES;
    struct fork fork = emit_branch(emitter, test_of(unroller.counter, IF_LT, limit), 1 - 1 / trips);
    emit_enter(emitter, fork.yes);
    for (int32_t iteration = 0; iteration < COPIES; iteration++)
        copy_iteration(&unroller, copy->phis.items, iteration);
    emit_jump(emitter, fork.yes, copy);
    FOR_EACH_IN (phi, header->phis) phi->replacement = NULL;
    FOR_EACH_IN (node, loop_latch(loop)->nodes) node->replacement = NULL;

    emit_jump(emitter, fork.no, header);
    header->predecessors.items[0] = VECTOR_POP(&header->predecessors);
    FOR_EACH_IN (successor, header->successors) successor->probability = 0.5f;
    return true;
}
