// tracer.c: load balancing.
//
// Stacks are private, so pushing and popping need no fence. Between slices a worker looks at
// whether another is idle, and if so puts the oldest of its entries, which tend to stand for the
// most work, into a shared pool. Tracing has ended when the pool is empty and nobody is busy.
#include "heap/trace/tracer.h"

#include <string.h>

#include "heap/state.h"

enum { PARCEL_ENTRIES = 512, IDLE_SPINS = 20000 };

struct parcel {
    struct parcel *next;
    size_t count;
    uintptr_t entries[];
};

struct pool {
    struct tracer *tracer;
    bool gathering;
    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct parcel *parcels;
    unsigned busy;
    int wanted;       // idle workers less parcels; also read without the lock
    uint32_t changes; // what idle workers spin on
};

static bool step(struct pool *pool, struct worker *worker, bool shared) {
    struct tracer *tracer = pool->tracer;
    if (pool->gathering || !worker_has_work(worker))
        return tracer->find_work && tracer->find_work(tracer, worker);
    tracer->drain(tracer, worker, shared);
    return true;
}

static void share(struct pool *pool, struct worker *worker) {
    size_t count = MIN((size_t)(worker->top - worker->base) / 2, (size_t)PARCEL_ENTRIES);
    if (!count) return;
    size_t bytes = count * sizeof(uintptr_t);
    struct parcel *parcel = xmalloc(sizeof *parcel + bytes);
    parcel->count = count;
    memcpy(parcel->entries, worker->base, bytes);
    worker->top -= count;
    memcpy(worker->base, worker->top, bytes);

    LOCK_SCOPE(&pool->lock);
    parcel->next = pool->parcels;
    pool->parcels = parcel;
    STORE_RELAXED(&pool->wanted, pool->wanted - 1);
    STORE_RELAXED(&pool->changes, pool->changes + 1);
    pthread_cond_signal(&pool->changed);
}

// Called and returns with the lock held. Spins first, since work is usually a slice away.
static void await_change(struct pool *pool) {
    uint32_t seen = pool->changes;
    pthread_mutex_unlock(&pool->lock);
    for (int spins = 0; spins < IDLE_SPINS && LOAD_RELAXED(&pool->changes) == seen; spins++) {
    }
    pthread_mutex_lock(&pool->lock);
    if (pool->changes == seen) pthread_cond_wait(&pool->changed, &pool->lock);
}

// Returns false when tracing has ended.
static bool await_work(struct pool *pool, struct worker *worker) {
    LOCK_SCOPE(&pool->lock);
    pool->busy--;
    STORE_RELAXED(&pool->wanted, pool->wanted + 1);
    while (!pool->parcels && pool->busy) await_change(pool);
    struct parcel *parcel = pool->parcels;
    if (!parcel) {
        STORE_RELAXED(&pool->changes, pool->changes + 1);
        pthread_cond_broadcast(&pool->changed);
        return false;
    }
    pool->parcels = parcel->next;
    pool->busy++;
    for (size_t i = 0; i < parcel->count; i++) work_push(worker, parcel->entries[i]);
    free(parcel);
    return true;
}

static void work_together(void *argument, struct worker *worker) {
    struct pool *pool = argument;
    if (worker != pool->tracer->heap->gang.workers) {
        LOCK_SCOPE(&pool->lock);
        pool->busy++;
    }
    if (pool->gathering) {
        while (step(pool, worker, true)) {
        }
        return;
    }
    do {
        while (step(pool, worker, true))
            if (LOAD_RELAXED(&pool->wanted) > 0) share(pool, worker);
    } while (await_work(pool, worker));
}

static void run(struct tracer *tracer, bool gathering) {
    struct gang *gang = &tracer->heap->gang;
    struct pool pool = {.tracer = tracer,
                        .gathering = gathering,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .changed = PTHREAD_COND_INITIALIZER,
                        .busy = 1};
    int64_t solo_end_ns = os_monotonic_ns() + gang->solo_ns;
    while (gang->active == 1 || os_monotonic_ns() < solo_end_ns)
        if (!step(&pool, gang->workers, false)) return;
    gang_run(gang, work_together, &pool);
    for (unsigned i = 1; i < gang->active; i++) worker_take_all(gang->workers, &gang->workers[i]);
}

void trace_to_end(struct tracer *tracer) {
    run(tracer, false);
}

void trace_gather(struct tracer *tracer) {
    run(tracer, true);
}
