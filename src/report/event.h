// event.h: what a GC log says of one collection or pause, whatever its format.
//
// A figure that the log does not give is NAN, so sums of unknowns stay unknown.
#pragma once

#include <math.h>

#include "base/base.h"

enum event_kind {
    EVENT_YOUNG,
    EVENT_MIXED,
    EVENT_FULL,
    EVENT_CYCLE_PAUSE, // a short pause within a concurrent cycle
    EVENT_STALL,       // one thread waited for memory
    EVENT_CYCLE,       // a whole concurrent cycle, which is no pause
    EVENT_KINDS,
};

enum area { AREA_HEAP, AREA_YOUNG, AREA_OLD, AREA_METASPACE, AREAS };

enum mishap { PROMOTION_FAILED, CONCURRENT_MODE_FAILED, MISHAPS };

// In bytes.
struct occupancy {
    double before, after, capacity;
};

enum { LONGEST_NAME = 63, OLDEST_AGE = 16 };

struct age_table {
    int threshold, max_threshold; // the latter is 0 if the log has no table
    double bytes[OLDEST_AGE + 1];
};

struct event {
    enum event_kind kind;
    double number;  // the N of GC(N)
    double seconds; // since the VM's start, or since 1970
    double pause_ms;
    char cause[LONGEST_NAME + 1];
    struct occupancy areas[AREAS];
    bool mishaps[MISHAPS];
    struct age_table ages;
};
