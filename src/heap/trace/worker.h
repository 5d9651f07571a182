// worker.h: what one collecting thread keeps to itself: its work, and what it has found.
//
// A work entry is one word: an address, with a count in its top 16 bits if it stands for a run of
// slots. Entries pass from the stack through a queue that prefetches their objects, so that cache
// misses overlap (Garner, Blackburn and Frampton, 2007). An object close to the previous one skips
// the queue, which keeps data that was laid out in tracing order in that order.
#pragma once

#include "base/vector.h"
#include "heap/shape.h"
#include "heap/space/space.h"

enum {
    WORK_COUNT_SHIFT = 48,
    WORK_LONGEST_RUN = 1 << 15,
    WORK_RUN_STEP = 64,   // slots of a run that are examined at a time
    WORK_STEP_ROOM = 128, // the stack always has this room before an entry is handled
    WORK_SLICE = 2048,    // entries handled between looks at the clock and at other workers
    PREFETCH_DEPTH = 32,  // a power of two
    NEARBY_BYTES = 128,
    AGE_COUNT = HEADER_AGE_MASK + 1,
};

enum destination { TO_SURVIVOR, TO_OLD, DESTINATION_COUNT };

struct work_item {
    struct object *object;
    char *slot; // which refers to the object; evacuation only
};

struct worker {
    uintptr_t *top, *base, *limit;
    uint32_t queue_head, queue_tail; // free-running
    uintptr_t previous;              // the object handled last
    struct work_item queue[PREFETCH_DEPTH];

    VECTOR(struct object *) references; // discovered, and not yet processed

    // Evacuation.
    struct range buffers[DESTINATION_COUNT];
    unsigned tenuring_threshold;
    size_t scanned_cards;
    size_t age_bytes[AGE_COUNT];
    size_t old_bytes[AGE_COUNT + 1]; // by age; the last is for what was old already
    VECTOR(struct object *) unmoved; // for which there was no room
} __attribute__((aligned(64)));

void worker_grow_stack(struct worker *worker, size_t room);
// Moves the work and the references of `from`, which may be `to`.
void worker_take_all(struct worker *to, struct worker *from);
void worker_destroy(struct worker *worker);

static inline bool worker_has_work(const struct worker *worker) {
    return worker->top != worker->base || worker->queue_head != worker->queue_tail;
}

ALWAYS_INLINE void work_reserve(struct worker *worker, size_t room) {
    if (UNLIKELY((size_t)(worker->limit - worker->top) < room)) worker_grow_stack(worker, room);
}

ALWAYS_INLINE void work_push(struct worker *worker, uintptr_t entry) {
    work_reserve(worker, 1);
    *worker->top++ = entry;
}

ALWAYS_INLINE uintptr_t work_run(const char *first_slot, size_t count) {
    return (uintptr_t)first_slot | count << WORK_COUNT_SHIFT;
}

ALWAYS_INLINE size_t work_count(uintptr_t entry) {
    return entry >> WORK_COUNT_SHIFT;
}

ALWAYS_INLINE char *work_address(uintptr_t entry) {
    return (char *)(entry & (((uintptr_t)1 << WORK_COUNT_SHIFT) - 1));
}

// Pushes a run of any length, in pieces that other workers can take.
void work_push_run(struct worker *worker, struct ref_format format, struct slot_run run);

// A drain loop's copy of the worker's hot fields, which the compiler keeps in registers. It is
// saved before, and loaded after, any call that may push.
struct work_cursor {
    uintptr_t *top;
    uint32_t head, tail;
    uintptr_t previous;
};

ALWAYS_INLINE struct work_cursor cursor_load(const struct worker *worker) {
    return (struct work_cursor){worker->top, worker->queue_head, worker->queue_tail,
                                worker->previous};
}

ALWAYS_INLINE void cursor_save(struct worker *worker, const struct work_cursor *cursor) {
    worker->top = cursor->top;
    worker->queue_head = cursor->head;
    worker->queue_tail = cursor->tail;
    worker->previous = cursor->previous;
}

ALWAYS_INLINE void cursor_make_room(struct worker *worker, struct work_cursor *cursor) {
    if (LIKELY(cursor->top + WORK_STEP_ROOM <= worker->limit)) return;
    worker->top = cursor->top;
    worker_grow_stack(worker, WORK_STEP_ROOM);
    cursor->top = worker->top;
}

// Returns the first step of a run that was popped, and pushes the rest back.
ALWAYS_INLINE struct slot_run cursor_split_run(struct work_cursor *cursor, struct ref_format format,
                                               uintptr_t entry) {
    struct slot_run run = {work_address(entry), work_count(entry)};
    if (run.count > WORK_RUN_STEP) {
        *cursor->top++ =
            work_run(run.first + WORK_RUN_STEP * format.bytes, run.count - WORK_RUN_STEP);
        run.count = WORK_RUN_STEP;
    }
    return run;
}

// The first fields may be on the cache line after the header's.
ALWAYS_INLINE void work_prefetch(const struct object *object) {
    __builtin_prefetch(object);
    __builtin_prefetch((const char *)object + 32);
}

ALWAYS_INLINE bool cursor_is_nearby(const struct work_cursor *cursor, const struct object *object) {
    return (uintptr_t)object - cursor->previous + NEARBY_BYTES <= 2 * NEARBY_BYTES;
}

// Queues *item. Returns true, having replaced it with the oldest, if the queue was full.
ALWAYS_INLINE bool cursor_exchange(struct worker *worker, struct work_cursor *cursor,
                                   struct work_item *item) {
    struct work_item *place = &worker->queue[cursor->tail % PREFETCH_DEPTH];
    struct work_item oldest = *place;
    bool was_full = cursor->tail++ - cursor->head == PREFETCH_DEPTH;
    *place = *item;
    if (!was_full) return false;
    cursor->head++;
    *item = oldest;
    return true;
}

ALWAYS_INLINE bool cursor_dequeue(struct worker *worker, struct work_cursor *cursor,
                                  struct work_item *item) {
    if (cursor->head == cursor->tail) return false;
    *item = worker->queue[cursor->head++ % PREFETCH_DEPTH];
    return true;
}
