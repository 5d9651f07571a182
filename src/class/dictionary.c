// dictionary.c: loaders that must agree on a name share a node of a union-find forest, so adding or
// checking a constraint does not depend on how many loaders there are.
#include "class/dictionary.h"

#include <stdlib.h>
#include <string.h>

#include "base/os.h"

struct constraint {
    struct constraint *parent;
    struct class *class; // at a root: what the name means, once one of the loaders has loaded it
    size_t references;   // from loaders and from children
    uint32_t rank;
};

static struct constraint *root_of(struct constraint *node) {
    while (node->parent) node = node->parent;
    return node;
}

static void release(struct constraint *node) {
    while (node && !--node->references) {
        struct constraint *parent = node->parent;
        free(node);
        node = parent;
    }
}

static struct constraint *constraint_on(const struct loader *loader, const struct symbol *name) {
    struct constraint *node = table_get(&loader->constraints, (uintptr_t)name);
    return node ? root_of(node) : NULL;
}

static void join(struct loader *loader, const struct symbol *name, struct constraint *root) {
    symbol_retain(name);
    root->references++;
    table_put(&loader->constraints, (uintptr_t)name, root);
}

static struct constraint *unite(struct constraint *first, struct constraint *second) {
    if (first == second) return first;
    struct constraint *root = first->rank < second->rank ? second : first;
    struct constraint *child = root == first ? second : first;
    child->parent = root;
    root->references++;
    root->rank += root->rank == child->rank;
    return root;
}

static struct class *meaning(const struct loader *loader, const struct symbol *name) {
    struct class *class = table_get(&loader->classes, (uintptr_t)name);
    if (class) return class;
    struct constraint *root = constraint_on(loader, name);
    return root ? root->class : NULL;
}

struct class *dictionary_find(struct loader *loader, const struct symbol *name) {
    LOCK_SCOPE(&class_table_lock);
    return table_get(&loader->classes, (uintptr_t)name);
}

enum dictionary_outcome dictionary_record(struct loader *loader, struct class *class,
                                          struct class **obstacle) {
    LOCK_SCOPE(&class_table_lock);
    *obstacle = table_get(&loader->classes, (uintptr_t) class->name);
    if (*obstacle) return *obstacle == class ? DICTIONARY_RECORDED : DICTIONARY_DUPLICATE;
    struct constraint *root = constraint_on(loader, class->name);
    if (root && root->class && root->class != class) {
        *obstacle = root->class;
        return DICTIONARY_VIOLATION;
    }
    if (root) root->class = class;
    table_put(&loader->classes, (uintptr_t) class->name, class);
    if (loader == class->loader) class_group_add(class);
    return DICTIONARY_RECORDED;
}

static bool constrain_name(struct loader *first, struct loader *second, const struct symbol *name) {
    LOCK_SCOPE(&class_table_lock);
    struct class *first_class = meaning(first, name), *second_class = meaning(second, name);
    if (first_class && second_class && first_class != second_class) return false;
    if (table_get(&first->classes, (uintptr_t)name) && table_get(&second->classes, (uintptr_t)name))
        return true;

    struct constraint *first_root = constraint_on(first, name);
    struct constraint *second_root = constraint_on(second, name);
    struct constraint *root = first_root ? first_root : second_root;
    if (!root) root = xcalloc(1, sizeof *root);
    if (first_root && second_root) root = unite(first_root, second_root);
    if (!first_root) join(first, name, root);
    if (!second_root) join(second, name, root);
    root->class = first_class ? first_class : second_class;
    return true;
}

const char *dictionary_constrain(struct loader *first, struct loader *second,
                                 const struct symbol *descriptor) {
    first = first->resolver;
    second = second->resolver;
    if (first == second) return NULL;
    for (const char *at = descriptor->text; (at = strchr(at, 'L'));) {
        const char *end = strchr(at, ';');
        // No loader but the JDK's own may define a class in java.*, so all agree on those.
        if (strncmp(at, "Ljava/", strlen("Ljava/")) != 0) {
            AUTO_SYMBOL *name = symbol_acquire(at + 1, (size_t)(end - at - 1));
            if (!constrain_name(first, second, name)) return at;
        }
        at = end;
    }
    return NULL;
}

// A class dies no sooner than the loaders that loaded it, so a dead one is reached from one of
// them.
void dictionary_forget_dead(struct loader *loader) {
    TABLE_FOR_EACH (entry, &loader->constraints) {
        struct constraint *root = root_of(entry->value);
        if (root->class && class_is_dead(root->class)) root->class = NULL;
    }
}

void dictionary_free(struct loader *loader) {
    TABLE_FOR_EACH (entry, &loader->constraints) {
        release(entry->value);
        symbol_release((const struct symbol *)entry->key);
    }
    table_free(&loader->constraints);
    table_free(&loader->classes);
}
