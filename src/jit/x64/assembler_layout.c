// Strings sections together, simplifies and sizes jumps, and writes the finished code.
#include <string.h>

#include "jit/x64/assembler.h"
#include "jit/x64/assembler_item.h"

// Bounds the search through a chain of jumps, which may be a cycle.
enum { MOST_THREADED_JUMPS = 8 };

static void sort_by_section(struct assembler *as) {
    uint32_t *next = ARENA_NEW(as->arena, uint32_t, as->last_section + 2);
    for (uint32_t i = 0; i < as->items.count; i++) {
        struct asm_item *item = &as->items.items[i];
        item->opens_section = !next[item->section + 1]++;
    }
    for (uint32_t i = 0; i < as->last_section; i++) next[i + 1] += next[i];

    // Index 0 stands for an unbound label, and the last item stops every forward search.
    struct asm_item *sorted = ARENA_NEW(as->arena, struct asm_item, as->items.count + 2);
    as->label_items = ARENA_NEW(as->arena, uint32_t, as->label_count + 1);
    for (uint32_t i = 0; i < as->items.count; i++) {
        const struct asm_item *item = &as->items.items[i];
        uint32_t index = ++next[item->section];
        sorted[index] = *item;
        if (item->kind == ITEM_LABEL) as->label_items[item->target] = index;
    }
    as->items.items = sorted;
    sorted[++as->items.count].lead_bytes = 1;
}

static struct asm_item *label_item(const struct assembler *as, uint32_t id) {
    ASSERT(as->label_items[id], "a label was never bound");
    return &as->items.items[as->label_items[id]];
}

static bool is_goto(const struct asm_item *item) {
    return item->kind == ITEM_JUMP && item->cc == CC_ALWAYS;
}

// The first item after `item` that has or follows an instruction's bytes.
static struct asm_item *next_code(struct asm_item *item) {
    do item++;
    while (!item->lead_bytes && item->kind <= ITEM_ALIGN);
    return item;
}

static void thread_jumps(struct assembler *as) {
    for (uint32_t i = 0; i < as->items.count; i++) {
        struct asm_item *item = &as->items.items[i];
        if (item->kind < ITEM_JUMP) continue;
        for (int hops = 0; item->kind != ITEM_TO_LABEL && hops < MOST_THREADED_JUMPS; hops++) {
            const struct asm_item *next = next_code(label_item(as, item->target));
            if (next->lead_bytes || !is_goto(next)) break;
            item->target = next->target;
        }
        label_item(as, item->target)->reached = true;
    }
}

static void remove_item(struct asm_item *item) {
    item->kind = ITEM_NOTHING;
    item->size = 0;
}

static void remove_unreachable_jumps(struct assembler *as) {
    bool reachable = true;
    for (uint32_t i = 0; i < as->items.count; i++) {
        struct asm_item *item = &as->items.items[i];
        if (item->opens_section) reachable = i == 1;
        if (item->lead_bytes || (item->kind == ITEM_LABEL && item->reached)) reachable = true;
        if (!is_goto(item)) continue;
        if (!reachable) remove_item(item);
        reachable = false;
    }
}

static bool falls_into(const struct assembler *as, struct asm_item *item, uint32_t label_id) {
    const struct asm_item *label = label_item(as, label_id);
    return label > item && label < next_code(item);
}

// Going backward, the removal of one jump can reveal that the one before it is idle too.
static void remove_jumps_to_next(struct assembler *as) {
    for (uint32_t i = as->items.count; i-- > 1;) {
        struct asm_item *jump = &as->items.items[i], *before = jump - 1;
        if (jump->kind != ITEM_JUMP) continue;
        if (falls_into(as, jump, jump->target)) {
            remove_item(jump);
        } else if (is_goto(jump) && !jump->lead_bytes && before->kind == ITEM_JUMP &&
                   !is_goto(before) && falls_into(as, jump, before->target)) {
            before->cc = cc_negate(before->cc);
            before->target = jump->target;
            remove_item(jump);
        }
    }
}

uint32_t asm_label_offset(const struct assembler *as, struct label label) {
    return label_item(as, label.id)->end;
}

