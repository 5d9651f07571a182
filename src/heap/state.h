// state.h: the inside of a heap, which only the library sees.
#pragma once

#include "base/flags.h"
#include "base/log.h"
#include "base/os.h"
#include "base/text.h"
#include "heap/barrier/card_table.h"
#include "heap/barrier/satb.h"
#include "heap/collector/collector.h"
#include "heap/heap.h"
#include "heap/root_table.h"
#include "heap/shape.h"
#include "heap/space/prefault.h"
#include "heap/trace/gang.h"
#include "heap/trace/livemap.h"

// The mutators, and the right to stop them. All but `owner` belong to the holder of `lock`.
struct world {
    pthread_mutex_t lock;
    struct mutator *owner;
    unsigned lock_depth;
    unsigned stop_depth;
    bool packed; // this stop began with a compaction, and nothing was allocated since
    // Set while a collection waits for critical sections to end, so that no new one begins.
    uint32_t waiting_collections;
    // Heads the list. The thread that collects concurrently is stopped like any other.
    struct mutator background;
};

// The current stop of the world for collection, which may hold several logged events.
struct pause {
    int64_t event_start_ns; // the request to stop, then the end of the previous event
    bool unloading;
    struct text explanation; // lines not yet printed
};

struct background_thread {
    pthread_t thread;
    bool started;
    bool exiting;
    uint32_t wakeups;         // a futex
    uint32_t finished_cycles; // a futex; abandoned cycles count
};

struct heap {
    // Fixed at creation.
    struct flags *flags;
    struct log *log;
    struct heap_client client;
    struct ref_format format;
    char *base, *end;
    struct collector *collector;

    struct shape_table types;
    struct card_table cards;
    struct livemap livemap;
    struct root_table roots;
    struct satb satb;
    struct prefault_queue prefaults;
    struct gang gang;
    struct world world;
    struct background_thread background;

    // Written in pauses.
    struct pause pause;
    VECTOR(struct range) compacted; // where the last compaction left the objects
    struct heap_statistics statistics;
    uint64_t collections; // pauses that may have made room
    unsigned next_event_id;
    int64_t soft_clock_ms;
    size_t used_after_collection_bytes;
    struct object *pending_references; // which a mutator may also take

    void (*observer)(const struct collection_report *);
    uint64_t detached_allocated_bytes;
    size_t allocated_in_old_bytes; // since the last collection
    uint64_t stress_allocations;
    uint32_t hash_seeds;
};

void mutator_init(struct heap *heap, struct mutator *mutator, enum mutator_state state);
void mutator_retire_tlab(struct mutator *mutator);

// The client's mutators.
#define FOR_EACH_MUTATOR(mutator, heap) \
    for (struct mutator *mutator = heap_first_mutator(heap); (mutator); (mutator) = (mutator)->next)
