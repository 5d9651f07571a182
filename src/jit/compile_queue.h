// compile_queue.h: methods that wait for the compiler's threads, which take the hottest first.
#pragma once

#include "runtime/compiled.h"

// Does nothing if the same kind of request is waiting or has been refused. Without
// BackgroundCompilation, waits for the outcome, which is a safepoint.
void compile_queue_add(struct thread *thread, struct method *method, int32_t osr_bci);

// The caller holds jit_lock.
void compile_queue_drop_dead_methods(void);
