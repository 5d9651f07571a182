// lang.c: Object's natives, and those of java.lang that are called too often to go through JNI.
#include <math.h>

#include "base/os.h"
#include "runtime/classes.h"
#include "runtime/exception.h"
#include "runtime/monitor.h"
#include "runtime/native.h"
#include "runtime/string.h"

BUILTIN(object_get_class, JAVA_LANG(Object), "getClass", NULL) {
    return ref_slot(class_mirror(class_of(arguments[0].ref)));
}

BUILTIN(hash_code, JAVA_LANG(System), "identityHashCode", NULL) {
    return int_slot(arguments[0].ref ? object_hash(&thread->mutator, arguments[0].ref) : 0);
}

REGISTER_BUILTIN(JAVA_LANG(Object), "hashCode", NULL, hash_code);

BUILTIN(object_copy, JAVA_LANG(Object), "clone", NULL) {
    return ref_slot(object_clone(thread, argument_handle(arguments, 0)));
}

BUILTIN(object_wait, JAVA_LANG(Object), "wait", NULL) {
    monitor_wait(thread, argument_handle(arguments, 0), arguments[1].j);
    return NO_RESULT;
}

BUILTIN(object_notify, JAVA_LANG(Object), "notify", NULL) {
    monitor_notify(thread, arguments[0].ref, false);
    return NO_RESULT;
}

BUILTIN(object_notify_all, JAVA_LANG(Object), "notifyAll", NULL) {
    monitor_notify(thread, arguments[0].ref, true);
    return NO_RESULT;
}

BUILTIN(system_array_copy, JAVA_LANG(System), "arraycopy", NULL) {
    array_copy(thread, arguments[0].ref, arguments[1].i, arguments[2].ref, arguments[3].i,
               arguments[4].i);
    return NO_RESULT;
}

BUILTIN(system_nano_time, JAVA_LANG(System), "nanoTime", NULL) {
    return long_slot(os_monotonic_ns());
}

BUILTIN(system_current_time, JAVA_LANG(System), "currentTimeMillis", NULL) {
    return long_slot(os_realtime_ns() / NS_PER_MS);
}

BUILTIN(thread_current, JAVA_LANG(Thread), "currentThread", NULL) {
    return ref_slot(thread->java_thread);
}

BUILTIN(intern, JAVA_LANG(String), "intern", NULL) {
    return ref_slot(string_intern(thread, arguments[0].ref));
}

BUILTIN(is_instance, JAVA_LANG(Class), "isInstance", NULL) {
    return int_slot(instance_of(arguments[1].ref, mirror_class(arguments[0].ref)));
}

BUILTIN(is_assignable_from, JAVA_LANG(Class), "isAssignableFrom", NULL) {
    if (!arguments[1].ref) {
        throw_null_pointer(thread);
        return NO_RESULT;
    }
    return int_slot(
        class_is_subtype(mirror_class(arguments[1].ref), mirror_class(arguments[0].ref)));
}

BUILTIN(is_array, JAVA_LANG(Class), "isArray", NULL) {
    return int_slot(class_is_array(mirror_class(arguments[0].ref)));
}

BUILTIN(is_interface, JAVA_LANG(Class), "isInterface", NULL) {
    return int_slot(class_is_interface(mirror_class(arguments[0].ref)));
}

BUILTIN(is_primitive, JAVA_LANG(Class), "isPrimitive", NULL) {
    return int_slot(class_is_primitive(mirror_class(arguments[0].ref)));
}

BUILTIN(get_superclass, JAVA_LANG(Class), "getSuperclass", NULL) {
    const struct class *class = mirror_class(arguments[0].ref);
    return ref_slot(class->super && !class_is_interface(class) ? class_mirror(class->super) : NULL);
}

// A slot holds raw bits already.
BUILTIN(same_bits, JAVA_LANG(Float), "floatToRawIntBits", NULL) {
    return arguments[0];
}

REGISTER_BUILTIN(JAVA_LANG(Float), "intBitsToFloat", NULL, same_bits);
REGISTER_BUILTIN(JAVA_LANG(Double), "doubleToRawLongBits", NULL, same_bits);
REGISTER_BUILTIN(JAVA_LANG(Double), "longBitsToDouble", NULL, same_bits);

// IEEE 754 fixes the result, so the processor's is fdlibm's.
BUILTIN(square_root, JAVA_LANG(StrictMath), "sqrt", NULL) {
    return double_slot(sqrt(arguments[0].d));
}
