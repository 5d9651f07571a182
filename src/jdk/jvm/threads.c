// threads.c: the JVM_* functions behind java.lang.Thread.
#include <sched.h>
#include <sys/prctl.h>

#include "jdk/entry.h"
#include "runtime/exception.h"
#include "runtime/known.h"
#include "runtime/monitor.h"
#include "runtime/string.h"

KNOWN_CLASS(thread_class, JAVA_LANG(Thread));

JVM_EXPORT jobject JVM_CurrentThread(JNIEnv *env, UNUSED jclass class) {
    ENTER_VM(env);
    return local_ref(thread, thread->java_thread);
}

JVM_EXPORT void JVM_StartThread(JNIEnv *env, jobject java_thread) {
    ENTER_VM(env);
    thread_start(thread, handle_of_ref(thread, java_thread));
}

JVM_EXPORT void JVM_StopThread(JNIEnv *env, jobject java_thread, jobject throwable) {
    ENTER_VM(env);
    if (throwable)
        thread_stop(thread, handle_of_ref(thread, java_thread), handle_of_ref(thread, throwable));
    else
        throw_null_pointer(thread);
}

JVM_EXPORT void JVM_SuspendThread(JNIEnv *env, jobject java_thread) {
    ENTER_VM(env);
    thread_suspend(thread, handle_of_ref(thread, java_thread));
}

JVM_EXPORT void JVM_ResumeThread(JNIEnv *env, jobject java_thread) {
    ENTER_VM(env);
    thread_resume(object_of_ref(java_thread));
}

JVM_EXPORT void JVM_Interrupt(JNIEnv *env, jobject java_thread) {
    ENTER_VM(env);
    thread_interrupt(object_of_ref(java_thread));
}

// Early updates of 17 ask the VM; later ones read `eetop` themselves.
JVM_EXPORT jboolean JVM_IsThreadAlive(JNIEnv *env, jobject java_thread) {
    ENTER_VM(env);
    return thread_of_java(object_of_ref(java_thread)) != NULL;
}

// Java code has recorded the priority. As in HotSpot, Linux is not told: only root may raise one.
JVM_EXPORT void JVM_SetThreadPriority(UNUSED JNIEnv *env, UNUSED jobject java_thread,
                                      UNUSED jint priority) {}

JVM_EXPORT void JVM_Yield(UNUSED JNIEnv *env, UNUSED jclass class) {
    sched_yield();
}

JVM_EXPORT void JVM_Sleep(JNIEnv *env, UNUSED jclass class, jlong milliseconds) {
    ENTER_VM(env);
    thread_sleep(thread, milliseconds);
}

JVM_EXPORT jboolean JVM_HoldsLock(JNIEnv *env, UNUSED jclass class, jobject object) {
    ENTER_VM(env);
    if (object) return monitor_is_held(thread, object_of_ref(object));
    throw_null_pointer(thread);
    return JNI_FALSE;
}

// A thread can rename only itself. The kernel keeps the first 15 bytes.
JVM_EXPORT void JVM_SetNativeThreadName(JNIEnv *env, jobject java_thread, jstring name) {
    ENTER_VM(env);
    if (object_of_ref(java_thread) != thread->java_thread) return;
    AUTO_FREE char *text = string_to_utf8(object_of_ref(name));
    prctl(PR_SET_NAME, text);
}

JVM_EXPORT jobjectArray JVM_GetAllThreads(JNIEnv *env, UNUSED jclass class) {
    ENTER_VM(env);
    VECTOR(struct handle *) live = {0};
    thread_lock(thread, &thread_list_lock);
    FOR_EACH_THREAD(each) {
        if (each->java_thread && thread_of_java(each->java_thread))
            VECTOR_PUSH(&live, handle_new(thread, each->java_thread));
    }
    pthread_mutex_unlock(&thread_list_lock);
    struct object *array = new_array_of(thread, thread_class(thread), (int32_t)live.count);
    for (uint32_t index = 0; array && index < live.count; index++)
        set_ref_element(array, (int32_t)index, live.items[index]->object);
    VECTOR_FREE(&live);
    return local_ref(thread, array);
}
