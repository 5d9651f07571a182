#include "jit/compile.h"

#include "heap/access.h"
#include "runtime/classes.h"

void keep_class_loaded(struct thread *thread, const struct class *class) {
    // The class may have come from a profile, which a concurrent marking does not trace.
    barrier_keep_alive(&thread->mutator, class_mirror(class));
    handle_new(thread, class_mirror(class));
}

enum compile_outcome compile_method(UNUSED struct thread *thread, UNUSED struct method *method,
                                    UNUSED int32_t osr_bci) {
    return COMPILE_REFUSED;
}
