#include "heap/trace/livemap.h"

#include <string.h>

#include "base/os.h"

bool livemap_init(struct livemap *map, struct range heap) {
    // One more, for the overhang into the chunk after the last.
    size_t chunks = align_up((range_bytes(heap) >> LIVEMAP_CHUNK_SHIFT) + 1, OS_PAGE_BYTES);
    size_t bits_bytes = chunks * LIVEMAP_CHUNK_BLOCKS * sizeof(uint64_t);
    size_t chunks_bytes = chunks * sizeof(struct livemap_chunk);
    map->mapping_bytes = bits_bytes + chunks_bytes + chunks * sizeof(uint16_t);
    map->mapping = os_map(map->mapping_bytes);

    uintptr_t tables = (uintptr_t)map->mapping;
    uintptr_t first = (uintptr_t)heap.start >> LIVEMAP_CHUNK_SHIFT;
    map->bits_base = tables - first * LIVEMAP_CHUNK_BLOCKS * sizeof(uint64_t);
    map->chunks_base = tables + bits_bytes - first * sizeof(struct livemap_chunk);
    map->overhangs_base = tables + bits_bytes + chunks_bytes - first * sizeof(uint16_t);
    return map->mapping;
}

void livemap_destroy(struct livemap *map) {
    if (map->mapping) os_release(map->mapping, map->mapping_bytes);
}

void livemap_mark_rest(const struct livemap *map, const char *object, size_t bytes, bool shared) {
    const char *end = object + bytes;
    uint64_t *block = livemap_block(map, object) + 1;
    uint64_t *last = livemap_block(map, end - 1);
    for (; block < last; block++) STORE_RELAXED(block, UINT64_MAX);
    uint64_t bits = UINT64_MAX >> (63 - livemap_bit(end - 1));
    if (shared)
        __atomic_fetch_or(last, bits, __ATOMIC_RELAXED);
    else
        STORE_RELAXED(last, LOAD_RELAXED(last) | bits);

    for (const char *chunk = (const char *)align_up((uintptr_t)object + 1, LIVEMAP_CHUNK_BYTES);
         chunk < end; chunk += LIVEMAP_CHUNK_BYTES)
        *livemap_overhang(map, chunk) =
            (uint16_t)(MIN(end - chunk, LIVEMAP_CHUNK_BYTES) / OBJECT_ALIGNMENT);
}

void livemap_clear(const struct livemap *map, struct range range) {
    size_t chunks = align_up(range_bytes(range), LIVEMAP_CHUNK_BYTES) / LIVEMAP_CHUNK_BYTES;
    memset(livemap_block(map, range.start), 0, chunks * LIVEMAP_CHUNK_BLOCKS * sizeof(uint64_t));
    memset(livemap_overhang(map, range.start), 0, chunks * sizeof(uint16_t));
}

size_t livemap_rank_chunk(const struct livemap *map, const char *chunk) {
    const uint64_t *blocks = livemap_block(map, chunk);
    uint64_t ranks = 0, words = (uint64_t)__builtin_popcountll(blocks[0]);
    for (int block = 1; block < LIVEMAP_CHUNK_BLOCKS; block++) {
        ranks |= words << ((block - 1) * LIVEMAP_RANK_BITS);
        words += (uint64_t)__builtin_popcountll(blocks[block]);
    }
    if (words) livemap_chunk(map, chunk)->ranks = ranks;
    return words;
}

size_t livemap_live_bytes(const struct livemap *map, struct range range) {
    size_t words = 0;
    const uint64_t *end = livemap_block(map, range.end);
    for (const uint64_t *block = livemap_block(map, range.start); block < end; block++)
        words += (size_t)__builtin_popcountll(*block);
    if (livemap_bit(range.end))
        words += (size_t)__builtin_popcountll(*end << (64 - livemap_bit(range.end)));
    return words * OBJECT_ALIGNMENT;
}

void livemap_mark_range(const struct livemap *map, struct range range) {
    uint64_t bits = UINT64_MAX << livemap_bit(range.start);
    for (uint64_t *block = livemap_block(map, range.start); block < livemap_block(map, range.end);
         block++, bits = UINT64_MAX)
        STORE_RELAXED(block, bits);
}
