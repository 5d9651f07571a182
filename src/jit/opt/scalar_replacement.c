// scalar_replacement.c: turns the fields of local objects into SSA variables.
//
// Each allocation gives way to a VIRTUAL node, which only frame states then mention. Every state
// that does so gets a description of the object as it is at that point.
#include <string.h>

#include "jit/opt/escape.h"

struct replacer {
    struct graph *graph;
    struct local_object **objects;
    uint32_t object_count, variable_count;
    uint32_t first_identity; // the id of the first object's VIRTUAL node; the others follow it
    struct node ***at_end;   // by block id: the variables, NULL before their object is allocated
    struct node **variables; // at the current point
    bool owns_variables;     // or shares them with a predecessor
    uint64_t mentioned;      // scratch: a set of objects
};

static struct local_object *object_behind(const struct replacer *replacer, struct node *node) {
    uint32_t index = node ? node_resolved(node)->id - replacer->first_identity : UINT32_MAX;
    return index < replacer->object_count ? replacer->objects[index] : NULL;
}

static void set_variable(struct replacer *replacer, uint32_t variable, struct node *value) {
    if (!replacer->owns_variables) {
        struct node **copy =
            ARENA_NEW(replacer->graph->arena, struct node *, replacer->variable_count);
        replacer->variables =
            memcpy(copy, replacer->variables, replacer->variable_count * sizeof value);
        replacer->owns_variables = true;
    }
    replacer->variables[variable] = value;
}

static uint32_t variable_of(const struct local_object *object, const struct node *access) {
    uint32_t field = 0;
    while (object->fields.items[field].offset != access->access.offset) field++;
    return object->first_variable + field;
}

// States

static void note_mentioned(struct node **value, void *context) {
    struct replacer *replacer = context;
    uint32_t index = node_resolved(*value)->id - replacer->first_identity;
    if (index < replacer->object_count) replacer->mentioned |= UINT64_C(1) << index;
}

static struct virtual_object describe(const struct replacer *replacer,
                                      const struct local_object *object) {
    const struct node *allocation = object->allocation;
    struct virtual_object description = {
        .identity = allocation->replacement,
        .class = allocation->allocation->class,
        .length = allocation->op == IR_NEW ? -1 : (int32_t)allocation->inputs[INPUT_LENGTH]->bits,
        .fields = ARENA_NEW(replacer->graph->arena, struct virtual_field, object->fields.count),
    };
    for (uint32_t i = 0; i < object->fields.count; i++) {
        struct access access = object->fields.items[i];
        struct node *value = replacer->variables[object->first_variable + i];
        if (!is_constant_of(value, 0))
            description.fields[description.field_count++] =
                (struct virtual_field){access.offset, access.memory, value};
    }
    return description;
}

static struct frame_state *with_objects(struct replacer *replacer, struct frame_state *state) {
    replacer->mentioned = 0;
    for (struct frame_state *frame = state; frame; frame = frame->caller)
        state_visit_values(frame, note_mentioned, replacer);
    if (!replacer->mentioned) return state;
    for (uint64_t followed = 0; followed != replacer->mentioned;) {
        int index = __builtin_ctzll(replacer->mentioned & ~followed);
        const struct local_object *object = replacer->objects[index];
        followed |= UINT64_C(1) << index;
        for (uint32_t i = 0; i < object->fields.count; i++)
            note_mentioned(&replacer->variables[object->first_variable + i], replacer);
    }
    struct frame_state *copy = state_copy(replacer->graph, state);
    copy->objects =
        ARENA_NEW(replacer->graph->arena, struct virtual_object,
                  state->object_count + (uint32_t)__builtin_popcountll(replacer->mentioned));
    for (uint32_t i = 0; i < state->object_count; i++) copy->objects[i] = state->objects[i];
    for (uint64_t left = replacer->mentioned; left; left &= left - 1)
        copy->objects[copy->object_count++] =
            describe(replacer, replacer->objects[__builtin_ctzll(left)]);
    return copy;
}

// Nodes

// No other node can have the value of a local object.
static void settle_comparison(struct replacer *replacer, struct node *node) {
    if (!object_behind(replacer, node->inputs[0]) && !object_behind(replacer, node->inputs[1]))
        return;
    bool same = node_resolved(node->inputs[0]) == node_resolved(node->inputs[1]);
    node->inputs[0] = graph_constant(replacer->graph, IR_I32, 1);
    node->inputs[1] = graph_constant(replacer->graph, IR_I32, same);
}

