// member_name.c: resolving MemberNames, and MethodHandleNatives' questions about them.
//
// The library never calls getMembers, so there is none here.
#include "jdk/invoke/member_name.h"

#include "class/bytecode.h"
#include "jdk/invoke/method_type.h"
#include "jdk/invoke/natives.h"
#include "jdk/invoke/primitive.h"
#include "jdk/reflect/member.h"
#include "jdk/reflect/values.h"
#include "runtime/exception.h"
#include "runtime/known.h"
#include "runtime/method_handle.h"
#include "runtime/string.h"

#define MEMBER_NAME "java/lang/invoke/MemberName"
KNOWN_FIELD(member_class, MEMBER_NAME, "clazz");
KNOWN_FIELD(member_simple_name, MEMBER_NAME, "name");
KNOWN_FIELD(member_type, MEMBER_NAME, "type");
KNOWN_FIELD(member_flags, MEMBER_NAME, "flags");
KNOWN_FIELD(member_target, MEMBER_NAME, "vmtarget");
KNOWN_FIELD(handle_form, "java/lang/invoke/MethodHandle", "form");
KNOWN_FIELD(form_entry, "java/lang/invoke/LambdaForm", "vmentry");

// MemberName.flags, above the modifiers.
enum {
    IS_METHOD = 0x10000,
    IS_CONSTRUCTOR = 0x20000,
    IS_FIELD = 0x40000,
    IS_CALLER_SENSITIVE = 0x100000,
    IS_TRUSTED_FINAL = 0x200000,
    KIND_SHIFT = 24,
    KIND_MASK = 15,
};

// A mode of MethodHandles.Lookup: the lookup class is only a stand-in.
enum { LOOKUP_UNCONDITIONAL = 0x20 };

struct method *member_name_method(struct object *member_name) {
    return FIELD(struct method *, member_name, member_target());
}

static struct field *member_name_field(struct object *member_name) {
    return FIELD(struct field *, member_name, member_target());
}

struct method *method_handle_target(struct object *method_handle) {
    return member_name_method(ref_field(ref_field(method_handle, handle_form()), form_entry()));
}

static int32_t flags_of(struct object *member_name) {
    return FIELD(int32_t, member_name, member_flags());
}

static enum handle_kind kind_of(struct object *member_name) {
    return flags_of(member_name) >> KIND_SHIFT & KIND_MASK;
}

static void set_target(struct object *member_name, const struct class *class, void *target,
                       enum handle_kind kind, int32_t flags) {
    set_ref_field(member_name, member_class(), class_mirror(class));
    FIELD(void *, member_name, member_target()) = target;
    FIELD(int32_t, member_name, member_flags()) = flags | (int32_t)kind << KIND_SHIFT;
}

static void set_field(struct object *member_name, struct field *field, bool is_setter) {
    enum handle_kind kind = field->access & ACC_STATIC
                                ? (is_setter ? HANDLE_PUT_STATIC : HANDLE_GET_STATIC)
                                : (is_setter ? HANDLE_PUT_FIELD : HANDLE_GET_FIELD);
    set_target(member_name, field->holder, field, kind,
               IS_FIELD | (field->access & FIELD_MODIFIERS) |
                   (field_is_trusted_final(field) ? IS_TRUSTED_FINAL : 0));
}

// The cheapest kind of call that is right for `method`, when it is named through `named`.
static enum handle_kind call_kind(const struct method *method, const struct class *named) {
    if (method->access & ACC_STATIC) return HANDLE_INVOKE_STATIC;
    if (method->vtable_index == NO_VTABLE_INDEX ||
        ((method->access | method->holder->access) & ACC_FINAL))
        return HANDLE_INVOKE_SPECIAL;
    return class_is_interface(named) && class_is_interface(method->holder) ? HANDLE_INVOKE_INTERFACE
                                                                           : HANDLE_INVOKE_VIRTUAL;
}

