// graph.c: making nodes, states and blocks, and linking them.
#include "jit/graph.h"

#include <string.h>

const uint8_t op_properties[IR_OP_COUNT] = {
#define OP(name, properties) properties,
#include "jit/ops.def"
#undef OP
};

struct node *node_new(struct graph *graph, enum op op, enum ir_type type, uint32_t input_count) {
    struct node *node = arena_alloc(graph->arena, sizeof *node + input_count * sizeof node);
    node->op = op;
    node->type = type;
    node->id = graph->node_count++;
    node->input_count = input_count;
    node->inputs = (struct node **)(node + 1);
    return node;
}

static struct node **constant_entry(const struct graph *graph, enum ir_type type, int64_t bits) {
    for (uint64_t at = ((uint64_t)bits * 0x9e3779b97f4a7c15 >> 40) + type;; at++) {
        struct node **entry = &graph->constants[at & (graph->constant_capacity - 1)];
        if (!*entry || ((*entry)->bits == bits && (*entry)->type == type)) return entry;
    }
}

static void grow_constants(struct graph *graph) {
    struct node **old = graph->constants;
    uint32_t old_capacity = graph->constant_capacity;
    graph->constant_capacity = MAX(old_capacity * 4, 64);
    graph->constants = ARENA_NEW(graph->arena, struct node *, graph->constant_capacity);
    for (uint32_t i = 0; i < old_capacity; i++)
        if (old[i]) *constant_entry(graph, old[i]->type, old[i]->bits) = old[i];
}

struct node *graph_constant(struct graph *graph, enum ir_type type, int64_t bits) {
    if (type == IR_I32) bits = (int32_t)bits;
    if (type == IR_F32) bits = (uint32_t)bits;
    if (graph->constant_count * 2 >= graph->constant_capacity) grow_constants(graph);
    struct node **entry = constant_entry(graph, type, bits);
    if (!*entry) {
        *entry = node_new(graph, IR_CONSTANT, type, 0);
        (*entry)->bits = bits;
        graph->constant_count++;
    }
    return *entry;
}

struct node *node_copy(struct graph *graph, const struct node *node) {
    struct node *copy = node_new(graph, node->op, node->type, node->input_count);
    copy->condition = node->condition;
    copy->flags = node->flags;
    copy->state = node->state;
    copy->bits = node->bits;
    copy->ref = node->ref;
    memcpy(copy->inputs, node->inputs, node->input_count * sizeof node);
    return copy;
}

uint32_t node_writes(const struct node *node) {
    switch (node->op) {
    case IR_LOAD: return node->flags & NODE_ORDERED ? SHARED_LOCATIONS : 0;
    case IR_STORE:
        return node->access.location == LOCATION_ANY ? ALL_LOCATIONS : 1u << node->access.location;
    case IR_FENCE: return node->fence == FENCE_RELEASE ? 0 : SHARED_LOCATIONS;
    case IR_VECTOR_LOOP: return 1u << (LOCATION_ARRAY + node->vector_loop->memory);
    case IR_CALL_LEAF: return node->call->writes & ALL_LOCATIONS;
    case IR_SWAP:
    case IR_FETCH_ADD:
    case IR_COMPARE_AND_EXCHANGE:
    case IR_MONITOR_ENTER:
    case IR_CALL:
    case IR_CALL_VIRTUAL:
    case IR_CALL_INTERFACE:
    case IR_CALL_INDIRECT:
    case IR_CALL_RUNTIME: return SHARED_LOCATIONS;
    default: return 0;
    }
}

struct frame_state *state_new(struct graph *graph, uint32_t local_count, uint32_t stack_count) {
    struct frame_state *state = arena_alloc(
        graph->arena, sizeof *state + (size_t)(local_count + stack_count) * sizeof(struct node *));
    state->id = graph->state_count++;
    state->local_count = local_count;
    state->stack_count = stack_count;
    return state;
}

struct frame_state *state_copy(struct graph *graph, const struct frame_state *state) {
    struct frame_state *copy = state_new(graph, state->local_count, state->stack_count);
    uint32_t id = copy->id;
    memcpy(copy, state, sizeof *state + state_value_count(state) * sizeof(struct node *));
    copy->id = id;
    return copy;
}

