// bitmap.h: sets of small integers, in arrays of 64-bit words that the caller allocates.
//
// Bit i is bit i % 64 of word i / 64. Ranges are half-open.
#pragma once

#include "base/base.h"

static inline size_t bitmap_words(size_t bits) {
    return (bits + 63) / 64;
}

static inline uint64_t bitmap_mask(size_t bit) {
    return UINT64_C(1) << (bit % 64);
}

static inline bool bitmap_test(const uint64_t *words, size_t bit) {
    return words[bit / 64] & bitmap_mask(bit);
}

static inline void bitmap_set(uint64_t *words, size_t bit) {
    words[bit / 64] |= bitmap_mask(bit);
}

static inline void bitmap_clear(uint64_t *words, size_t bit) {
    words[bit / 64] &= ~bitmap_mask(bit);
}

// Returns whether the bit was already set.
static inline bool bitmap_test_and_set(uint64_t *words, size_t bit) {
    bool was_set = bitmap_test(words, bit);
    bitmap_set(words, bit);
    return was_set;
}

static inline void bitmap_set_range(uint64_t *words, size_t from, size_t to) {
    if (from >= to) return;
    size_t word = from / 64, last = (to - 1) / 64;
    uint64_t bits = UINT64_MAX << (from % 64);
    for (; word < last; word++, bits = UINT64_MAX) words[word] |= bits;
    words[last] |= bits & (UINT64_MAX >> (-to % 64));
}

ALWAYS_INLINE size_t bitmap_search(const uint64_t *words, size_t from, size_t to, uint64_t flip) {
    if (from >= to) return to;
    size_t word = from / 64;
    uint64_t bits = (words[word] ^ flip) & (UINT64_MAX << (from % 64));
    while (!bits) {
        if (++word * 64 >= to) return to;
        bits = words[word] ^ flip;
    }
    size_t found = word * 64 + (size_t)__builtin_ctzll(bits);
    return MIN(found, to);
}

// Each returns the first such bit in the range, or `to`.
static inline size_t bitmap_next_set(const uint64_t *words, size_t from, size_t to) {
    return bitmap_search(words, from, to, 0);
}

static inline size_t bitmap_next_clear(const uint64_t *words, size_t from, size_t to) {
    return bitmap_search(words, from, to, UINT64_MAX);
}

#define BITMAP_FOR_EACH(bit, words, bit_count)                                           \
    for (size_t bit = bitmap_next_set(words, 0, bit_count); (bit) < (size_t)(bit_count); \
         (bit) = bitmap_next_set(words, (bit) + 1, bit_count))

// Returns whether `into` changed.
static inline bool bitmap_union(uint64_t *into, const uint64_t *from, size_t word_count) {
    uint64_t added = 0;
    for (size_t i = 0; i < word_count; i++) {
        added |= from[i] & ~into[i];
        into[i] |= from[i];
    }
    return added != 0;
}
