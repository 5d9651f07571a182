#include "heap/background.h"

static void *run(void *argument) {
    struct heap *heap = argument;
    struct background_thread *background = &heap->background;
    struct mutator *self = &heap->world.background;
    pthread_setname_np(pthread_self(), "GC Concurrent");
    for (;;) {
        uint32_t wakeups = LOAD_ACQUIRE(&background->wakeups);
        if (LOAD_ACQUIRE(&background->exiting)) return NULL;
        mutator_leave_safe_region(self);
        while (heap->collector->background_step(heap->collector)) mutator_poll(self);
        mutator_enter_safe_region(self);
        os_futex_wait(&background->wakeups, wakeups, OS_FOREVER);
    }
}

static void advance(uint32_t *counter) {
    __atomic_fetch_add(counter, 1, __ATOMIC_SEQ_CST);
    os_futex_wake_all(counter);
}

bool background_start(struct heap *heap) {
    struct background_thread *background = &heap->background;
    if (!background->started)
        background->started = pthread_create(&background->thread, NULL, run, heap) == 0;
    return background->started;
}

void background_wake(struct heap *heap) {
    advance(&heap->background.wakeups);
}

void background_finish_cycle(struct heap *heap) {
    advance(&heap->background.finished_cycles);
}

void background_await_cycle(struct mutator *self, uint32_t finished_cycles) {
    uint32_t *counter = &self->heap->background.finished_cycles;
    mutator_enter_safe_region(self);
    while (LOAD_ACQUIRE(counter) == finished_cycles)
        os_futex_wait(counter, finished_cycles, OS_FOREVER);
    mutator_leave_safe_region(self);
}

void background_stop(struct heap *heap) {
    struct background_thread *background = &heap->background;
    if (!background->started) return;
    STORE_RELEASE(&background->exiting, true);
    advance(&background->wakeups);
    pthread_join(background->thread, NULL);
}
