// A value gets a slot when it is first stored, and has it wherever it is live. Values that phis
// join share a slot where they can, so that passing one on costs no copy.
#include "base/bitmap.h"
#include "jit/lower/lowering.h"

struct range {
    uint32_t from, to;
    struct live_link next;
    bool valid;
};

// An edge may write a phi that nothing reads, so no range is empty.
static struct range first_range(const struct value *value) {
    return (struct range){value->defined_at, MAX(value->defined_until, value->defined_at + 1),
                          value->last_live, true};
}

static struct range next_range(const struct lowering *lowering, struct range range) {
    if (!range.next.block) return (struct range){.valid = false};
    const struct planned_block *plan = &lowering->blocks[range.next.block];
    const struct live *live = &plan->live.items[range.next.index];
    return (struct range){plan->start, live->dies_at, live->previous, true};
}

static bool try_slot(struct lowering *lowering, struct value *value, uint32_t slot) {
    uint64_t *taken = lowering->slots.items[slot - 1];
    for (struct range range = first_range(value); range.valid; range = next_range(lowering, range))
        if (bitmap_next_set(taken, range.from, range.to) < range.to) return false;
    for (struct range range = first_range(value); range.valid; range = next_range(lowering, range))
        bitmap_set_range(taken, range.from, range.to);
    value->slot = slot;
    return true;
}

static void assign_slot(struct lowering *lowering, struct value *value) {
    struct value *web = web_of(value);
    if (web->web_slot && try_slot(lowering, value, web->web_slot)) return;
    // A web's first member starts a new slot, which leaves the most room for the others.
    uint32_t slot = value->in_web && !web->web_slot ? lowering->slots.count + 1 : 1;
    while (slot <= lowering->slots.count && !try_slot(lowering, value, slot)) slot++;
    if (!value->slot) {
        ARENA_PUSH(lowering->arena, &lowering->slots,
                   ARENA_NEW(lowering->arena, uint64_t, bitmap_words(lowering->position_count)));
        try_slot(lowering, value, slot);
    }
    if (!web->web_slot) web->web_slot = slot;
}

int32_t spill_slot(struct lowering *lowering, struct value *value) {
    if (UNLIKELY(!value->slot)) assign_slot(lowering, value);
    return (int32_t)(lowering->outgoing_slots + value->slot - 1);
}

bool shares_spill_slot(struct lowering *lowering, struct value *value, const struct value *from) {
    return value->slot ? value->slot == from->slot : try_slot(lowering, value, from->slot);
}
