#include "heap/policy/pause_model.h"

#include "base/os.h"

static const double WEIGHT = 0.3;
// Until there is a measurement.
static const double ASSUMED_NS_PER_BYTE = 1;
// Scanning a card takes about as long as copying this much.
static const double BYTES_PER_CARD = 256;
// Below this much work, a pause says more about the fixed part than about the rate.
#define TELLING_BYTES (512 * KB)

enum { TARGET_REGION_COUNT = 2048, SAMPLES_BEFORE_EXPANDING = 3 };

static double ns_per_byte(const struct pause_model *model) {
    return model->ns_per_byte.samples ? average_padded(&model->ns_per_byte, 1)
                                      : ASSUMED_NS_PER_BYTE;
}

void pause_model_record(struct pause_model *model, struct pause_sample sample) {
    double pause_ns = (double)sample.pause_ns;
    double work = (double)(sample.young_copied_bytes + sample.old_copied_bytes) +
                  BYTES_PER_CARD * (double)(sample.remembered_cards + sample.dirtied_cards);
    if (work >= TELLING_BYTES)
        average_add(&model->ns_per_byte, fmax(pause_ns - model->fixed_ns.mean, pause_ns / 2) / work,
                    WEIGHT);
    else
        average_add(&model->fixed_ns, pause_ns, WEIGHT);
    if (sample.young_bytes) {
        double young_bytes = (double)sample.young_bytes;
        average_add(&model->survival, (double)sample.young_copied_bytes / young_bytes, WEIGHT);
        average_add(&model->cards_per_young_byte, (double)sample.dirtied_cards / young_bytes,
                    WEIGHT);
    }
    double running_ms = (double)MAX(sample.interval_ns - sample.pause_ns, 1) / NS_PER_MS;
    average_add(&model->young_bytes_per_ms, (double)sample.young_bytes / running_ms, WEIGHT);
    average_add(&model->cost, pause_ns / (double)MAX(sample.interval_ns, 1), WEIGHT);
}

static double survival(const struct pause_model *model) {
    return model->survival.samples ? fmin(average_padded(&model->survival, 1), 1) : 1;
}

size_t predict_young_copied_bytes(const struct pause_model *model, size_t young_bytes) {
    return (size_t)(survival(model) * (double)young_bytes);
}

double predict_young_ns(const struct pause_model *model, size_t young_bytes) {
    double work_per_byte = survival(model) + BYTES_PER_CARD * model->cards_per_young_byte.mean;
    return model->fixed_ns.mean + work_per_byte * (double)young_bytes * ns_per_byte(model);
}

double predict_old_region_ns(const struct pause_model *model, size_t live_bytes,
                             size_t remembered_cards) {
    return ((double)live_bytes + BYTES_PER_CARD * (double)remembered_cards) * ns_per_byte(model);
}

unsigned choose_region_size(struct flags *flags) {
    size_t wanted = flags->G1HeapRegionSize ? flags->G1HeapRegionSize
                                            : flags->MaxHeapSize / TARGET_REGION_COUNT;
    unsigned shift = 64 - (unsigned)__builtin_clzll(clamp_size(wanted, MB, 32 * MB) - 1);
    size_t bytes = (size_t)1 << shift;
    FLAG_SET_ERGONOMIC(flags, G1HeapRegionSize, bytes);
    flags->MaxHeapSize = align_up(MAX(flags->MaxHeapSize, 2 * bytes), bytes);
    flags->InitialHeapSize = align_up(flags->InitialHeapSize, bytes);
    flags->MinHeapSize = align_up(flags->MinHeapSize, bytes);
    return shift;
}

// In regions.
static struct size_bounds young_bounds(const struct flags *flags, size_t committed) {
    size_t min = committed * flags->G1NewSizePercent / 100;
    size_t max = committed * flags->G1MaxNewSizePercent / 100;
    if (FLAG_IS_GIVEN(flags, NewRatio)) min = max = committed / (flags->NewRatio + 1);
    if (flags->NewSize) min = flags->NewSize / flags->G1HeapRegionSize;
    if (flags->MaxNewSize) max = flags->MaxNewSize / flags->G1HeapRegionSize;
    if (!flags->NewSize) min = MIN(min, max);
    return (struct size_bounds){.min_bytes = MAX(min, 1), .max_bytes = MAX(MAX(max, min), 1)};
}

struct eden_decision decide_eden(const struct flags *flags, const struct pause_model *model,
                                 struct region_supply supply, double old_ns) {
    struct size_bounds bounds = young_bounds(flags, supply.committed);
    double young = (double)bounds.max_bytes;
    const char *reason = "the young generation is at its largest";

    double spare_ns = (double)flags->MaxGCPauseMillis * NS_PER_MS - old_ns - model->fixed_ns.mean;
    double region_ns = predict_young_ns(model, flags->G1HeapRegionSize) - model->fixed_ns.mean;
    if (!model->survival.samples || spare_ns < young * region_ns) {
        young = model->survival.samples ? fmax(spare_ns, 0) / fmax(region_ns, 1) : 0;
        reason = "more would not be collected within MaxGCPauseMillis";
    }
    // The prediction is of the sizes that have been tried.
    if (young > (double)(2 * supply.last_eden + supply.survivors)) {
        young = (double)(2 * supply.last_eden + supply.survivors);
        reason = "it at most doubles from one pause to the next";
    }
    if (flags->GCPauseIntervalMillis) {
        double gap_ms = (double)(flags->GCPauseIntervalMillis - flags->MaxGCPauseMillis);
        double spaced =
            fmin(gap_ms * model->young_bytes_per_ms.mean / (double)flags->G1HeapRegionSize,
                 (double)bounds.max_bytes);
        if (spaced > young) {
            young = spaced;
            reason = "less would fill before GCPauseIntervalMillis had passed";
        }
    }
    if (young <= (double)bounds.min_bytes) {
        young = (double)bounds.min_bytes;
        reason = "the young generation is at its smallest";
    }

    // Eden, and the copies of all that is young, must fit beside the reserve.
    double reserve = (double)(supply.committed * flags->G1ReservePercent) / 100;
    double room = (double)(supply.free + supply.survivors) - (double)supply.reserved_for_old;
    bool fixed = bounds.min_bytes == bounds.max_bytes;
    double fitting = fixed ? room : (room - reserve) / (1 + survival(model));
    if (!fixed) fitting = fmax(fitting, fmin((double)bounds.min_bytes, room / 2));
    if (fitting < young) {
        young = fitting;
        reason = "more would leave no room to evacuate into";
    }
    return (struct eden_decision){(size_t)fmax(young - (double)supply.survivors, 1), reason};
}

size_t decide_expansion(const struct flags *flags, const struct pause_model *model,
                        size_t committed_regions, size_t uncommitted_regions) {
    double excess = model->cost.mean * (1 + (double)flags->GCTimeRatio);
    if (model->cost.samples < SAMPLES_BEFORE_EXPANDING || excess <= 1) return 0;
    size_t regions = (size_t)ceil((double)committed_regions * fmin(excess - 1, 2) / 4);
    return MIN(regions, uncommitted_regions);
}
