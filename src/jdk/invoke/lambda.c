// lambda.c: the class of a lambda or method reference, as LambdaMetafactory would write it.
//
// Nothing verifies that class, so type safety rests on `plan_is_sound`, which accepts a subset of
// what the library accepts.
#include <string.h>

#include "jdk/invoke/class_writer.h"
#include "jdk/invoke/direct_link.h"
#include "jdk/invoke/member_name.h"
#include "jdk/invoke/method_type.h"
#include "runtime/known.h"

KNOWN_CLASS(serializable, "java/io/Serializable");

// Far more than programs have, and small enough that no local needs a wide instruction.
enum { MAX_PARAMETERS = 100, MAX_NAME_LENGTH = 4096 };

#define FACTORY "get$Lambda"

struct plan {
    const struct dynamic_call *call;
    struct signature factory;   // the captured values, and the interface
    struct signature declared;  // the interface's method
    struct signature enforced;  // the same, with its type variables filled in
    struct signature forwarded; // the implementation, whose receiver comes first
    const struct symbol *declared_descriptor;
    struct class *named; // the class through which the implementation is called
    struct method *implementation;
    enum opcode opcode;
};

static enum type type_of_class(const struct class *class) {
    return class_is_primitive(class) ? class->element_type : TYPE_REFERENCE;
}

static unsigned parameter_slots(const struct signature *signature) {
    unsigned slots = 0;
    for (unsigned i = 0; i < signature->count; i++)
        slots += type_slots(type_of_class(signature->parameters[i]));
    return slots;
}

// The class that a value of this type has as a reference; NULL for void.
static const struct class *as_reference(const struct class *class) {
    return class_is_primitive(class) ? wrapper_class(class->element_type) : class;
}

static bool is_assignable(const struct class *from, const struct class *to) {
    return from == to ||
           (!class_is_primitive(from) && !class_is_primitive(to) && class_is_subtype(from, to));
}

// By subtyping, boxing or unboxing; primitive widening is left to the library.
static bool converts(const struct class *from, const struct class *to) {
    if (class_is_primitive(to)) return from == to || from == as_reference(to);
    return as_reference(from) && is_assignable(as_reference(from), to);
}

static bool result_converts(const struct plan *plan) {
    const struct class *actual = plan->forwarded.result, *enforced = plan->enforced.result;
    if (!is_assignable(enforced, plan->declared.result)) return false;
    bool needs_only_a_cast = !class_is_primitive(actual) && !class_is_primitive(enforced);
    return type_of_class(enforced) == TYPE_VOID || needs_only_a_cast || converts(actual, enforced);
}

static bool plan_is_sound(const struct plan *plan) {
    unsigned captured = plan->factory.count;
    bool has_receiver = plan->opcode == OP_INVOKEVIRTUAL || plan->opcode == OP_INVOKEINTERFACE;
    if (plan->declared.count != plan->enforced.count || plan->forwarded.count > MAX_PARAMETERS ||
        plan->forwarded.count != captured + plan->declared.count)
        return false;
    for (unsigned i = 0; i < plan->forwarded.count; i++) {
        const struct class *wanted = plan->forwarded.parameters[i];
        const struct class *given =
            i < captured ? plan->factory.parameters[i] : plan->enforced.parameters[i - captured];
        bool fits = i == 0 && has_receiver ? is_assignable(given, wanted)
                    : i < captured         ? given == wanted
                                           : converts(given, wanted);
        if (!fits ||
            (i >= captured && !is_assignable(given, plan->declared.parameters[i - captured])))
            return false;
    }
    return result_converts(plan);
}

// The instruction by which another class in the nest can make the call, or 0.
static enum opcode forwarding_opcode(const struct plan *plan, enum handle_kind kind) {
    const struct method *method = plan->implementation;
    const struct class *from = plan->call->from;
    if ((method->traits & METHOD_CALLER_SENSITIVE) ||
        class_polymorphic_method(method->holder, method->name) == method ||
        ((method->access & ACC_PROTECTED) && !class_same_package(from, method->holder)))
        return 0;
    if (kind == HANDLE_INVOKE_STATIC) return OP_INVOKESTATIC;
    if (kind == HANDLE_NEW_INVOKE_SPECIAL) return OP_INVOKESPECIAL;
    if (kind == HANDLE_INVOKE_SPECIAL &&
        (plan->named != from || method->holder != from || !(method->access & ACC_PRIVATE)))
        return 0;
    return class_is_interface(plan->named) ? OP_INVOKEINTERFACE : OP_INVOKEVIRTUAL;
}

