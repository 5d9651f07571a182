#include <jni.h>
#include <stddef.h>

#define JNI(function, ...) (*env)->function(env __VA_OPT__(, ) __VA_ARGS__)
#define NATIVE(type, name, ...) \
    JNIEXPORT type Java_JniLinkTest_##name(JNIEnv *env, jobject self, ##__VA_ARGS__)

static jclass found_on_load;

JNIEXPORT jint JNI_OnLoad(JavaVM *vm, void *reserved) {
    JNIEnv *env;
    if ((*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_10) != JNI_OK) return JNI_ERR;
    found_on_load = JNI(NewGlobalRef, JNI(FindClass, "JniLinkTest"));
    return JNI_VERSION_10;
}

NATIVE(jstring, loadedBy) {
    jmethodID get_name =
        JNI(GetMethodID, JNI(GetObjectClass, self), "getName", "()Ljava/lang/String;");
    return JNI(CallObjectMethod, found_on_load, get_name);
}

NATIVE(jint, 00024Inner_1Class_caf_000e9) {
    return 1;
}

NATIVE(jint, overloaded__I, jint value) {
    return value + 1;
}

NATIVE(jint, overloaded___3Ljava_lang_String_2J, jobjectArray values, jlong value) {
    return JNI(GetArrayLength, values) + (jint)value;
}

NATIVE(jint, registered) {
    return 0;
}

static jint one(JNIEnv *env, jclass class) {
    return 1;
}

static jint two(JNIEnv *env, jclass class) {
    return 2;
}

NATIVE(jint, register, jstring name, jstring descriptor, jint which) {
    JNINativeMethod method = {(char *)JNI(GetStringUTFChars, name, NULL),
                              (char *)JNI(GetStringUTFChars, descriptor, NULL),
                              which == 1 ? one : two};
    jint status = JNI(RegisterNatives, self, &method, 1);
    JNI(ReleaseStringUTFChars, name, method.name);
    JNI(ReleaseStringUTFChars, descriptor, method.signature);
    return status;
}

NATIVE(void, unregister) {
    JNI(UnregisterNatives, self);
}

// These leave the result's upper bits set, as C functions may.
#define WHOLE_REGISTER(name)         \
    NATIVE(jint, name, jint value) { \
        return value;                \
    }

WHOLE_REGISTER(asBoolean)
WHOLE_REGISTER(asByte)
WHOLE_REGISTER(asChar)
WHOLE_REGISTER(asShort)

NATIVE(jfloat, half, jfloat value) {
    return value / 2;
}

NATIVE(jobjectArray, identities, jobject first, jobject second) {
    jclass system = JNI(FindClass, "java/lang/System");
    JNI(CallStaticVoidMethod, system, JNI(GetStaticMethodID, system, "gc", "()V"));
    jobjectArray all = JNI(NewObjectArray, 3, JNI(FindClass, "java/lang/Object"), self);
    JNI(SetObjectArrayElement, all, 1, first ? self : NULL);
    JNI(SetObjectArrayElement, all, 2, second);
    return all;
}

static jdoubleArray to_array(JNIEnv *env, const jdouble *values, jsize count) {
    jdoubleArray array = JNI(NewDoubleArray, count);
    JNI(SetDoubleArrayRegion, array, 0, count, values);
    return array;
}

NATIVE(jdoubleArray, few, jboolean z, jbyte b, jfloat f, jchar c, jdouble d, jshort s, jint i,
       jlong j) {
    return to_array(env, (jdouble[]){z, b, f, c, d, s, i, j}, 8);
}

NATIVE(jdoubleArray, many, jint a, jdouble b, jlong c, jfloat d, jbyte e, jdouble f, jshort g,
       jfloat h, jchar i, jdouble j, jint k, jfloat l, jlong m, jdouble n, jstring o, jfloat p,
       jint q, jdouble r, jlong s, jfloat t) {
    jdouble values[] = {a, b, c, d, e, f, g, h, i, j, k, l, m, n, JNI(GetStringLength, o),
                        p, q, r, s, t};
    return to_array(env, values, 20);
}

NATIVE(jboolean, holdsOwnLock) {
    jclass thread = JNI(FindClass, "java/lang/Thread");
    jmethodID holds_lock = JNI(GetStaticMethodID, thread, "holdsLock", "(Ljava/lang/Object;)Z");
    return JNI(CallStaticBooleanMethod, thread, holds_lock, self);
}

NATIVE(jboolean, holdsClassLock) {
    return Java_JniLinkTest_holdsOwnLock(env, self);
}

NATIVE(jint, recurse, jint depth) {
    if (depth == 0) return 0;
    return JNI(CallStaticIntMethod, self, JNI(GetStaticMethodID, self, "callBack", "(I)I"),
               depth - 1);
}
