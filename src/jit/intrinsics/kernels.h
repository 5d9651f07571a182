// kernels.h: the loops behind the intrinsics for arrays and strings, as leaf functions.
//
// Compiled code has checked the bounds. An index counts elements: of a byte[] that holds UTF-16,
// pairs of bytes. Truth values are whole ints, as compiled code expects.
#pragma once

#include "heap/object.h"

// As in String, where it is the log2 of the size of a char.
enum coder { CODER_LATIN1, CODER_UTF16 };

// The offsets count from the first element.
void kernel_copy(const struct object *from, size_t from_offset, struct object *to, size_t to_offset,
                 size_t bytes);
int32_t kernel_equal(const struct object *a, const struct object *b, int32_t bytes);
// String.compareTo, for values with these coders.
int32_t kernel_compare(const struct object *a, int32_t a_coder, const struct object *b,
                       int32_t b_coder);
// ArraysSupport.vectorizedMismatch, which never leaves a tail.
int32_t kernel_mismatch(const struct object *a, int64_t a_offset, const struct object *b,
                        int64_t b_offset, int32_t count, int32_t size_log2);
// These return -1 if there is no match in [from, end).
int32_t kernel_find_byte(const struct object *array, int32_t byte, int32_t from, int32_t end);
int32_t kernel_find_bytes(const struct object *array, int32_t end, const struct object *wanted,
                          int32_t wanted_count, int32_t from);
int32_t kernel_find_char(const struct object *array, int32_t wanted, int32_t from, int32_t end);
int32_t kernel_find_chars(const struct object *array, int32_t end, const struct object *wanted,
                          int32_t wanted_count, int32_t from, int32_t wanted_coder);
int32_t kernel_has_negatives(const struct object *array, int32_t from, int32_t count);
void kernel_inflate(const struct object *from, int32_t from_index, struct object *to,
                    int32_t to_index, int32_t count);
// Copies up to the first char that is not Latin-1, and returns whether there was none.
int32_t kernel_compress(const struct object *from, int32_t from_index, struct object *to,
                        int32_t to_index, int32_t count);
