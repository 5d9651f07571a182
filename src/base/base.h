// base.h: the vocabulary that every file uses: sizes, hints, assertions and allocation.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KB ((size_t)1024)
#define MB (KB * KB)
#define GB (KB * MB)

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
#define COLD __attribute__((cold, noinline))
#define UNUSED __attribute__((unused))
#define FALLTHROUGH __attribute__((fallthrough))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))
#define PASTE_EXPANDED(a, b) a##b
#define PASTE(a, b) PASTE_EXPANDED(a, b)

#define LOAD_RELAXED(pointer) __atomic_load_n(pointer, __ATOMIC_RELAXED)
#define LOAD_ACQUIRE(pointer) __atomic_load_n(pointer, __ATOMIC_ACQUIRE)
#define STORE_RELAXED(pointer, value) __atomic_store_n(pointer, value, __ATOMIC_RELAXED)
#define STORE_RELEASE(pointer, value) __atomic_store_n(pointer, value, __ATOMIC_RELEASE)
// On failure, *expected receives the value that was found.
#define COMPARE_AND_SWAP(pointer, expected, value) \
    __atomic_compare_exchange_n(pointer, expected, value, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

// Reports a broken invariant and aborts.
_Noreturn void fatal_at(const char *file, int line, const char *format, ...) PRINTF_LIKE(3, 4);
#define FATAL(...) fatal_at(__FILE__, __LINE__, __VA_ARGS__)

// CHECK is in every build. ASSERT is always compiled, but runs only with TENURE_ASSERTS.
#define CHECK(condition, ...) (LIKELY(condition) ? (void)0 : FATAL(__VA_ARGS__))
#ifndef TENURE_ASSERTS
#define TENURE_ASSERTS 0
#endif
#define ASSERT(condition, ...) CHECK(!TENURE_ASSERTS || (condition), __VA_ARGS__)

// For small bookkeeping that has no way to fail: these end the process with a clear message.
void *xmalloc(size_t bytes) __attribute__((malloc, returns_nonnull));
void *xcalloc(size_t count, size_t bytes) __attribute__((malloc, returns_nonnull));
void *xrealloc(void *block, size_t bytes) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((malloc, returns_nonnull));
char *xformat(const char *format, ...) PRINTF_LIKE(1, 2) __attribute__((returns_nonnull));

// Declares a malloc'ed pointer that is freed when its scope ends.
void free_at_scope_exit(void *pointer_variable);
#define AUTO_FREE __attribute__((cleanup(free_at_scope_exit)))

// `alignment` is a power of two.
static inline size_t align_down(size_t value, size_t alignment) {
    return value & ~(alignment - 1);
}

static inline size_t align_up(size_t value, size_t alignment) {
    return align_down(value + alignment - 1, alignment);
}
