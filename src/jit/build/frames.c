// frames.c: merging the values of paths that meet, and describing frames for the interpreter.
#include <string.h>

#include "base/bitmap.h"
#include "jit/build/builder.h"

void join_add_edge(struct join *join, struct edge *edge) {
    edge->next = NULL;
    *(join->last ? &join->last->next : &join->first) = edge;
    join->last = edge;
    join->count++;
}

void join_add(struct builder *builder, struct join *join, struct node *const *values,
              uint32_t count) {
    if (!is_live(builder)) return;
    struct edge *edge = arena_alloc(builder->graph->arena, sizeof *edge + count * sizeof *values);
    edge->block = builder->emitter->block;
    edge->value_count = count;
    memcpy(edge->values, values, count * sizeof *values);
    join_add_edge(join, edge);
    emit_enter(builder->emitter, NULL);
}

void join_add_value(struct builder *builder, struct join *join, struct node *value) {
    join_add(builder, join, &value, value && value->type != IR_VOID);
}

// A slot that is unset on some path, or whose types differ, cannot be used again.
static struct node *merge_slot(struct builder *builder, const struct join *join,
                               struct block *block, uint32_t slot) {
    struct node *first = join->first->values[slot];
    bool all_same = true;
    FOR_EACH_EDGE (edge, join) {
        if (!edge->values[slot] || edge->values[slot]->type != first->type) return NULL;
        all_same &= edge->values[slot] == first;
    }
    if (all_same) return first;
    struct node *phi = node_new(builder->graph, IR_PHI, first->type, join->count);
    uint32_t input = 0;
    FOR_EACH_EDGE (edge, join) phi->inputs[input++] = edge->values[slot];
    block_add_phi(builder->graph, block, phi);
    return phi;
}

struct edge *join_merge(struct builder *builder, struct join *join) {
    struct edge *merged = join->first;
    if (join->count > 1) {
        struct block *block = block_new(builder->graph);
        for (uint32_t slot = 0; slot < merged->value_count; slot++)
            merged->values[slot] = merge_slot(builder, join, block, slot);
        FOR_EACH_EDGE (edge, join) emit_jump(builder->emitter, edge->block, block);
        learn_phi_types(builder->emitter, block);
        memory_merge(builder->emitter, block, 0);
        merged->block = block;
    }
    *join = (struct join){0};
    emit_enter(builder->emitter, merged ? merged->block : NULL);
    return merged;
}

struct node *join_merge_value(struct builder *builder, struct join *join, enum ir_type type) {
    struct edge *merged = join_merge(builder, join);
    if (type == IR_VOID) return NULL;
    return merged ? merged->values[0] : emit_constant(builder->emitter, type, 0);
}

void drop_dead_locals(struct builder *builder, struct node **locals, unsigned bci) {
    const struct scope *scope = builder->scope;
    if (!scope->method->max_locals) return;
    bytecode_live_locals(scope->map->liveness, bci, builder->live);
    for (uint32_t local = 0; local < scope->method->max_locals; local++)
        if (!bitmap_test(builder->live, local)) locals[local] = NULL;
}

// Finding the live locals takes time in proportion to the rest of the block. Far from its end, that
// is done only now and then, and the states in between hold a few dead values.
static void forget_dead_locals(struct builder *builder, unsigned bci) {
    enum { SHORT_REST_BYTES = 256 };
    struct scope *scope = builder->scope;
    const struct bytecode_block *block = scope->map->blocks[scope->position].code;
    unsigned rest = block->end_bci - bci;
    if (rest > SHORT_REST_BYTES && bci != block->start_bci && bci < scope->next_forgetting_bci)
        return;
    scope->next_forgetting_bci = bci + rest / 8;
    drop_dead_locals(builder, scope->values, bci);
}

struct frame_state *state_at(struct builder *builder, unsigned bci, uint32_t stack_count,
                             enum resume resume) {
    const struct scope *scope = builder->scope;
    struct frame_state *state = state_new(builder->graph, scope->local_count, stack_count);
    state->caller = scope->caller_state;
    state->method = scope->method;
    state->bci = (uint16_t)bci;
    state->resume = resume;
    forget_dead_locals(builder, bci);
    memcpy(state->values, scope->values, state_value_count(state) * sizeof *state->values);
    return state;
}

struct frame_state *state_before(struct builder *builder) {
    struct scope *scope = builder->scope;
    if (!scope->state_before)
        scope->state_before =
            state_at(builder, scope->bci, scope->stack_count_before, RESUME_EXECUTE);
    return scope->state_before;
}

struct frame_state *state_during(struct builder *builder) {
    return state_at(builder, builder->scope->bci, builder->scope->stack_count, RESUME_RETURN);
}
