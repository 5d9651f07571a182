#include <jni.h>

// Keeps making objects of every kind until a JNI function fails, and returns with its exception.
JNIEXPORT void Java_ExhaustionTest_fillFromNativeCode(JNIEnv *env, jclass class) {
    jclass object = (*env)->GetSuperclass(env, class);
    while ((*env)->NewByteArray(env, 4096) && (*env)->NewStringUTF(env, "text") &&
           (*env)->NewObjectArray(env, 8, object, NULL) && (*env)->AllocObject(env, object)) {
    }
}

JNIEXPORT void Java_ExhaustionTest_recurseThroughNativeCode(JNIEnv *env, jclass class) {
    jmethodID self = (*env)->GetStaticMethodID(env, class, "recurseThroughNativeCode", "()V");
    if (self) (*env)->CallStaticVoidMethod(env, class, self);
}
