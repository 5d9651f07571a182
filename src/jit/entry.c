// Starting the JIT, and the ways from C into compiled code.
#include "base/text.h"
#include "jit/code.h"
#include "jit/code_log.h"
#include "jit/compile_command.h"
#include "jit/x64/stubs.h"
#include "runtime/vm.h"

const void *interpreter_bridge, *replacement_bridge;

void jit_init(void) {
    // Without a compiler, the cache holds only the stubs.
    size_t cache_bytes = vm.flags.UseCompiler ? vm.flags.ReservedCodeCacheSize : 64 * KB;
    if (!code_cache_init(&code_cache, cache_bytes))
        vm_fail_to_start("Could not reserve enough space for the code cache (%zuK)",
                         cache_bytes / KB);
    stubs_generate(&code_cache);

    AUTO_TEXT warnings = {0};
    if (vm.flags.UseCompiler && !cpu.baseline) {
        text_append(&warnings,
                    "The compiler is off, since this processor lacks SSE4.2 or POPCNT\n");
        FLAG_SET_ERGONOMIC(&vm.flags, UseCompiler, false);
    }
    if (vm.flags.CompileCommand) compile_commands_parse(vm.flags.CompileCommand, &warnings);
    if (warnings.length) log_print_stderr(&vm.log, "%s", text_string(&warnings));
    if (vm.flags.DumpPerfMapAtExit) vm_at_exit(code_log_write_perf_map);
}

union slot compiled_call(struct thread *thread, struct method *method,
                         const union slot *arguments) {
    entry_stub *enter = method->argument_slots <= ARGUMENT_REGISTER_COUNT
                            ? stubs.enter
                            : stubs.enter_with_stack_arguments;
    return enter(thread, method, arguments, LOAD_ACQUIRE(&method->entry));
}

union slot compiled_enter_osr(struct thread *thread, struct compiled_code *code,
                              const union slot *locals) {
    union slot arguments[ARGUMENT_REGISTER_COUNT] = {{.bits = (uintptr_t)locals}};
    return stubs.enter(thread, code->method, arguments, code->entry);
}
