// generational.c: allocation in the generations, and the order in which they are collected: young,
// then everything, then everything with soft references cleared.
#include "heap/collector/generational.h"

#include "heap/collector/cms.h"
#include "heap/explain.h"
#include "heap/trace/evacuate.h"
#include "heap/trace/full.h"

// Each time this much of Eden is used, more of the next pause's page faults are queued.
#define PREFAULT_INTERVAL_BYTES (512 * KB)

static size_t young_used_bytes(const struct generational *self) {
    return space_used_bytes(&self->eden) + space_used_bytes(&self->survivors[0]) +
           space_used_bytes(&self->survivors[1]);
}

size_t generational_old_used_bytes(const struct generational *self) {
    size_t below_top = space_used_bytes(&self->old);
    return below_top - (self->cms ? MIN(cms_free_bytes(self->cms), below_top) : 0);
}

static size_t old_room_bytes(const struct generational *self) {
    return space_reserved_bytes(&self->old) - generational_old_used_bytes(self);
}

// Sizes

static void resize_space(struct generational *self, struct space *space, size_t bytes) {
    struct range added = {space->end, space->base + bytes};
    if (added.end > added.start) {
        if (space == &self->old) cards_set(&self->heap->cards, added, CARD_CLEAN);
        if (self->heap->flags->AlwaysPreTouch) os_pretouch(added.start, range_bytes(added));
    }
    space_resize(space, bytes);
}

void generational_resize_old(struct generational *self, size_t bytes) {
    resize_space(self, &self->old, bytes);
}

static void resize_young(struct generational *self, size_t eden_bytes, size_t survivor_bytes) {
    resize_space(self, &self->eden, MIN(eden_bytes, space_reserved_bytes(&self->eden)));
    resize_space(self, &self->survivors[0], survivor_bytes);
    resize_space(self, &self->survivors[1], survivor_bytes);
}

static void divide_young(struct generational *self, size_t young_bytes) {
    size_t survivor_bytes = survivor_bytes_for(&self->sizes, young_bytes);
    resize_young(self, young_bytes - 2 * survivor_bytes, survivor_bytes);
}

static bool is_adaptive(const struct flags *flags) {
    return flags->UseParallelGC && flags->UseAdaptiveSizePolicy;
}

static void resize_after_full(struct generational *self) {
    const struct flags *flags = self->heap->flags;
    struct resize_decision decision =
        decide_resize(flags, self->sizes.old, self->sizes.alignment, space_used_bytes(&self->old),
                      space_committed_bytes(&self->old), self->shrink_percent);
    if (is_adaptive(flags)) {
        size_t bytes = adaptive_old_bytes(flags, &self->adaptive, space_used_bytes(&self->old),
                                          space_committed_bytes(&self->old));
        bytes = MIN(align_up(bytes, self->sizes.alignment), self->sizes.old.max_bytes);
        if (bytes > decision.committed_bytes)
            decision = (struct resize_decision){
                bytes, 0, "full collections take more time than GCTimeRatio allows"};
    }
    explain_resize(self->heap, "Old", space_committed_bytes(&self->old), decision.committed_bytes,
                   decision.reason);
    self->shrink_percent = decision.next_shrink_percent;
    resize_space(self, &self->old, decision.committed_bytes);
    if (is_adaptive(flags) || young_used_bytes(self)) return;
    size_t eden_bytes = space_committed_bytes(&self->eden);
    divide_young(self, young_bytes_for(flags, &self->sizes, decision.committed_bytes));
    explain_resize(self->heap, "Eden", eden_bytes, space_committed_bytes(&self->eden),
                   "young follows old by NewRatio");
}

// Allocation

static struct range claim_old(struct generational *self, size_t least_bytes, size_t desired_bytes,
                              bool may_grow) {
    struct space *old = &self->old;
    struct range claimed = {0};
    if (self->cms) claimed = cms_claim(self->cms, least_bytes, desired_bytes);
    if (!claimed.start) claimed = space_claim(old, least_bytes, desired_bytes);
    if (claimed.start || !may_grow) return claimed;
    LOCK_SCOPE(&self->old_lock);
    while (!(claimed = space_claim(old, least_bytes, desired_bytes)).start) {
        if (least_bytes > space_reserved_bytes(old) - space_used_bytes(old)) break;
        size_t wanted = align_up(space_used_bytes(old) + desired_bytes, MB);
        resize_space(self, old,
                     clamp_size(wanted, space_committed_bytes(old), space_reserved_bytes(old)));
    }
    return claimed;
}

