// object_uses.c: where an object is still needed, for the passes that put a copy in its place.
#include "base/bitmap.h"
#include "jit/opt/escape.h"

struct search {
    const struct node *wanted;
    bool found;
};

static void search_value(struct node **value, void *context) {
    struct search *search = context;
    search->found |= *value == search->wanted;
}

bool state_mentions(struct frame_state *state, const struct node *object) {
    struct search search = {object, false};
    for (; state; state = state->caller) state_visit_values(state, search_value, &search);
    return search.found;
}

static bool node_mentions(const struct node *node, const struct node *object) {
    for (uint32_t i = 0; i < node->input_count; i++)
        if (node->inputs[i] == object) return true;
    return state_mentions(node->state, object);
}

// A phi's input, like a loop's entry state, is used at the end of the predecessor.
static bool block_mentions(const struct block *block, const struct node *object) {
    FOR_EACH_IN (node, block->nodes)
        if (node_mentions(node, object)) return true;
    FOR_EACH_IN (successor, block->successors) {
        uint32_t edge = block_predecessor_index(successor, block);
        if (edge == 0 && state_mentions(successor->entry_state, object)) return true;
        FOR_EACH_IN (phi, successor->phis)
            if (phi->inputs[edge] == object) return true;
    }
    return node_mentions(block->end, object);
}

bool is_used_beyond(const struct graph *graph, const struct node *object, struct block *from,
                    const struct block *region) {
    AUTO_ARENA scratch = {0};
    uint64_t *seen = ARENA_NEW(&scratch, uint64_t, bitmap_words(graph->blocks.count));
    VECTOR(struct block *) pending = {0};
    ARENA_PUSH(&scratch, &pending, from);
    while (pending.count) {
        const struct block *block = VECTOR_POP(&pending);
        FOR_EACH_IN (next, block->successors) {
            if (next == object->block || bitmap_test_and_set(seen, next->id)) continue;
            bool is_excused = region && block_dominates(region, next);
            if (next == region || (!is_excused && block_mentions(next, object))) return true;
            ARENA_PUSH(&scratch, &pending, next);
        }
    }
    return false;
}
