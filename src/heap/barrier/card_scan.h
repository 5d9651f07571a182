// card_scan.h: finds the slots on dirty cards that refer into a given range of addresses.
#pragma once

#include "heap/space/space.h"

struct heap;
struct worker;

// The most that one call scans.
enum { CARD_SCAN_BYTES = 1024 * 1024 };

struct card_scan {
    struct heap *heap;
    uintptr_t card_base;       // the table to read and clean
    uintptr_t saved_card_base; // if not 0, a table that the dirty cards are copied to
    struct range targets;
    // Whether mutators may be writing the objects. They must not be writing this card table.
    bool concurrent;
};

// Pushes the slots as runs of work. `memory` starts on a card. In `marked_only`, objects that the
// livemap does not have are never read. Returns the number of dirty cards.
size_t card_scan(const struct card_scan *scan, struct range memory, struct range marked_only,
                 struct worker *worker);