static struct allocation allocate_old(struct generational *self, size_t bytes, bool may_grow) {
    struct range range = claim_old(self, bytes, bytes, may_grow);
    if (range.start) cards_record_object(&self->heap->cards, range.start, bytes);
    bool zeroed = !self->cms && space_is_untouched(&self->old, range);
    return (struct allocation){range, zeroed, .old = true};
}

// Expects the next pause to copy what the last did, in proportion to how far Eden has filled.
static void prefault_for_next_pause(struct generational *self) {
    double filled =
        (double)space_used_bytes(&self->eden) / (double)space_committed_bytes(&self->eden);
    prefault_ask(&self->heap->prefaults, &self->survivors[!self->from],
                 (size_t)(filled * (double)self->last_survived_bytes));
    prefault_ask(&self->heap->prefaults, &self->old,
                 (size_t)(filled * (double)self->last_promoted_bytes));
}

static struct allocation allocate_eden(struct generational *self, size_t least_bytes,
                                       size_t desired_bytes) {
    struct range range = space_claim(&self->eden, least_bytes, desired_bytes);
    if ((uintptr_t)range.start / PREFAULT_INTERVAL_BYTES !=
        (uintptr_t)range.end / PREFAULT_INTERVAL_BYTES)
        prefault_for_next_pause(self);
    return (struct allocation){range, space_is_untouched(&self->eden, range), .old = false};
}

static bool belongs_in_eden(const struct generational *self, size_t bytes) {
    const struct flags *flags = self->heap->flags;
    bool pretenured = !flags->UseParallelGC && flags->PretenureSizeThreshold &&
                      bytes >= flags->PretenureSizeThreshold;
    return !pretenured && bytes <= space_committed_bytes(&self->eden);
}

static struct allocation allocate(struct collector *collector, size_t bytes, size_t desired_bytes) {
    struct generational *self = generational_of(collector);
    if (!belongs_in_eden(self, bytes)) {
        if (self->cms && cms_reason_to_start(self->cms, false)) return (struct allocation){0};
        // CMS would rather grow, and then run a cycle, than compact.
        return allocate_old(self, bytes, self->cms);
    }
    struct allocation allocation = allocate_eden(self, bytes, desired_bytes);
    if (allocation.range.start || !self->young_is_stuck) return allocation;
    return allocate_old(self, bytes, true);
}

static struct allocation allocate_anywhere(struct collector *collector, size_t bytes) {
    struct generational *self = generational_of(collector);
    struct allocation allocation = allocate(collector, bytes, bytes);
    if (!allocation.range.start) allocation = allocate_old(self, bytes, true);
    return allocation.range.start ? allocation : allocate_eden(self, bytes, bytes);
}

// Young collections

struct young_evacuation {
    struct evacuation evacuation;
    struct generational *self;
};

static struct generational *evacuator_of(struct evacuation *evacuation) {
    return CONTAINER_OF(evacuation, struct young_evacuation, evacuation)->self;
}

static struct range claim_buffer(struct evacuation *evacuation, enum destination destination,
                                 size_t least_bytes, size_t desired_bytes) {
    struct generational *self = evacuator_of(evacuation);
    if (destination == TO_OLD) return claim_old(self, least_bytes, desired_bytes, true);
    return space_claim(&self->survivors[!self->from], least_bytes, desired_bytes);
}

static bool give_back_buffer(struct evacuation *evacuation, enum destination destination,
                             struct range unused) {
    struct generational *self = evacuator_of(evacuation);
    if (destination == TO_SURVIVOR) return space_give_back(&self->survivors[!self->from], unused);
    return space_give_back(&self->old, unused) || (self->cms && cms_give_back(self->cms, unused));
}

static void record_pause(struct generational *self, const struct gc_event *event) {
    const struct heap_statistics *statistics = &self->heap->statistics;
    bool full = event->report.kind == COLLECTION_FULL;
    int64_t now_ns = os_monotonic_ns();
    int64_t since_young_ns = now_ns - (int64_t)statistics->young.last_end_ns;
    int64_t since_full_ns = now_ns - (int64_t)statistics->full.last_end_ns;
    adaptive_record_pause(&self->adaptive,
                          (struct adaptive_pause){full, now_ns - event->report.start_ns,
                                                  full ? since_full_ns : since_young_ns,
                                                  MIN(since_young_ns, since_full_ns)});
}

