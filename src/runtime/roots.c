#include "runtime/roots.h"

#include "runtime/frame.h"
#include "runtime/handle.h"

struct root_set *vm_roots;

static void visit_locks(struct thread *thread, struct root_visitor *visitor) {
    for (uintptr_t *entry = thread->lock_base; entry < thread->lock_top; entry++) {
        struct object *object = lock_entry_object(*entry);
        visit_root(visitor, &object);
        *entry = (uintptr_t)object | (*entry & LOCK_RECURSIVE);
    }
}

void thread_visit_roots(struct mutator *mutator, struct root_visitor *visitor) {
    struct thread *thread = CONTAINER_OF(mutator, struct thread, mutator);
    visit_root(visitor, &thread->exception);
    visit_root(visitor, &thread->blocked_on);
    handle_area_visit(&thread->handles, visitor);
    handle_area_visit(&thread->local_refs, visitor);
    visit_locks(thread, visitor);
    for (struct stack_walk walk = stack_walk_start(thread); stack_walk_next_physical(&walk);) {
        if (walk.in_compiled)
            compiled_frame_visit_roots(&walk.compiled, visitor);
        else
            frame_visit_roots(walk.frame, visitor);
    }
}

void threads_visit_peers(struct root_visitor *visitor) {
    FOR_EACH_THREAD(thread) {
        visit_root(visitor, &thread->java_thread);
        visit_root(visitor, &thread->async_exception);
    }
}
