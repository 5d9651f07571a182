// roots.h: the VM as the heap's client: where its roots are.
#pragma once

#include "heap/roots.h"
#include "runtime/thread.h"

// The strong set behind global handles.
extern struct root_set *vm_roots;

// Frames, handles, locks and the pending exception of a thread that is stopped.
void thread_visit_roots(struct mutator *mutator, struct root_visitor *visitor);
// Every thread's java.lang.Thread, even if the OS has yet to run it.
void threads_visit_peers(struct root_visitor *visitor);
