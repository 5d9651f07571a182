// modules.c: the entry points by which java.lang.Module tells the VM of modules, exports and reads.
#include "jdk/jvm/modules.h"

#include <string.h>

#include "base/os.h"
#include "base/vector.h"
#include "heap/roots.h"
#include "jdk/entry.h"
#include "runtime/class_load.h"
#include "runtime/known.h"
#include "runtime/linkage_error.h"
#include "runtime/mirror.h"
#include "runtime/string.h"

KNOWN_FIELD(vm_module, "java/lang/Module", "vmModule");
KNOWN_FIELD(module_loader, "java/lang/Module", "loader");
KNOWN_FIELD(module_name, "java/lang/Module", "name");

struct name_list {
    VECTOR(const struct symbol *) names;
};

static void name_list_free(struct name_list *list) {
    while (list->names.count) symbol_release(VECTOR_POP(&list->names));
    VECTOR_FREE(&list->names);
}
#define AUTO_NAME_LIST __attribute__((cleanup(name_list_free))) struct name_list

struct module *named_module_of(struct object *module) {
    return FIELD(struct module *, module, vm_module());
}

struct loader *loader_of_module(struct thread *thread, struct object *module) {
    return loader_of(thread, handle_new(thread, ref_field(module, module_loader())));
}

// Throws for a named module that was never defined.
static struct module *module_of_ref(struct thread *thread, jobject ref, const char *role) {
    struct object *object = object_of_ref(ref);
    if (!object) {
        throw_new(thread, JAVA_LANG(NullPointerException), "%s is null", role);
        return NULL;
    }
    if (!ref_field(object, module_name())) return loader_of_module(thread, object)->unnamed_module;
    struct module *module = named_module_of(object);
    if (!module) throw_new(thread, JAVA_LANG(IllegalArgumentException), "%s is not valid", role);
    return module;
}

static bool is_in_java(const struct symbol *package) {
    return !strcmp(package->text, "java") || !strncmp(package->text, "java/", strlen("java/"));
}

static bool read_packages(struct thread *thread, const struct loader *loader,
                          jobjectArray array_ref, struct name_list *list) {
    struct object *array = object_of_ref(array_ref);
    for (int32_t i = 0; array && i < array_length(array); i++) {
        const struct symbol *name = acquire_internal_name(ref_element(array, i));
        if (!name) return THROW_ERROR(thread, IllegalArgumentException, "Bad package name");
        VECTOR_PUSH(&list->names, name);
        if (loader->kind != LOADER_BOOT && loader->kind != LOADER_PLATFORM && is_in_java(name))
            return THROW_ERROR(
                thread, IllegalArgumentException,
                "Class loader (instance of): %s tried to define prohibited package name: %s",
                NAME(class_of(loader_object(loader))), PART(name_with_dots(name->text)));
    }
    return true;
}

// The malloc'ed reason why the loader cannot have such a module, or NULL.
static char *find_objection(struct loader *loader, const struct symbol *name,
                            const struct name_list *packages) {
    const struct module *existing = table_get(&loader->modules, (uintptr_t)name);
    if (existing)
        return existing->object ? xformat("Module %s is already defined", name->text) : NULL;
    for (uint32_t i = 0; i < packages->names.count; i++) {
        const struct package *package =
            table_get(&loader->packages, (uintptr_t)packages->names.items[i]);
        if (package && package->module->name)
            return xformat("Package %s for module %s is already in another module, %s, defined to "
                           "the class loader",
                           package->name->text, name->text, package->module->name->text);
        if (package)
            return xformat("Package %s for module %s is already in the unnamed module defined to "
                           "the class loader",
                           package->name->text, name->text);
    }
    return NULL;
}

static const char *keep_string(struct loader *loader, jstring string) {
    AUTO_FREE char *text = string_to_utf8(object_of_ref(string));
    return class_group_text(&loader->group, text);
}

static void give_object(struct module *module, struct object *object) {
    FIELD(struct module *, object, vm_module()) = module;
    STORE_RELEASE(&module->object, root_set_add(module->loader->group.roots, object));
}

// All that has been loaded so far is in java.base.
static void update_early_mirrors(void) {
    for (const struct class_group *group = first_class_group; group; group = group->next)
        for (const struct class *class = group->classes; class; class = class->next_in_group)
            mirror_update_module(class);
    for (enum type type = TYPE_BOOLEAN; type < TYPE_LIMIT; type++)
        if (type != TYPE_REFERENCE) mirror_update_module(core_classes.primitives[type]);
}

struct module *define_named_module(struct loader *loader, const struct symbol *name,
                                   struct object *object) {
    struct module *module =
        loader == boot_loader && name == java_base->name ? java_base : module_create(loader, name);
    give_object(module, object);
    if (module == java_base) update_early_mirrors();
    return module;
}

// Some of java.base's exist already.
struct package *define_package(struct module *module, const struct symbol *name) {
    struct package *package = table_get(&module->loader->packages, (uintptr_t)name);
    return package ? package : package_create(module, name);
}

