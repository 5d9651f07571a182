// deoptimize.h: leaving compiled frames other than by returning. The stubs call these.
#pragma once

#include "runtime/thread.h"

struct continuation {
    void *sp;
    const void *pc;
};

// Takes the pending exception to the first frame of the run that may handle it, or out of the run.
struct continuation unwind_compiled_frames(struct thread *thread);

// Replaces the top frame, which is at a trap or at its return hook, with interpreted ones.
struct continuation deoptimize_top_frame(struct thread *thread);
