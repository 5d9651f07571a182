// hash.h: a quick hash of bytes, for tables.
#pragma once

#include <string.h>

#include "base/base.h"

static inline uint64_t hash_mix(uint64_t value) {
    __uint128_t product = (__uint128_t)value * UINT64_C(0x9e3779b97f4a7c15);
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

static inline uint64_t hash_bytes(const void *bytes, size_t length) {
    const uint8_t *at = bytes;
    uint64_t hash = hash_mix(length + 1), word = 0;
    if (length < sizeof word) {
        for (size_t i = 0; i < length; i++) word = word << 8 | at[i];
        return hash_mix(hash ^ word);
    }
    // The last word may overlap the one before it.
    for (const uint8_t *last = at + length - sizeof word;; at = MIN(at + sizeof word, last)) {
        memcpy(&word, at, sizeof word);
        hash = hash_mix(hash ^ word);
        if (at == last) return hash;
    }
}
