// module.h: run-time packages and modules, and who may read which.
//
// Two classes are in the same run-time package exactly when their `package` pointers are equal.
// Everything here is changed under class_table_lock.
#pragma once

#include "class/loader.h"

struct module {
    struct loader *loader;
    const struct symbol *name;      // NULL for a loader's unnamed module
    const char *version, *location; // either may be NULL
    struct object **object;         // a root that holds the java.lang.Module, once there is one
    struct table reads;             // a set of modules
    bool open, reads_all_unnamed;
    bool reads_agents; // an agent has transformed one of its classes
};

struct package {
    const struct symbol *name; // java/lang; empty for the unnamed package
    struct module *module;
    struct table exported_to; // a set of modules
    const char *source;       // where the boot loader found its first class; NULL until then
    // A root that holds the protection domain of its classes, once the VM may read them from the
    // image without asking the platform or application loader.
    struct object **image_domain;
    bool exported_to_all, exported_to_unnamed;
};

extern struct module *java_base;

// Primitives are in java.base; an array is in its element's module.
static inline struct module *class_module(const struct class *class) {
    return class->package->module;
}

static inline bool class_same_package(const struct class *first, const struct class *second) {
    return first->package == second->package;
}

// The caller of these holds class_table_lock.
struct module *module_create(struct loader *loader, const struct symbol *name);
struct package *package_create(struct module *module, const struct symbol *name);
void module_set_add(struct table *set, struct module *module);
// Forgets the modules of dead loaders, and frees what a dead loader's modules hold.
void modules_forget_dead(struct loader *loader);
void modules_free(struct loader *loader);

// These take the lock themselves. The package of the class with this name, if the loader has it;
// `package_for` makes it if not.
struct package *package_find(struct loader *loader, const struct symbol *class_name);
struct package *package_for(struct loader *loader, const struct symbol *class_name);

bool module_is_from_jdk(const struct module *module);
// Messages and stack traces leave out the versions of the JDK's own modules.
bool module_shows_version(const struct module *module);
bool module_reads(const struct module *reader, const struct module *target);
bool package_is_exported(const struct package *package, const struct module *to);
