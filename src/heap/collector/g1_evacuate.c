// g1_evacuate.c: a young or mixed pause: choosing the regions, evacuating them, and freeing them.
#include "base/bitmap.h"
#include "heap/collector/g1.h"
#include "heap/explain.h"
#include "heap/policy/promotion.h"
#include "heap/trace/evacuate.h"

// A humongous array with more references than this is unlikely to die soon.
enum { MOST_CARDS_FOR_EAGER_RECLAIM = 64 };

struct g1_evacuation {
    struct evacuation evacuation;
    struct g1 *g1;
    uint8_t *fates; // by region
    VECTOR(struct carded_range) carded;
    size_t young_bytes, remembered_cards;
    size_t survivor_regions;
};

static struct g1_evacuation *pause_of(struct evacuation *evacuation) {
    return CONTAINER_OF(evacuation, struct g1_evacuation, evacuation);
}

static uint8_t *fate_of(const struct g1_evacuation *pause, const struct region *region) {
    return &pause->fates[region - pause->g1->regions.all];
}

// What the evacuator asks for

static struct range claim(struct evacuation *evacuation, enum destination destination,
                          size_t least_bytes, size_t desired_bytes) {
    struct g1_evacuation *pause = pause_of(evacuation);
    struct g1 *g1 = pause->g1;
    bool survivor = destination == TO_SURVIVOR;
    LOCK_SCOPE(&g1->lock);
    for (;;) {
        struct region *region = g1->destinations[destination];
        struct range claimed =
            region ? space_claim(&region->space, least_bytes, desired_bytes) : (struct range){0};
        if (claimed.start || (survivor && pause->survivor_regions == g1->survivor_target))
            return claimed;
        region = g1_take_region(g1, survivor ? REGION_SURVIVOR : REGION_OLD);
        if (!region) return claimed;
        pause->survivor_regions += survivor;
        if (survivor) *fate_of(pause, region) = FATE_SURVIVOR;
        g1->destinations[destination] = region;
    }
}

static bool give_back(struct evacuation *evacuation, UNUSED enum destination destination,
                      struct range unused) {
    return space_give_back(&region_at(&pause_of(evacuation)->g1->regions, unused.start)->space,
                           unused);
}

static void watched_reached(struct evacuation *evacuation, const char *slot,
                            struct object *object) {
    struct g1_evacuation *pause = pause_of(evacuation);
    const struct regions *regions = &pause->g1->regions;
    struct region *region = region_at(regions, object);
    if (LOAD_RELAXED(&region->unreached)) STORE_RELAXED(&region->unreached, false);
    if (!slot) return;
    const struct region *from = region_at(regions, slot);
    if (from != region && *fate_of(pause, from) <= FATE_WATCHED)
        remembered_set_add(&region->remembered, slot);
}

static bool watched_is_dead(struct evacuation *evacuation, const struct object *object) {
    return region_at(&pause_of(evacuation)->g1->regions, object)->unreached;
}

static size_t region_words(const struct regions *regions) {
    return region_bytes(regions) / OBJECT_ALIGNMENT;
}

static void left_behind(struct evacuation *evacuation, struct object *object) {
    const struct regions *regions = &pause_of(evacuation)->g1->regions;
    struct region *region = region_at(regions, object);
    if (!region->left_behind)
        region->left_behind = xcalloc(bitmap_words(region_words(regions)), sizeof(uint64_t));
    bitmap_set(region->left_behind,
               (size_t)((char *)object - region->space.base) / OBJECT_ALIGNMENT);
}

// Before

// Puts the set's cards back on the card table, where the scanner will find them. One that is no
// longer in old memory does no harm there.
static void merge_remembered_set(struct g1_evacuation *pause, struct region *region) {
    const struct remembered_set *set = &region->remembered;
    for (uint32_t i = 0; i < set->cards.count; i++)
        cards_dirty(&pause->g1->heap->cards, (void *)(set->cards.items[i] << CARD_SHIFT));
    pause->remembered_cards += set->cards.count;
    remembered_set_clear(&region->remembered);
}

static void consider_eager_reclaim(struct g1_evacuation *pause, struct region *region) {
    // Every reference to a new object is still on a dirty card.
    if (region->fresh) region->tracked = g1_holds_primitive_array(pause->g1, region);
    region->fresh = false;
    // The cycle's marker may hold an object of its snapshot.
    if (!region->tracked || region->marked_top) return;
    remembered_set_squeeze(&region->remembered);
    if (region->remembered.cards.count > MOST_CARDS_FOR_EAGER_RECLAIM) {
        region->tracked = false;
        remembered_set_clear(&region->remembered);
        return;
    }
    merge_remembered_set(pause, region);
    region->unreached = true;
}

