// evacuate.h: the one copying collector, for a young generation or for a set of regions.
#pragma once

#include "heap/barrier/card_scan.h"
#include "heap/trace/tracer.h"

// What a region's objects are to this evacuation.
enum fate {
    FATE_IGNORED,
    FATE_WATCHED,  // they stay, and the collector hears of each reference to them
    FATE_SURVIVOR, // they were copied here, and are still young
    FATE_EVACUATE_YOUNG,
    FATE_EVACUATE_OLD,
};

// Old memory whose dirty cards are roots.
struct carded_range {
    struct range memory;
    struct range marked_only; // see card_scan
};

struct evacuation {
    struct tracer tracer;

    // The collector fills in these. What moves is everything from young_base up or, if `fates` is
    // not 0, what that table says: a byte for each region, biased like the card table.
    uintptr_t young_base;
    uintptr_t fates;
    unsigned region_shift;
    bool young_only;
    unsigned tenuring_threshold;
    size_t buffer_bytes;
    struct card_scan card_scan;
    const struct carded_range *carded;
    size_t carded_count;
    // Objects may be promoted into gaps of the carded ranges, so all cards are read beforehand.
    bool promotes_into_gaps;

    // Any worker may call these. `claim` is like space_claim, and `give_back` like space_give_back.
    struct range (*claim)(struct evacuation *, enum destination, size_t least_bytes,
                          size_t desired_bytes);
    bool (*give_back)(struct evacuation *, enum destination, struct range unused);
    // A reference to a watched object was found, in `slot` or, if that is NULL, in a root.
    void (*watched_reached)(struct evacuation *, const char *slot, struct object *object);
    bool (*watched_is_dead)(struct evacuation *, const struct object *object);
    // In the end, for each object that stayed because there was no room for it. Optional.
    void (*left_behind)(struct evacuation *, struct object *object);

    // Results.
    size_t age_bytes[AGE_COUNT]; // of the survivors, by their new age
    size_t survived_bytes;
    size_t promoted_age_bytes[AGE_COUNT];
    size_t promoted_bytes;
    size_t overflow_bytes; // promoted only because the survivor space was full
    size_t old_copied_bytes;
    size_t scanned_cards;
    bool failed; // some objects stayed; all references are nevertheless right

    // Private.
    uintptr_t summary; // as it was at the start
    uint64_t next_card_piece;
    size_t pieces_per_range;
};

// A size for each worker's buffers that leaves little of a survivor space unused.
size_t evacuation_buffer_bytes(const struct heap *heap, size_t survivor_bytes);

// Copies all that the roots and dirty cards reach, and settles references. Afterward the cards
// that refer to survivors are dirty, and other cards of the carded ranges may be clean.
void evacuate(struct evacuation *evacuation, struct heap *heap);
