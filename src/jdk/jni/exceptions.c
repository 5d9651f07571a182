// exceptions.c: throwing, and looking at what is pending.
#include <stdlib.h>

#include "jdk/arguments.h"
#include "jdk/jni/functions.h"
#include "jdk/thread_dump.h"
#include "runtime/call.h"
#include "runtime/exception.h"
#include "runtime/known.h"
#include "runtime/string.h"
#include "runtime/vm.h"

KNOWN_FIELD(thread_name, JAVA_LANG(Thread), "name");
KNOWN_METHOD(print_stack_trace, JAVA_LANG(Throwable), "printStackTrace", "()V");

static jint Throw(JNIEnv *env, jthrowable throwable) {
    ENTER_VM(env);
    thread->exception = object_of_ref(throwable);
    return JNI_OK;
}

static jint ThrowNew(JNIEnv *env, jclass class, const char *message) {
    ENTER_VM(env);
    throw_class(thread, class_of_ref(class), message);
    return JNI_OK;
}

// A collection may move the exception meanwhile, but never makes it null.
static jboolean ExceptionCheck(JNIEnv *env) {
    return LOAD_RELAXED(&thread_of_env(env)->exception) != NULL;
}

static jthrowable ExceptionOccurred(JNIEnv *env) {
    if (!ExceptionCheck(env)) return NULL;
    ENTER_VM(env);
    return local_ref(thread, deref(vm_entry.set_aside));
}

static void ExceptionClear(JNIEnv *env) {
    if (!ExceptionCheck(env)) return;
    ENTER_VM(env);
    vm_entry.set_aside = NULL;
}

static void ExceptionDescribe(JNIEnv *env) {
    ENTER_VM(env);
    struct handle *exception = vm_entry.set_aside;
    vm_entry.set_aside = NULL;
    if (!exception || exception_is(exception->object, JAVA_LANG(ThreadDeath))) return;
    AUTO_FREE char *name = string_to_utf8(ref_field(thread->java_thread, thread_name()));
    log_print_stderr(&vm.log, "Exception in thread \"%s\" ", name);
    CALL(thread, print_stack_trace(thread), ref_slot(exception->object));
    thread->exception = NULL;
}

static void FatalError(JNIEnv *env, const char *message) {
    ENTER_VM(env);
    AUTO_TEXT stack = {0};
    thread_print_stack(thread, &stack);
    log_print_stdout(&vm.log, "FATAL ERROR in native method: %s\n%s", message, text_string(&stack));
    if (vm.arguments->abort_hook) vm.arguments->abort_hook();
    abort();
}

void jni_install_exceptions(struct JNINativeInterface_ *table) {
    INSTALL(Throw);
    INSTALL(ThrowNew);
    INSTALL(ExceptionCheck);
    INSTALL(ExceptionOccurred);
    INSTALL(ExceptionClear);
    INSTALL(ExceptionDescribe);
    INSTALL(FatalError);
}
