// members.c: the rules for field accesses and calls, with those for protected members and for
// constructors.
#include <string.h>

#include "class/module.h"
#include "class/verifier/checker.h"

// The Field, Method or InterfaceMethod constant that an instruction names.
struct member_use {
    enum opcode opcode;
    unsigned index;
    enum value_type holder;
    struct bytes name;
};

static bool has_name(const struct member_use *use, const char *name) {
    return use->name.length == strlen(name) && !memcmp(use->name.data, name, use->name.length);
}

// Whether the member is protected, in a superclass that is in another run-time package.
static bool find_protected(struct checker *checker, const struct member_use *use) {
    const struct class *class = checker->class, *holder = load_type(checker, use->holder);
    if (class_is_interface(holder) || !class_is_subtype(class, holder)) return false;
    struct member_reference member = constant_member(class, use->index);
    if (!opcode_has(use->opcode, OPCODE_INVOKES)) {
        const struct field *field = class_find_field(holder, member.name, member.descriptor);
        return field && field->access & ACC_PROTECTED && !class_same_package(class, field->holder);
    }
    for (; holder; holder = holder->super) {
        const struct method *method = class_declared_method(holder, member.name, member.descriptor);
        if (method) return method->access & ACC_PROTECTED && !class_same_package(class, holder);
    }
    return false;
}

// JVMS 4.10.1.8: such a member may be used only on instances of the class being verified.
static bool breaks_protection(struct checker *checker, const struct member_use *use,
                              enum value_type receiver) {
    if (receiver == checker->this_type || !name_of(checker, use->holder)->is_superclass)
        return false;
    union constant_memo *memo = &checker->memos[use->index];
    if (memo->access == ACCESS_UNKNOWN)
        memo->access = find_protected(checker, use) ? ACCESS_PROTECTED : ACCESS_OPEN;
    if (memo->access == ACCESS_OPEN) return false;
    bool clones_array = use->opcode == OP_INVOKEVIRTUAL && use->holder == VALUE_OBJECT &&
                        value_is_array(checker, receiver) && has_name(use, "clone");
    return !clones_array && !is_assignable_slow(checker, receiver, checker->this_type, true);
}

static void check_protected_use(struct checker *checker, const struct member_use *use,
                                enum value_type receiver) {
    if (breaks_protection(checker, use, receiver))
        reject_operand(checker, by_rule(checker->this_type), "Bad access to protected data in %s",
                       opcode_name(use->opcode));
}

static bool is_own_field(const struct checker *checker, const struct member_use *use) {
    struct member_reference member = constant_member(checker->class, use->index);
    return use->holder == checker->this_type &&
           class_declared_field(checker->class, member.name, member.descriptor);
}

static enum value_type pop_putfield_receiver(struct checker *checker,
                                             const struct member_use *use) {
    enum value_type receiver = pop_slot(checker, VALUE_TOP);
    // A constructor may set its class's own fields before it calls another.
    if (receiver == VALUE_UNINITIALIZED_THIS && is_own_field(checker, use))
        return checker->this_type;
    if (!is_assignable(checker, receiver, use->holder))
        reject_operand(checker, by_constant(use->holder, use->index),
                       "Bad type on operand stack in putfield");
    return receiver;
}

void check_field_access(struct checker *checker, enum opcode opcode) {
    unsigned index = bytecode_constant_index(checker->method->code, checker->frame.bci);
    require_constant(checker, index, 1 << CONSTANT_FIELD);
    struct member_indices member = member_indices(checker, index);
    struct member_use use = {opcode, index, class_constant_type(checker, member.holder), {0}};
    enum value_type type = field_descriptor_type(checker, member.descriptor);
    if (opcode == OP_GETSTATIC) {
        push_value(checker, type);
    } else if (opcode == OP_PUTSTATIC) {
        pop_value(checker, type);
    } else if (value_is_array(checker, use.holder)) {
        reject_type(checker, by_constant(use.holder, index), (struct witness){0},
                    "Expecting reference to class in class %s at constant pool index %u",
                    checked_class_name(checker), index);
    } else if (opcode == OP_GETFIELD) {
        check_protected_use(checker, &use, pop_slot(checker, use.holder));
        push_value(checker, type);
    } else {
        pop_value(checker, type);
        check_protected_use(checker, &use, pop_putfield_receiver(checker, &use));
    }
}

static bool is_class_named(const struct checker *checker, enum value_type type,
                           const struct class *class) {
    const struct type_name *name = name_of(checker, type);
    return class && name->length == class->name->length &&
           !memcmp(name->text, class->name->text, name->length);
}

static void check_special_holder(struct checker *checker, const struct member_use *use,
                                 enum constant_tag tag) {
    const struct class *class = checker->class;
    if (use->holder == checker->this_type || is_class_named(checker, use->holder, class->super))
        return;
    count_steps(checker, class->interface_count);
    for (unsigned i = 0; i < class->interface_count; i++)
        if (is_class_named(checker, use->holder, class->interfaces[i])) return;
    if (!is_assignable(checker, checker->this_type, use->holder))
        reject_code(checker, "Bad invokespecial instruction: current class isn't assignable to "
                             "reference class.");
    if (tag == CONSTANT_INTERFACE_METHOD)
        reject_code(checker, "Bad invokespecial instruction: interface method reference is in an "
                             "indirect superinterface.");
}

