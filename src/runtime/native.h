// native.h: native methods. The JDK layer defines the functions declared here.
#pragma once

#include "runtime/object.h"

// What every JNIEnv points at.
extern struct JNINativeInterface_ jni_functions;

// For heap_client.references_pending: wakes the Reference Handler thread.
void reference_pending_notify(void);

// The JDK layer embeds this at the start of its own record.
struct native_binding {
    native_handler handler;
};

// Sets `method->binding`, or throws UnsatisfiedLinkError. The method's frame is the top one.
bool native_link(struct thread *thread, struct method *method);

// A native method that the VM itself implements. It runs like any VM code, with no transition and
// no handle scope of its own.
struct builtin {
    const char *class_name, *name, *descriptor; // a NULL descriptor matches any
    native_handler handler;
};

// The linker gathers these in one section, which native_link searches first.
#define REGISTER_BUILTIN(class_name, name, descriptor, handler)                               \
    __attribute__((used, section("tenure_builtins"), aligned(8))) static const struct builtin \
    PASTE(builtin_, __COUNTER__) = {class_name, name, descriptor, handler}

// BUILTIN(function, "java/lang/Object", "hashCode", "()I") { ... thread, arguments ... }
#define BUILTIN(function, class_name, name, descriptor)                       \
    static union slot function(struct thread *thread, union slot *arguments); \
    REGISTER_BUILTIN(class_name, name, descriptor, function);                 \
    static union slot function(UNUSED struct thread *thread, UNUSED union slot *arguments)

// For a `registerNatives`: built-ins need no registering.
union slot builtin_nothing(struct thread *thread, union slot *arguments);

// Argument slots are roots, so each is a handle.
static inline struct handle *argument_handle(union slot *arguments, unsigned slot) {
    return root_handle(&arguments[slot].ref);
}
