#include "runtime/hierarchy.h"

#include "class/dispatch.h"
#include "class/loader.h"
#include "runtime/compiled.h"

pthread_mutex_t hierarchy_lock = PTHREAD_MUTEX_INITIALIZER;

static bool mark_overridden(struct method *declared, UNUSED struct method *selected,
                            UNUSED void *argument) {
    STORE_RELAXED(&declared->overridden, true);
    return true;
}

static void enter(struct class *class) {
    struct class *super = class->super;
    if (!super || class_is_interface(class)) return;
    class->next_sibling = super->first_subclass;
    if (class->next_sibling) class->next_sibling->previous_sibling = class;
    STORE_RELEASE(&super->first_subclass, class);
    class_for_each_override(class, mark_overridden, NULL);
    FOR_EACH_INTERFACE (entry, class) {
        struct class *interface = entry->interface;
        if (!class_find_interface(super, interface))
            STORE_RELEASE(&interface->implementor, interface->implementor ? interface : class);
    }
}

void hierarchy_add(struct thread *thread, struct class *class) {
    thread_lock(thread, &hierarchy_lock);
    if (class->state == CLASS_LOADED) {
        enter(class);
        jit_class_added(thread, class);
        STORE_RELEASE(&class->state, CLASS_LINKED);
    }
    pthread_mutex_unlock(&hierarchy_lock);
}

void hierarchy_remove(const struct class_group *group) {
    for (struct class *class = group->classes; class; class = class->next_in_group) {
        if (class->state == CLASS_LOADED || class_is_interface(class) || class_is_array(class))
            continue;
        *(class->previous_sibling ? &class->previous_sibling->next_sibling
                                  : &class->super->first_subclass) = class->next_sibling;
        if (class->next_sibling) class->next_sibling->previous_sibling = class->previous_sibling;
        FOR_EACH_INTERFACE (entry, class) {
            if (entry->interface->implementor == class) entry->interface->implementor = NULL;
        }
    }
}
