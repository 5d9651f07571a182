// Where values are when paths meet. A merge follows the predecessors that have been scanned, by
// their frequency; a loop gives registers to the values that its body needs first. The moves on an
// edge are emitted as soon as both of its ends are known.
#include "jit/lower/registers.h"

enum {
    MOST_CALLS_AHEAD = 16,
    // Registers that a loop's header leaves for the values that the body makes.
    LOOP_WORKING_REGISTERS = 2,
    // With fewer than this to spare, a loop is likely to evict something.
    ROOMY_LOOP_REGISTERS = 5,
};

static bool is_phi_entry(const struct planned_block *plan, uint32_t index) {
    return index < plan->block->phis.count;
}

// What arrives as `live[index]` along the edge from predecessor number `edge`.
static const struct node *source_of(const struct planned_block *plan, uint32_t index,
                                    uint32_t edge) {
    const struct node *node = plan->live.items[index].value->node;
    return is_phi_entry(plan, index) ? node->inputs[edge] : node;
}

static struct planned_block *predecessor_of(const struct lowering *lowering,
                                            const struct planned_block *plan, uint32_t edge) {
    return plan_of(lowering, plan->block->predecessors.items[edge]);
}

static void connect(struct lowering *lowering, const struct planned_block *to, uint32_t edge) {
    const struct planned_block *from = predecessor_of(lowering, to, edge);
    struct moves moves = move_buffer(lowering, 2 * to->live.count);
    for (uint32_t i = 0; i < to->live.count; i++) {
        const struct live *live = &to->live.items[i];
        const struct node *source = source_of(to, i, edge);
        if (live->place.reg != NO_REGISTER)
            add_move(lowering, &moves, live->place.reg, source, from->exit[i]);
        if (live->place.stored)
            add_move(lowering, &moves, slot_location(spill_slot(lowering, live->value)), source,
                     from->exit[i]);
    }
    asm_switch_section(&lowering->as, from->section);
    generate_moves(lowering, &moves);
    asm_jump(&lowering->as, CC_ALWAYS, to->label);
}

// How far the block's start is from the call by which a register has more likely than not been
// lost.
static uint32_t distance_to_call(const struct lowering *lowering,
                                 const struct planned_block *plan) {
    float frequency = 0;
    uint32_t end = MIN(lowering->calls.count, plan->first_call + MOST_CALLS_AHEAD);
    for (uint32_t i = plan->first_call; i < end; i++) {
        frequency += lowering->calls.items[i].frequency;
        if (2 * frequency >= plan->block->frequency || i + 1 == plan->first_call + MOST_CALLS_AHEAD)
            return lowering->calls.items[i].position - plan->start;
    }
    return NOT_IN_THIS_LOOP - 1;
}

// How one of a block's values arrives along the scanned edges.
struct arrival {
    float frequency, load_frequency, store_frequency; // of all, and of those that would need one
    enum reg reg;                                     // on the likeliest edge that has it in one
};

static struct arrival survey(const struct lowering *lowering, const struct planned_block *plan,
                             uint32_t index) {
    struct arrival arrival = {.reg = NO_REGISTER};
    struct value *value = plan->live.items[index].value;
    float likeliest = 0;
    for (uint32_t edge = 0; edge < plan->block->predecessors.count; edge++) {
        const struct planned_block *from = predecessor_of(lowering, plan, edge);
        if (!from->exit) continue;
        // A path that never ran still counts for something.
        float frequency = from->block->frequency + 1e-9f;
        struct place place = from->exit[index];
        const struct node *source = source_of(plan, index, edge);
        arrival.frequency += frequency;
        if (!place.stored || value->slot != value_of(lowering, source)->slot)
            arrival.store_frequency += frequency;
        if (place.reg == NO_REGISTER) {
            if (!is_floating(source)) arrival.load_frequency += frequency;
        } else if (frequency > likeliest) {
            likeliest = frequency;
            arrival.reg = place.reg;
        }
    }
    return arrival;
}