static int64_t distance_to_target(const struct assembler *as, const struct asm_item *item) {
    return (int64_t)label_item(as, item->target)->end - item->end;
}

static uint32_t place_items(struct assembler *as) {
    uint32_t offset = 0;
    for (uint32_t i = 0; i < as->items.count; i++) {
        struct asm_item *item = &as->items.items[i];
        offset += item->lead_bytes;
        if (item->kind == ITEM_ALIGN) {
            uint32_t padding_bytes = -offset & (item->target - 1);
            item->size = padding_bytes <= item->limit_or_base ? padding_bytes : 0;
        }
        item->end = offset += item->size;
    }
    return offset;
}

static bool widen_jumps(struct assembler *as) {
    bool widened = false;
    for (uint32_t i = 0; i < as->items.count; i++) {
        struct asm_item *item = &as->items.items[i];
        if (item->kind != ITEM_JUMP || item->size != SHORT_JUMP_BYTES) continue;
        if (fits_int8(distance_to_target(as, item))) continue;
        item->size = is_goto(item) ? 5 : 6;
        widened = true;
    }
    return widened;
}

uint32_t asm_layout(struct assembler *as) {
    asm_switch_section(as, 0);
    sort_by_section(as);
    thread_jumps(as);
    remove_unreachable_jumps(as);
    remove_jumps_to_next(as);
    uint32_t bytes;
    do bytes = place_items(as);
    while (widen_jumps(as));
    return bytes;
}

static void write_int32(uint8_t *to, int64_t value) {
    CHECK(fits_int32(value), "a displacement does not reach");
    memcpy(to, &(int32_t){(int32_t)value}, 4);
}

static void write_no_ops(uint8_t *to, unsigned bytes) {
    static const char *const NO_OPS[] = {"\x90",
                                         "\x66\x90",
                                         "\x0f\x1f\x00",
                                         "\x0f\x1f\x40\x00",
                                         "\x0f\x1f\x44\x00\x00",
                                         "\x66\x0f\x1f\x44\x00\x00",
                                         "\x0f\x1f\x80\x00\x00\x00\x00",
                                         "\x0f\x1f\x84\x00\x00\x00\x00\x00",
                                         "\x66\x0f\x1f\x84\x00\x00\x00\x00\x00"};
    for (unsigned size; bytes; to += size, bytes -= size) {
        size = MIN(bytes, COUNT_OF(NO_OPS));
        memcpy(to, NO_OPS[size - 1], size);
    }
}

static void write_jump(uint8_t *to, const struct asm_item *jump, int64_t distance) {
    if (jump->size == SHORT_JUMP_BYTES) {
        to[0] = jump->cc == CC_ALWAYS ? 0xeb : 0x70 + jump->cc;
        to[1] = (uint8_t)distance;
        return;
    }
    if (jump->cc != CC_ALWAYS) *to++ = 0x0f;
    *to++ = jump->cc == CC_ALWAYS ? 0xe9 : 0x80 + jump->cc;
    write_int32(to, distance);
}

void asm_write(const struct assembler *as, uint8_t *buffer, const uint8_t *runs_at) {
    for (uint32_t i = 0; i < as->items.count; i++) {
        const struct asm_item *item = &as->items.items[i];
        uint8_t *to = buffer + item->end - item->size;
        if (item->lead_bytes)
            memcpy(to - item->lead_bytes, as->bytes.items + item->lead_start, item->lead_bytes);
        switch ((enum item_kind)item->kind) {
        case ITEM_NOTHING:
        case ITEM_LABEL: break;
        case ITEM_ALIGN: write_no_ops(to, item->size); break;
        case ITEM_JUMP: write_jump(to, item, distance_to_target(as, item)); break;
        case ITEM_TO_LABEL:
            write_int32(to, distance_to_target(as, item) - item->trailing_bytes);
            break;
        case ITEM_TO_ADDRESS:
            write_int32(to, (intptr_t)as->addresses.items[item->target] -
                                (intptr_t)(runs_at + item->end + item->trailing_bytes));
            break;
        case ITEM_DISTANCE:
            write_int32(to, (int64_t)label_item(as, item->target)->end -
                                label_item(as, item->limit_or_base)->end);
            break;
        }
    }
}
