// free_list.h: the gaps of a space that is swept, by size class. The caller does the locking.
//
// Every gap is a filler in the heap. A gap is cut from its end, so the rest keeps its start, and
// the table of object starts needs no repair.
#pragma once

#include "base/vector.h"
#include "heap/space/space.h"

// Smaller gaps are not worth a buffer, and wait for their neighbours to die.
enum { FREE_LIST_SMALLEST_BYTES = 128, FREE_LIST_CLASSES = 64 };

// A zeroed list is empty.
struct free_list {
    VECTOR(struct range) classes[FREE_LIST_CLASSES]; // two to each power of two
    uint64_t nonempty_classes;
    size_t bytes; // may be read without the lock
};

// Fills the gap, and lists it if it is large enough.
void free_list_add(struct free_list *list, const struct card_table *cards, struct range gap);
// Like space_claim, from about the smallest gap that will do.
struct range free_list_claim(struct free_list *list, size_t least_bytes, size_t desired_bytes);
void free_list_clear(struct free_list *list);
