// heap.h: creating a heap, collecting it, and asking about it.
#pragma once

#include "heap/mutator.h"

struct flags;
struct log;
struct root_set;
struct root_visitor;
struct text;

struct metaspace_usage {
    size_t used_bytes;
    size_t committed_bytes;
    size_t reserved_bytes;
};

// What the heap needs from its client; only the first is required. No callback may reach a
// safepoint, nor take a lock that a thread can hold across one.
struct heap_client {
    // In a pause, perhaps several times, and on any thread, but never on two at once.
    void (*visit_thread_roots)(struct mutator *mutator, struct root_visitor *visitor);
    void (*visit_global_roots)(void *context, struct root_visitor *visitor);

    // In a pause, once objects have stopped moving: nothing keeps this owned set alive. The client
    // destroys it and unregisters its types, then or later.
    void (*root_set_died)(void *context, struct root_set *set);
    // At the end of every pause that collects, with the world still stopped. `unloading` tells
    // whether the whole heap was marked, so that owned sets could die.
    void (*collection_finished)(void *context, bool unloading);
    // In a pause: the time that soft references are to stamp themselves with from now on.
    void (*set_soft_clock)(void *context, int64_t now_ms);
    // After a pause that left references for heap_take_pending_references.
    void (*references_pending)(void *context);

    struct metaspace_usage (*metaspace_usage)(void *context);
    void *context;
};

// Chooses the collector and the sizes, records them in `flags`, and reserves the heap. On failure
// returns NULL and sets *error to a malloc'ed message. `flags` and `log` must outlive the heap.
struct heap *heap_create(struct flags *flags, struct log *log, const struct heap_client *client,
                         char **error);
// Every mutator has detached.
void heap_destroy(struct heap *heap);

enum gc_cause {
    GC_CAUSE_ALLOCATION_FAILURE,
    GC_CAUSE_EXPLICIT, // ignored under -XX:+DisableExplicitGC
    GC_CAUSE_METADATA_THRESHOLD,
    GC_CAUSE_METADATA_CLEAR_SOFT, // the last try before a metaspace error
    GC_CAUSE_HEAP_INSPECTION,
    GC_CAUSE_HEAP_DUMP,
    GC_CAUSE_DIAGNOSTIC_COMMAND,
    GC_CAUSE_ERGONOMICS,
    GC_CAUSE_STRESS,
    GC_CAUSE_CONCURRENT_CYCLE,
    GC_CAUSE_CRITICAL_SECTION, // an allocation failure that had to wait for one
    GC_CAUSE_FINAL_REMARK,
    GC_CAUSE_EVACUATION,
    GC_CAUSE_HUMONGOUS_ALLOCATION,
};

const char *gc_cause_name(enum gc_cause cause);

// Collect the whole heap, or the young generation. Safepoints.
void heap_collect(struct mutator *self, enum gc_cause cause);
void heap_collect_young(struct mutator *self, enum gc_cause cause);
// Collects the whole heap and leaves the world stopped, which makes heap_for_each_object a linear
// scan. The caller does not allocate before its heap_resume_world.
void heap_collect_and_stop_world(struct mutator *self, enum gc_cause cause);

// Why this mutator's last allocation returned NULL, as the message of an OutOfMemoryError.
const char *heap_failure_message(const struct mutator *mutator);

// References that the collector has cleared or found finalizable, linked through their
// `discovered` fields and ending in NULL. Taking them empties the list.
bool heap_has_pending_references(const struct heap *heap);
struct object *heap_take_pending_references(struct mutator *self);
int64_t heap_soft_clock_ms(const struct heap *heap);

// Figures. Any thread may ask at any time; outside a pause they are approximate.

struct space_usage {
    const char *name; // of its memory pool
    size_t used_bytes;
    size_t committed_bytes;
    size_t max_bytes;
};

struct heap_usage {
    // The whole heap, less the empty survivor space: Runtime's totalMemory and maxMemory.
    size_t used_bytes;
    size_t committed_bytes;
    size_t max_bytes;
    struct space_usage eden, survivors[2], old;
    unsigned occupied_survivor;
};

struct collection_statistics {
    const char *name; // of its management bean
    uint64_t count;
    uint64_t total_ns;
    uint64_t last_end_ns; // by the monotonic clock; the heap's creation if there has been none
};

struct heap_statistics {
    struct collection_statistics young, full, concurrent_pauses;
    unsigned tenuring_threshold;
    const char *cause, *last_cause; // of the collection under way and of the one before, or NULL
};

struct collection_report {
    enum collection_kind { COLLECTION_YOUNG, COLLECTION_FULL, COLLECTION_CONCURRENT_PAUSE } kind;
    enum gc_cause cause;
    int64_t start_ns, end_ns;
    unsigned workers;
    struct heap_usage before, after;
};

// The one observer is called in the pause, after each collection that the statistics count.
void heap_observe_collections(struct heap *heap,
                              void (*observer)(const struct collection_report *));

// All that mutators have allocated, detached ones too. A safepoint.
uint64_t heap_allocated_bytes(struct mutator *self);

struct heap_usage heap_usage(const struct heap *heap);
struct heap_statistics heap_statistics(const struct heap *heap);
const char *heap_collector_name(const struct heap *heap);
// Whether `address` is in the range reserved for objects.
bool heap_contains(const struct heap *heap, const void *address);

// Stops the world and shows every object that is reachable, if only weakly. `visit` must not
// allocate.
void heap_for_each_object(struct mutator *self, void (*visit)(struct object *, void *argument),
                          void *argument);

// Stops the world and checks every root, object and card. Returns NULL if the heap is sound, or
// else a malloc'ed description of the first fault.
char *heap_verify(struct mutator *self);

// Appends a line for each generation and space.
void heap_describe(struct heap *heap, struct text *out);
// Prints the summary that the GC logs end with, if they are on.
void heap_log_exit_summary(struct heap *heap);
