// summary.h: the figures of one run, gathered from any number of events in bounded memory.
#pragma once

#include "report/event.h"

// Pauses fall into buckets 0.1% wide, which is therefore the most that a percentile is out by.
struct pause_statistics {
    uint64_t count;
    double total_ms;
    struct pause_bucket *buckets;
};

// Some consecutive events, merged so that the chart keeps their extremes.
struct point {
    double position; // seconds since the start, or the event's ordinal in a log without times
    struct occupancy areas[AREAS];
    double longest_pause_ms[EVENT_CYCLE];
    double allocated_bytes, promoted_bytes;
};

enum { MOST_POINTS = 2048, MOST_CAUSES = 64 };

struct cause {
    char name[LONGEST_NAME + 1];
    uint64_t count;
};

// What is left by the collections that cover the old generation.
struct live_trend {
    uint64_t samples, rises;
    double first_bytes, last_bytes;
};

struct summary {
    uint64_t events;
    bool timed;
    double start_seconds, end_seconds; // the first is 0 unless the log starts late
    double allocated_bytes, promoted_bytes, old_freed_bytes;
    struct pause_statistics pauses[EVENT_CYCLE], all_pauses; // a stall is not among the latter
    struct cause causes[MOST_CAUSES];
    uint64_t mishaps[MISHAPS];
    struct live_trend live;
    struct age_table last_ages;
    struct point points[MOST_POINTS];
    size_t point_count;

    uint64_t events_per_point;
    double time_shift, last_heap_bytes;
    enum event_kind last_kind;
};

struct summary *summary_new(void);
void summary_free(struct summary *summary);
// `argument` is the summary.
void summary_add(const struct event *event, void *argument);

// NAN in a log without times.
double summary_seconds(const struct summary *summary);
uint64_t summary_cause_count(const struct summary *summary, const char *cause);
// The shortest pause that at least this share of them do not exceed.
double pause_percentile(const struct pause_statistics *pauses, double percent);
