// cms.c: mostly concurrent marking with incremental update (Printezis and Detlefs, 2000).
//
// The concurrent marker traces old objects only. A store into a marked object may hide something
// from it, but also dirties a card; young collections, which clean cards, first copy them to the
// mod-union table. The remark rescans the roots and the marked objects on either kind of card, and
// traces through the young generation too. So new and promoted objects need no colour of their own.
//
// The sweep reads only the livemap. Until it has passed, dead objects are kept from the card
// scanner, and an allocation that finds no gap sweeps further itself.
#include "heap/collector/cms.h"

#include "heap/background.h"
#include "heap/explain.h"
#include "heap/policy/initiation.h"
#include "heap/space/free_list.h"

#define STEP_BYTES (256 * KB)

enum phase { IDLE, MARKING, PRECLEANING, SWEEPING, RESETTING };

// Changed by the background thread or in a pause; the gaps also by whoever holds old_lock.
struct cms {
    struct concurrent_marking concurrent;
    struct generational *generations;
    struct heap *heap;
    enum phase phase;
    struct card_table mod_union; // all clean between cycles, below `mod_union_end`
    char *mod_union_end;
    char *cursor; // of precleaning or resetting

    struct free_list gaps;
    struct range marked;  // old's used part at the remark
    struct range unswept; // the end of that
    size_t unswept_free_bytes;

    unsigned id;
    int64_t cycle_start_ns;
    struct concurrent_phase logged_phase;
    const char *plain_phase;
    struct cpu_times phase_cpu;
    uint64_t young_ns_before_phase;
    struct cycle_history history;
    int64_t last_young_ns;
};

struct cms *cms_create(struct generational *generations) {
    struct cms *cms = aligned_alloc(_Alignof(struct cms), sizeof *cms);
    CHECK(cms, "out of native memory");
    struct space *old = &generations->old;
    *cms = (struct cms){.generations = generations,
                        .heap = generations->heap,
                        .mod_union_end = old->base,
                        .last_young_ns = os_monotonic_ns()};
    CHECK(cards_init(&cms->mod_union, (struct range){old->base, old->limit}),
          "out of native memory");
    return cms;
}

void cms_destroy(struct cms *cms) {
    concurrent_mark_destroy(&cms->concurrent);
    free_list_clear(&cms->gaps);
    cards_destroy(&cms->mod_union);
    free(cms);
}

static struct space *old_space(const struct cms *cms) {
    return &cms->generations->old;
}

// Gaps

size_t cms_free_bytes(const struct cms *cms) {
    return LOAD_RELAXED(&cms->gaps.bytes) + LOAD_RELAXED(&cms->unswept_free_bytes);
}

// Needs old_lock.
static void sweep_some(struct cms *cms) {
    const struct livemap *map = &cms->heap->livemap;
    struct range *unswept = &cms->unswept;
    for (char *stop = MIN(unswept->start + STEP_BYTES, unswept->end); unswept->start < stop;) {
        struct range gap = {livemap_next_unmarked(map, unswept->start, unswept->end), NULL};
        unswept->start = gap.end = livemap_next_marked(map, gap.start, unswept->end);
        STORE_RELAXED(&cms->unswept_free_bytes, cms->unswept_free_bytes - range_bytes(gap));
        if (gap.end != unswept->end || !space_give_back(old_space(cms), gap))
            free_list_add(&cms->gaps, &cms->heap->cards, gap);
    }
}

struct range cms_claim(struct cms *cms, size_t least_bytes, size_t desired_bytes) {
    LOCK_SCOPE(&cms->generations->old_lock);
    for (;; sweep_some(cms)) {
        struct range claimed = free_list_claim(&cms->gaps, least_bytes, desired_bytes);
        if (claimed.start || !range_bytes(cms->unswept)) return claimed;
    }
}

bool cms_give_back(struct cms *cms, struct range unused) {
    if (range_bytes(unused) < FREE_LIST_SMALLEST_BYTES) return false;
    LOCK_SCOPE(&cms->generations->old_lock);
    free_list_add(&cms->gaps, &cms->heap->cards, unused);
    return true;
}

bool cms_is_condemned(const struct cms *cms, const void *object) {
    return range_contains(cms->unswept, object) && !livemap_is_marked(&cms->heap->livemap, object);
}

// Logging

