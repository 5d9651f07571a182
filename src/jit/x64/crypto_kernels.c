// crypto_kernels.c: CRC32, PCLMULQDQ, AES-NI and the SHA extensions.
#include "jit/intrinsics/crypto_kernels.h"

#include <cpuid.h>
#include <immintrin.h>
#include <pthread.h>
#include <string.h>

#define USES(extension) __attribute__((target("sse4.2," extension)))

bool has_extension(enum extension extension) {
    unsigned eax, ebx = 0, ecx, edx;
    switch (extension) {
    case EXTENSION_CRC32C: return __builtin_cpu_supports("sse4.2");
    case EXTENSION_CARRYLESS: return __builtin_cpu_supports("pclmul");
    case EXTENSION_AES: return __builtin_cpu_supports("aes");
    default: return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) && ebx & bit_SHA;
    }
}

static uint8_t *address_of(const struct object *base, int64_t offset) {
    return (uint8_t *)((intptr_t)base + offset);
}

static __m128i load(const void *address) {
    return _mm_loadu_si128(address);
}

USES("ssse3") static __m128i load_big_endian_ints(const void *address) {
    return _mm_shuffle_epi8(load(address), _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203));
}

// CRC32. Polynomials are reflected: the highest bit stands for x^0.

static struct {
    pthread_once_t once;
    uint32_t of_byte[256];
    __m128i ahead_16, ahead_64; // what moves the two halves of a block ahead by so many bytes
} crc_tables = {.once = PTHREAD_ONCE_INIT};

static uint32_t times_power_of_x(uint32_t value, int power) {
    while (power--) value = value >> 1 ^ (value & 1 ? 0xedb88320 : 0);
    return value;
}

static __m128i folding_factors(int bytes) {
    const uint32_t one = UINT32_C(1) << 31;
    return _mm_set_epi64x((int64_t)times_power_of_x(one, bytes * 8 - 32) << 1,
                          (int64_t)times_power_of_x(one, bytes * 8 + 32) << 1);
}

static void make_crc_tables(void) {
    for (uint32_t byte = 0; byte < 256; byte++)
        crc_tables.of_byte[byte] = times_power_of_x(byte, 8);
    crc_tables.ahead_16 = folding_factors(16);
    crc_tables.ahead_64 = folding_factors(64);
}

static uint32_t crc_of_bytes(uint32_t crc, const uint8_t *at, const uint8_t *end) {
    for (; at < end; at++) crc = crc >> 8 ^ crc_tables.of_byte[(crc ^ *at) & UINT8_MAX];
    return crc;
}

USES("pclmul") static __m128i fold_onto(__m128i block, __m128i factors, __m128i later) {
    return _mm_clmulepi64_si128(block, factors, 0x00) ^ _mm_clmulepi64_si128(block, factors, 0x11) ^
           later;
}

// Folding (Gopal and others, 2009) turns the message into one block with the same remainder.
USES("pclmul")
uint32_t kernel_crc32(uint32_t crc, const struct object *base, int64_t offset, int32_t count) {
    pthread_once(&crc_tables.once, make_crc_tables);
    const uint8_t *at = address_of(base, offset), *end = at + count;
    if (count < 32) return ~crc_of_bytes(~crc, at, end);
    __m128i block = load(at) ^ _mm_cvtsi32_si128((int)~crc);
    at += 16;
    if (end - at >= 48) {
        __m128i lanes[] = {block, load(at), load(at + 16), load(at + 32)};
        for (at += 48; end - at >= 64; at += 64)
            for (size_t i = 0; i < 4; i++)
                lanes[i] = fold_onto(lanes[i], crc_tables.ahead_64, load(at + 16 * i));
        block = lanes[0];
        for (size_t i = 1; i < 4; i++) block = fold_onto(block, crc_tables.ahead_16, lanes[i]);
    }
    for (; end - at >= 16; at += 16) block = fold_onto(block, crc_tables.ahead_16, load(at));
    const uint8_t *folded = (const uint8_t *)&block;
    return ~crc_of_bytes(crc_of_bytes(0, folded, folded + sizeof block), at, end);
}

USES("sse4.2")
uint32_t kernel_crc32c(uint32_t crc, const struct object *base, int64_t offset, int32_t count) {
    const uint8_t *at = address_of(base, offset), *end = at + count;
    for (uint64_t word; end - at >= 8; at += 8) {
        memcpy(&word, at, sizeof word);
        crc = (uint32_t)_mm_crc32_u64(crc, word);
    }
    while (at < end) crc = _mm_crc32_u8(crc, *at++);
    return crc;
}

// SHA. Each step does four rounds, and `words` holds the last four groups of the schedule.

enum { REVERSED = 0x1b };

USES("sha") static __m128i sha1_rounds(__m128i abcd, __m128i input, int step) {
    switch (step / 5) {
    case 0: return _mm_sha1rnds4_epu32(abcd, input, 0);
    case 1: return _mm_sha1rnds4_epu32(abcd, input, 1);
    case 2: return _mm_sha1rnds4_epu32(abcd, input, 2);
    default: return _mm_sha1rnds4_epu32(abcd, input, 3);
    }
}

