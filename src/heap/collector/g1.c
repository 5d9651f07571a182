// g1.c: allocation in regions, the order of collections, and the full collection.
#include "heap/collector/g1.h"

#include "heap/background.h"
#include "heap/explain.h"
#include "heap/trace/full.h"

// Regions

static void commit_region(struct g1 *g1, struct region *region) {
    region_set_kind(&g1->regions, region, REGION_FREE);
    if (g1->heap->flags->AlwaysPreTouch)
        os_pretouch(region->space.base, region_bytes(&g1->regions));
    g1_cycle_cover_region(g1, region);
}

void g1_commit(struct g1 *g1, size_t region_count) {
    for (struct region *region; region_count && (region = regions_lowest_uncommitted(&g1->regions));
         region_count--)
        commit_region(g1, region);
}

static void assign_region(struct g1 *g1, struct region *region, enum region_kind kind) {
    region_set_kind(&g1->regions, region, kind);
    if (region_is_old(region))
        cards_set(&g1->heap->cards, (struct range){region->space.base, region->space.end},
                  CARD_CLEAN);
}

struct region *g1_take_region(struct g1 *g1, enum region_kind kind) {
    struct regions *regions = &g1->regions;
    if (!regions->counts[REGION_FREE]) g1_commit(g1, 1);
    struct region *region =
        kind == REGION_OLD ? regions_lowest_free(regions, 0) : regions_highest_free(regions, 0);
    if (region) assign_region(g1, region, kind);
    return region;
}

void g1_free_region(struct g1 *g1, struct region *region) {
    struct regions *regions = &g1->regions;
    if (region == g1->destinations[TO_OLD]) g1->destinations[TO_OLD] = NULL;
    do region_set_kind(regions, region++, REGION_FREE);
    while (region < regions->all + regions->bound && region->kind == REGION_CONTINUATION);
}

bool g1_holds_primitive_array(const struct g1 *g1, const struct region *region) {
    return region->kind == REGION_HUMONGOUS &&
           shape_of(g1->heap->types.shapes, (struct object *)region->space.base)->kind ==
               SHAPE_PRIMITIVE_ARRAY;
}

// Sizes

static void count_used_bytes(struct g1 *g1) {
    size_t old_bytes = 0, survivor_bytes = 0;
    FOR_EACH_REGION (region, &g1->regions) {
        if (region_is_old(region)) old_bytes += space_used_bytes(&region->space);
        if (region->kind == REGION_SURVIVOR) survivor_bytes += space_used_bytes(&region->space);
    }
    STORE_RELAXED(&g1->old_used_bytes, old_bytes);
    STORE_RELAXED(&g1->survivor_used_bytes, survivor_bytes);
}

void g1_plan_next_pause(struct g1 *g1) {
    const struct flags *flags = g1->heap->flags;
    const struct regions *regions = &g1->regions;
    count_used_bytes(g1);
    g1->old_bytes_after_pause = g1->old_used_bytes;

    double old_ns = 0;
    size_t old_live_bytes = 0;
    for (size_t i = 0; g1->mixing && i < MIN(g1->least_per_mixed_pause, g1->candidates.count);
         i++) {
        const struct region *region = g1->candidates.items[g1->candidates.count - 1 - i];
        old_ns +=
            predict_old_region_ns(&g1->model, region->live_bytes, region->remembered.cards.count);
        old_live_bytes += region->live_bytes;
    }
    struct region_supply supply = {
        .committed = regions_committed(regions),
        .free = regions->counts[REGION_FREE] + regions->counts[REGION_UNCOMMITTED] +
                regions->counts[REGION_EDEN],
        .survivors = regions->counts[REGION_SURVIVOR],
        .last_eden = g1->eden_target,
        .reserved_for_old = align_up(old_live_bytes, region_bytes(regions)) >> regions->shift};
    struct eden_decision eden = decide_eden(flags, &g1->model, supply, old_ns);
    // Between evacuations, Eden is partly filled to a size that stands.
    if (regions->counts[REGION_EDEN]) eden.regions = MIN(eden.regions, g1->eden_target);
    if (g1->eden_target)
        explain_resize(g1->heap, "Eden", g1->eden_target << regions->shift,
                       eden.regions << regions->shift, eden.reason);
    STORE_RELAXED(&g1->eden_target, eden.regions);
    STORE_RELAXED(&g1->survivor_target,
                  (eden.regions + supply.survivors + flags->SurvivorRatio - 1) /
                      flags->SurvivorRatio);
}

