// objects.c: allocating, testing and locking objects, and direct buffers.
#include "jdk/instance.h"
#include "jdk/jni/functions.h"
#include "runtime/exception.h"
#include "runtime/known.h"
#include "runtime/monitor.h"

KNOWN_CLASS(direct_buffer_interface, "sun/nio/ch/DirectBuffer");
KNOWN_CLASS(buffer_class, "java/nio/Buffer");

static jobject AllocObject(JNIEnv *env, jclass class) {
    ENTER_VM(env);
    return local_ref(thread, instance_without_constructor(thread, class_of_ref(class)));
}

static jclass GetObjectClass(JNIEnv *env, jobject object) {
    ENTER_VM(env);
    return local_class_ref(thread, class_of(object_of_ref(object)));
}

static jboolean IsInstanceOf(JNIEnv *env, jobject ref, jclass class) {
    ENTER_VM(env);
    struct object *object = object_of_ref(ref);
    return !object || instance_of(object, class_of_ref(class));
}

static jint MonitorEnter(JNIEnv *env, jobject ref) {
    ENTER_VM(env);
    struct object *object = object_of_ref(ref);
    if (object)
        monitor_enter(thread, object);
    else
        throw_null_pointer(thread);
    return thread->exception ? JNI_ERR : JNI_OK;
}

static jint MonitorExit(JNIEnv *env, jobject ref) {
    ENTER_VM(env);
    struct object *object = object_of_ref(ref);
    if (!object)
        throw_null_pointer(thread);
    else if (!monitor_exit(thread, object))
        throw_not_owner(thread);
    return thread->exception ? JNI_ERR : JNI_OK;
}

static jobject NewDirectByteBuffer(JNIEnv *env, void *address, jlong capacity) {
    ENTER_VM(env);
    return local_ref(thread, new_direct_buffer(thread, address, (int32_t)capacity));
}

// NULL if `ref` is anything else.
static struct object *direct_buffer(struct thread *thread, jobject ref) {
    struct class *direct = direct_buffer_interface(thread);
    struct class *buffer = direct ? buffer_class(thread) : NULL;
    struct object *object = object_of_ref(ref);
    return buffer && instance_of(object, direct) && instance_of(object, buffer) ? object : NULL;
}

static void *GetDirectBufferAddress(JNIEnv *env, jobject ref) {
    ENTER_VM(env);
    struct object *buffer = direct_buffer(thread, ref);
    return buffer ? direct_buffer_address(buffer) : NULL;
}

static jlong GetDirectBufferCapacity(JNIEnv *env, jobject ref) {
    ENTER_VM(env);
    struct object *buffer = direct_buffer(thread, ref);
    return buffer ? direct_buffer_capacity(buffer) : -1;
}

void jni_install_objects(struct JNINativeInterface_ *table) {
    INSTALL(AllocObject);
    INSTALL(GetObjectClass);
    INSTALL(IsInstanceOf);
    INSTALL(MonitorEnter);
    INSTALL(MonitorExit);
    INSTALL(NewDirectByteBuffer);
    INSTALL(GetDirectBufferAddress);
    INSTALL(GetDirectBufferCapacity);
}
