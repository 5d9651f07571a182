// thread_usage.c: what each thread has used. The library names a thread by its Java id, or by 0
// for the caller, and is told -1 for one that is not alive.

#include "base/os.h"
#include "base/table.h"
#include "heap/heap.h"
#include "runtime/string.h"
#include "tools/management/jmm.h"

KNOWN_FIELD(thread_id, JAVA_LANG(Thread), "tid");

struct table jmm_threads_by_id(void) {
    struct table threads = {0};
    FOR_EACH_THREAD(each) {
        if (each->java_thread)
            table_put(&threads, FIELD(int64_t, each->java_thread, thread_id()), each);
    }
    return threads;
}

// A thread that the OS has yet to run has no clock.
static jlong total_cpu_ns(struct thread *target) {
    return target->os_id ? os_thread_cpu_ns(target->os_id, false) : 0;
}

static jlong user_cpu_ns(struct thread *target) {
    return target->os_id ? os_thread_cpu_ns(target->os_id, true) : 0;
}

static jlong allocated_bytes(struct thread *target) {
    return mutator_allocated_bytes(&target->mutator);
}

static jlong forget_contention(struct thread *target) {
    target->blocked_ns = target->waited_ns = 0;
    target->status_since_ns = os_monotonic_ns();
    return 0;
}

static void ask_each(const jlong *ids, jlong *answers, int32_t count,
                     jlong (*ask)(struct thread *)) {
    LOCK_SCOPE(&thread_list_lock);
    AUTO_TABLE threads = jmm_threads_by_id();
    for (int32_t i = 0; i < count; i++) {
        struct thread *target = table_get(&threads, ids[i]);
        answers[i] = target ? ask(target) : -1;
    }
}

static jlong ask_one(JNIEnv *env, jlong id, jlong (*ask)(struct thread *)) {
    ENTER_VM(env);
    if (!id) return ask(thread);
    jlong answer;
    ask_each(&id, &answer, 1, ask);
    return answer;
}

static void ask_array(JNIEnv *env, jlongArray ids, jlongArray answers,
                      jlong (*ask)(struct thread *)) {
    ENTER_VM(env);
    ask_each(array_elements(object_of_ref(ids)), array_elements(object_of_ref(answers)),
             array_length(object_of_ref(ids)), ask);
}

jlong jmm_get_thread_cpu_time(JNIEnv *env, jlong id) {
    return ask_one(env, id, total_cpu_ns);
}

jlong jmm_get_thread_cpu_time_of_kind(JNIEnv *env, jlong id, jboolean with_system) {
    return ask_one(env, id, with_system ? total_cpu_ns : user_cpu_ns);
}

void jmm_get_thread_cpu_times_of_kind(JNIEnv *env, jlongArray ids, jlongArray times,
                                      jboolean with_system) {
    ask_array(env, ids, times, with_system ? total_cpu_ns : user_cpu_ns);
}

jlong jmm_get_thread_allocation(JNIEnv *env, jlong id) {
    return ask_one(env, id, allocated_bytes);
}

void jmm_get_thread_allocations(JNIEnv *env, jlongArray ids, jlongArray sizes) {
    ask_array(env, ids, sizes, allocated_bytes);
}

jlong jmm_get_total_allocation(JNIEnv *env) {
    ENTER_VM(env);
    return heap_allocated_bytes(&thread->mutator);
}

// Here, 0 means every thread.
void jmm_reset_contention_times(JNIEnv *env, jlong id) {
    if (id) {
        ask_one(env, id, forget_contention);
        return;
    }
    ENTER_VM(env);
    LOCK_SCOPE(&thread_list_lock);
    FOR_EACH_THREAD(each) forget_contention(each);
}

jint jmm_get_internal_thread_times(JNIEnv *env, jobjectArray names, jlongArray times) {
    ENTER_VM(env);
    int32_t capacity = names ? array_length(object_of_ref(names)) : 0, count = 0;
    AUTO_FREE const char **found = xcalloc(capacity, sizeof *found);
    pthread_mutex_lock(&thread_list_lock);
    FOR_EACH_THREAD(each) {
        if (each->java_thread || !each->name) continue;
        if (count < capacity) {
            found[count] = each->name;
            ELEMENTS(jlong, object_of_ref(times))[count] = total_cpu_ns(each);
        }
        count++;
    }
    pthread_mutex_unlock(&thread_list_lock);
    for (int32_t i = 0; i < MIN(count, capacity) && !thread->exception; i++) {
        struct object *name = string_from(thread, found[i]);
        set_ref_element(object_of_ref(names), i, name);
    }
    return count;
}
