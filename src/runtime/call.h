// call.h: calling Java methods from C.
//
// Nothing reaches a safepoint between the call and the moment the arguments become roots, so they
// may be raw references. No exception may be pending.
#pragma once

#include "runtime/object.h"

// Runs exactly `method`, whose class the caller has initialized. `arguments` has its
// argument_slots. Defined by the interpreter.
union slot call_method(struct thread *thread, struct method *method, const union slot *arguments);
// Selects the method by the receiver's class first. Throws NullPointerException for no receiver.
union slot call_virtual(struct thread *thread, struct method *method, const union slot *arguments);

// The selection alone. Reaches a safepoint only to throw.
struct method *call_select(struct thread *thread, struct method *method, struct object *receiver);

// Whether `method` is not NULL, and may be called: the class of a static one is initialized.
bool call_prepare(struct thread *thread, struct method *method);

// CALL(thread, method, slots...): a static method, or a virtual call of an instance method. The
// method (often a KNOWN_METHOD) is evaluated and its class initialized before the arguments are
// evaluated, so write them as ref_slot(deref(handle)). Follow a long or double with NO_RESULT.
#define CALL(thread, callee, ...)                                                        \
    ({                                                                                   \
        struct method *called = (callee);                                                \
        call_prepare(thread, called)                                                     \
            ? call_virtual(thread, called, (union slot[]){NO_RESULT, ##__VA_ARGS__} + 1) \
            : NO_RESULT;                                                                 \
    })

// CONSTRUCT(thread, constructor, slots...): allocates, runs the constructor, and returns the
// object or NULL. The arguments are evaluated after the allocation.
#define CONSTRUCT(thread, constructor, ...)                                                     \
    ({                                                                                          \
        HANDLE_SCOPE(thread);                                                                   \
        struct method *initializer = (constructor);                                             \
        struct handle *built =                                                                  \
            handle_new(thread, new_instance(thread, initializer ? initializer->holder : NULL)); \
        if (built->object)                                                                      \
            call_method(thread, initializer,                                                    \
                        (union slot[]){ref_slot(built->object), ##__VA_ARGS__});                \
        (thread)->exception ? NULL : built->object;                                             \
    })
