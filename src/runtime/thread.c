// The life of a thread: its stacks, its place in the list, and its java.lang.Thread.
#include "runtime/thread.h"

#include <string.h>
#include <unistd.h>

#include "runtime/blocking.h"
#include "runtime/call.h"
#include "runtime/classes.h"
#include "runtime/crash.h"
#include "runtime/exception.h"
#include "runtime/frame.h"
#include "runtime/known.h"
#include "runtime/monitor.h"
#include "runtime/native.h"
#include "runtime/string.h"
#include "runtime/vm.h"

#define DEFAULT_STACK_BYTES MB
#define MIN_STACK_BYTES (128 * KB)
// What Java code leaves of the native stack for the VM and for native libraries.
#define NATIVE_HEADROOM_BYTES (96 * KB)
// Past the limit, for deoptimization, which cannot fail: the largest frame takes 1 MB.
#define FRAME_SLACK_BYTES (2 * MB)
// Larger requests get this much for their frames, or are refused by the OS.
#define MAX_FRAME_AREA_BYTES (4 * GB)

KNOWN_CLASS(thread_class, "java/lang/Thread");
KNOWN_FIELD(thread_eetop, "java/lang/Thread", "eetop");
KNOWN_FIELD(thread_daemon, "java/lang/Thread", "daemon");
KNOWN_FIELD(thread_priority, "java/lang/Thread", "priority");
KNOWN_FIELD(thread_stack_size, "java/lang/Thread", "stackSize");
KNOWN_FIELD(thread_name, "java/lang/Thread", "name");
KNOWN_METHOD(thread_init_named, "java/lang/Thread", "<init>",
             "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
KNOWN_METHOD(thread_init_unnamed, "java/lang/Thread", "<init>",
             "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V");
KNOWN_METHOD(thread_run, "java/lang/Thread", "run", "()V");
KNOWN_METHOD(thread_exit, "java/lang/Thread", "exit", "()V");
KNOWN_METHOD(thread_dispatch_uncaught, "java/lang/Thread", "dispatchUncaughtException",
             "(Ljava/lang/Throwable;)V");
KNOWN_METHOD(group_add, "java/lang/ThreadGroup", "add", "(Ljava/lang/Thread;)V");
KNOWN_METHOD(group_init_system, "java/lang/ThreadGroup", "<init>", "()V");
KNOWN_METHOD(group_init_child, "java/lang/ThreadGroup", "<init>",
             "(Ljava/lang/Void;Ljava/lang/ThreadGroup;Ljava/lang/String;)V");

enum { NORMAL_PRIORITY = 5, SERVICE_PRIORITY = 9 };

__thread struct thread *current_thread;
struct thread *first_thread;
pthread_mutex_t thread_list_lock = PTHREAD_MUTEX_INITIALIZER;
struct thread_counts thread_counts;

static pthread_cond_t thread_ended = PTHREAD_COND_INITIALIZER;
static struct thread *spare_threads; // guarded by the list's lock
static struct handle *system_group, *main_group;

static size_t default_stack_bytes(void) {
    return vm.flags.ThreadStackSize ? (size_t)vm.flags.ThreadStackSize * KB : DEFAULT_STACK_BYTES;
}

static struct thread *thread_create(size_t stack_bytes) {
    size_t area_bytes = align_up(MIN(stack_bytes, MAX_FRAME_AREA_BYTES), OS_PAGE_BYTES);
    size_t areas_bytes = 2 * area_bytes + FRAME_SLACK_BYTES + CRASH_STACK_BYTES;
    char *areas = os_map(areas_bytes);
    if (!areas) return NULL;

    pthread_mutex_lock(&thread_list_lock);
    struct thread *thread = spare_threads;
    if (thread) spare_threads = thread->next;
    pthread_mutex_unlock(&thread_list_lock);
    if (!thread) thread = xmalloc(sizeof *thread);

    *thread = (struct thread){
        .lock_base = (uintptr_t *)areas + 1,
        .lock_top = (uintptr_t *)areas + 1,
        .lock_limit = (uintptr_t *)(areas + area_bytes),
        .frame = (struct frame *)(areas + area_bytes),
        .frame_limit = (union slot *)(areas + 2 * area_bytes),
        .jni_env = &jni_functions,
        .status = THREAD_RUNNABLE,
        .areas = areas,
        .areas_bytes = areas_bytes,
    };
    handle_area_grow(&thread->handles);
    handle_area_grow(&thread->local_refs);
    return thread;
}

static void thread_destroy(struct thread *thread) {
    handle_area_free(&thread->handles);
    handle_area_free(&thread->local_refs);
    VECTOR_FREE(&thread->deleted_refs);
    os_release(thread->areas, thread->areas_bytes);
    LOCK_SCOPE(&thread_list_lock);
    thread->next = spare_threads;
    spare_threads = thread;
}

static void list_add(struct thread *thread) {
    LOCK_SCOPE(&thread_list_lock);
    thread->next = first_thread;
    if (first_thread) first_thread->previous = thread;
    first_thread = thread;
}

static void list_remove(struct thread *thread) {
    LOCK_SCOPE(&thread_list_lock);
    *(thread->previous ? &thread->previous->next : &first_thread) = thread->next;
    if (thread->next) thread->next->previous = thread->previous;
}

struct thread *thread_of_java(struct object *java_thread) {
    return LOAD_ACQUIRE(&FIELD(struct thread *, java_thread, thread_eetop()));
}

static void bind_peer(struct thread *thread, struct object *java_thread, bool daemon) {
    LOCK_SCOPE(&thread_list_lock);
    thread->java_thread = java_thread;
    thread->daemon = daemon;
    STORE_RELEASE(&FIELD(struct thread *, java_thread, thread_eetop()), thread);
    thread_counts.live++;
    thread_counts.started++;
    thread_counts.daemons += daemon;
    thread_counts.peak = MAX(thread_counts.peak, thread_counts.live);
}

static void unbind_peer(struct thread *thread) {
    LOCK_SCOPE(&thread_list_lock);
    STORE_RELEASE(&FIELD(struct thread *, thread->java_thread, thread_eetop()), NULL);
    thread->java_thread = NULL;
    thread_counts.live--;
    thread_counts.daemons -= thread->daemon;
    pthread_cond_broadcast(&thread_ended);
}

// Makes `thread` the calling OS thread's, and leaves it running.
static void become(struct thread *thread) {
    pthread_attr_t attributes;
    void *stack;
    size_t stack_bytes;
    thread->pthread = pthread_self();
    CHECK(pthread_getattr_np(thread->pthread, &attributes) == 0, "cannot find a thread's stack");
    pthread_attr_getstack(&attributes, &stack, &stack_bytes);
    pthread_attr_destroy(&attributes);
    thread->os_id = gettid();
    thread->stack_low = stack;
    thread->stack_high = thread->stack_low + stack_bytes;
    thread->stack_limit = thread->stack_low + MIN(NATIVE_HEADROOM_BYTES, stack_bytes / 2);
    crash_use_stack((char *)thread->areas + thread->areas_bytes - CRASH_STACK_BYTES);
    current_thread = thread;
    mutator_attach(vm.heap, &thread->mutator);
    // Attaching cleared any request that came while the thread was starting.
    if (thread->async_exception || thread->suspended) thread_request_poll(thread);
}

struct thread *thread_attach(void) {
    struct thread *thread = thread_create(default_stack_bytes());
    if (!thread) return NULL;
    become(thread);
    list_add(thread);
    return thread;
}

static bool construct_peer(struct thread *thread, struct handle *peer, struct handle *group,
                           const char *name) {
    struct handle *text = handle_new(thread, string_from(thread, name));
    if (thread->exception) return false;
    CALL(thread, name ? thread_init_named(thread) : thread_init_unnamed(thread),
         ref_slot(peer->object), ref_slot(group->object), ref_slot(text->object));
    return !thread->exception;
}

bool thread_groups_create(struct thread *thread) {
    HANDLE_SCOPE(thread);
    system_group = global_handle_new(CONSTRUCT(thread, group_init_system(thread)));
    if (thread->exception) return false;
    struct handle *name = handle_new(thread, string_from(thread, "main"));
    main_group =
        global_handle_new(CONSTRUCT(thread, group_init_child(thread), NO_RESULT,
                                    ref_slot(system_group->object), ref_slot(name->object)));
    return !thread->exception;
}

bool thread_create_java_peer(struct thread *thread, struct handle *group, const char *name,
                             bool daemon) {
    HANDLE_SCOPE(thread);
    if (!deref(group)) group = main_group;
    struct handle *peer = handle_new(thread, new_instance(thread, thread_class(thread)));
    if (!peer->object) return false;
    // The constructor takes its defaults from the current thread, which is the one being made.
    FIELD(int32_t, peer->object, thread_priority()) = NORMAL_PRIORITY;
    bind_peer(thread, peer->object, daemon);
    if (construct_peer(thread, peer, group, name)) {
        FIELD(uint8_t, peer->object, thread_daemon()) = daemon;
        CALL(thread, group_add(thread), ref_slot(group->object), ref_slot(peer->object));
    }
    if (thread->exception) unbind_peer(thread);
    thread_set_status(thread, THREAD_RUNNABLE);
    return !thread->exception;
}

static void report_uncaught(struct thread *thread) {
    struct handle *uncaught = handle_new(thread, exception_take(thread));
    CALL(thread, thread_dispatch_uncaught(thread), ref_slot(thread->java_thread),
         ref_slot(uncaught->object));
    if (exception_is(uncaught->object, JAVA_LANG(OutOfMemoryError))) out_of_memory_uncaught();
    if (!thread->exception) return;
    AUTO_FREE char *class_name = class_external_name(class_of(exception_take(thread)));
    AUTO_FREE char *name = string_to_utf8(ref_field(thread->java_thread, thread_name()));
    log_print_stderr(&vm.log,
                     "\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n",
                     class_name, name);
}

void thread_end_java_peer(struct thread *thread) {
    HANDLE_SCOPE(thread);
    if (thread->exception) report_uncaught(thread);
    CALL(thread, thread_exit(thread), ref_slot(thread->java_thread));
    thread->exception = NULL;
    while (thread->lock_top > thread->lock_base)
        monitor_exit(thread, lock_entry_object(thread->lock_top[-1]));

    monitor_enter(thread, thread->java_thread);
    struct object *peer = thread->java_thread;
    thread_set_status(thread, THREAD_TERMINATED);
    unbind_peer(thread);
    monitor_notify(thread, peer, true);
    monitor_exit(thread, peer);
}

void thread_detach(struct thread *thread) {
    if (thread->java_thread) thread_end_java_peer(thread);
    list_remove(thread);
    mutator_detach(&thread->mutator);
    current_thread = NULL;
    crash_use_stack(NULL);
    thread_destroy(thread);
}

static void name_os_thread(const char *name) {
    char truncated[16] = {0};
    memcpy(truncated, name, strnlen(name, sizeof truncated - 1));
    pthread_setname_np(pthread_self(), truncated);
}

static void *thread_main(void *argument) {
    struct thread *thread = argument;
    become(thread);
    if (thread->name) {
        list_add(thread);
        name_os_thread(thread->name);
    } else {
        AUTO_FREE char *name = string_to_utf8(ref_field(thread->java_thread, thread_name()));
        name_os_thread(name);
    }
    thread->body(thread);
    thread_detach(thread);
    return NULL;
}

static bool spawn(struct thread *thread, size_t stack_bytes) {
    pthread_attr_t attributes;
    pthread_t pthread;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    bool started =
        pthread_attr_setstacksize(&attributes, stack_bytes + NATIVE_HEADROOM_BYTES) == 0 &&
        pthread_create(&pthread, &attributes, thread_main, thread) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

static bool start_with_peer(struct thread *thread, struct object *peer,
                            void (*body)(struct thread *)) {
    int64_t requested = FIELD(int64_t, peer, thread_stack_size());
    size_t stack_bytes =
        MAX(requested > 0 ? (size_t)requested : default_stack_bytes(), MIN_STACK_BYTES);
    struct thread *child = thread_create(stack_bytes);
    if (child) {
        child->body = body;
        list_add(child);
        bind_peer(child, peer, FIELD(uint8_t, peer, thread_daemon()));
        thread_set_status(child, THREAD_RUNNABLE);
        if (spawn(child, stack_bytes)) return true;
        thread_set_status(child, THREAD_NEW);
        unbind_peer(child);
        list_remove(child);
        thread_destroy(child);
    }
    throw_new(thread, JAVA_LANG(OutOfMemoryError),
              "unable to create native thread: possibly out of memory or process/resource limits "
              "reached");
    return false;
}

static void run_java(struct thread *thread) {
    CALL(thread, thread_run(thread), ref_slot(thread->java_thread));
}

bool thread_start(struct thread *thread, struct handle *java_thread) {
    if (!thread_of_java(java_thread->object))
        return start_with_peer(thread, java_thread->object, run_java);
    throw_new(thread, JAVA_LANG(IllegalThreadStateException), NULL);
    return false;
}

bool thread_start_service(struct thread *thread, const char *name, void (*body)(struct thread *)) {
    HANDLE_SCOPE(thread);
    struct handle *peer = handle_new(thread, new_instance(thread, thread_class(thread)));
    if (!peer->object || !construct_peer(thread, peer, system_group, name)) return false;
    FIELD(int32_t, peer->object, thread_priority()) = SERVICE_PRIORITY;
    FIELD(uint8_t, peer->object, thread_daemon()) = true;
    CALL(thread, group_add(thread), ref_slot(system_group->object), ref_slot(peer->object));
    return !thread->exception && start_with_peer(thread, peer->object, body);
}

bool thread_start_internal(const char *name, size_t stack_bytes, void (*body)(struct thread *)) {
    struct thread *child = thread_create(MIN_STACK_BYTES);
    if (!child) return false;
    child->name = name;
    child->body = body;
    child->daemon = true;
    if (spawn(child, MAX(stack_bytes, MIN_STACK_BYTES))) return true;
    thread_destroy(child);
    return false;
}

void thread_await_last(struct thread *thread) {
    uint64_t own = thread->java_thread && !thread->daemon;
    thread_enter_safe(thread);
    pthread_mutex_lock(&thread_list_lock);
    while (thread_counts.live - thread_counts.daemons > own)
        pthread_cond_wait(&thread_ended, &thread_list_lock);
    pthread_mutex_unlock(&thread_list_lock);
    thread_leave_safe(thread);
}
