// Finds where each value is live by walking up from its uses to its definition, which takes time in
// proportion to the answer and needs no sets (Brandner and others, "Computing Liveness Sets for
// SSA-Form Programs").
#include "jit/lower/lowering.h"

// Summed over all blocks. MaxNodeLimit alone would allow the square of itself.
enum { MOST_LIVE_VALUES = 1 << 20 };

struct use_finder {
    struct lowering *lowering;
    struct planned_block *block;
    uint32_t position;
};

static void define_value(struct lowering *lowering, struct node *node, uint32_t position) {
    struct value *value = value_of(lowering, node);
    *value = (struct value){.node = node,
                            .web = value,
                            .next_in_web = value,
                            .defined_at = position,
                            .hint = NO_REGISTER,
                            .web_register = NO_REGISTER,
                            .place = {NO_REGISTER, false}};
}

static void number_block(struct lowering *lowering, struct planned_block *plan) {
    struct block *block = plan->block;
    uint32_t position = plan->start = lowering->position_count;
    plan->first_call = lowering->calls.count;
    FOR_EACH_IN (phi, block->phis) {
        define_value(lowering, phi, plan->start);
        ARENA_PUSH(lowering->arena, &plan->live, (struct live){.value = value_of(lowering, phi)});
    }
    FOR_EACH_IN (node, block->nodes) {
        position += 2;
        define_value(lowering, node, node->op == IR_PARAMETER ? plan->start : position + 1);
        if (is_call(node))
            ARENA_PUSH(lowering->arena, &lowering->calls,
                       (struct call_position){position, block->frequency});
    }
    lowering->position_count = plan->end = position + 4;
    for (const struct loop *loop = block->loop; loop; loop = loop->parent) {
        struct planned_block *header = plan_of(lowering, loop->header);
        if (header->deferred == plan->deferred) header->loop_end = plan->end;
    }
}

// Uses are found from last to first.
static void add_use(const struct use_finder *finder, const struct node *node, bool wants_register) {
    if (!node || is_floating(node)) return;
    struct value *value = value_of(finder->lowering, node);
    if (value->folded) {
        for (uint32_t i = 0; i < node->input_count; i++) add_use(finder, node->inputs[i], true);
        return;
    }
    if (!wants_register && value->uses && value->uses->block == finder->block) return;
    struct use *use = ARENA_NEW(finder->lowering->arena, struct use, 1);
    *use = (struct use){value->uses, finder->block, finder->position, wants_register};
    value->uses = use;
}

static void add_state_use(struct node **value, void *finder) {
    add_use(finder, *value, false);
}

static void add_node_uses(struct use_finder *finder, const struct node *node, uint32_t position) {
    finder->position = position + 1;
    state_sweep(finder->lowering->graph, node->state, add_state_use, finder);
    finder->position = position;
    for (uint32_t i = 0; i < node->input_count; i++)
        add_use(finder, node->inputs[i], node->op != IR_KEEP_ALIVE);
}

static void join_webs(struct value *phi, struct value *input) {
    if (web_of(input) == web_of(phi)) return;
    web_of(input)->web = web_of(phi);
    struct value *after_phi = phi->next_in_web;
    phi->next_in_web = input->next_in_web;
    input->next_in_web = after_phi;
}

static void find_uses(struct lowering *lowering, struct planned_block *plan) {
    struct block *block = plan->block;
    struct use_finder finder = {lowering, plan, plan->end - 2};
    select_instructions(lowering, block);
    lowering->graph->sweep++;
    add_node_uses(&finder, block->end, plan->end - 2);
    if (block->end->op == IR_JUMP && block->successors.items[0]->phis.count) {
        const struct block *successor = block->successors.items[0];
        uint32_t edge = block_predecessor_index(successor, block);
        FOR_EACH_IN (phi, successor->phis) {
            const struct node *input = phi->inputs[edge];
            add_use(&finder, input, true);
            if (!is_floating(input)) join_webs(value_of(lowering, phi), value_of(lowering, input));
        }
    }
    for (uint32_t i = block->nodes.count; i--;) {
        const struct node *node = block->nodes.items[i];
        if (!value_of(lowering, node)->folded)
            add_node_uses(&finder, node, plan->start + 2 * i + 2);
    }
}

// Returns whether this is the first news that the value is live on entry to the block.
static bool extend_life(struct lowering *lowering, struct value *value, struct planned_block *plan,
                        uint32_t until) {
    if (plan->block == value->node->block) {
        value->defined_until = MAX(value->defined_until, until);
        return false;
    }
    struct live *last = plan->live.count ? &plan->live.items[plan->live.count - 1] : NULL;
    if (last && last->value == value) {
        last->dies_at = MAX(last->dies_at, until);
        return false;
    }
    ARENA_PUSH(lowering->arena, &plan->live,
               (struct live){.value = value, .previous = value->last_live, .dies_at = until});
    lowering->live_count++;
    value->last_live = (struct live_link){plan->block->id, plan->live.count - 1};
    return true;
}

static void find_life(struct lowering *lowering, struct value *value, struct block **stack) {
    for (const struct use *use = value->uses; use; use = use->next) {
        if (lowering->live_count > MOST_LIVE_VALUES) return;
        uint32_t depth = 0;
        if (extend_life(lowering, value, use->block, use->position))
            stack[depth++] = use->block->block;
        while (depth) {
            const struct block *block = stack[--depth];
            ASSERT(block->id, "v%u does not dominate its use", value->node->id);
            FOR_EACH_IN (predecessor, block->predecessors) {
                struct planned_block *plan = plan_of(lowering, predecessor);
                if (extend_life(lowering, value, plan, plan->end)) stack[depth++] = predecessor;
            }
        }
    }
}

bool analyze_liveness(struct lowering *lowering) {
    uint32_t block_count = lowering->graph->blocks.count;
    for (uint32_t i = 0; i < block_count; i++) number_block(lowering, lowering->order[i]);
    for (uint32_t i = block_count; i--;) find_uses(lowering, lowering->order[i]);

    struct block **stack = ARENA_NEW(lowering->arena, struct block *, block_count);
    FOR_EACH_IN (block, lowering->graph->blocks) {
        for (uint32_t i = 0; i < block->phis.count; i++) {
            struct value *phi = value_of(lowering, block->phis.items[i]);
            find_life(lowering, phi, stack);
            plan_of(lowering, block)->live.items[i].dies_at = phi->defined_until;
        }
        FOR_EACH_IN (node, block->nodes) find_life(lowering, value_of(lowering, node), stack);
    }
    return lowering->live_count <= MOST_LIVE_VALUES;
}
