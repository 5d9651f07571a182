// invocation.c: the invocation API: creating and destroying the VM, and attaching threads to it.
//
// A process gets one VM, once. Between calls into it, an attached thread is in a safe region.
#include <sys/resource.h>

#include "jdk/boot.h"
#include "jdk/jni/functions.h"
#include "jdk/jvmti/environment.h"
#include "runtime/frame.h"
#include "runtime/vm.h"

enum existence { VM_ABSENT, VM_STARTING, VM_ALIVE, VM_DESTROYED };

static enum existence existence;

// The launcher asks for version 1.1's default arguments, only to learn the main thread's stack
// size.
struct init_args_1_1 {
    jint version;
    char **properties;
    jint check_source;
    jint native_stack_bytes;
    jint java_stack_bytes;
};

JVM_EXPORT jboolean JVM_IsSupportedJNIVersion(jint version) {
    switch (version) {
    case JNI_VERSION_1_1:
    case JNI_VERSION_1_2:
    case JNI_VERSION_1_4:
    case JNI_VERSION_1_6:
    case JNI_VERSION_1_8:
    case JNI_VERSION_9:
    case JNI_VERSION_10: return JNI_TRUE;
    default: return JNI_FALSE;
    }
}

// Version 1.1 had other structures for arguments.
static bool has_current_arguments(jint version) {
    return version != JNI_VERSION_1_1 && JVM_IsSupportedJNIVersion(version);
}

// Libraries that are loaded while the VM starts already need to find it.
static bool vm_exists(void) {
    enum existence now = LOAD_ACQUIRE(&existence);
    return now == VM_STARTING || now == VM_ALIVE;
}

static jint attach(void **env, const JavaVMAttachArgs *options, bool daemon) {
    if (LOAD_ACQUIRE(&existence) != VM_ALIVE && !current_thread) return JNI_ERR;
    if (!current_thread) {
        struct thread *thread = thread_attach();
        if (!thread) return JNI_ENOMEM;
        const JavaVMAttachArgs none = {0};
        if (!options || !JVM_IsSupportedJNIVersion(options->version)) options = &none;
        struct handle *group = options->group ? handle_of_ref(thread, options->group) : NULL;
        if (!thread_create_java_peer(thread, group, options->name, daemon)) {
            thread->exception = NULL;
            thread_detach(thread);
            return JNI_ERR;
        }
        thread_enter_safe(thread);
    }
    *env = &current_thread->jni_env;
    return JNI_OK;
}

static jint AttachCurrentThread(UNUSED JavaVM *java_vm, void **env, void *options) {
    return attach(env, options, false);
}

static jint AttachCurrentThreadAsDaemon(UNUSED JavaVM *java_vm, void **env, void *options) {
    return attach(env, options, true);
}

// Makes the calling thread run, unless Java code is beneath it and so must be returned to.
static bool leave_native_code_for_good(struct thread *thread) {
    if (thread->frame->method) return false;
    thread_leave_safe(thread);
    jni_frames_abandon(thread);
    return true;
}

static jint DetachCurrentThread(UNUSED JavaVM *java_vm) {
    if (!vm_exists()) return JNI_ERR;
    if (!current_thread) return JNI_OK;
    if (!leave_native_code_for_good(current_thread)) return JNI_ERR;
    thread_detach(current_thread);
    return JNI_OK;
}

static jint DestroyJavaVM(UNUSED JavaVM *java_vm) {
    void *env;
    JavaVMAttachArgs options = {JNI_VERSION_10, "DestroyJavaVM", NULL};
    if (!vm_exists()) return JNI_ERR;
    jint status = attach(&env, &options, false);
    if (status != JNI_OK) return status;
    if (!leave_native_code_for_good(current_thread)) return JNI_ERR;
    vm_destroy(current_thread);
    STORE_RELEASE(&existence, VM_DESTROYED);
    return JNI_OK;
}

static jint GetEnv(UNUSED JavaVM *java_vm, void **env, jint version) {
    *env = NULL;
    if (!vm_exists() || !current_thread) return JNI_EDETACHED;
    if (!JVM_IsSupportedJNIVersion(version)) return jvmti_get_environment(env, version);
    *env = &current_thread->jni_env;
    return JNI_OK;
}

static JavaVM the_java_vm = &(const struct JNIInvokeInterface_){
    .DestroyJavaVM = DestroyJavaVM,
    .AttachCurrentThread = AttachCurrentThread,
    .DetachCurrentThread = DetachCurrentThread,
    .GetEnv = GetEnv,
    .AttachCurrentThreadAsDaemon = AttachCurrentThreadAsDaemon,
};

JVM_EXPORT jint JNI_GetDefaultJavaVMInitArgs(void *arguments) {
    jint version = *(jint *)arguments;
    if (version == JNI_VERSION_1_1) {
        struct flags defaults;
        flags_init(&defaults);
        struct init_args_1_1 *old = arguments;
        old->version = JNI_VERSION_1_2;
        old->java_stack_bytes = (jint)((size_t)defaults.ThreadStackSize * KB);
    }
    return has_current_arguments(version) ? JNI_OK : JNI_ERR;
}

// Java programs expect as many open files as the system will give.
static void raise_open_file_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

JVM_EXPORT jint JNI_CreateJavaVM(JavaVM **java_vm, void **env, void *arguments) {
    const JavaVMInitArgs *init_args = arguments;
    *java_vm = NULL;
    *env = NULL;
    if (!has_current_arguments(init_args->version)) return JNI_EVERSION;
    enum existence found = VM_ABSENT;
    if (!COMPARE_AND_SWAP(&existence, &found, VM_STARTING))
        return found == VM_DESTROYED ? JNI_ERR : JNI_EEXIST;
    raise_open_file_limit();
    // Only bad options make it return an error, and then nothing has been set up.
    jint status = vm_create(init_args);
    STORE_RELEASE(&existence, status == JNI_OK ? VM_ALIVE : VM_ABSENT);
    if (status != JNI_OK) return status;
    *java_vm = &the_java_vm;
    *env = &current_thread->jni_env;
    thread_enter_safe(current_thread);
    return JNI_OK;
}

JVM_EXPORT jint JNI_GetCreatedJavaVMs(JavaVM **buffer, jsize capacity, jsize *count) {
    bool alive = LOAD_ACQUIRE(&existence) == VM_ALIVE;
    if (alive && capacity > 0) *buffer = &the_java_vm;
    if (count) *count = alive;
    return JNI_OK;
}

static jint GetJavaVM(UNUSED JNIEnv *env, JavaVM **java_vm) {
    *java_vm = &the_java_vm;
    return JNI_OK;
}

static jint GetVersion(UNUSED JNIEnv *env) {
    return JNI_VERSION_10;
}

void jni_install_invocation(struct JNINativeInterface_ *table) {
    INSTALL(GetJavaVM);
    INSTALL(GetVersion);
}