// Returns what is to stand in the node's place, or NULL. The emitter is nowhere, so it only makes
// nodes.
static struct node *replace_node(struct replacer *replacer, struct emitter *emitter,
                                 struct node *node) {
    struct local_object *object = object_behind(replacer, node);
    if (object) {
        for (uint32_t i = 0; i < object->fields.count; i++) {
            enum ir_type type = memory_value_type(object->fields.items[i].memory);
            set_variable(replacer, object->first_variable + i, emit_constant(emitter, type, 0));
        }
        return NULL;
    }
    if (node->op == IR_GUARD || node->op == IR_BRANCH || node->op == IR_SELECT)
        settle_comparison(replacer, node);
    object = node->input_count ? object_behind(replacer, node->inputs[0]) : NULL;
    if (!object) {
        node->state = with_objects(replacer, node->state);
        return node;
    }
    if (node->op == IR_LOAD) node->replacement = replacer->variables[variable_of(object, node)];
    if (node->op != IR_STORE) return NULL;
    struct node *stored = node->inputs[INPUT_VALUE];
    struct node *value = emit_narrowed(emitter, stored, node->access.memory);
    set_variable(replacer, variable_of(object, node), value);
    return value == stored ? NULL : value;
}

// Blocks

static void merge_variable(struct replacer *replacer, struct block *block, uint32_t variable) {
    struct node *first = replacer->variables[variable];
    // A field that holds a local object is set only once.
    bool is_header = block_is_loop_header(block),
         differs = is_header && !object_behind(replacer, first);
    for (uint32_t i = 1; !is_header && i < block->predecessors.count; i++) {
        const struct node *value = replacer->at_end[block->predecessors.items[i]->id][variable];
        if (!value) return set_variable(replacer, variable, NULL);
        differs |= value != first;
    }
    if (!differs) return;
    struct node *phi = node_new(replacer->graph, IR_PHI, first->type, block->predecessors.count);
    phi->slot = variable;
    block_add_phi(replacer->graph, block, phi);
    set_variable(replacer, variable, phi);
}

static void replace_in_block(struct replacer *replacer, struct emitter *emitter,
                             struct block *block) {
    if (block->id) replacer->variables = replacer->at_end[block->predecessors.items[0]->id];
    replacer->owns_variables = false;
    block->entry_state = with_objects(replacer, block->entry_state);
    for (uint32_t i = 0; block->predecessors.count > 1 && i < replacer->variable_count; i++)
        if (replacer->variables[i]) merge_variable(replacer, block, i);
    uint32_t kept = 0;
    FOR_EACH_IN (node, block->nodes) {
        struct node *stays = replace_node(replacer, emitter, node);
        if (!stays) continue;
        stays->block = block;
        block->nodes.items[kept++] = stays;
    }
    block->nodes.count = kept;
    replace_node(replacer, emitter, block->end);
    replacer->at_end[block->id] = replacer->variables;
}

static void fill_in_phis(const struct replacer *replacer, const struct block *block) {
    FOR_EACH_IN (phi, block->phis) {
        for (uint32_t i = 0; phi->id > replacer->first_identity && i < phi->input_count; i++)
            phi->inputs[i] = replacer->at_end[block->predecessors.items[i]->id][phi->slot];
    }
}

void replace_by_scalars(struct graph *graph, struct local_object **objects, uint32_t count) {
    struct replacer replacer = {
        .graph = graph,
        .objects = objects,
        .object_count = count,
        .first_identity = graph->node_count,
        .at_end = ARENA_NEW(graph->arena, struct node **, graph->blocks.count),
    };
    for (uint32_t i = 0; i < count; i++) {
        objects[i]->allocation->replacement = node_new(graph, IR_VIRTUAL, IR_REF, 0);
        objects[i]->first_variable = replacer.variable_count;
        replacer.variable_count += objects[i]->fields.count;
    }
    replacer.variables = ARENA_NEW(graph->arena, struct node *, replacer.variable_count);
    struct emitter emitter;
    emitter_init(&emitter, graph);
    FOR_EACH_IN (block, graph->blocks) replace_in_block(&replacer, &emitter, block);
    FOR_EACH_IN (block, graph->blocks) fill_in_phis(&replacer, block);
    graph_analyze(graph);
}
