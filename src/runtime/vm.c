#include "runtime/vm.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/os.h"
#include "base/text.h"
#include "heap/heap.h"
#include "runtime/thread.h"

struct vm vm;

static pthread_mutex_t exit_lock = PTHREAD_MUTEX_INITIALIZER;
static VECTOR(__typeof__(void (*)(void))) exit_actions;

void vm_at_exit(void (*action)(void)) {
    LOCK_SCOPE(&exit_lock);
    VECTOR_PUSH(&exit_actions, action);
}

static void run_exit_actions(void) {
    LOCK_SCOPE(&exit_lock);
    while (exit_actions.count) VECTOR_POP (&exit_actions)();
}

void vm_before_exit(void) {
    if (__atomic_exchange_n(&vm.phase, VM_EXITING, __ATOMIC_SEQ_CST) == VM_EXITING) return;
    heap_log_exit_summary(vm.heap);
    run_exit_actions();
}

void vm_exit(int status) {
    world_stop(current_thread);
    vm_before_exit();
    if (vm.exit_hook) vm.exit_hook(status);
    exit(status);
}

void vm_fail_to_start(const char *format, ...) {
    static pthread_mutex_t first_failure = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&first_failure);
    va_list arguments;
    va_start(arguments, format);
    struct text cause = {0};
    text_vprintf(&cause, format, arguments);
    va_end(arguments);
    log_print_stdout(&vm.log, "Error occurred during initialization of VM\n%s\n",
                     text_string(&cause));
    run_exit_actions();
    exit(1);
}
