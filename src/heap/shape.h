// shape.h: layouts in the form that the collector's loops read.
//
// One table entry gives an object's size and its references near the header. Whatever does not
// fit there (far fields, trailing references, a referent, an owner field) makes a shape complex,
// and is read from a private copy of the layout.
#pragma once

#include <pthread.h>

#include "base/vector.h"
#include "heap/access.h"
#include "heap/layout.h"
#include "heap/space/space.h"

enum shape_kind {
    SHAPE_UNUSED,
    SHAPE_PLAIN,
    SHAPE_COMPLEX,
    SHAPE_PRIMITIVE_ARRAY,
    SHAPE_REFERENCE_ARRAY,
};

// Gaps in a space are filled with these, so that it can be walked.
enum { TYPE_FILLER_WORD = 1, TYPE_FILLER_ARRAY, TYPE_FIRST_CLIENT };

enum { SHAPE_MAP_BITS = 64, SHAPE_MAP_LAST_OFFSET = 4 * (SHAPE_MAP_BITS - 1) };

struct shape {
    // Bit i is the reference at SHAPE_MAP_LAST_OFFSET - 4i. Later fields come first, so that a
    // stack gives them back in order.
    uint64_t reference_map;
    uint32_t bytes; // 0 if the instance says
    uint8_t kind;
    uint8_t element_shift;
    struct root_set *owner; // never NULL
    // Complex shapes only. Its reference_offsets are just those beyond the map, less the referent.
    struct layout *layout;
};

struct shape_table {
    struct shape *shapes; // by type id; an entry is written before any instance exists
    pthread_mutex_t lock; // guards the rest
    uint32_t next_type;
    VECTOR(uint32_t) free_types;
};

bool shape_table_init(struct heap *heap);
void shape_table_destroy(struct shape_table *table);

ALWAYS_INLINE const struct shape *shape_of(const struct shape *shapes,
                                           const struct object *object) {
    return &shapes[object_type(object)];
}

ALWAYS_INLINE uint32_t object_count_field(const struct object *object, uint32_t offset) {
    return *(uint32_t *)object_field(object, offset);
}

ALWAYS_INLINE size_t shape_bytes(const struct shape *shape, const struct object *object) {
    if (LIKELY(shape->bytes)) return shape->bytes;
    if (LIKELY(shape->kind != SHAPE_COMPLEX))
        return array_bytes(array_length(object), shape->element_shift);
    return object_count_field(object, shape->layout->total_bytes_offset);
}

// `bytes` is no more than an array of longs can have.
static inline void filler_write(char *start, size_t bytes) {
    struct object *filler = (struct object *)start;
    bool is_array = bytes >= ARRAY_ELEMENTS_OFFSET;
    filler->header = header_for_type(is_array ? TYPE_FILLER_ARRAY : TYPE_FILLER_WORD);
    if (is_array)
        *(int32_t *)object_field(filler, ARRAY_LENGTH_OFFSET) =
            (int32_t)((bytes - ARRAY_ELEMENTS_OFFSET) / 8);
}

static inline bool shape_has_references(const struct shape *shape) {
    return shape->reference_map || shape->kind == SHAPE_COMPLEX ||
           shape->kind == SHAPE_REFERENCE_ARRAY;
}

static inline bool layout_is_reference(const struct layout *layout) {
    return layout->kind >= LAYOUT_SOFT_REFERENCE;
}

// Runs `body` with `slot` set to each reference that the map describes.
#define FOR_EACH_MAPPED_SLOT(slot, shape, object)                                             \
    for (uint64_t unvisited = (shape)->reference_map;                                         \
         unvisited &&                                                                         \
         ((slot) = (char *)(object) + SHAPE_MAP_LAST_OFFSET - 4 * __builtin_ctzll(unvisited), \
         true);                                                                               \
         unvisited &= unvisited - 1)

// Consecutive references: an array's elements, or those that trail a sized object.
struct slot_run {
    char *first;
    size_t count;
};

