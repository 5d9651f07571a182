// library.c: loading native libraries, for the VM and for System.loadLibrary.
#include "jdk/library.h"

#include <dlfcn.h>

#include "jdk/jni/functions.h"
#include "runtime/call.h"
#include "runtime/exception.h"
#include "runtime/known.h"
#include "runtime/string.h"
#include "runtime/vm.h"

KNOWN_METHOD(load_module, "jdk/internal/module/Modules", "loadModule",
             "(Ljava/lang/String;)Ljava/lang/Module;");

static void *libjava;

// The dynamic loader remembers what it has loaded.
static void *jdk_library_open(const char *library) {
    AUTO_FREE char *path = xformat("%s/lib/lib%s.so", vm.java_home, library);
    void *handle = dlopen(path, RTLD_LAZY);
    if (!handle) vm_fail_to_start("Unable to load native library: %s", dlerror());
    return handle;
}

void *jdk_library_find(const char *library, const char *symbol) {
    return dlsym(jdk_library_open(library), symbol);
}

void native_libraries_init(void) {
    jni_init();
    libjava = jdk_library_open("java");
}

void *libjava_find(const char *symbol) {
    return dlsym(libjava, symbol);
}

bool jdk_module_load(struct thread *thread, const char *name) {
    HANDLE_SCOPE(thread);
    struct handle *text = handle_new(thread, string_from(thread, name));
    if (text->object) CALL(thread, load_module(thread), ref_slot(text->object));
    return !thread->exception;
}

jstring new_platform_string(JNIEnv *env, const char *text) {
    jstring (*decode)(JNIEnv *, const char *) = libjava_find("JNU_NewStringPlatform");
    return decode(env, text);
}

jobjectArray new_platform_strings(JNIEnv *env, const char *const *texts, size_t count) {
    jclass string_class = (*env)->FindClass(env, JAVA_LANG(String));
    jobjectArray array = (*env)->NewObjectArray(env, (jsize)count, string_class, NULL);
    for (size_t index = 0; array && index < count; index++) {
        jstring string = new_platform_string(env, texts[index]);
        if (!string) return NULL;
        (*env)->SetObjectArrayElement(env, array, (jsize)index, string);
    }
    return array;
}

JVM_EXPORT void *JVM_LoadLibrary(const char *path, jboolean throw_on_failure) {
    void *handle = dlopen(path, RTLD_LAZY);
    if (!handle && throw_on_failure) {
        AUTO_FREE char *reason = xstrdup(dlerror());
        ENTER_VM_AS(current_thread);
        throw_new(thread, JAVA_LANG(UnsatisfiedLinkError), "%s: %s", path, reason);
    }
    return handle;
}

JVM_EXPORT void JVM_UnloadLibrary(void *handle) {
    dlclose(handle);
}

JVM_EXPORT void *JVM_FindLibraryEntry(void *handle, const char *symbol) {
    return dlsym(handle, symbol);
}
