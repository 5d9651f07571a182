// link.c: linking invokedynamic, polymorphic calls and the constants of java.lang.invoke.
//
// The library does the work. For a call it returns an adapter, a static method, and an appendix to
// push after the arguments. Bootstrap arguments are always resolved first and passed by value, so
// the library has no need of copyOutBootstrapArguments.
#include "runtime/method_handle.h"

#include "jdk/invoke/direct_link.h"
#include "jdk/invoke/member_name.h"
#include "jdk/invoke/method_type.h"
#include "jdk/invoke/natives.h"
#include "jdk/invoke/primitive.h"
#include "jdk/reflect/values.h"
#include "runtime/call.h"
#include "runtime/exception.h"
#include "runtime/known.h"
#include "runtime/linkage_error.h"
#include "runtime/string.h"
#include "runtime/vm.h"

#define OBJECT "Ljava/lang/Object;"
#define METHOD_TYPE "Ljava/lang/invoke/MethodType;"
#define MEMBER_NAME "Ljava/lang/invoke/MemberName;"
// The caller, an index, the bootstrap method, a name, a type and the static arguments.
#define BOOTSTRAP_PARAMETERS OBJECT "I" OBJECT OBJECT OBJECT OBJECT
// The caller, a reference kind, a class, a name and a type.
#define REFERENCE_PARAMETERS "Ljava/lang/Class;ILjava/lang/Class;Ljava/lang/String;" OBJECT

KNOWN_METHOD(link_call_site, HANDLE_NATIVES, "linkCallSite",
             "(" BOOTSTRAP_PARAMETERS "[" OBJECT ")" MEMBER_NAME);
KNOWN_METHOD(link_dynamic_constant, HANDLE_NATIVES, "linkDynamicConstant",
             "(" BOOTSTRAP_PARAMETERS ")" OBJECT);
KNOWN_METHOD(link_method, HANDLE_NATIVES, "linkMethod",
             "(" REFERENCE_PARAMETERS "[" OBJECT ")" MEMBER_NAME);
KNOWN_METHOD(link_handle_constant, HANDLE_NATIVES, "linkMethodHandleConstant",
             "(" REFERENCE_PARAMETERS ")Ljava/lang/invoke/MethodHandle;");

// Puts a value that has just been made in a new handle. False if making it threw.
static bool hold(struct thread *thread, struct handle **handle, struct object *value) {
    if (thread->exception) return false;
    *handle = handle_new(thread, value);
    return true;
}

static bool accept_adapter(struct thread *thread, const struct class *from, struct object *adapter,
                           struct handle *appendix_box, struct call_target *target) {
    if (thread->exception) return false;
    struct object *appendix = ref_element(deref(appendix_box), 0);
    *target = (struct call_target){
        .method = member_name_method(adapter),
        .appendix = appendix ? class_add_root(from, appendix) : NULL,
        .dispatch = DISPATCH_STATIC,
    };
    // The adapter is often in a hidden class that nothing else keeps.
    if (class_can_unload(target->method->holder)) class_add_root(from, adapter);
    return true;
}

bool link_polymorphic_call(struct thread *thread, struct class *from, struct method *declared,
                           const struct symbol *descriptor, struct call_target *target) {
    struct method *primitive = primitive_method(declared, descriptor);
    if (primitive) {
        bool is_static = primitive->access & ACC_STATIC;
        *target = (struct call_target){.method = primitive,
                                       .dispatch = is_static ? DISPATCH_STATIC : DISPATCH_DIRECT};
        return true;
    }

    HANDLE_SCOPE(thread);
    struct handle *name, *type, *appendix_box;
    if (!hold(thread, &name, string_intern_symbol(thread, declared->name)) ||
        !hold(thread, &type, type_of_symbol(thread, from, descriptor)) ||
        !hold(thread, &appendix_box, new_array_of(thread, core_classes.object, 1)))
        return false;
    union slot adapter =
        CALL(thread, link_method(thread), ref_slot(class_mirror(from)),
             int_slot(HANDLE_INVOKE_VIRTUAL), ref_slot(class_mirror(declared->holder)),
             ref_slot(deref(name)), ref_slot(deref(type)), ref_slot(deref(appendix_box)));
    if (!accept_adapter(thread, from, adapter.ref, appendix_box, target)) return false;
    target->dispatch = DISPATCH_DIRECT; // the adapter's first argument is the receiver
    return true;
}

// Bootstrap methods

