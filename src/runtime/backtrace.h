// backtrace.h: the stack trace that a Throwable carries, and which frames Java code may see.
#pragma once

#include "runtime/object.h"

// Throwable.fillInStackTrace. Runs no Java code and never throws: with no room in the heap, the
// trace is left empty.
void backtrace_fill(struct thread *thread, struct handle *throwable);
// Gives a preallocated error room for a trace of this many frames, which backtrace_fill_reserved
// later writes without allocating.
bool backtrace_reserve(struct thread *thread, struct handle *throwable, unsigned frames);
void backtrace_fill_reserved(struct thread *thread, struct object *throwable);

// The rest reach no safepoint.

// The frame in which the exception arose. False if there is none, or it was hidden.
bool backtrace_top(struct object *throwable, struct method **method, int *bci);
// Frame `index`, from the innermost at 0. False past the last.
bool backtrace_frame(struct object *throwable, int32_t index, struct method **method, int *bci);

// Whether stack traces leave out the method's frames.
bool method_is_hidden(const struct method *method);
// Whether `class` is one of reflection's accessors: a subclass of the named class of the library.
bool class_is_accessor(const struct class *class, const struct symbol *base);
// Whether the method only forwards a reflective or method-handle call, and so is not the caller
// that a @CallerSensitive method sees.
bool method_forwards_call(const struct method *method);
