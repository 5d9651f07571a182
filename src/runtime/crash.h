// crash.h: the report that a fatal signal prints: the signal, the thread and all of its frames.
#pragma once

#include "base/base.h"

struct method;

// `abort_hook` is the embedder's, or NULL. It runs after the report.
void crash_install_handlers(void (*abort_hook)(void));

// Gives the calling thread CRASH_STACK_BYTES of its own to report on, so that an overflow of its
// native stack is reported too. NULL takes the memory back.
#define CRASH_STACK_BYTES (64 * KB)
void crash_use_stack(void *stack);

// The layers above define these. They run in the signal handler.

// Does not return if the SIGBUS arose in an access that Unsafe can turn into an InternalError.
void unsafe_recover_from_fault(void);
// Steps over an access to native memory that faulted in compiled code. False for any other fault.
bool compiled_code_skip_fault(void *signal_context);
// The method whose compiled code holds `pc`, or NULL.
struct method *compiled_method_at(const void *pc);