// Those that want a register get the one they arrive in, or else any that is left. Phis choose
// last, so that a value that merely passes through stays where it is.
static void assign_registers(struct planned_block *plan, const bool *wants_register) {
    uint32_t available = ALL_REGISTERS;
    for (uint32_t i = plan->live.count; i--;) {
        struct place *place = &plan->live.items[i].place;
        if (wants_register[i] && place->reg != NO_REGISTER && available & REGISTER_BIT(place->reg))
            available &= ~REGISTER_BIT(place->reg);
        else
            place->reg = NO_REGISTER;
    }
    for (uint32_t i = 0; i < plan->live.count; i++) {
        struct live *live = &plan->live.items[i];
        uint32_t candidates = available & registers_for(live->value->node->type);
        if (wants_register[i] && live->place.reg == NO_REGISTER && candidates) {
            live->place.reg = choose_register(live->value, candidates);
            available &= ~REGISTER_BIT(live->place.reg);
        }
        if (live->place.reg == NO_REGISTER) live->place.stored = true;
    }
}

static void place_at_merge(struct lowering *lowering, struct planned_block *plan,
                           bool *wants_register) {
    uint32_t horizon = distance_to_call(lowering, plan);
    for (uint32_t i = 0; i < plan->live.count; i++) {
        struct live *live = &plan->live.items[i];
        struct arrival arrival = survey(lowering, plan, i);
        bool needed = distance_to_use(lowering, live->value) <= horizon;
        wants_register[i] =
            arrival.load_frequency < arrival.store_frequency + (needed ? arrival.frequency / 2 : 0);
        live->place = (struct place){arrival.reg, arrival.store_frequency == 0};
    }
    assign_registers(plan, wants_register);
}

// How often, for each run of the header, the loop calls something; at most 1.
static float share_of_calls(const struct lowering *lowering, const struct planned_block *header) {
    float frequency = 0;
    for (uint32_t i = header->first_call;
         i < lowering->calls.count && frequency < header->block->frequency &&
         lowering->calls.items[i].position < header->loop_end;
         i++)
        frequency += lowering->calls.items[i].frequency;
    return MIN(frequency / header->block->frequency, 1);
}

// In a register at the header, a value is loaded again after every call; otherwise, at its uses.
static bool is_worth_reloading(const struct planned_block *header, const struct value *value,
                               uint32_t horizon, float share_of_calls) {
    float left = share_of_calls * header->block->frequency / 2;
    const struct planned_block *counted = NULL;
    for (const struct use *use = value->uses;
         use && left > 0 && use->position - header->start <= horizon; use = use->next) {
        if (!use->wants_register || use->block == counted) continue;
        counted = use->block;
        left -= counted->block->frequency;
    }
    return !(left > 0);
}

// Chooses among the values of one register class, nearest use first. Returns how many registers
// are left.
static int choose_for_loop(const struct planned_block *plan, const uint32_t *distances,
                           uint32_t horizon, uint32_t registers, bool *wants_register) {
    int left = __builtin_popcount(registers);
    for (;;) {
        uint32_t nearest = UINT32_MAX;
        for (uint32_t i = 0; i < plan->live.count; i++)
            if (!wants_register[i] && distances[i] <= horizon &&
                registers_for(plan->live.items[i].value->node->type) == registers &&
                (nearest == UINT32_MAX || distances[i] < distances[nearest]))
                nearest = i;
        if (nearest == UINT32_MAX || left == LOOP_WORKING_REGISTERS) return left;
        wants_register[nearest] = true;
        left--;
    }
}

