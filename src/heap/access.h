// access.h: every load and store of a reference in the heap, with its barriers.
//
// A slot is the address of a field or element, and is 4 or 8 bytes wide by the heap's ref_format.
// Nothing here is a safepoint.
//
// A store is, in this order:
//   1. if (mutator->satb_active) and the slot's old value is not null, mutator_satb_enqueue(old);
//   2. the store;
//   3. the byte at mutator->card_base + (slot >> CARD_SHIFT) = CARD_DIRTY.
//   4. in a heap that needs_summary, with `card` the address in step 3, the byte at
//      mutator->summary_base + (card >> SUMMARY_SHIFT) = 1.
// Step 3 takes the slot's address, not the object's, and may be skipped for a null. Both barriers
// may be skipped for the first store to a slot of an object allocated since the last safepoint.
// Loading a weak referent applies step 1 to the value loaded.
#pragma once

#include "heap/mutator.h"

enum { CARD_SHIFT = 9, CARD_DIRTY = 0, CARD_CLEAN = 0xff, SUMMARY_SHIFT = 15 };

// What a compiler must emit for this heap. Fixed for the heap's life.
struct barrier_description {
    bool needs_satb; // if false, satb_active is never set and step 1 may be left out
    bool needs_summary;
};

struct barrier_description heap_barriers(const struct heap *heap);
struct ref_format heap_ref_format(const struct heap *heap);

// Out of line, so generated code calls it as a C function.
void mutator_satb_enqueue(struct mutator *mutator, struct object *object);

// Raw accesses, without barriers.

ALWAYS_INLINE uint32_t ref_encode(struct ref_format format, const struct object *object) {
    return (uint32_t)((uintptr_t)object >> format.shift);
}

ALWAYS_INLINE struct object *ref_decode(struct ref_format format, uint32_t narrow) {
    return (struct object *)((uintptr_t)narrow << format.shift);
}

ALWAYS_INLINE struct object *ref_read(struct ref_format format, const void *slot) {
    if (LIKELY(format.narrow)) return ref_decode(format, LOAD_ACQUIRE((const uint32_t *)slot));
    return LOAD_ACQUIRE((struct object *const *)slot);
}

ALWAYS_INLINE void ref_write(struct ref_format format, void *slot, struct object *value) {
    if (LIKELY(format.narrow))
        STORE_RELEASE((uint32_t *)slot, ref_encode(format, value));
    else
        STORE_RELEASE((struct object **)slot, value);
}

// Barriers

ALWAYS_INLINE void barrier_keep_alive(struct mutator *mutator, struct object *object) {
    if (UNLIKELY(mutator->satb_active) && object) mutator_satb_enqueue(mutator, object);
}

ALWAYS_INLINE void barrier_before_store(struct mutator *mutator, const void *slot) {
    if (UNLIKELY(mutator->satb_active))
        barrier_keep_alive(mutator, ref_read(mutator->format, slot));
}

ALWAYS_INLINE void barrier_after_store(struct mutator *mutator, const void *slot) {
    uintptr_t card = mutator->card_base + ((uintptr_t)slot >> CARD_SHIFT);
    STORE_RELEASE((uint8_t *)card, CARD_DIRTY);
    if (mutator->summary_base)
        STORE_RELAXED((uint8_t *)(mutator->summary_base + (card >> SUMMARY_SHIFT)), 1);
}

// Accessors. Every load acquires and every store releases, which costs nothing on x86-64.

ALWAYS_INLINE void *array_slot(const struct mutator *mutator, const struct object *array,
                               int32_t index) {
    return (char *)array_elements(array) + ((size_t)index << mutator->format.bytes_log2);
}

ALWAYS_INLINE struct object *ref_load(const struct mutator *mutator, const void *slot) {
    return ref_read(mutator->format, slot);
}

ALWAYS_INLINE struct object *ref_load_volatile(const struct mutator *mutator, const void *slot) {
    return ref_load(mutator, slot);
}

// Reference.get(). To compare or clear a referent without keeping it alive, use ref_load and
// ref_clear_referent.
ALWAYS_INLINE struct object *ref_load_referent(struct mutator *mutator, const void *slot) {
    struct object *referent = ref_load(mutator, slot);
    barrier_keep_alive(mutator, referent);
    return referent;
}

ALWAYS_INLINE void ref_clear_referent(struct mutator *mutator, void *slot) {
    ref_write(mutator->format, slot, NULL);
}

ALWAYS_INLINE void ref_store(struct mutator *mutator, void *slot, struct object *value) {
    barrier_before_store(mutator, slot);
    ref_write(mutator->format, slot, value);
    barrier_after_store(mutator, slot);
}

struct object *ref_exchange(struct mutator *mutator, void *slot, struct object *value);

ALWAYS_INLINE void ref_store_volatile(struct mutator *mutator, void *slot, struct object *value) {
    ref_exchange(mutator, slot, value);
}

// Returns the value found, which is `expected` if the store was made.
struct object *ref_compare_exchange(struct mutator *mutator, void *slot, struct object *expected,
                                    struct object *value);

// Copies `count` references between ranges that may overlap, each one atomically.
void ref_copy(struct mutator *mutator, void *to_slot, const void *from_slot, size_t count);

// Copies all but the header into `copy`, which has just been allocated with the original's type
// and object_bytes().
void object_clone_into(struct mutator *mutator, struct object *copy, const struct object *original);
