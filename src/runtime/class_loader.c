// class_loader.c: the VM's record of each java.lang.ClassLoader, and the first classes.
#include "base/os.h"
#include "class/class_build.h"
#include "heap/roots.h"
#include "runtime/boot_path.h"
#include "runtime/compiled.h"
#include "runtime/known.h"
#include "runtime/mirror.h"
#include "runtime/string.h"
#include "runtime/vm.h"

#define CLASS_LOADER "java/lang/ClassLoader"
KNOWN_FIELD(vm_roots, CLASS_LOADER, "vmRoots");
KNOWN_FIELD(parent_field, CLASS_LOADER, "parent");
KNOWN_FIELD(name_and_id, CLASS_LOADER, "nameAndId");
KNOWN_FIELD(unnamed_module, CLASS_LOADER, "unnamedModule");
KNOWN_FIELD(parallel_lock_map, CLASS_LOADER, "parallelLockMap");

// clone, equals, finalize, hashCode and toString
enum { OBJECT_VIRTUAL_METHODS = 5 };

struct core_classes core_classes;
struct loader *boot_loader, *builtin_loaders[LOADER_USER];

// The caller holds class_table_lock.
static struct loader *loader_create(enum loader_kind kind) {
    struct loader *loader = xcalloc(1, sizeof *loader);
    loader->kind = kind;
    loader->resolver = loader;
    loader->group.loader = loader;
    loader->group.permanent = kind != LOADER_USER;
    loader->group.roots =
        root_set_create(vm.heap, kind == LOADER_USER ? ROOTS_OWNED : ROOTS_STRONG, &loader->group);
    loader->unnamed_module = module_create(loader, NULL);
    class_group_open(&loader->group);
    return loader;
}

static bool is_boot_class(const struct class *class, const struct symbol *name) {
    return class->name == name && class->loader == boot_loader;
}

static enum loader_kind kind_of(const struct class *class) {
    if (is_boot_class(class, SYMBOL("jdk/internal/loader/ClassLoaders$AppClassLoader")))
        return LOADER_APPLICATION;
    if (is_boot_class(class, SYMBOL("jdk/internal/loader/ClassLoaders$PlatformClassLoader")))
        return LOADER_PLATFORM;
    return LOADER_USER;
}

static char *printed_name(struct object *class_loader) {
    if (!class_loader) return xstrdup("'bootstrap'");
    char *name = string_to_utf8(ref_field(class_loader, name_and_id()));
    return name ? name : class_external_name(class_of(class_loader));
}

static void name_loader(struct loader *loader, struct object *class_loader) {
    AUTO_FREE char *name = printed_name(class_loader);
    loader->name = loader->lineage = class_group_text(&loader->group, name);
    if (loader->kind != LOADER_USER) return;
    AUTO_FREE char *parent = printed_name(ref_field(class_loader, parent_field()));
    AUTO_FREE char *lineage = xformat("%s, parent loader %s", name, parent);
    loader->lineage = class_group_text(&loader->group, lineage);
}

static struct loader *recorded_loader(struct object *class_loader) {
    if (!class_loader) return boot_loader;
    struct root_set *roots = LOAD_ACQUIRE(&FIELD(struct root_set *, class_loader, vm_roots()));
    return roots ? ((struct class_group *)root_set_client_data(roots))->loader : NULL;
}

// The caller holds class_table_lock.
static struct loader *record_loader(struct object *class_loader) {
    struct loader *loader = recorded_loader(class_loader);
    if (loader) return loader;
    loader = loader_create(kind_of(class_of(class_loader)));
    loader->group.keeper = root_set_add(loader->group.roots, class_loader);
    loader->unnamed_module->object =
        root_set_add(loader->group.roots, ref_field(class_loader, unnamed_module()));
    loader->parallel_capable = ref_field(class_loader, parallel_lock_map()) != NULL;
    if (is_boot_class(class_of(class_loader), SYMBOL("jdk/internal/reflect/DelegatingClassLoader")))
        loader->resolver = record_loader(ref_field(class_loader, parent_field()));
    name_loader(loader, class_loader);
    if (loader->kind != LOADER_USER) STORE_RELEASE(&builtin_loaders[loader->kind], loader);
    STORE_RELEASE(&FIELD(struct root_set *, class_loader, vm_roots()), loader->group.roots);
    return loader;
}

struct loader *loader_of(UNUSED struct thread *thread, struct handle *class_loader) {
    struct loader *loader = recorded_loader(deref(class_loader));
    if (LIKELY(loader)) return loader;
    LOCK_SCOPE(&class_table_lock);
    return record_loader(deref(class_loader));
}

struct object *loader_object(const struct loader *loader) {
    return loader->group.keeper ? *loader->group.keeper : NULL;
}

static void *needed_to_start(void *result) {
    if (!result) vm_fail_to_start("The core classes cannot be loaded");
    return result;
}

static struct class *load_core(struct thread *thread, const char *name) {
    return needed_to_start(class_load_boot(thread, symbol_from(name)));
}

static void give_mirror(struct thread *thread, struct class *class) {
    mirror_attach(class, needed_to_start(mirror_allocate(thread, class)), NULL, NULL);
}

void classes_bootstrap(struct thread *thread) {
    class_model_init(vm.heap, interpreter_bridge);
    boot_path_init();
    pthread_mutex_lock(&class_table_lock);
    boot_loader = builtin_loaders[LOADER_BOOT] = loader_create(LOADER_BOOT);
    name_loader(boot_loader, NULL);
    java_base = module_create(boot_loader, SYMBOL("java.base"));
    java_base->location = "jrt:/java.base";
    pthread_mutex_unlock(&class_table_lock);

    // No mirror can be made until Class is loaded, so it and its supertypes get theirs afterwards.
    core_classes.object = load_core(thread, "java/lang/Object");
    if (core_classes.object->field_count ||
        core_classes.object->vtable_length != OBJECT_VIRTUAL_METHODS)
        vm_fail_to_start("Incompatible definition of java.lang.Object");
    core_classes.class = load_core(thread, "java/lang/Class");
    for (struct class *class = boot_loader->group.classes; class; class = class->next_in_group)
        give_mirror(thread, class);
    core_classes.array_interfaces[0] = load_core(thread, "java/lang/Cloneable");
    core_classes.array_interfaces[1] = load_core(thread, "java/io/Serializable");
    // Arrays implement these two, and are in no hierarchy.
    for (size_t i = 0; i < COUNT_OF(core_classes.array_interfaces); i++)
        core_classes.array_interfaces[i]->implementor = core_classes.array_interfaces[i];
    core_classes.string = load_core(thread, "java/lang/String");
    core_classes.throwable = load_core(thread, "java/lang/Throwable");

    for (enum type type = TYPE_BOOLEAN; type < TYPE_LIMIT; type++) {
        struct class *element = core_classes.object;
        if (type != TYPE_REFERENCE) {
            element = core_classes.primitives[type] =
                class_build_primitive(type, core_classes.object);
            CHECK(class_complete(element), "no type id for a primitive");
            give_mirror(thread, element);
        }
        if (type != TYPE_VOID)
            core_classes.primitive_arrays[type] = needed_to_start(class_array_of(thread, element));
    }
}
