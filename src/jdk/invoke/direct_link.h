// direct_link.h: linking javac's two usual kinds of invokedynamic without method handles.
//
// The library's bootstrap methods for lambdas and string concatenation take tens of milliseconds
// the first time, and much of a millisecond after that. For the shapes that javac emits, the VM
// writes an equivalent class itself. Anything unusual or erroneous is left to the library.
//
// Each function returns whether it linked the call. False with no exception leaves it to the
// library.
#pragma once

#include "jdk/reflect/values.h"
#include "runtime/resolve.h"

struct dynamic_call {
    struct class *from;
    struct member_reference site;
    struct index_list arguments; // of the bootstrap method
};

// LambdaMetafactory.metafactory
bool link_lambda(struct thread *thread, const struct dynamic_call *call,
                 struct call_target *target);
// StringConcatFactory.makeConcatWithConstants
bool link_concatenation(struct thread *thread, const struct dynamic_call *call,
                        struct call_target *target);
