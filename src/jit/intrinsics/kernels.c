// kernels.c: most strings are short, so these work a word at a time, and leave long runs to the C
// library or to wide_kernels.h. Arrays are padded to whole words, which may be read but hold
// anything.
#include "jit/intrinsics/kernels.h"

#include <string.h>

#include "jit/intrinsics/wide_kernels.h"

enum { WORD = sizeof(uint64_t) };

typedef uint8_t eight_bytes __attribute__((vector_size(8)));
typedef uint64_t two_words __attribute__((vector_size(16)));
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
    for (size_t at = count >= WIDE_RUN ? wide_skip_equal(a, b, count) : 0; at < count; at += WORD) {
        uint64_t difference = word_at(a + at) ^ word_at(b + at);
        if (difference) return at + (size_t)__builtin_ctzll(difference) / 8;
    }
    return count;
}

int32_t kernel_equal(const struct object *a, const struct object *b, int32_t bytes) {
    return first_difference(bytes_of(a), bytes_of(b), (size_t)bytes) >= (size_t)bytes;
}

static int32_t char_at(const struct object *array, int32_t coder, size_t index) {
    return coder == CODER_UTF16 ? chars_of(array)[index] : bytes_of(array)[index];
}

static eight_chars widened_at(const uint8_t *bytes) {
    return __builtin_convertvector((eight_bytes)word_at(bytes), eight_chars);
}

static eight_chars chars_at(const uint16_t *chars) {
    eight_chars vector;
    memcpy(&vector, chars, sizeof vector);
    return vector;
}

static bool any_lane(eight_chars lanes) {
    return ((two_words)lanes)[0] | ((two_words)lanes)[1];
}

static size_t first_mixed_difference(const uint8_t *bytes, const uint16_t *chars, size_t count) {
    size_t at = 0;
    while (at + 8 <= count && !any_lane(widened_at(bytes + at) ^ chars_at(chars + at))) at += 8;
    while (at < count && bytes[at] == chars[at]) at++;
    return at;
}

int32_t kernel_compare(const struct object *a, int32_t a_coder, const struct object *b,
                       int32_t b_coder) {
    int32_t a_length = array_length(a) >> a_coder, b_length = array_length(b) >> b_coder;
    size_t common = (size_t)MIN(a_length, b_length);
    size_t at = a_coder == b_coder
                    ? first_difference(bytes_of(a), bytes_of(b), common << a_coder) >> a_coder
                : a_coder == CODER_LATIN1
                    ? first_mixed_difference(bytes_of(a), chars_of(b), common)
                    : first_mixed_difference(bytes_of(b), chars_of(a), common);
    return at < common ? char_at(a, a_coder, at) - char_at(b, b_coder, at) : a_length - b_length;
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

int32_t kernel_find_char(const struct object *array, int32_t wanted, int32_t from, int32_t end) {
    const uint16_t *chars = chars_of(array);
    if (from >= end) return -1;
    if (end - from >= WIDE_RUN)
        from += (int32_t)wide_skip_others(chars + from, (size_t)(end - from), (uint16_t)wanted);
    while (end - from >= 8 && !any_lane((eight_chars)(chars_at(chars + from) == (uint16_t)wanted)))
        from += 8;
    while (from < end && chars[from] != wanted) from++;
    return from < end ? from : -1;
}

int32_t kernel_find_chars(const struct object *array, int32_t end, const struct object *wanted,
                          int32_t wanted_count, int32_t from, int32_t wanted_coder) {
    int32_t first = char_at(wanted, wanted_coder, 0);
    size_t count = (size_t)wanted_count;
    for (; (from = kernel_find_char(array, first, from, end - wanted_count + 1)) >= 0; from++) {
        const uint16_t *candidate = chars_of(array) + from;
        if (wanted_coder == CODER_UTF16
                ? memcmp(candidate, chars_of(wanted), count * 2) == 0
                : first_mixed_difference(bytes_of(wanted), candidate, count) == count)
            break;
    }
    return from;
}

int32_t kernel_has_negatives(const struct object *array, int32_t from, int32_t count) {
    const uint8_t *at = bytes_of(array) + from, *end = at + count;
    if (count >= WIDE_RUN) at += wide_skip_ascii(at, (size_t)count);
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
    size_t end = (size_t)count, at = count >= WIDE_RUN ? wide_inflate(bytes, chars, end) : 0;
    for (; at + 8 <= end; at += 8) {
        eight_chars wide = widened_at(bytes + at);
        memcpy(chars + at, &wide, sizeof wide);
    }
    for (; at < end; at++) chars[at] = bytes[at];
}

int32_t kernel_compress(const struct object *from, int32_t from_index, struct object *to,
                        int32_t to_index, int32_t count) {
    const uint16_t *chars = chars_of(from) + from_index;
    uint8_t *bytes = bytes_of(to) + to_index;
    size_t end = (size_t)count, at = count >= WIDE_RUN ? wide_compress(chars, bytes, end) : 0;
    for (; at + 8 <= end && !any_lane(chars_at(chars + at) >> 8); at += 8) {
        eight_bytes narrow = __builtin_convertvector(chars_at(chars + at), eight_bytes);
        memcpy(bytes + at, &narrow, sizeof narrow);
    }
    for (; at < end && chars[at] <= UINT8_MAX; at++) bytes[at] = (uint8_t)chars[at];
    return at == end;
}
