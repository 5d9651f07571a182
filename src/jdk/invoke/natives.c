// natives.c: call sites, and the other natives of java.lang.invoke that concern no MemberName.
#include "jdk/invoke/natives.h"

#include "runtime/compiled.h"
#include "runtime/exception.h"
#include "runtime/known.h"

KNOWN_FIELD(call_site_target, "java/lang/invoke/CallSite", "target");

HANDLE_NATIVE(set_call_site_target, "setCallSiteTargetNormal") {
    set_ref_field(arguments[0].ref, call_site_target(), arguments[1].ref);
    // A compiler that is installing code either sees the new target, or is seen below.
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    jit_call_site_changed(thread, argument_handle(arguments, 0));
    return NO_RESULT;
}
REGISTER_BUILTIN(HANDLE_NATIVES, "setCallSiteTargetVolatile", NULL, set_call_site_target);

// Builtins need no registering, and a call site's context holds nothing of the VM's. getNamedCon
// lists constants for the library to compare with its own, and may list none.
REGISTER_BUILTIN(HANDLE_NATIVES, "registerNatives", NULL, builtin_nothing);
REGISTER_BUILTIN(HANDLE_NATIVES, "clearCallSiteContext", NULL, builtin_nothing);
REGISTER_BUILTIN(HANDLE_NATIVES, "getNamedCon", NULL, builtin_nothing);

// Every call instruction links elsewhere, so only reflection and JNI reach the declarations.
static union slot refuse_reflective_call(struct thread *thread, const char *name) {
    throw_new(thread, JAVA_LANG(UnsupportedOperationException),
              "MethodHandle.%s cannot be invoked reflectively", name);
    return NO_RESULT;
}

BUILTIN(reflective_invoke, "java/lang/invoke/MethodHandle", "invoke", NULL) {
    return refuse_reflective_call(thread, "invoke");
}

BUILTIN(reflective_invoke_exact, "java/lang/invoke/MethodHandle", "invokeExact", NULL) {
    return refuse_reflective_call(thread, "invokeExact");
}
