// loops.h: what the loop optimizations share. Every loop has one back edge.
#pragma once

#include "jit/opt/passes.h"

// `variable + offset` is tested against `limit` once in every iteration, and moves toward it.
struct counted_loop {
    struct node *variable; // a phi of the header
    struct node *step, *limit;
    int32_t offset;
    enum condition condition; // under which the loop goes on: LT, LE, GT or GE
    struct node *test;        // a GUARD, or the BRANCH that leaves
    struct block *body;       // the first block that runs only after the test has passed
};

static inline bool is_invariant(const struct loop *loop, const struct node *node) {
    return !loop_contains(loop, node->block);
}

static inline struct block *loop_latch(const struct loop *loop) {
    return loop->header->predecessors.items[1];
}

static inline bool runs_every_iteration(const struct loop *loop, const struct block *block) {
    return block_dominates(block, loop_latch(loop));
}

static inline bool counts_up(const struct counted_loop *counted) {
    return counted->condition == IF_LT || counted->condition == IF_LE;
}

// A test of `counter < limit`, and one more block.
static inline bool is_simple_loop(const struct loop *loop, const struct counted_loop *counted) {
    const struct block *header = loop->header;
    return loop->end - header->id == 2 && counted->test == header->end && !header->nodes.count &&
           counted->condition == IF_LT && !counted->offset;
}

// Splits `x + constant`, and returns x.
static inline struct node *without_offset(struct node *node, int32_t *offset) {
    bool has_offset = node->op == IR_ADD && is_constant(node->inputs[1]);
    *offset = has_offset ? (int32_t)node->inputs[1]->bits : 0;
    return has_offset ? node->inputs[0] : node;
}

// The invariant that each iteration adds to an integer phi of the header, or NULL.
struct node *step_of(const struct loop *loop, const struct node *phi);
enum trap_reason predicate_reason(const struct loop *loop);
bool find_counted_loop(const struct graph *graph, const struct loop *loop,
                       struct counted_loop *counted);

// A predicate is a guard before the loop, which stands for guards in it.
void hoist_invariants(struct graph *graph, const struct loop *loop, bool may_predicate);
void remove_range_checks(struct emitter *emitter, const struct loop *loop,
                         const struct counted_loop *counted, bool may_predicate);
// Returns whether it did so, which leaves the graph to be analyzed and simplified.
bool remove_if_empty(struct emitter *emitter, const struct loop *loop,
                     const struct counted_loop *counted);
// These come last, since they leave the entry state out of date. Each returns whether it did
// anything; after unrolling, the graph is left to be analyzed.
bool unroll(struct emitter *emitter, const struct loop *loop, const struct counted_loop *counted);
bool vectorize(struct emitter *emitter, const struct loop *loop,
               const struct counted_loop *counted);
