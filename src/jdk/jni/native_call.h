// native_call.h: calling the C function behind a native method.
#pragma once

#include <ffi.h>

#include "runtime/native.h"

// Lives as long as the method's class. Only `function` changes once it is published.
struct jni_binding {
    struct native_binding base;
    void *function; // NULL after UnregisterNatives, until the next call looks for it again
    ffi_cif *cif;   // NULL for a shape that can be called directly
    uint16_t parameter_count; // without the JNIEnv and the receiver or class
    uint8_t parameter_types[];
};

struct jni_binding *jni_binding_new(const struct method *method, void *function);
bool is_jni_binding(const struct native_binding *binding);

// Finds the function by its JNI name, or throws UnsatisfiedLinkError.
void *jni_find_function(struct thread *thread, const struct method *method);
