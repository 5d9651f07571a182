// wide_kernels.c: with AVX2, where the processor has it.
#include "jit/intrinsics/wide_kernels.h"

#include <immintrin.h>

#include "jit/x64/target.h"

// Declares `name`, and opens the function that it calls only if AVX2 is present.
#define WITH_AVX2(name, parameters, ...)                                  \
    __attribute__((target("avx2"))) static size_t name##_avx2 parameters; \
    size_t name parameters {                                              \
        return cpu.avx2 ? name##_avx2(__VA_ARGS__) : 0;                   \
    }                                                                     \
    __attribute__((target("avx2"))) static size_t name##_avx2 parameters

#define LOAD(address) _mm256_loadu_si256((const __m256i *)(address))

WITH_AVX2(wide_skip_equal, (const uint8_t *a, const uint8_t *b, size_t count), a, b, count) {
    size_t at = 0;
    while (at + 32 <= count &&
           _mm256_movemask_epi8(_mm256_cmpeq_epi8(LOAD(a + at), LOAD(b + at))) == -1)
        at += 32;
    return at;
}

WITH_AVX2(wide_skip_ascii, (const uint8_t *bytes, size_t count), bytes, count) {
    size_t at = 0;
    while (at + 32 <= count && !_mm256_movemask_epi8(LOAD(bytes + at))) at += 32;
    return at;
}

WITH_AVX2(wide_skip_others, (const uint16_t *chars, size_t count, uint16_t wanted), chars, count,
          wanted) {
    __m256i lanes = _mm256_set1_epi16((int16_t)wanted);
    size_t at = 0;
    while (at + 16 <= count && !_mm256_movemask_epi8(_mm256_cmpeq_epi16(LOAD(chars + at), lanes)))
        at += 16;
    return at;
}

WITH_AVX2(wide_inflate, (const uint8_t *bytes, uint16_t *chars, size_t count), bytes, chars,
          count) {
    size_t at = 0;
    for (; at + 16 <= count; at += 16)
        _mm256_storeu_si256((__m256i *)(chars + at),
                            _mm256_cvtepu8_epi16(_mm_loadu_si128((const __m128i *)(bytes + at))));
    return at;
}

WITH_AVX2(wide_compress, (const uint16_t *chars, uint8_t *bytes, size_t count), chars, bytes,
          count) {
    size_t at = 0;
    for (; at + 32 <= count; at += 32) {
        __m256i first = LOAD(chars + at), second = LOAD(chars + at + 16);
        if (!_mm256_testz_si256(first | second, _mm256_set1_epi16(~UINT8_MAX))) break;
        // Packing interleaves the halves of its two operands.
        __m256i packed =
            _mm256_permute4x64_epi64(_mm256_packus_epi16(first, second), _MM_SHUFFLE(3, 1, 2, 0));
        _mm256_storeu_si256((__m256i *)(bytes + at), packed);
    }
    return at;
}
