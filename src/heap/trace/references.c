#include "heap/trace/references.h"

#include "heap/state.h"

enum { REFERENCES_AHEAD = 16 };

void references_begin(struct tracer *tracer, bool clear_all_soft) {
    struct heap *heap = tracer->heap;
    size_t max_bytes = heap->flags->MaxHeapSize;
    int64_t free_mb =
        (int64_t)((max_bytes - MIN(heap->used_after_collection_bytes, max_bytes)) / MB);
    tracer->discovering = true;
    if (clear_all_soft)
        tracer->soft_idle_limit_ms = INT64_MIN;
    else if (__builtin_mul_overflow(free_mb, heap->flags->SoftRefLRUPolicyMSPerMB,
                                    &tracer->soft_idle_limit_ms))
        tracer->soft_idle_limit_ms = INT64_MAX;
}

bool references_discover(struct tracer *tracer, struct worker *worker, struct object *reference,
                         const struct layout *layout) {
    struct heap *heap = tracer->heap;
    if (!tracer->discovering) return false;
    if (layout->kind == LAYOUT_SOFT_REFERENCE) {
        int64_t *last_use_ms = object_field(reference, layout->timestamp_offset);
        if (heap->soft_clock_ms - LOAD_RELAXED(last_use_ms) <= tracer->soft_idle_limit_ms)
            return false;
    }
    // A final reference keeps its referent after it has fired, and `next` says that it has.
    if (layout->kind == LAYOUT_FINAL_REFERENCE &&
        ref_read(heap->format, object_field(reference, layout->next_offset)))
        return false;
    VECTOR_PUSH(&worker->references, reference);
    return true;
}

static const struct layout *layout_of(const struct heap *heap, const struct object *reference) {
    return shape_of(heap->types.shapes, reference)->layout;
}

static void *referent_slot(const struct heap *heap, const struct object *reference) {
    return object_field(reference, layout_of(heap, reference)->referent_offset);
}

static void store(struct heap *heap, void *slot, struct object *value) {
    slot_write(heap->format, slot, value);
    if (value) cards_dirty(&heap->cards, slot);
}

static void settle(struct tracer *tracer, struct object *reference) {
    struct heap *heap = tracer->heap;
    const struct layout *layout = layout_of(heap, reference);
    char *slot = object_field(reference, layout->referent_offset);
    struct object *referent = slot_read(heap->format, slot);
    if (!referent) return; // cleared by the program during a concurrent marking

    struct object *survivor = tracer->survivor(tracer, referent);
    if (survivor) {
        store(heap, slot, survivor);
        return;
    }
    if (layout->kind == LAYOUT_FINAL_REFERENCE) {
        store(heap, object_field(reference, layout->next_offset), reference);
        work_push(heap->gang.workers, work_run(slot, 1));
    } else {
        store(heap, slot, NULL);
    }
    store(heap, object_field(reference, layout->discovered_offset), heap->pending_references);
    heap->pending_references = reference;
}

// Settles the references of the kinds up to `weakest`, and keeps the others in the list.
static void settle_up_to(struct tracer *tracer, enum layout_kind weakest) {
    struct heap *heap = tracer->heap;
    __auto_type list = &heap->gang.workers->references;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        if (i + 2 * REFERENCES_AHEAD < list->count) {
            __builtin_prefetch(list->items[i + 2 * REFERENCES_AHEAD]);
            __builtin_prefetch(
                slot_read(heap->format, referent_slot(heap, list->items[i + REFERENCES_AHEAD])));
        }
        struct object *reference = list->items[i];
        if (layout_of(heap, reference)->kind <= weakest)
            settle(tracer, reference);
        else
            list->items[kept++] = reference;
    }
    list->count = kept;
}

struct weak_root_updater {
    struct root_visitor visitor;
    struct tracer *tracer;
};

static void update_weak_root(struct root_visitor *visitor, struct object **slot) {
    struct tracer *tracer = CONTAINER_OF(visitor, struct weak_root_updater, visitor)->tracer;
    *slot = tracer->survivor(tracer, *slot);
}

void references_process(struct tracer *tracer, bool young_only) {
    tracer->discovering = false;
    settle_up_to(tracer, LAYOUT_WEAK_REFERENCE);
    settle_up_to(tracer, LAYOUT_FINAL_REFERENCE);
    if (worker_has_work(tracer->heap->gang.workers)) trace_to_end(tracer);
    settle_up_to(tracer, LAYOUT_PHANTOM_REFERENCE);

    struct weak_root_updater updater = {{.visit = update_weak_root, .young_only = young_only},
                                        tracer};
    roots_visit_weak(tracer->heap, &updater.visitor);
}