// Returns the type that the object has once it is initialized.
static enum value_type check_constructed(struct checker *checker, const struct member_use *use,
                                         enum value_type object) {
    if (object == VALUE_UNINITIALIZED_THIS) {
        if (use->holder != checker->this_type &&
            !is_class_named(checker, use->holder, checker->class->super))
            reject_type(checker, by_rule(use->holder), by_rule(checker->this_type),
                        "Bad <init> method call");
        return checker->this_type;
    }
    if (object >= VALUE_NULL)
        reject_operand(checker, (struct witness){0}, "Bad operand type when invoking <init>");
    unsigned index = bytecode_constant_index(checker->method->code, object - VALUE_UNINITIALIZED);
    enum value_type made = class_constant_type(checker, index);
    if (made != use->holder)
        reject_type(checker, by_constant(made, index), by_constant(use->holder, use->index),
                    "Call to wrong <init> method");
    if (breaks_protection(checker, use, made))
        reject_type(checker, by_constant(made, index), by_rule(checker->this_type),
                    "Bad access to protected <init> method");
    return made;
}

static void check_construction(struct checker *checker, const struct member_use *use) {
    struct type_frame *frame = &checker->frame;
    enum value_type object = pop_slot(checker, VALUE_ANY_REFERENCE);
    enum value_type initialized = check_constructed(checker, use, object);
    // A handler must accept the locals both before and after, for the call may fail at any point.
    bool is_this = object == VALUE_UNINITIALIZED_THIS;
    if (is_this)
        stack_map_check_handlers(checker, true);
    else
        check_handlers(checker);

    count_steps(checker, frame->local_count + frame->stack_count);
    for (unsigned i = 0; i < frame->local_count; i++) {
        if (frame->locals[i] != object) continue;
        frame->locals[i] = initialized;
        checker->locals_version++;
    }
    for (unsigned i = 0; i < frame->stack_count; i++)
        if (frame->stack[i] == object) frame->stack[i] = initialized;
    if (is_this) {
        frame->this_uninitialized = false;
        stack_map_check_handlers(checker, true);
    }
}

static unsigned callable_tags(const struct checker *checker, enum opcode opcode) {
    if (opcode == OP_INVOKEDYNAMIC) return 1 << CONSTANT_INVOKE_DYNAMIC;
    if (opcode == OP_INVOKEINTERFACE) return 1 << CONSTANT_INTERFACE_METHOD;
    if (opcode == OP_INVOKEVIRTUAL || checker->class->major_version < JAVA_8_VERSION)
        return 1 << CONSTANT_METHOD;
    return 1 << CONSTANT_METHOD | 1 << CONSTANT_INTERFACE_METHOD;
}

static void check_extra_operands(struct checker *checker, const uint8_t *at, unsigned slot_count) {
    if (*at == OP_INVOKEINTERFACE) {
        if (at[3] != slot_count + 1)
            reject_code(checker, "Inconsistent args count operand in invokeinterface");
        if (at[4]) reject_code(checker, "Fourth operand byte of invokeinterface must be zero");
    } else if (*at == OP_INVOKEDYNAMIC && (at[3] || at[4])) {
        reject_code(checker, "Third and fourth operand bytes of invokedynamic must be zero");
    }
}

void check_invocation(struct checker *checker, enum opcode opcode) {
    const uint8_t *at = checker->method->code + checker->frame.bci;
    struct member_use use = {.opcode = opcode, .index = read_u2(at + 1)};
    enum constant_tag tag = require_constant(checker, use.index, callable_tags(checker, opcode));
    struct member_indices member = member_indices(checker, use.index);
    use.name = constant_text(checker, member.name);
    if (opcode != OP_INVOKEDYNAMIC) use.holder = class_constant_type(checker, member.holder);
    union constant_memo *memo = &checker->memos[member.descriptor];
    if (!memo->signature)
        memo->signature =
            parse_signature(checker, &checker->arena, constant_text(checker, member.descriptor));
    const struct signature *signature = memo->signature;
    check_extra_operands(checker, at, signature->slot_count);

    bool constructs = use.name.data[0] == '<';
    if (constructs && (opcode != OP_INVOKESPECIAL || !has_name(&use, "<init>")))
        reject_code(checker, "Illegal call to internal method");
    if (!constructs && opcode == OP_INVOKESPECIAL) check_special_holder(checker, &use, tag);

    for (unsigned i = signature->slot_count; i--;) pop_slot(checker, signature->slots[i]);
    if (constructs)
        check_construction(checker, &use);
    else if (opcode == OP_INVOKESPECIAL)
        pop_slot(checker, checker->this_type);
    else if (opcode == OP_INVOKEVIRTUAL)
        check_protected_use(checker, &use, pop_slot(checker, use.holder));
    else if (opcode == OP_INVOKEINTERFACE)
        pop_slot(checker, use.holder);

    if (signature->result != VALUE_TOP) push_value(checker, signature->result);
}
