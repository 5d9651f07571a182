// policy.h: when a method is compiled, and when again. runtime/compiled.h has the entry points.
#pragma once

#include "jit/code.h"

// Retires the code, so that the method is profiled afresh and compiled without the speculation.
void policy_speculation_failed(struct compiled_code *code, enum trap_reason reason);
// Notes a trap that is no failure. Code that keeps taking them is retired, in case what it lacked
// has been linked since.
void policy_code_gave_up(struct compiled_code *code);

// The caller holds jit_lock.
void policy_code_retired(struct method *method);
void policy_cache_filled(void);
