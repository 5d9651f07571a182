// Parallel moves: each is made once nothing waits to read its destination, and a cycle is opened
// with a scratch register.
#include "jit/lower/lowering.h"

static bool is_slot(uint32_t location) {
    return location >= REGISTER_COUNT;
}

static struct operand operand_at(uint32_t location) {
    return is_slot(location) ? at_slot((int32_t)(location - REGISTER_COUNT))
                             : in_register(location);
}

struct moves move_buffer(struct lowering *lowering, uint32_t capacity) {
    if (capacity >= lowering->move_capacity) {
        lowering->move_capacity = 2 * capacity + 1;
        lowering->moves = ARENA_NEW(lowering->arena, struct move, lowering->move_capacity);
    }
    return (struct moves){lowering->moves, 0};
}

void add_move(struct lowering *lowering, struct moves *moves, uint32_t to, const struct node *node,
              struct place place) {
    struct move move = {.to = to, .width = width_of(node->type)};
    if (is_floating(node)) {
        move.constant = node;
    } else {
        uint32_t slot = place.stored ? slot_location(spill_slot(lowering, value_of(lowering, node)))
                                     : NO_REGISTER;
        if (!is_slot(to) && to == place.reg) return;
        if (place.stored && to == slot) return;
        ASSERT(place.stored || place.reg != NO_REGISTER, "v%u is nowhere", node->id);
        move.from = place.reg != NO_REGISTER ? place.reg : slot;
    }
    moves->items[moves->count++] = move;
}

static void generate_move(struct assembler *as, enum width width, uint32_t to, uint32_t from) {
    if (is_slot(to) && is_slot(from)) {
        asm_load(as, width, SCRATCH, operand_at(from));
        from = SCRATCH;
    }
    asm_move(as, width, operand_at(to), operand_at(from));
}

// All zero between calls.
struct move_traffic {
    struct move *writer;
    uint32_t reader_count;
};

static struct move_traffic *traffic_table(struct lowering *lowering) {
    uint32_t location_count = REGISTER_COUNT + lowering->outgoing_slots + lowering->slots.count;
    if (location_count > lowering->traffic_capacity) {
        lowering->traffic_capacity = 2 * location_count;
        lowering->traffic =
            ARENA_NEW(lowering->arena, struct move_traffic, lowering->traffic_capacity);
    }
    return lowering->traffic;
}

// Makes the move into `location` if nothing waits to read it, and then those that this frees.
static void fill(struct lowering *lowering, struct move_traffic *traffic, uint32_t location) {
    while (traffic[location].writer && !traffic[location].reader_count) {
        const struct move *move = traffic[location].writer;
        traffic[location].writer = NULL;
        if (move->constant)
            return generate_constant(lowering, operand_at(move->to), move->constant);
        generate_move(&lowering->as, move->width, move->to, move->from);
        location = move->from;
        traffic[location].reader_count--;
    }
}

// A cycle through anything but general registers may need SCRATCH on the way.
static void break_cycle(struct lowering *lowering, struct move_traffic *traffic,
                        struct move *first) {
    enum reg scratch = SCRATCH;
    const struct move *move = first;
    do
        if (move->from >= XMM0) scratch = FLOAT_SCRATCH;
    while ((move = traffic[move->from].writer) != first);

    uint32_t freed = first->from;
    generate_move(&lowering->as, first->width, scratch, freed);
    first->from = scratch;
    traffic[scratch].reader_count++;
    traffic[freed].reader_count--;
    fill(lowering, traffic, freed);
}

void generate_moves(struct lowering *lowering, struct moves *moves) {
    struct move_traffic *traffic = traffic_table(lowering);
    struct move *end = moves->items + moves->count;
    for (struct move *move = moves->items; move < end; move++) {
        traffic[move->to].writer = move;
        if (!move->constant) traffic[move->from].reader_count++;
    }
    for (struct move *move = moves->items; move < end; move++) fill(lowering, traffic, move->to);
    for (struct move *move = moves->items; move < end; move++)
        if (traffic[move->to].writer) break_cycle(lowering, traffic, move);
}
