#include "heap/barrier/card_table.h"

#include <string.h>

#include "heap/state.h"

bool cards_init(struct card_table *cards, struct range heap) {
    size_t count = align_up(range_bytes(heap) >> CARD_SHIFT, OS_PAGE_BYTES);
    cards->mapping_bytes = count * (sizeof(uint8_t) + sizeof(uint32_t));
    cards->mapping = os_map(cards->mapping_bytes);
    uintptr_t first = (uintptr_t)heap.start >> CARD_SHIFT;
    cards->card_base = (uintptr_t)cards->mapping - first;
    cards->start_base = (uintptr_t)cards->mapping + count - first * sizeof(uint32_t);
    return cards->mapping;
}

// The cards need not start on an entry's boundary.
static size_t summary_bytes(const struct card_table *cards) {
    return (cards->mapping_bytes / (sizeof(uint8_t) + sizeof(uint32_t)) >> SUMMARY_SHIFT) + 2;
}

static uint8_t *summary_start(const struct card_table *cards, uintptr_t summary) {
    return (uint8_t *)(summary + ((uintptr_t)cards->mapping >> SUMMARY_SHIFT));
}

uintptr_t summary_create(const struct card_table *cards) {
    return (uintptr_t)xcalloc(summary_bytes(cards), 1) - (uintptr_t)summary_start(cards, 0);
}

void summary_destroy(const struct card_table *cards, uintptr_t summary) {
    if (summary) free(summary_start(cards, summary));
}

void summary_move(const struct card_table *cards, uintptr_t to, uintptr_t from) {
    if (!from) return;
    uint8_t *source = summary_start(cards, from), *target = summary_start(cards, to);
    uint8_t *end = source + summary_bytes(cards);
    for (uint8_t *at = source; (at = memchr(at, 1, (size_t)(end - at))); *at++ = 0)
        STORE_RELAXED(&target[at - source], 1);
}

void summary_gather(struct heap *heap) {
    if (!heap->cards.summary_base) return;
    FOR_EACH_MUTATOR (mutator, heap)
        summary_move(&heap->cards, heap->cards.summary_base, mutator->summary_base);
}

void cards_destroy(struct card_table *cards) {
    summary_destroy(cards, cards->summary_base);
    if (cards->mapping) os_release(cards->mapping, cards->mapping_bytes);
}

void cards_set(const struct card_table *cards, struct range range, uint8_t value) {
    if (range.start == range.end) return;
    uint8_t *first = card_at(cards->card_base, range.start);
    uint8_t *last = card_at(cards->card_base, range.end - 1);
    // The cards at the two ends may be shared with objects that mutators are writing.
    STORE_RELAXED(first, value);
    STORE_RELAXED(last, value);
    if (last > first) memset(first + 1, value, (size_t)(last - first - 1));
    if (value != CARD_DIRTY || !cards->summary_base) return;
    for (uint8_t *entry = summary_entry(cards, cards->summary_base, range.start);
         entry <= summary_entry(cards, cards->summary_base, range.end - 1); entry++)
        STORE_RELAXED(entry, 1);
}

bool cards_know_object(const struct card_table *cards, struct range extent) {
    for (char *card = (char *)align_up((uintptr_t)extent.start, CARD_BYTES); card < extent.end;
         card += CARD_BYTES)
        if (cards_first_object(cards, card) != extent.start) return false;
    return true;
}
