// compact.c: compaction in one pass over the live objects.
//
// Planning reads only the livemap. It gives each chunk a destination for the objects that begin in
// it, and groups chunks into tasks. A task first updates its objects' references where they are,
// which needs nothing but the livemap, and then moves them while they are still in the cache. Only
// that second step waits, for the earlier tasks whose objects lie where these are going.
#include "heap/trace/compact.h"

#include <sched.h>
#include <string.h>

#include "heap/state.h"

enum { TASK_BYTES = 128 * 1024, SMALLEST_SHARED_TASKS = 8, BATCH_SLOTS = 256 };

struct task {
    struct range source; // from the start of its first object to the end of its last
    struct range destination;
    bool moved;
};

struct compaction {
    struct root_visitor visitor;
    struct heap *heap;
    uintptr_t first_moving; // the dense prefix ends here: no lower object moves
    VECTOR(struct task) tasks;
    uint32_t next_task;
};

// The words by which the last object of a chunk reaches beyond it.
static size_t spill_words(const struct livemap *map, const char *chunk) {
    size_t words = 0, overhang;
    do {
        chunk += LIVEMAP_CHUNK_BYTES;
        words += overhang = *livemap_overhang(map, chunk);
    } while (overhang == LIVEMAP_CHUNK_WORDS);
    return words;
}

struct planner {
    const struct compacted_space *spaces;
    char **new_tops;
    size_t filling; // the space that objects are sliding into
    bool task_open; // the last task can take the next chunk
};

// There is always room, since objects fit where they already are.
static char *place(struct planner *planner, size_t bytes) {
    for (;; planner->filling++, planner->task_open = false) {
        const struct compacted_space *to = &planner->spaces[planner->filling];
        char *top = planner->new_tops[planner->filling];
        if (to->pinned || bytes > (size_t)(to->space->limit - top)) continue;
        planner->new_tops[planner->filling] += bytes;
        return top;
    }
}

static void plan_space(struct compaction *compaction, struct planner *planner, size_t index) {
    const struct livemap *map = &compaction->heap->livemap;
    const struct space *space = planner->spaces[index].space;
    bool pinned = planner->spaces[index].pinned;
    planner->task_open = false;
    for (char *chunk = space->base; chunk < space->top; chunk += LIVEMAP_CHUNK_BYTES) {
        size_t overhang = *livemap_overhang(map, chunk);
        if (overhang == LIVEMAP_CHUNK_WORDS) continue;
        size_t words = livemap_rank_chunk(map, chunk) - overhang;
        if (!words) continue;

        size_t spill_bytes = spill_words(map, chunk) * OBJECT_ALIGNMENT;
        size_t bytes = words * OBJECT_ALIGNMENT + spill_bytes;
        struct range source = {chunk + overhang * OBJECT_ALIGNMENT,
                               chunk + LIVEMAP_CHUNK_BYTES + spill_bytes};
        char *destination = pinned ? chunk : place(planner, bytes);
        livemap_chunk(map, chunk)->destination =
            (uintptr_t)destination - overhang * OBJECT_ALIGNMENT;
        bool stays = destination == source.start && (pinned || bytes == range_bytes(source));
        if (!stays)
            compaction->first_moving = MIN(compaction->first_moving, (uintptr_t)source.start);

        if (!planner->task_open)
            VECTOR_PUSH(&compaction->tasks, (struct task){source, {destination, NULL}, false});
        struct task *task = &compaction->tasks.items[compaction->tasks.count - 1];
        task->source.end = source.end;
        task->destination.end = destination + bytes;
        planner->task_open = range_bytes(task->source) < TASK_BYTES;
    }
}

// Slots are gathered and then updated in a batch. That loop has no branch to mispredict, so the
// cache misses of its lookups in the livemap overlap.
struct updater {
    struct ref_format format;
    const struct livemap *map;
    uintptr_t first_moving;
    char **slots;
    size_t count;
};

static NOINLINE void update_slots(struct ref_format format, const struct livemap *shared_map,
                                  char *const *slots, size_t count) {
    const struct livemap map = *shared_map;
    for (size_t i = 0; i < count; i++) {
        struct object *target = slot_read(format, slots[i]);
        ASSERT(livemap_is_marked(&map, target), "a live slot refers to a dead object");
        slot_write(format, slots[i], livemap_forward(&map, target));
    }
}

ALWAYS_INLINE void gather_slot(void *context, char *slot) {
    struct updater *updater = context;
    struct object *target = slot_read(updater->format, slot);
    updater->slots[updater->count] = slot;
    updater->count += (uintptr_t)target >= updater->first_moving;
    if (LIKELY(updater->count < BATCH_SLOTS)) return;
    update_slots(updater->format, updater->map, updater->slots, updater->count);
    updater->count = 0;
}