static void set_method(struct object *member_name, struct method *method, const struct class *named,
                       enum handle_kind kind) {
    // The library expects a virtual call to name a class, even for a method that an interface has.
    bool inherited = kind == HANDLE_INVOKE_VIRTUAL && class_is_interface(method->holder);
    set_target(member_name, inherited ? named : method->holder, method, kind,
               (method->name == SYMBOL("<init>") ? IS_CONSTRUCTOR : IS_METHOD) |
                   (method->access & METHOD_MODIFIERS) |
                   (method->traits & METHOD_CALLER_SENSITIVE ? IS_CALLER_SENSITIVE : 0));
}

void member_name_set_method(struct object *member_name, struct method *method) {
    set_method(member_name, method, method->holder, call_kind(method, method->holder));
}

// From a Field, Method or Constructor. The library deals with a polymorphic method itself, once it
// sees that nothing was set.
HANDLE_NATIVE(init_member, "init") {
    struct object *member_name = arguments[0].ref, *reflected = arguments[1].ref;
    if (class_of(reflected)->name == SYMBOL("java/lang/reflect/Field")) {
        set_field(member_name, reflected_field(reflected), false);
    } else {
        struct method *method = reflected_method(reflected);
        if (class_polymorphic_method(method->holder, method->name) != method)
            member_name_set_method(member_name, method);
    }
    return NO_RESULT;
}

struct resolved_member resolve_reference(struct thread *thread, enum handle_kind kind,
                                         struct member_query query) {
    static const uint8_t opcodes[] = {
        [HANDLE_INVOKE_VIRTUAL] = OP_INVOKEVIRTUAL,
        [HANDLE_INVOKE_STATIC] = OP_INVOKESTATIC,
        [HANDLE_INVOKE_SPECIAL] = OP_INVOKESPECIAL,
        [HANDLE_NEW_INVOKE_SPECIAL] = OP_INVOKESPECIAL,
        [HANDLE_INVOKE_INTERFACE] = OP_INVOKEINTERFACE,
    };
    if (class_is_array(query.class)) query.class = core_classes.object;
    if (!class_link(thread, query.class)) return (struct resolved_member){0};
    if (handle_kind_is_field(kind)) {
        // The library checks a field's access, and whether it is static, with errors of its own.
        const struct field *found = class_find_field(query.class, query.name, query.descriptor);
        query.opcode = found && (found->access & ACC_STATIC) ? OP_GETSTATIC : OP_GETFIELD;
        query.skip_access_check = true;
        return (struct resolved_member){.field = resolve_named_field(thread, &query)};
    }
    query.opcode = opcodes[kind];
    struct call_target target;
    bool resolved = resolve_named_call(thread, &query, &target);
    return (struct resolved_member){.method = resolved ? target.method : NULL};
}

// These two return false, perhaps with no exception, if there is no such member.

static bool resolve_query(struct thread *thread, struct handle *member_name,
                          const struct member_query *query) {
    enum handle_kind kind = kind_of(deref(member_name));
    struct resolved_member found = resolve_reference(thread, kind, *query);
    if (found.field) {
        set_field(deref(member_name), found.field, kind >= HANDLE_PUT_FIELD);
        return true;
    }
    struct method *method = found.method;
    // Of the polymorphic methods, only the primitives can be called without an appendix.
    if (method && class_polymorphic_method(method->holder, method->name) == method)
        method = primitive_method(method, query->descriptor);
    if (!method) return false;
    bool is_special = kind == HANDLE_INVOKE_SPECIAL;
    set_method(deref(member_name), method, query->class,
               is_special ? kind : call_kind(method, query->class));
    return true;
}

static bool resolve_member_name(struct thread *thread, struct handle *member_name,
                                struct class *caller) {
    struct object *member = deref(member_name);
    struct object *mirror = ref_field(member, member_class());
    struct object *name_string = ref_field(member, member_simple_name());
    struct object *type = ref_field(member, member_type());
    if (!mirror || !name_string || !type) {
        throw_new(thread, JAVA_LANG(IllegalArgumentException), "nothing to resolve");
        return false;
    }
    AUTO_SYMBOL *name = symbol_of_string(name_string);
    AUTO_SYMBOL *descriptor = descriptor_of_type(type);
    struct member_query query = {
        .class = mirror_class(mirror), .name = name, .descriptor = descriptor, .from = caller};
    return name && descriptor && name != SYMBOL("<clinit>") && !class_is_primitive(query.class) &&
           resolve_query(thread, member_name, &query);
}

