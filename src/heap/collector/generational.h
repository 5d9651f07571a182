// generational.h: the heap of Serial, ParNew, Parallel and CMS: an old space, Eden and two
// survivor spaces, in that order of address.
//
//   | old ......... | Eden ........ | survivor 0 ... | survivor 1 ... |
//
// Each has room reserved for its largest size, so none ever moves, and an object is young if its
// address is at or above Eden's. The collectors differ in how many workers share each kind of
// pause, in how they size the young spaces, and in whether old is also swept concurrently.
#pragma once

#include "heap/gc_log.h"
#include "heap/policy/adaptive.h"
#include "heap/policy/promotion.h"

// What HotSpot calls a generation in each place where it shows one.
struct generation_names {
    const char *log, *summary, *bean;
    const char *pool, *survivor_pool;
};

struct generational {
    struct collector collector;
    struct heap *heap;
    const struct generation_names *young_names, *old_names;
    struct generation_sizes sizes;
    bool parallel_young, parallel_old;
    struct cms *cms; // or NULL

    struct space old, eden, survivors[2];
    pthread_mutex_t old_lock; // guards old's growth, and CMS's free lists and sweeping

    // Written in pauses.
    unsigned from; // the survivor space that is in use
    unsigned tenuring_threshold;
    unsigned shrink_percent;
    struct average promoted_bytes;
    size_t last_survived_bytes, last_promoted_bytes;
    bool young_is_stuck; // the last full collection could not empty it, so old takes allocations
    bool clear_soft_next;
    struct adaptive_history adaptive;
};

static inline struct generational *generational_of(const struct collector *collector) {
    return CONTAINER_OF(collector, struct generational, collector);
}

// What happened in one pause, for the plain log, which makes one record of it.
struct young_attempt {
    struct gc_event event;
    enum { YOUNG_NOT_TRIED, YOUNG_REFUSED, YOUNG_FAILED, YOUNG_DONE } outcome;
    size_t age_bytes[AGE_COUNT];
    struct tenuring_report tenuring;
};

size_t generational_old_used_bytes(const struct generational *self);
// The caller holds old_lock, or has stopped the world.
void generational_resize_old(struct generational *self, size_t bytes);

void generational_choose_names(struct generational *self);
struct heap_usage generational_usage(const struct collector *collector);
void generational_summarize(const struct collector *collector, struct text *out);
void generational_describe_change(const struct collector *collector,
                                  const struct heap_usage *before, const struct heap_usage *after,
                                  struct text *out);
// Either event may be NULL. `remark` follows the old generation's name.
void generational_print_pause(struct generational *self, const struct young_attempt *young,
                              const struct gc_event *full, const char *remark);