static void adapt_young(struct generational *self, bool overflowed) {
    struct young_shape now = {space_committed_bytes(&self->eden),
                              space_committed_bytes(&self->survivors[0]), self->tenuring_threshold};
    struct adaptive_decision decision =
        decide_young_shape(self->heap->flags, &self->sizes, &self->adaptive, now,
                           space_used_bytes(&self->survivors[self->from]), overflowed);
    explain_resize(self->heap, "Eden", now.eden_bytes, decision.shape.eden_bytes, decision.reason);
    explain_resize(self->heap, "Each survivor space", now.survivor_bytes,
                   decision.shape.survivor_bytes, "it follows the padded average of what survives");
    resize_young(self, decision.shape.eden_bytes, decision.shape.survivor_bytes);
    self->tenuring_threshold = decision.shape.tenuring_threshold;
}

static void prepare_next_young(struct generational *self, const struct evacuation *evacuation,
                               struct young_attempt *attempt) {
    const struct flags *flags = self->heap->flags;
    struct tenuring_report *report = &attempt->tenuring;
    if (is_adaptive(flags)) {
        record_pause(self, &attempt->event);
        adaptive_record_survivors(&self->adaptive,
                                  evacuation->survived_bytes + evacuation->overflow_bytes);
        adapt_young(self, evacuation->overflow_bytes > 0);
    }
    report->desired_survivor_bytes = space_committed_bytes(&self->survivors[0]);
    if (!flags->UseParallelGC) {
        for (int age = 0; age < AGE_COUNT; age++)
            attempt->age_bytes[age] = evacuation->age_bytes[age];
        struct tenuring_decision decision =
            decide_tenuring(flags, attempt->age_bytes, report->desired_survivor_bytes);
        self->tenuring_threshold = decision.threshold;
        report->desired_survivor_bytes = decision.desired_survivor_bytes;
        report->age_bytes = attempt->age_bytes;
    }
    report->threshold = self->heap->statistics.tenuring_threshold = self->tenuring_threshold;
    gc_log_tenuring(self->heap, attempt->event.id, report);
}

static void evacuate_young(struct generational *self, struct young_attempt *attempt) {
    struct heap *heap = self->heap;
    struct space *from = &self->survivors[self->from];
    struct carded_range carded = {.memory = space_used(&self->old)};
    struct young_evacuation young = {
        .evacuation = {.young_base = (uintptr_t)self->eden.base,
                       .young_only = true,
                       .tenuring_threshold = self->tenuring_threshold,
                       .buffer_bytes = evacuation_buffer_bytes(heap, space_committed_bytes(from)),
                       .card_scan = {.targets = {self->eden.base, heap->end}},
                       .carded = &carded,
                       .carded_count = 1,
                       .claim = claim_buffer,
                       .give_back = give_back_buffer},
        .self = self};
    struct evacuation *evacuation = &young.evacuation;
    if (self->cms) cms_prepare_evacuation(self->cms, evacuation, &carded);
    evacuate(evacuation, heap);

    explain_evacuation(heap, evacuation);
    promotion_record(&self->promoted_bytes, evacuation->promoted_bytes);
    self->last_survived_bytes = evacuation->survived_bytes;
    self->last_promoted_bytes = evacuation->promoted_bytes;
    attempt->outcome = evacuation->failed ? YOUNG_FAILED : YOUNG_DONE;
    if (evacuation->failed) {
        LOG_INFO(heap->log, GC_PROMOTION, "Promotion failed");
        return;
    }
    space_set_top(&self->eden, self->eden.base);
    space_set_top(from, from->base);
    STORE_RELAXED(&self->from, !self->from);
    self->young_is_stuck = false;
    prepare_next_young(self, evacuation, attempt);
}

static bool minor_is_safe(struct generational *self) {
    struct guarantee_decision decision =
        space_is_empty(&self->survivors[!self->from])
            ? decide_guarantee(self->heap->flags, old_room_bytes(self), young_used_bytes(self),
                               &self->promoted_bytes)
            : (struct guarantee_decision){false, "neither survivor space is empty"};
    EXPLAIN(self->heap,
            "The promotion guarantee %s a minor collection: %s (room %zuK, young %zuK, padded "
            "average %zuK).",
            decision.minor_is_safe ? "allows" : "refuses", decision.reason,
            old_room_bytes(self) / KB, young_used_bytes(self) / KB,
            promotion_expected_bytes(&self->promoted_bytes) / KB);
    return decision.minor_is_safe;
}