// Any loadable constant, with numbers boxed.
static struct object *constant_object(struct thread *thread, struct class *from, unsigned index) {
    enum type type;
    switch (constant_tag(from, index)) {
    case CONSTANT_INTEGER: type = TYPE_INT; break;
    case CONSTANT_FLOAT: type = TYPE_FLOAT; break;
    case CONSTANT_LONG: type = TYPE_LONG; break;
    case CONSTANT_DOUBLE: type = TYPE_DOUBLE; break;
    default: {
        struct object **root = resolve_object_constant(thread, from, index);
        return root ? *root : NULL;
    }
    }
    return box(thread, type, (union slot){.bits = constant_number(from, index)});
}

// The library takes null for no arguments, and otherwise an Object[] or a lone argument.
static struct object *static_arguments(struct thread *thread, struct class *from,
                                       struct index_list list) {
    if (!list.count) return NULL;
    HANDLE_SCOPE(thread);
    struct handle *array =
        handle_new(thread, new_array_of(thread, core_classes.object, (int32_t)list.count));
    for (unsigned i = 0; i < list.count && !thread->exception; i++)
        fill_element(thread, array, (int32_t)i,
                     constant_object(thread, from, index_list_at(list, i)));
    if (thread->exception) return NULL;
    struct object *first = ref_element(deref(array), 0);
    bool is_lone = list.count == 1 && first && !class_is_array(class_of(first));
    return is_lone ? first : deref(array);
}

struct bootstrap {
    struct handle *method, *name, *type, *arguments;
};

// Makes handles in the caller's scope.
static bool resolve_bootstrap(struct thread *thread, struct class *from, unsigned index,
                              struct bootstrap *bootstrap) {
    // A constant that is among its own arguments recurses through here without calling Java code.
    if (!check_stack_room(thread)) return false;
    struct member_reference site = constant_member(from, index);
    const uint8_t *entry = constant_bootstrap(from, site.class_index);
    struct index_list arguments = {entry + 4, read_u2(entry + 2)};
    return hold(thread, &bootstrap->method, constant_object(thread, from, read_u2(entry))) &&
           hold(thread, &bootstrap->name, string_intern_symbol(thread, site.name)) &&
           hold(thread, &bootstrap->type, type_of_symbol(thread, from, site.descriptor)) &&
           hold(thread, &bootstrap->arguments, static_arguments(thread, from, arguments));
}

#define BOOTSTRAP_SLOTS(from, index, bootstrap)                                                    \
    ref_slot(class_mirror(from)), int_slot((int32_t)(index)), ref_slot(deref((bootstrap).method)), \
        ref_slot(deref((bootstrap).name)), ref_slot(deref((bootstrap).type)),                      \
        ref_slot(deref((bootstrap).arguments))

// JVMS 5.4.3.6: only an Error escapes as it is.
static void wrap_bootstrap_failure(struct thread *thread) {
    if (thread->exception && !exception_is(thread->exception, JAVA_LANG(Error)))
        throw_wrapping(thread, JAVA_LANG(BootstrapMethodError), NULL);
}

#define BOOTSTRAP_START "(Ljava/lang/invoke/MethodHandles$Lookup;Ljava/lang/String;" METHOD_TYPE
#define BOOTSTRAP_END ")Ljava/lang/invoke/CallSite;"

// As direct_link.h says. Only the JDK's loaders can define the classes that are named here.
static bool link_directly(struct thread *thread, struct class *from, unsigned index,
                          struct call_target *target) {
    struct member_reference site = constant_member(from, index);
    const uint8_t *entry = constant_bootstrap(from, site.class_index);
    const uint8_t *handle = constant_data(from, read_u2(entry));
    if (!vm.flags.DirectLinking || handle[0] != HANDLE_INVOKE_STATIC ||
        constant_tag(from, read_u2(handle + 1)) != CONSTANT_METHOD)
        return false;
    struct member_reference method = constant_member(from, read_u2(handle + 1));
    const struct symbol *class_name = constant_symbol(from, method.class_index);
    struct dynamic_call call = {from, site, {entry + 4, read_u2(entry + 2)}};
    if (class_name == SYMBOL("java/lang/invoke/LambdaMetafactory") &&
        method.name == SYMBOL("metafactory") &&
        method.descriptor == SYMBOL(BOOTSTRAP_START METHOD_TYPE
                                    "Ljava/lang/invoke/MethodHandle;" METHOD_TYPE BOOTSTRAP_END))
        return link_lambda(thread, &call, target);
    if (class_name == SYMBOL("java/lang/invoke/StringConcatFactory") &&
        method.name == SYMBOL("makeConcatWithConstants") &&
        method.descriptor == SYMBOL(BOOTSTRAP_START "Ljava/lang/String;[" OBJECT BOOTSTRAP_END))
        return link_concatenation(thread, &call, target);
    return false;
}