// resolve(MemberName self, Class caller, int lookupMode, boolean speculative)
HANDLE_NATIVE(resolve_member, "resolve") {
    struct handle *member_name = argument_handle(arguments, 0);
    bool checked = arguments[1].ref && !(arguments[2].i & LOOKUP_UNCONDITIONAL);
    bool speculative = arguments[3].i;
    if (member_name_method(deref(member_name)) ||
        resolve_member_name(thread, member_name, checked ? mirror_class(arguments[1].ref) : NULL))
        return ref_slot(deref(member_name));

    if (speculative)
        exception_take(thread);
    else if (!thread->exception && (flags_of(deref(member_name)) & IS_FIELD))
        throw_new(thread, JAVA_LANG(NoSuchFieldError), "field resolution failed");
    else if (!thread->exception)
        throw_new(thread, JAVA_LANG(NoSuchMethodError), "method resolution failed");
    return NO_RESULT;
}

// Gives a name and a descriptor to the MemberName of a stack frame, which starts with neither.
HANDLE_NATIVE(expand_member, "expand") {
    struct handle *member_name = argument_handle(arguments, 0);
    const struct method *method = member_name_method(deref(member_name));
    if (!method || (flags_of(deref(member_name)) & IS_FIELD))
        throw_new(thread, JAVA_LANG(InternalError), "nothing to expand");
    else if (fill_field(thread, member_name, member_simple_name(),
                        string_intern_symbol(thread, method->name)))
        fill_field(thread, member_name, member_type(),
                   string_intern_symbol(thread, method->descriptor));
    return NO_RESULT;
}

static const struct field *require_field(struct thread *thread, struct object *member_name,
                                         bool is_static) {
    const struct field *field =
        flags_of(member_name) & IS_FIELD ? member_name_field(member_name) : NULL;
    if (field && !!(field->access & ACC_STATIC) == is_static) return field;
    throw_new(thread, JAVA_LANG(InternalError), "%s field required",
              is_static ? "static" : "non-static");
    return NULL;
}

HANDLE_NATIVE(object_field_offset, "objectFieldOffset") {
    const struct field *field = require_field(thread, arguments[0].ref, false);
    return long_slot(field ? field->offset : 0);
}

HANDLE_NATIVE(static_field_offset, "staticFieldOffset") {
    const struct field *field = require_field(thread, arguments[0].ref, true);
    return long_slot(field ? field->offset : 0);
}

HANDLE_NATIVE(static_field_base, "staticFieldBase") {
    const struct field *field = require_field(thread, arguments[0].ref, true);
    return ref_slot(field ? class_mirror(field->holder) : NULL);
}

// For the library's assertions: {a field's offset, its class} or {a dispatch index, the name}.
HANDLE_NATIVE(member_vm_info, "getMemberVMInfo") {
    HANDLE_SCOPE(thread);
    struct handle *member_name = argument_handle(arguments, 0), *target = member_name;
    enum handle_kind kind = kind_of(deref(member_name));
    int64_t index = NO_VTABLE_INDEX;
    if (handle_kind_is_field(kind)) {
        const struct field *field = member_name_field(deref(member_name));
        index = field->offset;
        target = root_handle(field->holder->mirror);
    } else if (kind == HANDLE_INVOKE_VIRTUAL || kind == HANDLE_INVOKE_INTERFACE) {
        index = member_name_method(deref(member_name))->vtable_index;
    }
    struct handle *info = handle_new(thread, new_array_of(thread, core_classes.object, 2));
    if (deref(info) && fill_element(thread, info, 0, box(thread, TYPE_LONG, long_slot(index))))
        fill_element(thread, info, 1, deref(target));
    return ref_slot(deref(info));
}
