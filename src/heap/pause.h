// pause.h: what surrounds every collection: stopping, checking, counting and logging.
//
// A pause holds one or more events, such as a young collection and the full one that follows its
// failure. Together they account for all the time from the request to stop.
#pragma once

#include "heap/safepoint.h"

// Stops the world and hands the request to the collector. See world_stop_for_moving.
enum stop_outcome pause_collect(struct mutator *self, struct gc_request *request,
                                const uint64_t *collections);

// For the background thread's pauses, which move nothing.
void pause_begin(struct mutator *self);
void pause_end(struct mutator *self);

struct gc_event {
    struct collection_report report;
    unsigned id;
    char title[96]; // as in the unified log; the collector may amend it before the end
    struct metaspace_usage metaspace_before, metaspace_after;
    struct cpu_times cpu; // at the start, then the difference
};

// The title is as "Pause Young (Allocation Failure)". `id` is NEW_EVENT_ID, or a cycle's.
#define NEW_EVENT_ID UINT32_MAX
void event_begin(struct heap *heap, struct gc_event *event, unsigned id, enum collection_kind kind,
                 enum gc_cause cause, const char *title_format, ...) PRINTF_LIKE(6, 7);
void event_end(struct heap *heap, struct gc_event *event);

static inline struct cpu_times cpu_times_between(struct cpu_times start, struct cpu_times end) {
    return (struct cpu_times){end.user_ns - start.user_ns, end.system_ns - start.system_ns};
}

static inline int64_t event_ns(const struct gc_event *event) {
    return event->report.end_ns - event->report.start_ns;
}
