// promotion.h: when objects leave the young generation, and whether old has room for them.
#pragma once

#include "base/flags.h"
#include "heap/policy/average.h"

struct tenuring_decision {
    unsigned threshold;
    size_t desired_survivor_bytes;
};

// The first age at which ages 1..n together exceed TargetSurvivorRatio of a survivor space.
// `age_bytes` is indexed by age, from 0 to 15.
struct tenuring_decision decide_tenuring(const struct flags *flags, const size_t *age_bytes,
                                         size_t survivor_bytes);

void promotion_record(struct average *promoted, size_t bytes);
size_t promotion_expected_bytes(const struct average *promoted);

struct guarantee_decision {
    bool minor_is_safe;
    const char *reason;
};

// `old_room_bytes` counts what old can still grow by.
struct guarantee_decision decide_guarantee(const struct flags *flags, size_t old_room_bytes,
                                           size_t young_used_bytes, const struct average *promoted);
