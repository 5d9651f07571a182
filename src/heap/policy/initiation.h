// initiation.h: when a concurrent cycle must start, if it is to end before old memory is full.
#pragma once

#include "base/flags.h"
#include "heap/policy/average.h"

// What old memory gains while a cycle runs. A zeroed history is empty.
struct cycle_history {
    struct average cycle_ns;
    struct average growth_bytes_per_ns;
};

void cycle_record_length(struct cycle_history *history, int64_t ns);
void cycle_record_growth(struct cycle_history *history, size_t bytes, int64_t ns);

struct cms_occupancy {
    size_t used_bytes, committed_bytes;
    size_t expected_promotion_bytes; // by the next young collection
    bool grew;
};

// Returns why a cycle should start now, or NULL.
const char *decide_cms_start(const struct flags *flags, const struct cycle_history *history,
                             struct cms_occupancy old);

// The amount of old and humongous data above which G1 starts a cycle.
size_t g1_initiating_bytes(const struct flags *flags, const struct cycle_history *history,
                           size_t committed_bytes, size_t young_bytes);
