// code_cache.h: the bounded memory that holds machine code.
//
// Code pages are mapped twice: once to run and once to write, never both. All of the cache is
// within reach of a 32-bit displacement.
//
// The caller serializes allocation and freeing. code_cache_owner takes no lock.
#pragma once

#include "base/vector.h"

enum { CODE_ALIGNMENT = 64 };

struct byte_range {
    uint32_t start, end;
};

struct code_cache {
    uint8_t *executable, *writable;
    uint32_t capacity_bytes, used_bytes, touched_bytes;
    VECTOR(struct byte_range) holes; // sorted, and never adjacent
    uint64_t *starts;                // a bit per CODE_ALIGNMENT bytes, set where a block begins
    size_t unreleased_bytes;
};

// Returns false if the address space cannot be had. `code_bytes` is below 2 GB.
bool code_cache_init(struct code_cache *cache, size_t code_bytes);
void code_cache_destroy(struct code_cache *cache);

// Returns where the code will run, aligned to CODE_ALIGNMENT, or NULL if the cache is full.
const uint8_t *code_cache_allocate(struct code_cache *cache, size_t bytes, void *owner);
void code_cache_free(struct code_cache *cache, const uint8_t *code, size_t bytes);

static inline uint8_t *code_cache_writable(const struct code_cache *cache, const uint8_t *code) {
    return cache->writable + (code - cache->executable);
}

static inline bool code_cache_contains(const struct code_cache *cache, const void *pc) {
    return (uintptr_t)pc - (uintptr_t)cache->executable < cache->capacity_bytes;
}

// Returns the owner of the live block that holds `pc`.
void *code_cache_owner(const struct code_cache *cache, const void *pc);
