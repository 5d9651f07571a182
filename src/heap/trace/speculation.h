// speculation.h: tells ThreadSanitizer of a copy that counts only if its maker wins the object.
//
// A worker copies before it claims. If another has meanwhile left the object in place and is
// updating its slots, the claim fails and the torn copy is dropped. So the copy's reads are checked
// once it has won, and not before. In other builds these do nothing.
#pragma once

#include "base/base.h"

#ifdef __SANITIZE_THREAD__
void AnnotateIgnoreReadsBegin(const char *file, int line);
void AnnotateIgnoreReadsEnd(const char *file, int line);
void __tsan_read_range(void *start, long bytes);
void __tsan_write_range(void *start, long bytes);

#define SPECULATIVE_COPY_BEGIN(to, bytes) \
    (__tsan_write_range(to, (long)(bytes)), AnnotateIgnoreReadsBegin(__FILE__, __LINE__))
#define SPECULATIVE_COPY_END() AnnotateIgnoreReadsEnd(__FILE__, __LINE__)
#define SPECULATIVE_COPY_WON(from, bytes) __tsan_read_range(from, (long)(bytes))
#else
#define SPECULATIVE_COPY_BEGIN(to, bytes) ((void)0)
#define SPECULATIVE_COPY_END() ((void)0)
#define SPECULATIVE_COPY_WON(from, bytes) ((void)0)
#endif
