// The ways into a method: from C, from compiled code, and back from deoptimization.
#include "interp/resume.h"
#include "interp/slow.h"
#include "runtime/call.h"
#include "runtime/classes.h"
#include "runtime/exception.h"
#include "runtime/method_handle.h"
#include "runtime/monitor.h"
#include "runtime/native.h"

enum { RESERVE_BYTES = 32 * 1024, RESERVE_SEARCH_FRAMES = 32 };

static bool has_room(const struct thread *thread, const union slot *frames_end) {
    return LIKELY((char *)__builtin_frame_address(0) > thread->stack_limit &&
                  frames_end <= thread->frame_limit);
}

static bool may_use_reserve(const struct thread *thread, const struct method *callee) {
    bool found = callee->traits & METHOD_RESERVED_STACK;
    struct stack_walk walk = stack_walk_start(thread);
    for (unsigned i = 0; !found && i < RESERVE_SEARCH_FRAMES && stack_walk_next(&walk); i++)
        found = walk.method->traits & METHOD_RESERVED_STACK;
    return found;
}

static void move_limits(struct thread *thread, ptrdiff_t bytes) {
    thread->stack_limit -= bytes;
    thread->frame_limit += bytes / (ptrdiff_t)sizeof(union slot);
}

// A lock's own code is marked @ReservedStackAccess, since an error in the middle would corrupt it.
static COLD union slot enter_past_limit(struct thread *thread, struct method *method,
                                        const union slot *in_registers, unsigned register_count,
                                        const union slot *on_stack) {
    static __thread bool in_reserve;
    if (in_reserve || thread->stack_limit - thread->stack_low < (ptrdiff_t)2 * RESERVE_BYTES ||
        !may_use_reserve(thread, method)) {
        throw_stack_overflow(thread);
        return NO_RESULT;
    }
    in_reserve = true;
    move_limits(thread, RESERVE_BYTES);
    union slot result = interp_enter(thread, method, in_registers, register_count, on_stack);
    move_limits(thread, -RESERVE_BYTES);
    in_reserve = false;
    return result;
}

union slot call_past_limit(struct thread *thread, struct method *method, union slot *arguments) {
    return enter_past_limit(thread, method, NULL, 0, arguments);
}

static union slot call_locking(struct thread *thread, const struct method *method,
                               union slot *arguments) {
    struct object **lock = &arguments[method->argument_slots].ref;
    monitor_enter(thread, *lock);
    if (thread->exception) return NO_RESULT;
    union slot result = method->binding->handler(thread, arguments);
    if (!monitor_exit(thread, *lock)) throw_not_owner(thread);
    return result;
}

static union slot call_native(struct thread *thread, struct method *method, union slot *arguments) {
    if (!has_room(thread, arguments)) return call_past_limit(thread, method, arguments);
    bool locks = method->access & ACC_SYNCHRONIZED;
    if (UNLIKELY(locks))
        arguments[method->argument_slots].ref =
            method->access & ACC_STATIC ? class_mirror(method->holder) : arguments[0].ref;
    struct frame *caller = thread->frame;
    frame_push(thread, method, arguments + native_local_slots(method))->stack_slots = 0;
    union slot result = NO_RESULT;
    if (LIKELY(LOAD_ACQUIRE(&method->binding)) || native_link(thread, method))
        result = UNLIKELY(locks) ? call_locking(thread, method, arguments)
                                 : method->binding->handler(thread, arguments);
    thread->frame = caller;
    return result;
}

struct method *call_without_bytecode(struct thread *thread, struct method *method,
                                     union slot *arguments, union slot *result) {
    if (LIKELY(method->kind == METHOD_NATIVE)) {
        *result = call_native(thread, method, arguments);
        return NULL;
    }
    if (method->kind == METHOD_REPLACED) return method->replacement;
    if (method->kind < METHOD_INVOKE_BASIC) {
        const struct class *receiver =
            method->access & ACC_STATIC ? NULL : class_of(arguments[0].ref);
        throw_uncallable(thread, receiver, NULL, method);
        return NULL;
    }
    if (method->kind != METHOD_LINK_TO_STATIC && !arguments[0].ref) {
        throw_null_pointer(thread);
        return NULL;
    }
    if (method->kind == METHOD_INVOKE_BASIC) return method_handle_target(arguments[0].ref);
    struct method *member = member_name_method(arguments[method->argument_slots - 1].ref);
    bool dispatches =
        method->kind == METHOD_LINK_TO_VIRTUAL || method->kind == METHOD_LINK_TO_INTERFACE;
    return dispatches ? call_select(thread, member, arguments[0].ref) : member;
}

static inline void activation_begin(struct thread *thread, struct activation *activation,
                                    struct frame *base) {
    *activation = (struct activation){thread->activation, base, thread->compiled_exit};
    thread->activation = activation;
    thread->compiled_exit = NULL;
}

static inline void activation_end(struct thread *thread, const struct activation *activation) {
    thread->activation = activation->previous;
    thread->compiled_exit = activation->compiled_exit;
}

union slot interp_enter(struct thread *thread, struct method *method,
                        const union slot *in_registers, unsigned register_count,
                        const union slot *on_stack) {
    struct frame *base = thread->frame;
    union slot *arguments = frame_top(base), result = NO_RESULT;
    if (!has_room(thread, arguments))
        return enter_past_limit(thread, method, in_registers, register_count, on_stack);
    for (unsigned i = 0; i < method->argument_slots; i++)
        arguments[i] = i < register_count ? in_registers[i] : on_stack[i - register_count];

    struct activation activation;
    activation_begin(thread, &activation, base);
    if (method->kind == METHOD_NATIVE)
        result = call_native(thread, method, arguments);
    else
        result = interpret(thread, base, method, arguments, NO_RESULT);
    activation_end(thread, &activation);
    return result;
}

union slot call_method(struct thread *thread, struct method *method, const union slot *arguments) {
    ASSERT(!thread->exception, "calling Java code with an exception pending");
    return interp_enter(thread, method, NULL, 0, arguments);
}

struct frame *interp_push_frame(struct thread *thread, struct method *method, unsigned bci,
                                unsigned stack_slots, enum resume resume) {
    const struct prepared_method *prepared = method_prepare(method);
    union slot *locals = frame_top(thread->frame);
    struct frame *frame = frame_push(thread, method, locals + prepared->local_slots);
    frame->pc = prepared->code + bci;
    frame->stack_slots = (uint16_t)stack_slots;
    frame->resume =
        resume == RESUME_RETURN ? resume_after(method, bci, bytecode_stack_effect(method, bci)) : 0;
    // Compiled code has balanced locks, and a count that goes below zero is not an error.
    if (prepared->traits & PREPARED_HAS_MONITORS) lock_balance(method, locals)->j = 0;
    return frame;
}

union slot interp_resume(struct thread *thread, struct frame *base, union slot result) {
    struct activation activation;
    activation_begin(thread, &activation, base);
    result = interpret(thread, base, NULL, NULL, result);
    activation_end(thread, &activation);
    return result;
}
