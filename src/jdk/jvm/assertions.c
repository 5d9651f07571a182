// assertions.c: what -ea and -da said, for Class and ClassLoader.
#include "jdk/arguments.h"
#include "jdk/entry.h"
#include "jdk/library.h"
#include "runtime/known.h"
#include "runtime/vm.h"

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
    return arguments_assertions_enabled(vm.arguments, class->name->text,
                                        class->loader == boot_loader);
}

static jobjectArray new_names(JNIEnv *env, const struct assertion_option *options, uint32_t count) {
    AUTO_FREE const char **names = xcalloc(count + 1, sizeof(const char *));
    for (uint32_t index = 0; index < count; index++) names[index] = options[index].name;
    return new_platform_strings(env, names, count);
}

static bool store_switches(struct thread *thread, struct handle *directives, uint32_t offset,
                           const struct assertion_option *options, uint32_t count) {
    struct object *switches = new_primitive_array(thread, TYPE_BOOLEAN, (int32_t)count);
    if (!switches) return false;
    for (uint32_t index = 0; index < count; index++)
        ELEMENTS(jboolean, switches)[index] = options[index].enabled;
    set_ref_field(directives->object, offset, switches);
    return true;
}

JVM_EXPORT jobject JVM_AssertionStatusDirectives(JNIEnv *env, UNUSED jclass caller) {
    __auto_type given = &vm.arguments->assertions;
    jobjectArray classes = new_names(env, given->classes.items, given->classes.count);
    if (!classes) return NULL;
    jobjectArray packages = new_names(env, given->packages.items, given->packages.count);
    if (!packages) return NULL;
    ENTER_VM(env);
    struct handle *directives = handle_new(thread, new_instance(thread, directives_class(thread)));
    if (!directives->object ||
        !store_switches(thread, directives, classes_enabled(), given->classes.items,
                        given->classes.count) ||
        !store_switches(thread, directives, packages_enabled(), given->packages.items,
                        given->packages.count))
        return NULL;
    set_ref_field(directives->object, class_names(), object_of_ref(classes));
    set_ref_field(directives->object, package_names(), object_of_ref(packages));
    FIELD(jboolean, directives->object, default_enabled()) = given->user_default;
    return local_ref(thread, directives->object);
}
