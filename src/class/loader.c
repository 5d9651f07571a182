// loader.c: the list of class groups, and their beginning and end.
#include "class/loader.h"

#include <stdlib.h>
#include <string.h>

#include "base/os.h"
#include "class/class_build.h"
#include "class/dictionary.h"
#include "class/module.h"
#include "heap/roots.h"

// Recursive, since the first use of a KNOWN_FIELD looks up its class.
pthread_mutex_t class_table_lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
struct class_group *first_class_group;
static struct class_counts counts;

void *class_alloc(const struct class *class, size_t bytes) {
    return metaspace_alloc(&class->group->arena, bytes);
}

struct object **class_add_root(const struct class *class, struct object *object) {
    return root_set_add(class->group->roots, object);
}

const char *class_group_text(struct class_group *group, const char *text) {
    if (!text) return NULL;
    size_t bytes = strlen(text) + 1;
    return memcpy(metaspace_alloc(&group->arena, bytes), text, bytes);
}

void class_group_open(struct class_group *group) {
    group->next = first_class_group;
    if (group->next) group->next->previous = group;
    first_class_group = group;
}

void class_group_add(struct class *class) {
    class->next_in_group = class->group->classes;
    class->group->classes = class;
    counts.loaded += !class_is_array(class);
    counts.loaded_bytes += class->file_bytes;
}

void class_group_close(struct class_group *group) {
    STORE_RELAXED(&group->dead, true);
    *(group->previous ? &group->previous->next : &first_class_group) = group->next;
    if (group->next) group->next->previous = group->previous;
    for (const struct class *class = group->classes; class; class = class->next_in_group) {
        counts.unloaded += !class_is_array(class);
        counts.unloaded_bytes += class->file_bytes;
    }
    metaspace_retire(&group->arena);
}

void class_group_free(struct class_group *group) {
    for (struct class *class = group->classes; class; class = class->next_in_group)
        class_discard(class);
    if (group == &group->loader->group) {
        dictionary_free(group->loader);
        modules_free(group->loader);
    }
    if (group->roots) root_set_destroy(group->roots);
    table_free(&group->kept);
    metaspace_free(&group->arena);
    free(group);
}

void class_group_keep(struct class_group *group, const struct class *class) {
    struct class_group *other = class->group;
    if (other == group || other->permanent) return;
    LOCK_SCOPE(&class_table_lock);
    if (!table_put(&group->kept, (uintptr_t)other, other))
        root_set_add(group->roots, *other->keeper);
}

void classes_for_each(void (*visit)(struct class *class, void *argument), void *argument) {
    LOCK_SCOPE(&class_table_lock);
    for (struct class_group *group = first_class_group; group; group = group->next)
        for (struct class *class = group->classes; class; class = class->next_in_group)
            visit(class, argument);
}

struct class_counts class_counts(void) {
    LOCK_SCOPE(&class_table_lock);
    return counts;
}
