// card_table.h: which parts of old memory have been written, and where their objects start.
//
// Outside a pause, every old slot that refers to a young object is on a dirty card. The cards of
// young memory are written too, since testing would cost more, but never read.
//
// A large heap also has a summary, with a byte for each 16 MB, so that a pause need not read the
// cards of memory that nobody has written. Each mutator has a copy of its own, which keeps them
// from contending for it. A dirty card that matters is noted in the table's summary or in a copy.
#pragma once

#include "heap/access.h"
#include "heap/space/space.h"

enum { CARD_BYTES = 1 << CARD_SHIFT };

// Both tables are biased, so that an address indexes them after one shift.
struct card_table {
    uintptr_t card_base;
    // A uint32_t for each card of old memory: how many words before the card the object that
    // covers its first word begins.
    uintptr_t start_base;
    uintptr_t summary_base; // 0 if there is no summary; indexed from the address of a card
    void *mapping;
    size_t mapping_bytes;
};

bool cards_init(struct card_table *cards, struct range heap);
void cards_destroy(struct card_table *cards);

ALWAYS_INLINE uint8_t *card_at(uintptr_t card_base, const void *address) {
    return (uint8_t *)(card_base + ((uintptr_t)address >> CARD_SHIFT));
}

ALWAYS_INLINE uint8_t *summary_entry(const struct card_table *cards, uintptr_t summary_base,
                                     const void *address) {
    return (uint8_t *)(summary_base +
                       ((uintptr_t)card_at(cards->card_base, address) >> SUMMARY_SHIFT));
}

// Summaries are known by their biased bases, and 0 stands for none.
uintptr_t summary_create(const struct card_table *cards);
void summary_destroy(const struct card_table *cards, uintptr_t summary);
// Leaves `from` empty.
void summary_move(const struct card_table *cards, uintptr_t to, uintptr_t from);
// In a pause: moves every mutator's copy into the table's summary.
void summary_gather(struct heap *heap);
// Whether the summary allows that the range, which is not empty, has a dirty card.
static inline bool summary_notes(const struct card_table *cards, uintptr_t summary,
                                 struct range range) {
    if (!summary) return true;
    const uint8_t *entry = summary_entry(cards, summary, range.start);
    while (!*entry && entry < summary_entry(cards, summary, range.end - 1)) entry++;
    return *entry;
}

ALWAYS_INLINE void cards_dirty(const struct card_table *cards, const void *slot) {
    STORE_RELAXED(card_at(cards->card_base, slot), CARD_DIRTY);
    if (!cards->summary_base) return;
    uint8_t *entry = summary_entry(cards, cards->summary_base, slot);
    if (!LOAD_RELAXED(entry)) STORE_RELAXED(entry, 1);
}

// After summary_gather.
static inline bool cards_is_dirty(const struct card_table *cards, const void *slot) {
    return *card_at(cards->card_base, slot) == CARD_DIRTY &&
           (!cards->summary_base || *summary_entry(cards, cards->summary_base, slot));
}

// Sets every card that the range touches.
void cards_set(const struct card_table *cards, struct range range, uint8_t value);

ALWAYS_INLINE uint32_t *cards_start_entry(const struct card_table *cards, uintptr_t address) {
    return (uint32_t *)(cards->start_base + (address >> CARD_SHIFT) * sizeof(uint32_t));
}

// Every object and filler placed in old memory is recorded.
ALWAYS_INLINE void cards_record_object(const struct card_table *cards, const void *object,
                                       size_t bytes) {
    uintptr_t start = (uintptr_t)object;
    for (uintptr_t card = align_up(start, CARD_BYTES); card < start + bytes; card += CARD_BYTES)
        *cards_start_entry(cards, card) = (uint32_t)((card - start) / OBJECT_ALIGNMENT);
}

// The object that covers the first word of the card that starts at `card`.
ALWAYS_INLINE char *cards_first_object(const struct card_table *cards, char *card) {
    return card - (size_t)*cards_start_entry(cards, (uintptr_t)card) * OBJECT_ALIGNMENT;
}

// Whether the starts recorded for the cards that begin in this object are right.
bool cards_know_object(const struct card_table *cards, struct range extent);