void g1_drop_candidates(struct g1 *g1) {
    while (g1->candidates.count) {
        struct region *region = VECTOR_POP(&g1->candidates);
        region->tracked = false;
        remembered_set_clear(&region->remembered);
    }
    g1->mixing = false;
}

// At least the share that ends the mixed pauses in time; then as the goal and the room allow.
static void choose_old_regions(struct g1_evacuation *pause) {
    struct g1 *g1 = pause->g1;
    const struct regions *regions = &g1->regions;
    double spare_ns = (double)g1->heap->flags->MaxGCPauseMillis * NS_PER_MS -
                      predict_young_ns(&g1->model, pause->young_bytes);
    size_t room_bytes = (regions->counts[REGION_FREE] + regions->counts[REGION_UNCOMMITTED])
                        << regions->shift;
    size_t copied_bytes = predict_young_copied_bytes(&g1->model, pause->young_bytes);
    size_t most = MAX(regions_committed(regions) / 10, g1->least_per_mixed_pause);
    for (size_t taken = 0; g1->candidates.count && taken < most; taken++) {
        struct region *region = g1->candidates.items[g1->candidates.count - 1];
        spare_ns -=
            predict_old_region_ns(&g1->model, region->live_bytes, region->remembered.cards.count);
        copied_bytes += region->live_bytes;
        if (taken && copied_bytes > room_bytes) return;
        if (taken >= g1->least_per_mixed_pause && spare_ns < 0) return;
        g1->candidates.count--;
        region->tracked = false;
        *fate_of(pause, region) = FATE_EVACUATE_OLD;
        merge_remembered_set(pause, region);
    }
}

static void decide_fates(struct g1_evacuation *pause, bool mixed) {
    struct g1 *g1 = pause->g1;
    FOR_EACH_REGION (region, &g1->regions) {
        if (region->kind == REGION_HUMONGOUS) consider_eager_reclaim(pause, region);
        if (region->tracked) *fate_of(pause, region) = FATE_WATCHED;
        if (!region_is_young(region)) continue;
        *fate_of(pause, region) = FATE_EVACUATE_YOUNG;
        pause->young_bytes += space_used_bytes(&region->space);
    }
    if (mixed) choose_old_regions(pause);

    struct range *targets = &pause->evacuation.card_scan.targets;
    bool in_primitive_array = false;
    const struct card_table *cards = &g1->heap->cards;
    summary_gather(g1->heap);
    FOR_EACH_REGION (region, &g1->regions) {
        enum fate fate = *fate_of(pause, region);
        if (fate != FATE_IGNORED) {
            if (!targets->start) targets->start = region->space.base;
            targets->end = region->space.limit;
        }
        if (region->kind != REGION_CONTINUATION)
            in_primitive_array = g1_holds_primitive_array(g1, region);
        if (region_is_old(region) && fate != FATE_EVACUATE_OLD && !in_primitive_array &&
            summary_notes(cards, cards->summary_base,
                          (struct range){region->space.base, region->space.limit}))
            VECTOR_PUSH(&pause->carded, (struct carded_range){space_used(&region->space),
                                                              g1_cycle_marked_only(g1, region)});
    }
    if (!targets->start) pause->carded.count = 0;
}

// After

// The region becomes old as it stands. Its cards are dirtied, so the next pause finds out where its
// objects refer.
static void keep_region(struct g1 *g1, struct region *region) {
    struct heap *heap = g1->heap;
    char *kept_end = region->space.base;
    BITMAP_FOR_EACH (word, region->left_behind, region_words(&g1->regions)) {
        char *object = region->space.base + word * OBJECT_ALIGNMENT;
        size_t bytes = object_bytes(heap, (struct object *)object);
        space_fill(&heap->cards, (struct range){kept_end, object});
        cards_record_object(&heap->cards, object, bytes);
        kept_end = object + bytes;
    }
    free(region->left_behind);
    region->left_behind = NULL;
    space_set_top(&region->space, kept_end);
    region_set_kind(&g1->regions, region, REGION_OLD);
    cards_set(&heap->cards, space_used(&region->space), CARD_DIRTY);
}

static void release_regions(struct g1_evacuation *pause) {
    struct g1 *g1 = pause->g1;
    FOR_EACH_REGION (region, &g1->regions) {
        if (region->left_behind)
            keep_region(g1, region);
        else if (*fate_of(pause, region) >= FATE_EVACUATE_YOUNG || region->unreached)
            g1_free_region(g1, region);
    }
    STORE_RELAXED(&g1->eden, NULL);
    g1->destinations[TO_SURVIVOR] = NULL;
}

