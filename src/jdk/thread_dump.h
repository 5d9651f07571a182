// thread_dump.h: threads' stacks and locks as text, in the format of HotSpot, which tools parse.
#pragma once

#include "base/text.h"
#include "runtime/thread.h"

enum thread_dump_detail {
    DUMP_SYNCHRONIZERS = 1 << 0, // the java.util.concurrent locks owned; takes a pass over the heap
    DUMP_ALLOCATION = 1 << 1,
};

// Stops the world, and appends every thread and any deadlocks.
void thread_dump(struct thread *thread, unsigned details, struct text *out);

// The frames of the calling thread, or of a stopped one.
void thread_print_stack(const struct thread *thread, struct text *out);
