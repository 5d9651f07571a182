// object.h: the one word that starts every object, and the shape of arrays.
//
//   63        42 41 40 39        9 8    5    4         3         2       1      0
//  [   type id  |  -  |   hash    | age  | FAILED | FORWARDED | WAITERS PARKED LOCKED ]
//
// The three low bits are the client's, which changes them with atomic operations; the collector
// only preserves them. FAILED and FORWARDED are never seen outside a pause. A new object's header
// is its type id and nothing else.
#pragma once

#include "base/base.h"

struct object {
    uint64_t header;
};

#define HEADER_LOCKED ((uint64_t)1 << 0)
#define HEADER_PARKED ((uint64_t)1 << 1)
#define HEADER_WAITERS ((uint64_t)1 << 2)
#define HEADER_FORWARDED ((uint64_t)1 << 3)
#define HEADER_FAILED ((uint64_t)1 << 4)

enum {
    HEADER_AGE_SHIFT = 5,
    HEADER_AGE_MASK = 15,
    HEADER_HASH_SHIFT = 9,
    HEADER_HASH_MASK = 0x7fffffff,
    HEADER_TYPE_SHIFT = 42,
    TYPE_ID_LIMIT = 1 << 22,

    OBJECT_ALIGNMENT = 8,
    OBJECT_FIELDS_OFFSET = 8,
    ARRAY_LENGTH_OFFSET = 8,
    ARRAY_ELEMENTS_OFFSET = 16,
};

static inline uint64_t header_for_type(uint32_t type) {
    return (uint64_t)type << HEADER_TYPE_SHIFT;
}

static inline uint32_t header_type(uint64_t header) {
    return (uint32_t)(header >> HEADER_TYPE_SHIFT);
}

static inline uint32_t object_type(const struct object *object) {
    return header_type(LOAD_RELAXED(&object->header));
}

static inline void *object_field(const struct object *object, size_t offset) {
    return (char *)object + offset;
}

static inline int32_t array_length(const struct object *array) {
    return *(int32_t *)object_field(array, ARRAY_LENGTH_OFFSET);
}

static inline void *array_elements(const struct object *array) {
    return object_field(array, ARRAY_ELEMENTS_OFFSET);
}

static inline size_t array_bytes(int32_t length, unsigned element_shift) {
    return align_up(ARRAY_ELEMENTS_OFFSET + ((size_t)length << element_shift), OBJECT_ALIGNMENT);
}

// The identity hash, or 0 if the object has none yet.
static inline int32_t object_installed_hash(const struct object *object) {
    return (int32_t)(LOAD_RELAXED(&object->header) >> HEADER_HASH_SHIFT) & HEADER_HASH_MASK;
}

struct mutator;
int32_t object_install_hash(struct mutator *mutator, struct object *object);

// The identity hash, which is positive. Never reaches a safepoint.
static inline int32_t object_hash(struct mutator *mutator, struct object *object) {
    int32_t hash = object_installed_hash(object);
    return LIKELY(hash) ? hash : object_install_hash(mutator, object);
}