void g1_resize(struct g1 *g1, bool may_shrink) {
    const struct flags *flags = g1->heap->flags;
    struct regions *regions = &g1->regions;
    size_t committed = regions_committed(regions);
    struct size_bounds bounds = {flags->MinHeapSize, flags->MinHeapSize, flags->MaxHeapSize};
    struct resize_decision decision =
        decide_resize(flags, bounds, region_bytes(regions),
                      (committed - regions->counts[REGION_FREE]) << regions->shift,
                      committed << regions->shift, may_shrink ? 100 : 0);
    size_t wanted = decision.committed_bytes >> regions->shift;

    if (wanted > committed) g1_commit(g1, wanted - committed);
    while (may_shrink && regions_committed(regions) > wanted && regions->counts[REGION_FREE])
        region_set_kind(regions, regions_highest_free(regions, 0), REGION_UNCOMMITTED);
    explain_resize(g1->heap, "The heap", committed << regions->shift,
                   regions_committed(regions) << regions->shift, decision.reason);
}

// Allocation

static bool is_humongous(const struct g1 *g1, size_t bytes) {
    return bytes > region_bytes(&g1->regions) / 2;
}

static struct allocation allocate_humongous(struct g1 *g1, size_t bytes) {
    struct regions *regions = &g1->regions;
    LOCK_SCOPE(&g1->lock);
    size_t count = align_up(bytes, region_bytes(regions)) >> regions->shift;
    struct region *first = regions_find_run(regions, count);
    if (!first) return (struct allocation){0};

    bool zeroed = true;
    for (size_t i = 0; i < count; i++) {
        struct region *region = first + i;
        if (region->kind == REGION_UNCOMMITTED) commit_region(g1, region);
        assign_region(g1, region, i ? REGION_CONTINUATION : REGION_HUMONGOUS);
        struct range part = space_claim(&region->space, 1, bytes - (i << regions->shift));
        zeroed &= space_is_untouched(&region->space, part);
    }
    first->fresh = true;
    cards_record_object(&g1->heap->cards, first->space.base, bytes);
    STORE_RELAXED(&g1->old_used_bytes, g1->old_used_bytes + bytes);
    return (struct allocation){{first->space.base, first->space.base + bytes}, zeroed, .old = true};
}

static void prefault(struct g1 *g1, struct region *region) {
    if (region) prefault_ask(&g1->heap->prefaults, &region->space, region_bytes(&g1->regions));
}

// With each Eden region, queues the page faults of the next regions that the coming pause is
// expected to copy into: the lowest free ones, and the highest that Eden will leave.
static void prefault_for_next_pause(struct g1 *g1) {
    const struct regions *regions = &g1->regions;
    size_t taken = regions->counts[REGION_EDEN] - 1;
    if (!g1->model.survival.samples || taken >= g1->eden_target) return;
    size_t young_bytes = (g1->eden_target << regions->shift) + g1->survivor_used_bytes;
    size_t copied_bytes = (size_t)(g1->model.survival.mean * (double)young_bytes);
    size_t survivor_bytes = MIN(copied_bytes, g1->survivor_target << regions->shift);
    if (taken << regions->shift < survivor_bytes)
        prefault(g1, regions_highest_free(regions, g1->eden_target - 1));
    if (taken << regions->shift < MAX(copied_bytes - survivor_bytes, g1->last_promoted_bytes))
        prefault(g1, regions_lowest_free(regions, taken));
}

static struct allocation allocate_eden(struct g1 *g1, size_t bytes, size_t desired_bytes,
                                       size_t region_limit) {
    for (;;) {
        struct region *eden = LOAD_ACQUIRE(&g1->eden);
        struct range range =
            eden ? space_claim(&eden->space, bytes, desired_bytes) : (struct range){0};
        if (range.start)
            return (struct allocation){range, space_is_untouched(&eden->space, range),
                                       .old = false};

        LOCK_SCOPE(&g1->lock);
        if (g1->eden != eden) continue;
        if (g1->regions.counts[REGION_EDEN] >= region_limit) return (struct allocation){0};
        eden = g1_take_region(g1, REGION_EDEN);
        if (!eden) return (struct allocation){0};
        STORE_RELEASE(&g1->eden, eden);
        prefault_for_next_pause(g1);
    }
}

