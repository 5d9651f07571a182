// mock_client.h: the smallest runtime that can use the heap: a few types, and threads whose roots
// are an array.
#pragma once

#include "base/flags.h"
#include "base/log.h"
#include "heap/access.h"
#include "heap/heap.h"
#include "heap/layout.h"
#include "heap/roots.h"

enum mock_type {
    MOCK_NODE,  // a stamp and two references
    MOCK_LARGE, // also has references too far from the header for a shape's map
    MOCK_BYTES,
    MOCK_ARRAY,
    MOCK_SIZED,
    MOCK_SOFT,
    MOCK_WEAK,
    MOCK_FINAL,
    MOCK_PHANTOM,
    MOCK_TYPE_COUNT,
};

// Offsets are the same for both widths of reference. Arrays have no stamp.
enum {
    MOCK_STAMP = 8,
    MOCK_FIRST = 16,
    MOCK_SECOND = 24,
    MOCK_NODE_BYTES = 32,
    MOCK_LARGE_FAR = 400,
    MOCK_LARGE_BYTES = 408,
    MOCK_SIZED_TOTAL = 32,
    MOCK_SIZED_COUNT = 36,
    MOCK_SIZED_OWNER = 40,
    MOCK_SIZED_BYTES = 48,
    MOCK_REFERENT = 32,
    MOCK_DISCOVERED = 40,
    MOCK_NEXT = 48,
    MOCK_TIMESTAMP = 56,
    MOCK_REFERENCE_BYTES = 64,

    MOCK_ROOTS = 64,
};

struct mock_thread {
    struct mutator mutator;
    struct mock_heap *mock;
    struct object *roots[MOCK_ROOTS];
};

struct mock_heap {
    struct flags flags;
    struct log log;
    struct heap *heap;
    uint32_t types[MOCK_TYPE_COUNT];
    struct mock_thread main; // attached to the thread that opened the heap
    struct root_set *last_dead_set;
    unsigned dead_sets;
};

// Whether a heap has logged this since the last one was opened, or the log was forgotten.
bool mock_has_logged(const char *text);
// The same for an extended regular expression.
bool mock_log_matches(const char *pattern);
void mock_forget_log(void);

// `options` is as "UseSerialGC=true MaxHeapSize=8m log:gc". Returns NULL and sets *error, which
// the caller frees, if the heap refuses them.
struct mock_heap *mock_try_open(const char *options, char **error);
struct mock_heap *mock_open(const char *options_format, ...) PRINTF_LIKE(1, 2);
void mock_close(struct mock_heap *mock);

void mock_attach(struct mock_heap *mock, struct mock_thread *thread);

// `length` counts an array's elements or a sized object's trailing references. NULL if there is no
// room.
struct object *mock_new(struct mock_thread *thread, enum mock_type type, int32_t length);
// A reference object to what is in roots[referent].
struct object *mock_new_reference(struct mock_thread *thread, enum mock_type type, int referent);

// The layout of MOCK_NODE.
struct layout mock_node_layout(void);

static inline struct object *mock_get(struct mock_thread *thread, struct object *object,
                                      size_t offset) {
    return ref_load(&thread->mutator, object_field(object, offset));
}

static inline void mock_set(struct mock_thread *thread, struct object *object, size_t offset,
                            struct object *value) {
    ref_store(&thread->mutator, object_field(object, offset), value);
}

static inline uint64_t *mock_stamp(const struct object *object) {
    return object_field(object, MOCK_STAMP);
}
