// assertions.c: what -ea and -da said, for Class and ClassLoader.
#include "jdk/boot.h"
#include "jdk/entry.h"
#include "jdk/instance.h"
#include "runtime/known.h"

#define DIRECTIVES "java/lang/AssertionStatusDirectives"

KNOWN_CLASS(directives_class, DIRECTIVES);
KNOWN_FIELD(class_names, DIRECTIVES, "classes");
KNOWN_FIELD(classes_enabled, DIRECTIVES, "classEnabled");
KNOWN_FIELD(package_names, DIRECTIVES, "packages");
KNOWN_FIELD(packages_enabled, DIRECTIVES, "packageEnabled");
KNOWN_FIELD(default_enabled, DIRECTIVES, "deflt");

JVM_EXPORT jboolean JVM_DesiredAssertionStatus(JNIEnv *env, UNUSED jclass caller, jclass ref) {
    ENTER_VM(env);
    const struct class *class = class_of_ref(ref);
    if (class_is_array(class) || class_is_primitive(class)) return JNI_FALSE;
    return arguments_assertions_enabled(&vm_arguments, class->name->text,
                                        class->loader == boot_loader);
}

static bool store_options(struct thread *thread, struct handle *directives, uint32_t names_offset,
                          uint32_t enabled_offset, const struct assertion_option *options,
                          uint32_t count) {
    struct object *enabled = new_primitive_array(thread, TYPE_BOOLEAN, (int32_t)count);
    if (!enabled) return false;
    set_ref_field(directives->object, enabled_offset, enabled);
    const char *texts[count + 1];
    for (uint32_t index = 0; index < count; index++) {
        ELEMENTS(jboolean, enabled)[index] = options[index].enabled;
        texts[index] = options[index].name;
    }
    struct object *names = new_string_array(thread, texts, count);
    set_ref_field(directives->object, names_offset, names);
    return names != NULL;
}

JVM_EXPORT jobject JVM_AssertionStatusDirectives(JNIEnv *env, UNUSED jclass caller) {
    ENTER_VM(env);
    const __auto_type given = &vm_arguments.assertions;
    struct handle *directives = handle_new(thread, new_instance(thread, directives_class(thread)));
    if (!directives->object ||
        !store_options(thread, directives, class_names(), classes_enabled(), given->classes.items,
                       given->classes.count) ||
        !store_options(thread, directives, package_names(), packages_enabled(),
                       given->packages.items, given->packages.count))
        return NULL;
    FIELD(jboolean, directives->object, default_enabled()) = given->user_default;
    return local_ref(thread, directives->object);
}
