// gang.h: the threads that share a pause's work.
//
// The thread that asked for the pause is worker 0 and starts alone, without atomic operations.
// Helpers are woken only once the work has lasted long enough to repay that, and nobody waits for
// a helper that has not yet woken when the work ends.
#pragma once

#include <pthread.h>

#include "heap/trace/worker.h"

struct gang_helper;

struct gang {
    struct worker *workers;
    unsigned size;
    unsigned active; // workers that the current phase may use
    int64_t solo_ns; // how long worker 0 works alone

    struct gang_helper *helpers; // size - 1 of them, started at first need
    unsigned started_helpers;
    pthread_mutex_t lock; // guards the rest
    pthread_cond_t task_offered, helpers_left;
    void (*task)(void *argument, struct worker *worker); // NULL once worker 0 has finished
    void *argument;
    uint64_t task_number;
    unsigned helpers_inside;
    bool exiting;
};

void gang_init(struct gang *gang, unsigned size, int64_t solo_ns);
void gang_destroy(struct gang *gang);

// Runs the task on the calling thread, and on any helper that joins before it returns there.
void gang_run(struct gang *gang, void (*task)(void *argument, struct worker *worker),
              void *argument);
