// entry.h: how native code enters the VM, through a JNI function or a JVM_* one.
//
//     JVM_EXPORT jobject JVM_GetThing(JNIEnv *env, jclass class) {
//         ENTER_VM(env);
//         return local_ref(thread, thing_of(thread, class_of_ref(class)));
//     }
//
// Native code runs in a safe region, so everything here but ENTER_VM needs ENTER_VM first. A
// jobject is the address of a root, with its kind in the low two bits.
#pragma once

#include "runtime/classes.h"

#define JVM_EXPORT __attribute__((visibility("default")))

struct vm_entry {
    struct thread *thread;
    struct handle_scope handles;
    struct handle *set_aside; // the exception that was pending on entry, or NULL
};

static inline struct vm_entry vm_entry_begin(struct thread *thread) {
    mutator_leave_safe_region(&thread->mutator);
    struct vm_entry entry = {thread, handle_scope_open(thread), NULL};
    if (UNLIKELY(thread->exception)) {
        entry.set_aside = handle_new(thread, thread->exception);
        thread->exception = NULL;
    }
    return entry;
}

static inline void vm_entry_end(const struct vm_entry *entry) {
    struct thread *thread = entry->thread;
    if (UNLIKELY(entry->set_aside) && !thread->exception)
        thread->exception = entry->set_aside->object;
    handle_scope_close(&entry->handles);
    mutator_enter_safe_region(&thread->mutator);
}

// Declares `thread`, which is running, with a handle scope, until the C block ends. An exception
// that was already pending is hidden for that long, and a new one replaces it.
#define ENTER_VM(env) ENTER_VM_AS(thread_of_env(env))
// For a function that is not given a JNIEnv: ENTER_VM_AS(current_thread).
#define ENTER_VM_AS(native_thread)                 \
    struct thread *const thread = (native_thread); \
    __attribute__((cleanup(vm_entry_end), unused)) struct vm_entry vm_entry = vm_entry_begin(thread)

// None of the conversions reaches a safepoint, and all of them map null to NULL.

enum ref_tag { REF_LOCAL, REF_WEAK_GLOBAL, REF_GLOBAL, REF_TAG_MASK };

static inline enum ref_tag ref_tag(jobject ref) {
    return (enum ref_tag)((uintptr_t)ref & REF_TAG_MASK);
}

static inline struct object **ref_root(jobject ref) {
    return (struct object **)((char *)ref - ref_tag(ref));
}

struct object *object_of_weak_ref(jobject ref);

static inline struct object *object_of_ref(jobject ref) {
    if (UNLIKELY(ref_tag(ref) == REF_WEAK_GLOBAL)) return object_of_weak_ref(ref);
    return ref ? *ref_root(ref) : NULL;
}

// A new handle, so never NULL itself.
static inline struct handle *handle_of_ref(struct thread *thread, jobject ref) {
    return handle_new(thread, object_of_ref(ref));
}

static inline struct class *class_of_ref(jclass ref) {
    struct object *mirror = object_of_ref(ref);
    return mirror ? mirror_class(mirror) : NULL;
}

// A new local reference. It outlives handle scopes, and dies when the native method returns.
jobject local_ref(struct thread *thread, struct object *object);

static inline jclass local_class_ref(struct thread *thread, const struct class *class) {
    return class ? local_ref(thread, class_mirror(class)) : NULL;
}

// Metadata never moves, so an ID is simply its address.

static inline jmethodID id_of_method(struct method *method) {
    return (jmethodID)method;
}

static inline struct method *method_of_id(jmethodID id) {
    return (struct method *)id;
}

static inline jfieldID id_of_field(struct field *field) {
    return (jfieldID)field;
}

static inline struct field *field_of_id(jfieldID id) {
    return (struct field *)id;
}

// The life of local references. Open a frame around a call out to a native library, which is given
// `&thread->jni_env` and must run in a safe region.
struct jni_frame {
    struct jni_frame *previous;
    struct handle_scope locals;
    uint32_t first_deleted; // this frame's part of the thread's list of deleted references
    bool pushed;            // by PushLocalFrame
};

static inline void jni_frame_open(struct thread *thread, struct jni_frame *frame) {
    struct handle_area *area = &thread->local_refs;
    *frame = (struct jni_frame){
        thread->jni_frame, {area, area->top, area->chunk}, thread->deleted_refs.count, false};
    thread->jni_frame = frame;
}

// Frees the top frames that native code pushed and did not pop.
void jni_frames_abandon(struct thread *thread);

static inline void jni_frame_close(struct thread *thread, struct jni_frame *frame) {
    if (UNLIKELY(thread->jni_frame != frame)) jni_frames_abandon(thread);
    handle_scope_close(&frame->locals);
    thread->deleted_refs.count = frame->first_deleted;
    thread->jni_frame = frame->previous;
}
