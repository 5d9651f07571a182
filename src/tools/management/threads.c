// threads.c: ThreadInfos and deadlocks. Threads are copied with the world stopped, and turned into
// Java objects once it runs again.

#include "base/os.h"
#include "base/table.h"
#include "jdk/stack/trace.h"
#include "jdk/thread_locks.h"
#include "tools/management/jmm.h"

KNOWN_CLASS(thread_class, JAVA_LANG(Thread));
KNOWN_CLASS(info_class, MANAGEMENT(ThreadInfo));
KNOWN_METHOD(info_constructor, MANAGEMENT(ThreadInfo), "<init>",
             "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ"
             "[Ljava/lang/StackTraceElement;[Ljava/lang/Object;[I[Ljava/lang/Object;)V");

enum { STATE_SUSPENDED = 0x100000, STATE_IN_NATIVE = 0x400000, NO_FRAME = -1 };

bool jmm_monitoring_contention;

struct handles {
    VECTOR(struct handle *) all;
};

struct snapshot {
    struct handle *peer; // NULL if the thread is not alive
    int32_t state;
    struct handle *blocker, *blocker_owner;
    int64_t blocked_count, blocked_ms, waited_count, waited_ms;
    struct captured_stack stack;
    struct handles monitors, synchronizers;
    VECTOR(int32_t) monitor_depths;
};

struct request {
    jlongArray ids; // NULL for every thread
    jint max_depth; // negative for no limit
    bool with_monitors, with_synchronizers;
};

static struct object *array_of_handles(struct thread *thread, struct class *component,
                                       const struct handles *handles) {
    struct object *array =
        thread->exception ? NULL : new_array_of(thread, component, handles->all.count);
    for (uint32_t i = 0; array && i < handles->all.count; i++)
        set_ref_element(array, i, deref(handles->all.items[i]));
    return array;
}

static void note_times(struct snapshot *snapshot, const struct thread *target) {
    snapshot->blocked_count = target->blocked_count;
    snapshot->waited_count = target->waited_count;
    snapshot->blocked_ms = snapshot->waited_ms = -1;
    if (!LOAD_RELAXED(&jmm_monitoring_contention)) return;
    int64_t ongoing_ns =
        target->status == THREAD_RUNNABLE ? 0 : os_monotonic_ns() - target->status_since_ns;
    bool blocked = target->status == THREAD_BLOCKED;
    snapshot->blocked_ms = (target->blocked_ns + (blocked ? ongoing_ns : 0)) / NS_PER_MS;
    snapshot->waited_ms = (target->waited_ns + (blocked ? 0 : ongoing_ns)) / NS_PER_MS;
}

static void note_monitors(struct thread *thread, struct snapshot *snapshot,
                          const struct thread *target) {
    struct lock_walk walk = lock_walk_start(target);
    for (uint32_t depth = 0;; depth++) {
        bool in_frame = lock_walk_next_frame(&walk);
        for (struct object *lock; (lock = lock_walk_next_lock(&walk));) {
            bool frame_left_out = in_frame && depth >= snapshot->stack.frames.count;
            // The thread has let go of a monitor that it waits on.
            if (frame_left_out || lock == target->blocked_on) continue;
            VECTOR_PUSH(&snapshot->monitors.all, handle_new(thread, lock));
            VECTOR_PUSH(&snapshot->monitor_depths, in_frame ? (int32_t)depth : NO_FRAME);
        }
        if (!in_frame) return;
    }
}

static bool is_in_native(const struct thread *target) {
    struct stack_walk walk = stack_walk_start(target);
    return target->status == THREAD_RUNNABLE && stack_walk_next(&walk) && walk.bci == NATIVE_BCI;
}

static struct snapshot take_snapshot(struct thread *thread, const struct thread *target,
                                     struct request request,
                                     const struct owned_synchronizers *owned) {
    const struct thread *owner = thread_blocker_owner(target);
    struct snapshot snapshot = {
        .peer = handle_new(thread, target->java_thread),
        .state = (int32_t)target->status | (target->suspended ? STATE_SUSPENDED : 0) |
                 (target != thread && is_in_native(target) ? STATE_IN_NATIVE : 0),
        .blocker = handle_new(thread, thread_blocker(target)),
        .blocker_owner = handle_new(thread, owner ? owner->java_thread : NULL),
    };
    note_times(&snapshot, target);
    if (request.max_depth) snapshot.stack = capture_stack(thread, target);
    snapshot.stack.frames.count = MIN(snapshot.stack.frames.count, (uint32_t)request.max_depth);
    if (request.with_monitors) note_monitors(thread, &snapshot, target);
    for (uint32_t i = 0; i < owned->all.count; i++)
        if (synchronizer_owner(owned->all.items[i]) == target->java_thread)
            VECTOR_PUSH(&snapshot.synchronizers.all, handle_new(thread, owned->all.items[i]));
    return snapshot;
}

struct snapshots {
    VECTOR(struct snapshot) all;
};

