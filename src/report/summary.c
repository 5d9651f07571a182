#include "report/summary.h"

#include <stdlib.h>
#include <string.h>

// A bucket is the top bits of a float: its exponent, and ten bits of its fraction.
enum { BUCKET_SHIFT = 13, BUCKETS = 1 << (31 - BUCKET_SHIFT) };

struct pause_bucket {
    uint64_t count;
    double longest_ms;
};

struct summary *summary_new(void) {
    struct summary *summary = xcalloc(1, sizeof *summary);
    summary->events_per_point = 1;
    summary->allocated_bytes = summary->promoted_bytes = summary->last_heap_bytes = NAN;
    return summary;
}

void summary_free(struct summary *summary) {
    for (size_t kind = 0; kind < COUNT_OF(summary->pauses); kind++)
        free(summary->pauses[kind].buckets);
    free(summary->all_pauses.buckets);
    free(summary);
}

static void add_pause(struct pause_statistics *pauses, double ms) {
    if (!pauses->count++) pauses->buckets = xcalloc(BUCKETS, sizeof *pauses->buckets);
    pauses->total_ms += ms;
    union {
        float value;
        uint32_t bits;
    } key = {(float)ms};
    struct pause_bucket *bucket = &pauses->buckets[key.bits >> BUCKET_SHIFT];
    *bucket = (struct pause_bucket){bucket->count + 1, MAX(bucket->longest_ms, ms)};
}

double pause_percentile(const struct pause_statistics *pauses, double percent) {
    uint64_t rank = (uint64_t)ceil((double)pauses->count * percent / 100), seen = 0;
    for (size_t i = 0; pauses->count && i < BUCKETS; i++)
        if ((seen += pauses->buckets[i].count) >= rank) return pauses->buckets[i].longest_ms;
    return NAN;
}

// Returns the cause's entry, the first free one, or MOST_CAUSES.
static size_t find_cause(const struct summary *summary, const char *name) {
    size_t i = 0;
    while (i < MOST_CAUSES && summary->causes[i].count &&
           strcmp(summary->causes[i].name, name) != 0)
        i++;
    return i;
}

uint64_t summary_cause_count(const struct summary *summary, const char *cause) {
    size_t i = find_cause(summary, cause);
    return i < MOST_CAUSES ? summary->causes[i].count : 0;
}

static void add_cause(struct summary *summary, const struct event *event) {
    size_t i = find_cause(summary, event->cause);
    if (*event->cause && i < MOST_CAUSES && !summary->causes[i].count++)
        memcpy(summary->causes[i].name, event->cause, sizeof event->cause);
}

double summary_seconds(const struct summary *summary) {
    return summary->timed ? summary->end_seconds - summary->start_seconds : NAN;
}

// A log that starts with the VM's first collection and counts uptime is measured from 0. Where
// time runs backward, as when runs follow each other in one file, it carries on from where it was.
static double advance_clock(struct summary *summary, const struct event *event) {
    const double longest_uptime_seconds = 1e9;
    if (!summary->events) {
        summary->timed = !isnan(event->seconds);
        if (event->seconds > longest_uptime_seconds) summary->time_shift = -event->seconds;
        if (summary->timed && event->number != 0)
            summary->start_seconds = event->seconds + summary->time_shift;
    }
    if (!summary->timed) return (double)summary->events;
    double seconds = event->seconds + summary->time_shift;
    if (seconds < summary->end_seconds) summary->time_shift += summary->end_seconds - seconds;
    return summary->end_seconds = fmax(seconds, summary->end_seconds);
}

// Unknown only if both are.
static double add_known(double a, double b) {
    return isnan(a) ? b : isnan(b) ? a : a + b;
}

static void merge(struct point *into, const struct point *later) {
    into->position = later->position;
    for (enum area area = 0; area < AREAS; area++) {
        struct occupancy a = into->areas[area], b = later->areas[area];
        into->areas[area] = (struct occupancy){fmax(a.before, b.before), fmin(a.after, b.after),
                                               fmax(a.capacity, b.capacity)};
    }
    for (size_t kind = 0; kind < COUNT_OF(into->longest_pause_ms); kind++)
        into->longest_pause_ms[kind] =
            fmax(into->longest_pause_ms[kind], later->longest_pause_ms[kind]);
    into->allocated_bytes = add_known(into->allocated_bytes, later->allocated_bytes);
    into->promoted_bytes = add_known(into->promoted_bytes, later->promoted_bytes);
}

static void add_point(struct summary *summary, const struct point *point) {
    if (summary->events % summary->events_per_point)
        return merge(&summary->points[summary->point_count - 1], point);
    if (summary->point_count == MOST_POINTS) {
        for (size_t i = 0; i < MOST_POINTS / 2; i++) {
            summary->points[i] = summary->points[2 * i];
            merge(&summary->points[i], &summary->points[2 * i + 1]);
        }
        summary->point_count /= 2;
        summary->events_per_point *= 2;
    }
    summary->points[summary->point_count++] = *point;
}

static double at_least_zero(double bytes) {
    return bytes < 0 ? 0 : bytes;
}

static void sample_live(struct live_trend *live, double bytes) {
    if (!live->samples++) live->first_bytes = live->last_bytes = bytes;
    live->rises += bytes > live->last_bytes;
    live->last_bytes = bytes;
}

static void follow_memory(struct summary *summary, const struct event *event, struct point *point) {
    struct occupancy heap = event->areas[AREA_HEAP], old = event->areas[AREA_OLD];
    if (event->number == 0 && isnan(summary->last_heap_bytes)) summary->last_heap_bytes = 0;
    point->allocated_bytes = at_least_zero(heap.before - summary->last_heap_bytes);
    point->promoted_bytes =
        event->kind == EVENT_YOUNG ? at_least_zero(old.after - old.before) : NAN;
    summary->allocated_bytes = add_known(summary->allocated_bytes, point->allocated_bytes);
    summary->promoted_bytes = add_known(summary->promoted_bytes, point->promoted_bytes);
    summary->old_freed_bytes += fmax(old.before - old.after, 0);
    if (isnan(heap.after)) return;
    bool mixed_series_ended = summary->last_kind == EVENT_MIXED && event->kind == EVENT_YOUNG;
    if (mixed_series_ended) sample_live(&summary->live, summary->last_heap_bytes);
    if (event->kind == EVENT_FULL || event->kind == EVENT_CYCLE)
        sample_live(&summary->live, heap.after);
    summary->last_heap_bytes = heap.after;
    summary->last_kind = event->kind;
}

void summary_add(const struct event *event, void *argument) {
    struct summary *summary = argument;
    struct point point = {.position = advance_clock(summary, event)};
    memcpy(point.areas, event->areas, sizeof point.areas);
    for (size_t kind = 0; kind < COUNT_OF(point.longest_pause_ms); kind++)
        point.longest_pause_ms[kind] = kind == event->kind ? event->pause_ms : NAN;
    if (event->kind != EVENT_CYCLE) add_pause(&summary->pauses[event->kind], event->pause_ms);
    if (event->kind < EVENT_STALL) add_pause(&summary->all_pauses, event->pause_ms);
    add_cause(summary, event);
    for (enum mishap mishap = 0; mishap < MISHAPS; mishap++)
        summary->mishaps[mishap] += event->mishaps[mishap];
    if (event->ages.max_threshold) summary->last_ages = event->ages;
    follow_memory(summary, event, &point);
    add_point(summary, &point);
    summary->events++;
}
