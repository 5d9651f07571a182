// pause_model.h: G1's prediction of a pause, and the sizes that follow from it.
//
// A pause costs a time for each byte that it copies, a time for each card that it reads, and a part
// that depends on neither.
#pragma once

#include "heap/policy/average.h"
#include "heap/policy/sizing.h"

// A zeroed model knows nothing.
struct pause_model {
    struct average ns_per_byte;
    struct average fixed_ns;
    struct average survival;             // the fraction of young bytes that is copied
    struct average cards_per_young_byte; // dirtied while it was allocated
    struct average young_bytes_per_ms;   // of the time between pauses
    struct average cost;                 // the fraction of time spent in pauses
};

struct pause_sample {
    int64_t pause_ns;
    int64_t interval_ns; // from the end of the pause before to the end of this one
    size_t young_bytes;
    size_t young_copied_bytes;
    size_t old_copied_bytes;
    size_t remembered_cards;
    size_t dirtied_cards; // by the program
};

void pause_model_record(struct pause_model *model, struct pause_sample sample);
size_t predict_young_copied_bytes(const struct pause_model *model, size_t young_bytes);
double predict_young_ns(const struct pause_model *model, size_t young_bytes);
double predict_old_region_ns(const struct pause_model *model, size_t live_bytes,
                             size_t remembered_cards);

// Rounds the heap's sizes to whole regions. Returns log2 of a region's size.
unsigned choose_region_size(struct flags *flags);

// All in regions.
struct region_supply {
    size_t committed;
    size_t free; // counting those that can still be committed
    size_t survivors;
    size_t last_eden;        // what the last decision gave Eden
    size_t reserved_for_old; // the live data that the next pause will evacuate from old regions
};

struct eden_decision {
    size_t regions;
    const char *reason;
};

// `old_ns` is what the next pause will spend on old regions.
struct eden_decision decide_eden(const struct flags *flags, const struct pause_model *model,
                                 struct region_supply supply, double old_ns);

// How many regions to commit because pauses take more of the time than GCTimeRatio allows.
size_t decide_expansion(const struct flags *flags, const struct pause_model *model,
                        size_t committed_regions, size_t uncommitted_regions);
