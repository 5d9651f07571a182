// explain.h: -XX:+ExplainGC, which is also -Xlog:gc+ergo=debug. The reasons are the policies' own;
// this only puts them into sentences, under the event that they led to. Called in a pause.
#pragma once

#include "heap/pause.h"

struct evacuation;

static inline bool explaining(const struct heap *heap) {
    return heap->flags->ExplainGC || LOG_ENABLED(heap->log, DEBUG, GC_ERGO);
}

// One sentence. The arguments are evaluated only if it is wanted.
#define EXPLAIN(heap, ...) (explaining(heap) ? explain_line(heap, __VA_ARGS__) : (void)0)
void explain_line(struct heap *heap, const char *format, ...) PRINTF_LIKE(2, 3);

#define STILL_NO_ROOM "there is still no room for the object"
#define LAST_RESORT "there is still no room, so all soft references are cleared"

void explain_request(struct heap *heap, const struct gc_request *request);
void explain_full(struct heap *heap, const char *reason);
void explain_evacuation(struct heap *heap, const struct evacuation *evacuation);
// Says nothing if the size is the same.
void explain_resize(struct heap *heap, const char *what, size_t from_bytes, size_t to_bytes,
                    const char *reason);

// Prints what has been said since the last event, under this one's title.
void explain_event(struct heap *heap, const struct gc_event *event);
// Drops what led to no event.
void explain_flush(struct heap *heap);