JVM_EXPORT void JVM_DefineModule(JNIEnv *env, jobject module_ref, jboolean open, jstring version,
                                 jstring location, jobjectArray package_names) {
    ENTER_VM(env);
    struct loader *loader = loader_of_module(thread, object_of_ref(module_ref));
    AUTO_FREE char *text = string_to_utf8(ref_field(object_of_ref(module_ref), module_name()));
    if (!text || strlen(text) > SYMBOL_MAX_LENGTH) {
        THROW_ERROR(thread, IllegalArgumentException, "Invalid module name: %s",
                    text ? text : "null");
        return;
    }
    AUTO_SYMBOL *name = symbol_acquire(text, strlen(text));
    AUTO_NAME_LIST packages = {0};
    if (!read_packages(thread, loader, package_names, &packages)) return;

    pthread_mutex_lock(&class_table_lock);
    AUTO_FREE char *objection = find_objection(loader, name, &packages);
    if (!objection) {
        struct module *module = define_named_module(loader, name, object_of_ref(module_ref));
        module->open = open;
        module->version = keep_string(loader, version);
        module->location = keep_string(loader, location);
        for (uint32_t i = 0; i < packages.names.count; i++)
            define_package(module, packages.names.items[i]);
    }
    pthread_mutex_unlock(&class_table_lock);
    if (objection) THROW_ERROR(thread, IllegalStateException, "%s", objection);
}

JVM_EXPORT void JVM_SetBootLoaderUnnamedModule(JNIEnv *env, jobject module) {
    ENTER_VM(env);
    give_object(boot_loader->unnamed_module, object_of_ref(module));
}

static struct package *find_package(struct loader *loader, jstring name_ref) {
    AUTO_SYMBOL *name = acquire_internal_name(object_of_ref(name_ref));
    LOCK_SCOPE(&class_table_lock);
    return table_get(&loader->packages, (uintptr_t)name);
}

// NULL, with no exception, if the module exports everything anyway.
static struct package *package_to_export(struct thread *thread, jobject from_ref, jstring name) {
    const struct module *from = module_of_ref(thread, from_ref, "from_module");
    if (!from || !from->name || from->open) return NULL;
    struct package *package = find_package(from->loader, name);
    if (package && package->module == from) return package;
    THROW_ERROR(thread, IllegalArgumentException, "Package %s not found in from_module %s",
                name ? PART(string_to_utf8(object_of_ref(name))) : "null", from->name->text);
    return NULL;
}

JVM_EXPORT void JVM_AddModuleExports(JNIEnv *env, jobject from, jstring name, jobject to_ref) {
    ENTER_VM(env);
    struct module *to = module_of_ref(thread, to_ref, "to_module");
    struct package *package = to ? package_to_export(thread, from, name) : NULL;
    LOCK_SCOPE(&class_table_lock);
    if (package) module_set_add(&package->exported_to, to);
}

JVM_EXPORT void JVM_AddModuleExportsToAll(JNIEnv *env, jobject from, jstring name) {
    ENTER_VM(env);
    struct package *package = package_to_export(thread, from, name);
    if (package) STORE_RELAXED(&package->exported_to_all, true);
}

JVM_EXPORT void JVM_AddModuleExportsToAllUnnamed(JNIEnv *env, jobject from, jstring name) {
    ENTER_VM(env);
    struct package *package = package_to_export(thread, from, name);
    LOCK_SCOPE(&class_table_lock);
    if (package) package->exported_to_unnamed = true;
}

// No target stands for every unnamed module.
JVM_EXPORT void JVM_AddReadsModule(JNIEnv *env, jobject from_ref, jobject to_ref) {
    ENTER_VM(env);
    struct module *from = module_of_ref(thread, from_ref, "from_module");
    struct module *to = from && to_ref ? module_of_ref(thread, to_ref, "to_module") : NULL;
    if (thread->exception || !from->name) return;
    LOCK_SCOPE(&class_table_lock);
    if (to)
        module_set_add(&from->reads, to);
    else
        from->reads_all_unnamed = true;
}

JVM_EXPORT jstring JVM_GetSystemPackage(JNIEnv *env, jstring name) {
    ENTER_VM(env);
    const struct package *package = find_package(boot_loader, name);
    const char *source = package ? LOAD_ACQUIRE(&package->source) : NULL;
    if (source && package->module->location) source = package->module->location;
    return local_ref(thread, string_from(thread, source));
}

JVM_EXPORT jobjectArray JVM_GetSystemPackages(JNIEnv *env) {
    ENTER_VM(env);
    AUTO_NAME_LIST list = {0};
    pthread_mutex_lock(&class_table_lock);
    TABLE_FOR_EACH (entry, &boot_loader->packages) {
        const struct package *package = entry->value;
        if (!LOAD_ACQUIRE(&package->source) || !package->name->length) continue;
        symbol_retain(package->name);
        VECTOR_PUSH(&list.names, package->name);
    }
    pthread_mutex_unlock(&class_table_lock);

    struct handle *array =
        handle_new(thread, new_array_of(thread, core_classes.string, (int32_t)list.names.count));
    for (uint32_t i = 0; !thread->exception && i < list.names.count; i++) {
        struct object *name = string_from(thread, list.names.items[i]->text);
        set_ref_element(array->object, (int32_t)i, name);
    }
    return thread->exception ? NULL : local_ref(thread, array->object);
}
