// vm.h: the state that the whole VM shares.
#pragma once

#include "base/flags.h"
#include "base/log.h"
#include "heap/mutator.h"

struct thread;

enum vm_phase {
    VM_BOOTING,       // until System.initPhase1 has run
    VM_SYSTEM_READY,  // method handles work
    VM_MODULES_READY, // System.initPhase2 has run
    VM_RUNNING,
    VM_EXITING,
};

struct vm {
    struct flags flags;
    struct log log;
    struct heap *heap;
    struct ref_format ref_format;
    const struct arguments *arguments;
    const char *java_home;
    void (*exit_hook)(int status); // the embedder's, or NULL
    enum vm_phase phase;
    int64_t start_ns; // on the monotonic clock
    int64_t start_epoch_ms;
};

extern struct vm vm;

// Ends the process as Runtime.halt does: stops Java threads, prints the exit logs, and exits.
_Noreturn void vm_exit(int status);
// Prints "Error occurred during initialization of VM" and the cause, and exits with 1.
_Noreturn void vm_fail_to_start(const char *format, ...) PRINTF_LIKE(1, 2);
// Has `action` run once when the VM ends, by exit or by DestroyJavaVM.
void vm_at_exit(void (*action)(void));
// Runs those actions and prints the exit logs, the first time that it is called.
void vm_before_exit(void);
