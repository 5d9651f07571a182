// compile.h: the whole pipeline, from a method's bytecode to its installed code.
#pragma once

#include "runtime/compiled.h"

enum compile_outcome {
    COMPILE_INSTALLED,
    COMPILE_ABANDONED, // the world changed meanwhile, or the cache was full: worth another try
    COMPILE_REFUSED,
};

// The caller is running, and keeps the method's class loaded.
enum compile_outcome compile_method(struct thread *thread, struct method *method, int32_t osr_bci);

// Keeps a class that is not dead from being unloaded, until the current handle scope ends. Reaches
// no safepoint.
void keep_class_loaded(struct thread *thread, const struct class *class);
