// archive.c: class-data sharing. Tenure's boot image uses two of the library's hooks. To the rest
// it answers as HotSpot does under -Xshare:off, since it neither reads nor writes HotSpot's
// archives.
#include "jdk/entry.h"
#include "jdk/image/image.h"
#include "runtime/exception.h"

JVM_EXPORT void JVM_InitializeFromArchive(JNIEnv *env, jclass holder) {
    ENTER_VM(env);
    image_fill_holder(thread, class_of_ref(holder));
}

JVM_EXPORT void JVM_DefineArchivedModules(JNIEnv *env, UNUSED jobject platform_loader,
                                          UNUSED jobject application_loader) {
    ENTER_VM(env);
    image_define_modules(thread);
}

// None of these reads its arguments, so none declares them.

JVM_EXPORT jboolean JVM_IsSharingEnabled(void) {
    return JNI_FALSE;
}

JVM_EXPORT jboolean JVM_IsCDSDumpingEnabled(void) {
    return JNI_FALSE;
}

JVM_EXPORT jboolean JVM_IsDumpingClassList(void) {
    return JNI_FALSE;
}

// Zero says that no archive is being written.
JVM_EXPORT jlong JVM_GetRandomSeedForDumping(void) {
    return 0;
}

JVM_EXPORT jclass JVM_LookupLambdaProxyClassFromArchive(void) {
    return NULL;
}

JVM_EXPORT void JVM_RegisterLambdaProxyClassForArchiving(void) {}
JVM_EXPORT void JVM_LogLambdaFormInvoker(void) {}

static void refuse_to_dump(JNIEnv *env) {
    ENTER_VM(env);
    throw_new(thread, JAVA_LANG(UnsupportedOperationException),
              "Tenure does not write class-data archives");
}

JVM_EXPORT void JVM_DumpClassListToFile(JNIEnv *env, UNUSED jstring path) {
    refuse_to_dump(env);
}

JVM_EXPORT void JVM_DumpDynamicArchive(JNIEnv *env, UNUSED jstring path) {
    refuse_to_dump(env);
}
