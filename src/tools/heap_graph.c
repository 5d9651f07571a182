#include "tools/heap_graph.h"

#include "class/loader.h"
#include "runtime/classes.h"
#include "runtime/frame.h"
#include "runtime/roots.h"
#include "runtime/vm.h"

struct root_walk {
    struct root_visitor visitor;
    struct graph_root root; // describes those that the visitor is about to be shown
    struct table permanent_sets;
    void (*visit)(const struct graph_root *root, void *argument);
    void *argument;
};

void graph_stop_world(struct thread *thread, bool collect_first, enum gc_cause cause) {
    if (collect_first)
        heap_collect_and_stop_world(&thread->mutator, cause);
    else
        world_stop(thread);
}

struct class *graph_mirrored_class(struct object *object) {
    return class_of(object) == core_classes.class ? mirror_class(object) : NULL;
}

static void show(struct root_walk *walk, enum root_source source, struct object *object) {
    walk->root.source = source;
    walk->root.object = object;
    if (object) walk->visit(&walk->root, walk->argument);
}

static void show_slot(struct root_visitor *visitor, struct object **slot) {
    struct root_walk *walk = CONTAINER_OF(visitor, struct root_walk, visitor);
    show(walk, walk->root.source, *slot);
}

static void show_set_member(struct root_set *set, enum root_kind kind, struct object *object,
                            void *argument) {
    struct root_walk *walk = argument;
    if (kind == ROOTS_WEAK) return;
    if (table_get(&walk->permanent_sets, (uintptr_t)set))
        show(walk, graph_mirrored_class(object) ? ROOT_CLASS : ROOT_CONSTANT, object);
    else if (kind == ROOTS_STRONG)
        show(walk, ROOT_GLOBAL, object);
}

static void show_root_sets(struct root_walk *walk) {
    pthread_mutex_lock(&class_table_lock);
    for (struct class_group *group = first_class_group; group; group = group->next)
        if (group->permanent) table_put(&walk->permanent_sets, (uintptr_t)group->roots, group);
    pthread_mutex_unlock(&class_table_lock);
    heap_for_each_root(vm.heap, show_set_member, walk);
    table_free(&walk->permanent_sets);
}

// A compiled frame's references all count as its innermost method's.
static void show_frames(struct root_walk *walk, const struct thread *thread) {
    for (struct stack_walk stack = stack_walk_start(thread); stack_walk_next(&stack);
         walk->root.depth++) {
        walk->root.source = ROOT_FRAME;
        walk->root.method = stack.method;
        if (!stack.in_compiled)
            frame_visit_roots(stack.frame, &walk->visitor);
        else if (stack.scope == 0)
            compiled_frame_visit_roots(&stack.compiled, &walk->visitor);
        if (class_can_unload(stack.method->holder))
            show(walk, ROOT_FRAME, class_mirror(stack.method->holder));
    }
}

static void show_thread(struct root_walk *walk, const struct thread *thread) {
    walk->root = (struct graph_root){.thread = thread};
    show_frames(walk, thread);
    walk->root = (struct graph_root){.thread = thread};
    show(walk, ROOT_THREAD, thread->java_thread);
    for (const uintptr_t *entry = thread->lock_base; entry < thread->lock_top; entry++)
        show(walk, ROOT_MONITOR, lock_entry_object(*entry));
    show(walk, ROOT_JNI_LOCAL, thread->exception);
    handle_area_visit(&thread->handles, &walk->visitor);
    handle_area_visit(&thread->local_refs, &walk->visitor);
}

void graph_for_each_root(void (*visit)(const struct graph_root *root, void *argument),
                         void *argument) {
    struct root_walk walk = {.visitor = {.visit = show_slot}, .visit = visit, .argument = argument};
    show_root_sets(&walk);
    FOR_EACH_THREAD(thread) show_thread(&walk, thread);
}
