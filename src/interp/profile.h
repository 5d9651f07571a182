// profile.h: a method as the interpreter runs it, and what it has learnt by running it.
//
// The prepared code is a copy of the bytecode with the same bcis. Each branch, switch, call and
// type check in it names a site, which holds its resolved operands and its profile. Counts are
// updated without atomics and may wrap, so they are hints: never let a result depend on one.
#pragma once

#include "runtime/resolve.h"

struct prepared_method {
    // Entries and backward branches left until the JIT hears of the method; the JIT resets it.
    int32_t countdown;
    uint32_t invocations;
    uint32_t local_slots; // max_locals, the lock object if synchronized, and other extras
    uint32_t frame_slots; // locals, header and operands
    uint8_t *code;
    struct jit_method *jit;     // belongs to the JIT; NULL at first
    struct trap_entry *traps;   // likewise
    struct reference_map *maps; // those computed so far
    uint32_t traits;            // enum prepared_trait
    uint32_t caught;            // exceptions that this method's handlers have caught
    _Alignas(8) char sites[];
};

enum prepared_trait {
    PREPARED_SYNCHRONIZED = 1 << 0,
    PREPARED_HAS_JSR = 1 << 1,
    PREPARED_HAS_MONITORS = 1 << 2,
};

// if*, and goto, which is always taken.
struct branch_site {
    int32_t offset;
    uint32_t taken, not_taken;
};

struct switch_site {
    int32_t default_offset;
    uint32_t default_count;
    uint32_t counts[]; // in the order of the instruction's cases
};

// The first two types seen. A type id may since have been unloaded (type_classes has NULL) or
// reused, so check that the class makes sense.
struct type_profile {
    uint32_t type_ids[2]; // 0 when unused
    uint32_t counts[2];
    uint32_t others; // non-null objects of further types
};

// checkcast and instanceof. aastore has no site.
struct type_site {
    struct class *class; // NULL until resolved
    struct type_profile profile;
    uint16_t saw_null, saw_failure;
};

struct call_site {
    struct method *method; // NULL until resolved
    uint32_t count;
    uint16_t argument_slots; // on the caller's stack: with the receiver, without an appendix
    uint8_t dispatch;        // enum dispatch
    uint8_t resume;          // the caller's `frame.resume` during the call
    // invokestatic, invokespecial and invokedynamic sites end after the next field.
    const struct call_target *special; // if it has an appendix or a receiver check; else NULL
    struct type_profile receivers;     // where `dispatch` is virtual or interface
};

// Prepares the method if need be. Any thread may call it; it reaches no safepoint.
struct prepared_method *method_prepare(struct method *method);

// The site of the instruction at `bci`. goto_w and jsr have none.
const struct branch_site *branch_site_at(const struct prepared_method *prepared, unsigned bci);
const struct switch_site *switch_site_at(const struct prepared_method *prepared, unsigned bci);
const struct type_site *type_site_at(const struct prepared_method *prepared, unsigned bci);
const struct call_site *call_site_at(const struct prepared_method *prepared, unsigned bci);
// False if the interpreter has not yet linked the call (an invokedynamic, say).
bool call_site_target(const struct call_site *site, struct call_target *target);
