#include "heap/pause.h"

#include <stdarg.h>
#include <stdio.h>

#include "heap/background.h"
#include "heap/explain.h"
#include "heap/gc_log.h"

const char *gc_cause_name(enum gc_cause cause) {
    static const char *const names[] = {
        [GC_CAUSE_ALLOCATION_FAILURE] = "Allocation Failure",
        [GC_CAUSE_EXPLICIT] = "System.gc()",
        [GC_CAUSE_METADATA_THRESHOLD] = "Metadata GC Threshold",
        [GC_CAUSE_METADATA_CLEAR_SOFT] = "Metadata GC Clear Soft References",
        [GC_CAUSE_HEAP_INSPECTION] = "Heap Inspection Initiated GC",
        [GC_CAUSE_HEAP_DUMP] = "Heap Dump Initiated GC",
        [GC_CAUSE_DIAGNOSTIC_COMMAND] = "Diagnostic Command",
        [GC_CAUSE_ERGONOMICS] = "Ergonomics",
        [GC_CAUSE_STRESS] = "Stress",
        [GC_CAUSE_CONCURRENT_CYCLE] = "Concurrent Cycle",
        [GC_CAUSE_CRITICAL_SECTION] = "GCLocker Initiated GC",
        [GC_CAUSE_FINAL_REMARK] = "CMS Final Remark",
        [GC_CAUSE_EVACUATION] = "G1 Evacuation Pause",
        [GC_CAUSE_HUMONGOUS_ALLOCATION] = "G1 Humongous Allocation",
    };
    return names[cause];
}

void pause_begin(struct mutator *self) {
    heap_lock_mutators(self);
    self->heap->pause.event_start_ns = os_monotonic_ns();
    heap_stop_world(self);
    heap_unlock_mutators(self);
}

void pause_end(struct mutator *self) {
    struct heap *heap = self->heap;
    const struct heap_client *client = &heap->client;
    heap->soft_clock_ms = os_monotonic_ns() / NS_PER_MS;
    if (client->set_soft_clock) client->set_soft_clock(client->context, heap->soft_clock_ms);
    if (client->collection_finished)
        client->collection_finished(client->context, heap->pause.unloading);
    heap->pause.unloading = false;
    explain_flush(heap);
    bool pending = heap->pending_references;
    heap_resume_world(self);
    if (pending && client->references_pending) client->references_pending(client->context);
}

enum stop_outcome pause_collect(struct mutator *self, struct gc_request *request,
                                const uint64_t *collections) {
    struct heap *heap = self->heap;
    enum stop_outcome outcome = world_stop_for_moving(self, collections);
    if (outcome == STOP_IMPOSSIBLE && request->bytes)
        request->allocation = heap->collector->allocate_anywhere(heap->collector, request->bytes);
    if (outcome != STOP_MADE && outcome != STOP_MADE_LATE) return outcome;
    if (outcome == STOP_MADE_LATE && request->bytes) request->cause = GC_CAUSE_CRITICAL_SECTION;

    FOR_EACH_MUTATOR (mutator, heap) mutator_retire_tlab(mutator);
    prefault_clear(&heap->prefaults);
    explain_request(heap, request);
    heap->collector->collect(heap->collector, request);
    heap->collections++;
    uint32_t finished_cycles = heap->background.finished_cycles;
    bool can_wait = heap->world.lock_depth == 1;
    pause_end(self);
    if (request->wait_for_cycle && can_wait) background_await_cycle(self, finished_cycles);
    request->ask_again &= can_wait;
    return outcome;
}

void heap_collect(struct mutator *self, enum gc_cause cause) {
    if (cause == GC_CAUSE_EXPLICIT && self->heap->flags->DisableExplicitGC) return;
    // Once is enough: a cycle found under way at the second asking began after the first.
    for (int asked = 0; asked < 2; asked++) {
        struct gc_request request = {.cause = cause, .whole_heap = true};
        pause_collect(self, &request, NULL);
        if (!request.ask_again) return;
    }
}

void heap_collect_and_stop_world(struct mutator *self, enum gc_cause cause) {
    struct heap *heap = self->heap;
    if (world_stop_for_moving(self, NULL) == STOP_IMPOSSIBLE) {
        heap_stop_world(self);
        return;
    }
    heap->compacted.count = 0;
    heap_collect(self, cause);
    heap->world.packed = heap->compacted.count > 0;
}

void heap_collect_young(struct mutator *self, enum gc_cause cause) {
    pause_collect(self, &(struct gc_request){.cause = cause}, NULL);
}

static void verify(struct heap *heap, const char *when, const struct gc_event *event) {
    char *fault = heap_verify(heap->world.owner);
    CHECK(!fault, "the heap is corrupt %s GC(%u) %s: %s", when, event->id, event->title, fault);
}

static struct metaspace_usage metaspace_now(const struct heap *heap) {
    const struct heap_client *client = &heap->client;
    return client->metaspace_usage ? client->metaspace_usage(client->context)
                                   : (struct metaspace_usage){0};
}

// A system call, so made only for a log that shows it.
static struct cpu_times cpu_now(const struct heap *heap) {
    bool shown = heap->flags->PrintGCDetails || LOG_ENABLED(heap->log, INFO, GC_CPU);
    return shown ? os_process_cpu_times() : (struct cpu_times){0};
}

void event_begin(struct heap *heap, struct gc_event *event, unsigned id, enum collection_kind kind,
                 enum gc_cause cause, const char *title_format, ...) {
    *event = (struct gc_event){
        .report = {.kind = kind,
                   .cause = cause,
                   .start_ns = heap->pause.event_start_ns,
                   .before = heap_usage(heap)},
        .id = id == NEW_EVENT_ID ? heap->next_event_id++ : id,
        .metaspace_before = metaspace_now(heap),
        .cpu = cpu_now(heap),
    };
    va_list arguments;
    va_start(arguments, title_format);
    vsnprintf(event->title, sizeof event->title, title_format, arguments);
    va_end(arguments);

    heap->gang.active = heap->gang.size;
    heap->statistics.cause = gc_cause_name(cause);
    LOG_INFO(heap->log, GC_START, "GC(%u) %s", event->id, event->title);
    if (heap->flags->VerifyBeforeGC) verify(heap, "before", event);
}

static void count_event(struct heap_statistics *statistics, const struct gc_event *event) {
    enum collection_kind kind = event->report.kind;
    struct collection_statistics *totals = kind == COLLECTION_YOUNG ? &statistics->young
                                           : kind == COLLECTION_FULL
                                               ? &statistics->full
                                               : &statistics->concurrent_pauses;
    totals->count++;
    totals->total_ns += (uint64_t)event_ns(event);
    totals->last_end_ns = (uint64_t)event->report.end_ns;
    statistics->last_cause = statistics->cause;
    statistics->cause = NULL;
}

void event_end(struct heap *heap, struct gc_event *event) {
    roots_forget_old(heap);
    if (heap->flags->VerifyAfterGC) verify(heap, "after", event);

    event->cpu = cpu_times_between(event->cpu, cpu_now(heap));
    event->metaspace_after = metaspace_now(heap);
    event->report.after = heap_usage(heap);
    event->report.workers = heap->gang.active;
    event->report.end_ns = heap->pause.event_start_ns = os_monotonic_ns();
    heap->used_after_collection_bytes = event->report.after.used_bytes;
    count_event(&heap->statistics, event);
    explain_event(heap, event);
    gc_log_event(heap, event);
    if (heap->observer) heap->observer(&event->report);
}
