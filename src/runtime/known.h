// known.h: the library's classes and members that the VM uses, each found on first use.
//
// A file names what it needs where it needs it:
//     KNOWN_FIELD(thread_name, "java/lang/Thread", "name");
//     struct object *name = ref_field(java_thread, thread_name());
// A library that lacks one is not a JDK that Tenure supports, which is a fatal error.
#pragma once

#include "class/class.h"

uint32_t known_field_offset(const char *class_name, const char *name);
struct class *known_class_load(struct thread *thread, const char *name);
struct method *known_method_find(struct thread *thread, const char *class_name, const char *name,
                                 const char *descriptor);

#define KNOWN_CACHED(type, lookup)                                  \
    static type cached;                                             \
    type known = LOAD_ACQUIRE(&cached);                             \
    if (UNLIKELY(!known)) STORE_RELEASE(&cached, known = (lookup)); \
    return known

// Defines `uint32_t function(void)`: the field's offset. The class must have been loaded (it has,
// if there is an instance). Reaches no safepoint.
#define KNOWN_FIELD(function, class_name, name)                       \
    UNUSED static inline uint32_t function(void) {                    \
        KNOWN_CACHED(uint32_t, known_field_offset(class_name, name)); \
    }                                                                 \
    struct known_needs_a_semicolon

// Defines `struct class *function(thread)`: loads the class, and does not initialize it. Returns
// NULL, with an exception, if memory or stack runs out.
#define KNOWN_CLASS(function, name)                                      \
    UNUSED static inline struct class *function(struct thread *thread) { \
        KNOWN_CACHED(struct class *, known_class_load(thread, name));    \
    }                                                                    \
    struct known_needs_a_semicolon

// Defines `struct method *function(thread)`, likewise. The CALL macros accept its NULL.
#define KNOWN_METHOD(function, class_name, name, descriptor)                                    \
    UNUSED static inline struct method *function(struct thread *thread) {                       \
        KNOWN_CACHED(struct method *, known_method_find(thread, class_name, name, descriptor)); \
    }                                                                                           \
    struct known_needs_a_semicolon
