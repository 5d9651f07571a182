// g1_cycle.c: the concurrent cycle.
//
// It marks what was reachable at a snapshot; the mutators log what they overwrite. Everything newer
// counts as live, and is given marks beforehand, so the marker needs no test for it. That also
// makes it harmless for the marker to hold the address of a young object that has since moved.
//
// The background thread holds the lock while it looks at a region that a mutator might be taking.
#include "heap/background.h"
#include "heap/collector/g1.h"
#include "heap/explain.h"

#define REBUILD_STEP_BYTES (64 * KB)

static struct range whole(const struct g1 *g1, const struct region *region) {
    char *base = g1->regions.base + ((size_t)(region - g1->regions.all) << g1->regions.shift);
    return (struct range){base, base + region_bytes(&g1->regions)};
}

static bool is_marking(const struct g1 *g1) {
    return g1->phase > G1_IDLE && g1->phase < G1_REBUILDING;
}

static void begin_phase(struct g1 *g1, enum g1_phase phase, const char *name) {
    STORE_RELEASE(&g1->phase, phase);
    g1->cursor = 0;
    g1->cursor_address = NULL;
    if (name)
        g1->logged_phase = gc_log_phase_begin(g1->heap, LOG_TAGS_GC_MARKING, g1->cycle_id, name);
}

static int64_t end_phase(struct g1 *g1) {
    return gc_log_phase_end(g1->heap, &g1->logged_phase);
}

// The next region that the phase has to deal with, or NULL.
static struct region *next_region(struct g1 *g1) {
    return g1->cursor < g1->prepared_bound ? &g1->regions.all[g1->cursor++] : NULL;
}

// What the rest of G1 sees

static size_t initiating_bytes(const struct g1 *g1) {
    const struct regions *regions = &g1->regions;
    return g1_initiating_bytes(g1->heap->flags, &g1->history,
                               regions_committed(regions) << regions->shift,
                               g1->eden_target << regions->shift);
}

bool g1_cycle_is_due(const struct g1 *g1, size_t more_bytes) {
    if (LOAD_ACQUIRE(&g1->phase) != G1_IDLE || g1->candidates.count) return false;
    const struct regions *regions = &g1->regions;
    size_t old_regions = regions_counted(regions, REGION_OLD) +
                         regions_counted(regions, REGION_HUMONGOUS) +
                         regions_counted(regions, REGION_CONTINUATION);
    return (old_regions << regions->shift) + more_bytes > initiating_bytes(g1);
}

void g1_cycle_snapshot(struct g1 *g1) {
    struct heap *heap = g1->heap;
    EXPLAIN(heap, "A concurrent cycle starts with %zuK of old data; the threshold is %zuK.",
            g1->old_used_bytes / KB, initiating_bytes(g1) / KB);
    concurrent_mark_begin(&g1->concurrent, heap, UINTPTR_MAX);
    FOR_EACH_REGION (region, &g1->regions) {
        if (region_is_old(region)) region->marked_top = region->space.top;
        if (region->kind == REGION_SURVIVOR)
            VECTOR_PUSH(&g1->concurrent.survivors, space_used(&region->space));
    }
    g1->prepared_bound = g1->regions.bound;
    satb_set_active(heap, true);
    background_wake(heap);
}

void g1_cycle_announce(struct g1 *g1) {
    struct heap *heap = g1->heap;
    g1->cycle_id = heap->next_event_id++;
    g1->logged_cycle = gc_log_phase_begin(heap, LOG_TAGS_GC, g1->cycle_id, "Concurrent Mark Cycle");
    begin_phase(g1, G1_READING_SURVIVORS, "Concurrent Scan Root Regions");
    g1_print_phase(g1, "root-region-scan", -1);
}

void g1_cycle_finish_reading_survivors(struct g1 *g1) {
    while (concurrent_mark_read_survivors(&g1->concurrent)) {
    }
}

