// The process is broken when this runs: nothing here allocates or locks where it can be helped, a
// fault in one section of the report only ends that section, and an alarm ends a report that hangs.

#include "runtime/crash.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/elf_symbols.h"
#include "base/os.h"
#include "runtime/frame.h"
#include "runtime/known.h"
#include "runtime/string.h"

enum { MOST_FRAMES = 64, MOST_REPORT_SECONDS = 20, LONGEST_NAME = 100 };

KNOWN_FIELD(thread_name, "java/lang/Thread", "name");

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT};

static void (*embedder_abort)(void);
static pid_t reporter; // the thread that writes the report, and alone uses the rest
static sigjmp_buf section_end;
static const siginfo_t *signal_info;
static const greg_t *registers;

PRINTF_LIKE(1, 2) static void print(const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    os_write_all(STDERR_FILENO, line, MIN((size_t)length, sizeof line - 1));
}

static void print_method(const struct method *method) {
    char holder[512];
    snprintf(holder, sizeof holder, "%s", method->holder->name->text);
    for (char *slash = holder; (slash = strchr(slash, '/'));) *slash = '.';
    print("%s.%s%s", holder, method->name->text, method->descriptor->text);
}

static void print_code_address(const char *pc) {
    print("  %p ", (const void *)pc);
    Dl_info library;
    const struct method *method;
    if (dladdr(pc, &library)) {
        size_t offset = (size_t)(pc - (const char *)library.dli_fbase);
        char function[LONGEST_NAME];
        bool named = elf_function_at(library.dli_fname, offset, function, sizeof function);
        print("[%s+0x%zx] %s", basename(library.dli_fname), offset, named ? function : "");
    } else if ((method = compiled_method_at(pc))) {
        print("compiled ");
        print_method(method);
    }
    print("\n");
}

static void print_signal(void) {
    int number = signal_info->si_signo;
    print("#\n# A fatal error has been detected by Tenure " TENURE_VERSION ":\n#\n");
    print("#  SIG%s (%s) at pc=0x%llx, pid=%d", sigabbrev_np(number), sigdescr_np(number),
          registers[REG_RIP], getpid());
    if (signal_info->si_code > 0)
        print(", address=0x%zx\n#\n", (uintptr_t)signal_info->si_addr);
    else
        print(", sent by pid=%d\n#\n", signal_info->si_pid);
}

static void print_thread(void) {
    char name[3 * LONGEST_NAME + 1];
    const struct thread *thread = current_thread;
    if (thread && thread->java_thread) {
        struct object *string = ref_field(thread->java_thread, thread_name());
        string_get_utf8(string, 0, MIN(string_length(string), LONGEST_NAME), name);
    } else {
        prctl(PR_GET_NAME, name);
    }
    print("Thread \"%s\", tid=%d%s\n", name, gettid(), thread ? "" : ", not attached to the VM");
    const char *sp = (const char *)registers[REG_RSP];
    if (thread && sp < thread->stack_low + OS_PAGE_BYTES) print("Its native stack overflowed.\n");
}

static void print_java_frames(void) {
    if (!current_thread) return;
    print("\nJava frames:\n");
    struct stack_walk walk = stack_walk_start(current_thread);
    for (int count = 0; count < MOST_FRAMES && stack_walk_next(&walk); count++) {
        print("  %s ", walk.in_compiled         ? "compiled   "
                       : walk.bci == NATIVE_BCI ? "native     "
                                                : "interpreted");
        print_method(walk.method);
        if (walk.bci != NATIVE_BCI)
            print(" bci=%d line=%d", walk.bci, method_line_number(walk.method, (unsigned)walk.bci));
        print("\n");
    }
}

static void print_native_frames(void) {
    const char *pc = (const char *)registers[REG_RIP];
    print("\nNative frames:\n");
    print_code_address(pc);
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES);
    bool below_handler = false;
    for (int i = 0; i < count; i++) {
        // A call that never returns can end its function, so name the call, not what follows it.
        if (below_handler) print_code_address((const char *)frames[i] - 1);
        below_handler |= frames[i] == pc;
    }
}

static void print_registers(void) {
    // In the order of the kernel's struct sigcontext.
    static const char *const names[] = {"r8",  "r9",  "r10", "r11", "r12", "r13", "r14", "r15",
                                        "rdi", "rsi", "rbp", "rbx", "rdx", "rax", "rcx", "rsp"};
    print("\nRegisters:\n");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        print("  %3s=0x%016llx%s", names[i], registers[i], i % 4 == 3 ? "\n" : "");
}

static void run_section(void (*section)(void)) {
    if (sigsetjmp(section_end, true))
        print("\n(a further fault cut this part short)\n");
    else
        section();
}

static _Noreturn void die(UNUSED int number) {
    signal(SIGABRT, SIG_DFL);
    abort();
}

static void handle_fatal_signal(int number, siginfo_t *info, void *context) {
    if (number == SIGBUS) {
        unsafe_recover_from_fault();
        if (compiled_code_skip_fault(context)) return;
    }
    pid_t first = 0;
    if (!COMPARE_AND_SWAP(&reporter, &first, gettid())) {
        if (first == gettid()) siglongjmp(section_end, 1);
        for (;;) pause();
    }
    signal(SIGALRM, die);
    alarm(MOST_REPORT_SECONDS);
    signal_info = info;
    registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    run_section(print_signal);
    run_section(print_thread);
    run_section(print_java_frames);
    run_section(print_native_frames);
    run_section(print_registers);
    if (embedder_abort) run_section(embedder_abort);
    die(number);
}

void crash_install_handlers(void (*abort_hook)(void)) {
    embedder_abort = abort_hook;
    struct sigaction action = {.sa_sigaction = handle_fatal_signal,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) sigaction(fatal_signals[i], &action, NULL);
}

void crash_use_stack(void *stack) {
    stack_t description = {
        .ss_sp = stack, .ss_size = CRASH_STACK_BYTES, .ss_flags = stack ? 0 : SS_DISABLE};
    sigaltstack(&description, NULL);
}
