// gc_log.h: the parts of HotSpot's two log formats that all collectors share: the unified one of
// JDK 17, and the plain one of JDK 8's -XX:+PrintGC.
#pragma once

#include "base/text.h"
#include "heap/pause.h"

// Unified

void gc_log_start_up(struct heap *heap);
void gc_log_event(struct heap *heap, const struct gc_event *event);
// Logs each line of `lines` after the event's number.
void gc_log_lines(struct heap *heap, enum log_level level, enum log_tags tags, unsigned id,
                  const struct text *lines);
// Logs the time since *start_ns, and sets that to now.
void gc_log_phase(struct heap *heap, unsigned id, const char *name, int64_t *start_ns);

// A concurrent phase logs its name when it begins, and its name and length when it ends.
struct concurrent_phase {
    enum log_tags tags;
    unsigned id;
    const char *name;
    int64_t start_ns;
};

struct concurrent_phase gc_log_phase_begin(struct heap *heap, enum log_tags tags, unsigned id,
                                           const char *name);
// Returns its length.
int64_t gc_log_phase_end(struct heap *heap, const struct concurrent_phase *phase);

struct tenuring_report {
    const size_t *age_bytes; // NULL if the collector does not decide by ages
    size_t desired_survivor_bytes;
    unsigned threshold;
};

void gc_log_tenuring(struct heap *heap, unsigned id, const struct tenuring_report *report);

// Plain. A record is built in a text, and printed whole.

static inline bool plain_log_enabled(const struct heap *heap) {
    return heap->flags->PrintGC || heap->flags->PrintGCDetails;
}

// Starts a record with the stamps that are asked for.
void plain_log_stamp(const struct heap *heap, struct text *out, int64_t at_ns);
// "81920K->2082K(92160K)"
void plain_log_change(struct text *out, size_t before, size_t after, size_t committed);
// ", 0.0036614 secs]"
void plain_log_seconds(struct text *out, int64_t ns);
// ", [Metaspace: 2727K->2727K(1056768K)]"
void plain_log_metaspace(struct text *out, const struct gc_event *event);
// Under -XX:+PrintTenuringDistribution, some whole lines after a line break.
void plain_log_tenuring(const struct heap *heap, struct text *out,
                        const struct tenuring_report *report);
// Ends the record, with its times under -XX:+PrintGCDetails, and prints it.
void plain_log_finish(struct heap *heap, struct text *record, struct cpu_times cpu,
                      int64_t real_ns);
