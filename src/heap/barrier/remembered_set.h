// remembered_set.h: the cards elsewhere in old memory that may refer into one region.
//
// Cards are appended as they are found, and duplicates are squeezed out whenever the list fills.
#pragma once

#include "base/vector.h"

// A zeroed set is empty. A card is its address shifted right by CARD_SHIFT.
struct remembered_set {
    bool locked;
    VECTOR(uintptr_t) cards;
};

// Any number of threads may add at once.
void remembered_set_add(struct remembered_set *set, const void *slot);
// Leaves each card once, in order.
void remembered_set_squeeze(struct remembered_set *set);

static inline void remembered_set_clear(struct remembered_set *set) {
    VECTOR_FREE(&set->cards);
}
