// adaptive.h: Parallel's ergonomics. In order of rank, its goals are MaxGCPauseMillis, GCTimeRatio
// and a small footprint.
#pragma once

#include "heap/policy/average.h"
#include "heap/policy/sizing.h"

// A zeroed history is empty.
struct adaptive_history {
    struct average minor_pause_ms;
    // Shares of the time since the previous collection of the same kind, or of any kind.
    struct average minor_cost, major_cost, cost;
    struct average survived_bytes;
    unsigned fruitless_collections; // in a row
};

struct adaptive_pause {
    bool full;
    int64_t pause_ns;
    int64_t since_same_kind_ns, since_any_ns; // from that one's end to this one's end
};

void adaptive_record_pause(struct adaptive_history *history, struct adaptive_pause pause);
// `bytes` includes what was promoted only because the survivor space overflowed.
void adaptive_record_survivors(struct adaptive_history *history, size_t bytes);

struct young_shape {
    size_t eden_bytes, survivor_bytes;
    unsigned tenuring_threshold;
};

struct adaptive_decision {
    struct young_shape shape;
    const char *reason;
};

// No survivor space becomes smaller than `occupied_bytes`.
struct adaptive_decision decide_young_shape(const struct flags *flags,
                                            const struct generation_sizes *sizes,
                                            const struct adaptive_history *history,
                                            struct young_shape now, size_t occupied_bytes,
                                            bool survivor_overflowed);

// The least size of old after a full collection, for GCTimeRatio's sake; 0 if that goal is met.
size_t adaptive_old_bytes(const struct flags *flags, const struct adaptive_history *history,
                          size_t used_bytes, size_t committed_bytes);

enum overhead_verdict { OVERHEAD_ACCEPTABLE, OVERHEAD_NEAR_LIMIT, OVERHEAD_EXCEEDED };

// After a full collection for an allocation, with the larger of Eden's and old's free fractions.
enum overhead_verdict judge_overhead(const struct flags *flags, struct adaptive_history *history,
                                     double free_fraction);
