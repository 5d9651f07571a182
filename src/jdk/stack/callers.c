// callers.c: who is calling, for caller-sensitive methods, serialization and access control.
#include "jdk/entry.h"
#include "jdk/reflect/values.h"
#include "runtime/backtrace.h"
#include "runtime/exception.h"
#include "runtime/frame.h"
#include "runtime/known.h"
#include "runtime/native.h"

#define CONTROLLER "java/security/AccessController"
#define CONTEXT "java/security/AccessControlContext"
KNOWN_CLASS(context_class, CONTEXT);
KNOWN_FIELD(context_domains, CONTEXT, "context");
KNOWN_FIELD(context_privileged_context, CONTEXT, "privilegedContext");
KNOWN_FIELD(context_is_privileged, CONTEXT, "isPrivileged");
KNOWN_FIELD(context_is_authorized, CONTEXT, "isAuthorized");
KNOWN_CLASS(domain_class, "java/security/ProtectionDomain");
KNOWN_FIELD(thread_inherited_context, "java/lang/Thread", "inheritedAccessControlContext");

// Classes with frames on this thread's stack, which stay alive for that reason.
struct frame_classes {
    VECTOR(struct class *) classes;
};

static void frame_classes_free(struct frame_classes *list) {
    VECTOR_FREE(&list->classes);
}

#define AUTO_FRAME_CLASSES __attribute__((cleanup(frame_classes_free))) struct frame_classes

static const struct class *caller_class(struct thread *thread) {
    struct stack_walk walk = stack_walk_start(thread);
    // The frames are Reflection.getCallerClass, the method that asks, and then its callers.
    for (int depth = 0; depth < 2; depth++) {
        if (!stack_walk_next(&walk)) return NULL;
        if (!(walk.method->traits & METHOD_CALLER_SENSITIVE)) {
            throw_new(thread, JAVA_LANG(InternalError),
                      "CallerSensitive annotation expected at frame %d", depth);
            return NULL;
        }
    }
    while (stack_walk_next(&walk))
        if (!method_forwards_call(walk.method)) return walk.method->holder;
    return NULL;
}

JVM_EXPORT jclass JVM_GetCallerClass(JNIEnv *env) {
    ENTER_VM(env);
    return local_class_ref(thread, caller_class(thread));
}

BUILTIN(get_caller_class, "jdk/internal/reflect/Reflection", "getCallerClass", NULL) {
    return ref_slot(mirror_or_null(caller_class(thread)));
}

JVM_EXPORT jobjectArray JVM_GetClassContext(JNIEnv *env) {
    ENTER_VM(env);
    AUTO_FRAME_CLASSES list = {0};
    for (struct stack_walk walk = stack_walk_start(thread); stack_walk_next(&walk);)
        if (!(walk.method->access & ACC_NATIVE) && !method_forwards_call(walk.method))
            VECTOR_PUSH(&list.classes, walk.method->holder);
    return local_ref(thread, new_class_array(thread, list.classes.items, list.classes.count));
}

JVM_EXPORT jobject JVM_LatestUserDefinedLoader(JNIEnv *env) {
    ENTER_VM(env);
    for (struct stack_walk walk = stack_walk_start(thread); stack_walk_next(&walk);) {
        const struct loader *loader = walk.method->holder->loader;
        if (loader->kind != LOADER_BOOT && loader->kind != LOADER_PLATFORM &&
            loader->resolver == loader)
            return local_ref(thread, loader_object(loader));
    }
    return NULL;
}

// Access control

// The locals of AccessController.executePrivileged(action, context, caller).
enum { PRIVILEGED_CONTEXT_LOCAL = 1, PRIVILEGED_CALLER_LOCAL = 2 };

// Being passed to a native method is what keeps those locals alive.
REGISTER_BUILTIN(CONTROLLER, "ensureMaterializedForStackWalk", NULL, builtin_nothing);

static bool executes_privileged(const struct method *method) {
    return method->name == SYMBOL("executePrivileged") &&
           method->holder->name == SYMBOL(CONTROLLER);
}

static void add_domain_of(struct frame_classes *list, struct class *class) {
    struct object *domain = class_protection_domain(class);
    uint32_t count = list->classes.count;
    if (domain && (!count || domain != class_protection_domain(list->classes.items[count - 1])))
        VECTOR_PUSH(&list->classes, class);
}

// Null for no domains.
static struct object *new_domain_array(struct thread *thread, const struct frame_classes *list) {
    int32_t count = (int32_t)list->classes.count;
    struct object *array = count ? new_array_of(thread, domain_class(thread), count) : NULL;
    for (int32_t i = 0; array && i < count; i++)
        set_ref_element(array, i, class_protection_domain(list->classes.items[i]));
    return array;
}

// Returns null if only the system's code is in force, under doPrivileged with no context.
JVM_EXPORT jobject JVM_GetStackAccessControlContext(JNIEnv *env, UNUSED jclass class) {
    ENTER_VM(env);
    AUTO_FRAME_CLASSES list = {0};
    struct handle *privileged_context = NULL;
    for (struct stack_walk walk = stack_walk_start(thread); stack_walk_next(&walk);) {
        if (executes_privileged(walk.method)) {
            privileged_context =
                handle_new(thread, stack_walk_local(&walk, PRIVILEGED_CONTEXT_LOCAL));
            struct object *caller = stack_walk_local(&walk, PRIVILEGED_CALLER_LOCAL);
            if (caller) add_domain_of(&list, mirror_class(caller));
            break;
        }
        add_domain_of(&list, walk.method->holder);
    }
    bool is_privileged = privileged_context != NULL;
    if (is_privileged && !list.classes.count && !deref(privileged_context)) return NULL;

    struct handle *context = handle_new(thread, new_instance(thread, context_class(thread)));
    if (!deref(context) ||
        !fill_field(thread, context, context_domains(), new_domain_array(thread, &list)))
        return NULL;
    set_ref_field(deref(context), context_privileged_context(), deref(privileged_context));
    FIELD(bool, deref(context), context_is_privileged()) = is_privileged;
    FIELD(bool, deref(context), context_is_authorized()) = true;
    return local_ref(thread, deref(context));
}

JVM_EXPORT jobject JVM_GetInheritedAccessControlContext(JNIEnv *env, UNUSED jclass class) {
    ENTER_VM(env);
    return local_ref(thread, ref_field(thread->java_thread, thread_inherited_context()));
}
