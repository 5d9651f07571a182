// kernels.c: most strings are short, so these work a word at a time, and leave long runs to the C
// library's vector code. Arrays are padded to whole words, which may be read but hold anything.
#include "jit/intrinsics/kernels.h"

#include <string.h>

enum { WORD = sizeof(uint64_t), LONG_RUN = 32 };

typedef uint8_t eight_bytes __attribute__((vector_size(8)));
typedef uint16_t eight_chars __attribute__((vector_size(16)));

static uint8_t *bytes_of(const struct object *array) {
    return array_elements(array);
}

static uint16_t *chars_of(const struct object *array) {
    return array_elements(array);
}

static uint64_t word_at(const void *address) {
    uint64_t word;
    memcpy(&word, address, WORD);
    return word;
}

void kernel_copy(const struct object *from, size_t from_offset, struct object *to, size_t to_offset,
                 size_t bytes) {
    memmove(bytes_of(to) + to_offset, bytes_of(from) + from_offset, bytes);
}

// The place of the first difference, or at least `count` if there is none. Reads whole words.
static size_t first_difference(const uint8_t *a, const uint8_t *b, size_t count) {
    for (size_t at = 0; at < count; at += WORD) {
        uint64_t difference = word_at(a + at) ^ word_at(b + at);
        if (difference) return at + (size_t)__builtin_ctzll(difference) / 8;
    }
    return count;
}

int32_t kernel_equal(const struct object *a, const struct object *b, int32_t bytes) {
    if (bytes > LONG_RUN) return memcmp(bytes_of(a), bytes_of(b), (size_t)bytes) == 0;
    return first_difference(bytes_of(a), bytes_of(b), (size_t)bytes) >= (size_t)bytes;
}

int32_t kernel_compare_latin1(const struct object *a, const struct object *b) {
    size_t common = (size_t)MIN(array_length(a), array_length(b));
    size_t at = first_difference(bytes_of(a), bytes_of(b), common);
    return at < common ? bytes_of(a)[at] - bytes_of(b)[at] : array_length(a) - array_length(b);
}

int32_t kernel_mismatch(const struct object *a, int64_t a_offset, const struct object *b,
                        int64_t b_offset, int32_t count, int32_t size_log2) {
    const uint8_t *first = (const uint8_t *)((intptr_t)a + a_offset);
    const uint8_t *second = (const uint8_t *)((intptr_t)b + b_offset);
    size_t bytes = (size_t)count << size_log2;
    size_t at = first_difference(first, second, align_down(bytes, WORD));
    while (at < bytes && first[at] == second[at]) at++;
    return at < bytes ? (int32_t)(at >> size_log2) : ~0;
}

static int32_t index_in(const struct object *array, const uint8_t *found) {
    return found ? (int32_t)(found - bytes_of(array)) : -1;
}

int32_t kernel_find_byte(const struct object *array, int32_t byte, int32_t from, int32_t end) {
    if (from >= end) return -1;
    return index_in(array, memchr(bytes_of(array) + from, byte, (size_t)(end - from)));
}

int32_t kernel_find_bytes(const struct object *array, int32_t end, const struct object *wanted,
                          int32_t wanted_count, int32_t from) {
    if (from >= end) return -1;
    return index_in(array, memmem(bytes_of(array) + from, (size_t)(end - from), bytes_of(wanted),
                                  (size_t)wanted_count));
}

int32_t kernel_has_negatives(const struct object *array, int32_t from, int32_t count) {
    const uint8_t *at = bytes_of(array) + from, *end = at + count;
    for (; end - at >= WORD; at += WORD)
        if (word_at(at) & 0x8080808080808080) return true;
    for (; at < end; at++)
        if (*at & 0x80) return true;
    return false;
}

void kernel_inflate(const struct object *from, int32_t from_index, struct object *to,
                    int32_t to_index, int32_t count) {
    const uint8_t *bytes = bytes_of(from) + from_index;
    uint16_t *chars = chars_of(to) + to_index;
    for (; count >= 8; count -= 8, bytes += 8, chars += 8) {
        eight_chars wide = __builtin_convertvector((eight_bytes)word_at(bytes), eight_chars);
        memcpy(chars, &wide, sizeof wide);
    }
    while (count--) *chars++ = *bytes++;
}

int32_t kernel_compress(const struct object *from, int32_t from_index, struct object *to,
                        int32_t to_index, int32_t count) {
    const uint16_t *chars = chars_of(from) + from_index;
    uint8_t *bytes = bytes_of(to) + to_index;
    for (; count >= 8 && !((word_at(chars) | word_at(chars + 4)) & 0xff00ff00ff00ff00);
         count -= 8, bytes += 8, chars += 8) {
        eight_chars wide;
        memcpy(&wide, chars, sizeof wide);
        eight_bytes narrow = __builtin_convertvector(wide, eight_bytes);
        memcpy(bytes, &narrow, sizeof narrow);
    }
    for (; count && *chars <= UINT8_MAX; count--) *bytes++ = (uint8_t)*chars++;
    return count == 0;
}
