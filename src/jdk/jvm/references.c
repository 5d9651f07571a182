// references.c: java.lang.ref: referents, and the list that collections leave for the Reference
// Handler thread. The natives that programs call often are also built in.
#include "base/os.h"
#include "heap/access.h"
#include "heap/heap.h"
#include "jdk/entry.h"
#include "runtime/known.h"
#include "runtime/native.h"
#include "runtime/vm.h"

#define REFERENCE "java/lang/ref/Reference"

KNOWN_FIELD(referent_offset, REFERENCE, "referent");

// A futex that counts the pauses that left references pending.
static uint32_t notifications;

void reference_pending_notify(void) {
    __atomic_fetch_add(&notifications, 1, __ATOMIC_RELEASE);
    os_futex_wake_all(&notifications);
}

JVM_EXPORT jboolean JVM_HasReferencePendingList(JNIEnv *env) {
    ENTER_VM(env);
    return heap_has_pending_references(vm.heap);
}

JVM_EXPORT void JVM_WaitForReferencePendingList(JNIEnv *env) {
    for (;;) {
        uint32_t seen = LOAD_ACQUIRE(&notifications);
        if (JVM_HasReferencePendingList(env)) return;
        os_futex_wait(&notifications, seen, OS_FOREVER);
    }
}

JVM_EXPORT jobject JVM_GetAndClearReferencePendingList(JNIEnv *env) {
    ENTER_VM(env);
    return local_ref(thread, heap_take_pending_references(&thread->mutator));
}

static void *referent_slot(struct object *reference) {
    return object_field(reference, referent_offset());
}

// Unlike Reference.get, this does not keep the referent alive.
static bool refers_to(struct thread *thread, struct object *reference, struct object *object) {
    return ref_load(&thread->mutator, referent_slot(reference)) == object;
}

BUILTIN(reference_refers_to, REFERENCE, "refersTo0", NULL) {
    return int_slot(refers_to(thread, arguments[0].ref, arguments[1].ref));
}

REGISTER_BUILTIN("java/lang/ref/PhantomReference", "refersTo0", NULL, reference_refers_to);

BUILTIN(reference_clear, REFERENCE, "clear0", NULL) {
    ref_clear_referent(&thread->mutator, referent_slot(arguments[0].ref));
    return NO_RESULT;
}

JVM_EXPORT jboolean JVM_ReferenceRefersTo(JNIEnv *env, jobject reference, jobject object) {
    ENTER_VM(env);
    return refers_to(thread, object_of_ref(reference), object_of_ref(object));
}

JVM_EXPORT jboolean JVM_PhantomReferenceRefersTo(JNIEnv *env, jobject reference, jobject object) {
    return JVM_ReferenceRefersTo(env, reference, object);
}

JVM_EXPORT void JVM_ReferenceClear(JNIEnv *env, jobject reference) {
    ENTER_VM(env);
    ref_clear_referent(&thread->mutator, referent_slot(object_of_ref(reference)));
}

// Later updates of 17 make Reference.get native.
JVM_EXPORT jobject JVM_ReferenceGet(JNIEnv *env, jobject reference) {
    ENTER_VM(env);
    return local_ref(thread,
                     ref_load_referent(&thread->mutator, referent_slot(object_of_ref(reference))));
}