static void learn(struct g1_evacuation *pause, const struct gc_event *event) {
    struct g1 *g1 = pause->g1;
    const struct evacuation *evacuation = &pause->evacuation;
    int64_t now_ns = os_monotonic_ns(), interval_ns = now_ns - g1->last_pause_end_ns;
    size_t copied_bytes = evacuation->survived_bytes + evacuation->promoted_bytes;
    pause_model_record(
        &g1->model,
        (struct pause_sample){
            .pause_ns = now_ns - event->report.start_ns,
            .interval_ns = interval_ns,
            .young_bytes = pause->young_bytes,
            .young_copied_bytes = evacuation->failed ? pause->young_bytes : copied_bytes,
            .old_copied_bytes = evacuation->old_copied_bytes,
            .remembered_cards = MIN(pause->remembered_cards, evacuation->scanned_cards),
            .dirtied_cards = evacuation->scanned_cards -
                             MIN(pause->remembered_cards, evacuation->scanned_cards)});
    size_t humongous_bytes = g1->old_used_bytes - g1->old_bytes_after_pause;
    g1->last_promoted_bytes = evacuation->promoted_bytes;
    cycle_record_growth(&g1->history, evacuation->promoted_bytes + humongous_bytes, interval_ns);
    g1->last_pause_end_ns = now_ns;
    size_t committed = regions_committed(&g1->regions);
    size_t more = decide_expansion(g1->heap->flags, &g1->model, committed,
                                   g1->regions.counts[REGION_UNCOMMITTED]);
    g1_commit(g1, more);
    explain_resize(g1->heap, "The heap", committed << g1->regions.shift,
                   (committed + more) << g1->regions.shift,
                   "collection takes more time than GCTimeRatio allows");
}

static struct tenuring_report choose_tenuring(struct g1 *g1, const struct evacuation *evacuation) {
    struct tenuring_decision decision = decide_tenuring(g1->heap->flags, evacuation->age_bytes,
                                                        g1->survivor_target << g1->regions.shift);
    g1->heap->statistics.tenuring_threshold = g1->tenuring_threshold = decision.threshold;
    return (struct tenuring_report){evacuation->age_bytes, decision.desired_survivor_bytes,
                                    decision.threshold};
}

static void evacuate_regions(struct g1_evacuation *pause, bool mixed) {
    struct g1 *g1 = pause->g1;
    const struct regions *regions = &g1->regions;
    struct evacuation *evacuation = &pause->evacuation;
    pause->fates = xcalloc(regions->count, sizeof *pause->fates);
    *evacuation = (struct evacuation){
        .fates = (uintptr_t)pause->fates - ((uintptr_t)regions->base >> regions->shift),
        .region_shift = regions->shift,
        .young_only = !mixed,
        .tenuring_threshold = g1->tenuring_threshold,
        .buffer_bytes = evacuation_buffer_bytes(g1->heap, g1->survivor_target << regions->shift),
        .claim = claim,
        .give_back = give_back,
        .watched_reached = watched_reached,
        .watched_is_dead = watched_is_dead,
        .left_behind = left_behind};
    decide_fates(pause, mixed);
    evacuation->carded = pause->carded.items;
    evacuation->carded_count = pause->carded.count;
    evacuate(evacuation, g1->heap);
    explain_evacuation(g1->heap, evacuation);
    release_regions(pause);
    VECTOR_FREE(&pause->carded);
    free(pause->fates);
}

bool g1_evacuation_pause(struct g1 *g1, enum gc_cause cause, bool start_cycle) {
    struct heap *heap = g1->heap;
    if (start_cycle) g1_drop_candidates(g1);
    bool mixed = g1->mixing;
    const char *kind = start_cycle            ? "Concurrent Start"
                       : mixed                ? "Mixed"
                       : g1->candidates.count ? "Prepare Mixed"
                                              : "Normal";
    struct gc_event event;
    event_begin(heap, &event, NEW_EVENT_ID, COLLECTION_YOUNG, cause, "Pause Young (%s) (%s)", kind,
                gc_cause_name(cause));
    g1_take_census(g1);
    g1_cycle_finish_reading_survivors(g1);

    struct g1_evacuation pause = {.g1 = g1};
    evacuate_regions(&pause, mixed);
    bool failed = pause.evacuation.failed;
    if (failed) LOG_INFO(heap->log, GC, "GC(%u) To-space exhausted", event.id);
    g1->mixing = g1->candidates.count > 0;
    learn(&pause, &event);
    g1_plan_next_pause(g1);
    struct tenuring_report tenuring = choose_tenuring(g1, &pause.evacuation);
    gc_log_tenuring(heap, event.id, &tenuring);
    if (start_cycle) g1_cycle_snapshot(g1);
    event_end(heap, &event);

    if (plain_log_enabled(heap)) {
        AUTO_FREE char *heading =
            xformat("GC pause (%s) (%s)%s%s", gc_cause_name(cause), mixed ? "mixed" : "young",
                    start_cycle ? " (initial-mark)" : "", failed ? " (to-space exhausted)" : "");
        g1_print_pause(g1, &event, heading, &tenuring);
    }
    if (start_cycle) g1_cycle_announce(g1);
    return !failed;
}
