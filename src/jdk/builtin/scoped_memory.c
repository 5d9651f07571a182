// scoped_memory.c: closing a memory scope that other threads share.
//
// An access checks that its scope is alive, and then touches the memory, inside one @Scoped method.
// Java code has already marked the scope as closing, so the memory may go if no thread is between
// those two steps.
#include <string.h>

#include "jit/compiled_frame.h"
#include "runtime/frame.h"
#include "runtime/native.h"

#define SCOPED_MEMORY_ACCESS "jdk/internal/misc/ScopedMemoryAccess"
#define SCOPE_DESCRIPTOR "L" SCOPED_MEMORY_ACCESS "$Scope;"

REGISTER_BUILTIN(SCOPED_MEMORY_ACCESS, "registerNatives", NULL, builtin_nothing);

// A @Scoped method keeps its scope parameters alive with reachability fences.
static bool frame_uses(const struct stack_walk *walk, const struct object *scope) {
    if (!(walk->method->traits & METHOD_SCOPED)) return false;
    unsigned local = walk->method->access & ACC_STATIC ? 0 : 1;
    FOR_EACH_PARAMETER(at, walk->method->descriptor) {
        if (!strncmp(at, SCOPE_DESCRIPTOR, strlen(SCOPE_DESCRIPTOR)) &&
            stack_walk_local(walk, local) == scope)
            return true;
        local += type_slots(type_of_descriptor(*at));
    }
    return false;
}

// Compiled code may have moved the check out of a loop, though never past a call.
static void deoptimize_running_frame(const struct thread *thread) {
    struct stack_walk walk = stack_walk_start(thread);
    if (stack_walk_next_physical(&walk) && walk.in_compiled) compiled_frame_hook(&walk.compiled);
}

BUILTIN(close_scope, SCOPED_MEMORY_ACCESS, "closeScope0", NULL) {
    bool in_use = false;
    world_stop(thread);
    FOR_EACH_THREAD(each) {
        deoptimize_running_frame(each);
        for (struct stack_walk walk = stack_walk_start(each); !in_use && stack_walk_next(&walk);)
            in_use = frame_uses(&walk, arguments[1].ref);
    }
    world_resume(thread);
    return int_slot(!in_use);
}