ALWAYS_INLINE void update_objects(const struct compaction *compaction, const struct task *task,
                                  bool narrow) {
    const struct heap *heap = compaction->heap;
    const struct shape *shapes = heap->types.shapes;
    const struct card_table cards = heap->cards;
    const struct livemap *map = &heap->livemap;
    char *slots[BATCH_SLOTS];
    struct updater updater = {ref_format_of_width(heap->format, narrow), map,
                              compaction->first_moving, slots, 0};
    char *destination = task->destination.start, *end = task->source.end;
    for (char *at = task->source.start; (at = livemap_next_marked(map, at, end)) < end;) {
        for (char *run_end = livemap_next_unmarked(map, at, end); at < run_end;) {
            __builtin_prefetch(at + 1024);
            __builtin_prefetch(at + 1024 + 64);
            struct object *object = (struct object *)at;
            const struct shape *shape = shape_of(shapes, object);
            size_t bytes = shape_bytes(shape, object);
            shape_visit_slots(updater.format, shape, object, NULL, gather_slot, &updater);
            cards_record_object(&cards, destination, bytes);
            at += bytes;
            destination += bytes;
        }
    }
    update_slots(updater.format, map, slots, updater.count);
}

static void move_objects(const struct livemap *map, const struct task *task) {
    char *destination = task->destination.start, *end = task->source.end;
    for (char *at = task->source.start; (at = livemap_next_marked(map, at, end)) < end;) {
        size_t bytes = (size_t)(livemap_next_unmarked(map, at, end) - at);
        if (destination != at) memmove(destination, at, bytes);
        at += bytes;
        destination += bytes;
    }
}

static void run_tasks(void *argument, UNUSED struct worker *worker) {
    struct compaction *compaction = argument;
    struct task *tasks = compaction->tasks.items;
    uint32_t known_moved = 0;
    for (uint32_t number;
         (number = __atomic_fetch_add(&compaction->next_task, 1, __ATOMIC_RELAXED)) <
         compaction->tasks.count;) {
        struct task *task = &tasks[number];
        if (compaction->heap->format.narrow)
            update_objects(compaction, task, true);
        else
            update_objects(compaction, task, false);

        if ((uintptr_t)task->source.end > compaction->first_moving) {
            for (; known_moved < number && tasks[known_moved].source.start < task->destination.end;
                 known_moved++)
                while (!LOAD_ACQUIRE(&tasks[known_moved].moved)) sched_yield();
            move_objects(&compaction->heap->livemap, task);
        }
        STORE_RELEASE(&task->moved, true);
    }
}

static void update_root(struct root_visitor *visitor, struct object **slot) {
    const struct livemap *map = &CONTAINER_OF(visitor, struct compaction, visitor)->heap->livemap;
    // The roots of a set that has died are not marked, and are about to be cleared.
    if (livemap_is_marked(map, *slot)) *slot = livemap_forward(map, *slot);
}

void compact_spaces(struct heap *heap, const struct compacted_space *spaces, size_t count) {
    struct compaction compaction = {
        .visitor = {.visit = update_root}, .heap = heap, .first_moving = UINTPTR_MAX};
    AUTO_FREE char **new_tops = xmalloc(count * sizeof *new_tops);
    for (size_t i = 0; i < count; i++)
        new_tops[i] = spaces[i].pinned ? spaces[i].space->top : spaces[i].space->base;
    struct planner planner = {.spaces = spaces, .new_tops = new_tops};
    for (size_t i = 0; i < count; i++) plan_space(&compaction, &planner, i);

    roots_visit_strong(heap, &compaction.visitor);
    roots_visit_weak(heap, &compaction.visitor);
    struct gang *gang = &heap->gang;
    if (gang->active > 1 && (compaction.tasks.count >= SMALLEST_SHARED_TASKS || !gang->solo_ns))
        gang_run(gang, run_tasks, &compaction);
    else
        run_tasks(&compaction, gang->workers);

    // Only where there were marks, so that the rest of the map stays untouched memory.
    for (uint32_t i = 0; i < compaction.tasks.count; i++) {
        struct range source = compaction.tasks.items[i].source;
        source.start = (char *)align_down((uintptr_t)source.start, LIVEMAP_CHUNK_BYTES);
        livemap_clear(&heap->livemap, source);
    }
    for (size_t i = 0; i < count; i++) space_set_top(spaces[i].space, new_tops[i]);
    VECTOR_FREE(&compaction.tasks);
}
