// method_state.h: what the JIT remembers about a method. It lives as long as the method's class.
#pragma once

#include "class/class.h"

struct jit_method {
    // Hints, updated without a lock.
    uint32_t reports;          // that its countdown had run out
    uint32_t loop_ticks;       // backward branches since the interpreter last entered it
    uint32_t invocations_seen; // at the last report from a loop

    // Changed under jit_lock.
    struct compiled_code *loop_entries; // code that takes over a running loop
    uint32_t retirements, failures;     // of its code: for any cause, and for a trap
    uint8_t fruitless_retirements;      // for returning to the interpreter too often
    bool queued, loop_queued;
    bool refused, loop_refused; // the compiler failed, or was told to leave the method alone
};

// For a method with bytecode. Any thread may call it; it reaches no safepoint.
struct jit_method *jit_method_of(struct method *method);
