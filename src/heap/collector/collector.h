// collector.h: what every collector provides. Each embeds this struct in its own state.
#pragma once

#include "heap/heap.h"
#include "heap/space/space.h"

struct text;

// Memory for one object and, if it is longer than that, for a buffer after it.
struct allocation {
    struct range range; // empty if there is no room
    bool zeroed;
    bool old;
};

struct gc_request {
    enum gc_cause cause;
    bool whole_heap;
    size_t bytes; // if not 0, collect as much as it takes to allocate these

    // Results.
    struct allocation allocation;
    bool overhead_limit_exceeded;
    bool wait_for_cycle; // the work was left to the background thread
    bool ask_again;      // but that cycle began before the request
};

struct collector {
    const char *name;
    bool needs_satb;

    // Called by any running mutator, and never collects.
    struct allocation (*allocate)(struct collector *, size_t object_bytes, size_t desired_bytes);
    // The same, as a last resort: in whichever space has or can be given room.
    struct allocation (*allocate_anywhere)(struct collector *, size_t bytes);
    // Called with the world stopped and every buffer retired.
    void (*collect)(struct collector *, struct gc_request *request);
    // Does a short piece of concurrent work on the background thread. False if there is none.
    bool (*background_step)(struct collector *);

    bool (*is_young)(const struct collector *, const struct object *object);
    struct heap_usage (*usage)(const struct collector *);
    // Appends the lines of the summary that the logs end with.
    void (*summarize)(const struct collector *, struct text *out);
    // Appends the lines of -Xlog:gc+heap for one event.
    void (*describe_change)(const struct collector *, const struct heap_usage *before,
                            const struct heap_usage *after, struct text *out);

    // For verification. Each returns NULL, or what is wrong with something reachable. An object
    // is checked first with an empty extent, which asks whether its header may be read.
    const char *(*check_extent)(const struct collector *, struct range extent);
    const char *(*check_slot)(const struct collector *, const void *slot,
                              const struct object *target);

    void (*destroy)(struct collector *);
};

// Each settles its sizes in heap->flags and calls heap_reserve. NULL and *error on failure.
struct collector *generational_create(struct heap *heap, char **error);
struct collector *g1_create(struct heap *heap, char **error);

// Reserves the heap's addresses and side tables. Returns NULL, or a malloc'ed message.
char *heap_reserve(struct heap *heap, size_t bytes, size_t alignment);
// Huge pages would swell a small program, so the start of a space keeps small ones.
void heap_advise_huge_pages(struct heap *heap, struct range range, size_t small_paged_bytes);
