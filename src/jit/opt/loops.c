// loops.c: recognizing counted loops, and optimizing all loops from the inside out.
#include "jit/opt/loops.h"

#include "runtime/vm.h"

struct node *step_of(const struct loop *loop, const struct node *phi) {
    if (phi->op != IR_PHI || phi->block != loop->header || ir_is_float(phi->type)) return NULL;
    const struct node *next = phi->inputs[1];
    if (next->op != IR_ADD || (next->inputs[0] != phi && next->inputs[1] != phi)) return NULL;
    struct node *step = next->inputs[next->inputs[0] == phi];
    return is_invariant(loop, step) ? step : NULL;
}

// `test` holds when the loop goes on.
static bool match_test(const struct loop *loop, struct test test, struct counted_loop *counted) {
    if (is_invariant(loop, test.a))
        test = test_of(test.b, condition_swapped(test.condition), test.a);
    if (test.a->type != IR_I32 || test.condition < IF_LT || test.condition > IF_LE ||
        !is_invariant(loop, test.b))
        return false;
    counted->variable = without_offset(test.a, &counted->offset);
    counted->step = step_of(loop, counted->variable);
    counted->limit = test.b;
    counted->condition = test.condition;
    return counted->step &&
           (!is_constant(counted->step) || (counted->step->bits > 0) == counts_up(counted));
}

// An exit that was never taken is a guard, as in a loop that is compiled while it first runs.
static bool match_block(const struct loop *loop, struct block *block,
                        struct counted_loop *counted) {
    counted->body = block;
    FOR_EACH_IN (node, block->nodes) {
        counted->test = node;
        if (node->op == IR_GUARD && node->reason == TRAP_UNREACHED &&
            match_test(loop, node_test(node), counted))
            return true;
    }
    if (block->end->op != IR_BRANCH) return false;
    bool stays_if_true = loop_contains(loop, block->successors.items[0]);
    if (stays_if_true == loop_contains(loop, block->successors.items[1])) return false;
    counted->test = block->end;
    counted->body = block->successors.items[!stays_if_true];
    struct test test = node_test(block->end);
    return match_test(loop, stays_if_true ? test : test_negated(test), counted);
}

bool find_counted_loop(const struct graph *graph, const struct loop *loop,
                       struct counted_loop *counted) {
    for (uint32_t id = loop->header->id; id < loop->end; id++) {
        struct block *block = graph->blocks.items[id];
        if (block->loop == loop && match_block(loop, block, counted) &&
            runs_every_iteration(loop, block))
            return true;
    }
    return false;
}

enum trap_reason predicate_reason(const struct loop *loop) {
    const struct frame_state *entry = loop->header->entry_state;
    return trap_count_at(entry->method, entry->bci, TRAP_LOOP_PREDICATE) ? TRAP_PEELED_PREDICATE
                                                                         : TRAP_LOOP_PREDICATE;
}

// Stops, and returns true, once a loop has been removed.
static bool optimize_each_loop(struct graph *graph, bool may_remove) {
    struct emitter emitter;
    emitter_init(&emitter, graph);
    for (uint32_t i = graph->loops.count; i-- > 0;) {
        const struct loop *loop = graph->loops.items[i];
        const struct frame_state *entry = loop->header->entry_state;
        if (loop->header->cold) continue;
        bool may_predicate = vm.flags.UseLoopPredicate &&
                             !trap_count_at(entry->method, entry->bci, predicate_reason(loop));
        hoist_invariants(graph, loop, may_predicate);
        struct counted_loop counted;
        if (!find_counted_loop(graph, loop, &counted)) continue;
        if (vm.flags.RangeCheckElimination)
            remove_range_checks(&emitter, loop, &counted, may_predicate);
        if (may_remove && remove_if_empty(&emitter, loop, &counted)) return true;
    }
    return false;
}

static void widen_inner_loops(struct graph *graph) {
    bool unrolled = false;
    struct emitter emitter;
    emitter_init(&emitter, graph);
    FOR_EACH_IN (loop, graph->loops) {
        struct counted_loop counted;
        if (loop->has_inner_loop || !find_counted_loop(graph, loop, &counted) ||
            (vm.flags.UseSuperWord && vectorize(&emitter, loop, &counted)))
            continue;
        unrolled |= unroll(&emitter, loop, &counted);
    }
    if (unrolled) graph_analyze(graph);
}

void optimize_loops(struct compilation *compilation) {
    enum { MOST_REMOVED_LOOPS = 16 };
    struct graph *graph = &compilation->graph;
    for (int removed = 0; optimize_each_loop(graph, removed < MOST_REMOVED_LOOPS); removed++) {
        graph_analyze(graph);
        simplify(compilation);
    }
    widen_inner_loops(graph);
}