static void place_at_loop_header(struct lowering *lowering, struct planned_block *plan,
                                 bool *wants_register) {
    uint32_t horizon = MIN(distance_to_call(lowering, plan), plan->loop_end - plan->start);
    float calls = share_of_calls(lowering, plan);
    uint32_t *distances = ARENA_NEW(lowering->arena, uint32_t, plan->live.count);
    for (uint32_t i = 0; i < plan->live.count; i++) {
        struct live *live = &plan->live.items[i];
        struct arrival arrival = survey(lowering, plan, i);
        distances[i] = distance_to_use(lowering, live->value);
        if (!is_worth_reloading(plan, live->value, horizon, calls)) distances[i] = NEVER;
        live->place =
            (struct place){arrival.reg, !is_phi_entry(plan, i) && arrival.store_frequency == 0};
    }

    static const uint32_t classes[] = {GENERAL_REGISTERS, FLOAT_REGISTERS};
    for (size_t class = 0; class < COUNT_OF(classes); class ++) {
        int left = choose_for_loop(plan, distances, horizon, classes[class], wants_register);
        // Even a phi that only frame states read would cost a store each time round.
        for (uint32_t i = 0; i < plan->block->phis.count && calls == 0; i++) {
            if (wants_register[i] || left <= ROOMY_LOOP_REGISTERS ||
                registers_for(plan->live.items[i].value->node->type) != classes[class])
                continue;
            wants_register[i] = true;
            left--;
        }
        // What the loop does not change is stored before it, rather than in it.
        bool may_evict = calls > 0 || left < ROOMY_LOOP_REGISTERS;
        for (uint32_t i = plan->block->phis.count; i < plan->live.count; i++) {
            struct live *live = &plan->live.items[i];
            if (registers_for(live->value->node->type) != classes[class]) continue;
            if (may_evict) {
                live->place.stored = true;
            } else if (!wants_register[i] && !live->place.stored && left > ROOMY_LOOP_REGISTERS) {
                wants_register[i] = true;
                left--;
            }
        }
    }
    assign_registers(plan, wants_register);
}

void enter_block(struct lowering *lowering, struct planned_block *plan) {
    lowering->block = plan;
    lowering->position = plan->start;
    if (!plan->entered) {
        bool *wants_register = ARENA_NEW(lowering->arena, bool, plan->live.count);
        if (block_is_loop_header(plan->block))
            place_at_loop_header(lowering, plan, wants_register);
        else
            place_at_merge(lowering, plan, wants_register);
        plan->entered = true;
        for (uint32_t edge = 0; edge < plan->block->predecessors.count; edge++)
            if (predecessor_of(lowering, plan, edge)->exit) connect(lowering, plan, edge);
    }
    for (uint32_t i = 0; i < plan->block->phis.count; i++) {
        const struct live *phi = &plan->live.items[i];
        struct value *web = web_of(phi->value);
        if (phi->place.reg != NO_REGISTER &&
            (block_is_loop_header(plan->block) || web->web_register == NO_REGISTER))
            web->web_register = phi->place.reg;
    }
    start_block(lowering, plan);
}

static void leave_by_jump(struct lowering *lowering, struct planned_block *to) {
    struct planned_block *from = lowering->block;
    uint32_t edge = block_predecessor_index(to->block, from->block);
    from->exit = ARENA_NEW(lowering->arena, struct place, to->live.count);
    for (uint32_t i = 0; i < to->live.count; i++) {
        const struct node *source = source_of(to, i, edge);
        from->exit[i] = is_floating(source) ? (struct place){NO_REGISTER, false}
                                            : value_of(lowering, source)->place;
    }
    if (to->entered) connect(lowering, to, edge);
}

void leave_block(struct lowering *lowering) {
    const struct block *block = lowering->block->block;
    if (block->end->op == IR_JUMP) {
        struct planned_block *to = successor_of(lowering, 0);
        if (to->block->predecessors.count > 1 || to->block->phis.count)
            return leave_by_jump(lowering, to);
        asm_jump(&lowering->as, CC_ALWAYS, to->label);
    }
    FOR_EACH_IN (successor, block->successors) {
        struct planned_block *plan = plan_of(lowering, successor);
        ASSERT(successor->predecessors.count == 1 && !successor->phis.count, "a critical edge");
        for (uint32_t i = 0; i < plan->live.count; i++)
            plan->live.items[i].place = plan->live.items[i].value->place;
        plan->entered = true;
    }
}
