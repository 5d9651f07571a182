// emitter.c: moving between blocks, and value numbering.
#include "jit/emit/emitter.h"

#include "heap/object.h"

enum { FIRST_TABLE_SIZE = 128 };

void emitter_init(struct emitter *emitter, struct graph *graph) {
    *emitter = (struct emitter){.graph = graph, .value_mask = FIRST_TABLE_SIZE - 1};
    emitter->values = ARENA_NEW(graph->arena, struct node *, FIRST_TABLE_SIZE);
    emitter->nowhere.dominator_depth = UINT32_MAX;
    emitter->block = &emitter->nowhere;
}

bool emit_enter(struct emitter *emitter, struct block *block) {
    emitter->block = block ? block : &emitter->nowhere;
    if (!block) return false;
    uint32_t valid = emitter->dominators.count;
    while (emitter->dominators.count <= block->dominator_depth)
        ARENA_PUSH(emitter->graph->arena, &emitter->dominators, NULL);
    emitter->dominators.count = block->dominator_depth + 1;
    for (; block; block = block->dominator) {
        struct block **entry = &emitter->dominators.items[block->dominator_depth];
        if (block->dominator_depth < valid && *entry == block) break;
        *entry = block;
    }
    return true;
}

struct block *emit_end(struct emitter *emitter, struct node *end) {
    if (!emit_is_live(emitter)) return NULL;
    struct block *block = emitter->block;
    block_append(emitter->graph, block, end);
    emitter->block = &emitter->nowhere;
    return block;
}

struct block *emit_successor(struct emitter *emitter, struct block *from, float probability) {
    struct block *block = block_new(emitter->graph);
    block_link(emitter->graph, from, block);
    block->probability = probability;
    block->dominator = from;
    block->dominator_depth = from->dominator_depth + 1;
    block->memory = from->memory;
    return block;
}

void emit_jump(struct emitter *emitter, struct block *from, struct block *to) {
    block_append(emitter->graph, from, node_new(emitter->graph, IR_JUMP, IR_VOID, 0));
    block_link(emitter->graph, from, to);
    to->dominator = to->dominator ? common_dominator(to->dominator, from) : from;
    to->dominator_depth = to->dominator->dominator_depth + 1;
    if (emitter->block == from) emitter->block = &emitter->nowhere;
}

void node_set_test(struct node *node, struct test test) {
    node->inputs[0] = test.a;
    node->inputs[1] = test.b;
    node->condition = test.condition;
    node->flags = test.if_unordered ? NODE_TRUE_IF_UNORDERED : 0;
}

struct fork emit_branch(struct emitter *emitter, struct test test, float probability) {
    if (!emit_is_live(emitter)) return (struct fork){NULL, NULL};
    struct block *block = emitter->block;
    enum answer answer = decide(emitter, &test);
    if (answer != ANSWER_UNKNOWN) {
        emitter->block = &emitter->nowhere;
        return answer == ANSWER_YES ? (struct fork){block, NULL} : (struct fork){NULL, block};
    }
    struct node *branch = node_new(emitter->graph, IR_BRANCH, IR_VOID, 2);
    node_set_test(branch, test);
    emit_end(emitter, branch);
    struct fork fork;
    fork.yes = emit_successor(emitter, block, probability);
    fork.no = emit_successor(emitter, block, 1 - probability);
    learn_test(emitter, fork.yes, test);
    learn_test(emitter, fork.no, test_negated(test));
    return fork;
}

// Leaf calls are told apart by their function, and everything else by the bits of its union.
static int64_t node_key(const struct node *node) {
    return node->op == IR_CALL_LEAF ? (intptr_t)node->call->function : node->bits;
}

static uint32_t node_hash(const struct node *node) {
    const uint64_t multiplier = 0x9e3779b97f4a7c15;
    uint64_t hash = ((uint64_t)node_key(node) + node->op * 0x10001u + node->type) * multiplier;
    for (uint32_t i = 0; i < node->input_count; i++)
        if (node->inputs[i]) hash = (hash + node->inputs[i]->id) * multiplier;
    return (uint32_t)(hash >> 32);
}

static bool nodes_equal(const struct node *a, const struct node *b) {
    if (a->op != b->op || a->type != b->type || a->condition != b->condition ||
        a->flags != b->flags || node_key(a) != node_key(b))
        return false;
    for (uint32_t i = 0; i < a->input_count; i++)
        if (a->inputs[i] != b->inputs[i]) return false;
    return true;
}

static struct node **value_entry(const struct emitter *emitter, const struct node *node) {
    for (uint32_t at = node_hash(node);; at++) {
        struct node **entry = &emitter->values[at & emitter->value_mask];
        if (!*entry || nodes_equal(*entry, node)) return entry;
    }
}

// An equal value that does not dominate this one gives up its entry, so chains stay short.
static void value_record(struct emitter *emitter, struct node **entry, struct node *node) {
    emitter->value_count += !*entry;
    *entry = node;
    if (emitter->value_count * 2 <= emitter->value_mask) return;
    struct node **old = emitter->values;
    uint32_t old_size = emitter->value_mask + 1;
    emitter->values = ARENA_NEW(emitter->graph->arena, struct node *, old_size * 4);
    emitter->value_mask = old_size * 4 - 1;
    for (uint32_t i = 0; i < old_size; i++)
        if (old[i]) *value_entry(emitter, old[i]) = old[i];
}

