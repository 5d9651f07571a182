// library.h: the JDK's own native libraries.
#pragma once

#include <jni.h>
#include <stdbool.h>
#include <stddef.h>

// The address of `symbol` in lib<library>.so, or NULL. Loads the library on first use; a JDK
// without it cannot run, and the VM fails to start. Reaches no safepoint.
void *jdk_library_find(const char *library, const char *symbol);

// For boot, once there is a heap: makes JNI usable, and loads libjava.
void native_libraries_init(void);

// The address of `symbol` in libjava, or NULL.
void *libjava_find(const char *symbol);

// Loads one of the JDK's modules, if the program did not start with it.
struct thread;
bool jdk_module_load(struct thread *thread, const char *name);

// From texts in the locale's encoding, such as options. Called as a JNI function is.
jstring new_platform_string(JNIEnv *env, const char *text);
jobjectArray new_platform_strings(JNIEnv *env, const char *const *texts, size_t count);
