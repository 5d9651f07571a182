// card_scan.c: the one card scanner.
//
// A card is dirtied by any store, and walking its objects is what costs. So the card is first read
// as raw bits, with vector compares: what does not even look like a reference to a target cannot
// be one, and only the cache lines that do are walked.
#include "heap/barrier/card_scan.h"

#include <string.h>

#include "heap/state.h"

enum { LINE_BYTES = 64, CARDS_AHEAD = 4, CARD_TABLE_AHEAD_BYTES = 4096 };

typedef uint64_t two_words __attribute__((vector_size(16), aligned(1)));
typedef uint32_t four_unsigned __attribute__((vector_size(16)));
typedef int32_t four_signed __attribute__((vector_size(16)));

static bool all_clean_64(const uint8_t *cards) {
    const two_words *lanes = (const void *)cards;
    two_words all = lanes[0] & lanes[1] & lanes[2] & lanes[3];
    return (all[0] & all[1]) == UINT64_MAX;
}

// Cleans the dirty cards and lists their numbers, without a branch per card.
static size_t take_dirty_cards(uint8_t *cards, size_t count, uint16_t *numbers) {
    size_t found = 0;
    for (size_t group = 0; group < count; group += 64) {
        size_t end = MIN(group + 64, count);
        __builtin_prefetch(cards + group + CARD_TABLE_AHEAD_BYTES);
        if (end - group == 64 && all_clean_64(cards + group)) continue;
        for (size_t card = group; card < end; card++) {
            numbers[found] = (uint16_t)card;
            found += cards[card] != CARD_CLEAN;
        }
        memset(cards + group, CARD_CLEAN, end - group);
    }
    return found;
}

// Which of a card's lines hold 32 bits that encode an address among the targets.
static unsigned suspect_lines(const char *card, uint32_t lowest, uint32_t span) {
    // Shifted so that a signed compare, the only kind there is, does an unsigned one.
    uint32_t bias = lowest + UINT32_C(0x80000000);
    int32_t bound = (int32_t)(span + UINT32_C(0x80000000));
    unsigned lines = 0;
    for (unsigned line = 0; line < CARD_BYTES / LINE_BYTES; line++) {
        const four_unsigned *words = (const void *)(card + line * LINE_BYTES);
        four_signed outside = {-1, -1, -1, -1};
        for (int i = 0; i < 4; i++) outside &= (four_signed)(words[i] - bias) > bound;
        two_words halves = (two_words)outside;
        lines |= (unsigned)((halves[0] & halves[1]) != UINT64_MAX) << line;
    }
    return lines;
}

struct scanner {
    struct ref_format format;
    bool concurrent;
    struct range targets;
    struct worker *worker;
};

ALWAYS_INLINE void push_if_target(void *context, char *slot) {
    struct scanner *scanner = context;
    struct object *target =
        scanner->concurrent ? ref_read(scanner->format, slot) : slot_read(scanner->format, slot);
    if (range_contains(scanner->targets, target)) work_push(scanner->worker, work_run(slot, 1));
}

ALWAYS_INLINE void scan_objects(struct heap *heap, struct scanner *scanner, char *card,
                                struct range part, struct range marked_only) {
    const struct livemap *map = &heap->livemap;
    bool starts_dead = range_contains(marked_only, card) && !livemap_is_marked(map, card);
    char *at = starts_dead ? card : cards_first_object(&heap->cards, card);
    while (at < part.end) {
        if (UNLIKELY(range_contains(marked_only, at)) && !livemap_is_marked(map, at)) {
            at = livemap_next_marked(map, at, MIN(marked_only.end, part.end));
            continue;
        }
        struct object *object = (struct object *)at;
        const struct shape *shape = shape_of(heap->types.shapes, object);
        at += shape_bytes(shape, object);
        if (at > part.start)
            shape_visit_slots(scanner->format, shape, object, &part, push_if_target, scanner);
    }
}

ALWAYS_INLINE size_t scan_cards(const struct card_scan *scan, struct range memory,
                                struct range marked_only, struct worker *worker, bool narrow,
                                bool concurrent) {
    struct heap *heap = scan->heap;
    struct scanner scanner = {ref_format_of_width(heap->format, narrow), concurrent, scan->targets,
                              worker};
    uint32_t lowest = ref_encode(scanner.format, (struct object *)scan->targets.start);
    uint32_t span = ref_encode(scanner.format, (struct object *)(scan->targets.end - 8)) - lowest;

    uint16_t numbers[CARD_SCAN_BYTES / CARD_BYTES];
    size_t count = take_dirty_cards(card_at(scan->card_base, memory.start),
                                    (range_bytes(memory) + CARD_BYTES - 1) / CARD_BYTES, numbers);
    for (size_t i = 0; i < count; i++) {
        if (i + CARDS_AHEAD < count) {
            char *coming = memory.start + numbers[i + CARDS_AHEAD] * CARD_BYTES;
            for (int at = 0; at < CARD_BYTES; at += LINE_BYTES) __builtin_prefetch(coming + at);
            __builtin_prefetch(cards_start_entry(&heap->cards, (uintptr_t)coming));
        }
        char *card = memory.start + numbers[i] * CARD_BYTES;
        if (scan->saved_card_base) *card_at(scan->saved_card_base, card) = CARD_DIRTY;
        struct range part = {card, card + CARD_BYTES};
        if (narrow && !concurrent && part.end <= memory.end) {
            unsigned lines = suspect_lines(card, lowest, span);
            if (!lines) continue;
            part.start = card + __builtin_ctz(lines) * LINE_BYTES;
            part.end = card + (32 - __builtin_clz(lines)) * LINE_BYTES;
        }
        part.end = MIN(part.end, memory.end);
        scan_objects(heap, &scanner, card, part, marked_only);
    }
    return count;
}

size_t card_scan(const struct card_scan *scan, struct range memory, struct range marked_only,
                 struct worker *worker) {
    ASSERT(range_bytes(memory) <= CARD_SCAN_BYTES, "too many cards for one scan");
    bool narrow = scan->heap->format.narrow;
    if (narrow && !scan->concurrent)
        return scan_cards(scan, memory, marked_only, worker, true, false);
    return scan_cards(scan, memory, marked_only, worker, narrow, scan->concurrent);
}