// Parallel shows no trace of a young collection that is refused; the others log an empty one.
static void try_young(struct generational *self, enum gc_cause cause,
                      struct young_attempt *attempt) {
    struct heap *heap = self->heap;
    bool safe = minor_is_safe(self);
    if (!safe && heap->flags->UseParallelGC) return;
    event_begin(heap, &attempt->event, NEW_EVENT_ID, COLLECTION_YOUNG, cause, "Pause Young (%s)",
                gc_cause_name(cause));
    if (!self->parallel_young) heap->gang.active = 1;
    attempt->outcome = YOUNG_REFUSED;
    if (safe) evacuate_young(self, attempt);
    event_end(heap, &attempt->event);
}

// Full collections

// What a young collection would have promoted at least, given a finished marking.
static size_t young_overflow_bytes(const struct generational *self) {
    const struct livemap *map = &self->heap->livemap;
    size_t live_bytes = livemap_live_bytes(map, space_used(&self->eden)) +
                        livemap_live_bytes(map, space_used(&self->survivors[self->from]));
    return live_bytes - MIN(live_bytes, space_committed_bytes(&self->survivors[0]));
}

static void compact_generations(struct generational *self, const struct gc_event *event) {
    struct heap *heap = self->heap;
    struct space *young[] = {&self->eden, &self->survivors[0], &self->survivors[1]};
    // Old may grow to take the survivors, but the young spaces may not.
    struct space bounded[COUNT_OF(young)];
    struct compacted_space spaces[1 + COUNT_OF(young)] = {{.space = &self->old}};
    for (size_t i = 0; i < COUNT_OF(young); i++) {
        bounded[i] = *young[i];
        bounded[i].limit = bounded[i].end;
        spaces[1 + i].space = &bounded[i];
    }
    struct range old_before = space_used(&self->old);
    full_compact(heap, event, spaces, COUNT_OF(spaces));
    for (size_t i = 0; i < COUNT_OF(young); i++) space_set_top(young[i], bounded[i].top);

    size_t needed_bytes = align_up(space_used_bytes(&self->old), self->sizes.alignment);
    resize_space(self, &self->old, MAX(needed_bytes, space_committed_bytes(&self->old)));
    if (space_is_empty(&self->survivors[self->from]) &&
        !space_is_empty(&self->survivors[!self->from]))
        STORE_RELAXED(&self->from, !self->from);
    self->young_is_stuck = young_used_bytes(self) > 0;
    cards_set(&heap->cards, old_before, CARD_CLEAN);
    if (self->young_is_stuck) cards_set(&heap->cards, space_used(&self->old), CARD_DIRTY);
}

static double free_fraction(size_t used_bytes, size_t capacity_bytes) {
    return 1 - (double)used_bytes / (double)capacity_bytes;
}

static void check_overhead(struct generational *self, struct gc_request *request) {
    double free =
        fmax(free_fraction(space_used_bytes(&self->old), space_reserved_bytes(&self->old)),
             free_fraction(space_used_bytes(&self->eden), space_committed_bytes(&self->eden)));
    enum overhead_verdict verdict = judge_overhead(self->heap->flags, &self->adaptive, free);
    if (verdict == OVERHEAD_EXCEEDED)
        EXPLAIN(self->heap,
                "The GC overhead limit is exceeded: %.0f%% of the time goes on collecting, and "
                "%.0f%% is free.",
                100 * self->adaptive.cost.mean, 100 * free);
    self->clear_soft_next = verdict == OVERHEAD_NEAR_LIMIT;
    request->overhead_limit_exceeded = verdict == OVERHEAD_EXCEEDED;
}

// `young` is what was tried first in this pause, or NULL.
static void collect_full(struct generational *self, struct gc_request *request, enum gc_cause cause,
                         const struct young_attempt *young, bool clear_all_soft) {
    struct heap *heap = self->heap;
    struct gc_event event;
    event_begin(heap, &event, NEW_EVENT_ID, COLLECTION_FULL, cause, "Pause Full (%s)",
                gc_cause_name(cause));
    if (!self->parallel_old) heap->gang.active = 1;
    const char *remark = self->cms ? cms_abandon(self->cms, &event) : "";
    full_mark(heap, &event, clear_all_soft || self->clear_soft_next);
    self->clear_soft_next = false;
    // Otherwise one bad spell would have every later young collection refused.
    if (young && young->outcome <= YOUNG_REFUSED)
        promotion_record(&self->promoted_bytes, young_overflow_bytes(self));
    compact_generations(self, &event);
    bool counts = heap->flags->UseParallelGC && request->bytes;
    if (counts) record_pause(self, &event);
    resize_after_full(self);
    self->last_promoted_bytes = 0;
    if (counts) check_overhead(self, request);
    event_end(heap, &event);
    generational_print_pause(self, young, &event, remark);
}

