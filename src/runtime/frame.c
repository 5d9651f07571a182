#include "runtime/frame.h"

struct stack_walk stack_walk_start(const struct thread *thread) {
    return (struct stack_walk){.thread = thread,
                               .frame = thread->frame,
                               .activation = thread->activation,
                               .compiled_exit = thread->compiled_exit};
}

bool stack_walk_next_physical(struct stack_walk *walk) {
    walk->scope = 0;
    if (walk->in_compiled && compiled_frame_next(walk->thread, &walk->compiled)) return true;
    if (walk->in_interpreted) walk->frame = frame_caller(walk->frame);
    walk->in_compiled = walk->in_interpreted = false;
    for (;;) {
        void *exit = walk->compiled_exit;
        walk->compiled_exit = NULL;
        if (exit && compiled_frame_first(walk->thread, exit, &walk->compiled))
            return walk->in_compiled = true;
        if (!walk->activation || walk->activation->base != walk->frame)
            return walk->in_interpreted = walk->frame->method != NULL;
        walk->compiled_exit = walk->activation->compiled_exit;
        walk->activation = walk->activation->previous;
    }
}

bool stack_walk_next(struct stack_walk *walk) {
    if (walk->in_compiled &&
        compiled_frame_scope(&walk->compiled, ++walk->scope, &walk->method, &walk->bci))
        return true;
    while (stack_walk_next_physical(walk)) {
        if (walk->in_interpreted) {
            walk->method = walk->frame->method;
            walk->bci = frame_bci(walk->frame);
            return true;
        }
        if (compiled_frame_scope(&walk->compiled, 0, &walk->method, &walk->bci)) return true;
    }
    return false;
}

struct object *stack_walk_local(const struct stack_walk *walk, unsigned local) {
    return walk->in_compiled ? compiled_frame_local(&walk->compiled, walk->scope, local)
                             : frame_locals(walk->frame)[local].ref;
}
