// wide_kernels.h: the long part of a kernel's work, in the widest vectors that the processor has.
//
// The processor's folder defines them. Each goes through whole vectors only, and returns how many
// elements it got through, which may be none. The caller does the rest.
#pragma once

#include "base/base.h"

// Shorter runs are not worth the call.
enum { WIDE_RUN = 32 };

size_t wide_skip_equal(const uint8_t *a, const uint8_t *b, size_t count);
size_t wide_skip_ascii(const uint8_t *bytes, size_t count);
size_t wide_skip_others(const uint16_t *chars, size_t count, uint16_t wanted);
size_t wide_inflate(const uint8_t *bytes, uint16_t *chars, size_t count);
// Stops before a vector that is not all Latin-1.
size_t wide_compress(const uint16_t *chars, uint8_t *bytes, size_t count);
