// out_of_memory.c: what the VM does about an OutOfMemoryError, beyond throwing it.

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"
#include "runtime/exception.h"
#include "runtime/vm.h"
#include "tools/heap_dump.h"
#include "tools/retainers.h"

enum { EXIT_STATUS = 3 };

// By the time an error is uncaught, the frames that held the memory are gone. So the heap is
// explained when the error is raised, and a program that keeps catching them spends at most one
// part in this many of its time on that.
enum { EXPLAINING_SHARE = 20 };

static char *explanation;           // of the latest error that got one; swapped atomically
static int64_t next_explanation_ns; // OS_FOREVER while a thread is writing one

static char *dump_path(void) {
    const char *given = LOAD_RELAXED(&vm.flags.HeapDumpPath);
    if (!given) return xformat("java_pid%d.hprof", getpid());
    AUTO_FREE char *path = log_expand_file_name(given);
    struct stat status;
    bool is_folder = stat(path, &status) == 0 && S_ISDIR(status.st_mode);
    return is_folder ? xformat("%s/java_pid%d.hprof", path, getpid()) : xstrdup(path);
}

static void dump_once(struct thread *thread, const char *message) {
    static bool dumped; // guarded by the stop, which also keeps others from exiting too soon
    world_stop(thread);
    if (!dumped) {
        dumped = true;
        AUTO_FREE char *path = dump_path();
        log_print_stdout(&vm.log, "java.lang.OutOfMemoryError: %s\nDumping heap to %s ...\n",
                         message, path);
        AUTO_TEXT outcome = {0};
        heap_dump(thread, (struct heap_dump_request){.path = path}, &outcome);
        log_print_stdout(&vm.log, "%s\n", text_string(&outcome));
    }
    world_resume(thread);
}

static void explain(struct thread *thread) {
    int64_t start_ns = os_monotonic_ns(), due_ns = LOAD_RELAXED(&next_explanation_ns);
    if (start_ns < due_ns || !COMPARE_AND_SWAP(&next_explanation_ns, &due_ns, OS_FOREVER)) return;
    struct text text = {0};
    retainers_print(thread, &text);
    free(__atomic_exchange_n(&explanation, text_take(&text), __ATOMIC_ACQ_REL));
    STORE_RELAXED(&next_explanation_ns,
                  start_ns + (os_monotonic_ns() - start_ns) * EXPLAINING_SHARE);
}

void out_of_memory_raised(struct thread *thread, enum shortage shortage, const char *message) {
    if (vm.flags.HeapDumpOnOutOfMemoryError) dump_once(thread, message);
    if (vm.flags.ExplainOutOfMemoryError &&
        (shortage == SHORT_OF_HEAP || shortage == SHORT_OF_MUTATOR_TIME))
        explain(thread);
    if (!vm.flags.CrashOnOutOfMemoryError && !vm.flags.ExitOnOutOfMemoryError) return;
    log_print_stdout(&vm.log, "%s due to java.lang.OutOfMemoryError: %s\n",
                     vm.flags.CrashOnOutOfMemoryError ? "Aborting" : "Terminating", message);
    out_of_memory_uncaught();
    if (vm.flags.CrashOnOutOfMemoryError) abort();
    vm_exit(EXIT_STATUS);
}

void out_of_memory_uncaught(void) {
    AUTO_FREE char *text = __atomic_exchange_n(&explanation, NULL, __ATOMIC_ACQ_REL);
    if (text) log_print_stderr(&vm.log, "%s", text);
}
