// g1.h: the garbage-first collector (Detlefs, Flood, Heller and Printezis, 2004).
//
// Every pause evacuates the young regions. A concurrent cycle marks the rest from a snapshot, frees
// the regions with nothing live, and builds remembered sets for those with little; mixed pauses
// then evacuate these, the most profitable first.
//
// The write barrier only dirties a card, and pauses sort the cards out: one that refers to a young
// region stays dirty, and one that refers to a tracked region joins that region's remembered set.
// So every reference from old memory into a tracked region is on a dirty card or in that set.
#pragma once

#include "heap/gc_log.h"
#include "heap/policy/initiation.h"
#include "heap/policy/pause_model.h"
#include "heap/space/regions.h"
#include "heap/trace/concurrent_mark.h"

enum g1_phase {
    G1_IDLE,
    G1_READING_SURVIVORS,
    G1_PREPARING, // the livemap is given marks for all memory that was not old at the snapshot
    G1_MARKING,
    G1_ESTIMATING, // of each region's live data, so that the remark need not count it
    G1_REBUILDING, // of remembered sets; dead objects become fillers
    G1_CLEARING,   // of the livemap
};

// What the log says of the regions before a pause.
struct g1_census {
    size_t counts[REGION_KIND_COUNT];
    size_t eden_target;
};

struct g1 {
    struct concurrent_marking concurrent;
    struct collector collector;
    struct heap *heap;

    pthread_mutex_t lock; // guards the taking of regions
    struct regions regions;
    struct region *eden; // being allocated in, or NULL; read without the lock
    struct region *destinations[DESTINATION_COUNT]; // being evacuated into; old's outlasts a pause
    size_t old_used_bytes, survivor_used_bytes;     // humongous objects count as old

    // The rest is written in pauses, or by the background thread.
    size_t eden_target, survivor_target; // in regions
    unsigned tenuring_threshold;
    size_t last_promoted_bytes;
    struct pause_model model;
    struct g1_census census;
    int64_t last_pause_end_ns;
    size_t old_bytes_after_pause;

    // Old regions worth evacuating, the most profitable last.
    VECTOR(struct region *) candidates;
    size_t least_per_mixed_pause;
    bool mixing; // false for the one pause that follows a cycle, whose Eden was not sized for it

    enum g1_phase phase;
    size_t cursor;         // the region that the phase has reached
    char *cursor_address;  // and the place in it, or NULL
    size_t prepared_bound; // regions.bound at the snapshot, and then at the cleanup
    unsigned cycle_id;
    struct concurrent_phase logged_cycle, logged_phase;
    struct cycle_history history;
};

static inline struct g1 *g1_of(const struct collector *collector) {
    return CONTAINER_OF(collector, struct g1, collector);
}

// g1.c. The caller holds the lock, or has the heap to itself.

// Commits a region if none is free. NULL if the heap is at its largest too.
struct region *g1_take_region(struct g1 *g1, enum region_kind kind);
void g1_commit(struct g1 *g1, size_t region_count);
// A humongous object's first region stands for all of them.
void g1_free_region(struct g1 *g1, struct region *region);
bool g1_holds_primitive_array(const struct g1 *g1, const struct region *region);
// At the end of a pause: counts what is in use, and sizes Eden for the next.
void g1_plan_next_pause(struct g1 *g1);
void g1_resize(struct g1 *g1, bool may_shrink);

// g1_evacuate.c

// Returns false if some objects had to stay where they were.
bool g1_evacuation_pause(struct g1 *g1, enum gc_cause cause, bool start_cycle);
void g1_drop_candidates(struct g1 *g1);

// g1_cycle.c

bool g1_cycle_is_due(const struct g1 *g1, size_t more_bytes);
// At the end of an evacuation.
void g1_cycle_snapshot(struct g1 *g1);
// Once that pause has been logged.
void g1_cycle_announce(struct g1 *g1);
// Before an evacuation.
void g1_cycle_finish_reading_survivors(struct g1 *g1);
// A region has been committed.
void g1_cycle_cover_region(struct g1 *g1, struct region *region);
// The part of a region in which the last marking's dead objects must not be read.
struct range g1_cycle_marked_only(const struct g1 *g1, const struct region *region);
void g1_cycle_abandon(struct g1 *g1);
bool g1_cycle_step(struct collector *collector);

// g1_log.c

struct heap_usage g1_usage(const struct collector *collector);
void g1_take_census(struct g1 *g1);
void g1_summarize(const struct collector *collector, struct text *out);
void g1_describe_change(const struct collector *collector, const struct heap_usage *before,
                        const struct heap_usage *after, struct text *out);
// The plain log's record, which begins with `heading`. `tenuring` may be NULL.
void g1_print_pause(struct g1 *g1, const struct gc_event *event, const char *heading,
                    const struct tenuring_report *tenuring);
// A line of the plain log about a concurrent phase; `ns` is negative at its start.
void g1_print_phase(struct g1 *g1, const char *name, int64_t ns);
