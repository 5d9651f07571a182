// traps.h: why compiled code falls back to the interpreter, and the memory of where it did.
//
// The compiler never repeats a speculation that has failed, so recompiling a method settles down.
#pragma once

#include "base/base.h"

struct method;

#define TRAP_REASONS(X)                                                                \
    X(UNREACHED, "unreached")   /* a path that the profile had never seen */           \
    X(UNRESOLVED, "unresolved") /* a site not linked, or a class not initialized */    \
    X(NULL_CHECK, "null_check")                                                        \
    X(RANGE_CHECK, "range_check")                                                      \
    X(CLASS_CHECK, "class_check") /* a cast or an array store that throws */           \
    X(ARGUMENT, "argument")       /* a zero divisor, or an intrinsic's unusual case */ \
    X(TYPE_PROFILE, "type_profile")                                                    \
    X(NULL_PROFILE, "null_profile")                                                    \
    X(EXCEPTION, "exception") /* a call threw, and its handlers were left out */       \
    X(LOOP_PREDICATE, "loop_predicate")                                                \
    X(PEELED_PREDICATE, "peeled_predicate") /* the same, after a first iteration */    \
    X(INTERPRET, "interpret") /* no speculation: the only reason that keeps the code */

enum trap_reason {
#define X(name, text) TRAP_##name,
    TRAP_REASONS(X)
#undef X
        TRAP_REASON_COUNT
};

const char *trap_reason_name(enum trap_reason reason);

// Called on each trap with the innermost frame of its state. The code is then discarded.
void trap_record(struct method *method, uint32_t bci, enum trap_reason reason);

// How often that has happened at one instruction, and at how many of a method's.
uint32_t trap_count_at(const struct method *method, uint32_t bci, enum trap_reason reason);
uint32_t trap_site_count(const struct method *method, enum trap_reason reason);
