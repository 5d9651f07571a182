// vectorize.c: runs most of a simple array loop several iterations at a time.
//
// The loop must be a test and one block, with its range checks gone. A VECTOR_LOOP node before it
// does the iterations that fill whole vectors, and the loop itself is left to do the rest.
#include "jit/opt/loops.h"

#include "heap/object.h"

enum { MOST_INPUTS = 1 + 2 * MOST_VECTOR_STEPS };

struct vectorizer {
    const struct loop *loop;
    const struct counted_loop *counted;
    struct node *sum; // the header's other phi, if it has one
    struct vector_loop plan;
    uint32_t lanes;
    struct node *step_nodes[MOST_VECTOR_STEPS];
    struct node *inputs[MOST_INPUTS]; // indices are still in terms of the loop's counter
    uint32_t input_count, access_count;
};

static uint8_t add_step(struct vectorizer *vectorizer, struct node *node, enum op op, uint8_t a,
                        uint8_t b) {
    struct vector_loop *plan = &vectorizer->plan;
    vectorizer->lanes = vector_lanes(op, plan->memory);
    if (!vectorizer->lanes || plan->step_count == MOST_VECTOR_STEPS) return NO_STEP;
    plan->steps[plan->step_count] = (struct vector_step){op, a, b};
    vectorizer->step_nodes[plan->step_count] = node;
    return plan->step_count++;
}

static uint8_t add_input(struct vectorizer *vectorizer, struct node *node) {
    vectorizer->inputs[vectorizer->input_count] = node;
    return (uint8_t)vectorizer->input_count++;
}

// Narrow lanes hold the low bits of ints, which is enough for all but shifts to the right.
static uint8_t step_for(struct vectorizer *vectorizer, struct node *node) {
    enum memory_type memory = vectorizer->plan.memory;
    if (node->type != memory_value_type(memory)) return NO_STEP;
    for (uint8_t i = 0; i < vectorizer->plan.step_count; i++)
        if (vectorizer->step_nodes[i] == node) return i;
    if (vectorizer->input_count + 2 >= MOST_INPUTS) return NO_STEP;
    if (is_invariant(vectorizer->loop, node))
        return add_step(vectorizer, node, IR_PARAMETER, add_input(vectorizer, node), 0);
    bool shifts = node->op >= IR_SHL && node->op <= IR_USHR;
    if (!shifts && !(node->op >= IR_ADD && node->op <= IR_XOR && node->input_count == 2))
        return NO_STEP;
    if (shifts && (!is_constant(node->inputs[1]) || memory < MEMORY_I32)) return NO_STEP;
    uint8_t a = step_for(vectorizer, node->inputs[0]);
    uint8_t b = shifts ? (uint8_t)(node->inputs[1]->bits & (memory == MEMORY_I64 ? 63 : 31))
                       : step_for(vectorizer, node->inputs[1]);
    return a == NO_STEP || b == NO_STEP ? NO_STEP : add_step(vectorizer, node, node->op, a, b);
}

// What is added to the counter to make `index`: an invariant or a constant zero. Otherwise NULL.
static struct node *index_offset(const struct vectorizer *vectorizer, struct graph *graph,
                                 const struct node *index) {
    const struct node *counter = vectorizer->counted->variable;
    if (index == counter) return graph_constant(graph, IR_I32, 0);
    if (!index || index->op != IR_ADD ||
        (index->inputs[0] != counter && index->inputs[1] != counter))
        return NULL;
    struct node *offset = index->inputs[index->inputs[0] == counter];
    return is_invariant(vectorizer->loop, offset) ? offset : NULL;
}

// Any two arrays may be the same, so what is stored must be accessed at one index only.
static bool is_independent(const struct vectorizer *vectorizer, const struct node *access) {
    for (uint8_t i = 0; i < vectorizer->plan.step_count; i++) {
        const struct node *other = vectorizer->step_nodes[i];
        enum op op = vectorizer->plan.steps[i].op;
        if ((op == IR_STORE || (op == IR_LOAD && access->op == IR_STORE)) &&
            other->inputs[INPUT_INDEX] != access->inputs[INPUT_INDEX])
            return false;
    }
    return true;
}