static void snapshots_free(struct snapshots *snapshots) {
    for (uint32_t i = 0; i < snapshots->all.count; i++) {
        struct snapshot *snapshot = &snapshots->all.items[i];
        VECTOR_FREE(&snapshot->stack.frames);
        VECTOR_FREE(&snapshot->monitors.all);
        VECTOR_FREE(&snapshot->synchronizers.all);
        VECTOR_FREE(&snapshot->monitor_depths);
    }
    VECTOR_FREE(&snapshots->all);
}

static struct snapshots take_snapshots(struct thread *thread, struct request request) {
    struct snapshots snapshots = {0};
    world_stop(thread);
    struct owned_synchronizers owned = {0};
    if (request.with_synchronizers) owned = synchronizers_find_owned(thread);
    if (request.ids) {
        AUTO_TABLE threads = jmm_threads_by_id();
        struct object *ids = object_of_ref(request.ids);
        for (int32_t i = 0; i < array_length(ids); i++) {
            const struct thread *target = table_get(&threads, ELEMENTS(jlong, ids)[i]);
            VECTOR_PUSH(&snapshots.all, target ? take_snapshot(thread, target, request, &owned)
                                               : (struct snapshot){0});
        }
    } else {
        const struct thread *oldest = first_thread;
        while (oldest->next) oldest = oldest->next;
        for (const struct thread *each = oldest; each; each = each->previous)
            if (each->java_thread)
                VECTOR_PUSH(&snapshots.all, take_snapshot(thread, each, request, &owned));
    }
    world_resume(thread);
    VECTOR_FREE(&owned.all);
    return snapshots;
}

static struct object *new_thread_info(struct thread *thread, const struct snapshot *snapshot) {
    HANDLE_SCOPE(thread);
    struct handle *trace = handle_new(thread, new_stack_trace(thread, &snapshot->stack));
    struct handle *monitors =
        handle_new(thread, array_of_handles(thread, core_classes.object, &snapshot->monitors));
    struct handle *synchronizers =
        handle_new(thread, array_of_handles(thread, core_classes.object, &snapshot->synchronizers));
    if (thread->exception) return NULL;
    struct handle *depths =
        handle_new(thread, new_primitive_array(thread, TYPE_INT, snapshot->monitor_depths.count));
    if (thread->exception) return NULL;
    for (uint32_t i = 0; i < snapshot->monitor_depths.count; i++)
        ELEMENTS(int32_t, deref(depths))[i] = snapshot->monitor_depths.items[i];
    return CONSTRUCT(thread, info_constructor(thread), ref_slot(deref(snapshot->peer)),
                     int_slot(snapshot->state), ref_slot(deref(snapshot->blocker)),
                     ref_slot(deref(snapshot->blocker_owner)), long_slot(snapshot->blocked_count),
                     NO_RESULT, long_slot(snapshot->blocked_ms), NO_RESULT,
                     long_slot(snapshot->waited_count), NO_RESULT, long_slot(snapshot->waited_ms),
                     NO_RESULT, ref_slot(deref(trace)), ref_slot(deref(monitors)),
                     ref_slot(deref(depths)), ref_slot(deref(synchronizers)));
}

// Makes the array if `infos` is NULL.
static jobjectArray describe_threads(JNIEnv *env, struct request request, jobjectArray infos) {
    ENTER_VM(env);
    __attribute__((cleanup(snapshots_free))) struct snapshots snapshots =
        take_snapshots(thread, request);
    if (!infos)
        infos = local_ref(thread, new_array_of(thread, info_class(thread), snapshots.all.count));
    for (uint32_t i = 0; i < snapshots.all.count && !thread->exception; i++) {
        const struct snapshot *snapshot = &snapshots.all.items[i];
        struct object *info = snapshot->peer ? new_thread_info(thread, snapshot) : NULL;
        set_ref_element(object_of_ref(infos), i, info);
    }
    return infos;
}

jint jmm_get_thread_info(JNIEnv *env, jlongArray ids, jint max_depth, jobjectArray infos) {
    describe_threads(env, (struct request){.ids = ids, .max_depth = max_depth}, infos);
    return 0;
}

jobjectArray jmm_dump_threads(JNIEnv *env, jlongArray ids, jboolean with_monitors,
                              jboolean with_synchronizers, jint max_depth) {
    return describe_threads(
        env, (struct request){ids, max_depth, with_monitors, with_synchronizers}, NULL);
}

jobjectArray jmm_find_deadlocks(JNIEnv *env, jboolean monitors_only) {
    ENTER_VM(env);
    struct handles peers = {0};
    world_stop(thread);
    struct deadlocks deadlocks = deadlocks_find(!monitors_only);
    for (uint32_t i = 0; i < deadlocks.threads.count; i++) {
        const struct thread *member = deadlocks.threads.items[i];
        if (member) VECTOR_PUSH(&peers.all, handle_new(thread, member->java_thread));
    }
    world_resume(thread);
    struct object *array =
        deadlocks.count ? array_of_handles(thread, thread_class(thread), &peers) : NULL;
    VECTOR_FREE(&deadlocks.threads);
    VECTOR_FREE(&peers.all);
    return local_ref(thread, array);
}

jobjectArray jmm_find_monitor_deadlocks(JNIEnv *env) {
    return jmm_find_deadlocks(env, true);
}
