// system.c: the JVM_* functions behind System, Runtime, Shutdown and jdk.internal.misc.VM.
#include <math.h>
#include <stdio.h>

#include "base/cgroup.h"
#include "base/os.h"
#include "heap/heap.h"
#include "jdk/arguments.h"
#include "jdk/entry.h"
#include "jdk/identity.h"
#include "jdk/library.h"
#include "runtime/call.h"
#include "runtime/exception.h"
#include "runtime/known.h"
#include "runtime/string.h"
#include "runtime/vm.h"

// Keys and values alternate.
JVM_EXPORT jobjectArray JVM_GetProperties(JNIEnv *env) {
    size_t count = vm.arguments->properties.count;
    AUTO_FREE const char **texts = xcalloc(2 * count, sizeof(const char *));
    for (size_t index = 0; index < count; index++) {
        texts[2 * index] = vm.arguments->properties.items[index].key;
        texts[2 * index + 1] = vm.arguments->properties.items[index].value;
    }
    return new_platform_strings(env, texts, 2 * count);
}

JVM_EXPORT jobjectArray JVM_GetVmArguments(JNIEnv *env) {
    return new_platform_strings(env, vm.arguments->options.items, vm.arguments->options.count);
}

KNOWN_METHOD(set_property, "java/util/Properties", "setProperty",
             "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/Object;");

JVM_EXPORT jobject JVM_InitAgentProperties(JNIEnv *env, jobject properties) {
    AUTO_FREE char *options = joined_options();
    const char *command = arguments_property(vm.arguments, "sun.java.command");
    const char *texts[] = {
        "sun.java.command", command ? command : "", "sun.jvm.flags", "", "sun.jvm.args", options};
    jobjectArray pairs = new_platform_strings(env, texts, COUNT_OF(texts));
    if (!pairs) return NULL;
    ENTER_VM(env);
    for (int32_t at = 0; at < (int32_t)COUNT_OF(texts) && !thread->exception; at += 2)
        CALL(thread, set_property(thread), ref_slot(object_of_ref(properties)),
             ref_slot(ref_element(object_of_ref(pairs), at)),
             ref_slot(ref_element(object_of_ref(pairs), at + 1)));
    return properties;
}

// Where the files that tools look for are, whatever java.io.tmpdir says.
JVM_EXPORT jstring JVM_GetTemporaryDirectory(JNIEnv *env) {
    ENTER_VM(env);
    return local_ref(thread, string_from(thread, P_tmpdir));
}

JVM_EXPORT jlong JVM_CurrentTimeMillis(UNUSED JNIEnv *env, UNUSED jclass system) {
    return os_realtime_ns() / NS_PER_MS;
}

JVM_EXPORT jlong JVM_NanoTime(UNUSED JNIEnv *env, UNUSED jclass system) {
    return os_monotonic_ns();
}

// Nanoseconds since `origin_seconds`, or -1 if that is 2^32 seconds or more from now.
JVM_EXPORT jlong JVM_GetNanoTimeAdjustment(UNUSED JNIEnv *env, UNUSED jclass vm_class,
                                           jlong origin_seconds) {
    const int64_t limit = INT64_C(1) << 32;
    int64_t now = os_realtime_ns();
    int64_t seconds = now / NS_PER_SECOND - origin_seconds;
    if (seconds >= limit || seconds <= -limit) return -1;
    return seconds * NS_PER_SECOND + now % NS_PER_SECOND;
}

JVM_EXPORT void JVM_ArrayCopy(JNIEnv *env, UNUSED jclass system, jobject from, jint from_index,
                              jobject to, jint to_index, jint count) {
    ENTER_VM(env);
    array_copy(thread, object_of_ref(from), from_index, object_of_ref(to), to_index, count);
}

JVM_EXPORT jint JVM_IHashCode(JNIEnv *env, jobject ref) {
    ENTER_VM(env);
    struct object *object = object_of_ref(ref);
    return object ? identity_hash(object) : 0;
}

JVM_EXPORT jstring JVM_InternString(JNIEnv *env, jstring string) {
    ENTER_VM(env);
    return local_ref(thread, string_intern(thread, object_of_ref(string)));
}

JVM_EXPORT jint JVM_ActiveProcessorCount(void) {
    return vm.flags.ActiveProcessorCount > 0 ? vm.flags.ActiveProcessorCount : os_cpu_count();
}

JVM_EXPORT jboolean JVM_IsUseContainerSupport(void) {
    return JNI_TRUE;
}

// Later updates of 17 ask this.
JVM_EXPORT jboolean JVM_IsContainerized(void) {
    return isfinite(cgroup_memory_limit("")) || isfinite(cgroup_cpu_limit(""));
}

JVM_EXPORT jboolean JVM_SupportsCX8(void) {
    return __atomic_always_lock_free(sizeof(jlong), NULL);
}

JVM_EXPORT jlong JVM_TotalMemory(void) {
    return (jlong)heap_usage(vm.heap).committed_bytes;
}

JVM_EXPORT jlong JVM_FreeMemory(void) {
    ENTER_VM_AS(current_thread); // so that both figures are from one side of a collection
    struct heap_usage usage = heap_usage(vm.heap);
    return (jlong)(usage.committed_bytes - usage.used_bytes);
}

JVM_EXPORT jlong JVM_MaxMemory(void) {
    return (jlong)heap_usage(vm.heap).max_bytes;
}

JVM_EXPORT void JVM_GC(void) {
    ENTER_VM_AS(current_thread);
    heap_collect(&thread->mutator, GC_CAUSE_EXPLICIT);
}

// Milliseconds since the whole heap was last collected.
JVM_EXPORT jlong JVM_MaxObjectInspectionAge(void) {
    return (os_monotonic_ns() - (int64_t)heap_statistics(vm.heap).full.last_end_ns) / NS_PER_MS;
}

// Announces an exit before the shutdown hooks run. Nothing in the VM needs to know so early.
JVM_EXPORT void JVM_BeforeHalt(void) {}

JVM_EXPORT void JVM_Halt(jint status) {
    ENTER_VM_AS(current_thread);
    vm_exit(status);
}
