// method_state.h: what the JIT remembers about a method. It lives as long as the method's class.
#pragma once

#include "class/class.h"

struct jit_method {
    struct trap_log *traps; // belongs to traps.c

    // Hints, updated without a lock.
    uint32_t ticks;      // entries and backward branches in the interpreter, as last reported
    uint32_t loop_ticks; // the part of those that was reported from a loop

    // Guarded by jit_lock.
    struct compiled_code *loop_entries; // code that takes over a running loop
    uint32_t discard_count;
    bool queued, loop_queued;
    bool refused, loop_refused; // the compiler failed, or was told to leave the method alone
};

// For a method with bytecode. Any thread may call it; it reaches no safepoint.
struct jit_method *jit_method_of(struct method *method);
