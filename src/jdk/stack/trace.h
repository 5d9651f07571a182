// trace.h: StackTraceElements.
#pragma once

#include "base/vector.h"
#include "runtime/object.h"

bool fill_trace_element(struct thread *thread, struct handle *element, const struct method *method,
                        int bci);

struct captured_frame {
    const struct method *method;
    int bci;
};

// A thread's frames, copied so that they can be turned into elements once it runs again.
struct captured_stack {
    VECTOR(struct captured_frame) frames;
};

// `target` is stopped, or is the caller. Reaches no safepoint, and keeps the frames' classes alive
// with handles in the caller's scope.
struct captured_stack capture_stack(struct thread *thread, const struct thread *target);
struct object *new_stack_trace(struct thread *thread, const struct captured_stack *stack);