static bool old_grew(const struct gc_event *event) {
    return event->report.after.old.committed_bytes > event->report.before.old.committed_bytes;
}

// NULL if the young collection is enough.
static const char *reason_for_full(const struct generational *self,
                                   const struct young_attempt *young) {
    if (young->outcome == YOUNG_FAILED) return "promotion failed";
    if (young->outcome != YOUNG_DONE) return "it replaces the minor one";
    if (old_grew(&young->event) && !self->cms) return "old had to grow to take what was promoted";
    if (is_adaptive(self->heap->flags) &&
        promotion_expected_bytes(&self->promoted_bytes) > old_room_bytes(self))
        return "old has no room for the average promoted";
    return NULL;
}

// A concurrent cycle begins only here, when all that is young has just been found alive.
// Returns whether it came to a full collection.
static bool collect_young(struct generational *self, struct gc_request *request, bool start_cycle) {
    struct young_attempt young = {0};
    try_young(self, request->cause, &young);
    const char *reason = reason_for_full(self, &young);
    if (reason) {
        explain_full(self->heap, reason);
        bool parallel = self->heap->flags->UseParallelGC;
        collect_full(self, request, parallel ? GC_CAUSE_ERGONOMICS : request->cause, &young, false);
        return true;
    }
    generational_print_pause(self, &young, NULL, "");
    if (!self->cms || request->cause == GC_CAUSE_FINAL_REMARK) return false;
    reason = cms_reason_to_start(self->cms, old_grew(&young.event));
    if (start_cycle || reason) cms_start(self->cms, reason ? reason : "it was asked for");
    return false;
}

// When the heap is full, Eden takes all that the young generation may have. False if it had it.
static bool stretch_eden(struct generational *self) {
    size_t alignment = self->sizes.alignment,
           survivor_bytes = space_committed_bytes(&self->survivors[0]);
    if (is_adaptive(self->heap->flags)) {
        size_t used_bytes =
            MAX(space_used_bytes(&self->survivors[0]), space_used_bytes(&self->survivors[1]));
        survivor_bytes = align_up(MAX(used_bytes, 1), alignment);
    }
    size_t before = space_committed_bytes(&self->eden);
    size_t after =
        MIN(self->sizes.young.max_bytes - 2 * survivor_bytes, space_reserved_bytes(&self->eden));
    if (after <= before) return false;
    resize_young(self, after, survivor_bytes);
    return true;
}

static bool satisfy(struct generational *self, struct gc_request *request) {
    if (!request->bytes || request->overhead_limit_exceeded) return true;
    request->allocation = allocate_anywhere(&self->collector, request->bytes);
    return request->allocation.range.start;
}

static void collect(struct collector *collector, struct gc_request *request) {
    struct generational *self = generational_of(collector);
    enum gc_cause cause = request->cause;
    if (request->whole_heap && self->cms && concurrent_cycle_serves(self->heap, cause)) {
        bool under_way = cms_is_running(self->cms);
        if (under_way || !collect_young(self, request, true))
            concurrent_cycle_answer(request, under_way);
        return;
    }

    bool for_old = !belongs_in_eden(self, request->bytes);
    bool for_cycle = for_old && self->cms && cms_reason_to_start(self->cms, false);
    bool collected_all = request->whole_heap || (for_old && !for_cycle);
    if (for_old && !for_cycle)
        explain_full(self->heap, "the object belongs in old, which has no room");
    if (collected_all)
        collect_full(self, request, cause, NULL, cause == GC_CAUSE_METADATA_CLEAR_SOFT);
    else
        collected_all = collect_young(self, request, false);
    if (satisfy(self, request)) return;
    if (!collected_all) {
        explain_full(self->heap, STILL_NO_ROOM);
        collect_full(self, request, cause, NULL, false);
        if (satisfy(self, request)) return;
    }
    if (stretch_eden(self) && satisfy(self, request)) return;
    explain_full(self->heap, LAST_RESORT);
    collect_full(self, request, cause, NULL, true);
    if (!satisfy(self, request) && stretch_eden(self)) satisfy(self, request);
}

