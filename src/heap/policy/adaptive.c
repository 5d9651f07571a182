#include "heap/policy/adaptive.h"

#include "base/os.h"

static const double WEIGHT = 0.25;

enum { SAMPLES_BEFORE_ADAPTING = 2, FRUITLESS_LIMIT = 5 };

static double share(int64_t part_ns, int64_t whole_ns) {
    return (double)part_ns / (double)MAX(whole_ns, 1);
}

void adaptive_record_pause(struct adaptive_history *history, struct adaptive_pause pause) {
    average_add(pause.full ? &history->major_cost : &history->minor_cost,
                share(pause.pause_ns, pause.since_same_kind_ns), WEIGHT);
    average_add(&history->cost, share(pause.pause_ns, pause.since_any_ns), WEIGHT);
    if (!pause.full)
        average_add(&history->minor_pause_ms, share(pause.pause_ns, NS_PER_MS), WEIGHT);
}

void adaptive_record_survivors(struct adaptive_history *history, size_t bytes) {
    average_add(&history->survived_bytes, (double)bytes, WEIGHT);
}

// Copying an object again is the price of not promoting it, so the cheaper side takes more.
static unsigned adapt_threshold(const struct flags *flags, const struct adaptive_history *history,
                                unsigned threshold, bool survivor_overflowed) {
    double minor = history->minor_cost.mean, major = history->major_cost.mean;
    if (survivor_overflowed || minor > 1.1 * major) return threshold - (threshold > 1);
    return threshold + (major > 1.1 * minor && threshold < flags->MaxTenuringThreshold);
}

static double eden_factor(const struct flags *flags, const struct adaptive_history *history,
                          const char **reason) {
    double goal = 1 / (1 + (double)flags->GCTimeRatio), cost = history->cost.mean;
    if (average_padded(&history->minor_pause_ms, 1) > (double)flags->MaxGCPauseMillis) {
        *reason = "pauses are longer than MaxGCPauseMillis";
        return 0.8;
    }
    if (cost > goal) {
        *reason = "collection takes more time than GCTimeRatio allows";
        // A pause may grow with Eden, so a goal for it is approached in small steps.
        bool near_pause_goal = 4 * history->minor_pause_ms.mean > (double)flags->MaxGCPauseMillis;
        return near_pause_goal ? 1 + 0.02 : fmin(cost / goal, 2);
    }
    *reason = "the goals are met";
    return 2 * cost < goal ? 0.95 : 1;
}

struct adaptive_decision decide_young_shape(const struct flags *flags,
                                            const struct generation_sizes *sizes,
                                            const struct adaptive_history *history,
                                            struct young_shape now, size_t occupied_bytes,
                                            bool survivor_overflowed) {
    struct adaptive_decision decision = {now, "too few collections to judge by"};
    if (history->survived_bytes.samples < SAMPLES_BEFORE_ADAPTING) return decision;

    size_t alignment = sizes->alignment;
    size_t largest = align_down(sizes->young.max_bytes / 3, alignment);
    size_t wanted = (size_t)average_padded(&history->survived_bytes, 3);
    // Space that would overflow in any case filters little, and shrinks Eden for nothing.
    if (history->survived_bytes.mean > (double)largest) wanted = now.survivor_bytes;
    size_t survivor =
        clamp_size(align_up(MAX(wanted, occupied_bytes), alignment), alignment, largest);
    size_t eden = (size_t)((double)now.eden_bytes * eden_factor(flags, history, &decision.reason));
    eden = eden > now.eden_bytes ? align_up(eden, alignment) : align_down(eden, alignment);
    size_t young = clamp_size(MAX(eden, alignment) + 2 * survivor, sizes->young.min_bytes,
                              sizes->young.max_bytes);
    decision.shape = (struct young_shape){
        young - 2 * survivor, survivor,
        adapt_threshold(flags, history, now.tenuring_threshold, survivor_overflowed)};
    return decision;
}

// Twice the free space means about half as many full collections.
size_t adaptive_old_bytes(const struct flags *flags, const struct adaptive_history *history,
                          size_t used_bytes, size_t committed_bytes) {
    double excess = history->major_cost.mean * (1 + (double)flags->GCTimeRatio);
    if (excess <= 1) return 0;
    return used_bytes + (size_t)((double)(committed_bytes - used_bytes) * fmin(excess, 2));
}

enum overhead_verdict judge_overhead(const struct flags *flags, struct adaptive_history *history,
                                     double free_fraction) {
    bool fruitless = flags->UseGCOverheadLimit &&
                     100 * history->cost.mean > (double)flags->GCTimeLimit &&
                     100 * free_fraction < (double)flags->GCHeapFreeLimit;
    history->fruitless_collections = fruitless ? history->fruitless_collections + 1 : 0;
    if (history->fruitless_collections == FRUITLESS_LIMIT - 1) return OVERHEAD_NEAR_LIMIT;
    if (history->fruitless_collections < FRUITLESS_LIMIT) return OVERHEAD_ACCEPTABLE;
    history->fruitless_collections = 0;
    return OVERHEAD_EXCEEDED;
}