bool link_invoke_dynamic(struct thread *thread, struct class *from, unsigned index,
                         struct call_target *target) {
    HANDLE_SCOPE(thread);
    struct bootstrap bootstrap;
    struct handle *appendix_box;
    if (link_directly(thread, from, index, target)) return true;
    if (!thread->exception && resolve_bootstrap(thread, from, index, &bootstrap) &&
        hold(thread, &appendix_box, new_array_of(thread, core_classes.object, 1))) {
        union slot adapter =
            CALL(thread, link_call_site(thread), BOOTSTRAP_SLOTS(from, index, bootstrap),
                 ref_slot(deref(appendix_box)));
        if (accept_adapter(thread, from, adapter.ref, appendix_box, target)) return true;
    }
    wrap_bootstrap_failure(thread);
    return false;
}

static struct object *dynamic_constant(struct thread *thread, struct class *from, unsigned index) {
    HANDLE_SCOPE(thread);
    struct bootstrap bootstrap;
    if (resolve_bootstrap(thread, from, index, &bootstrap)) {
        union slot value =
            CALL(thread, link_dynamic_constant(thread), BOOTSTRAP_SLOTS(from, index, bootstrap));
        if (!thread->exception) return value.ref;
    }
    wrap_bootstrap_failure(thread);
    return NULL;
}

// Method-handle constants

static bool check_reference_tag(struct thread *thread, const struct class *from, unsigned index,
                                const struct member_query *query) {
    enum constant_tag tag = constant_tag(from, index);
    bool is_interface = class_is_interface(query->class);
    if (tag == CONSTANT_FIELD || (tag == CONSTANT_INTERFACE_METHOD) == is_interface) return true;
    static const char *const tags[] = {"CONSTANT_MethodRef", "CONSTANT_InterfaceMethodRef"};
    AUTO_FREE char *method = member_external_name(query->class, query->name, query->descriptor);
    throw_new(thread, JAVA_LANG(IncompatibleClassChangeError),
              "Inconsistent constant pool data in classfile for class %s. "
              "Method '%s' at index %u is %s and should be %s",
              query->class->name->text, method, index, tags[!is_interface], tags[is_interface]);
    return false;
}

struct resolved_member resolve_handle_member(struct thread *thread, struct class *from,
                                             unsigned index, struct member_query *query) {
    const uint8_t *entry = constant_data(from, index);
    unsigned member_index = read_u2(entry + 1);
    struct member_reference member = constant_member(from, member_index);
    *query = (struct member_query){.class = resolve_class(thread, from, member.class_index),
                                   .name = member.name,
                                   .descriptor = member.descriptor,
                                   .from = class_original(from)};
    if (!query->class || !check_reference_tag(thread, from, member_index, query))
        return (struct resolved_member){0};
    return resolve_reference(thread, entry[0], *query);
}

static struct object *handle_constant(struct thread *thread, struct class *from, unsigned index) {
    enum handle_kind kind = constant_data(from, index)[0];
    // The library resolves the member again, but a failure must give the instruction's error, and
    // before any class of the descriptor is loaded.
    struct member_query query;
    resolve_handle_member(thread, from, index, &query);

    HANDLE_SCOPE(thread);
    struct handle *name, *type;
    if (thread->exception || !hold(thread, &name, string_intern_symbol(thread, query.name)) ||
        !hold(thread, &type, type_of_symbol(thread, from, query.descriptor)))
        return NULL;
    union slot handle =
        CALL(thread, link_handle_constant(thread), ref_slot(class_mirror(from)), int_slot(kind),
             ref_slot(class_mirror(query.class)), ref_slot(deref(name)), ref_slot(deref(type)));
    return thread->exception ? NULL : handle.ref;
}

struct object *link_invoke_constant(struct thread *thread, struct class *from, unsigned index) {
    switch (constant_tag(from, index)) {
    case CONSTANT_METHOD_TYPE: return type_of_symbol(thread, from, constant_symbol(from, index));
    case CONSTANT_METHOD_HANDLE: return handle_constant(thread, from, index);
    default: return dynamic_constant(thread, from, index);
    }
}