static bool background_step(struct collector *collector) {
    return cms_step(generational_of(collector)->cms);
}

// Verification

static bool is_young(const struct collector *collector, const struct object *object) {
    return (const char *)object >= generational_of(collector)->eden.base;
}

static const char *check_extent(const struct collector *collector, struct range extent) {
    const struct generational *self = generational_of(collector);
    const struct space *spaces[] = {&self->old, &self->eden, &self->survivors[0],
                                    &self->survivors[1]};
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        if (!range_contains(space_used(spaces[i]), extent.start)) continue;
        if (extent.end > spaces[i]->top) return "reaches beyond the top of its space";
        if (spaces[i] == &self->old && !cards_know_object(&self->heap->cards, extent))
            return "is not where the table of object starts says";
        if (self->cms && cms_is_condemned(self->cms, extent.start)) return "was not marked";
        return NULL;
    }
    return "is in memory that is not in use";
}

static const char *check_slot(const struct collector *collector, const void *slot,
                              const struct object *target) {
    bool old_to_young = !is_young(collector, slot) && is_young(collector, target);
    if (old_to_young && !cards_is_dirty(&generational_of(collector)->heap->cards, slot))
        return "is young, but the card that refers to it is clean";
    return NULL;
}

// Creation

static void destroy(struct collector *collector) {
    struct generational *self = generational_of(collector);
    if (self->cms) cms_destroy(self->cms);
    free(self);
}

// Parallel may give a survivor space up to a third of the young generation, or Eden nearly all.
static char *lay_out_spaces(struct generational *self) {
    struct heap *heap = self->heap;
    const struct generation_sizes *sizes = &self->sizes;
    size_t young_bytes = sizes->young.max_bytes;
    size_t survivor_bytes = survivor_bytes_for(sizes, young_bytes);
    size_t eden_bytes = young_bytes - 2 * survivor_bytes;
    if (is_adaptive(heap->flags)) {
        survivor_bytes = align_down(young_bytes / 3, sizes->alignment);
        eden_bytes = young_bytes - 2 * sizes->alignment;
    }
    size_t reserved[] = {sizes->old.max_bytes, eden_bytes, survivor_bytes, survivor_bytes};
    struct space *spaces[] = {&self->old, &self->eden, &self->survivors[0], &self->survivors[1]};
    char *error = heap_reserve(heap, reserved[0] + eden_bytes + 2 * survivor_bytes, 1);
    if (error) return error;

    char *base = heap->base;
    for (size_t i = 0; i < COUNT_OF(spaces); base += reserved[i++]) {
        space_init(spaces[i], base, 0, reserved[i]);
        heap_advise_huge_pages(heap, (struct range){base, base + reserved[i]}, 2 * MB);
    }
    resize_space(self, &self->old, sizes->old.initial_bytes);
    divide_young(self, sizes->young.initial_bytes);
    return NULL;
}

struct collector *generational_create(struct heap *heap, char **error) {
    struct flags *flags = heap->flags;
    struct generational *self = xmalloc(sizeof *self);
    *self = (struct generational){
        .collector = {.allocate = allocate,
                      .allocate_anywhere = allocate_anywhere,
                      .collect = collect,
                      .background_step = background_step,
                      .is_young = is_young,
                      .usage = generational_usage,
                      .summarize = generational_summarize,
                      .describe_change = generational_describe_change,
                      .check_extent = check_extent,
                      .check_slot = check_slot,
                      .destroy = destroy},
        .heap = heap,
        .sizes = choose_generation_sizes(flags),
        .parallel_young = flags->UseParallelGC || flags->UseParNewGC,
        .parallel_old = flags->UseParallelOldGC || flags->UseConcMarkSweepGC,
        .old_lock = PTHREAD_MUTEX_INITIALIZER,
        .tenuring_threshold =
            (unsigned)MIN(flags->MaxTenuringThreshold,
                          is_adaptive(flags) ? flags->InitialTenuringThreshold : AGE_COUNT),
    };
    heap->statistics.tenuring_threshold = self->tenuring_threshold;
    generational_choose_names(self);
    *error = lay_out_spaces(self);
    if (*error) {
        destroy(&self->collector);
        return NULL;
    }
    if (flags->UseConcMarkSweepGC) self->cms = cms_create(self);
    return &self->collector;
}
