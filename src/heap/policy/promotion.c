#include "heap/policy/promotion.h"

#include "heap/object.h"

struct tenuring_decision decide_tenuring(const struct flags *flags, const size_t *age_bytes,
                                         size_t survivor_bytes) {
    size_t desired_bytes = survivor_bytes * flags->TargetSurvivorRatio / 100;
    unsigned age = 1;
    for (size_t total = 0; age <= HEADER_AGE_MASK; age++) {
        total += age_bytes[age];
        if (total > desired_bytes) break;
    }
    return (struct tenuring_decision){MIN(age, (unsigned)flags->MaxTenuringThreshold),
                                      desired_bytes};
}

// The weight and the padding are HotSpot's.
void promotion_record(struct average *promoted, size_t bytes) {
    average_add(promoted, (double)bytes, 0.1);
}

size_t promotion_expected_bytes(const struct average *promoted) {
    return (size_t)average_padded(promoted, 3);
}

struct guarantee_decision decide_guarantee(const struct flags *flags, size_t old_room_bytes,
                                           size_t young_used_bytes,
                                           const struct average *promoted) {
    if (old_room_bytes >= young_used_bytes)
        return (struct guarantee_decision){true, "old has room for all of young"};
    if (!flags->HandlePromotionFailure)
        return (struct guarantee_decision){false, "old has no room for all of young"};
    if (old_room_bytes >= promotion_expected_bytes(promoted))
        return (struct guarantee_decision){true, "old has room for the average promoted"};
    return (struct guarantee_decision){false, "old has no room for the average promoted"};
}
