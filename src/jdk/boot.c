// The order here is the one that the JDK's class library expects of its VM.
#include "jdk/boot.h"

#include "base/os.h"
#include "jdk/arguments.h"
#include "jdk/heap_client.h"
#include "jdk/image/image.h"
#include "jdk/jvm/signals.h"
#include "jdk/library.h"
#include "jdk/tools.h"
#include "runtime/call.h"
#include "runtime/classes.h"
#include "runtime/compiled.h"
#include "runtime/crash.h"
#include "runtime/exception.h"
#include "runtime/known.h"
#include "runtime/string.h"
#include "runtime/vm.h"

KNOWN_CLASS(unsafe_constants, "jdk/internal/misc/UnsafeConstants");
KNOWN_METHOD(init_phase1, "java/lang/System", "initPhase1", "()V");
KNOWN_METHOD(init_phase2, "java/lang/System", "initPhase2", "(ZZ)I");
KNOWN_METHOD(init_phase3, "java/lang/System", "initPhase3", "()V");
KNOWN_METHOD(run_shutdown_hooks, "java/lang/Shutdown", "shutdown", "()V");
KNOWN_METHOD(print_stack_trace, "java/lang/Throwable", "printStackTrace", "()V");

_Noreturn static void fail_with_exception(struct thread *thread) {
    struct object *exception = exception_take(thread);
    if (vm.phase >= VM_SYSTEM_READY) {
        log_print_stdout(&vm.log, "Error occurred during initialization of VM\n");
        CALL(thread, print_stack_trace(thread), ref_slot(exception));
        vm_exit(1);
    }
    const char *name = class_external_name(class_of(exception));
    const char *message = exception_message(exception);
    vm_fail_to_start("%s%s%s", name, message ? ": " : "", message ? message : "");
}

static void check(struct thread *thread) {
    if (thread->exception) fail_with_exception(thread);
}

static void initialize(struct thread *thread, const char *name) {
    struct class *class = known_class_load(thread, name);
    if (class) class_initialize(thread, class);
    check(thread);
}

static void set_unsafe_constant(struct thread *thread, const char *name, int32_t value) {
    field_store(NULL, class_declared_field(unsafe_constants(thread), symbol_from(name), NULL),
                int_slot(value));
}

static void start_core_library(struct thread *thread) {
    initialize(thread, JAVA_LANG(String));
    initialize(thread, JAVA_LANG(System));
    initialize(thread, JAVA_LANG(Class));
    if (thread_groups_create(thread)) thread_create_java_peer(thread, NULL, "main", false);
    check(thread);
    initialize(thread, JAVA_LANG(Module));

    // Its initializer stores zeros, so that javac does not fold them.
    initialize(thread, "jdk/internal/misc/UnsafeConstants");
    set_unsafe_constant(thread, "ADDRESS_SIZE0", sizeof(void *));
    set_unsafe_constant(thread, "PAGE_SIZE", OS_PAGE_BYTES);
    set_unsafe_constant(thread, "UNALIGNED_ACCESS", true);

    if (wrappers_load(thread) && vm_heap_load_classes(thread)) exceptions_preallocate(thread);
    check(thread);
    initialize(thread, "java/lang/reflect/Method");
    initialize(thread, "java/lang/ref/Finalizer");
    CALL(thread, init_phase1(thread));
    check(thread);
    vm.phase = VM_SYSTEM_READY;
}

static void start_modules(struct thread *thread) {
    initialize(thread, "java/lang/invoke/MethodHandle");
    initialize(thread, "java/lang/invoke/MemberName");
    initialize(thread, "java/lang/invoke/MethodHandleNatives");
    int32_t status = CALL(thread, init_phase2(thread), int_slot(false), int_slot(false)).i;
    check(thread);
    if (status != 0) vm_exit(1); // the library has said why
    vm.phase = VM_MODULES_READY;
    image_refresh();
    CALL(thread, init_phase3(thread));
    check(thread);
}

jint vm_create(const JavaVMInitArgs *init_args) {
    static struct arguments arguments;
    vm.start_ns = os_monotonic_ns();
    vm.start_epoch_ms = os_realtime_ns() / NS_PER_MS;
    jint status = arguments_parse(&arguments, &vm.flags, &vm.log, init_args);
    if (status != JNI_OK) return status;
    vm.arguments = &arguments;
    vm.java_home = arguments.java_home;
    vm.exit_hook = arguments.exit_hook;
    // The library's options for lambdas need it to make them.
    if (arguments_have_property_prefix(&arguments, "jdk.internal.lambda."))
        FLAG_SET_ERGONOMIC(&vm.flags, DirectLinking, false);
    crash_install_handlers(arguments.abort_hook);

    vm_heap_create();
    arguments_print_final_flags(&vm.flags, &vm.log);
    string_table_init();
    jit_init();
    struct thread *thread = thread_attach();
    if (!thread) vm_fail_to_start("Could not reserve the main thread's stacks");
    native_libraries_init();
    classes_bootstrap(thread);

    start_core_library(thread);
    signals_start(thread);
    check(thread);
    start_modules(thread);
    vm.phase = VM_RUNNING;
    tools_start(thread);
    check(thread);
    return JNI_OK;
}

void vm_destroy(struct thread *thread) {
    thread_await_last(thread);
    thread->exception = NULL;
    CALL(thread, run_shutdown_hooks(thread));
    thread->exception = NULL;
    thread_end_java_peer(thread);
    // The world stays stopped, which is what holds the daemons.
    world_stop(thread);
    vm_before_exit();
    current_thread = NULL;
}
