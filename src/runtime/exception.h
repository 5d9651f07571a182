// exception.h: throwing from C. Each function sets `thread->exception`, perhaps to another error
// that came up while the first was being made, and replaces one that was already pending.
#pragma once

#include "runtime/object.h"

#define JAVA_LANG(name) "java/lang/" #name

// `class_name` is a boot class, such as JAVA_LANG(LinkageError). A NULL format gives no message.
COLD void throw_new(struct thread *thread, const char *class_name, const char *format, ...)
    PRINTF_LIKE(3, 4);
// The same, with the pending exception as its cause.
COLD void throw_wrapping(struct thread *thread, const char *class_name, const char *format, ...)
    PRINTF_LIKE(3, 4);
// JNI's ThrowNew.
COLD void throw_class(struct thread *thread, struct class *class, const char *message);

COLD void throw_null_pointer(struct thread *thread);
COLD void throw_divide_by_zero(struct thread *thread);
COLD void throw_array_index(struct thread *thread, int32_t index, int32_t length);
COLD void throw_array_store(struct thread *thread, const struct class *stored);
COLD void throw_class_cast(struct thread *thread, const struct class *actual,
                           const struct class *wanted);
// For a call that selected a method of a kind that cannot run. `receiver` and `resolved` (the
// method that the call named) may be NULL.
COLD void throw_uncallable(struct thread *thread, const struct class *receiver,
                           const struct method *resolved, const struct method *selected);
COLD void throw_not_implementor(struct thread *thread, const struct class *receiver,
                                const struct class *interface);

// These two run no Java code and work with a full heap.
COLD void throw_stack_overflow(struct thread *thread);
enum shortage {
    SHORT_OF_HEAP,
    SHORT_OF_METASPACE,
    SHORT_OF_ARRAY_LENGTH,
    SHORT_OF_PERMANENT_GENERATION,
    SHORT_OF_MUTATOR_TIME,
    SHORTAGE_COUNT,
};
COLD void throw_out_of_memory(struct thread *thread, enum shortage shortage);

// The tools define these. The first runs as the error is thrown, and may stop the world, but runs
// no Java code. The second runs when one has ended a thread.
void out_of_memory_raised(struct thread *thread, enum shortage shortage, const char *message);
void out_of_memory_uncaught(void);

// Returns the pending exception, and clears it.
static inline struct object *exception_take(struct thread *thread) {
    struct object *exception = thread->exception;
    thread->exception = NULL;
    return exception;
}

// Whether `throwable` is an instance of the boot class with this name. Reaches no safepoint.
bool exception_is(const struct object *throwable, const char *class_name);
// Its detailMessage, malloc'ed, or NULL.
char *exception_message(struct object *throwable);

// The handler in `method` that catches the pending exception at `bci`, or -1. May load classes,
// and so replace the exception.
int exception_find_handler(struct thread *thread, const struct method *method, unsigned bci);

// Makes the errors that must exist before memory runs out.
bool exceptions_preallocate(struct thread *thread);
