// references.c: local, global and weak global references.
//
// Local references are bumped off a handle area of their own, and freed a frame at a time. A
// deleted one holds NULL, which no live one does, and waits on the thread's `deleted_refs` for
// reuse. A frame reuses only what was deleted while it was the top one, so no slot is used beyond
// the life of the frame that it came from.
#include "heap/roots.h"
#include "jdk/jni/functions.h"
#include "runtime/vm.h"

// HotSpot's limit. Nothing is set aside: the area grows as it is used.
enum { MAX_LOCAL_CAPACITY = 1 << 16 };

static struct root_set *globals, *weak_globals;

void jni_references_init(void) {
    globals = root_set_create(vm.heap, ROOTS_STRONG, NULL);
    weak_globals = root_set_create(vm.heap, ROOTS_WEAK, NULL);
}

struct object *object_of_weak_ref(jobject ref) {
    return root_load_weak(ref_root(ref));
}

jobject local_ref(struct thread *thread, struct object *object) {
    if (!object) return NULL;
    struct handle_area *area = &thread->local_refs;
    struct handle *slot;
    if (thread->deleted_refs.count > (thread->jni_frame ? thread->jni_frame->first_deleted : 0)) {
        slot = VECTOR_POP(&thread->deleted_refs);
    } else {
        if (UNLIKELY(area->top == area->end)) handle_area_grow(area);
        slot = area->top++;
    }
    slot->object = object;
    return (jobject)slot;
}

// Slots of outer frames that were deleted in the popped one stay free for its parent.
static void pop_pushed_frame(struct thread *thread) {
    struct jni_frame *frame = thread->jni_frame;
    handle_scope_close(&frame->locals);
    uint32_t kept = frame->first_deleted;
    for (uint32_t at = kept; at < thread->deleted_refs.count; at++) {
        struct handle *slot = thread->deleted_refs.items[at];
        if (handle_area_contains(&thread->local_refs, slot))
            thread->deleted_refs.items[kept++] = slot;
    }
    thread->deleted_refs.count = kept;
    thread->jni_frame = frame->previous;
    free(frame);
}

static bool top_frame_is_pushed(const struct thread *thread) {
    return thread->jni_frame && thread->jni_frame->pushed;
}

void jni_frames_abandon(struct thread *thread) {
    while (top_frame_is_pushed(thread)) pop_pushed_frame(thread);
}

static jint EnsureLocalCapacity(UNUSED JNIEnv *env, jint capacity) {
    return capacity >= 0 && capacity <= MAX_LOCAL_CAPACITY ? JNI_OK : JNI_ERR;
}

static jint PushLocalFrame(JNIEnv *env, jint capacity) {
    if (EnsureLocalCapacity(env, capacity) != JNI_OK) return JNI_ERR;
    ENTER_VM(env);
    struct jni_frame *frame = xmalloc(sizeof *frame);
    jni_frame_open(thread, frame);
    frame->pushed = true;
    return JNI_OK;
}

static jobject PopLocalFrame(JNIEnv *env, jobject result) {
    ENTER_VM(env);
    struct object *object = object_of_ref(result);
    if (top_frame_is_pushed(thread)) pop_pushed_frame(thread);
    return local_ref(thread, object);
}

static jobject NewLocalRef(JNIEnv *env, jobject ref) {
    ENTER_VM(env);
    return local_ref(thread, object_of_ref(ref));
}

static void DeleteLocalRef(JNIEnv *env, jobject ref) {
    if (!ref || ref_tag(ref) != REF_LOCAL) return;
    ENTER_VM(env);
    struct handle *slot = root_handle(ref_root(ref));
    if (!slot->object) return;
    slot->object = NULL;
    VECTOR_PUSH(&thread->deleted_refs, slot);
}

static jobject new_global(JNIEnv *env, jobject ref, struct root_set *set, enum ref_tag tag) {
    ENTER_VM(env);
    struct object *object = object_of_ref(ref);
    return object ? (jobject)((char *)root_set_add(set, object) + tag) : NULL;
}

static void delete_global(JNIEnv *env, jobject ref, enum ref_tag tag) {
    if (ref_tag(ref) != tag) return;
    ENTER_VM(env);
    root_release(ref_root(ref));
}

static jobject NewGlobalRef(JNIEnv *env, jobject ref) {
    return new_global(env, ref, globals, REF_GLOBAL);
}

static void DeleteGlobalRef(JNIEnv *env, jobject ref) {
    delete_global(env, ref, REF_GLOBAL);
}

static jweak NewWeakGlobalRef(JNIEnv *env, jobject ref) {
    return new_global(env, ref, weak_globals, REF_WEAK_GLOBAL);
}

static void DeleteWeakGlobalRef(JNIEnv *env, jweak ref) {
    delete_global(env, ref, REF_WEAK_GLOBAL);
}

// Reads the roots directly, so that asking whether a weak one is cleared does not keep it alive.
static jboolean IsSameObject(JNIEnv *env, jobject first, jobject second) {
    ENTER_VM(env);
    return deref(root_handle(ref_root(first))) == deref(root_handle(ref_root(second)));
}

static jobjectRefType GetObjectRefType(UNUSED JNIEnv *env, jobject ref) {
    switch (ref_tag(ref)) {
    case REF_LOCAL: return ref ? JNILocalRefType : JNIInvalidRefType;
    case REF_GLOBAL: return JNIGlobalRefType;
    case REF_WEAK_GLOBAL: return JNIWeakGlobalRefType;
    default: return JNIInvalidRefType;
    }
}

void jni_install_references(struct JNINativeInterface_ *table) {
    INSTALL(EnsureLocalCapacity);
    INSTALL(PushLocalFrame);
    INSTALL(PopLocalFrame);
    INSTALL(NewLocalRef);
    INSTALL(DeleteLocalRef);
    INSTALL(NewGlobalRef);
    INSTALL(DeleteGlobalRef);
    INSTALL(NewWeakGlobalRef);
    INSTALL(DeleteWeakGlobalRef);
    INSTALL(IsSameObject);
    INSTALL(GetObjectRefType);
}
