// regions.h: a heap cut into equal regions, and which of them are committed and free. The caller
// does the locking.
//
// Young regions are taken from the top and old ones from the bottom, which keeps long runs free for
// humongous objects and lets the card scanner rule out most old targets by their address.
#pragma once

#include "heap/barrier/remembered_set.h"
#include "heap/space/space.h"

enum region_kind {
    REGION_UNCOMMITTED,
    REGION_FREE,
    REGION_EDEN,
    REGION_SURVIVOR,
    REGION_OLD,
    REGION_HUMONGOUS, // the first of an object's regions
    REGION_CONTINUATION,
    REGION_KIND_COUNT,
};

struct region {
    struct space space;
    enum region_kind kind;

    // Whether `remembered` is being kept. Changes only in a pause.
    bool tracked;
    struct remembered_set remembered;

    bool fresh;     // humongous, and no pause has seen it yet
    bool unreached; // humongous, and the evacuation under way will free it unless it is reached
    uint64_t *left_behind; // in that evacuation: a bit for each word that starts an unmoved object

    // Of the marking cycle. Objects below marked_top are live only if they are marked; those below
    // rebuilt_top have yet to be searched for references to tracked regions.
    char *marked_top;
    char *rebuilt_top;
    size_t live_bytes;
};

struct regions {
    struct region *all; // in address order
    size_t count;
    size_t bound; // none from here up has ever been committed
    char *base;
    unsigned shift;
    size_t counts[REGION_KIND_COUNT]; // may be read without the lock
    uint64_t *free;                   // a bit for each region
};

// All are uncommitted at first.
void regions_init(struct regions *regions, struct range heap, unsigned shift);
void regions_destroy(struct regions *regions);

static inline size_t region_bytes(const struct regions *regions) {
    return (size_t)1 << regions->shift;
}

static inline struct region *region_at(const struct regions *regions, const void *address) {
    return &regions->all[(size_t)((const char *)address - regions->base) >> regions->shift];
}

static inline size_t regions_counted(const struct regions *regions, enum region_kind kind) {
    return LOAD_RELAXED(&regions->counts[kind]);
}

static inline size_t regions_committed(const struct regions *regions) {
    return regions->count - regions_counted(regions, REGION_UNCOMMITTED);
}

static inline bool region_is_young(const struct region *region) {
    return region->kind == REGION_EDEN || region->kind == REGION_SURVIVOR;
}

static inline bool region_is_old(const struct region *region) {
    return region->kind >= REGION_OLD;
}

#define FOR_EACH_REGION(region, regions)                                                       \
    for (struct region *region = (regions)->all; (region) < (regions)->all + (regions)->bound; \
         (region)++)

// Making a region free empties it, and uncommitting it returns its memory to the system.
void region_set_kind(struct regions *regions, struct region *region, enum region_kind kind);

// Each returns NULL if there is none.
struct region *regions_lowest_free(const struct regions *regions, size_t skipped);
struct region *regions_highest_free(const struct regions *regions, size_t skipped);
struct region *regions_lowest_uncommitted(const struct regions *regions);
// The first of `count` in a row that are free or, if need be, uncommitted.
struct region *regions_find_run(const struct regions *regions, size_t count);
