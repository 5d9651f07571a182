#include "heap/space/prefault.h"

#include "base/os.h"

void prefault_ask(struct prefault_queue *queue, struct space *space, size_t wanted_bytes) {
    LOCK_SCOPE(&queue->lock);
    char *top = LOAD_RELAXED(&space->top);
    char *start = MAX(top, MAX(space->faulted, space->untouched));
    char *end = MIN(top + wanted_bytes, LOAD_RELAXED(&space->end));
    struct range pages = {(char *)align_down((uintptr_t)start, OS_PAGE_BYTES),
                          (char *)align_down((uintptr_t)end, OS_PAGE_BYTES)};
    if (pages.start >= pages.end) return;
    space->faulted = pages.end;
    VECTOR_PUSH(&queue->ranges, pages);
    STORE_RELAXED(&queue->nonempty, true);
}

static struct range take_piece(struct prefault_queue *queue) {
    LOCK_SCOPE(&queue->lock);
    if (!queue->ranges.count) return (struct range){0};
    struct range *last = &queue->ranges.items[queue->ranges.count - 1];
    struct range piece = {last->start, last->start + MIN(range_bytes(*last), OS_HUGE_PAGE_BYTES)};
    last->start = piece.end;
    queue->ranges.count -= !range_bytes(*last);
    STORE_RELAXED(&queue->nonempty, queue->ranges.count > 0);
    return piece;
}

void prefault_step(struct prefault_queue *queue, struct mutator *self) {
    if (LIKELY(!LOAD_RELAXED(&queue->nonempty))) return;
    struct range piece = take_piece(queue);
    mutator_enter_safe_region(self);
    os_pretouch(piece.start, range_bytes(piece));
    mutator_leave_safe_region(self);
}

void prefault_clear(struct prefault_queue *queue) {
    VECTOR_FREE(&queue->ranges);
    queue->nonempty = false;
}
