// layout.h: how a client describes its types, so that the collector scans objects without calls.
#pragma once

#include "heap/object.h"

struct heap;
struct root_set;

enum layout_kind {
    LAYOUT_FIXED,
    LAYOUT_PRIMITIVE_ARRAY,
    LAYOUT_REFERENCE_ARRAY,
    LAYOUT_SIZED, // a fixed part, then as many references and bytes as the instance says
    LAYOUT_SOFT_REFERENCE,
    LAYOUT_WEAK_REFERENCE,
    LAYOUT_FINAL_REFERENCE,
    LAYOUT_PHANTOM_REFERENCE,
};

// All offsets are in bytes from the start of the object.
struct layout {
    enum layout_kind kind;

    // Every kind but arrays. The size includes the header and is a multiple of 8.
    uint32_t instance_bytes;
    const uint32_t *reference_offsets; // every reference field, inherited ones too, in any order
    uint32_t reference_count;

    // LAYOUT_PRIMITIVE_ARRAY: log2 of an element's size.
    uint32_t element_shift;

    // LAYOUT_SIZED: two int32 fields, to be set before the first safepoint after allocation. The
    // trailing references start at instance_bytes, and the total size is a multiple of 8.
    uint32_t total_bytes_offset;
    uint32_t trailing_count_offset;

    // Reference kinds: the fields of java.lang.ref.Reference, the first three of which are also
    // in reference_offsets. The timestamp is a soft reference's int64 of its last use.
    uint32_t referent_offset;
    uint32_t discovered_offset;
    uint32_t next_offset;
    uint32_t timestamp_offset;

    // A root set that every instance keeps alive, or NULL.
    struct root_set *owner;
    // If not 0, each instance also keeps alive the `struct root_set *` (or NULL) at this offset.
    uint32_t owner_offset;
};

// Returns the new type's id, which is never 0, or 0 if all ids are taken. Copies the layout. Any
// thread may call it, and it never reaches a safepoint.
uint32_t layout_register(struct heap *heap, const struct layout *layout);

// Frees the id of a type that has no reachable instance, for reuse.
void layout_unregister(struct heap *heap, uint32_t type);

size_t object_bytes(const struct heap *heap, const struct object *object);
