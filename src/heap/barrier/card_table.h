// card_table.h: which parts of old memory have been written, and where their objects start.
//
// Outside a pause, every old slot that refers to a young object is on a dirty card. The cards of
// young memory are written too, since testing would cost more, but never read.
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
    void *mapping;
    size_t mapping_bytes;
};

bool cards_init(struct card_table *cards, struct range heap);
void cards_destroy(struct card_table *cards);

ALWAYS_INLINE uint8_t *card_at(uintptr_t card_base, const void *address) {
    return (uint8_t *)(card_base + ((uintptr_t)address >> CARD_SHIFT));
}

ALWAYS_INLINE void cards_dirty(const struct card_table *cards, const void *slot) {
    STORE_RELAXED(card_at(cards->card_base, slot), CARD_DIRTY);
}

static inline bool cards_is_dirty(const struct card_table *cards, const void *slot) {
    return *card_at(cards->card_base, slot) == CARD_DIRTY;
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
