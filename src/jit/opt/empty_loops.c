// empty_loops.c: a loop that does nothing but count is replaced by the result of its counting.
#include "jit/opt/loops.h"

static bool only_counts(const struct graph *graph, const struct loop *loop,
                        const struct counted_loop *counted) {
    FOR_EACH_IN (phi, loop->header->phis)
        if (!step_of(loop, phi)) return false;
    for (uint32_t id = loop->header->id; id < loop->end; id++) {
        const struct block *block = graph->blocks.items[id];
        if (block->end->op != IR_JUMP && block->end != counted->test) return false;
        FOR_EACH_IN (node, block->nodes)
            if (!node_is_pure(node) && node->op != IR_POLL) return false;
    }
    return true;
}

bool remove_if_empty(struct emitter *emitter, const struct loop *loop,
                     const struct counted_loop *counted) {
    // Other counters might wrap around and go on for ever.
    bool up = counts_up(counted);
    if (counted->condition != (up ? IF_LT : IF_GT) || !is_constant_of(counted->step, up ? 1 : -1) ||
        counted->test->op != IR_BRANCH || !only_counts(emitter->graph, loop, counted))
        return false;

    emit_enter(emitter, loop_preheader(loop));
    struct node *first =
        emit_immediate(emitter, IR_ADD, counted->variable->inputs[0], counted->offset);
    struct node *low = up ? first : counted->limit, *high = up ? counted->limit : first;
    struct node *trips = emit_select(emitter, test_of(low, IF_LT, high),
                                     emit_binary(emitter, IR_SUB, high, low), emit_int(emitter, 0));
    FOR_EACH_IN (phi, loop->header->phis) {
        struct node *count = trips;
        if (phi->type == IR_I64)
            count = emit_immediate(emitter, IR_AND, emit_unary(emitter, IR_CONVERT, IR_I64, trips),
                                   UINT32_MAX);
        phi->inputs[0] = emit_binary(emitter, IR_ADD, phi->inputs[0],
                                     emit_binary(emitter, IR_MUL, count, step_of(loop, phi)));
    }
    struct block *block = counted->test->block;
    block_keep_only_successor(block, block->successors.items[0] == counted->body);
    return true;
}
