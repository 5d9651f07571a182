// slow.h: the rarer work of the interpreter, kept out of its loop. The top frame's pc and
// stack_slots are current when any of these is called.
#pragma once

#include "interp/prepared.h"

// Runs `callee`, whose arguments are on top of the frame stack, until it returns to `base`. With
// no callee, goes on with the frames above `base`, giving `result` to the top one.
union slot interpret(struct thread *thread, const struct frame *base, struct method *callee,
                     union slot *arguments, union slot result);

// For a method of any kind but METHOD_BYTECODE. A method-handle primitive yields the method to call
// in its place, with the same arguments. Anything else is run, or throws, and yields NULL.
struct method *call_without_bytecode(struct thread *thread, struct method *method,
                                     union slot *arguments, union slot *result);

// For a call that has no room on the stack: throws StackOverflowError, or runs it in the reserve.
COLD union slot call_past_limit(struct thread *thread, struct method *method,
                                union slot *arguments);

enum entry { ENTRY_INTERPRET, ENTRY_COMPILED, ENTRY_FAILED };

// Does what a new frame needs before its first instruction: a poll, a word with the JIT, the lock.
// Unless the answer is to interpret, the frame has been popped, and its arguments are intact.
enum entry frame_enter(struct thread *thread, struct frame *frame);
// Releases the locks of a frame that is ending, and throws if they are not as they should be.
void frame_unlock(struct thread *thread, struct frame *frame);
// OP_RETURN_SLOWLY, up to popping the frame.
union slot frame_finish(struct thread *thread, struct frame *frame);

// These run the instruction at the frame's pc, and return the new top of its operands.
union slot *access_field(struct thread *thread, struct frame *frame);
union slot *allocate_multi_array(struct thread *thread, struct frame *frame);
// A wide load, store or iinc, or OP_STORE_TRACKING.
union slot *access_local(struct frame *frame);

// For a call that fails its target's receiver_check.
COLD void throw_wrong_receiver(struct thread *thread, const struct frame *frame,
                               const struct object *receiver, const struct class *interface);

// Needs no frame. Returns the new top.
union slot *shuffle_operands(union slot *top, const struct opcode_info *shuffle);

static inline struct frame *frame_push(struct thread *thread, struct method *method,
                                       union slot *after_locals) {
    struct frame *frame = (struct frame *)after_locals;
    frame->method = method;
    frame->caller_slots = (uint32_t)(after_locals - (union slot *)thread->frame);
    thread->frame = frame;
    return frame;
}

// Where the next frame's locals go.
static inline union slot *frame_top(const struct frame *frame) {
    return frame_operands(frame) + frame->stack_slots;
}
