// classes.c: finding classes and their members, and going to and from reflection.
#include <string.h>

#include "jdk/jni/functions.h"
#include "jdk/reflect/member.h"
#include "runtime/call.h"
#include "runtime/exception.h"
#include "runtime/frame.h"
#include "runtime/known.h"

#define NATIVE_LIBRARIES "jdk/internal/loader/NativeLibraries"

KNOWN_METHOD(library_loading_class, NATIVE_LIBRARIES, "getFromClass", "()Ljava/lang/Class;");
KNOWN_FIELD(mirror_module, JAVA_LANG(Class), "module");
KNOWN_METHOD(system_class_loader, JAVA_LANG(ClassLoader), "getSystemClassLoader",
             "()Ljava/lang/ClassLoader;");

static jclass DefineClass(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes,
                          jsize length) {
    ENTER_VM(env);
    struct class_definition definition = {
        .loader = loader_of(thread, handle_of_ref(thread, loader)),
        .name = name,
        .bytes = (const uint8_t *)bytes,
        .length = (size_t)MAX(length, 0),
    };
    return definition.loader ? local_class_ref(thread, class_define(thread, &definition)) : NULL;
}

// That of the running native method; in JNI_OnLoad and JNI_OnUnload, that of the class that asked
// for the library; and with no Java caller, the system class loader.
static struct loader *context_loader(struct thread *thread) {
    struct stack_walk walk = stack_walk_start(thread);
    if (!stack_walk_next(&walk)) {
        struct object *loader = CALL(thread, system_class_loader(thread)).ref;
        return thread->exception ? NULL : loader_of(thread, handle_new(thread, loader));
    }
    const struct class *caller = walk.method->holder;
    if (caller->loader != boot_loader || caller->name != SYMBOL(NATIVE_LIBRARIES))
        return caller->loader;
    struct object *mirror = CALL(thread, library_loading_class(thread)).ref;
    if (thread->exception) return NULL;
    return mirror ? mirror_class(mirror)->loader : boot_loader;
}

static jclass FindClass(JNIEnv *env, const char *name) {
    ENTER_VM(env);
    if (!name) {
        throw_new(thread, JAVA_LANG(NoClassDefFoundError), "No class name given");
        return NULL;
    }
    // HotSpot accepts a class's descriptor for its name, and libraries have come to rely on that.
    size_t length = strlen(name);
    bool is_descriptor = name[0] == 'L' && name[length - 1] == ';';
    AUTO_FREE char *bare = is_descriptor ? xformat("%.*s", (int)length - 2, name + 1) : NULL;
    struct loader *loader = context_loader(thread);
    if (!loader) return NULL;
    struct class *class = class_load_text(thread, loader, bare ? bare : name, true);
    return class && class_initialize(thread, class) ? local_class_ref(thread, class) : NULL;
}

static jclass GetSuperclass(JNIEnv *env, jclass ref) {
    ENTER_VM(env);
    const struct class *class = class_of_ref(ref);
    return class_is_interface(class) ? NULL : local_class_ref(thread, class->super);
}

static jboolean IsAssignableFrom(JNIEnv *env, jclass class, jclass super) {
    ENTER_VM(env);
    return class_is_subtype(class_of_ref(class), class_of_ref(super));
}

static jobject GetModule(JNIEnv *env, jclass class) {
    ENTER_VM(env);
    struct object *mirror = object_of_ref(class);
    if (instance_of(mirror, core_classes.class))
        return local_ref(thread, ref_field(mirror, mirror_module()));
    if (mirror)
        throw_new(thread, JAVA_LANG(IllegalArgumentException), "Invalid class");
    else
        throw_new(thread, JAVA_LANG(NullPointerException), "class is null");
    return NULL;
}

static bool is_static(unsigned access) {
    return access & ACC_STATIC;
}

