// signals.c: a handler only counts its signal and posts a semaphore. The Signal Dispatcher thread
// then calls Signal.dispatch or, for SIGQUIT, prints every thread's stack.
#include "jdk/jvm/signals.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>

#include "jdk/entry.h"
#include "jdk/thread_dump.h"
#include "jdk/tools.h"
#include "runtime/call.h"
#include "runtime/exception.h"
#include "runtime/known.h"
#include "runtime/vm.h"

KNOWN_METHOD(signal_dispatch, "jdk/internal/misc/Signal", "dispatch", "(I)V");

// How jdk.internal.misc.Signal names handlers, beside SIG_DFL, SIG_IGN and C functions.
#define JAVA_HANDLER ((sighandler_t)2)
#define REFUSED ((sighandler_t)-1)

static uint32_t pending[NSIG];
static sem_t arrivals;

// Java code registers its first handlers before the dispatcher starts.
__attribute__((constructor)) static void prepare_arrivals(void) {
    sem_init(&arrivals, 0, 0);
}

static void note_signal(int number) {
    int saved_errno = errno;
    __atomic_fetch_add(&pending[number], 1, __ATOMIC_RELEASE);
    sem_post(&arrivals);
    errno = saved_errno;
}

// Unlike SIG_IGN, a handler is not inherited by the programs that child processes run.
static void discard_signal(UNUSED int number) {}

// Returns the previous handler, or REFUSED.
static sighandler_t install(int number, sighandler_t handler) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART}, previous;
    return sigaction(number, &action, &previous) == 0 ? previous.sa_handler : REFUSED;
}

static bool is_ignored(int number) {
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static bool ends_the_vm(int number) {
    return number == SIGHUP || number == SIGINT || number == SIGTERM;
}

// Only the dispatcher takes signals, and each post follows a count.
static int take_signal(struct thread *thread) {
    thread_enter_safe(thread);
    while (sem_wait(&arrivals) != 0) continue;
    thread_leave_safe(thread);
    int number = 1;
    while (!LOAD_ACQUIRE(&pending[number])) number++;
    __atomic_fetch_sub(&pending[number], 1, __ATOMIC_RELAXED);
    return number;
}

static void print_thread_dump(struct thread *thread) {
    AUTO_TEXT dump = {0};
    thread_dump(thread, 0, &dump);
    log_print_stdout(&vm.log, "%s", text_string(&dump));
}

static void dispatch_to_java(struct thread *thread, int number) {
    CALL(thread, signal_dispatch(thread), int_slot(number));
    if (!thread->exception) return;
    AUTO_FREE char *name = class_external_name(class_of(exception_take(thread)));
    log_print_stderr(&vm.log, "Warning: %s was thrown while signal %d was being dispatched\n", name,
                     number);
}

static void dispatch_signals(struct thread *thread) {
    // The process may have inherited a mask that blocks them in every other thread.
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    for (;;) {
        int number = take_signal(thread);
        if (number != SIGQUIT)
            dispatch_to_java(thread, number);
        else if (!attach_answer_signal(thread))
            print_thread_dump(thread);
    }
}

void signals_start(struct thread *thread) {
    // The failed write reports these, as an IOException.
    install(SIGPIPE, discard_signal);
    install(SIGXFSZ, discard_signal);
    if (vm.flags.ReduceSignalUsage) return;
    install(SIGQUIT, note_signal);
    thread_start_service(thread, "Signal Dispatcher", dispatch_signals);
}

JVM_EXPORT sighandler_t JVM_RegisterSignal(jint number, sighandler_t handler) {
    if (number == SIGSEGV || number == SIGFPE || number == SIGILL || number == SIGQUIT)
        return REFUSED;
    if (ends_the_vm(number)) {
        if (vm.flags.ReduceSignalUsage) return REFUSED;
        if (is_ignored(number)) return SIG_IGN; // as under nohup
    }
    sighandler_t previous = install(number, handler == JAVA_HANDLER ? note_signal : handler);
    return previous == note_signal ? JAVA_HANDLER : previous;
}

JVM_EXPORT jboolean JVM_RaiseSignal(jint number) {
    if (vm.flags.ReduceSignalUsage && (ends_the_vm(number) || number == SIGQUIT)) return JNI_FALSE;
    if (ends_the_vm(number) && is_ignored(number)) return JNI_FALSE;
    return raise(number) == 0;
}

// `name` is without its "SIG".
JVM_EXPORT jint JVM_FindSignal(const char *name) {
    for (int number = 1; number < NSIG; number++)
        if (sigabbrev_np(number) && !strcmp(sigabbrev_np(number), name)) return number;
    if (!strcmp(name, "IO")) return SIGIO;
    if (!strcmp(name, "IOT")) return SIGIOT;
    if (!strcmp(name, "CLD")) return SIGCLD;
    return -1;
}
