// class_loading.c: the entry points that find and define classes.
#include <string.h>

#include "jdk/entry.h"
#include "runtime/access.h"
#include "runtime/class_load.h"
#include "runtime/linkage_error.h"

// The flags of JVM_LookupDefineClass.
enum { NESTMATE_CLASS = 1, HIDDEN_CLASS = 2, STRONG_LOADER_LINK = 4, ACCESS_VM_ANNOTATIONS = 8 };

static struct loader *loader_of_ref(struct thread *thread, jobject loader) {
    return loader_of(thread, handle_of_ref(thread, loader));
}

JVM_EXPORT jclass JVM_FindPrimitiveClass(JNIEnv *env, const char *name) {
    ENTER_VM(env);
    for (enum type type = TYPE_BOOLEAN; type < TYPE_LIMIT; type++)
        if (type != TYPE_REFERENCE && !strcmp(name, type_name(type)))
            return local_class_ref(thread, core_classes.primitives[type]);
    throw_new(thread, JAVA_LANG(ClassNotFoundException), "%s", name);
    return NULL;
}

JVM_EXPORT jclass JVM_FindClassFromBootLoader(JNIEnv *env, const char *name) {
    ENTER_VM(env);
    if (!name || strlen(name) > SYMBOL_MAX_LENGTH) return NULL;
    AUTO_SYMBOL *symbol = symbol_acquire(name, strlen(name));
    return local_class_ref(thread, class_load_boot(thread, symbol));
}

static jclass find_class(struct thread *thread, struct loader *loader, const struct class *from,
                         const char *name, bool initialize, bool required) {
    struct class *class = class_load_text(thread, loader, name, required);
    if (!class || (from && !check_package_access(thread, loader->resolver, from, class)))
        return NULL;
    return !initialize || class_initialize(thread, class) ? local_class_ref(thread, class) : NULL;
}

JVM_EXPORT jclass JVM_FindClassFromCaller(JNIEnv *env, const char *name, jboolean initialize,
                                          jobject loader, jclass caller) {
    ENTER_VM(env);
    return find_class(thread, loader_of_ref(thread, loader), class_of_ref(caller), name, initialize,
                      false);
}

JVM_EXPORT jclass JVM_FindClassFromClass(JNIEnv *env, const char *name, jboolean initialize,
                                         jclass from_ref) {
    ENTER_VM(env);
    const struct class *from = class_of_ref(from_ref);
    return find_class(thread, from ? from->loader : boot_loader, from, name, initialize, true);
}

JVM_EXPORT jclass JVM_FindLoadedClass(JNIEnv *env, jobject loader, jstring name) {
    ENTER_VM(env);
    AUTO_SYMBOL *symbol = acquire_internal_name(object_of_ref(name));
    return symbol
               ? local_class_ref(thread, class_find_loaded(loader_of_ref(thread, loader), symbol))
               : NULL;
}

JVM_EXPORT jclass JVM_DefineClassWithSource(JNIEnv *env, const char *name, jobject loader,
                                            const jbyte *bytes, jsize length,
                                            jobject protection_domain, const char *source) {
    ENTER_VM(env);
    struct class_definition definition = {
        .loader = loader_of_ref(thread, loader),
        .name = name,
        .bytes = (const uint8_t *)bytes,
        .length = (size_t)MAX(length, 0),
        .source = source ? source : "__JVM_DefineClass__",
        .protection_domain = handle_of_ref(thread, protection_domain),
    };
    // The VM may be loading the same class from the image, without the loader's lock.
    bool from_image = definition.loader->kind != LOADER_USER &&
                      !strncmp(definition.source, "jrt:/", strlen("jrt:/"));
    definition.may_exist = from_image;
    const struct class *class = class_define(thread, &definition);
    if (class && from_image) class_note_defined_by_loader(class);
    return local_class_ref(thread, class);
}

JVM_EXPORT jclass JVM_DefineClass(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes,
                                  jsize length, jobject protection_domain) {
    return JVM_DefineClassWithSource(env, name, loader, bytes, length, protection_domain, NULL);
}

// The library has already checked the flags, and that the name is in the lookup class's package.
JVM_EXPORT jclass JVM_LookupDefineClass(JNIEnv *env, jclass lookup_ref, const char *name,
                                        const jbyte *bytes, jsize length, jobject protection_domain,
                                        jboolean initialize, int flags, jobject class_data) {
    ENTER_VM(env);
    struct class *lookup = class_of_ref(lookup_ref);
    struct class_definition definition = {
        .loader = lookup->loader,
        .name = name,
        .bytes = (const uint8_t *)bytes,
        .length = (size_t)MAX(length, 0),
        .source = flags & NESTMATE_CLASS ? lookup->name->text : "__JVM_LookupDefineClass__",
        .protection_domain = handle_of_ref(thread, protection_domain),
        .hidden = flags & HIDDEN_CLASS,
        .strong = flags & STRONG_LOADER_LINK,
        .privileged = flags & ACCESS_VM_ANNOTATIONS,
        .nest_host = flags & NESTMATE_CLASS ? class_nest_host(thread, lookup) : NULL,
        .class_data = handle_of_ref(thread, class_data),
    };
    struct class *class = thread->exception ? NULL : class_define(thread, &definition);
    jclass defined = local_class_ref(thread, class);
    return class && (initialize ? class_initialize : class_link)(thread, class) ? defined : NULL;
}
