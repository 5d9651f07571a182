#include "jit/compile_queue.h"

#include "base/os.h"
#include "class/loader.h"
#include "jit/code.h"
#include "jit/compile.h"
#include "jit/method_state.h"
#include "runtime/classes.h"
#include "runtime/vm.h"

enum { COMPILER_STACK_BYTES = 8 * 1024 * 1024, BACKLOG_PER_THREAD = 16, MOST_DEFAULT_THREADS = 4 };

struct request {
    struct method *method;
    struct jit_method *state;
    int32_t osr_bci;
};

// Guarded by jit_lock.
static VECTOR(struct request) requests;
static pthread_cond_t request_added = PTHREAD_COND_INITIALIZER;
static pthread_cond_t request_finished = PTHREAD_COND_INITIALIZER;
static uint32_t thread_count;

static bool *queued_flag(struct request request) {
    return request.osr_bci == NORMAL_ENTRY ? &request.state->queued : &request.state->loop_queued;
}

static bool *refused_flag(struct request request) {
    return request.osr_bci == NORMAL_ENTRY ? &request.state->refused : &request.state->loop_refused;
}

static void await_request(struct thread *thread) {
    thread_enter_safe(thread);
    pthread_mutex_lock(&jit_lock);
    while (!requests.count) pthread_cond_wait(&request_added, &jit_lock);
    pthread_mutex_unlock(&jit_lock);
    thread_leave_safe(thread);
}

static bool take_hottest(struct request *request) {
    pthread_mutex_lock(&jit_lock);
    struct request *hottest = requests.items;
    for (uint32_t i = 1; i < requests.count; i++)
        if (requests.items[i].state->reports > hottest->state->reports)
            hottest = &requests.items[i];
    bool found = requests.count;
    if (found) {
        *request = *hottest;
        *hottest = VECTOR_POP(&requests);
    }
    pthread_mutex_unlock(&jit_lock);
    return found;
}

static void serve(struct thread *thread, struct request request) {
    HANDLE_SCOPE(thread);
    keep_class_loaded(thread, request.method->holder);
    enum compile_outcome outcome = compile_method(thread, request.method, request.osr_bci);
    pthread_mutex_lock(&jit_lock);
    STORE_RELAXED(refused_flag(request), outcome == COMPILE_REFUSED);
    STORE_RELAXED(queued_flag(request), false);
    pthread_cond_broadcast(&request_finished);
    pthread_mutex_unlock(&jit_lock);
}

static void run_compiler(struct thread *thread) {
    for (;;) {
        await_request(thread);
        struct request request;
        if (take_hottest(&request)) serve(thread, request);
        code_reclaim(thread);
    }
}

static void await_outcome(struct thread *thread, struct request request) {
    thread_enter_safe(thread);
    pthread_mutex_lock(&jit_lock);
    while (*queued_flag(request)) pthread_cond_wait(&request_finished, &jit_lock);
    pthread_mutex_unlock(&jit_lock);
    thread_leave_safe(thread);
}

static uint32_t most_threads(void) {
    static int processors;
    if (vm.flags.CICompilerCount) return (uint32_t)vm.flags.CICompilerCount;
    if (!processors)
        processors =
            vm.flags.ActiveProcessorCount > 0 ? vm.flags.ActiveProcessorCount : os_cpu_count();
    return (uint32_t)MIN(processors / 2, MOST_DEFAULT_THREADS);
}

// Threads start as the backlog grows. If the OS refuses the first, the request is dropped, and the
// method's next report tries again.
static void enqueue(struct request request) {
    pthread_mutex_lock(&jit_lock);
    if (!thread_count ||
        (requests.count >= thread_count * BACKLOG_PER_THREAD && thread_count < most_threads()))
        thread_count += thread_start_internal("Compiler", COMPILER_STACK_BYTES, run_compiler);
    bool has_code = request.osr_bci == NORMAL_ENTRY && request.method->compiled;
    if (thread_count && !*queued_flag(request) && !has_code) {
        STORE_RELAXED(queued_flag(request), true);
        VECTOR_PUSH(&requests, request);
        pthread_cond_signal(&request_added);
    }
    pthread_mutex_unlock(&jit_lock);
}

void compile_queue_add(struct thread *thread, struct method *method, int32_t osr_bci) {
    struct request request = {method, jit_method_of(method), osr_bci};
    if (LOAD_RELAXED(refused_flag(request))) return;
    if (!LOAD_RELAXED(queued_flag(request))) enqueue(request);
    if (!vm.flags.BackgroundCompilation || !vm.flags.UseInterpreter) await_outcome(thread, request);
}

void compile_queue_drop_dead_methods(void) {
    for (uint32_t i = requests.count; i--;)
        if (class_is_dead(requests.items[i].method->holder))
            requests.items[i] = VECTOR_POP(&requests);
}
