// calls.c: the ninety Call...Method functions and NewObject, all of them one function underneath.
#include "jdk/instance.h"
#include "jdk/jni/functions.h"
#include "runtime/call.h"
#include "runtime/exception.h"

enum call_kind { CALL_STATIC, CALL_VIRTUAL, CALL_NONVIRTUAL };

// The arguments come in a C argument list or, if there is none, in an array.
struct argument_source {
    va_list *list;
    const jvalue *array;
};

static jvalue next_argument(struct argument_source *source, enum type type) {
    if (!source->list) return *source->array++;
    switch (type) {
    case TYPE_REFERENCE: return (jvalue){.l = va_arg(*source->list, jobject)};
    case TYPE_LONG: return (jvalue){.j = va_arg(*source->list, jlong)};
    case TYPE_DOUBLE: return (jvalue){.d = va_arg(*source->list, double)};
    case TYPE_FLOAT: return (jvalue){.f = (float)va_arg(*source->list, double)};
    default: return (jvalue){.i = va_arg(*source->list, int)};
    }
}

static union slot call_with(struct thread *thread, enum call_kind kind, struct object *receiver,
                            struct method *method, struct argument_source source) {
    union slot arguments[method->argument_slots + 1];
    union slot *next = arguments;
    if (kind == CALL_STATIC) {
        if (!class_initialize(thread, method->holder)) return NO_RESULT;
    } else if (receiver) {
        *next++ = ref_slot(receiver);
    } else {
        throw_null_pointer(thread);
        return NO_RESULT;
    }
    FOR_EACH_PARAMETER(at, method->descriptor) {
        enum type type = type_of_descriptor(*at);
        *next = slot_of_jvalue(type, next_argument(&source, type));
        next += type_slots(type);
    }
    return (kind == CALL_VIRTUAL ? call_virtual : call_method)(thread, method, arguments);
}

static jvalue call(JNIEnv *env, enum call_kind kind, jobject receiver, jmethodID id,
                   struct argument_source source) {
    ENTER_VM(env);
    struct method *method = method_of_id(id);
    union slot result = call_with(thread, kind, object_of_ref(receiver), method, source);
    return jvalue_of_slot(thread, method->result_type, thread->exception ? NO_RESULT : result);
}

static jvalue construct(JNIEnv *env, jclass class, jmethodID id, struct argument_source source) {
    ENTER_VM(env);
    struct handle *object =
        handle_new(thread, instance_without_constructor(thread, class_of_ref(class)));
    if (object->object)
        call_with(thread, CALL_NONVIRTUAL, object->object, method_of_id(id), source);
    return (jvalue){.l = thread->exception ? NULL : local_ref(thread, object->object)};
}

// Defines `function` and its V and A forms. `invoke` is an expression of `id` and `source`,
// `finish` is a statement that returns `result`, and the remaining arguments are the leading
// parameters.
#define DEFINE_FORMS(function, c_type, invoke, finish, ...)                                  \
    static c_type function(JNIEnv *env, __VA_ARGS__, jmethodID id, ...) {                    \
        va_list list;                                                                        \
        va_start(list, id);                                                                  \
        struct argument_source source = {.list = &list};                                     \
        jvalue result = invoke;                                                              \
        va_end(list);                                                                        \
        finish;                                                                              \
    }                                                                                        \
    static c_type function##V(JNIEnv *env, __VA_ARGS__, jmethodID id, va_list given) {       \
        va_list list;                                                                        \
        va_copy(list, given);                                                                \
        struct argument_source source = {.list = &list};                                     \
        jvalue result = invoke;                                                              \
        va_end(list);                                                                        \
        finish;                                                                              \
    }                                                                                        \
    static c_type function##A(JNIEnv *env, __VA_ARGS__, jmethodID id, const jvalue *array) { \
        struct argument_source source = {.array = array};                                    \
        jvalue result = invoke;                                                              \
        finish;                                                                              \
    }

#define DEFINE_KINDS(Name, c_type, finish)                                                   \
    DEFINE_FORMS(Call##Name##Method, c_type, call(env, CALL_VIRTUAL, receiver, id, source),  \
                 finish, jobject receiver)                                                   \
    DEFINE_FORMS(CallNonvirtual##Name##Method, c_type,                                       \
                 call(env, CALL_NONVIRTUAL, receiver, id, source), finish, jobject receiver, \
                 UNUSED jclass class)                                                        \
    DEFINE_FORMS(CallStatic##Name##Method, c_type, call(env, CALL_STATIC, NULL, id, source), \
                 finish, UNUSED jclass class)

#define DEFINE_CALLS(Name, c_type, member, type) DEFINE_KINDS(Name, c_type, return result.member)

FOR_EACH_JNI_TYPE(DEFINE_CALLS)
DEFINE_KINDS(Void, void, (void)result)
DEFINE_FORMS(NewObject, jobject, construct(env, class, id, source), return result.l, jclass class)

#define INSTALL_FORMS(function) \
    INSTALL(function);          \
    INSTALL(function##V);       \
    INSTALL(function##A)

#define INSTALL_CALLS(Name, ...)                 \
    INSTALL_FORMS(Call##Name##Method);           \
    INSTALL_FORMS(CallNonvirtual##Name##Method); \
    INSTALL_FORMS(CallStatic##Name##Method);

void jni_install_calls(struct JNINativeInterface_ *table) {
    INSTALL_FORMS(NewObject);
    INSTALL_CALLS(Void)
    FOR_EACH_JNI_TYPE(INSTALL_CALLS)
}