static void end_phase(struct cms *cms) {
    struct heap *heap = cms->heap;
    int64_t ns = gc_log_phase_end(heap, &cms->logged_phase);
    if (!heap->flags->PrintGCDetails) return;
    struct cpu_times cpu = os_process_cpu_times();
    int64_t stopped_ns = (int64_t)(heap->statistics.young.total_ns - cms->young_ns_before_phase);
    AUTO_TEXT record = {0};
    plain_log_stamp(heap, &record, os_monotonic_ns());
    text_printf(&record, "[CMS-concurrent-%s: %.3f/%.3f secs]", cms->plain_phase,
                (double)MAX(ns - stopped_ns, 0) / NS_PER_SECOND, (double)ns / NS_PER_SECOND);
    plain_log_finish(heap, &record, cpu_times_between(cms->phase_cpu, cpu), ns);
}

static void begin_phase(struct cms *cms, enum phase phase) {
    static const struct {
        const char *unified, *plain;
    } names[] = {[MARKING] = {"Concurrent Mark", "mark"},
                 [PRECLEANING] = {"Concurrent Preclean", "preclean"},
                 [SWEEPING] = {"Concurrent Sweep", "sweep"},
                 [RESETTING] = {"Concurrent Reset", "reset"}};
    struct heap *heap = cms->heap;
    STORE_RELEASE(&cms->phase, phase);
    cms->cursor = old_space(cms)->base;
    cms->logged_phase = gc_log_phase_begin(heap, LOG_TAGS_GC, cms->id, names[phase].unified);
    cms->plain_phase = names[phase].plain;
    if (!heap->flags->PrintGCDetails) return;
    cms->phase_cpu = os_process_cpu_times();
    cms->young_ns_before_phase = heap->statistics.young.total_ns;
    AUTO_TEXT record = {0};
    plain_log_stamp(heap, &record, cms->logged_phase.start_ns);
    log_print(heap->log, "%s[CMS-concurrent-%s-start]\n", text_string(&record), cms->plain_phase);
}

static void print_pause(struct cms *cms, const struct gc_event *event, bool remark) {
    struct heap *heap = cms->heap;
    if (!plain_log_enabled(heap)) return;
    const struct heap_usage *usage = &event->report.before;
    AUTO_TEXT record = {0};
    plain_log_stamp(heap, &record, event->report.start_ns);
    text_printf(&record, "[GC (CMS %s) ", remark ? "Final Remark" : "Initial Mark");
    if (heap->flags->PrintGCDetails && remark)
        text_printf(&record, "[YG occupancy: %zu K (%zu K)]",
                    (usage->used_bytes - usage->old.used_bytes) / KB,
                    (usage->committed_bytes - usage->old.committed_bytes) / KB);
    if (heap->flags->PrintGCDetails)
        text_printf(&record, "[1 CMS-%s: %zuK(%zuK)]", remark ? "remark" : "initial-mark",
                    usage->old.used_bytes / KB, usage->old.committed_bytes / KB);
    text_printf(&record, " %zuK(%zuK)", usage->used_bytes / KB, usage->committed_bytes / KB);
    plain_log_seconds(&record, event_ns(event));
    plain_log_finish(heap, &record, event->cpu, event_ns(event));
}

// Pauses

bool cms_is_running(const struct cms *cms) {
    return LOAD_ACQUIRE(&cms->phase) != IDLE;
}

static bool is_marking(const struct cms *cms) {
    return cms->phase == MARKING || cms->phase == PRECLEANING;
}

const char *cms_reason_to_start(struct cms *cms, bool old_grew) {
    if (cms_is_running(cms)) return NULL;
    const struct generational *generations = cms->generations;
    struct cms_occupancy old = {generational_old_used_bytes(generations),
                                space_committed_bytes(&generations->old),
                                promotion_expected_bytes(&generations->promoted_bytes), old_grew};
    return decide_cms_start(cms->heap->flags, &cms->history, old);
}

// In a pause: has the mod-union table cover all of old that is in use.
static void extend_mod_union(struct cms *cms) {
    char *end = old_space(cms)->end;
    if (end <= cms->mod_union_end) return;
    cards_set(&cms->mod_union, (struct range){cms->mod_union_end, end}, CARD_CLEAN);
    cms->mod_union_end = end;
}

