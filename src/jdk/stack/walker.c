// walker.c: java.lang.StackWalker.
//
// JVM_CallStackWalk reads a first batch of frames and calls back into Java code, which may ask for
// more through an anchor: the address of the walk, which lives until that call returns.
#include "jdk/entry.h"
#include "jdk/invoke/member_name.h"
#include "jdk/stack/trace.h"
#include "runtime/backtrace.h"
#include "runtime/call.h"
#include "runtime/exception.h"
#include "runtime/frame.h"
#include "runtime/known.h"
#include "runtime/method_handle.h"

#define ABSTRACT_WALKER "java/lang/StackStreamFactory$AbstractStackWalker"
KNOWN_METHOD(consume_frames, ABSTRACT_WALKER, "doStackWalk", "(JIIII)Ljava/lang/Object;");
KNOWN_FIELD(info_member_name, "java/lang/StackFrameInfo", "memberName");
KNOWN_FIELD(info_bci, "java/lang/StackFrameInfo", "bci");

enum walk_mode {
    WALK_CLASSES_ONLY = 0x2,
    WALK_FOR_CALLER_CLASS = 0x4,
    WALK_SHOW_HIDDEN = 0x20,
    WALK_LIVE_FRAMES = 0x100,
};

struct anchor {
    struct stack_walk walk; // at the next frame to report, if there is `more`
    bool more;
};

static void advance(struct anchor *anchor) {
    anchor->more = stack_walk_next(&anchor->walk);
}

static bool is_walker_itself(const struct class *class) {
    return class->name == SYMBOL("java/lang/StackWalker") ||
           class->name == SYMBOL(ABSTRACT_WALKER) ||
           (class->super && class->super->name == SYMBOL(ABSTRACT_WALKER));
}

static void report_frame(const struct stack_walk *walk, int64_t mode, struct object *frames,
                         int32_t index) {
    if (mode & WALK_CLASSES_ONLY) {
        set_ref_element(frames, index, class_mirror(walk->method->holder));
        return;
    }
    struct object *info = ref_element(frames, index);
    member_name_set_method(ref_field(info, info_member_name()), walk->method);
    FIELD(int32_t, info, info_bci()) = walk->bci;
}

// Returns the index after the last frame stored. Reaches a safepoint only to throw.
static int32_t fill_batch(struct thread *thread, struct anchor *anchor, int64_t mode,
                          struct object *frames, int32_t start, int32_t count) {
    if (array_length(frames) - start < count) {
        throw_new(thread, JAVA_LANG(IllegalArgumentException), "not enough space in buffers");
        return start;
    }
    int32_t end = start;
    for (; anchor->more && end - start < count; advance(anchor)) {
        const struct method *method = anchor->walk.method;
        if (!(mode & WALK_SHOW_HIDDEN) && method_is_hidden(method)) continue;
        if ((mode & WALK_FOR_CALLER_CLASS) && end == start &&
            (method->traits & METHOD_CALLER_SENSITIVE)) {
            AUTO_FREE char *name = method_external_name(method);
            throw_new(thread, JAVA_LANG(UnsupportedOperationException),
                      "StackWalker::getCallerClass called from @CallerSensitive '%s' method", name);
            break;
        }
        report_frame(&anchor->walk, mode, frames, end++);
    }
    return end;
}

JVM_EXPORT jobject JVM_CallStackWalk(JNIEnv *env, jobject walker, jlong mode, jint skip, jint count,
                                     jint start, jobjectArray frames) {
    ENTER_VM(env);
    if (mode & WALK_LIVE_FRAMES) {
        throw_new(thread, JAVA_LANG(UnsupportedOperationException),
                  "Tenure does not show the locals and operands of frames");
        return NULL;
    }
    struct anchor anchor = {.walk = stack_walk_start(thread)};
    do advance(&anchor);
    while (anchor.more && is_walker_itself(anchor.walk.method->holder));
    for (int32_t i = 0; i < skip && anchor.more; i++) advance(&anchor);

    int32_t end = fill_batch(thread, &anchor, mode, object_of_ref(frames), start, count);
    if (thread->exception) return NULL;
    union slot result = CALL(thread, consume_frames(thread), ref_slot(object_of_ref(walker)),
                             long_slot((intptr_t)&anchor), NO_RESULT, int_slot(skip),
                             int_slot(count), int_slot(start), int_slot(end));
    return thread->exception ? NULL : local_ref(thread, result.ref);
}

JVM_EXPORT jint JVM_MoreStackWalk(JNIEnv *env, UNUSED jobject walker, jlong mode, jlong address,
                                  jint count, jint start, jobjectArray frames) {
    ENTER_VM(env);
    // A stream that has escaped to another thread, or outlived its walk, has no anchor here.
    char *anchor = (char *)(intptr_t)address;
    if (anchor < (char *)__builtin_frame_address(0) || anchor >= thread->stack_high) {
        throw_new(thread, JAVA_LANG(InternalError), "doStackWalk: corrupted buffers");
        return start;
    }
    return fill_batch(thread, (struct anchor *)anchor, mode, object_of_ref(frames), start, count);
}

JVM_EXPORT void JVM_InitStackTraceElement(JNIEnv *env, jobject element, jobject frame_info) {
    ENTER_VM(env);
    struct object *info = object_of_ref(frame_info);
    fill_trace_element(thread, handle_of_ref(thread, element),
                       member_name_method(ref_field(info, info_member_name())),
                       FIELD(int32_t, info, info_bci()));
}
