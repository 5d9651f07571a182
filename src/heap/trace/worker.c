#include "heap/trace/worker.h"

#include <string.h>

enum { FIRST_STACK_ENTRIES = 1024 };

void worker_grow_stack(struct worker *worker, size_t room) {
    size_t count = (size_t)(worker->top - worker->base);
    size_t capacity = MAX(2 * (count + room), (size_t)FIRST_STACK_ENTRIES);
    worker->base = xrealloc(worker->base, capacity * sizeof *worker->base);
    worker->top = worker->base + count;
    worker->limit = worker->base + capacity;
}

void work_push_run(struct worker *worker, struct ref_format format, struct slot_run run) {
    // The last piece goes first, so that the run is popped in order.
    while (run.count) {
        size_t count = (run.count - 1) % WORK_LONGEST_RUN + 1;
        run.count -= count;
        work_push(worker, work_run(run.first + run.count * format.bytes, count));
    }
}

void worker_take_all(struct worker *to, struct worker *from) {
    if (to == from) return;
    for (; from->queue_head != from->queue_tail; from->queue_head++) {
        struct work_item item = from->queue[from->queue_head % PREFETCH_DEPTH];
        work_push(to, item.slot ? (uintptr_t)item.slot : (uintptr_t)item.object);
    }
    while (from->top != from->base) work_push(to, *--from->top);
    while (from->references.count) VECTOR_PUSH(&to->references, VECTOR_POP(&from->references));
}

void worker_destroy(struct worker *worker) {
    free(worker->base);
    VECTOR_FREE(&worker->references);
    VECTOR_FREE(&worker->unmoved);
    memset(worker, 0, sizeof *worker);
}
