// loader.h: class loaders, and the groups in which classes live and die.
//
// A group is the unit of unloading: an arena of metadata and a set of roots. Each loader has one,
// and so does each hidden class that may die before its loader.
#pragma once

#include <pthread.h>

#include "base/table.h"
#include "class/class.h"
#include "class/metaspace.h"

struct root_set;

// Guards dictionaries, packages, modules and the lists of groups and classes. Nobody reaches a
// safepoint while holding it, so any thread may take it, in or out of a safe region.
extern pthread_mutex_t class_table_lock;

struct class_group {
    struct loader *loader;
    struct root_set *roots;
    struct object **keeper; // the root of the ClassLoader or hidden class that keeps it alive
    struct metaspace_arena arena;
    struct class *classes; // linked through next_in_group
    struct table kept;     // other groups whose keepers are among its roots
    struct class_group *next, *previous;
    bool permanent; // of the boot, platform or application loader
    bool dead;      // found unreachable; its memory stays until it is purged
};

enum loader_kind { LOADER_BOOT, LOADER_PLATFORM, LOADER_APPLICATION, LOADER_USER };

struct loader {
    struct class_group group;
    enum loader_kind kind;
    bool parallel_capable;
    bool modules_are_listed; // some module reads or exports to one of its modules
    // Who resolves its classes' references: itself, or the parent of a loader that reflection made
    // for one generated accessor.
    struct loader *resolver;
    const char *name;    // as errors print it: 'bootstrap', 'app', or Foo @1b6d3586
    const char *lineage; // "Foo @1b6d3586, parent loader 'app'", or the same as `name`
    struct module *unnamed_module;
    struct load_request *requests; // see runtime/load_request.h
    // All four are keyed by symbols. See dictionary.h and module.h.
    struct table classes, constraints, packages, modules;
};

static inline bool loader_is_jdk(const struct loader *loader) {
    return loader->kind == LOADER_BOOT || loader->kind == LOADER_PLATFORM;
}

// A dead class stays in the hierarchy and in profiles until it is purged. Code must not be built
// on it, and its mirror is gone.
static inline bool class_is_dead(const struct class *class) {
    return LOAD_RELAXED(&class->group->dead);
}

static inline bool class_can_unload(const struct class *class) {
    return !class->group->permanent;
}

// Every group that is not dead, newest first. Guarded by class_table_lock.
extern struct class_group *first_class_group;

// Shows every live class, arrays too. `visit` runs under class_table_lock.
void classes_for_each(void (*visit)(struct class *class, void *argument), void *argument);

// The caller of these four holds class_table_lock.
void class_group_open(struct class_group *group);
void class_group_add(struct class *class);
// Marks the group dead and stops counting it.
void class_group_close(struct class_group *group);
// Frees a group that is dead or was never opened, and with a loader's own group, the loader.
void class_group_free(struct class_group *group);

// A copy of `text` that lives as long as the group. NULL for NULL.
const char *class_group_text(struct class_group *group, const char *text);

// Makes `group` keep `class` alive. The caller is running; it reaches no safepoint.
void class_group_keep(struct class_group *group, const struct class *class);

struct class_counts {
    uint64_t loaded, unloaded, loaded_bytes, unloaded_bytes; // arrays are not counted
};

struct class_counts class_counts(void);