struct frame_state *state_renamed(struct graph *graph, const struct frame_state *state,
                                  void (*rename)(struct node **value, void *context),
                                  void *context) {
    struct frame_state *copy = state_copy(graph, state);
    if (state->caller) copy->caller = state_renamed(graph, state->caller, rename, context);
    copy->locks = ARENA_NEW(graph->arena, struct node *, state->lock_count);
    for (uint32_t i = 0; i < state->lock_count; i++) copy->locks[i] = state->locks[i];
    copy->objects = ARENA_NEW(graph->arena, struct virtual_object, state->object_count);
    for (uint32_t i = 0; i < state->object_count; i++) {
        struct virtual_object *object = &copy->objects[i];
        *object = state->objects[i];
        object->fields = ARENA_NEW(graph->arena, struct virtual_field, object->field_count);
        for (uint32_t field = 0; field < object->field_count; field++)
            object->fields[field] = state->objects[i].fields[field];
    }
    state_visit_values(copy, rename, context);
    return copy;
}

struct block *block_new(struct graph *graph) {
    struct block *block = ARENA_NEW(graph->arena, struct block, 1);
    block->id = graph->blocks.count;
    block->probability = 1;
    ARENA_PUSH(graph->arena, &graph->blocks, block);
    return block;
}

void block_append(struct graph *graph, struct block *block, struct node *node) {
    node->block = block;
    if (op_is(node->op, END))
        block->end = node;
    else
        ARENA_PUSH(graph->arena, &block->nodes, node);
}

void block_clear(struct block *block) {
    block->nodes.items = NULL;
    block->nodes.count = block->nodes.capacity = 0;
}

void block_add_phi(struct graph *graph, struct block *block, struct node *phi) {
    phi->block = block;
    ARENA_PUSH(graph->arena, &block->phis, phi);
}

// Most blocks have one or two edges each way, far fewer than a vector's first capacity.
#define PUSH_EDGE(graph, edges, other)                                     \
    do {                                                                   \
        if (!(edges)->capacity) {                                          \
            (edges)->items = ARENA_NEW((graph)->arena, struct block *, 2); \
            (edges)->capacity = 2;                                         \
        }                                                                  \
        ARENA_PUSH((graph)->arena, edges, other);                          \
    } while (0)

void block_link(struct graph *graph, struct block *from, struct block *to) {
    PUSH_EDGE(graph, &from->successors, to);
    PUSH_EDGE(graph, &to->predecessors, from);
}

void block_remove_predecessor(struct block *block, uint32_t index) {
    uint32_t last = --block->predecessors.count;
    block->predecessors.items[index] = block->predecessors.items[last];
    FOR_EACH_IN (phi, block->phis) phi->inputs[index] = phi->inputs[--phi->input_count];
}

void block_keep_only_successor(struct block *block, uint32_t index) {
    block->successors.items[0] = block->successors.items[index];
    block->successors.count = 1;
    block->end->op = IR_JUMP;
    block->end->input_count = 0;
}

uint32_t block_predecessor_index(const struct block *block, const struct block *predecessor) {
    uint32_t index = 0;
    while (block->predecessors.items[index] != predecessor) index++;
    return index;
}

struct block *common_dominator(struct block *a, struct block *b) {
    while (a != b) {
        if (a->dominator_depth > b->dominator_depth)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

static void resolve_value(struct node **value, void *context UNUSED) {
    *value = node_resolved(*value);
}

static void resolve_node(const struct graph *graph, struct node *node) {
    node_resolve_inputs(node);
    state_sweep(graph, node->state, resolve_value, NULL);
}

void graph_resolve(struct graph *graph) {
    graph->sweep++;
    FOR_EACH_IN (block, graph->blocks) {
        state_sweep(graph, block->entry_state, resolve_value, NULL);
        FOR_EACH_IN (phi, block->phis) node_resolve_inputs(phi);
        FOR_EACH_IN (node, block->nodes) resolve_node(graph, node);
        resolve_node(graph, block->end);
    }
}
