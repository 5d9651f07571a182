// backtrace.h: the stack trace that a Throwable carries.
#pragma once

#include "runtime/object.h"

// Throwable.fillInStackTrace. Runs no Java code and never throws: with no room in the heap, the
// trace is left empty.
void backtrace_fill(struct thread *thread, struct handle *throwable);
// Gives a preallocated error room for a trace of this many frames, which backtrace_fill_reserved
// later writes without allocating.
bool backtrace_reserve(struct thread *thread, struct handle *throwable, unsigned frames);
void backtrace_fill_reserved(struct thread *thread, struct object *throwable);
// The frame in which the exception arose. False if there is none, or it was hidden.
bool backtrace_top(struct object *throwable, struct method **method, int *bci);
