#include "heap/policy/initiation.h"

static const double WEIGHT = 0.3;

enum { CMS_DEFAULT_PERCENT = 92, CMS_FIRST_CYCLE_PERCENT = 50, G1_CYCLES_BEFORE_ADAPTING = 3 };

void cycle_record_length(struct cycle_history *history, int64_t ns) {
    average_add(&history->cycle_ns, (double)ns, WEIGHT);
}

void cycle_record_growth(struct cycle_history *history, size_t bytes, int64_t ns) {
    average_add(&history->growth_bytes_per_ns, (double)bytes / (double)MAX(ns, 1), WEIGHT);
}

static size_t growth_during_cycle(const struct cycle_history *history) {
    double bytes =
        average_padded(&history->cycle_ns, 1) * average_padded(&history->growth_bytes_per_ns, 1);
    return (size_t)fmin(bytes, 1e18);
}

const char *decide_cms_start(const struct flags *flags, const struct cycle_history *history,
                             struct cms_occupancy old) {
    int64_t given = flags->CMSInitiatingOccupancyFraction;
    size_t percent = given < 0 ? CMS_DEFAULT_PERCENT : (size_t)given;
    if (old.used_bytes * 100 > old.committed_bytes * percent)
        return "old is fuller than CMSInitiatingOccupancyFraction";
    if (flags->UseCMSInitiatingOccupancyOnly) return NULL;
    if (old.grew) return "old had to grow";
    if (!history->cycle_ns.samples &&
        old.used_bytes * 100 >= old.committed_bytes * CMS_FIRST_CYCLE_PERCENT)
        return "old is half full, and no cycle has been timed";
    size_t needed = growth_during_cycle(history) + old.expected_promotion_bytes;
    if (history->cycle_ns.samples && old.used_bytes + needed > old.committed_bytes)
        return "old would fill before a later cycle ended";
    return NULL;
}

size_t g1_initiating_bytes(const struct flags *flags, const struct cycle_history *history,
                           size_t committed_bytes, size_t young_bytes) {
    if (!flags->G1UseAdaptiveIHOP || history->cycle_ns.samples < G1_CYCLES_BEFORE_ADAPTING)
        return committed_bytes * flags->InitiatingHeapOccupancyPercent / 100;
    size_t spare_percent = flags->G1ReservePercent + flags->G1HeapWastePercent;
    size_t needed =
        committed_bytes * spare_percent / 100 + young_bytes + growth_during_cycle(history);
    return committed_bytes - MIN(needed, committed_bytes);
}
