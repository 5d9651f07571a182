#include "jit/lower/registers.h"

// A value that is needed again within this many positions is worth loading.
enum { SOON = 40 };

uint32_t distance_to_use(const struct lowering *lowering, struct value *value) {
    uint32_t here = lowering->position;
    for (; value->uses && (value->uses->position < here || !value->uses->wants_register);
         value->uses = value->uses->next)
        if (value->uses->wants_register) value->previous_use = value->uses->position;

    uint32_t distance = value->uses ? value->uses->position - here : NEVER;
    const struct loop *loop = lowering->block->block->loop;
    const struct planned_block *header = loop ? plan_of(lowering, loop->header) : NULL;
    if (!header || here >= header->loop_end || here + distance < header->loop_end) return distance;
    if (value->defined_at < header->start && value->previous_use > header->start)
        return header->loop_end - here + value->previous_use - header->start;
    return NOT_IN_THIS_LOOP + distance;
}

static void occupy(struct lowering *lowering, struct value *value, enum reg reg) {
    value->place.reg = reg;
    lowering->occupants[reg] = value;
    lowering->occupied |= REGISTER_BIT(reg);
}

static void vacate(struct lowering *lowering, enum reg reg) {
    lowering->occupants[reg]->place.reg = NO_REGISTER;
    lowering->occupied &= ~REGISTER_BIT(reg);
}

static void store(struct lowering *lowering, struct value *value) {
    if (value->place.stored) return;
    asm_store(&lowering->as, width_of(value->node->type), at_slot(spill_slot(lowering, value)),
              value->place.reg);
    value->place.stored = true;
    lowering->epoch++;
}

static enum reg pin(struct lowering *lowering, enum reg reg) {
    lowering->pinned |= REGISTER_BIT(reg);
    return reg;
}

static uint32_t free_registers(const struct lowering *lowering, uint32_t candidates) {
    return candidates & ~(lowering->occupied | lowering->pinned);
}

static enum reg hint_among(struct value *value, uint32_t available) {
    enum reg shared = is_in_web(value) ? web_of(value)->web_register : NO_REGISTER;
    if (shared != NO_REGISTER && available & REGISTER_BIT(shared)) return shared;
    if (value->hint != NO_REGISTER && available & REGISTER_BIT(value->hint)) return value->hint;
    return NO_REGISTER;
}

enum reg preferred_register(const struct lowering *lowering, const struct node *node) {
    return hint_among(value_of(lowering, node), registers_for(node->type));
}

enum reg choose_register(struct value *value, uint32_t available) {
    enum reg hint = value ? hint_among(value, available) : NO_REGISTER;
    if (hint != NO_REGISTER) return hint;
    uint32_t unwanted = available & ~BUSIEST_ARGUMENT_REGISTERS;
    return __builtin_ctz(unwanted ? unwanted : available);
}

// Belady's rule, with a bias toward values that need no store.
static enum reg evict(struct lowering *lowering, uint32_t candidates) {
    enum reg victim = NO_REGISTER;
    uint64_t best = 0;
    FOR_EACH_REGISTER (reg, candidates & ~lowering->pinned) {
        struct value *value = lowering->occupants[reg];
        uint64_t score = (uint64_t)(distance_to_use(lowering, value) + 1) << value->place.stored;
        if (score <= best) continue;
        best = score;
        victim = reg;
    }
    CHECK(victim != NO_REGISTER, "a node needs more registers than there are");
    store(lowering, lowering->occupants[victim]);
    vacate(lowering, victim);
    return victim;
}

// `value` is only asked for its hints, and may be NULL.
static enum reg take_register(struct lowering *lowering, enum ir_type type, struct value *value) {
    uint32_t candidates = registers_for(type), available = free_registers(lowering, candidates);
    return pin(lowering,
               available ? choose_register(value, available) : evict(lowering, candidates));
}

enum reg take_temporary(struct lowering *lowering, enum ir_type type) {
    return take_register(lowering, type, NULL);
}

void reserve_register(struct lowering *lowering, enum reg reg) {
    pin(lowering, reg);
    if (!(lowering->occupied & REGISTER_BIT(reg))) return;
    struct value *value = lowering->occupants[reg];
    uint32_t available = free_registers(lowering, registers_for(value->node->type));
    if (!available) store(lowering, value);
    vacate(lowering, reg);
    if (!available) return;
    occupy(lowering, value, choose_register(value, available));
    asm_copy(&lowering->as, W64, value->place.reg, reg);
    lowering->epoch++;
}

void use_into(struct lowering *lowering, enum reg reg, const struct node *node) {
    struct value *value = value_of(lowering, node);
    if (is_floating(node)) {
        generate_constant(lowering, in_register(reg), node);
    } else if (value->place.reg != NO_REGISTER) {
        asm_copy(&lowering->as, width_of(node->type), reg, value->place.reg);
    } else {
        ASSERT(value->place.stored, "v%u is nowhere", node->id);
        asm_load(&lowering->as, width_of(node->type), reg, at_slot(spill_slot(lowering, value)));
    }
}

