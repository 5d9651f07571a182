#include "heap/trace/gang.h"

#include <string.h>

#include "base/os.h"

struct gang_helper {
    struct gang *gang;
    unsigned number;
    pthread_t thread;
};

void gang_init(struct gang *gang, unsigned size, int64_t solo_ns) {
    *gang = (struct gang){.size = size, .active = size, .solo_ns = solo_ns};
    gang->workers = aligned_alloc(_Alignof(struct worker), size * sizeof(struct worker));
    CHECK(gang->workers, "out of native memory");
    memset(gang->workers, 0, size * sizeof(struct worker));
    gang->helpers = xcalloc(size - 1, sizeof *gang->helpers);
    pthread_mutex_init(&gang->lock, NULL);
    pthread_cond_init(&gang->task_offered, NULL);
    pthread_cond_init(&gang->helpers_left, NULL);
}

void gang_destroy(struct gang *gang) {
    if (!gang->workers) return;
    pthread_mutex_lock(&gang->lock);
    gang->exiting = true;
    pthread_cond_broadcast(&gang->task_offered);
    pthread_mutex_unlock(&gang->lock);
    for (unsigned i = 0; i < gang->started_helpers; i++)
        pthread_join(gang->helpers[i].thread, NULL);
    for (unsigned i = 0; i < gang->size; i++) worker_destroy(&gang->workers[i]);
    free(gang->workers);
    free(gang->helpers);
}

static void *help(void *argument) {
    struct gang_helper *helper = argument;
    struct gang *gang = helper->gang;
    pthread_setname_np(pthread_self(), "GC Thread");
    LOCK_SCOPE(&gang->lock);
    for (uint64_t last_task = 0; !gang->exiting;) {
        if (!gang->task || gang->task_number == last_task || helper->number >= gang->active) {
            pthread_cond_wait(&gang->task_offered, &gang->lock);
            continue;
        }
        last_task = gang->task_number;
        void (*task)(void *, struct worker *) = gang->task;
        gang->helpers_inside++;
        pthread_mutex_unlock(&gang->lock);
        task(gang->argument, &gang->workers[helper->number]);
        pthread_mutex_lock(&gang->lock);
        if (--gang->helpers_inside == 0) pthread_cond_signal(&gang->helpers_left);
    }
    return NULL;
}

// A helper that cannot be started is like one that wakes too late.
static void start_helpers(struct gang *gang) {
    while (gang->started_helpers + 1 < gang->active) {
        struct gang_helper *helper = &gang->helpers[gang->started_helpers];
        *helper = (struct gang_helper){.gang = gang, .number = gang->started_helpers + 1};
        if (pthread_create(&helper->thread, NULL, help, helper) != 0) return;
        gang->started_helpers++;
    }
}

void gang_run(struct gang *gang, void (*task)(void *argument, struct worker *worker),
              void *argument) {
    pthread_mutex_lock(&gang->lock);
    gang->task = task;
    gang->argument = argument;
    gang->task_number++;
    pthread_mutex_unlock(&gang->lock);
    pthread_cond_broadcast(&gang->task_offered);
    start_helpers(gang);

    task(argument, &gang->workers[0]);

    LOCK_SCOPE(&gang->lock);
    gang->task = NULL;
    while (gang->helpers_inside) pthread_cond_wait(&gang->helpers_left, &gang->lock);
}
