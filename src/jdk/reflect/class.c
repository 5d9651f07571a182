// class.c: what java.lang.Class asks about a class itself: its kind, name, supertypes and nest.
#include "jdk/entry.h"
#include "jdk/reflect/values.h"
#include "runtime/access.h"
#include "runtime/exception.h"
#include "runtime/known.h"
#include "runtime/native.h"
#include "runtime/resolve.h"

KNOWN_FIELD(mirror_signers, "java/lang/Class", "signers");

JVM_EXPORT jboolean JVM_IsInterface(JNIEnv *env, jclass class) {
    ENTER_VM(env);
    return class_is_interface(class_of_ref(class));
}

static bool has_trait(JNIEnv *env, jclass class, enum class_trait trait) {
    ENTER_VM(env);
    return class_of_ref(class)->traits & trait;
}

JVM_EXPORT jboolean JVM_IsArrayClass(JNIEnv *env, jclass class) {
    return has_trait(env, class, CLASS_ARRAY);
}

JVM_EXPORT jboolean JVM_IsPrimitiveClass(JNIEnv *env, jclass class) {
    return has_trait(env, class, CLASS_PRIMITIVE);
}

JVM_EXPORT jboolean JVM_IsHiddenClass(JNIEnv *env, jclass class) {
    return has_trait(env, class, CLASS_HIDDEN);
}

JVM_EXPORT jboolean JVM_IsRecord(JNIEnv *env, jclass class) {
    return has_trait(env, class, CLASS_RECORD);
}

JVM_EXPORT jint JVM_GetClassAccessFlags(JNIEnv *env, jclass class) {
    ENTER_VM(env);
    return class_of_ref(class)->access;
}

JVM_EXPORT jint JVM_GetClassModifiers(JNIEnv *env, jclass class) {
    ENTER_VM(env);
    return class_of_ref(class)->modifiers;
}

// Every reflective call asks for these two, so they skip JNI.

BUILTIN(get_modifiers, JAVA_LANG(Class), "getModifiers", NULL) {
    return int_slot(mirror_class(arguments[0].ref)->modifiers);
}

BUILTIN(get_access_flags, "jdk/internal/reflect/Reflection", "getClassAccessFlags", NULL) {
    return int_slot(mirror_class(arguments[0].ref)->access);
}

JVM_EXPORT jstring JVM_InitClassName(JNIEnv *env, jclass class) {
    ENTER_VM(env);
    return local_ref(thread, class_name_string(thread, class_of_ref(class)));
}

JVM_EXPORT jobjectArray JVM_GetClassInterfaces(JNIEnv *env, jclass of) {
    ENTER_VM(env);
    const struct class *class = class_of_ref(of);
    return local_ref(thread, new_class_array(thread, class->interfaces, class->interface_count));
}

JVM_EXPORT jstring JVM_GetClassSignature(JNIEnv *env, jclass of) {
    ENTER_VM(env);
    const struct class *class = class_of_ref(of);
    return local_ref(thread, attribute_string(thread, class, class->attributes, "Signature"));
}

static jbyteArray class_attribute(JNIEnv *env, jclass of, const char *name) {
    ENTER_VM(env);
    const struct class *class = class_of_ref(of);
    return local_ref(thread, attribute_bytes(thread, class, class->attributes, name));
}

JVM_EXPORT jbyteArray JVM_GetClassAnnotations(JNIEnv *env, jclass class) {
    return class_attribute(env, class, "RuntimeVisibleAnnotations");
}

JVM_EXPORT jbyteArray JVM_GetClassTypeAnnotations(JNIEnv *env, jclass class) {
    return class_attribute(env, class, "RuntimeVisibleTypeAnnotations");
}

JVM_EXPORT jobject JVM_GetProtectionDomain(JNIEnv *env, jclass of) {
    ENTER_VM(env);
    const struct class *class = class_of_ref(of);
    if (!class) {
        throw_null_pointer(thread);
        return NULL;
    }
    return local_ref(thread, class_protection_domain(class));
}

JVM_EXPORT jobjectArray JVM_GetClassSigners(JNIEnv *env, jclass class) {
    ENTER_VM(env);
    struct handle *signers = handle_new(thread, ref_field(object_of_ref(class), mirror_signers()));
    return deref(signers) ? local_ref(thread, object_clone(thread, signers)) : NULL;
}

JVM_EXPORT void JVM_SetClassSigners(JNIEnv *env, jclass class, jobjectArray signers) {
    ENTER_VM(env);
    if (class_of_ref(class)->traits & (CLASS_ARRAY | CLASS_PRIMITIVE)) return;
    set_ref_field(object_of_ref(class), mirror_signers(), object_of_ref(signers));
}

// Nests and sealed classes

JVM_EXPORT jboolean JVM_AreNestMates(JNIEnv *env, jclass first, jclass second) {
    ENTER_VM(env);
    return class_are_nestmates(thread, class_of_ref(first), class_of_ref(second));
}

JVM_EXPORT jclass JVM_GetNestHost(JNIEnv *env, jclass class) {
    ENTER_VM(env);
    return local_class_ref(thread, class_nest_host(thread, class_of_ref(class)));
}

// These lists leave out a class that fails to load, unless it is the VM that failed.
static struct class *resolve_listed(struct thread *thread, struct class *from, unsigned index) {
    struct class *class = resolve_class(thread, from, index);
    if (!class && !exception_is(thread->exception, JAVA_LANG(VirtualMachineError)))
        exception_take(thread);
    return class && !class_is_array(class) ? class : NULL;
}

JVM_EXPORT jobjectArray JVM_GetNestMembers(JNIEnv *env, jclass of) {
    ENTER_VM(env);
    struct class *host = class_nest_host(thread, class_of_ref(of));
    if (!host) return NULL;
    struct index_list list = attribute_indices(host, host->attributes, "NestMembers");
    AUTO_FREE struct class **members = xcalloc(1 + list.count, sizeof(struct class *));
    uint32_t count = 0;
    members[count++] = host;
    for (unsigned i = 0; i < list.count; i++) {
        struct class *member = resolve_listed(thread, host, index_list_at(list, i));
        if (member && class_nest_host(thread, member) == host) members[count++] = member;
        if (thread->exception) return NULL;
    }
    return local_ref(thread, new_class_array(thread, members, count));
}

JVM_EXPORT jobjectArray JVM_GetPermittedSubclasses(JNIEnv *env, jclass of) {
    ENTER_VM(env);
    struct class *sealed = class_of_ref(of);
    struct index_list list = attribute_indices(sealed, sealed->attributes, "PermittedSubclasses");
    if (!list.indices) return NULL;
    AUTO_FREE struct class **subclasses = xcalloc(list.count + 1, sizeof(struct class *));
    uint32_t count = 0;
    for (unsigned i = 0; i < list.count; i++) {
        struct class *subclass = resolve_listed(thread, sealed, index_list_at(list, i));
        if (thread->exception) return NULL;
        if (subclass) subclasses[count++] = subclass;
    }
    return local_ref(thread, new_class_array(thread, subclasses, count));
}
