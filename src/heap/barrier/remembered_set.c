#include "heap/barrier/remembered_set.h"

#include <sched.h>

#include "heap/access.h"

enum { SMALLEST_SQUEEZED = 4096 };

static int compare_cards(const void *left, const void *right) {
    uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;
    return (a > b) - (a < b);
}

void remembered_set_squeeze(struct remembered_set *set) {
    if (!set->cards.count) return;
    uintptr_t *cards = set->cards.items;
    qsort(cards, set->cards.count, sizeof *cards, compare_cards);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < set->cards.count; i++)
        if (cards[i] != cards[kept - 1]) cards[kept++] = cards[i];
    set->cards.count = kept;
}

static void make_room(struct remembered_set *set) {
    remembered_set_squeeze(set);
    // Otherwise the next few cards would have it sorted again.
    if (set->cards.count > set->cards.capacity / 2)
        set->cards.items =
            vector_grow(NULL, set->cards.items, &set->cards.capacity, sizeof(uintptr_t));
}

void remembered_set_add(struct remembered_set *set, const void *slot) {
    uintptr_t card = (uintptr_t)slot >> CARD_SHIFT;
    while (__atomic_test_and_set(&set->locked, __ATOMIC_ACQUIRE)) sched_yield();
    uint32_t count = set->cards.count;
    if (!count || set->cards.items[count - 1] != card) {
        if (count == set->cards.capacity && count >= SMALLEST_SQUEEZED) make_room(set);
        VECTOR_PUSH(&set->cards, card);
    }
    __atomic_clear(&set->locked, __ATOMIC_RELEASE);
}