static struct allocation allocate(struct collector *collector, size_t bytes, size_t desired_bytes) {
    struct g1 *g1 = g1_of(collector);
    if (!is_humongous(g1, bytes)) return allocate_eden(g1, bytes, desired_bytes, g1->eden_target);
    return g1_cycle_is_due(g1, bytes) ? (struct allocation){0} : allocate_humongous(g1, bytes);
}

static struct allocation allocate_anywhere(struct collector *collector, size_t bytes) {
    struct g1 *g1 = g1_of(collector);
    return is_humongous(g1, bytes) ? allocate_humongous(g1, bytes)
                                   : allocate_eden(g1, bytes, bytes, SIZE_MAX);
}

// Collection

static void compact_regions(struct g1 *g1, const struct gc_event *event) {
    struct heap *heap = g1->heap;
    struct regions *regions = &g1->regions;
    VECTOR(struct compacted_space) spaces = {0};
    FOR_EACH_REGION (region, regions) {
        if (region->kind == REGION_HUMONGOUS &&
            !livemap_is_marked(&heap->livemap, region->space.base))
            g1_free_region(g1, region);
        if (region->kind != REGION_UNCOMMITTED && region->kind != REGION_CONTINUATION)
            VECTOR_PUSH(&spaces,
                        (struct compacted_space){&region->space, region->kind == REGION_HUMONGOUS});
    }
    full_compact(heap, event, spaces.items, spaces.count);
    VECTOR_FREE(&spaces);

    g1->destinations[TO_OLD] = NULL;
    FOR_EACH_REGION (region, regions) {
        if (region->kind == REGION_UNCOMMITTED) continue;
        region->tracked = region->fresh = false;
        remembered_set_clear(&region->remembered);
        bool empty = space_is_empty(&region->space);
        assign_region(g1, region, empty ? REGION_FREE : MAX(region->kind, REGION_OLD));
        if (region->kind == REGION_OLD) g1->destinations[TO_OLD] = region;
    }
}

static void collect_full(struct g1 *g1, enum gc_cause cause, bool clear_all_soft) {
    struct heap *heap = g1->heap;
    const char *name =
        cause == GC_CAUSE_ALLOCATION_FAILURE ? "G1 Compaction Pause" : gc_cause_name(cause);
    struct gc_event event;
    event_begin(heap, &event, NEW_EVENT_ID, COLLECTION_FULL, cause, "Pause Full (%s)", name);
    g1_take_census(g1);
    g1_cycle_abandon(g1);
    g1_drop_candidates(g1);
    STORE_RELAXED(&g1->eden, NULL);
    full_mark(heap, &event, clear_all_soft);
    compact_regions(g1, &event);
    g1_resize(g1, true);
    g1_plan_next_pause(g1);
    event_end(heap, &event);
    g1->last_pause_end_ns = event.report.end_ns;
    AUTO_FREE char *heading = xformat("Full GC (%s) ", gc_cause_name(cause));
    g1_print_pause(g1, &event, heading, NULL);
}

static bool satisfy(struct g1 *g1, struct gc_request *request) {
    if (request->bytes) request->allocation = allocate_anywhere(&g1->collector, request->bytes);
    return !request->bytes || request->allocation.range.start;
}

static void collect(struct collector *collector, struct gc_request *request) {
    struct g1 *g1 = g1_of(collector);
    enum gc_cause cause = request->cause;
    if (request->whole_heap && concurrent_cycle_serves(g1->heap, cause)) {
        bool under_way = g1->phase != G1_IDLE;
        if (!under_way) g1_evacuation_pause(g1, cause, true);
        concurrent_cycle_answer(request, under_way);
        return;
    }
    if (request->whole_heap) return collect_full(g1, cause, cause == GC_CAUSE_METADATA_CLEAR_SOFT);

    bool humongous = is_humongous(g1, request->bytes);
    enum gc_cause young_cause = humongous ? GC_CAUSE_HUMONGOUS_ALLOCATION
                                : cause == GC_CAUSE_ALLOCATION_FAILURE ? GC_CAUSE_EVACUATION
                                                                       : cause;
    bool start_cycle =
        g1_cycle_is_due(g1, humongous ? request->bytes : 0) && background_start(g1->heap);
    bool moved_all = g1_evacuation_pause(g1, young_cause, start_cycle);
    // After a failure, a last free region given to Eden would only lead to another.
    size_t spare = g1->regions.counts[REGION_FREE] + g1->regions.counts[REGION_UNCOMMITTED];
    if ((moved_all || spare > 1) && satisfy(g1, request)) return;
    explain_full(g1->heap, STILL_NO_ROOM);
    collect_full(g1, cause, false);
    if (satisfy(g1, request)) return;
    explain_full(g1->heap, LAST_RESORT);
    collect_full(g1, cause, true);
    satisfy(g1, request);
}

