// call.c: Method.invoke and Constructor.newInstance, once the library has checked access.
#include "runtime/call.h"

#include "jdk/entry.h"
#include "jdk/reflect/conversion.h"
#include "jdk/reflect/member.h"
#include "runtime/exception.h"
#include "runtime/known.h"

KNOWN_METHOD(target_exception_constructor, "java/lang/reflect/InvocationTargetException", "<init>",
             "(Ljava/lang/Throwable;)V");

// Reaches a safepoint only to throw.
static bool convert_arguments(struct thread *thread, struct object *parameter_types,
                              struct object *given, union slot *slots) {
    int32_t count = array_length(parameter_types);
    if (count != (given ? array_length(given) : 0)) {
        throw_new(thread, JAVA_LANG(IllegalArgumentException), "wrong number of arguments");
        return false;
    }
    for (int32_t i = 0; i < count; i++) {
        const struct class *type = mirror_class(ref_element(parameter_types, i));
        if (!convert_argument(thread, ref_element(given, i), type, slots++)) return false;
        if (class_is_primitive(type) && type_slots(type->element_type) == 2) *slots++ = NO_RESULT;
    }
    return true;
}

static void wrap_target_exception(struct thread *thread) {
    struct handle *target = handle_new(thread, exception_take(thread));
    struct object *wrapper =
        CONSTRUCT(thread, target_exception_constructor(thread), ref_slot(deref(target)));
    if (wrapper) thread->exception = wrapper;
}

// `receiver` is ignored for a static method.
static union slot call_reflected(struct thread *thread, struct object *executable,
                                 struct object *receiver, struct object *arguments) {
    struct method *method = reflected_method(executable);
    bool has_receiver = !(method->access & ACC_STATIC);
    union slot slots[method->argument_slots + 1];
    slots[0] = ref_slot(receiver);
    if (!convert_arguments(thread, reflected_parameter_types(executable), arguments,
                           slots + has_receiver))
        return NO_RESULT;
    union slot result =
        has_receiver ? call_virtual(thread, method, slots) : call_method(thread, method, slots);
    if (thread->exception) wrap_target_exception(thread);
    return result;
}

static bool check_receiver(struct thread *thread, const struct method *method,
                           const struct object *receiver) {
    if ((method->access & ACC_STATIC) || instance_of(receiver, method->holder)) return true;
    if (receiver)
        throw_new(thread, JAVA_LANG(IllegalArgumentException),
                  "object is not an instance of declaring class");
    else
        throw_null_pointer(thread);
    return false;
}

JVM_EXPORT jobject JVM_InvokeMethod(JNIEnv *env, jobject reflected, jobject receiver,
                                    jobjectArray arguments) {
    ENTER_VM(env);
    const struct method *method = reflected_method(object_of_ref(reflected));
    if (!class_initialize(thread, method->holder) ||
        !check_receiver(thread, method, object_of_ref(receiver)))
        return NULL;
    union slot result = call_reflected(thread, object_of_ref(reflected), object_of_ref(receiver),
                                       object_of_ref(arguments));
    if (thread->exception || method->result_type == TYPE_VOID) return NULL;
    return local_ref(thread, box(thread, method->result_type, result));
}

JVM_EXPORT jobject JVM_NewInstanceFromConstructor(JNIEnv *env, jobject reflected,
                                                  jobjectArray arguments) {
    ENTER_VM(env);
    struct class *class = reflected_method(object_of_ref(reflected))->holder;
    if (!class_initialize(thread, class)) return NULL;
    if (class->access & ACC_ABSTRACT) {
        AUTO_FREE char *name = class_external_name(class);
        throw_new(thread, JAVA_LANG(InstantiationException), "%s", name);
        return NULL;
    }
    struct handle *instance = handle_new(thread, new_instance(thread, class));
    if (!deref(instance)) return NULL;
    call_reflected(thread, object_of_ref(reflected), deref(instance), object_of_ref(arguments));
    return local_ref(thread, deref(instance));
}
