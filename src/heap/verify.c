// verify.c: a walk of everything reachable, for heap_for_each_object and for heap_verify. Straight
// after a compaction, the first needs only a scan.
//
// The walk shares no state with the collectors, so it may run at any safepoint, and to verify it
// reads no word before checking that the word lies in memory that is in use.
#include "base/bitmap.h"
#include "heap/state.h"

struct walk {
    struct root_visitor visitor;
    struct heap *heap;
    uint64_t *starts, *covered; // a bit for each word of the heap
    VECTOR(struct object *) unscanned;
    struct object *holder; // of the slots being visited, or NULL for roots
    bool verifying;
    char *fault;
};

static void report(struct walk *walk, const void *slot, const struct object *object,
                   const char *fault) {
    if (walk->fault) return;
    if (walk->holder)
        walk->fault = xformat("%p, at offset %td of %p (type %u), %s", (const void *)object,
                              (const char *)slot - (char *)walk->holder, (void *)walk->holder,
                              object_type(walk->holder), fault);
    else
        walk->fault = xformat("%p, in the root at %p, %s", (const void *)object, slot, fault);
}

static size_t word_number(const struct heap *heap, const void *address) {
    return (size_t)((const char *)address - heap->base) / OBJECT_ALIGNMENT;
}

static const char *check_and_cover(struct walk *walk, struct object *object) {
    struct heap *heap = walk->heap;
    const struct collector *collector = heap->collector;
    char *start = (char *)object;
    const char *fault = collector->check_extent(collector, (struct range){start, start});
    if (fault) return fault;
    if (object->header & (HEADER_FORWARDED | HEADER_FAILED)) return "has a forwarding header";
    const struct shape *shape = shape_of(heap->types.shapes, object);
    if (shape->kind == SHAPE_UNUSED || object_type(object) < TYPE_FIRST_CLIENT)
        return "is not of a registered type";
    if (shape->owner->dead) return "belongs to a dead root set";

    size_t bytes = shape_bytes(shape, object);
    if (!bytes || bytes % OBJECT_ALIGNMENT || bytes > (size_t)(heap->end - start))
        return "has an impossible size";
    fault = collector->check_extent(collector, (struct range){start, start + bytes});
    if (fault) return fault;
    size_t first = word_number(heap, start), end = word_number(heap, start + bytes);
    if (bitmap_next_set(walk->covered, first, end) != end) return "overlaps another object";
    bitmap_set_range(walk->covered, first, end);
    return NULL;
}

// Returns whether the object is sound.
static bool reach(struct walk *walk, const void *slot, struct object *object) {
    const char *fault = NULL;
    if (!heap_contains(walk->heap, object) || (uintptr_t)object % OBJECT_ALIGNMENT)
        fault = "is not an address in the heap";
    else if (bitmap_test_and_set(walk->starts, word_number(walk->heap, object)))
        return true;
    else if (walk->verifying)
        fault = check_and_cover(walk, object);
    else
        __builtin_prefetch(object);
    if (fault)
        report(walk, slot, object, fault);
    else
        VECTOR_PUSH(&walk->unscanned, object);
    return !fault;
}

static void reach_root(struct root_visitor *visitor, struct object **slot) {
    reach(CONTAINER_OF(visitor, struct walk, visitor), slot, *slot);
}

static void reach_slot(void *context, char *slot) {
    struct walk *walk = context;
    const struct collector *collector = walk->heap->collector;
    struct object *target = slot_read(walk->heap->format, slot);
    if (!target || !reach(walk, slot, target) || !walk->verifying) return;
    const char *fault = collector->check_slot(collector, slot, target);
    if (fault) report(walk, slot, target, fault);
}

// Verifies if there is no `visit`. Returns the first fault, or NULL. The world is stopped.
static char *walk_reachable(struct heap *heap, void (*visit)(struct object *, void *),
                            void *argument) {
    size_t bitmap_bytes = align_up(word_number(heap, heap->end) / 8, OS_PAGE_BYTES);
    char *bitmaps = os_map(2 * bitmap_bytes);
    CHECK(bitmaps, "out of native memory");
    struct walk walk = {.visitor = {.visit = reach_root},
                        .heap = heap,
                        .verifying = !visit,
                        .starts = (uint64_t *)bitmaps,
                        .covered = (uint64_t *)(bitmaps + bitmap_bytes)};
    summary_gather(heap);
    roots_visit_strong(heap, &walk.visitor);
    roots_visit_weak(heap, &walk.visitor);
    while (walk.unscanned.count && !walk.fault) {
        walk.holder = VECTOR_POP(&walk.unscanned);
        if (visit) visit(walk.holder, argument);
        shape_visit_slots(heap->format, shape_of(heap->types.shapes, walk.holder), walk.holder,
                          NULL, reach_slot, &walk);
    }
    VECTOR_FREE(&walk.unscanned);
    os_release(bitmaps, 2 * bitmap_bytes);
    return walk.fault;
}

static void scan_compacted(const struct heap *heap, void (*visit)(struct object *, void *),
                           void *argument) {
    const struct shape *shapes = heap->types.shapes;
    for (uint32_t i = 0; i < heap->compacted.count; i++) {
        struct range range = heap->compacted.items[i];
        for (char *at = range.start; at < range.end;) {
            __builtin_prefetch(at + 1024);
            struct object *object = (struct object *)at;
            at += shape_bytes(shape_of(shapes, object), object);
            visit(object, argument);
        }
    }
}

void heap_for_each_object(struct mutator *self, void (*visit)(struct object *, void *argument),
                          void *argument) {
    heap_stop_world(self);
    struct heap *heap = self->heap;
    if (heap->world.packed) {
        scan_compacted(heap, visit, argument);
    } else {
        char *fault = walk_reachable(heap, visit, argument);
        CHECK(!fault, "the heap is corrupt: %s", fault);
    }
    heap_resume_world(self);
}

char *heap_verify(struct mutator *self) {
    heap_stop_world(self);
    char *fault = walk_reachable(self->heap, NULL, NULL);
    struct object **slot = fault ? NULL : roots_find_unremembered(self->heap);
    if (slot)
        fault = xformat("%p, in the root at %p, is young but was not stored with root_store",
                        (void *)*slot, (void *)slot);
    heap_resume_world(self);
    return fault;
}