// Verification

// A young collection can free a humongous array that holds no references.
static bool is_young(const struct collector *collector, const struct object *object) {
    const struct g1 *g1 = g1_of(collector);
    const struct region *region = region_at(&g1->regions, object);
    return region_is_young(region) || g1_holds_primitive_array(g1, region);
}

static const char *check_extent(const struct collector *collector, struct range extent) {
    const struct g1 *g1 = g1_of(collector);
    const struct region *region = region_at(&g1->regions, extent.start);
    if (region->kind <= REGION_FREE || region->kind == REGION_CONTINUATION ||
        !range_contains(space_used(&region->space), extent.start))
        return "is in memory that is not in use";
    if (region->kind != REGION_HUMONGOUS && extent.end > region->space.top)
        return "reaches beyond the top of its region";
    if (region_is_old(region) && !cards_know_object(&g1->heap->cards, extent))
        return "is not where the table of object starts says";
    if (range_contains(g1_cycle_marked_only(g1, region), extent.start) &&
        !livemap_is_marked(&g1->heap->livemap, extent.start))
        return "was not marked";
    return NULL;
}

static bool is_remembered(struct region *region, const void *slot) {
    for (uint32_t i = 0; i < region->remembered.cards.count; i++)
        if (region->remembered.cards.items[i] == (uintptr_t)slot >> CARD_SHIFT) return true;
    return false;
}

static const char *check_slot(const struct collector *collector, const void *slot,
                              const struct object *target) {
    const struct g1 *g1 = g1_of(collector);
    struct region *from = region_at(&g1->regions, slot), *to = region_at(&g1->regions, target);
    if (from == to || !region_is_old(from) || cards_is_dirty(&g1->heap->cards, slot)) return NULL;
    if (region_is_young(to)) return "is young, but the card that refers to it is clean";
    if (to->tracked && g1->phase != G1_REBUILDING && !is_remembered(to, slot))
        return "is in a region whose remembered set lacks this card";
    return NULL;
}

// Creation

static void destroy(struct collector *collector) {
    struct g1 *g1 = g1_of(collector);
    concurrent_mark_destroy(&g1->concurrent);
    VECTOR_FREE(&g1->candidates);
    regions_destroy(&g1->regions);
    free(g1);
}

// A small program lives in the first regions, which are old, and in the last that are committed.
static void advise_huge_pages(struct heap *heap) {
    char *initial_end = heap->base + heap->flags->InitialHeapSize;
    if (heap->flags->InitialHeapSize > 4 * MB)
        heap_advise_huge_pages(
            heap, (struct range){heap->base, initial_end - heap->flags->G1HeapRegionSize}, 2 * MB);
    heap_advise_huge_pages(heap, (struct range){initial_end, heap->end}, 0);
}

struct collector *g1_create(struct heap *heap, char **error) {
    struct flags *flags = heap->flags;
    unsigned shift = choose_region_size(flags);
    *error = heap_reserve(heap, flags->MaxHeapSize, flags->G1HeapRegionSize);
    if (*error) return NULL;
    advise_huge_pages(heap);

    struct g1 *g1 = aligned_alloc(_Alignof(struct g1), sizeof *g1);
    CHECK(g1, "out of native memory");
    *g1 = (struct g1){
        .collector = {.name = "G1",
                      .needs_satb = true,
                      .allocate = allocate,
                      .allocate_anywhere = allocate_anywhere,
                      .collect = collect,
                      .background_step = g1_cycle_step,
                      .is_young = is_young,
                      .usage = g1_usage,
                      .summarize = g1_summarize,
                      .describe_change = g1_describe_change,
                      .check_extent = check_extent,
                      .check_slot = check_slot,
                      .destroy = destroy},
        .heap = heap,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .tenuring_threshold = (unsigned)flags->MaxTenuringThreshold,
        .last_pause_end_ns = os_monotonic_ns(),
    };
    heap->statistics.young.name = "G1 Young Generation";
    heap->statistics.full.name = "G1 Old Generation";
    heap->statistics.tenuring_threshold = g1->tenuring_threshold;
    regions_init(&g1->regions, (struct range){heap->base, heap->end}, shift);
    g1_commit(g1, flags->InitialHeapSize >> shift);
    g1_plan_next_pause(g1);
    return &g1->collector;
}
