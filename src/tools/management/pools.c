#include "tools/management/pools.h"

#include <stdlib.h>

#include "base/os.h"
#include "class/metaspace.h"
#include "jit/statistics.h"
#include "runtime/vm.h"

// Allocation does not look at thresholds, so between collections they are polled.
#define POLL_INTERVAL_NS (50 * NS_PER_MS)

struct sensor_state {
    size_t threshold_bytes;
    bool fired;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pool_usages at_start, peaks, after_collection;
static struct collection_record last_collections[COLLECTION_KINDS];
static bool announcing[COLLECTION_KINDS];
static struct sensor_state sensors[POOL_COUNT][SENSOR_KINDS];
static struct memory_event *first_event, **event_tail = &first_event;
static uint32_t wakeups; // a futex for the thread that awaits events

static void wake_listener(void) {
    wakeups++;
    os_futex_wake_one(&wakeups);
}

static void post(struct memory_event event) {
    *event_tail = xmalloc(sizeof event);
    **event_tail = event;
    event_tail = &(*event_tail)->next;
    wake_listener();
}

static void sense(enum pool pool, enum sensor sensor, struct space_usage usage) {
    struct sensor_state *state = &sensors[pool][sensor];
    bool above = state->threshold_bytes && usage.used_bytes >= state->threshold_bytes;
    if (above != state->fired || (above && sensor == SENSOR_COLLECTION))
        post((struct memory_event){.type = above ? EVENT_SENSOR_FIRED : EVENT_SENSOR_CLEARED,
                                   .pool = pool,
                                   .sensor = sensor,
                                   .usage = usage});
    state->fired = above;
}

// Every look at the pools passes through here, and so feeds the peaks and the usage sensors.
static struct pool_usages observe(struct heap_usage heap) {
    struct metaspace_usage metaspace = metaspace_usage();
    struct jit_statistics jit = jit_statistics();
    struct pool_usages usages = {{
        [POOL_CODE] = {"CodeCache", jit.code_used_bytes, jit.code_committed_bytes,
                       vm.flags.ReservedCodeCacheSize},
        [POOL_METASPACE] = {"Metaspace", metaspace.used_bytes, metaspace.committed_bytes,
                            vm.flags.MaxMetaspaceSize},
        [POOL_EDEN] = heap.eden,
        [POOL_SURVIVOR] = heap.survivors[heap.occupied_survivor],
        [POOL_OLD] = heap.old,
    }};
    for (enum pool pool = 0; pool < POOL_COUNT; pool++) {
        struct space_usage *usage = &usages.of[pool], *peak = &peaks.of[pool];
        // The figures are read one by one, and MemoryUsage refuses any that are out of order.
        usage->committed_bytes = MAX(usage->committed_bytes, usage->used_bytes);
        usage->max_bytes = MAX(usage->max_bytes, usage->committed_bytes);
        *peak = (struct space_usage){usage->name, MAX(peak->used_bytes, usage->used_bytes),
                                     MAX(peak->committed_bytes, usage->committed_bytes),
                                     MAX(peak->committed_bytes, usage->max_bytes)};
        sense(pool, SENSOR_USAGE, *usage);
    }
    return usages;
}

struct collection_statistics pools_collector(enum collection_kind kind) {
    struct heap_statistics statistics = heap_statistics(vm.heap);
    if (kind == COLLECTION_YOUNG) return statistics.young;
    return kind == COLLECTION_FULL ? statistics.full : statistics.concurrent_pauses;
}

static void note_collection(const struct collection_report *report) {
    LOCK_SCOPE(&lock);
    struct pool_usages before = observe(report->before);
    struct collection_record record = {
        .number = pools_collector(report->kind).count,
        .kind = report->kind,
        .cause = report->cause,
        .start_ms = (report->start_ns - vm.start_ns) / NS_PER_MS,
        .end_ms = (report->end_ns - vm.start_ns) / NS_PER_MS,
        .workers = report->workers,
        .before = before,
        .after = observe(report->after),
    };
    last_collections[record.kind] = record;
    for (enum pool pool = 0; pool < POOL_COUNT; pool++) {
        if (!pool_is_collected_by(pool, record.kind)) continue;
        after_collection.of[pool] = record.after.of[pool];
        sense(pool, SENSOR_COLLECTION, record.after.of[pool]);
    }
    if (announcing[record.kind])
        post((struct memory_event){.type = EVENT_COLLECTION, .collection = record});
}

void pools_start(void) {
    at_start = pools_now();
    for (enum pool pool = 0; pool < POOL_COUNT; pool++)
        after_collection.of[pool].max_bytes = at_start.of[pool].max_bytes;
    heap_observe_collections(vm.heap, note_collection);
}

struct pool_usages pools_now(void) {
    LOCK_SCOPE(&lock);
    return observe(heap_usage(vm.heap));
}

struct pool_usages pools_at_start(void) {
    return at_start;
}

struct space_usage pool_peak(enum pool pool) {
    LOCK_SCOPE(&lock);
    observe(heap_usage(vm.heap));
    return peaks.of[pool];
}

void pool_reset_peak(enum pool pool) {
    LOCK_SCOPE(&lock);
    peaks.of[pool] = (struct space_usage){0};
    observe(heap_usage(vm.heap));
}

struct space_usage pool_after_collection(enum pool pool) {
    LOCK_SCOPE(&lock);
    return after_collection.of[pool];
}

struct collection_record pools_last_collection(enum collection_kind kind) {
    LOCK_SCOPE(&lock);
    return last_collections[kind];
}

void pool_set_threshold(enum pool pool, enum sensor sensor, size_t bytes) {
    LOCK_SCOPE(&lock);
    sensors[pool][sensor].threshold_bytes = bytes;
    observe(heap_usage(vm.heap));
    wake_listener();
}

void pools_announce_collections(enum collection_kind kind, bool enabled) {
    LOCK_SCOPE(&lock);
    announcing[kind] = enabled;
}

static bool needs_polling(void) {
    for (enum pool pool = 0; pool < POOL_COUNT; pool++)
        if (sensors[pool][SENSOR_USAGE].threshold_bytes) return true;
    return false;
}

struct memory_event *pools_await_event(void) {
    LOCK_SCOPE(&lock);
    if (first_event) {
        struct memory_event *event = first_event;
        first_event = event->next;
        if (!first_event) event_tail = &first_event;
        return event;
    }
    uint32_t seen = wakeups;
    int64_t deadline_ns = needs_polling() ? os_monotonic_ns() + POLL_INTERVAL_NS : OS_FOREVER;
    pthread_mutex_unlock(&lock);
    os_futex_wait(&wakeups, seen, deadline_ns);
    pthread_mutex_lock(&lock);
    return NULL;
}