void cms_prepare_evacuation(struct cms *cms, struct evacuation *evacuation,
                            struct carded_range *old) {
    int64_t now_ns = os_monotonic_ns();
    cycle_record_growth(&cms->history, cms->generations->last_promoted_bytes,
                        now_ns - cms->last_young_ns);
    cms->last_young_ns = now_ns;

    evacuation->promotes_into_gaps = cms_free_bytes(cms) > 0;
    old->marked_only = cms->unswept;
    if (!is_marking(cms)) return;
    // They only gave the marker a head start, since the remark traces whatever is young.
    cms->concurrent.survivors.count = 0;
    extend_mod_union(cms);
    evacuation->card_scan.saved_card_base = cms->mod_union.card_base;
}

void cms_start(struct cms *cms, const char *reason) {
    struct heap *heap = cms->heap;
    struct generational *generations = cms->generations;
    if (!background_start(heap)) return;
    struct gc_event event;
    event_begin(heap, &event, NEW_EVENT_ID, COLLECTION_CONCURRENT_PAUSE, GC_CAUSE_CONCURRENT_CYCLE,
                "Pause Initial Mark");
    EXPLAIN(heap, "A concurrent cycle starts with %zuK of old's %zuK in use: %s.",
            event.report.before.old.used_bytes / KB, event.report.before.old.committed_bytes / KB,
            reason);
    cms->id = event.id;
    cms->cycle_start_ns = event.report.start_ns;
    concurrent_mark_begin(&cms->concurrent, heap, (uintptr_t)generations->eden.base);
    VECTOR_PUSH(&cms->concurrent.survivors, space_used(&generations->survivors[generations->from]));
    background_wake(heap);
    event_end(heap, &event);
    print_pause(cms, &event, false);
    begin_phase(cms, MARKING);
}

static void finish_cycle(struct cms *cms) {
    cycle_record_length(&cms->history, os_monotonic_ns() - cms->cycle_start_ns);
    STORE_RELEASE(&cms->phase, IDLE);
    background_finish_cycle(cms->heap);
}

const char *cms_abandon(struct cms *cms, const struct gc_event *full) {
    free_list_clear(&cms->gaps);
    cms->unswept = (struct range){0};
    STORE_RELAXED(&cms->unswept_free_bytes, 0);
    if (cms->phase == IDLE) return "";

    enum gc_cause cause = full->report.cause;
    bool failed = cause == GC_CAUSE_ALLOCATION_FAILURE || cause == GC_CAUSE_CRITICAL_SECTION ||
                  cause == GC_CAUSE_FINAL_REMARK;
    LOG_INFO(cms->heap->log, GC, "GC(%u) Concurrent Mode %s", cms->id,
             failed ? "Failure" : "Interrupted");
    if (is_marking(cms)) concurrent_mark_abandon(&cms->concurrent);
    struct space *old = old_space(cms);
    livemap_clear(&cms->heap->livemap, (struct range){old->base, old->end});
    cms->mod_union_end = old->base;
    finish_cycle(cms);
    return failed ? " (concurrent mode failure)" : " (concurrent mode interrupted)";
}

// Gives the worker what the marked objects on one piece's mod-union cards refer to.
static void rescan_piece(struct cms *cms, char *start, char *end, struct worker *worker,
                         bool concurrent) {
    struct heap *heap = cms->heap;
    struct range old = {heap->base, old_space(cms)->limit};
    struct card_scan scan = {.heap = heap,
                             .card_base = cms->mod_union.card_base,
                             .targets = concurrent ? old : (struct range){heap->base, heap->end},
                             .concurrent = concurrent};
    card_scan(&scan, (struct range){start, end}, old, worker);
}

static bool rescan_more(struct tracer *tracer, struct worker *worker) {
    struct cms *cms = CONTAINER_OF(tracer, struct cms, concurrent.marking.tracer);
    char *start = __atomic_fetch_add(&cms->cursor, CARD_SCAN_BYTES, __ATOMIC_RELAXED);
    if (start >= cms->marked.end) return false;
    char *end = MIN(start + CARD_SCAN_BYTES, cms->marked.end);
    // The cards themselves stay dirty, for the next young collection.
    const uint8_t *card = card_at(cms->heap->cards.card_base, start);
    uint8_t *united = card_at(cms->mod_union.card_base, start);
    for (size_t i = 0; i * CARD_BYTES < (size_t)(end - start); i++) united[i] &= card[i];
    rescan_piece(cms, start, end, worker, false);
    return true;
}