ALWAYS_INLINE struct slot_run shape_slot_run(const struct shape *shape,
                                             const struct object *object) {
    if (shape->kind == SHAPE_REFERENCE_ARRAY)
        return (struct slot_run){array_elements(object), (size_t)array_length(object)};
    if (shape->kind != SHAPE_COMPLEX || shape->layout->kind != LAYOUT_SIZED)
        return (struct slot_run){0};
    return (struct slot_run){object_field(object, shape->layout->instance_bytes),
                             object_count_field(object, shape->layout->trailing_count_offset)};
}

// Large arrays are often sparse, so their slots are first tested a group at a time.
enum { SLOT_GROUP_BYTES = 64 };

// `group` is 8-aligned.
ALWAYS_INLINE bool slot_group_is_null(const char *group) {
    const uint64_t *words = (const uint64_t *)group;
    uint64_t bits = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < SLOT_GROUP_BYTES / sizeof *words; i++) bits |= LOAD_RELAXED(&words[i]);
    return !bits;
}

// Visits the slots of [first, end), which starts 8-aligned, but may skip null ones.
ALWAYS_INLINE void visit_slots(struct ref_format format, char *first, char *end,
                               void (*visit)(void *, char *slot), void *context) {
    for (; first + SLOT_GROUP_BYTES <= end; first += SLOT_GROUP_BYTES) {
        if (slot_group_is_null(first)) continue;
        for (size_t at = 0; at < SLOT_GROUP_BYTES; at += format.bytes) visit(context, first + at);
    }
    for (; first < end; first += format.bytes) visit(context, first);
}

// The same from the last slot to the first, so that a stack gives them back in order. A run
// shorter than a group need not be aligned.
ALWAYS_INLINE void visit_slots_backward(struct ref_format format, struct slot_run run,
                                        void (*visit)(void *, char *slot), void *context) {
    size_t at = run.count * format.bytes;
    while (at % SLOT_GROUP_BYTES) visit(context, run.first + (at -= format.bytes));
    for (; at; at -= SLOT_GROUP_BYTES) {
        char *group = run.first + at - SLOT_GROUP_BYTES;
        if (slot_group_is_null(group)) continue;
        for (size_t in = SLOT_GROUP_BYTES; in;) visit(context, group + (in -= format.bytes));
    }
}

// Visits an object's slots, referent included, and may skip null ones. If `part` is not NULL, only
// the slots in that. `visit` is meant to be inlined.
ALWAYS_INLINE void shape_visit_slots(struct ref_format format, const struct shape *shape,
                                     const struct object *object, const struct range *part,
                                     void (*visit)(void *, char *slot), void *context) {
    char *slot;
    FOR_EACH_MAPPED_SLOT (slot, shape, object)
        if (!part || range_contains(*part, slot)) visit(context, slot);
    if (LIKELY(shape->kind == SHAPE_PLAIN || shape->kind == SHAPE_PRIMITIVE_ARRAY)) return;

    if (shape->kind == SHAPE_COMPLEX) {
        const struct layout *layout = shape->layout;
        for (uint32_t i = 0; i < layout->reference_count + layout_is_reference(layout); i++) {
            slot = object_field(object, i < layout->reference_count ? layout->reference_offsets[i]
                                                                    : layout->referent_offset);
            if (!part || range_contains(*part, slot)) visit(context, slot);
        }
    }
    struct slot_run run = shape_slot_run(shape, object);
    if (!run.count) return;
    char *end = run.first + run.count * format.bytes;
    visit_slots(format, part ? MAX(run.first, part->start) : run.first,
                part ? MIN(end, part->end) : end, visit, context);
}

// The same format with a constant width, which is how a loop is specialized for one.
ALWAYS_INLINE struct ref_format ref_format_of_width(struct ref_format format, bool narrow) {
    return (struct ref_format){narrow, format.shift, narrow ? 4 : 8, narrow ? 2 : 3};
}

// For the collector's own loops, where the compiler may reorder what it likes.
ALWAYS_INLINE struct object *slot_read(struct ref_format format, const void *slot) {
    return format.narrow ? ref_decode(format, *(const uint32_t *)slot)
                         : *(struct object *const *)slot;
}

ALWAYS_INLINE void slot_write(struct ref_format format, void *slot, struct object *value) {
    if (format.narrow)
        *(uint32_t *)slot = ref_encode(format, value);
    else
        *(struct object **)slot = value;
}
