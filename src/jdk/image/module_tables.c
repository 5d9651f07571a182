// module_tables.c: the VM's own record of the boot layer: its modules, packages, reads and exports.
//
// Modules are all listed first, and after that are referred to by the numbers of their objects.
#include "base/os.h"
#include "jdk/image/stream.h"
#include "jdk/jvm/modules.h"
#include "runtime/class_load.h"

enum { EXPORTED_TO_ALL = 1, EXPORTED_TO_UNNAMED = 2, MODULE_OPEN = 1, READS_ALL_UNNAMED = 2 };

static void put_module(struct text *out, const struct table *numbers, const struct module *module) {
    put_word(out, (size_t)table_get(numbers, (uintptr_t)*module->object));
}

static void put_module_set(struct text *out, const struct table *numbers, const struct table *set) {
    put_word(out, set->count);
    TABLE_FOR_EACH (entry, set) put_module(out, numbers, entry->value);
}

static void save_loader_modules(struct text *out, const struct table *numbers,
                                const struct loader *loader) {
    TABLE_FOR_EACH (entry, &loader->modules) {
        const struct module *module = entry->value;
        put_module(out, numbers, module);
        put_name(out, module->name->text);
        put_name(out, module->version);
        put_name(out, module->location);
        put_word(out, (module->open ? MODULE_OPEN : 0) |
                          (module->reads_all_unnamed ? READS_ALL_UNNAMED : 0));
    }
}

static void save_loader_reads(struct text *out, const struct table *numbers,
                              const struct loader *loader) {
    TABLE_FOR_EACH (entry, &loader->modules) {
        const struct module *module = entry->value;
        put_module(out, numbers, module);
        put_module_set(out, numbers, &module->reads);
    }
}

static void save_loader_packages(struct text *out, const struct table *numbers,
                                 const struct loader *loader) {
    TABLE_FOR_EACH (entry, &loader->packages) {
        const struct package *package = entry->value;
        if (!package->module->name) continue;
        put_module(out, numbers, package->module);
        put_name(out, package->name->text);
        put_word(out, (package->exported_to_all ? EXPORTED_TO_ALL : 0) |
                          (package->exported_to_unnamed ? EXPORTED_TO_UNNAMED : 0));
        put_module_set(out, numbers, &package->exported_to);
    }
}

// Each of the three lists ends with the number 0.
void save_modules(struct text *out, const struct table *numbers) {
    static __typeof__(save_loader_modules) *const lists[] = {save_loader_modules, save_loader_reads,
                                                             save_loader_packages};
    LOCK_SCOPE(&class_table_lock);
    for (size_t list = 0; list < COUNT_OF(lists); list++) {
        for (enum loader_kind kind = LOADER_BOOT; kind < LOADER_USER; kind++)
            if (builtin_loaders[kind]) lists[list](out, numbers, builtin_loaders[kind]);
        put_word(out, 0);
    }
}

static struct module *take_module(const uint32_t **in, const struct handle *objects) {
    struct object *object = ref_element(objects->object, (int32_t)take_word(in));
    return object ? named_module_of(object) : NULL;
}

static void take_module_set(const uint32_t **in, const struct handle *objects, struct table *set) {
    for (uint32_t left = take_word(in); left > 0; left--)
        module_set_add(set, take_module(in, objects));
}

static const char *take_text(const uint32_t **in) {
    const struct symbol *name = take_name(in);
    return name ? name->text : NULL;
}

void load_modules(struct thread *thread, const uint32_t **in, struct handle *objects) {
    HANDLE_SCOPE(thread);
    LOCK_SCOPE(&class_table_lock);
    for (struct object *object; (object = ref_element(objects->object, (int32_t)take_word(in)));) {
        struct module *module =
            define_named_module(loader_of_module(thread, object), take_name(in), object);
        module->version = take_text(in);
        module->location = take_text(in);
        uint32_t flags = take_word(in);
        module->open = flags & MODULE_OPEN;
        module->reads_all_unnamed = flags & READS_ALL_UNNAMED;
    }
    for (struct module *module; (module = take_module(in, objects));)
        take_module_set(in, objects, &module->reads);
    for (struct module *module; (module = take_module(in, objects));) {
        struct package *package = define_package(module, take_name(in));
        uint32_t flags = take_word(in);
        package->exported_to_all = flags & EXPORTED_TO_ALL;
        package->exported_to_unnamed = flags & EXPORTED_TO_UNNAMED;
        take_module_set(in, objects, &package->exported_to);
    }
}
