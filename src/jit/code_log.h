// code_log.h: what the flags that show the compiler at work print.
#pragma once

#include "jit/code.h"

void code_log_installed(const struct compiled_code *code);
void code_log_retired(const struct compiled_code *code, const char *why);
void code_log_skipped(const struct compilation *compilation, uint32_t id, const char *why);
void code_log_deoptimized(const struct compiled_code *code, const struct scope *scope,
                          const char *why);
// The instructions, with the method and bytecode of each call and trap.
void code_log_machine_code(const struct compiled_code *code);
void code_log_write_perf_map(void);