static jmethodID get_method_id(JNIEnv *env, jclass ref, const char *name_text,
                               const char *descriptor_text, bool wants_static) {
    ENTER_VM(env);
    struct class *class = class_of_ref(ref);
    if (!class_initialize(thread, class)) return NULL;
    if (!name_text) name_text = "<init>";
    const struct symbol *name = existing_symbol(name_text);
    const struct symbol *descriptor = existing_symbol(descriptor_text);
    if (!name || !descriptor) {
        throw_new(thread, JAVA_LANG(NoSuchMethodError), "%s", name_text);
        return NULL;
    }
    bool is_inherited = name_text[0] != '<';
    struct method *method =
        (is_inherited ? class_find_method : class_declared_method)(class, name, descriptor);
    if (method && is_static(method->access) == wants_static) return id_of_method(method);
    throw_new(thread, JAVA_LANG(NoSuchMethodError),
              class_is_array(class) ? "%s%s.%s%s" : "%sL%s;.%s%s", wants_static ? "static " : "",
              class->name->text, name_text, descriptor_text);
    return NULL;
}

static jmethodID GetMethodID(JNIEnv *env, jclass class, const char *name, const char *descriptor) {
    return get_method_id(env, class, name, descriptor, false);
}

static jmethodID GetStaticMethodID(JNIEnv *env, jclass class, const char *name,
                                   const char *descriptor) {
    return get_method_id(env, class, name, descriptor, true);
}

static jfieldID get_field_id(JNIEnv *env, jclass ref, const char *name_text,
                             const char *descriptor_text, bool wants_static) {
    ENTER_VM(env);
    struct class *class = mirror_class(object_of_ref(ref));
    if (!class_initialize(thread, class)) return NULL;
    const struct symbol *name = existing_symbol(name_text);
    const struct symbol *descriptor = existing_symbol(descriptor_text);
    // A field of the other kind does not hide an inherited one.
    for (const struct class *from = class; from && name && descriptor; from = from->super) {
        struct field *field = class_find_field(from, name, descriptor);
        if (field && is_static(field->access) == wants_static) return id_of_field(field);
    }
    AUTO_FREE char *class_name = class_external_name(class);
    if (wants_static)
        throw_new(thread, JAVA_LANG(NoSuchFieldError), "%s", name_text);
    else
        throw_new(thread, JAVA_LANG(NoSuchFieldError), "%s.%s %s", class_name, name_text,
                  descriptor_text);
    return NULL;
}

static jfieldID GetFieldID(JNIEnv *env, jclass class, const char *name, const char *descriptor) {
    return get_field_id(env, class, name, descriptor, false);
}

static jfieldID GetStaticFieldID(JNIEnv *env, jclass class, const char *name,
                                 const char *descriptor) {
    return get_field_id(env, class, name, descriptor, true);
}

static jmethodID FromReflectedMethod(JNIEnv *env, jobject executable) {
    ENTER_VM(env);
    struct method *method = reflected_method(object_of_ref(executable));
    return class_initialize(thread, method->holder) ? id_of_method(method) : NULL;
}

static jfieldID FromReflectedField(JNIEnv *env, jobject reflected) {
    ENTER_VM(env);
    struct field *field = reflected_field(object_of_ref(reflected));
    return class_initialize(thread, field->holder) ? id_of_field(field) : NULL;
}

static jobject ToReflectedMethod(JNIEnv *env, UNUSED jclass class, jmethodID id,
                                 UNUSED jboolean wants_static) {
    ENTER_VM(env);
    return local_ref(thread, reflect_method(thread, method_of_id(id)));
}

static jobject ToReflectedField(JNIEnv *env, UNUSED jclass class, jfieldID id,
                                UNUSED jboolean wants_static) {
    ENTER_VM(env);
    return local_ref(thread, reflect_field(thread, field_of_id(id)));
}

void jni_install_classes(struct JNINativeInterface_ *table) {
    INSTALL(DefineClass);
    INSTALL(FindClass);
    INSTALL(GetSuperclass);
    INSTALL(IsAssignableFrom);
    INSTALL(GetModule);
    INSTALL(GetMethodID);
    INSTALL(GetStaticMethodID);
    INSTALL(GetFieldID);
    INSTALL(GetStaticFieldID);
    INSTALL(FromReflectedMethod);
    INSTALL(FromReflectedField);
    INSTALL(ToReflectedMethod);
    INSTALL(ToReflectedField);
}
