// linkage_error.h: throwing errors whose messages name classes and members.
//
//     THROW_ERROR(thread, IllegalAccessError, "%s may not use %s", NAME(from), NAME(class));
//
// With a NULL thread, which is how the JIT asks quietly, nothing is built and nothing is thrown.
#pragma once

#include <stdlib.h>

#include "runtime/exception.h"

struct message_parts {
    char *parts[8];
    unsigned count;
};

static inline const char *message_parts_keep(struct message_parts *message, char *part) {
    CHECK(message->count < COUNT_OF(message->parts), "a message has too many parts");
    return message->parts[message->count++] = part;
}

static inline void message_parts_free(struct message_parts *message) {
    while (message->count) free(message->parts[--message->count]);
}

// Always false, for the caller to return.
#define THROW_ERROR(thread, error, ...)                                   \
    ({                                                                    \
        __attribute__((cleanup(message_parts_free),                       \
                       unused)) struct message_parts message_parts = {0}; \
        if (thread) throw_new(thread, JAVA_LANG(error), __VA_ARGS__);     \
        false;                                                            \
    })

// Only among the arguments of THROW_ERROR: a malloc'ed part, which is freed afterwards.
#define PART(text) message_parts_keep(&message_parts, text)
#define NAME(class) PART(class_external_name(class))

// Loading, linking and initializing recurse through supertypes, to a depth that the program picks.
static inline bool check_stack_room(struct thread *thread) {
    if (LIKELY((char *)__builtin_frame_address(0) >= thread->stack_limit)) return true;
    throw_stack_overflow(thread);
    return false;
}
