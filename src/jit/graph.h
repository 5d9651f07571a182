// graph.h: building, editing and analyzing the IR, for the graph builder and the passes.
#pragma once

#include "jit/ir.h"

struct text;

// Declares `item`, which takes each pointer of a vector in turn. The vector must not grow
// meanwhile.
#define FOR_EACH_IN(item, vector)                                                    \
    for (__typeof__(*(vector).items) item, *item##_at = (vector).items,              \
                                           *item##_end = item##_at + (vector).count; \
         item##_at != item##_end && (item = *item##_at, true); item##_at++)

#define ALL_LOCATIONS (UINT32_MAX & ~(1u << LOCATION_IMMUTABLE))
#define SHARED_LOCATIONS (ALL_LOCATIONS & ~(1u << LOCATION_FINAL))

// The inputs of a memory access.
enum { INPUT_BASE, INPUT_INDEX, INPUT_VALUE, INPUT_EXPECTED };
// The inputs of IR_NEW_ARRAY.
enum { INPUT_TYPE_ID, INPUT_LENGTH };

static inline struct node *node_resolved(struct node *node) {
    while (node && node->replacement) node = node->replacement;
    return node;
}

static inline void node_resolve_inputs(struct node *node) {
    for (uint32_t i = 0; i < node->input_count; i++)
        node->inputs[i] = node_resolved(node->inputs[i]);
}

static inline bool is_constant(const struct node *node) {
    return node->op == IR_CONSTANT;
}

static inline bool is_constant_of(const struct node *node, int64_t bits) {
    return node->op == IR_CONSTANT && node->bits == bits;
}

static inline bool is_allocation(const struct node *node) {
    return node->op == IR_NEW || node->op == IR_NEW_ARRAY;
}

// The length is the only immutable int in an object.
static inline bool is_array_length(const struct node *node) {
    return node->op == IR_LOAD && node->access.location == LOCATION_IMMUTABLE &&
           node->access.memory == MEMORY_I32 && node->inputs[INPUT_BASE]->type == IR_REF;
}

// Whether the node's value depends on its inputs alone.
static inline bool node_is_pure(const struct node *node) {
    return op_is(node->op, PURE) || node->flags & NODE_PURE_CALL ||
           (node->op == IR_LOAD && node->access.location == LOCATION_IMMUTABLE);
}

// The locations that may hold something else after the node has run.
uint32_t node_writes(const struct node *node);

// Equal constants are the same node.
struct node *graph_constant(struct graph *graph, enum ir_type type, int64_t bits);
struct node *node_copy(struct graph *graph, const struct node *node);
// Its values are all NULL.
struct frame_state *state_new(struct graph *graph, uint32_t local_count, uint32_t stack_count);
struct frame_state *state_copy(struct graph *graph, const struct frame_state *state);

// A copy of the whole chain, whose values `rename` may change.
struct frame_state *state_renamed(struct graph *graph, const struct frame_state *state,
                                  void (*rename)(struct node **value, void *context),
                                  void *context);

struct block *block_new(struct graph *graph);
void block_append(struct graph *graph, struct block *block, struct node *node);
// Starts its nodes afresh, leaving a copy of the old vector valid.
void block_clear(struct block *block);
void block_add_phi(struct graph *graph, struct block *block, struct node *phi);
void block_link(struct graph *graph, struct block *from, struct block *to);
// Also drops that edge's input from each phi.
void block_remove_predecessor(struct block *block, uint32_t index);
// Ends the block with a jump there. The other successors are left unreachable.
void block_keep_only_successor(struct block *block, uint32_t index);
uint32_t block_predecessor_index(const struct block *block, const struct block *predecessor);

struct block *common_dominator(struct block *a, struct block *b);

static inline bool block_dominates(const struct block *dominator, const struct block *block) {
    while (block->dominator_depth > dominator->dominator_depth) block = block->dominator;
    return block == dominator;
}

static inline bool block_is_loop_header(const struct block *block) {
    return block->loop && block->loop->header == block;
}

static inline struct block *loop_preheader(const struct loop *loop) {
    return loop->header->predecessors.items[0];
}

// False for the NULL block of a floating node.
static inline bool loop_contains(const struct loop *loop, const struct block *block) {
    return block && loop->header->id <= block->id && block->id < loop->end;
}

// Shows `visit` each value that one state holds, without those of its callers.
ALWAYS_INLINE void state_visit_values(struct frame_state *state,
                                      void (*visit)(struct node **value, void *context),
                                      void *context) {
    for (uint32_t i = 0; i < state_value_count(state); i++)
        if (state->values[i]) visit(&state->values[i], context);
    for (uint32_t i = 0; i < state->object_count; i++)
        for (uint32_t field = 0; field < state->objects[i].field_count; field++)
            visit(&state->objects[i].fields[field].value, context);
    for (uint32_t i = 0; i < state->lock_count; i++) visit(&state->locks[i], context);
}

// The same for a whole chain, less the states already seen since graph->sweep was incremented.
ALWAYS_INLINE void state_sweep(const struct graph *graph, struct frame_state *state,
                               void (*visit)(struct node **value, void *context), void *context) {
    for (; state && state->sweep != graph->sweep; state = state->caller) {
        state->sweep = graph->sweep;
        state_visit_values(state, visit, context);
    }
}

// Redirects every use of a node that has a replacement.
void graph_resolve(struct graph *graph);

// Drops unreachable blocks, joins chains, orders the rest, and finds dominators, loops and
// frequencies.
void graph_analyze(struct graph *graph);

void graph_print(const struct graph *graph, struct text *out);
// Aborts, after printing the graph, if an invariant of an analyzed and resolved graph is broken.
void graph_verify(const struct graph *graph, const char *after_pass);
