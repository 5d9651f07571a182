// resume.h: how compiled code gets into the interpreter, by a call or by deoptimization.
#pragma once

#include "runtime/frame.h"

// The bridge's way in: runs a method of any kind. The first `register_count` argument slots are at
// `in_registers` and the rest at `on_stack`, in rising order; both are copied before any safepoint.
// `thread->compiled_exit` is set, and is the same on return.
union slot interp_enter(struct thread *thread, struct method *method,
                        const union slot *in_registers, unsigned register_count,
                        const union slot *on_stack);

enum resume {
    RESUME_EXECUTE, // run the instruction at bci, whose operands are on the stack
    RESUME_RETURN,  // the invoke at bci, whose arguments are gone, returns or has returned
};

// Deoptimization pushes a compiled frame's methods, outermost first (all but the last with
// RESUME_RETURN), and fills in their live locals, lock objects and operands. Pushing always has
// room and reaches no safepoint. There must be none until the frames are resumed, so objects that
// were optimized away are rebuilt first.
struct frame *interp_push_frame(struct thread *thread, struct method *method, unsigned bci,
                                unsigned stack_slots, enum resume resume);

// Runs the frames above `base` (the top frame before the pushes) until the outermost returns. The
// compiled frame is gone, and `thread->compiled_exit` leads to its caller, as it does on return.
// `result` is that of the call that the innermost frame resumes after. If an exception is pending,
// it is thrown at that frame's bci instead.
//
// An OSR frame is not resumed with this. It returns `result` from compiled_enter_osr, with any
// exception pending, and the interpreter finds the new frames.
union slot interp_resume(struct thread *thread, struct frame *base, union slot result);
