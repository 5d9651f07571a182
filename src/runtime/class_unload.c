// class_unload.c: the end of classes, in two steps.
//
// A collection finds that nothing keeps a group's roots alive, and the group is marked dead in
// that pause. The pause cannot wait for the hierarchy lock, so the memory is freed later, by the
// next thread that defines a class.
#include "runtime/class_unload.h"

#include "base/os.h"
#include "class/dictionary.h"
#include "heap/roots.h"
#include "runtime/compiled.h"
#include "runtime/exception.h"
#include "runtime/hierarchy.h"
#include "runtime/vm.h"

// After a collection, the next waits until this share of the threshold is in use again.
enum { THRESHOLD_USED_PERCENT = 60 };

// Linked through `next`, and guarded by class_table_lock.
static struct class_group *dying_groups, *dead_groups;
static size_t threshold_bytes;

void class_keep_alive(const struct class *class, struct root_visitor *visitor) {
    if (class_can_unload(class)) visit_root_set(visitor, class->group->roots);
}

void classes_root_set_died(struct root_set *set) {
    struct class_group *group = root_set_client_data(set);
    LOCK_SCOPE(&class_table_lock);
    for (const struct class *class = group->classes;
         class && LOG_ENABLED(&vm.log, INFO, CLASS_UNLOAD); class = class->next_in_group) {
        AUTO_FREE char *name = class_external_name(class);
        if (!class_is_array(class))
            LOG_INFO(&vm.log, CLASS_UNLOAD, "unloading class %s 0x%016zx", name, (size_t) class);
    }
    class_group_close(group);
    group->next = dying_groups;
    dying_groups = group;
}

static bool is_loader(const struct class_group *group) {
    return group == &group->loader->group;
}

static void forget_dying_groups(void) {
    LOCK_SCOPE(&class_table_lock);
    bool module_died = false;
    while (dying_groups) {
        struct class_group *group = dying_groups;
        if (is_loader(group)) dictionary_forget_dead(group->loader);
        module_died |= is_loader(group) && group->loader->modules_are_listed;
        dying_groups = group->next;
        group->next = dead_groups;
        STORE_RELAXED(&dead_groups, group);
    }
    for (struct class_group *group = first_class_group; module_died && group; group = group->next)
        if (is_loader(group)) modules_forget_dead(group->loader);
}

static void move_threshold(size_t needed_bytes) {
    STORE_RELAXED(&threshold_bytes, (metaspace_usage().committed_bytes + needed_bytes) /
                                        THRESHOLD_USED_PERCENT * 100);
}

void classes_collection_finished(bool unloading) {
    if (!unloading) return;
    if (dying_groups) forget_dying_groups();
    jit_classes_unloaded();
    move_threshold(0);
}

void classes_purge(struct thread *thread) {
    if (LIKELY(!LOAD_RELAXED(&dead_groups))) return;
    thread_lock(thread, &hierarchy_lock);
    // A running thread may be looking at a dead class that it found by its type id or its links.
    world_stop(thread);
    struct class_group *groups = dead_groups;
    STORE_RELAXED(&dead_groups, NULL);
    for (const struct class_group *group = groups; group; group = group->next) {
        hierarchy_remove(group);
        for (const struct class *class = group->classes; class; class = class->next_in_group)
            type_classes[class->type_id] = NULL;
    }
    world_resume(thread);
    pthread_mutex_unlock(&hierarchy_lock);

    LOCK_SCOPE(&class_table_lock);
    for (struct class_group *next; groups; groups = next) {
        next = groups->next;
        class_group_free(groups);
    }
}

static bool fits(size_t bytes, size_t limit) {
    return metaspace_usage().committed_bytes + bytes <= limit;
}

bool metaspace_make_room(struct thread *thread, size_t bytes) {
    size_t limit = vm.flags.MaxMetaspaceSize;
    size_t threshold = MAX(LOAD_RELAXED(&threshold_bytes), vm.flags.MetaspaceSize);
    if (UNLIKELY(!fits(bytes, MIN(threshold, limit)))) {
        if (vm.phase < VM_RUNNING) {
            if (fits(bytes, limit)) return true;
            vm_fail_to_start("MaxMetaspaceSize is too small.");
        }
        heap_collect(&thread->mutator, GC_CAUSE_METADATA_THRESHOLD);
        if (!fits(bytes, limit)) heap_collect(&thread->mutator, GC_CAUSE_METADATA_CLEAR_SOFT);
        move_threshold(bytes);
        if (!fits(bytes, limit)) {
            throw_out_of_memory(thread, FLAG_IS_GIVEN(&vm.flags, MaxPermSize)
                                            ? SHORT_OF_PERMANENT_GENERATION
                                            : SHORT_OF_METASPACE);
            return false;
        }
    }
    classes_purge(thread);
    return true;
}