// A guard that must fail becomes a trap, and the path ends.
static void emit_guard_node(struct emitter *emitter, struct node *guard) {
    struct test test = node_test(guard);
    enum answer answer = decide(emitter, &test);
    if (answer == ANSWER_UNKNOWN) {
        node_set_test(guard, test);
        block_append(emitter->graph, emitter->block, guard);
        learn_test(emitter, emitter->block, test);
    } else if (answer == ANSWER_NO) {
        guard->op = IR_TRAP;
        guard->input_count = 0;
        emit_end(emitter, guard);
    }
}

struct node *emit(struct emitter *emitter, struct node *node) {
    if (!emit_is_live(emitter)) return node;
    if (node->op == IR_GUARD) {
        emit_guard_node(emitter, node);
        return node;
    }
    struct node *simpler = fold(emitter, node);
    if (simpler) return simpler;
    if (node_is_pure(node)) {
        struct node **entry = value_entry(emitter, node);
        if (*entry && dominates_here(emitter, (*entry)->block)) return *entry;
        value_record(emitter, entry, node);
        block_append(emitter->graph, emitter->block, node);
        return node;
    }
    struct node *known = node->op == IR_LOAD ? memory_find(emitter, node) : NULL;
    if (known) return known;
    block_append(emitter->graph, emitter->block, node);
    memory_update(emitter, node);
    return node;
}

struct node *emit_unary(struct emitter *emitter, enum op op, enum ir_type type, struct node *a) {
    struct node *node = node_new(emitter->graph, op, type, 1);
    node->inputs[0] = a;
    return emit(emitter, node);
}

struct node *emit_binary(struct emitter *emitter, enum op op, struct node *a, struct node *b) {
    struct node *node = node_new(emitter->graph, op, op == IR_IS_SUBTYPE ? IR_I32 : a->type, 2);
    node->inputs[0] = a;
    node->inputs[1] = b;
    return emit(emitter, node);
}

struct node *emit_select(struct emitter *emitter, struct test test, struct node *if_true,
                         struct node *if_false) {
    struct node *node = node_new(emitter->graph, IR_SELECT, if_true->type, 4);
    node_set_test(node, test);
    node->inputs[2] = if_true;
    node->inputs[3] = if_false;
    return emit(emitter, node);
}

struct node *access_new(struct graph *graph, enum op op, struct node *base, struct node *index,
                        struct access access) {
    uint32_t input_count = op == IR_LOAD ? 2 : op == IR_COMPARE_AND_EXCHANGE ? 4 : 3;
    enum ir_type type = op == IR_STORE ? IR_VOID : memory_value_type(access.memory);
    struct node *node = node_new(graph, op, type, input_count);
    node->inputs[INPUT_BASE] = base;
    node->inputs[INPUT_INDEX] = index;
    // Member by member, so that the padding stays zero for value numbering.
    node->access.offset = access.offset;
    node->access.scale = access.scale;
    node->access.memory = access.memory;
    node->access.location = access.location;
    return node;
}

struct node *emit_load(struct emitter *emitter, struct node *base, struct node *index,
                       struct access access) {
    return emit(emitter, access_new(emitter->graph, IR_LOAD, base, index, access));
}

void emit_store(struct emitter *emitter, struct node *base, struct node *index,
                struct access access, struct node *value) {
    struct node *store = access_new(emitter->graph, IR_STORE, base, index, access);
    store->inputs[INPUT_VALUE] = value;
    emit(emitter, store);
}

struct node *emit_array_length(struct emitter *emitter, struct node *array) {
    return emit_load(emitter, array, NULL,
                     (struct access){ARRAY_LENGTH_OFFSET, 0, MEMORY_I32, LOCATION_IMMUTABLE});
}

struct node *emit_narrowed(struct emitter *emitter, struct node *value, enum memory_type memory) {
    switch (memory) {
    case MEMORY_I8: return emit_unary(emitter, IR_EXTEND_BYTE, IR_I32, value);
    case MEMORY_U8: return emit_immediate(emitter, IR_AND, value, UINT8_MAX);
    case MEMORY_I16: return emit_unary(emitter, IR_EXTEND_SHORT, IR_I32, value);
    case MEMORY_U16: return emit_immediate(emitter, IR_AND, value, UINT16_MAX);
    default: return value;
    }
}

void emit_fence(struct emitter *emitter, enum fence fence) {
    struct node *node = node_new(emitter->graph, IR_FENCE, IR_VOID, 0);
    node->fence = fence;
    emit(emitter, node);
}

void emit_guard(struct emitter *emitter, struct test test, enum trap_reason reason,
                struct frame_state *state) {
    struct node *guard = node_new(emitter->graph, IR_GUARD, IR_VOID, 2);
    node_set_test(guard, test);
    guard->reason = reason;
    guard->state = state;
    emit(emitter, guard);
}