void g1_cycle_cover_region(struct g1 *g1, struct region *region) {
    if (g1->heap->satb.active) livemap_mark_range(&g1->heap->livemap, whole(g1, region));
}

struct range g1_cycle_marked_only(const struct g1 *g1, const struct region *region) {
    if (g1->phase != G1_REBUILDING || !region->marked_top) return (struct range){0};
    return (struct range){region->space.base, region->marked_top};
}

static void forget_snapshot(struct g1 *g1) {
    FOR_EACH_REGION (region, &g1->regions) region->marked_top = region->rebuilt_top = NULL;
    g1->prepared_bound = g1->regions.bound;
}

static void finish_cycle(struct g1 *g1) {
    cycle_record_length(&g1->history, gc_log_phase_end(g1->heap, &g1->logged_cycle));
    STORE_RELEASE(&g1->phase, G1_IDLE);
    background_finish_cycle(g1->heap);
}

void g1_cycle_abandon(struct g1 *g1) {
    if (g1->phase == G1_IDLE) return;
    struct heap *heap = g1->heap;
    LOG_INFO(heap->log, GC_MARKING, "GC(%u) Concurrent Mark Abort", g1->cycle_id);
    if (is_marking(g1)) concurrent_mark_abandon(&g1->concurrent);
    satb_set_active(heap, false);
    forget_snapshot(g1);
    livemap_clear(&heap->livemap, (struct range){heap->base, heap->base + (g1->regions.bound
                                                                           << g1->regions.shift)});
    finish_cycle(g1);
}

// Marking

static bool prepare_some(struct g1 *g1) {
    LOCK_SCOPE(&g1->lock);
    struct region *region = next_region(g1);
    if (!region) return false;
    struct range newer = whole(g1, region);
    if (region->marked_top) newer.start = region->marked_top;
    if (region->kind != REGION_UNCOMMITTED) livemap_mark_range(&g1->heap->livemap, newer);
    return true;
}

static bool estimate_some(struct g1 *g1) {
    LOCK_SCOPE(&g1->lock);
    struct region *region = next_region(g1);
    if (region && region->kind == REGION_OLD && region->marked_top)
        region->live_bytes = livemap_live_bytes(&g1->heap->livemap, space_used(&region->space));
    return region;
}

static bool is_sparse(const struct g1 *g1, const struct region *region) {
    return region->live_bytes * 100 <
           region_bytes(&g1->regions) * g1->heap->flags->G1MixedGCLiveThresholdPercent;
}

// From here on, pauses report references into the tracked regions, and the rebuilding finds those
// that were made before.
static void choose_tracked_regions(struct g1 *g1) {
    const struct livemap *map = &g1->heap->livemap;
    bool holds_references = false;
    FOR_EACH_REGION (region, &g1->regions) {
        if (region->kind == REGION_HUMONGOUS) {
            if (!livemap_is_marked(map, region->space.base)) {
                g1_free_region(g1, region);
                continue;
            }
            bool primitive = g1_holds_primitive_array(g1, region);
            holds_references = !primitive;
            if (primitive && region->marked_top) region->tracked = true;
        }
        if (region->kind == REGION_OLD && region->marked_top)
            region->tracked = region != g1->destinations[TO_OLD] && is_sparse(g1, region);
        if (region->kind == REGION_OLD || (region_is_old(region) && holds_references))
            region->rebuilt_top = region->space.top;
        region->live_bytes = 0;
    }
    g1->prepared_bound = g1->regions.bound;
}

static void remark(struct g1 *g1) {
    struct heap *heap = g1->heap;
    struct gc_event event;
    event_begin(heap, &event, g1->cycle_id, COLLECTION_CONCURRENT_PAUSE, GC_CAUSE_CONCURRENT_CYCLE,
                "Pause Remark");
    FOR_EACH_MUTATOR (mutator, heap) satb_flush(mutator);
    satb_take(&heap->satb, &g1->concurrent.worker);
    satb_set_active(heap, false);
    concurrent_mark_remark(&g1->concurrent);
    choose_tracked_regions(g1);
    g1_plan_next_pause(g1);
    begin_phase(g1, G1_REBUILDING, NULL);
    event_end(heap, &event);
    g1_print_pause(g1, &event, "GC remark", NULL);
    begin_phase(g1, G1_REBUILDING, "Concurrent Rebuild Remembered Sets");
}

