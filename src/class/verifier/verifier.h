// verifier.h: bytecode verification.
//
// Class files since version 50 are type-checked against their StackMapTables (JVMS 4.10.1), with
// HotSpot's order of checks, its loading of classes and its messages. Older ones go to the JDK's
// libverify. The type checker knows nothing of threads or exceptions: a host loads classes for it.
#pragma once

#include "class/class.h"

struct verifier_host {
    // The class of this internal name, as the loader of the class being verified sees it. Returning
    // NULL ends verification.
    const struct class *(*load)(struct verifier_host *host, const char *name, size_t length);
    // Checking a class ends with an error after this many comparisons of types. Their number can
    // be cubic in the size of a method, though not in any that a compiler emits.
    uint64_t step_limit;
};

struct verdict {
    enum verdict_kind {
        VERDICT_VALID,
        VERDICT_UNVERIFIABLE, // a VerifyError
        VERDICT_MALFORMED,    // a ClassFormatError
        VERDICT_HOST_FAILED,  // the host has its own error
    } kind;
    char *message; // of either error, for the caller to free
};

// The parser has checked the class's format.
struct verdict verifier_check_types(struct verifier_host *host, const struct class *class);

// The layers above define these two, which may load classes and so run their loaders.

// Throws VerifyError, ClassFormatError, or what loading a class threw.
bool class_verify(struct thread *thread, struct class *class);
// Runs libverify. If the host failed, an exception is pending.
struct verdict verifier_infer_types(struct thread *thread, struct class *class);
