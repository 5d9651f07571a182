#include "heap/trace/concurrent_mark.h"

#include "heap/background.h"

static bool cause_allows_cycle(const struct heap *heap, enum gc_cause cause) {
    switch (cause) {
    case GC_CAUSE_METADATA_THRESHOLD: return true;
    case GC_CAUSE_EXPLICIT:
    case GC_CAUSE_DIAGNOSTIC_COMMAND: return heap->flags->ExplicitGCInvokesConcurrent;
    case GC_CAUSE_STRESS: return heap->collections % 3 != 0;
    default: return false;
    }
}

bool concurrent_cycle_serves(struct heap *heap, enum gc_cause cause) {
    return cause_allows_cycle(heap, cause) && background_start(heap);
}

void concurrent_cycle_answer(struct gc_request *request, bool under_way) {
    request->wait_for_cycle =
        request->cause == GC_CAUSE_EXPLICIT || request->cause == GC_CAUSE_DIAGNOSTIC_COMMAND;
    request->ask_again = request->wait_for_cycle && under_way;
}

void concurrent_mark_begin(struct concurrent_marking *self, struct heap *heap, uintptr_t limit) {
    marking_begin(&self->marking, heap, false);
    self->marking.limit = limit;
    struct mark_visitor marker = mark_visitor(&self->marking, &self->worker);
    roots_visit_strong(heap, &marker.visitor);
}

bool concurrent_mark_read_survivors(struct concurrent_marking *self) {
    if (!self->survivors.count) return false;
    struct range *range = &self->survivors.items[self->survivors.count - 1];
    for (int budget = WORK_SLICE; budget > 0 && range->start < range->end; budget--) {
        struct object *object = (struct object *)range->start;
        mark_from(&self->marking, &self->worker, object);
        range->start += object_bytes(self->marking.tracer.heap, object);
    }
    if (range->start == range->end) self->survivors.count--;
    return true;
}

bool concurrent_mark_drain(struct concurrent_marking *self) {
    if (!worker_has_work(&self->worker)) return false;
    self->marking.tracer.drain(&self->marking.tracer, &self->worker, false);
    return true;
}

void concurrent_mark_remark(struct concurrent_marking *self) {
    struct heap *heap = self->marking.tracer.heap;
    worker_take_all(heap->gang.workers, &self->worker);
    self->marking.limit = UINTPTR_MAX;
    marking_finish(&self->marking);
    roots_report_dead(heap);
    concurrent_mark_destroy(self);
}

void concurrent_mark_abandon(struct concurrent_marking *self) {
    roots_mark_owned(self->marking.tracer.heap);
    concurrent_mark_destroy(self);
}

void concurrent_mark_destroy(struct concurrent_marking *self) {
    worker_destroy(&self->worker);
    VECTOR_FREE(&self->survivors);
}