USES("sha") void kernel_sha1(struct object *state, const struct object *base, int64_t offset) {
    int32_t *digest = array_elements(state);
    const __m128i first_abcd = _mm_shuffle_epi32(load(digest), REVERSED);
    const __m128i first_e = _mm_set_epi32(digest[4], 0, 0, 0);
    __m128i abcd = first_abcd, previous = abcd, words[4];
#pragma GCC unroll 20
    for (int step = 0; step < 20; step++) {
        __m128i *group = &words[step % 4];
        if (step < 4)
            *group = _mm_shuffle_epi32(load_big_endian_ints(address_of(base, offset + step * 16L)),
                                       REVERSED);
        else
            *group = _mm_sha1msg2_epu32(_mm_sha1msg1_epu32(*group, words[(step + 1) % 4]) ^
                                            words[(step + 2) % 4],
                                        words[(step + 3) % 4]);
        __m128i input =
            step ? _mm_sha1nexte_epu32(previous, *group) : _mm_add_epi32(first_e, *group);
        previous = abcd;
        abcd = sha1_rounds(abcd, input, step);
    }
    _mm_storeu_si128((__m128i *)digest,
                     _mm_shuffle_epi32(_mm_add_epi32(abcd, first_abcd), REVERSED));
    digest[4] = _mm_extract_epi32(_mm_sha1nexte_epu32(previous, first_e), 3);
}

USES("sha")
void kernel_sha256(struct object *state, const struct object *base, int64_t offset,
                   const struct object *constants) {
    __m128i *digest = array_elements(state);
    const __m128i *round_constants = array_elements(constants);
    __m128i dcba = _mm_shuffle_epi32(load(digest), REVERSED),
            hgfe = _mm_shuffle_epi32(load(digest + 1), REVERSED);
    __m128i abef = _mm_unpackhi_epi64(hgfe, dcba), cdgh = _mm_unpacklo_epi64(hgfe, dcba), words[4];
#pragma GCC unroll 16
    for (int step = 0; step < 16; step++) {
        __m128i *group = &words[step % 4];
        if (step < 4) {
            *group = load_big_endian_ints(address_of(base, offset + step * 16L));
        } else {
            __m128i last = words[(step + 3) % 4],
                    seven_back = _mm_alignr_epi8(last, words[(step + 2) % 4], 4);
            *group = _mm_sha256msg2_epu32(
                _mm_add_epi32(_mm_sha256msg1_epu32(*group, words[(step + 1) % 4]), seven_back),
                last);
        }
        __m128i input = _mm_add_epi32(*group, load(round_constants + step));
        cdgh = _mm_sha256rnds2_epu32(cdgh, abef, input);
        abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_unpackhi_epi64(input, input));
    }
    dcba = _mm_add_epi32(dcba, _mm_unpackhi_epi64(cdgh, abef));
    hgfe = _mm_add_epi32(hgfe, _mm_unpacklo_epi64(cdgh, abef));
    _mm_storeu_si128(digest, _mm_shuffle_epi32(dcba, REVERSED));
    _mm_storeu_si128(digest + 1, _mm_shuffle_epi32(hgfe, REVERSED));
}

// AES

USES("aes") static __m128i round_key(const struct object *keys, int32_t round) {
    return load_big_endian_ints((const __m128i *)array_elements(keys) + round);
}

USES("aes")
void kernel_aes_encrypt(const struct object *keys, const struct object *from, int64_t from_offset,
                        struct object *to, int64_t to_offset) {
    int32_t rounds = array_length(keys) / 4 - 1;
    __m128i block = load(address_of(from, from_offset)) ^ round_key(keys, 0);
    for (int32_t round = 1; round < rounds; round++)
        block = _mm_aesenc_si128(block, round_key(keys, round));
    _mm_storeu_si128((__m128i *)address_of(to, to_offset),
                     _mm_aesenclast_si128(block, round_key(keys, rounds)));
}

// The library keeps the last round's key first.
USES("aes")
void kernel_aes_decrypt(const struct object *keys, const struct object *from, int64_t from_offset,
                        struct object *to, int64_t to_offset) {
    __m128i block = load(address_of(from, from_offset)) ^ round_key(keys, 1);
    for (int32_t round = 2; round < array_length(keys) / 4; round++)
        block = _mm_aesdec_si128(block, round_key(keys, round));
    _mm_storeu_si128((__m128i *)address_of(to, to_offset),
                     _mm_aesdeclast_si128(block, round_key(keys, 0)));
}

// GHASH. Its polynomials are reflected too, so a shift to the right multiplies by x.

USES("pclmul") static unsigned __int128 carryless_product(uint64_t a, uint64_t b) {
    return (unsigned __int128)_mm_clmulepi64_si128(_mm_cvtsi64_si128((int64_t)a),
                                                   _mm_cvtsi64_si128((int64_t)b), 0);
}

USES("pclmul")
void kernel_ghash(struct object *state, const struct object *key, const struct object *base,
                  int64_t offset, int32_t blocks) {
    uint64_t *hash = array_elements(state);
    const uint64_t *h = array_elements(key);
    for (uint64_t block[2]; blocks-- > 0; offset += sizeof block) {
        memcpy(block, address_of(base, offset), sizeof block);
        uint64_t upper = hash[0] ^ __builtin_bswap64(block[0]),
                 lower = hash[1] ^ __builtin_bswap64(block[1]);
        unsigned __int128 middle = carryless_product(upper, h[1]) ^ carryless_product(lower, h[0]);
        unsigned __int128 kept = carryless_product(upper, h[0]) ^ middle >> 64;
        unsigned __int128 excess = carryless_product(lower, h[1]) ^ middle << 64;
        kept = kept << 1 | excess >> 127;
        excess <<= 1;
        // x^128 is x^7 + x^2 + x + 1, which overflows once more.
        excess ^= excess << 127 ^ excess << 126 ^ excess << 121;
        kept ^= excess ^ excess >> 1 ^ excess >> 2 ^ excess >> 7;
        hash[0] = (uint64_t)(kept >> 64);
        hash[1] = (uint64_t)kept;
    }
}