static bool resolve_implementation(struct thread *thread, struct plan *plan, unsigned index) {
    struct class *from = plan->call->from;
    const uint8_t *handle = constant_data(from, index);
    enum handle_kind kind = handle[0];
    if (handle_kind_is_field(kind)) return false;
    struct member_query query;
    plan->implementation = resolve_handle_member(thread, from, index, &query).method;
    plan->named = query.class;
    if (!plan->implementation || class_is_array(plan->named) ||
        !(plan->opcode = forwarding_opcode(plan, kind)) ||
        !resolve_signature(thread, from, query.descriptor, &plan->forwarded))
        return false;

    struct signature *forwarded = &plan->forwarded;
    if (plan->opcode == OP_INVOKESPECIAL) {
        forwarded->result = plan->named;
    } else if (plan->opcode != OP_INVOKESTATIC) {
        for (unsigned i = forwarded->count++; i > 0; i--)
            forwarded->parameters[i] = forwarded->parameters[i - 1];
        forwarded->parameters[0] = plan->named;
    }
    return true;
}

static bool make_plan(struct thread *thread, struct plan *plan) {
    const struct dynamic_call *call = plan->call;
    struct class *from = call->from;
    if (call->arguments.count != 3 || (from->traits & CLASS_HIDDEN) ||
        from->name->length > MAX_NAME_LENGTH || strpbrk(call->site.name->text, ".;[/<>") ||
        !call->site.name->length)
        return false;
    unsigned declared = index_list_at(call->arguments, 0),
             handle = index_list_at(call->arguments, 1),
             enforced = index_list_at(call->arguments, 2);
    if (constant_tag(from, declared) != CONSTANT_METHOD_TYPE ||
        constant_tag(from, handle) != CONSTANT_METHOD_HANDLE ||
        constant_tag(from, enforced) != CONSTANT_METHOD_TYPE)
        return false;
    plan->declared_descriptor = constant_symbol(from, declared);
    const struct class *unusual = serializable(thread);
    return unusual && resolve_signature(thread, from, call->site.descriptor, &plan->factory) &&
           resolve_signature(thread, from, plan->declared_descriptor, &plan->declared) &&
           resolve_implementation(thread, plan, handle) &&
           resolve_signature(thread, from, constant_symbol(from, enforced), &plan->enforced) &&
           class_is_interface(plan->factory.result) &&
           !class_is_subtype(plan->factory.result, unusual) &&
           !attribute_find(plan->factory.result, plan->factory.result->attributes,
                           "PermittedSubclasses")
                .data &&
           plan_is_sound(plan);
}

static void write_conversion(struct class_writer *writer, const struct class *from,
                             const struct class *to) {
    if (is_assignable(from, to)) return;
    if (!class_is_primitive(from) && !class_is_primitive(to)) {
        write_class_use(writer, OP_CHECKCAST, to->name->text);
        return;
    }
    bool boxes = class_is_primitive(from);
    const struct class *primitive = boxes ? from : to;
    const char *wrapper = as_reference(primitive)->name->text;
    AUTO_FREE char *letter = class_descriptor(primitive);
    AUTO_FREE char *name = boxes ? xstrdup("valueOf") : xformat("%sValue", primitive->name->text);
    AUTO_FREE char *descriptor =
        boxes ? xformat("(%s)L%s;", letter, wrapper) : xformat("()%s", letter);
    write_member_use(writer, boxes ? OP_INVOKESTATIC : OP_INVOKEVIRTUAL, wrapper, name, descriptor);
}

// With no opcode, declares the field.
static void write_capture(struct class_writer *writer, const struct plan *plan, unsigned number,
                          enum opcode opcode) {
    AUTO_FREE char *name = xformat("arg$%u", number + 1);
    AUTO_FREE char *descriptor = class_descriptor(plan->factory.parameters[number]);
    if (opcode)
        write_member_use(writer, opcode, writer->name, name, descriptor);
    else
        write_field(writer, ACC_PRIVATE | ACC_FINAL, name, descriptor);
}

