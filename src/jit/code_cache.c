// A block's owner is stored in the last word before it, which the previous block leaves free.
// The cache's first CODE_ALIGNMENT bytes are there only to give the first block such a word.
#include "jit/code_cache.h"

#include <string.h>
#include <sys/mman.h>

enum {
    // Pages count as resident once for each view, so the writable one is dropped this often.
    RELEASE_INTERVAL_BYTES = 256 * 1024,
    BREAKPOINT = 0xcc,
};

static const uint32_t NO_ROOM = UINT32_MAX;

static void remove_hole(struct code_cache *cache, uint32_t index) {
    struct byte_range *hole = &cache->holes.items[index];
    memmove(hole, hole + 1, (--cache->holes.count - index) * sizeof *hole);
}

// First fit by address keeps live code dense.
static uint32_t take_range(struct code_cache *cache, size_t bytes) {
    for (uint32_t i = 0; i < cache->holes.count; i++) {
        struct byte_range *hole = &cache->holes.items[i];
        if (hole->end - hole->start < bytes) continue;
        uint32_t start = hole->start;
        hole->start += bytes;
        cache->used_bytes += bytes;
        cache->touched_bytes = MAX(cache->touched_bytes, hole->start);
        if (hole->start == hole->end) remove_hole(cache, i);
        return start;
    }
    return NO_ROOM;
}

static void return_range(struct code_cache *cache, uint32_t start, size_t bytes) {
    cache->used_bytes -= bytes;
    struct byte_range freed = {start, start + bytes};
    uint32_t index = cache->holes.count;
    VECTOR_PUSH(&cache->holes, freed);
    struct byte_range *holes = cache->holes.items;
    for (; index > 0 && holes[index - 1].start > start; index--) holes[index] = holes[index - 1];
    holes[index] = freed;
    if (index + 1 < cache->holes.count && holes[index + 1].start == freed.end) {
        holes[index].end = holes[index + 1].end;
        remove_hole(cache, index + 1);
    }
    if (index > 0 && holes[index - 1].end == start) {
        holes[index - 1].end = holes[index].end;
        remove_hole(cache, index);
    }
}

static size_t bytes_with_start_bits(size_t code_bytes) {
    return code_bytes + code_bytes / CODE_ALIGNMENT / 8;
}

bool code_cache_init(struct code_cache *cache, size_t code_bytes) {
    code_bytes = align_up(code_bytes, 64 * KB);
    int read_write = PROT_READ | PROT_WRITE, anonymous = MAP_ANONYMOUS | MAP_NORESERVE;
    uint8_t *base =
        mmap(NULL, bytes_with_start_bits(code_bytes), read_write, MAP_PRIVATE | anonymous, -1, 0);
    uint8_t *writable = mmap(NULL, code_bytes, read_write, MAP_SHARED | anonymous, -1, 0);
    // With an old size of zero, mremap makes a second view of a shared mapping.
    if (base == MAP_FAILED || writable == MAP_FAILED ||
        mremap(writable, 0, code_bytes, MREMAP_MAYMOVE | MREMAP_FIXED, base) == MAP_FAILED ||
        mprotect(base, code_bytes, PROT_READ | PROT_EXEC) != 0) {
        if (base != MAP_FAILED) munmap(base, bytes_with_start_bits(code_bytes));
        if (writable != MAP_FAILED) munmap(writable, code_bytes);
        return false;
    }
    *cache = (struct code_cache){.executable = base,
                                 .writable = writable,
                                 .capacity_bytes = code_bytes,
                                 .starts = (uint64_t *)(base + code_bytes)};
    VECTOR_PUSH(&cache->holes, (struct byte_range){CODE_ALIGNMENT, code_bytes});
    return true;
}

void code_cache_destroy(struct code_cache *cache) {
    munmap(cache->executable, bytes_with_start_bits(cache->capacity_bytes));
    munmap(cache->writable, cache->capacity_bytes);
    VECTOR_FREE(&cache->holes);
}

static size_t block_bytes(size_t code_bytes) {
    return align_up(code_bytes + sizeof(void *), CODE_ALIGNMENT);
}

static void flip_start_bit(struct code_cache *cache, uint32_t start) {
    size_t bit = start / CODE_ALIGNMENT;
    __atomic_fetch_xor(&cache->starts[bit / 64], UINT64_C(1) << bit % 64, __ATOMIC_RELAXED);
}

const uint8_t *code_cache_allocate(struct code_cache *cache, size_t bytes, void *owner) {
    uint32_t start = take_range(cache, block_bytes(bytes));
    if (start == NO_ROOM) return NULL;
    if (cache->unreleased_bytes >= RELEASE_INTERVAL_BYTES) {
        madvise(cache->writable, cache->capacity_bytes, MADV_DONTNEED);
        cache->unreleased_bytes = 0;
    }
    cache->unreleased_bytes += bytes;
    memcpy(cache->writable + start - sizeof owner, &owner, sizeof owner);
    flip_start_bit(cache, start);
    return cache->executable + start;
}

void code_cache_free(struct code_cache *cache, const uint8_t *code, size_t bytes) {
    if (TENURE_ASSERTS) memset(code_cache_writable(cache, code), BREAKPOINT, bytes);
    flip_start_bit(cache, code - cache->executable);
    return_range(cache, code - cache->executable, block_bytes(bytes));
}

void *code_cache_owner(const struct code_cache *cache, const void *pc) {
    size_t bit = ((const uint8_t *)pc - cache->executable) / CODE_ALIGNMENT;
    size_t word = bit / 64;
    uint64_t starts = LOAD_RELAXED(&cache->starts[word]) & UINT64_MAX >> (63 - bit % 64);
    while (!starts) starts = LOAD_RELAXED(&cache->starts[--word]);
    size_t start = (word * 64 + 63 - __builtin_clzll(starts)) * CODE_ALIGNMENT;
    return ((void **)(cache->executable + start))[-1];
}
