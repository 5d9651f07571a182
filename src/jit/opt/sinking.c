// sinking.c: partial escape analysis: an object that escapes only on rare paths is allocated there.
//
// Each such path gets a copy of the object at a checkpoint, and uses the copy from then on. The
// original is then local, and goes the way of any other. This is right only if nothing uses the
// original once a copy has been made.
#include "jit/opt/escape.h"

static bool starts_with_checkpoint(const struct block *block) {
    return block->nodes.count && block->nodes.items[0]->op == IR_CHECKPOINT;
}

// The earliest place that will do, so that one copy serves the escapes that follow one another.
static struct block *find_place(const struct graph *graph, struct block *escape,
                                const struct node *object) {
    if (escape == object->block) return NULL;
    struct block *earlier = find_place(graph, escape->dominator, object);
    if (earlier) return earlier;
    return starts_with_checkpoint(escape) && escape->frequency <= object->block->frequency / 2 &&
                   !is_used_beyond(graph, object, escape, escape)
               ? escape
               : NULL;
}

struct renaming {
    struct node *from, *to;
};

static void rename_value(struct node **value, void *context) {
    const struct renaming *renaming = context;
    if (*value == renaming->from) *value = renaming->to;
}

static struct frame_state *renamed_state(struct graph *graph, struct frame_state *state,
                                         struct renaming *renaming) {
    return state_mentions(state, renaming->from)
               ? state_renamed(graph, state, rename_value, renaming)
               : state;
}

static void rename_in_node(struct graph *graph, struct node *node, struct renaming *renaming) {
    for (uint32_t i = 0; i < node->input_count; i++) rename_value(&node->inputs[i], renaming);
    node->state = renamed_state(graph, node->state, renaming);
}

static void rename_in_block(struct graph *graph, struct block *block, struct renaming *renaming) {
    block->entry_state = renamed_state(graph, block->entry_state, renaming);
    FOR_EACH_IN (node, block->nodes) rename_in_node(graph, node, renaming);
    rename_in_node(graph, block->end, renaming);
    FOR_EACH_IN (successor, block->successors)
        FOR_EACH_IN (phi, successor->phis)
            rename_value(&phi->inputs[block_predecessor_index(successor, block)], renaming);
}

static void copy_at(struct graph *graph, struct block *place, const struct local_object *object) {
    struct node *original = object->allocation, *copy = node_copy(graph, original);
    copy->state = place->nodes.items[0]->state;
    copy->flags = NODE_TRAP_ON_THROW;
    for (uint32_t id = place->id; id < graph->blocks.count; id++)
        if (block_dominates(place, graph->blocks.items[id]))
            rename_in_block(graph, graph->blocks.items[id], &(struct renaming){original, copy});

    __auto_type rest = place->nodes;
    block_clear(place);
    block_append(graph, place, copy);
    for (uint32_t i = 0; i < object->fields.count; i++) {
        struct node *load = access_new(graph, IR_LOAD, original, NULL, object->fields.items[i]);
        struct node *store = access_new(graph, IR_STORE, copy, NULL, object->fields.items[i]);
        store->inputs[INPUT_VALUE] = load;
        block_append(graph, place, load);
        block_append(graph, place, store);
    }
    for (uint32_t i = 1; i < rest.count; i++) block_append(graph, place, rest.items[i]);
}

bool sink_allocation(struct graph *graph, const struct local_object *object) {
    VECTOR(struct block *) places = {0};
    float frequency = 0;
    FOR_EACH_IN (escape, object->escapes) {
        bool is_covered = false;
        FOR_EACH_IN (place, places) is_covered |= block_dominates(place, escape);
        if (is_covered) continue;
        struct block *place = find_place(graph, escape, object->allocation);
        if (!place) return false;
        frequency += place->frequency;
        ARENA_PUSH(graph->arena, &places, place);
    }
    if (frequency > object->allocation->block->frequency / 2) return false;
    FOR_EACH_IN (place, places) copy_at(graph, place, object);
    return true;
}
