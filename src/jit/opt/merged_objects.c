// merged_objects.c: objects that meet at phis, as in `sum = sum.plus(x)`, need not exist either.
//
// A web is a set of phis and allocations of one class that flow only into each other. Each of its
// phis becomes an allocation, whose fields are phis of its inputs' fields. All of them are then
// local. That is right only if no input is used again after it has flowed into a phi.
#include "jit/opt/escape.h"

enum { LARGEST_WEB = 12 };

struct web {
    struct graph *graph;
    struct node *members[LARGEST_WEB];
    uint32_t count;
    struct local_object uses; // of all members together
};

static bool is_member(const struct web *web, const struct node *node) {
    for (uint32_t i = 0; i < web->count; i++)
        if (web->members[i] == node) return true;
    return false;
}

static bool add_member(struct web *web, struct node *node) {
    if (is_member(web, node)) return true;
    bool is_alike =
        node->op == IR_NEW && node->allocation->class == web->uses.allocation->allocation->class;
    if (web->count == LARGEST_WEB || (node->op != IR_PHI && !is_alike)) return false;
    web->members[web->count++] = node;
    for (uint32_t i = 0; node->op == IR_PHI && i < node->input_count; i++)
        if (!add_member(web, node->inputs[i])) return false;
    return true;
}

static bool gather(struct web *web) {
    for (uint32_t known = 0; known < web->count;) {
        known = web->count;
        FOR_EACH_IN (block, web->graph->blocks)
            FOR_EACH_IN (phi, block->phis)
                for (uint32_t i = 0; phi->type == IR_REF && i < phi->input_count; i++)
                    if (is_member(web, phi->inputs[i]) && !add_member(web, phi)) return false;
    }
    return true;
}

static bool lets_a_member_escape(struct web *web, const struct node *user) {
    for (uint32_t i = 0; i < user->input_count; i++)
        if (is_member(web, user->inputs[i]) && note_use(web->graph, &web->uses, user, i))
            return true;
    return web->uses.is_locked;
}

static bool has_only_local_uses(struct web *web) {
    FOR_EACH_IN (block, web->graph->blocks) {
        FOR_EACH_IN (node, block->nodes)
            if (lets_a_member_escape(web, node)) return false;
        if (lets_a_member_escape(web, block->end)) return false;
    }
    return true;
}

static bool takes_over_its_inputs(const struct web *web, const struct node *phi) {
    for (uint32_t i = 0; i < phi->input_count; i++) {
        FOR_EACH_IN (other, phi->block->phis)
            if (other != phi && other->inputs[i] == phi->inputs[i]) return false;
        if (is_used_beyond(web->graph, phi->inputs[i], phi->block->predecessors.items[i], NULL))
            return false;
    }
    return true;
}

static void replace_phi(const struct web *web, struct node *phi) {
    struct graph *graph = web->graph;
    struct block *block = phi->block;
    struct node *object = phi->replacement = node_copy(graph, web->uses.allocation);
    uint32_t old_phis = block->phis.count;
    __auto_type rest = block->nodes;
    block_clear(block);
    block_append(graph, block, object);
    for (uint32_t field = 0; field < web->uses.fields.count; field++) {
        struct access access = web->uses.fields.items[field];
        struct node *value =
            node_new(graph, IR_PHI, memory_value_type(access.memory), phi->input_count);
        for (uint32_t i = 0; i < phi->input_count; i++)
            value->inputs[i] = access_new(graph, IR_LOAD, phi->inputs[i], NULL, access);
        block_add_phi(graph, block, value);
        struct node *store = access_new(graph, IR_STORE, object, NULL, access);
        store->inputs[INPUT_VALUE] = value;
        block_append(graph, block, store);
    }
    FOR_EACH_IN (node, rest) block_append(graph, block, node);
    // Only now, since a block may be its own predecessor.
    for (uint32_t value = old_phis; value < block->phis.count; value++)
        for (uint32_t i = 0; i < phi->input_count; i++)
            block_append(graph, block->predecessors.items[i], block->phis.items[value]->inputs[i]);
    uint32_t at = 0;
    while (block->phis.items[at] != phi) at++;
    block->phis.items[at] = VECTOR_POP(&block->phis);
}

bool replace_merged_objects(struct graph *graph, struct node *allocation) {
    struct web web = {graph, {allocation}, 1, {.allocation = allocation}};
    if (allocation->op != IR_NEW || !gather(&web) || !has_only_local_uses(&web)) return false;
    for (uint32_t i = 0; i < web.count; i++)
        if (web.members[i]->op == IR_PHI && !takes_over_its_inputs(&web, web.members[i]))
            return false;

    struct local_object objects[LARGEST_WEB], *replaced[LARGEST_WEB];
    for (uint32_t i = 0; i < web.count; i++) {
        if (web.members[i]->op == IR_PHI) replace_phi(&web, web.members[i]);
        objects[i] = web.uses;
        objects[i].allocation = node_resolved(web.members[i]);
        replaced[i] = &objects[i];
    }
    replace_by_scalars(graph, replaced, web.count);
    return true;
}