static void remark(struct cms *cms) {
    struct heap *heap = cms->heap;
    struct generational *generations = cms->generations;
    struct gc_event event;
    event_begin(heap, &event, cms->id, COLLECTION_CONCURRENT_PAUSE, GC_CAUSE_CONCURRENT_CYCLE,
                "Pause Remark");
    extend_mod_union(cms);
    cms->marked = space_used(old_space(cms));
    cms->cursor = cms->marked.start;
    // The scanner tells objects apart by their marks, so none is made until it has finished.
    cms->concurrent.marking.tracer.find_work = rescan_more;
    trace_gather(&cms->concurrent.marking.tracer);
    concurrent_mark_remark(&cms->concurrent);
    livemap_clear(&heap->livemap, space_used(&generations->eden));
    for (int i = 0; i < 2; i++)
        livemap_clear(&heap->livemap, space_used(&generations->survivors[i]));

    free_list_clear(&cms->gaps);
    cms->unswept = cms->marked;
    STORE_RELAXED(&cms->unswept_free_bytes,
                  range_bytes(cms->marked) - livemap_live_bytes(&heap->livemap, cms->marked));
    event_end(heap, &event);
    print_pause(cms, &event, true);
    begin_phase(cms, SWEEPING);
}

static void pause_for_remark(struct cms *cms) {
    struct mutator *self = &cms->heap->world.background;
    unsigned id = cms->id;
    if (cms->heap->flags->CMSScavengeBeforeRemark) heap_collect_young(self, GC_CAUSE_FINAL_REMARK);
    pause_begin(self);
    if (is_marking(cms) && cms->id == id) remark(cms);
    pause_end(self);
}

// Concurrent steps

static bool preclean_some(struct cms *cms) {
    if (concurrent_mark_drain(&cms->concurrent)) return true;
    // Whole cards only: the rest of the last may be filled by the time the remark reads it.
    char *top = (char *)align_down((uintptr_t)space_used(old_space(cms)).end, CARD_BYTES);
    char *start = cms->cursor, *end = MIN(MIN(start + STEP_BYTES, top), cms->mod_union_end);
    if (start >= end) return false;
    rescan_piece(cms, start, end, &cms->concurrent.worker, true);
    cms->cursor = end;
    return true;
}

static bool sweep_step(struct cms *cms) {
    struct generational *generations = cms->generations;
    LOCK_SCOPE(&generations->old_lock);
    sweep_some(cms);
    if (range_bytes(cms->unswept)) return true;
    // Nothing moves, so old can only grow.
    size_t committed_bytes = space_committed_bytes(old_space(cms));
    struct resize_decision decision =
        decide_resize(cms->heap->flags, generations->sizes.old, generations->sizes.alignment,
                      generational_old_used_bytes(generations), committed_bytes, 0);
    generational_resize_old(generations, MAX(decision.committed_bytes, committed_bytes));
    return false;
}

static bool reset_some(struct cms *cms) {
    if (cms->cursor >= cms->marked.end) return false;
    struct range piece = {cms->cursor, MIN(cms->cursor + 16 * STEP_BYTES, cms->marked.end)};
    livemap_clear(&cms->heap->livemap, piece);
    cms->cursor = piece.end;
    return true;
}

bool cms_step(struct cms *cms) {
    switch (cms->phase) {
    case IDLE: return false;
    case MARKING:
        if (concurrent_mark_read_survivors(&cms->concurrent)) return true;
        if (concurrent_mark_drain(&cms->concurrent)) return true;
        end_phase(cms);
        if (cms->heap->flags->CMSPrecleaningEnabled)
            begin_phase(cms, PRECLEANING);
        else
            pause_for_remark(cms);
        return true;
    case PRECLEANING:
        if (preclean_some(cms)) return true;
        end_phase(cms);
        pause_for_remark(cms);
        return true;
    case SWEEPING:
        if (sweep_step(cms)) return true;
        end_phase(cms);
        begin_phase(cms, RESETTING);
        return true;
    case RESETTING:
        if (reset_some(cms)) return true;
        end_phase(cms);
        finish_cycle(cms);
    }
    return true;
}
