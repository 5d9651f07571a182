// access.c: the accessors that are too long to inline.
#include <string.h>

#include "heap/state.h"

struct barrier_description heap_barriers(const struct heap *heap) {
    return (struct barrier_description){.needs_satb = heap->collector->needs_satb,
                                        .needs_summary = heap->cards.summary_base};
}

struct ref_format heap_ref_format(const struct heap *heap) {
    return heap->format;
}

struct object *ref_exchange(struct mutator *mutator, void *slot, struct object *value) {
    struct ref_format format = mutator->format;
    struct object *previous =
        format.narrow
            ? ref_decode(format, __atomic_exchange_n((uint32_t *)slot, ref_encode(format, value),
                                                     __ATOMIC_SEQ_CST))
            : __atomic_exchange_n((struct object **)slot, value, __ATOMIC_SEQ_CST);
    barrier_keep_alive(mutator, previous);
    barrier_after_store(mutator, slot);
    return previous;
}

struct object *ref_compare_exchange(struct mutator *mutator, void *slot, struct object *expected,
                                    struct object *value) {
    struct ref_format format = mutator->format;
    if (format.narrow) {
        uint32_t found = ref_encode(format, expected);
        if (!COMPARE_AND_SWAP((uint32_t *)slot, &found, ref_encode(format, value)))
            return ref_decode(format, found);
    } else if (!COMPARE_AND_SWAP((struct object **)slot, &expected, value)) {
        return expected;
    }
    barrier_keep_alive(mutator, expected);
    barrier_after_store(mutator, slot);
    return expected;
}

// Sixteen bytes aligned to their references, which the processor therefore never tears. memmove
// promises nothing of the kind.
typedef uint32_t block __attribute__((vector_size(16), aligned(4)));

ALWAYS_INLINE void move_piece(char *to, const char *from, size_t bytes) {
    if (bytes == sizeof(block))
        *(volatile block *)to = *(const volatile block *)from;
    else if (bytes == sizeof(uint64_t))
        STORE_RELEASE((uint64_t *)to, LOAD_ACQUIRE((const uint64_t *)from));
    else
        STORE_RELEASE((uint32_t *)to, LOAD_ACQUIRE((const uint32_t *)from));
}

// ThreadSanitizer knows no atomic access that wide.
#ifdef __SANITIZE_THREAD__
enum { MOVE_IN_BLOCKS = false };
#else
enum { MOVE_IN_BLOCKS = true };
#endif

ALWAYS_INLINE void move_whole_units(char *to, const char *from, size_t bytes, size_t unit) {
    size_t piece = MOVE_IN_BLOCKS ? sizeof(block) : unit;
    if ((uintptr_t)to - (uintptr_t)from >= bytes) {
        size_t at = 0;
        for (; at + piece <= bytes; at += piece) move_piece(to + at, from + at, piece);
        for (; at < bytes; at += unit) move_piece(to + at, from + at, unit);
    } else {
        size_t at = bytes;
        for (; at >= piece; at -= piece) move_piece(to + at - piece, from + at - piece, piece);
        for (; at; at -= unit) move_piece(to + at - unit, from + at - unit, unit);
    }
}

static void dirty_cards(struct mutator *mutator, char *start, size_t bytes) {
    if (!bytes) return;
    for (uintptr_t at = align_down((uintptr_t)start, CARD_BYTES); at < (uintptr_t)start + bytes;
         at += CARD_BYTES)
        barrier_after_store(mutator, (void *)at);
}

void ref_copy(struct mutator *mutator, void *to_slot, const void *from_slot, size_t count) {
    size_t bytes = count << mutator->format.bytes_log2;
    if (UNLIKELY(mutator->satb_active))
        for (size_t at = 0; at < bytes; at += mutator->format.bytes)
            barrier_before_store(mutator, (char *)to_slot + at);
    if (mutator->format.narrow)
        move_whole_units(to_slot, from_slot, bytes, sizeof(uint32_t));
    else
        move_whole_units(to_slot, from_slot, bytes, sizeof(uint64_t));
    dirty_cards(mutator, to_slot, bytes);
}

// The copy is new, so its slots need no barriers.
void object_clone_into(struct mutator *mutator, struct object *copy,
                       const struct object *original) {
    const struct shape *shape = shape_of(mutator->heap->types.shapes, original);
    size_t bytes = shape_bytes(shape, original) - sizeof(struct object);
    move_whole_units((char *)(copy + 1), (const char *)(original + 1), bytes, sizeof(uint64_t));
    if (shape->kind == SHAPE_COMPLEX && layout_is_reference(shape->layout))
        ref_load_referent(mutator, object_field(copy, shape->layout->referent_offset));
}
