// frame.h: a thread's interpreted and native frames, and walking all of its frames.
//
// These frames lie on a stack of slots that grows upward:
//     [arguments, other locals, lock object if synchronized][struct frame][operands]
// where a callee's arguments are its caller's top operands. Compiled frames lie on the native
// stack. Each entry into the interpreter from C or from compiled code is an activation, which
// remembers the compiled frames beneath it, and so interleaves the two stacks.
#pragma once

#include "runtime/compiled.h"

struct frame {
    struct method *method; // NULL in the sentinel at the bottom
    const uint8_t *pc;     // in the prepared code; current whenever the thread can be walked
    uint32_t caller_slots; // the distance down to the caller's frame
    uint16_t stack_slots;  // operands in use, less those that a running callee has taken
    uint16_t resume;       // the interpreter's note of how to go on
};

enum { FRAME_SLOTS = sizeof(struct frame) / sizeof(union slot) };

struct activation {
    struct activation *previous;
    struct frame *base;  // the top frame when it began
    void *compiled_exit; // the thread's when it began
};

static inline union slot *frame_operands(const struct frame *frame) {
    return (union slot *)(frame + 1);
}

static inline struct frame *frame_caller(const struct frame *frame) {
    return (struct frame *)((union slot *)frame - frame->caller_slots);
}

// Defined by the interpreter.
union slot *frame_locals(const struct frame *frame);
int frame_bci(const struct frame *frame);
void frame_visit_roots(struct frame *frame, struct root_visitor *visitor);

enum { NATIVE_BCI = -1 };

// Visits Java frames from the innermost, with inlined methods as frames of their own:
//     for (struct stack_walk walk = stack_walk_start(thread); stack_walk_next(&walk);) ...
// The thread is the caller, or is stopped. Walking reaches no safepoint, and a walk of one's own
// stack stays valid across safepoints and calls.
struct stack_walk {
    struct method *method;
    int bci;

    const struct thread *thread;
    struct frame *frame; // the current frame if interpreted; otherwise the next that is
    struct activation *activation;
    void *compiled_exit; // the run of compiled frames to visit next
    struct compiled_frame compiled;
    unsigned scope; // within the compiled frame; 0 is the innermost
    bool in_compiled, in_interpreted;
};

struct stack_walk stack_walk_start(const struct thread *thread);
bool stack_walk_next(struct stack_walk *walk);
// Steps to the next physical frame, and does not fill in `method` or `bci`.
bool stack_walk_next_physical(struct stack_walk *walk);
// A local of the current frame that holds a live reference.
struct object *stack_walk_local(const struct stack_walk *walk, unsigned local);
