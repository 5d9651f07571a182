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

static bool fits_in(const struct lowering *lowering, const struct value *value,
                    const uint64_t *taken) {
    for (struct range range = first_range(value); range.valid; range = next_range(lowering, range))
        if (bitmap_next_set(taken, range.from, range.to) < range.to) return false;
    return true;
}

static bool web_fits_in(const struct lowering *lowering, const struct value *first,
                        const uint64_t *taken) {
    const struct value *member = first;
    do
        if (!member->slot && !fits_in(lowering, member, taken)) return false;
    while ((member = member->next_in_web) != first);
    return true;
}

static void give_slot(const struct lowering *lowering, struct value *value, uint32_t index) {
    for (struct range range = first_range(value); range.valid; range = next_range(lowering, range))
        bitmap_set_range(lowering->slots.items[index], range.from, range.to);
    value->slot = index + 1;
}

// Members of the web whose lives overlap that of an earlier one are left for another slot.
static void assign_slot(struct lowering *lowering, struct value *value) {
    uint32_t index = 0;
    while (index < lowering->slots.count &&
           !web_fits_in(lowering, value, lowering->slots.items[index]))
        index++;
    if (index == lowering->slots.count)
        ARENA_PUSH(lowering->arena, &lowering->slots,
                   ARENA_NEW(lowering->arena, uint64_t, bitmap_words(lowering->position_count)));
    give_slot(lowering, value, index);
    for (struct value *member = value->next_in_web; member != value; member = member->next_in_web)
        if (!member->slot && fits_in(lowering, member, lowering->slots.items[index]))
            give_slot(lowering, member, index);
}

int32_t spill_slot(struct lowering *lowering, struct value *value) {
    if (UNLIKELY(!value->slot)) assign_slot(lowering, value);
    return (int32_t)(lowering->outgoing_slots + value->slot - 1);
}