static void write_constructor(struct class_writer *writer, const struct plan *plan,
                              const char *descriptor) {
    write_opcode(writer, OP_ALOAD_0);
    write_member_use(writer, OP_INVOKESPECIAL, "java/lang/Object", "<init>", "()V");
    unsigned local = 1;
    for (unsigned i = 0; i < plan->factory.count; i++) {
        enum type type = type_of_class(plan->factory.parameters[i]);
        write_capture(writer, plan, i, 0);
        write_opcode(writer, OP_ALOAD_0);
        write_typed(writer, OP_ILOAD, type, local);
        write_capture(writer, plan, i, OP_PUTFIELD);
        local += type_slots(type);
    }
    write_opcode(writer, OP_RETURN);
    write_method(writer, ACC_PRIVATE, "<init>", descriptor, local + 1);
}

static void write_forwarder(struct class_writer *writer, const struct plan *plan) {
    unsigned captured = plan->factory.count, local = 1;
    if (plan->opcode == OP_INVOKESPECIAL) {
        write_class_use(writer, OP_NEW, plan->named->name->text);
        write_opcode(writer, OP_DUP);
    }
    for (unsigned i = 0; i < captured; i++) {
        write_opcode(writer, OP_ALOAD_0);
        write_capture(writer, plan, i, OP_GETFIELD);
    }
    for (unsigned i = 0; i < plan->declared.count; i++) {
        enum type type = type_of_class(plan->declared.parameters[i]);
        write_typed(writer, OP_ILOAD, type, local);
        write_conversion(writer, plan->declared.parameters[i], plan->enforced.parameters[i]);
        write_conversion(writer, plan->enforced.parameters[i],
                         plan->forwarded.parameters[captured + i]);
        local += type_slots(type);
    }
    write_call(writer, plan->opcode, plan->named, plan->implementation);
    enum type result = type_of_class(plan->declared.result);
    if (result != TYPE_VOID)
        write_conversion(writer, plan->forwarded.result, plan->declared.result);
    write_typed(writer, OP_IRETURN, result, 0);
    write_method(writer, ACC_PUBLIC, plan->call->site.name->text, plan->declared_descriptor->text,
                 MAX(local, parameter_slots(&plan->forwarded) + 3));
}

// With nothing to capture, the one instance is the call's appendix, and the factory returns it.
static void write_factory(struct class_writer *writer, const struct plan *plan,
                          const char *constructor) {
    unsigned local = 0;
    if (plan->factory.count) {
        write_class_use(writer, OP_NEW, writer->name);
        write_opcode(writer, OP_DUP);
        for (unsigned i = 0; i < plan->factory.count; i++) {
            enum type type = type_of_class(plan->factory.parameters[i]);
            write_typed(writer, OP_ILOAD, type, local);
            local += type_slots(type);
        }
        write_member_use(writer, OP_INVOKESPECIAL, writer->name, "<init>", constructor);
    } else {
        write_opcode(writer, OP_ALOAD_0);
    }
    write_opcode(writer, OP_ARETURN);
    write_method(writer, ACC_PRIVATE | ACC_STATIC, FACTORY,
                 local ? plan->call->site.descriptor->text
                       : "(Ljava/lang/Object;)Ljava/lang/Object;",
                 local + 2);
}

bool link_lambda(struct thread *thread, const struct dynamic_call *call,
                 struct call_target *target) {
    static unsigned lambda_count;
    AUTO_FREE struct plan *plan = xmalloc(sizeof *plan);
    plan->call = call;
    if (!make_plan(thread, plan)) return false;

    const char *site = call->site.descriptor->text;
    AUTO_FREE char *constructor =
        xformat("%.*sV", (int)(descriptor_result(call->site.descriptor) - site), site);
    AUTO_FREE char *name = xformat("%s$$Lambda$%u", call->from->name->text,
                                   __atomic_add_fetch(&lambda_count, 1, __ATOMIC_RELAXED));
    AUTO_CLASS_WRITER writer = {.name = name};
    write_constructor(&writer, plan, constructor);
    write_forwarder(&writer, plan);
    write_factory(&writer, plan, constructor);
    struct class *class = define_written_class(thread, &writer, call->from, plan->factory.result);
    if (!class) return false;

    struct method *factory = &class->methods[class->method_count - 1];
    factory->traits |= METHOD_INJECTED | METHOD_FORCE_INLINE;
    class->methods[0].traits |= METHOD_FORCE_INLINE;
    *target = (struct call_target){.method = factory, .dispatch = DISPATCH_STATIC};
    if (plan->factory.count) return true;
    struct object *instance = new_instance(thread, class);
    if (instance) target->appendix = class_add_root(class, instance);
    return instance;
}