// Rebuilding

struct rebuilder {
    const struct regions *regions;
    const struct region *from;
    struct ref_format format;
};

ALWAYS_INLINE void remember_slot(void *context, char *slot) {
    const struct rebuilder *rebuilder = context;
    struct object *target = ref_read(rebuilder->format, slot);
    if (!target) return;
    struct region *to = region_at(rebuilder->regions, target);
    if (to->tracked && to != rebuilder->from) remembered_set_add(&to->remembered, slot);
}

// Deals with the objects and gaps that overlap `part`. Returns where to go on from.
static char *rebuild_part(struct g1 *g1, struct region *region, struct range part) {
    struct heap *heap = g1->heap;
    const struct livemap *map = &heap->livemap;
    struct rebuilder rebuilder = {.regions = &g1->regions, .from = region, .format = heap->format};
    struct range marked_only = g1_cycle_marked_only(g1, region);
    bool starts_dead =
        range_contains(marked_only, part.start) && !livemap_is_marked(map, part.start);
    bool on_card = (uintptr_t)part.start % CARD_BYTES == 0;
    char *at = on_card && !starts_dead ? cards_first_object(&heap->cards, part.start) : part.start;
    while (at < part.end) {
        if (range_contains(marked_only, at) && !livemap_is_marked(map, at)) {
            struct range gap = {at, livemap_next_marked(map, at, marked_only.end)};
            space_fill(&heap->cards, gap);
            at = gap.end;
            if (at >= part.end) return at;
            continue;
        }
        struct object *object = (struct object *)at;
        const struct shape *shape = shape_of(heap->types.shapes, object);
        char *end = at + shape_bytes(shape, object);
        shape_visit_slots(heap->format, shape, object, &part, remember_slot, &rebuilder);
        region->live_bytes += (size_t)(MIN(end, part.end) - MAX(at, part.start));
        at = end;
    }
    return part.end;
}

static bool rebuild_some(struct g1 *g1) {
    if (g1->cursor == g1->prepared_bound) return false;
    struct region *region = &g1->regions.all[g1->cursor];
    char *start = g1->cursor_address ? g1->cursor_address : whole(g1, region).start, *top;
    {
        LOCK_SCOPE(&g1->lock);
        top = region->rebuilt_top;
    }
    if (!top || start >= top) {
        g1->cursor++;
        g1->cursor_address = NULL;
        return true;
    }
    char *end = (char *)align_down((uintptr_t)start + REBUILD_STEP_BYTES, CARD_BYTES);
    g1->cursor_address = rebuild_part(g1, region, (struct range){start, MIN(end, top)});
    return true;
}

// Cleanup

static double profit(const struct g1 *g1, const struct region *region) {
    return (double)(region_bytes(&g1->regions) - region->live_bytes) /
           predict_old_region_ns(&g1->model, region->live_bytes, region->remembered.cards.count);
}

static int compare_profits(const void *left, const void *right, void *g1) {
    double a = profit(g1, *(struct region *const *)left),
           b = profit(g1, *(struct region *const *)right);
    return (a > b) - (a < b);
}

