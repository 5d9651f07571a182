// emitter.h: adds nodes to a graph, and optimizes them on the way in.
//
// A node is folded (fold.c), looked up among the values that dominate it (emitter.c), checked
// against what earlier tests have shown (facts.c), and against what memory is known to hold
// (known_memory.c). The builder and the simplifying pass both go through here, visiting each block
// after its dominator, so every rule is written once.
//
// After a block has ended the emitter is nowhere. It may still be used there, and what it emits is
// dropped, so callers need not check after each guard whether the path goes on.
#pragma once

#include "jit/graph.h"

struct emitter {
    struct graph *graph;
    struct block *block;
    VECTOR(struct block *) dominators; // of `block`, by depth, down to itself
    struct node **values;              // an open-addressed table of pure nodes
    uint32_t value_count, value_mask;
    struct block nowhere;
};

struct test {
    struct node *a;
    enum condition condition;
    struct node *b;
    bool if_unordered;
};

enum answer { ANSWER_NO, ANSWER_YES, ANSWER_UNKNOWN };

struct range {
    int64_t low, high;
};

// The two ways out of a branch. One that cannot be taken is NULL.
struct fork {
    struct block *yes, *no;
};

static inline struct test test_of(struct node *a, enum condition condition, struct node *b) {
    return (struct test){a, condition, b, false};
}

static inline struct test test_negated(struct test test) {
    return (struct test){test.a, condition_negated(test.condition), test.b,
                         ir_is_float(test.a->type) && !test.if_unordered};
}

// Of a GUARD, BRANCH or SELECT.
static inline struct test node_test(const struct node *node) {
    return (struct test){node->inputs[0], node->condition, node->inputs[1],
                         node->flags & NODE_TRUE_IF_UNORDERED};
}

void node_set_test(struct node *node, struct test test);

// Blocks

void emitter_init(struct emitter *emitter, struct graph *graph);
// Goes on at the end of `block`, or nowhere if it is NULL. Returns whether it is somewhere.
bool emit_enter(struct emitter *emitter, struct block *block);

static inline bool emit_is_live(const struct emitter *emitter) {
    return emitter->block != &emitter->nowhere;
}

static inline bool dominates_here(const struct emitter *emitter, const struct block *block) {
    return block->dominator_depth < emitter->dominators.count &&
           emitter->dominators.items[block->dominator_depth] == block;
}

// Ends the current block. Returns it, or NULL if the emitter was nowhere.
struct block *emit_end(struct emitter *emitter, struct node *end);
// A new successor of a block that has ended.
struct block *emit_successor(struct emitter *emitter, struct block *from, float probability);
// Ends `from`, which need not be the current block, and keeps the dominator of `to` up to date.
void emit_jump(struct emitter *emitter, struct block *from, struct block *to);
struct fork emit_branch(struct emitter *emitter, struct test test, float probability);

// Values. Each function returns the node that has the value, which may be an earlier one.

struct node *emit(struct emitter *emitter, struct node *node);
struct node *emit_unary(struct emitter *emitter, enum op op, enum ir_type type, struct node *a);
// The result has the type of `a`.
struct node *emit_binary(struct emitter *emitter, enum op op, struct node *a, struct node *b);
struct node *emit_select(struct emitter *emitter, struct test test, struct node *if_true,
                         struct node *if_false);
// Makes a LOAD, STORE or atomic for the caller to complete and emit.
struct node *access_new(struct graph *graph, enum op op, struct node *base, struct node *index,
                        struct access access);
struct node *emit_load(struct emitter *emitter, struct node *base, struct node *index,
                       struct access access);
void emit_store(struct emitter *emitter, struct node *base, struct node *index,
                struct access access, struct node *value);
struct node *emit_array_length(struct emitter *emitter, struct node *array);
// What a load gives after `value` has been stored as `memory`.
struct node *emit_narrowed(struct emitter *emitter, struct node *value, enum memory_type memory);
void emit_fence(struct emitter *emitter, enum fence fence);
void emit_guard(struct emitter *emitter, struct test test, enum trap_reason reason,
                struct frame_state *state);

static inline struct node *emit_constant(struct emitter *emitter, enum ir_type type, int64_t bits) {
    return graph_constant(emitter->graph, type, bits);
}

static inline struct node *emit_int(struct emitter *emitter, int32_t value) {
    return emit_constant(emitter, IR_I32, value);
}

static inline struct node *emit_long(struct emitter *emitter, int64_t value) {
    return emit_constant(emitter, IR_I64, value);
}

static inline struct node *emit_address(struct emitter *emitter, const void *address) {
    return emit_long(emitter, (intptr_t)address);
}

static inline struct node *emit_null(struct emitter *emitter) {
    return emit_constant(emitter, IR_REF, 0);
}

// With a constant second operand, which is an I32 for a shift and has the type of `a` otherwise.
static inline struct node *emit_immediate(struct emitter *emitter, enum op op, struct node *a,
                                          int64_t b) {
    bool shifts = op >= IR_SHL && op <= IR_ROTATE_RIGHT;
    return emit_binary(emitter, op, a, emit_constant(emitter, shifts ? IR_I32 : a->type, b));
}

// 1 or 0.
static inline struct node *emit_boolean(struct emitter *emitter, struct test test) {
    return emit_select(emitter, test, emit_int(emitter, 1), emit_int(emitter, 0));
}

// fold.c. Returns a simpler equivalent of the node, or NULL; it may put the node in normal form.
struct node *fold(struct emitter *emitter, struct node *node);
// fold_division.c, for an integer DIV or REM by a constant.
struct node *fold_division(struct emitter *emitter, struct node *node);

// facts.c. These answer for the current place in the graph.

// Also rewrites the test to its simplest form.
enum answer decide(struct emitter *emitter, struct test *test);
struct range range_of(const struct emitter *emitter, const struct node *node);
struct ref_type ref_type_of(const struct emitter *emitter, const struct node *node);
// Whether the object, if it is not null, is an instance of `class`.
enum answer decide_instance(const struct emitter *emitter, const struct node *object,
                            const struct class *class);
// Note what holds from the end of `block` on, as it is now.
void learn_test(struct emitter *emitter, struct block *block, struct test test);
void learn_class(struct emitter *emitter, struct block *block, struct node *object,
                 struct class *class, bool exact);
// Gives the phis of a block that is no loop header what all their inputs share. Moves the emitter.
void learn_phi_types(struct emitter *emitter, struct block *block);

// known_memory.c

// The value that a load would give, or NULL.
struct node *memory_find(struct emitter *emitter, const struct node *load);
// Takes account of a node that has just been added to the current block.
void memory_update(struct emitter *emitter, struct node *node);
// Starts `block` with what all of its visited predecessors know, less the locations in `writes`.
void memory_merge(struct emitter *emitter, struct block *block, uint32_t writes);
