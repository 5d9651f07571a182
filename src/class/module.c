// module.c: each loader's tables of packages and modules.
#include "class/module.h"

#include <string.h>

#include "base/os.h"

struct module *java_base;

struct module *module_create(struct loader *loader, const struct symbol *name) {
    struct module *module = metaspace_alloc(&loader->group.arena, sizeof *module);
    module->loader = loader;
    module->name = name;
    if (name) {
        symbol_retain(name);
        table_put(&loader->modules, (uintptr_t)name, module);
    }
    return module;
}

struct package *package_create(struct module *module, const struct symbol *name) {
    struct package *package = metaspace_alloc(&module->loader->group.arena, sizeof *package);
    symbol_retain(name);
    package->name = name;
    package->module = module;
    table_put(&module->loader->packages, (uintptr_t)name, package);
    return package;
}

void module_set_add(struct table *set, struct module *module) {
    module->loader->modules_are_listed = true;
    table_put(set, (uintptr_t)module, module);
}

static void forget_dead_in(struct table *set) {
    if (!set->count) return;
    struct table live = {0};
    TABLE_FOR_EACH (entry, set) {
        struct module *module = entry->value;
        if (!module->loader->group.dead) module_set_add(&live, module);
    }
    table_free(set);
    *set = live;
}

void modules_forget_dead(struct loader *loader) {
    TABLE_FOR_EACH (entry, &loader->modules)
        forget_dead_in(&((struct module *)entry->value)->reads);
    TABLE_FOR_EACH (entry, &loader->packages)
        forget_dead_in(&((struct package *)entry->value)->exported_to);
}

void modules_free(struct loader *loader) {
    TABLE_FOR_EACH (entry, &loader->modules) {
        struct module *module = entry->value;
        table_free(&module->reads);
        symbol_release(module->name);
    }
    TABLE_FOR_EACH (entry, &loader->packages) {
        struct package *package = entry->value;
        table_free(&package->exported_to);
        symbol_release(package->name);
    }
    table_free(&loader->modules);
    table_free(&loader->packages);
}

static const struct symbol *acquire_package_name(const struct symbol *class_name) {
    size_t length = class_name->length;
    while (length && class_name->text[--length] != '/') {
    }
    return symbol_acquire(class_name->text, length);
}

struct package *package_find(struct loader *loader, const struct symbol *class_name) {
    AUTO_SYMBOL *name = acquire_package_name(class_name);
    LOCK_SCOPE(&class_table_lock);
    return table_get(&loader->packages, (uintptr_t)name);
}

struct package *package_for(struct loader *loader, const struct symbol *class_name) {
    AUTO_SYMBOL *name = acquire_package_name(class_name);
    LOCK_SCOPE(&class_table_lock);
    struct package *package = table_get(&loader->packages, (uintptr_t)name);
    if (package) return package;
    // Until the library has defined java.base, nothing else can be loaded.
    bool early = loader->kind == LOADER_BOOT && !java_base->object;
    return package_create(early ? java_base : loader->unnamed_module, name);
}

bool module_reads(const struct module *reader, const struct module *target) {
    if (!reader->name || reader == target || target == java_base) return true;
    LOCK_SCOPE(&class_table_lock);
    return (!target->name && reader->reads_all_unnamed) ||
           table_get(&reader->reads, (uintptr_t)target);
}

bool package_is_exported(const struct package *package, const struct module *to) {
    const struct module *from = package->module;
    if (!from->name || from == to || from->open || LOAD_RELAXED(&package->exported_to_all))
        return true;
    LOCK_SCOPE(&class_table_lock);
    return (!to->name && package->exported_to_unnamed) ||
           table_get(&package->exported_to, (uintptr_t)to);
}

static bool location_starts_with(const struct module *module, const char *prefix) {
    return module->location && !strncmp(module->location, prefix, strlen(prefix));
}

bool module_is_from_jdk(const struct module *module) {
    return location_starts_with(module, "jrt:/java.") || location_starts_with(module, "jrt:/jdk.");
}

bool module_shows_version(const struct module *module) {
    bool built_in = module->loader->kind == LOADER_BOOT || module->loader->kind == LOADER_PLATFORM;
    return module->version && !location_starts_with(module, "jrt:/java.") &&
           !(built_in && module_is_from_jdk(module));
}
