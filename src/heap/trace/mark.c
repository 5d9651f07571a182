// mark.c: marking in edge order: a reference is pushed untested, and its object is looked at only
// after it has been prefetched. Entries are objects, or runs of slots.
//
// Slots are read atomically, so the same loop runs beside the mutators.
#include "heap/trace/mark.h"

#include "heap/state.h"
#include "heap/trace/references.h"

static bool is_traced(uintptr_t limit, const struct object *object) {
    return (uintptr_t)object - 1 < limit - 1;
}

static void push_object(struct marking *marking, struct worker *worker, struct object *object) {
    if (is_traced(marking->limit, object)) work_push(worker, (uintptr_t)object);
}

static void mark_root(struct root_visitor *visitor, struct object **slot) {
    struct mark_visitor *self = CONTAINER_OF(visitor, struct mark_visitor, visitor);
    push_object(self->marking, self->worker, *slot);
}

static void mark_root_set(struct root_visitor *visitor, struct root_set *set) {
    if (LOAD_RELAXED(&set->marked) || set->dead) return;
    if (!__atomic_exchange_n(&set->marked, true, __ATOMIC_RELAXED)) root_set_visit(set, visitor);
}

struct mark_visitor mark_visitor(struct marking *marking, struct worker *worker) {
    return (struct mark_visitor){
        {.visit = mark_root, .keep_alive = mark_root_set}, marking, worker};
}

static void mark_owners(struct marking *marking, struct worker *worker, const struct shape *shape,
                        struct object *object) {
    struct mark_visitor marker = mark_visitor(marking, worker);
    mark_root_set(&marker.visitor, shape->owner);
    if (shape->kind != SHAPE_COMPLEX || !shape->layout->owner_offset) return;
    struct root_set **field = object_field(object, shape->layout->owner_offset);
    visit_root_set(&marker.visitor, LOAD_ACQUIRE(field));
}

static void push_slot(void *context, char *slot) {
    struct mark_visitor *marker = context;
    push_object(marker->marking, marker->worker,
                ref_read(marker->marking->tracer.heap->format, slot));
}

void mark_from(struct marking *marking, struct worker *worker, struct object *object) {
    struct heap *heap = marking->tracer.heap;
    const struct shape *shape = shape_of(heap->types.shapes, object);
    struct mark_visitor marker = mark_visitor(marking, worker);
    mark_owners(marking, worker, shape, object);
    shape_visit_slots(heap->format, shape, object, NULL, push_slot, &marker);
}

// All that the reference map does not cover.
static NOINLINE void scan_rest(struct marking *marking, struct worker *worker,
                               const struct shape *shape, struct object *object) {
    struct heap *heap = marking->tracer.heap;
    mark_owners(marking, worker, shape, object);
    work_push_run(worker, heap->format, shape_slot_run(shape, object));
    if (shape->kind != SHAPE_COMPLEX) return;

    const struct layout *layout = shape->layout;
    for (uint32_t i = 0; i < layout->reference_count; i++)
        push_object(marking, worker,
                    ref_read(heap->format, object_field(object, layout->reference_offsets[i])));
    if (!layout_is_reference(layout)) return;
    struct object *referent = ref_read(heap->format, object_field(object, layout->referent_offset));
    if (is_traced(marking->limit, referent) &&
        !references_discover(&marking->tracer, worker, object, layout))
        work_push(worker, (uintptr_t)referent);
}

struct pusher {
    struct work_cursor *cursor;
    struct ref_format format;
    uintptr_t limit;
};

ALWAYS_INLINE void push_target(void *context, char *slot) {
    const struct pusher *pusher = context;
    struct object *target = ref_read(pusher->format, slot);
    if (is_traced(pusher->limit, target)) *pusher->cursor->top++ = (uintptr_t)target;
}

ALWAYS_INLINE void mark_slice(struct marking *marking, struct worker *worker, bool narrow,
                              bool shared) {
    struct heap *heap = marking->tracer.heap;
    const struct ref_format format = ref_format_of_width(heap->format, narrow);
    const struct shape *shapes = heap->types.shapes;
    const struct livemap livemap = heap->livemap, *map = &livemap;
    struct work_cursor cursor = cursor_load(worker);
    struct pusher pusher = {&cursor, format, marking->limit};

    for (int budget = WORK_SLICE; budget > 0; budget--) {
        cursor_make_room(worker, &cursor);
        struct work_item item = {0};
        if (cursor.top != worker->base) {
            uintptr_t entry = *--cursor.top;
            if (UNLIKELY(work_count(entry))) {
                visit_slots_backward(format, cursor_split_run(&cursor, format, entry), push_target,
                                     &pusher);
                continue;
            }
            item.object = (struct object *)entry;
            if (!cursor_is_nearby(&cursor, item.object)) {
                work_prefetch(item.object);
                __builtin_prefetch(livemap_block(map, item.object));
                if (!cursor_exchange(worker, &cursor, &item)) continue;
            }
        } else if (!cursor_dequeue(worker, &cursor, &item)) {
            break;
        }

        struct object *object = item.object;
        if (livemap_is_marked(map, object)) continue;
        cursor.previous = (uintptr_t)object;
        const struct shape *shape = shape_of(shapes, object);
        if (!livemap_mark(map, object, shape_bytes(shape, object), shared)) continue;

        char *slot;
        FOR_EACH_MAPPED_SLOT (slot, shape, object) push_target(&pusher, slot);
        if (LIKELY(LOAD_RELAXED(&shape->owner->marked))) {
            if (LIKELY(shape->kind == SHAPE_PLAIN || shape->kind == SHAPE_PRIMITIVE_ARRAY))
                continue;
            if (shape->kind == SHAPE_REFERENCE_ARRAY && array_length(object) <= WORK_RUN_STEP) {
                visit_slots_backward(format, shape_slot_run(shape, object), push_target, &pusher);
                continue;
            }
        }
        worker->top = cursor.top;
        scan_rest(marking, worker, shape, object);
        cursor.top = worker->top;
    }
    cursor_save(worker, &cursor);
}

static void drain(struct tracer *tracer, struct worker *worker, bool shared) {
    struct marking *marking = CONTAINER_OF(tracer, struct marking, tracer);
    if (tracer->heap->format.narrow)
        shared ? mark_slice(marking, worker, true, true) : mark_slice(marking, worker, true, false);
    else
        mark_slice(marking, worker, false, shared);
}

static struct object *survivor(struct tracer *tracer, struct object *object) {
    return livemap_is_marked(&tracer->heap->livemap, object) ? object : NULL;
}

void marking_begin(struct marking *marking, struct heap *heap, bool clear_all_soft) {
    *marking = (struct marking){.tracer = {.heap = heap, .drain = drain, .survivor = survivor},
                                .limit = UINTPTR_MAX};
    references_begin(&marking->tracer, clear_all_soft);
    roots_unmark_owned(heap);
}

void marking_finish(struct marking *marking) {
    struct heap *heap = marking->tracer.heap;
    struct mark_visitor marker = mark_visitor(marking, heap->gang.workers);
    roots_visit_strong(heap, &marker.visitor);
    trace_to_end(&marking->tracer);
    references_process(&marking->tracer, false);
}
