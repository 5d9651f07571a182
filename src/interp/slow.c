#include "interp/slow.h"

#include "base/bitmap.h"
#include "runtime/classes.h"
#include "runtime/linkage_error.h"
#include "runtime/monitor.h"

enum entry frame_enter(struct thread *thread, struct frame *frame) {
    struct method *method = frame->method;
    struct prepared_method *prepared = method->prepared;
    union slot *locals = frame_locals(frame);
    frame->pc = prepared->code;
    frame->stack_slots = 0;
    frame->resume = FRAME_ENTERING;
    struct object **lock = NULL;
    if (prepared->traits & PREPARED_SYNCHRONIZED) {
        lock = &locals[method->max_locals].ref;
        *lock = method->access & ACC_STATIC ? class_mirror(method->holder) : locals[0].ref;
    }

    if (LOAD_RELAXED(&thread->mutator.poll)) thread_poll(thread);
    bool compiled = false;
    if (!thread->exception && prepared->countdown < 0) {
        jit_method_is_hot(thread, method);
        compiled = LOAD_RELAXED(&method->compiled);
    }
    if (!thread->exception && !compiled && lock) monitor_enter(thread, *lock);
    if (thread->exception || compiled) {
        thread->frame = frame_caller(frame);
        return compiled ? ENTRY_COMPILED : ENTRY_FAILED;
    }

    if (prepared->traits & PREPARED_HAS_MONITORS) lock_balance(method, locals)->j = 0;
    if (prepared->traits & PREPARED_HAS_JSR) {
        uint64_t *references = tracked_references(method, locals);
        memset(references, 0, bitmap_words(method->max_locals) * sizeof *references);
        add_reference_arguments(method, references);
    }
    frame->resume = 0;
    return ENTRY_INTERPRET;
}

void frame_unlock(struct thread *thread, struct frame *frame) {
    const struct method *method = frame->method;
    union slot *locals = frame_locals(frame);
    bool balanced = true;
    if (method->prepared->traits & PREPARED_HAS_MONITORS) {
        for (int64_t left = lock_balance(method, locals)->j; left > 0 && thread->lock_top[-1];
             left--) {
            monitor_exit(thread, lock_entry_object(thread->lock_top[-1]));
            balanced = false;
        }
    }
    if (method->access & ACC_SYNCHRONIZED)
        balanced &= monitor_exit(thread, locals[method->max_locals].ref);
    if (LIKELY(balanced)) return;
    frame->stack_slots = 0;
    throw_new(thread, JAVA_LANG(IllegalMonitorStateException), NULL);
}

union slot frame_finish(struct thread *thread, struct frame *frame) {
    const struct method *method = frame->method;
    union slot result = *(frame_top(frame) - type_slots(method->result_type));
    if (method->prepared->traits) {
        frame_unlock(thread, frame);
    } else if (method->result_type == TYPE_VOID) { // Object.<init>
        struct object *object = frame_locals(frame)[0].ref;
        if (class_of(object)->traits & CLASS_FINALIZABLE) register_finalizer(thread, object);
    }
    switch (method->result_type) {
    case TYPE_BOOLEAN: return int_slot(result.i & 1);
    case TYPE_BYTE: return int_slot((int8_t)result.i);
    case TYPE_CHAR: return int_slot((uint16_t)result.i);
    case TYPE_SHORT: return int_slot((int16_t)result.i);
    default: return result;
    }
}

union slot *access_field(struct thread *thread, struct frame *frame) {
    const uint8_t *code = frame->method->code;
    unsigned bci = (unsigned)frame_bci(frame), opcode = code[bci];
    const struct field *field =
        resolve_field(thread, frame->method, bytecode_constant_index(code, bci), opcode);
    union slot *top = frame_top(frame);
    if (!field) return top;

    bool stores = opcode == OP_PUTFIELD || opcode == OP_PUTSTATIC;
    const union slot *value = stores ? top -= type_slots(field->type) : NULL;
    struct object *object = NULL;
    if (!(field->access & ACC_STATIC) && !(object = (--top)->ref)) {
        throw_null_pointer(thread);
    } else if (stores) {
        field_store(object, field, *value);
    } else {
        *top = field_load(object, field);
        top += type_slots(field->type);
    }
    return top;
}

union slot *allocate_multi_array(struct thread *thread, struct frame *frame) {
    const uint8_t *pc = frame->pc;
    struct class *class = resolve_class(thread, frame->method->holder, read_u2(pc + 1));
    union slot *lengths = frame_top(frame) - pc[3];
    if (class) lengths->ref = new_multi_array(thread, class, pc[3], lengths);
    return lengths + 1;
}

union slot *access_local(struct frame *frame) {
    const struct method *method = frame->method;
    unsigned bci = (unsigned)frame_bci(frame), opcode = bytecode_opcode(method->code, bci);
    unsigned index = bytecode_local(method->code, bci);
    const struct opcode_info *info = &opcode_table[opcode];
    union slot *locals = frame_locals(frame), *top = frame_top(frame) - info->pops;
    if (opcode == OP_IINC)
        locals[index] = int_slot(locals[index].i + bytecode_increment(method->code, bci));
    else if (info->pushes)
        *top = locals[index];
    else
        locals[index] = *top;
    if (method->prepared->traits & PREPARED_HAS_JSR) {
        uint64_t *references = tracked_references(method, locals);
        for (unsigned i = 0; i < info->pops; i++) bitmap_clear(references, index + i);
        if (info->operands[0] == 'A') bitmap_set(references, index);
    }
    return top + info->pushes;
}

union slot *shuffle_operands(union slot *top, const struct opcode_info *shuffle) {
    union slot operands[4];
    top -= shuffle->pops;
    for (unsigned i = 0; i < shuffle->pops; i++) operands[i] = top[i];
    for (unsigned i = 0; i < shuffle->pushes; i++) *top++ = operands[shuffle->results[i] - '0'];
    return top;
}

void throw_wrong_receiver(struct thread *thread, const struct frame *frame,
                          const struct object *receiver, const struct class *interface) {
    if (frame->method->code[frame_bci(frame)] == OP_INVOKESPECIAL)
        THROW_ERROR(thread, IllegalAccessError,
                    "Receiver class %s must be the current class or a subtype of interface %s",
                    NAME(class_of(receiver)), NAME(interface));
    else
        throw_not_implementor(thread, class_of(receiver), interface);
}
