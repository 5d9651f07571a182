// uncallable.c: the error of a call that selected a method with no body.
#include "class/bytecode.h"
#include "runtime/frame.h"
#include "runtime/linkage_error.h"
#include "runtime/resolve.h"

struct call {
    unsigned opcode;
    const struct method *resolved;
};

// The innermost frame's instruction, if that is the call that went wrong.
static struct call find_call(struct thread *thread, const struct method *selected) {
    struct call unknown = {OP_NOP, selected};
    struct stack_walk walk = stack_walk_start(thread);
    if (!stack_walk_next(&walk) || walk.bci == NATIVE_BCI) return unknown;
    const uint8_t *code = walk.method->code;
    unsigned opcode = code[walk.bci];
    struct call_target target;
    bool found = (opcode == OP_INVOKEVIRTUAL || opcode == OP_INVOKEINTERFACE) &&
                 peek_call(walk.method->holder, bytecode_constant_index(code, (unsigned)walk.bci),
                           opcode, &target) &&
                 target.method->name == selected->name &&
                 target.method->descriptor == selected->descriptor;
    return found ? (struct call){opcode, target.method} : unknown;
}

// As in 'abstract void run(int)'.
static char *name_without_class(const struct method *method) {
    AUTO_FREE char *result = type_external_name(descriptor_result(method->descriptor));
    AUTO_FREE char *full = method_external_name(method);
    return xformat("%s%s %s%s", method->access & ACC_ABSTRACT ? "abstract " : "", result,
                   method->name->text, strrchr(full, '('));
}

void throw_uncallable(struct thread *thread, const struct class *receiver,
                      const struct method *resolved, const struct method *selected) {
    struct call call = find_call(thread, selected);
    if (selected->kind == METHOD_CONFLICT) {
        THROW_ERROR(thread, IncompatibleClassChangeError, "%s",
                    PART(describe_conflict(selected->holder, selected)));
    } else if (selected->kind == METHOD_INACCESSIBLE) {
        THROW_ERROR(thread, IllegalAccessError, "'%s'", PART(method_external_name(selected)));
    } else if (call.opcode == OP_INVOKEVIRTUAL && receiver &&
               receiver->traits & CLASS_INHERITS_DEFAULTS && class_is_interface(selected->holder)) {
        THROW_ERROR(thread, AbstractMethodError, "Method %s.%s%s is abstract", receiver->name->text,
                    selected->name->text, selected->descriptor->text);
    } else {
        if (!resolved) resolved = call.resolved;
        THROW_ERROR(
            thread, AbstractMethodError, "%s resolved method '%s' of %s %s.%s",
            receiver ? PART(xformat(
                           "Receiver class %s does not define or inherit an implementation of the",
                           NAME(receiver)))
                     : "Missing implementation of",
            PART(name_without_class(resolved)), class_kind_name(resolved->holder),
            NAME(resolved->holder),
            resolved == selected ? ""
                                 : PART(xformat(" Selected method is 'abstract %s'.",
                                                PART(method_external_name(selected)))));
    }
}
