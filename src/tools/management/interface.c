// interface.c: JVM_GetManagement's table, and the counters and switches that it serves by number.

#include <unistd.h>

#include "base/os.h"
#include "base/text.h"
#include "class/loader.h"
#include "jit/statistics.h"
#include "runtime/vm.h"
#include "tools/management/jmm.h"

enum { JMM_VERSION = 0x20030000, UNAVAILABLE = -1 };

enum jmm_counter {
    CLASSES_LOADED = 1,
    CLASSES_UNLOADED,
    THREADS_STARTED,
    THREADS_LIVE,
    THREADS_PEAK,
    THREADS_DAEMON,
    START_TIME_MS,
    COMPILE_TIME_MS,
    GC_TIME_MS,
    GC_COUNT,
    UPTIME_MS,
    CLASS_BYTES_LOADED = 101,
    CLASS_BYTES_UNLOADED,
    FLAGS = 104,
    INTERNAL_THREADS = 109,
    PROCESS_ID = 201,
    PHYSICAL_BYTES,
    GC_ATTRIBUTES = 401,
};

enum jmm_statistic { PEAK_THREADS = 801, CONTENTION_TIMES = 803, PEAK_POOL_USAGE = 805 };

static jint get_version(UNUSED JNIEnv *env) {
    return JMM_VERSION;
}

// One bit for each optional feature, all of which Tenure has.
static jint get_optional_support(UNUSED JNIEnv *env, uint32_t *features) {
    enum { FEATURE_COUNT = 9 };
    *features = (1 << FEATURE_COUNT) - 1;
    return 0;
}

static jlong get_counter(JNIEnv *env, jobject collector, enum jmm_counter counter) {
    switch (counter) {
    case CLASSES_LOADED: return class_counts().loaded;
    case CLASSES_UNLOADED: return class_counts().unloaded;
    case CLASS_BYTES_LOADED: return class_counts().loaded_bytes;
    case CLASS_BYTES_UNLOADED: return class_counts().unloaded_bytes;
    case THREADS_STARTED: return LOAD_RELAXED(&thread_counts.started);
    case THREADS_LIVE: return LOAD_RELAXED(&thread_counts.live);
    case THREADS_PEAK: return LOAD_RELAXED(&thread_counts.peak);
    case THREADS_DAEMON: return LOAD_RELAXED(&thread_counts.daemons);
    case INTERNAL_THREADS: return jmm_get_internal_thread_times(env, NULL, NULL);
    case START_TIME_MS: return vm.start_epoch_ms;
    case UPTIME_MS: return (os_monotonic_ns() - vm.start_ns) / NS_PER_MS;
    case COMPILE_TIME_MS: return jit_statistics().total_ns / NS_PER_MS;
    case GC_TIME_MS: return jmm_collector_statistics(env, collector).total_ns / NS_PER_MS;
    case GC_COUNT: return jmm_collector_statistics(env, collector).count;
    case GC_ATTRIBUTES: return jmm_get_gc_attributes(env, collector, NULL, 0);
    case FLAGS: return FLAG_COUNT;
    case PROCESS_ID: return getpid();
    case PHYSICAL_BYTES: return os_memory_bytes();
    default: return UNAVAILABLE;
    }
}

static jint get_counters(JNIEnv *env, jobject collector, const enum jmm_counter *counters,
                         jint count, jlong *values) {
    jint available = 0;
    for (jint i = 0; i < count; i++) {
        values[i] = get_counter(env, collector, counters[i]);
        available += values[i] != UNAVAILABLE;
    }
    return available;
}

// These two are measured anyway. The library asks the VM only to remember whether to show them.
static bool showing_cpu_time = true, showing_allocation = true;

static bool *switch_variable(enum jmm_switch which) {
    if (which == JMM_CONTENTION_MONITORING) return &jmm_monitoring_contention;
    return which == JMM_THREAD_CPU_TIME ? &showing_cpu_time : &showing_allocation;
}

static jboolean get_switch(UNUSED JNIEnv *env, enum jmm_switch which) {
    if (which == JMM_VERBOSE_GC) return LOG_ENABLED(&vm.log, INFO, GC);
    if (which == JMM_VERBOSE_CLASS) return LOG_ENABLED(&vm.log, INFO, CLASS_LOAD);
    return LOAD_RELAXED(switch_variable(which));
}

static void set_verbose(const char *selections) {
    AUTO_TEXT error = {0};
    CHECK(log_configure(&vm.log, selections, &error), "%s", text_string(&error));
}

static jboolean set_switch(JNIEnv *env, enum jmm_switch which, jboolean on) {
    jboolean was_on = get_switch(env, which);
    if (which == JMM_VERBOSE_GC)
        set_verbose(on ? "gc" : "gc=warning");
    else if (which == JMM_VERBOSE_CLASS)
        set_verbose(on ? "class+load,class+unload" : "class+load=warning,class+unload=warning");
    else
        STORE_RELAXED(switch_variable(which), on);
    return was_on;
}

static void reset_peak_threads(JNIEnv *env) {
    ENTER_VM(env);
    LOCK_SCOPE(&thread_list_lock);
    thread_counts.peak = thread_counts.live;
}

static jboolean reset_statistic(JNIEnv *env, jvalue subject, enum jmm_statistic statistic) {
    switch (statistic) {
    case PEAK_THREADS: reset_peak_threads(env); return true;
    case CONTENTION_TIMES: jmm_reset_contention_times(env, subject.j); return true;
    case PEAK_POOL_USAGE: jmm_reset_pool_peak(env, subject.l); return true;
    default: return false;
    }
}

// The set of commands is fixed at link time, so there is never a change to announce.
static void announce_command_changes(UNUSED JNIEnv *env, UNUSED jboolean enabled) {}

static const void *const interface[] = {
    NULL,
    NULL,
    get_version,
    get_optional_support,
    jmm_get_thread_info,
    jmm_get_pools,
    jmm_get_managers,
    jmm_get_pool_usage,
    jmm_get_pool_peak_usage,
    jmm_get_thread_allocation,
    jmm_get_thread_allocations,
    jmm_get_memory_usage,
    get_counter,
    get_switch,
    set_switch,
    get_counters,
    jmm_find_monitor_deadlocks,
    jmm_get_thread_cpu_time,
    jmm_get_flag_names,
    jmm_get_flags,
    jmm_get_internal_thread_times,
    reset_statistic,
    jmm_set_pool_sensor,
    jmm_set_pool_threshold,
    jmm_get_pool_collection_usage,
    jmm_get_gc_attributes,
    jmm_get_last_gc,
    jmm_get_thread_cpu_time_of_kind,
    jmm_get_thread_cpu_times_of_kind,
    jmm_dump_heap,
    jmm_find_deadlocks,
    jmm_set_flag,
    jmm_get_total_allocation,
    jmm_dump_threads,
    jmm_set_gc_notification,
    jmm_get_command_names,
    jmm_get_commands,
    jmm_get_command_options,
    jmm_execute_command,
    announce_command_changes,
};

JVM_EXPORT const void *JVM_GetManagement(jint version) {
    return version == JMM_VERSION ? interface : NULL;
}