// The least profitable regions are let off, as far as G1HeapWastePercent allows.
static void choose_candidates(struct g1 *g1) {
    const struct flags *flags = g1->heap->flags;
    struct regions *regions = &g1->regions;
    VECTOR(struct region *) sparse = {0};
    FOR_EACH_REGION (region, regions)
        if (region->kind == REGION_OLD && region->tracked) VECTOR_PUSH(&sparse, region);
    if (sparse.count)
        qsort_r(sparse.items, sparse.count, sizeof *sparse.items, compare_profits, g1);

    size_t allowed_bytes =
        (regions_committed(regions) << regions->shift) * flags->G1HeapWastePercent / 100;
    size_t wasted_bytes = 0;
    for (uint32_t i = 0; i < sparse.count; i++) {
        struct region *region = sparse.items[i];
        wasted_bytes += region_bytes(regions) - region->live_bytes;
        region->tracked = wasted_bytes > allowed_bytes;
        if (region->tracked)
            VECTOR_PUSH(&g1->candidates, region);
        else
            remembered_set_clear(&region->remembered);
    }
    EXPLAIN(g1->heap, "Of %u sparse old regions, %u are worth evacuating.", sparse.count,
            g1->candidates.count);
    VECTOR_FREE(&sparse);
    g1->least_per_mixed_pause =
        (g1->candidates.count + flags->G1MixedGCCountTarget - 1) / flags->G1MixedGCCountTarget;
}

static void cleanup(struct g1 *g1) {
    struct heap *heap = g1->heap;
    struct gc_event event;
    event_begin(heap, &event, g1->cycle_id, COLLECTION_CONCURRENT_PAUSE, GC_CAUSE_CONCURRENT_CYCLE,
                "Pause Cleanup");
    FOR_EACH_REGION (region, &g1->regions)
        if (region->kind == REGION_OLD && region->rebuilt_top == region->space.top &&
            !region->live_bytes)
            g1_free_region(g1, region);
    choose_candidates(g1);
    forget_snapshot(g1);
    g1_resize(g1, false);
    g1_plan_next_pause(g1);
    begin_phase(g1, G1_CLEARING, NULL);
    event_end(heap, &event);
    g1_print_pause(g1, &event, "GC cleanup", NULL);
    begin_phase(g1, G1_CLEARING, "Concurrent Cleanup for Next Mark");
}

static bool clear_some(struct g1 *g1) {
    struct region *region = next_region(g1);
    if (region) livemap_clear(&g1->heap->livemap, whole(g1, region));
    return region;
}

// A full collection may abandon the cycle while this thread waits to stop the world.
static void pause_for(struct g1 *g1, void (*action)(struct g1 *)) {
    struct mutator *self = &g1->heap->world.background;
    enum g1_phase phase = g1->phase;
    unsigned id = g1->cycle_id;
    pause_begin(self);
    if (g1->phase == phase && g1->cycle_id == id) action(g1);
    pause_end(self);
}

static bool mark_some(struct g1 *g1) {
    return concurrent_mark_drain(&g1->concurrent) ||
           satb_take(&g1->heap->satb, &g1->concurrent.worker);
}

bool g1_cycle_step(struct collector *collector) {
    struct g1 *g1 = g1_of(collector);
    switch (g1->phase) {
    case G1_IDLE: return false;
    case G1_READING_SURVIVORS:
        if (concurrent_mark_read_survivors(&g1->concurrent)) break;
        g1_print_phase(g1, "root-region-scan", end_phase(g1));
        begin_phase(g1, G1_PREPARING, "Concurrent Mark");
        g1_print_phase(g1, "mark", -1);
        break;
    case G1_PREPARING:
        if (!prepare_some(g1)) begin_phase(g1, G1_MARKING, NULL);
        break;
    case G1_MARKING:
        if (!mark_some(g1)) begin_phase(g1, G1_ESTIMATING, NULL);
        break;
    case G1_ESTIMATING:
        if (estimate_some(g1) || mark_some(g1)) break;
        g1_print_phase(g1, "mark", end_phase(g1));
        pause_for(g1, remark);
        break;
    case G1_REBUILDING:
        if (rebuild_some(g1)) break;
        end_phase(g1);
        pause_for(g1, cleanup);
        break;
    case G1_CLEARING:
        if (clear_some(g1)) break;
        end_phase(g1);
        finish_cycle(g1);
    }
    return true;
}