enum reg use_register(struct lowering *lowering, const struct node *node) {
    if (node->op == IR_THREAD) return THREAD_REGISTER;
    struct value *value = is_floating(node) ? NULL : value_of(lowering, node);
    if (value && value->place.reg != NO_REGISTER) return pin(lowering, value->place.reg);
    enum reg reg = take_register(lowering, node->type, value);
    use_into(lowering, reg, node);
    if (value) occupy(lowering, value, reg);
    return reg;
}

static bool is_needed_again_soon(const struct lowering *lowering, struct value *value) {
    distance_to_use(lowering, value);
    const struct use *use = value->uses;
    while (use && use->position <= lowering->position) use = use->next;
    return use && use->wants_register && use->position - lowering->position < SOON;
}

struct operand use_register_or_slot(struct lowering *lowering, const struct node *node) {
    struct value *value = value_of(lowering, node);
    if (is_floating(node) || value->place.reg != NO_REGISTER ||
        (free_registers(lowering, registers_for(node->type)) &&
         is_needed_again_soon(lowering, value)))
        return in_register(use_register(lowering, node));
    return at_slot(spill_slot(lowering, value));
}

bool dies_in_register(const struct lowering *lowering, const struct node *node) {
    const struct value *value = value_of(lowering, node);
    return !is_floating(node) && value->place.reg != NO_REGISTER &&
           value->dies_at <= lowering->position;
}

static void begin_life(struct lowering *lowering, struct value *value, uint32_t dies_at) {
    value->dies_at = dies_at;
    if (value->node->type == IR_REF) ARENA_PUSH(lowering->arena, &lowering->references, value);
}

void define_in(struct lowering *lowering, const struct node *node, enum reg reg) {
    struct value *value = value_of(lowering, node);
    if (lowering->occupied & REGISTER_BIT(reg)) vacate(lowering, reg);
    occupy(lowering, value, pin(lowering, reg));
    begin_life(lowering, value, value->defined_until);
    if (is_in_web(value) && web_of(value)->web_register == NO_REGISTER)
        web_of(value)->web_register = reg;
}

int32_t define_in_slot(struct lowering *lowering, const struct node *node) {
    struct value *value = value_of(lowering, node);
    value->place.stored = true;
    begin_life(lowering, value, value->defined_until);
    return spill_slot(lowering, value);
}

enum reg define_apart(struct lowering *lowering, const struct node *node) {
    enum reg reg = take_register(lowering, node->type, value_of(lowering, node));
    define_in(lowering, node, reg);
    return reg;
}

static void release_dead(struct lowering *lowering, uint32_t candidates, uint32_t position) {
    FOR_EACH_REGISTER (reg, candidates & lowering->occupied)
        if (lowering->occupants[reg]->dies_at <= position) vacate(lowering, reg);
}

// An input that lives on may be evicted for the result: it is stored, and still read in time.
enum reg define(struct lowering *lowering, const struct node *node) {
    release_dead(lowering, lowering->pinned, lowering->position);
    lowering->pinned = 0;
    return define_apart(lowering, node);
}

enum reg define_over(struct lowering *lowering, const struct node *node, const struct node *input) {
    struct value *value = value_of(lowering, input);
    if (dies_in_register(lowering, input)) {
        enum reg reg = value->place.reg;
        define_in(lowering, node, reg);
        return reg;
    }
    enum reg reg = take_register(lowering, node->type, value_of(lowering, node));
    use_into(lowering, reg, input);
    define_in(lowering, node, reg);
    return reg;
}

void prepare_call(struct lowering *lowering, uint32_t clobbered, struct moves *arguments) {
    FOR_EACH_REGISTER (reg, clobbered & lowering->occupied) {
        struct value *value = lowering->occupants[reg];
        if (value->dies_at > lowering->position) store(lowering, value);
        vacate(lowering, reg);
    }
    generate_moves(lowering, arguments);
}

void finish_node(struct lowering *lowering) {
    release_dead(lowering, ALL_REGISTERS, lowering->position + 1);
    lowering->pinned = 0;
}

void start_block(struct lowering *lowering, struct planned_block *plan) {
    lowering->occupied = lowering->pinned = 0;
    lowering->references.count = 0;
    lowering->epoch++;
    for (uint32_t i = 0; i < plan->live.count; i++) {
        const struct live *live = &plan->live.items[i];
        live->value->place = live->place;
        if (live->place.reg != NO_REGISTER) occupy(lowering, live->value, live->place.reg);
        begin_life(lowering, live->value, live->dies_at);
    }
}
