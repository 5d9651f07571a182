#include <jni.h>
#include <sys/resource.h>

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    return JNI_VERSION_1_8;
}

__attribute__((noinline)) static void store_in_static_function(volatile int *address) {
    *address = 1;
}

JNIEXPORT void Java_CrashReportTest_storeAt(JNIEnv *env, jclass class, jlong address) {
    store_in_static_function((int *)address);
}

JNIEXPORT jint Java_CrashReportTest_overflow(JNIEnv *env, jclass class, jint depth) {
    volatile jint kept[64] = {depth};
    return depth < 0 ? 0 : Java_CrashReportTest_overflow(env, class, depth + 1) + kept[0];
}
