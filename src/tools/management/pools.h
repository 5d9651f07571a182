// pools.h: the history of each memory pool, and the events that listeners are waiting for.
//
// This side holds only numbers, so collections can feed it from inside their pauses. It has one
// lock, which nobody holds across a safepoint.
#pragma once

#include "heap/heap.h"

enum pool { POOL_CODE, POOL_METASPACE, POOL_EDEN, POOL_SURVIVOR, POOL_OLD, POOL_COUNT };
enum { COLLECTION_KINDS = COLLECTION_CONCURRENT_PAUSE + 1 };

static inline bool pool_is_heap(enum pool pool) {
    return pool >= POOL_EDEN;
}

static inline bool pool_is_collected_by(enum pool pool, enum collection_kind kind) {
    if (pool == POOL_OLD) return kind != COLLECTION_YOUNG;
    return pool_is_heap(pool) && kind != COLLECTION_CONCURRENT_PAUSE;
}

// In each, max_bytes is SIZE_MAX if there is no limit.
struct pool_usages {
    struct space_usage of[POOL_COUNT];
};

struct collection_record {
    uint64_t number; // among collections of its kind, from 1; 0 if there has been none
    enum collection_kind kind;
    enum gc_cause cause;
    int64_t start_ms, end_ms; // since the VM started
    unsigned workers;
    struct pool_usages before, after;
};

// Starts following collections.
void pools_start(void);

struct pool_usages pools_now(void);
struct pool_usages pools_at_start(void);
struct space_usage pool_peak(enum pool pool);
void pool_reset_peak(enum pool pool);
struct space_usage pool_after_collection(enum pool pool);
struct collection_statistics pools_collector(enum collection_kind kind);
struct collection_record pools_last_collection(enum collection_kind kind);

// A usage sensor fires when its pool rises to the threshold; a collection sensor, whenever a
// collection leaves the pool there. Either clears when the pool is found below it.
enum sensor { SENSOR_USAGE, SENSOR_COLLECTION, SENSOR_KINDS };

// 0 turns the sensor off.
void pool_set_threshold(enum pool pool, enum sensor sensor, size_t bytes);
void pools_announce_collections(enum collection_kind kind, bool enabled);

struct memory_event {
    enum { EVENT_COLLECTION, EVENT_SENSOR_FIRED, EVENT_SENSOR_CLEARED } type;
    union {
        struct collection_record collection;
        struct {
            enum pool pool;
            enum sensor sensor;
            struct space_usage usage;
        };
    };
    struct memory_event *next;
};

// Returns the next event, for the caller to free. Failing that, waits, and returns NULL when it is
// time to call pools_now and ask again. The caller is in a safe region.
struct memory_event *pools_await_event(void);
