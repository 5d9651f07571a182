// classes.c: the JVMTI functions that list classes, and that add places to find them.
#include <string.h>

#include "base/os.h"
#include "heap/access.h"
#include "heap/layout.h"
#include "jdk/jvmti/environment.h"
#include "jdk/library.h"
#include "runtime/boot_path.h"
#include "runtime/exception.h"
#include "runtime/vm.h"

struct class_list {
    struct thread *thread;
    VECTOR(jclass) classes;
};

static void list_class(struct class *class, void *argument) {
    struct class_list *list = argument;
    if (class_is_primitive(class)) return;
    // The tables are not roots, so a concurrent marking may not have seen the class.
    barrier_keep_alive(&list->thread->mutator, class_mirror(class));
    VECTOR_PUSH(&list->classes, local_class_ref(list->thread, class));
}

static jvmtiError hand_over(const struct class_list *list, jint *count, jclass **classes) {
    *count = (jint)list->classes.count;
    *classes = list->classes.items;
    return JVMTI_ERROR_NONE;
}

static jvmtiError GetLoadedClasses(UNUSED jvmtiEnv *env, jint *count, jclass **classes) {
    ENTER_VM_AS(current_thread);
    struct class_list list = {.thread = thread};
    classes_for_each(list_class, &list);
    return hand_over(&list, count, classes);
}

static void list_with_arrays(struct class *class, struct class_list *list) {
    for (; class; class = LOAD_ACQUIRE(&class->array_class)) list_class(class, list);
}

static jvmtiError GetClassLoaderClasses(UNUSED jvmtiEnv *env, jobject loader_ref, jint *count,
                                        jclass **classes) {
    ENTER_VM_AS(current_thread);
    const struct loader *loader = loader_of(thread, handle_of_ref(thread, loader_ref));
    struct class_list list = {.thread = thread};
    LOCK_SCOPE(&class_table_lock);
    TABLE_FOR_EACH (entry, &loader->classes) list_with_arrays(entry->value, &list);
    for (enum type type = TYPE_BOOLEAN; type < TYPE_LIMIT; type++)
        list_with_arrays(core_classes.primitives[type], &list);
    return hand_over(&list, count, classes);
}

static jvmtiError GetNamedModule(UNUSED jvmtiEnv *env, jobject loader_ref, const char *name,
                                 jobject *module) {
    ENTER_VM_AS(current_thread);
    const struct loader *loader = loader_of(thread, handle_of_ref(thread, loader_ref));
    LOCK_SCOPE(&class_table_lock);
    const struct package *package =
        table_get(&loader->packages, (uintptr_t)symbol_find(name, strlen(name)));
    *module = package && package->module->name ? local_ref(thread, *package->module->object) : NULL;
    return JVMTI_ERROR_NONE;
}

static jvmtiError GetObjectSize(UNUSED jvmtiEnv *env, jobject object, jlong *bytes) {
    ENTER_VM_AS(current_thread);
    if (!object_of_ref(object)) return JVMTI_ERROR_INVALID_OBJECT;
    *bytes = (jlong)object_bytes(vm.heap, object_of_ref(object));
    return JVMTI_ERROR_NONE;
}

static jvmtiError AddToBootstrapClassLoaderSearch(UNUSED jvmtiEnv *env, const char *path) {
    return boot_path_append(path) ? JVMTI_ERROR_NONE : JVMTI_ERROR_ILLEGAL_ARGUMENT;
}

static jvmtiError AddToSystemClassLoaderSearch(UNUSED jvmtiEnv *jvmti, const char *path) {
    JNIEnv *env = &current_thread->jni_env;
    jclass class_loader = (*env)->FindClass(env, JAVA_LANG(ClassLoader));
    jobject loader = (*env)->GetStaticObjectField(
        env, class_loader,
        (*env)->GetStaticFieldID(env, class_loader, "scl", "Ljava/lang/ClassLoader;"));
    jmethodID append =
        (*env)->GetMethodID(env, (*env)->GetObjectClass(env, loader),
                            "appendToClassPathForInstrumentation", "(Ljava/lang/String;)V");
    jstring text = append ? new_platform_string(env, path) : NULL;
    if (text) (*env)->CallVoidMethod(env, loader, append, text);
    if (!(*env)->ExceptionCheck(env)) return JVMTI_ERROR_NONE;
    (*env)->ExceptionClear(env);
    return append ? JVMTI_ERROR_INTERNAL : JVMTI_ERROR_CLASS_LOADER_UNSUPPORTED;
}

void jvmti_install_classes(struct jvmtiInterface_1_ *table) {
    INSTALL_JVMTI(GetLoadedClasses);
    INSTALL_JVMTI(GetClassLoaderClasses);
    INSTALL_JVMTI(GetNamedModule);
    INSTALL_JVMTI(GetObjectSize);
    INSTALL_JVMTI(AddToBootstrapClassLoaderSearch);
    INSTALL_JVMTI(AddToSystemClassLoaderSearch);
}