static bool add_access(struct vectorizer *vectorizer, struct graph *graph, struct node *node) {
    struct access access = node->access;
    if (vectorizer->access_count++ == 0) vectorizer->plan.memory = access.memory;
    struct node *offset = index_offset(vectorizer, graph, node->inputs[INPUT_INDEX]);
    if (vectorizer->access_count > MOST_VECTOR_ACCESSES || access.memory >= MEMORY_REF ||
        access.memory != vectorizer->plan.memory || access.offset != ARRAY_ELEMENTS_OFFSET ||
        access.location != LOCATION_ARRAY + access.memory || !offset ||
        !is_invariant(vectorizer->loop, node->inputs[INPUT_BASE]) ||
        !is_independent(vectorizer, node))
        return false;
    uint8_t value = node->op == IR_STORE ? step_for(vectorizer, node->inputs[INPUT_VALUE]) : 0;
    if (value == NO_STEP || vectorizer->input_count + 2 > MOST_INPUTS) return false;
    uint8_t array = add_input(vectorizer, node->inputs[INPUT_BASE]);
    add_input(vectorizer, offset);
    return add_step(vectorizer, node, node->op, array, value) != NO_STEP;
}

// Only integer addition gives the same result in any order.
static bool add_sum(struct vectorizer *vectorizer) {
    const struct node *sum = vectorizer->sum, *next = sum->inputs[1];
    enum memory_type memory = vectorizer->plan.memory;
    if ((memory != MEMORY_I32 && memory != MEMORY_I64) || next->op != IR_ADD ||
        (next->inputs[0] != sum && next->inputs[1] != sum))
        return false;
    vectorizer->plan.summed = step_for(vectorizer, next->inputs[next->inputs[0] == sum]);
    return vectorizer->plan.summed != NO_STEP;
}

static bool make_plan(struct vectorizer *vectorizer, struct graph *graph) {
    const struct loop *loop = vectorizer->loop;
    const struct counted_loop *counted = vectorizer->counted;
    const struct block *header = loop->header, *body = loop_latch(loop);
    if (!is_simple_loop(loop, counted) || header->phis.count > 2 ||
        !is_constant_of(counted->step, 1))
        return false;
    FOR_EACH_IN (phi, header->phis)
        if (phi != counted->variable) vectorizer->sum = phi;
    FOR_EACH_IN (node, body->nodes) {
        bool accesses = node->op == IR_LOAD || node->op == IR_STORE;
        if (accesses ? !add_access(vectorizer, graph, node)
                     : node->op != IR_POLL && !op_is(node->op, PURE))
            return false;
    }
    return vectorizer->access_count && (!vectorizer->sum || add_sum(vectorizer));
}

bool vectorize(struct emitter *emitter, const struct loop *loop,
               const struct counted_loop *counted) {
    struct graph *graph = emitter->graph;
    struct vectorizer vectorizer = {loop, counted, .plan.summed = NO_STEP, .input_count = 1};
    if (!make_plan(&vectorizer, graph) ||
        loop->header->frequency < (float)vectorizer.lanes * loop_preheader(loop)->frequency)
        return false;

    // An element's index is not negative, so a loop that runs cannot span more than an int.
    emit_enter(emitter, loop_preheader(loop));
    struct node *start = counted->variable->inputs[0];
    struct node *trips =
        emit_select(emitter, test_of(start, IF_LT, counted->limit),
                    emit_binary(emitter, IR_SUB, counted->limit, start), emit_int(emitter, 0));
    struct node *count = vectorizer.inputs[0] =
        emit_immediate(emitter, IR_AND, trips, -(int64_t)vectorizer.lanes);
    struct vector_loop *plan = ARENA_NEW(graph->arena, struct vector_loop, 1);
    *plan = vectorizer.plan;
    for (const struct vector_step *step = plan->steps; step < plan->steps + plan->step_count;
         step++) {
        struct node **index = &vectorizer.inputs[step->a + 1];
        if (step->op == IR_LOAD || step->op == IR_STORE)
            *index = emit_binary(emitter, IR_ADD, start, *index);
    }
    struct node *sum = vectorizer.sum;
    struct node *node =
        node_new(graph, IR_VECTOR_LOOP, sum ? sum->type : IR_VOID, vectorizer.input_count);
    for (uint32_t i = 0; i < node->input_count; i++) node->inputs[i] = vectorizer.inputs[i];
    node->vector_loop = plan;
    block_append(graph, emitter->block, node);
    counted->variable->inputs[0] = emit_binary(emitter, IR_ADD, start, count);
    if (sum) sum->inputs[0] = emit_binary(emitter, IR_ADD, sum->inputs[0], node);
    return true;
}
