// thread_dump.h: threads' stacks and locks as text, in the format of HotSpot, which tools parse.
#pragma once

#include "base/text.h"
#include "runtime/thread.h"

// Stops the world, and appends every thread and any deadlocks. Listing the java.util.concurrent
// locks that each thread owns takes a pass over the heap.
void thread_dump(struct thread *thread, bool list_synchronizers, struct text *out);

// The frames of the calling thread, or of a stopped one.
void thread_print_stack(const struct thread *thread, struct text *out);
