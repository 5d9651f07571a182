// livemap.h: which words of the heap are live, and where they will slide to.
//
// Every word of a marked object has its bit set, so an object's new address is a count of the bits
// below it (after Kermany and Petrank's Compressor), and dead objects are never read. The counts
// are kept per chunk, which is one cache line of bits. Between collections the map is all zero.
#pragma once

#include "heap/object.h"
#include "heap/space/space.h"

enum {
    LIVEMAP_BLOCK_SHIFT = 9, // the heap bytes under one word of bits
    LIVEMAP_CHUNK_SHIFT = 12,
    LIVEMAP_CHUNK_BYTES = 1 << LIVEMAP_CHUNK_SHIFT,
    LIVEMAP_CHUNK_WORDS = LIVEMAP_CHUNK_BYTES / OBJECT_ALIGNMENT,
    LIVEMAP_CHUNK_BLOCKS = 1 << (LIVEMAP_CHUNK_SHIFT - LIVEMAP_BLOCK_SHIFT),
    LIVEMAP_RANK_BITS = 9,
};

// Written when a compaction is planned.
struct livemap_chunk {
    uintptr_t destination; // of the chunk's first live word
    uint64_t ranks;        // nine bits for each block but the first: the live words before it
};

// The tables are biased, so that an address indexes them after one shift.
struct livemap {
    uintptr_t bits_base;
    uintptr_t chunks_base;
    // A uint16_t for each chunk: its words that belong to an object begun in an earlier one.
    uintptr_t overhangs_base;
    void *mapping;
    size_t mapping_bytes;
};

bool livemap_init(struct livemap *map, struct range heap);
void livemap_destroy(struct livemap *map);

ALWAYS_INLINE uint64_t *livemap_block(const struct livemap *map, const void *address) {
    return (uint64_t *)(map->bits_base +
                        ((uintptr_t)address >> LIVEMAP_BLOCK_SHIFT) * sizeof(uint64_t));
}

ALWAYS_INLINE unsigned livemap_bit(const void *address) {
    return (uintptr_t)address / OBJECT_ALIGNMENT % 64;
}

ALWAYS_INLINE struct livemap_chunk *livemap_chunk(const struct livemap *map, const void *address) {
    return (struct livemap_chunk *)(map->chunks_base + ((uintptr_t)address >> LIVEMAP_CHUNK_SHIFT) *
                                                           sizeof(struct livemap_chunk));
}

ALWAYS_INLINE uint16_t *livemap_overhang(const struct livemap *map, const void *address) {
    return (uint16_t *)(map->overhangs_base +
                        ((uintptr_t)address >> LIVEMAP_CHUNK_SHIFT) * sizeof(uint16_t));
}

ALWAYS_INLINE bool livemap_is_marked(const struct livemap *map, const void *address) {
    return LOAD_RELAXED(livemap_block(map, address)) >> livemap_bit(address) & 1;
}

// Marks the part of an object that lies beyond its first block.
void livemap_mark_rest(const struct livemap *map, const char *object, size_t bytes, bool shared);

// Returns false if another worker marked the object first.
ALWAYS_INLINE bool livemap_mark(const struct livemap *map, const void *object, size_t bytes,
                                bool shared) {
    uint64_t *block = livemap_block(map, object);
    unsigned bit = livemap_bit(object);
    size_t words = bytes / OBJECT_ALIGNMENT;
    bool spills = bit + words >= 64;
    uint64_t bits = (spills ? UINT64_MAX : (UINT64_C(1) << words) - 1) << bit;
    if (!shared)
        STORE_RELAXED(block, LOAD_RELAXED(block) | bits);
    else if (__atomic_fetch_or(block, bits, __ATOMIC_RELAXED) & bits)
        return false;
    if (UNLIKELY(bit + words > 64)) livemap_mark_rest(map, object, bytes, shared);
    return true;
}

ALWAYS_INLINE char *livemap_search(const struct livemap *map, char *from, char *to, uint64_t flip) {
    if (from >= to) return to;
    uint64_t bits = (LOAD_RELAXED(livemap_block(map, from)) ^ flip) >> livemap_bit(from);
    while (!bits) {
        from = (char *)align_up((uintptr_t)from + 1, (size_t)1 << LIVEMAP_BLOCK_SHIFT);
        if (from >= to) return to;
        bits = LOAD_RELAXED(livemap_block(map, from)) ^ flip;
    }
    from += (size_t)__builtin_ctzll(bits) * OBJECT_ALIGNMENT;
    return MIN(from, to);
}

// Each returns the first such word in the range, or `to`.
ALWAYS_INLINE char *livemap_next_marked(const struct livemap *map, char *from, char *to) {
    return livemap_search(map, from, to, 0);
}

ALWAYS_INLINE char *livemap_next_unmarked(const struct livemap *map, char *from, char *to) {
    return livemap_search(map, from, to, UINT64_MAX);
}

// The range starts on a chunk, and is rounded up to one.
void livemap_clear(const struct livemap *map, struct range range);

// Sets every bit of the range, which ends on a block. No marker is running.
void livemap_mark_range(const struct livemap *map, struct range range);

// The range starts on a chunk.
size_t livemap_live_bytes(const struct livemap *map, struct range range);

// Counts the live words of the chunk that starts at `chunk`, and records its ranks.
size_t livemap_rank_chunk(const struct livemap *map, const char *chunk);

// Where a marked object will be after compaction. Runs once per reference: two table loads and a
// popcount, with no branch and no access to the object.
ALWAYS_INLINE struct object *livemap_forward(const struct livemap *map, const void *object) {
    const struct livemap_chunk *chunk = livemap_chunk(map, object);
    unsigned block = ((uintptr_t)object >> LIVEMAP_BLOCK_SHIFT) % LIVEMAP_CHUNK_BLOCKS;
    // The first block's field would be the eighth, of which only a zero bit exists.
    unsigned field = (block - 1) % LIVEMAP_CHUNK_BLOCKS;
    size_t rank = chunk->ranks >> (field * LIVEMAP_RANK_BITS) & ((1 << LIVEMAP_RANK_BITS) - 1);
    uint64_t below = *livemap_block(map, object) & ((UINT64_C(1) << livemap_bit(object)) - 1);
    rank += (size_t)__builtin_popcountll(below);
    return (struct object *)(chunk->destination + rank * OBJECT_ALIGNMENT);
}
