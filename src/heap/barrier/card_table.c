#include "heap/barrier/card_table.h"

#include <string.h>

#include "base/os.h"

bool cards_init(struct card_table *cards, struct range heap) {
    size_t count = align_up(range_bytes(heap) >> CARD_SHIFT, OS_PAGE_BYTES);
    cards->mapping_bytes = count * (sizeof(uint8_t) + sizeof(uint32_t));
    cards->mapping = os_map(cards->mapping_bytes);
    uintptr_t first = (uintptr_t)heap.start >> CARD_SHIFT;
    cards->card_base = (uintptr_t)cards->mapping - first;
    cards->start_base = (uintptr_t)cards->mapping + count - first * sizeof(uint32_t);
    return cards->mapping;
}

void cards_destroy(struct card_table *cards) {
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
}

bool cards_know_object(const struct card_table *cards, struct range extent) {
    for (char *card = (char *)align_up((uintptr_t)extent.start, CARD_BYTES); card < extent.end;
         card += CARD_BYTES)
        if (cards_first_object(cards, card) != extent.start) return false;
    return true;
}
