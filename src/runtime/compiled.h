// compiled.h: what the runtime and the interpreter need from the JIT, which defines all of it.
//
// Compiled frames come in runs. A run begins where compiled_call or compiled_enter_osr was called,
// with `thread->compiled_exit` NULL, and ends where a stub calls C, having set it. The stub clears
// it again on the way back.
#pragma once

#include "class/class.h"
#include "runtime/thread.h"

struct root_visitor;

// Called once, before any class is loaded, and under -Xint too.
void jit_init(void);
// The first value of every `method->entry`. It calls interp_enter.
extern const void *interpreter_bridge;
// The entry of a METHOD_REPLACED.
extern const void *replacement_bridge;

// Calls `method->entry`. An exception that the run does not catch comes back in the thread.
union slot compiled_call(struct thread *thread, struct method *method, const union slot *arguments);

// The method's countdown has run out, at its entry or at a backward branch to `bci`. The top frame
// is the method's. Resets the countdown; under -Xcomp and -Xbatch, waits for the compiler. Neither
// throws. The second returns code that can take over the frame at `bci`, if there is some.
void jit_method_is_hot(struct thread *thread, struct method *method);
struct compiled_code *jit_loop_is_hot(struct thread *thread, struct method *method, unsigned bci);
// The countdown of a method that has never run. 0 calls jit_method_is_hot before its first run.
int32_t jit_first_countdown(void);

// Runs the rest of a method whose interpreted frame has just been popped, with no safepoint since
// jit_loop_is_hot and no operands. The code reads `locals` (and, after max_locals, the lock object)
// before it reaches a safepoint, and does the method's unlocking. If it is deoptimized, the frames
// are rebuilt and this returns, as interp/resume.h says, so that the stack does not grow.
union slot compiled_enter_osr(struct thread *thread, struct compiled_code *code,
                              const union slot *locals);

struct compiled_frame {
    struct compiled_code *code;
    const void *pc;
    char *sp;
    uint32_t scope; // where compiled_frame_scope has got to
};

// Find the innermost frame of a run, and a frame's caller. False when the run has no more.
bool compiled_frame_first(const struct thread *thread, void *compiled_exit,
                          struct compiled_frame *frame);
bool compiled_frame_next(const struct thread *thread, struct compiled_frame *frame);
// Also keeps alive the classes of the frame's code.
void compiled_frame_visit_roots(const struct compiled_frame *frame, struct root_visitor *visitor);
// The frame's methods, each in turn from the innermost at depth 0. False past the outermost.
bool compiled_frame_scope(struct compiled_frame *frame, unsigned depth, struct method **method,
                          int *bci);
struct object *compiled_frame_local(const struct compiled_frame *frame, unsigned depth,
                                    unsigned local);

// These discard the code that assumed otherwise, and may stop the world to do so. The first is
// called with the hierarchy lock held, once the links and `overridden` bits are updated, and before
// the class can have instances; the second after the target is stored.
void jit_class_added(struct thread *thread, struct class *class);
void jit_call_site_changed(struct thread *thread, struct handle *call_site);
// With the world stopped: discards the code that has or calls a body of one of the class's methods.
void jit_class_redefined(const struct class *class);
// In each pause that can find classes dead: frees the code that mentions them, and retired code.
void jit_classes_unloaded(void);
