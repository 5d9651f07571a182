#include <dlfcn.h>
#include <jni.h>

JNIEXPORT jboolean Java_ExportsTest_isExported(JNIEnv *env, jclass class, jstring name) {
    const char *text = (*env)->GetStringUTFChars(env, name, NULL);
    void *address = dlsym(dlopen("libjvm.so", RTLD_LAZY | RTLD_NOLOAD), text);
    (*env)->ReleaseStringUTFChars(env, name, text);
    return address != NULL;
}
