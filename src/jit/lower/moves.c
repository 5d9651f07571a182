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
    if (capacity > lowering->move_capacity) {
        lowering->move_capacity = 2 * capacity;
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

static bool is_read(const struct move *moves, uint32_t count, uint32_t location) {
    for (uint32_t i = 0; i < count; i++)
        if (moves[i].from == location) return true;
    return false;
}

// All that is left is cycles, so each location has one reader.
static void open_cycle(struct assembler *as, struct move *moves, uint32_t count) {
    enum reg scratch = SCRATCH;
    for (uint32_t i = 0; i < count; i++)
        if (moves[i].from >= XMM0) scratch = FLOAT_SCRATCH;
    generate_move(as, moves[0].width, scratch, moves[0].from);
    moves[0].from = scratch;
}

static void exchange(struct move *a, struct move *b) {
    struct move saved = *a;
    *a = *b;
    *b = saved;
}

void generate_moves(struct lowering *lowering, struct moves *moves) {
    struct move *items = moves->items;
    uint32_t waiting = moves->count;
    for (uint32_t i = waiting; i--;)
        if (items[i].constant) exchange(&items[i], &items[--waiting]);

    uint32_t first_constant = waiting;
    while (waiting) {
        uint32_t before = waiting;
        for (uint32_t i = waiting; i--;) {
            if (is_read(items, waiting, items[i].to)) continue;
            generate_move(&lowering->as, items[i].width, items[i].to, items[i].from);
            items[i] = items[--waiting];
        }
        if (waiting == before) open_cycle(&lowering->as, items, waiting);
    }
    for (uint32_t i = first_constant; i < moves->count; i++)
        generate_constant(lowering, operand_at(items[i].to), items[i].constant);
}
