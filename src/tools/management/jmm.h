// jmm.h: the private interface through which libmanagement asks the VM for its figures.
//
// The JDK does not ship its header. The constants and structs here are those of version 3, which
// JDK 14 to 20 use; interface.c puts the functions in the order that it expects.
#pragma once

#include "heap/heap.h"
#include "jdk/entry.h"
#include "runtime/call.h"
#include "runtime/exception.h"
#include "runtime/known.h"

#define MANAGEMENT(name) "java/lang/management/" #name

// threads.c

enum jmm_switch {
    JMM_VERBOSE_GC = 21,
    JMM_VERBOSE_CLASS,
    JMM_CONTENTION_MONITORING,
    JMM_THREAD_CPU_TIME,
    JMM_THREAD_ALLOCATED_MEMORY,
};

extern bool jmm_monitoring_contention;

jint jmm_get_thread_info(JNIEnv *env, jlongArray ids, jint max_depth, jobjectArray infos);
jobjectArray jmm_dump_threads(JNIEnv *env, jlongArray ids, jboolean with_monitors,
                              jboolean with_synchronizers, jint max_depth);
jobjectArray jmm_find_monitor_deadlocks(JNIEnv *env);
jobjectArray jmm_find_deadlocks(JNIEnv *env, jboolean monitors_only);

// thread_usage.c

// The caller holds the thread list's lock, or has stopped the world, and frees the table.
struct table jmm_threads_by_id(void);

jlong jmm_get_thread_cpu_time(JNIEnv *env, jlong id);
jlong jmm_get_thread_cpu_time_of_kind(JNIEnv *env, jlong id, jboolean with_system);
void jmm_get_thread_cpu_times_of_kind(JNIEnv *env, jlongArray ids, jlongArray times,
                                      jboolean with_system);
jlong jmm_get_thread_allocation(JNIEnv *env, jlong id);
void jmm_get_thread_allocations(JNIEnv *env, jlongArray ids, jlongArray sizes);
jlong jmm_get_total_allocation(JNIEnv *env);
// With no arrays, only counts the threads.
jint jmm_get_internal_thread_times(JNIEnv *env, jobjectArray names, jlongArray times);
void jmm_reset_contention_times(JNIEnv *env, jlong id);

// memory_beans.c

enum jmm_threshold {
    JMM_USAGE_HIGH = 901,
    JMM_USAGE_LOW,
    JMM_COLLECTION_USAGE_HIGH,
    JMM_COLLECTION_USAGE_LOW,
};

struct jmm_gc_attribute {
    const char *name;
    char type;
    const char *description;
};

struct jmm_gc_stat {
    jlong number, start_ms, end_ms;
    jobjectArray before, after;
    jint attribute_capacity;
    jvalue *attributes;
    jint attribute_count;
};

jobjectArray jmm_get_pools(JNIEnv *env, jobject manager);
jobjectArray jmm_get_managers(JNIEnv *env, jobject pool);
jobject jmm_get_memory_usage(JNIEnv *env, jboolean heap);
jobject jmm_get_pool_usage(JNIEnv *env, jobject bean);
jobject jmm_get_pool_peak_usage(JNIEnv *env, jobject bean);
jobject jmm_get_pool_collection_usage(JNIEnv *env, jobject bean);
void jmm_reset_pool_peak(JNIEnv *env, jobject bean);
void jmm_set_pool_sensor(JNIEnv *env, jobject pool, enum jmm_threshold kind, jobject sensor);
jlong jmm_set_pool_threshold(JNIEnv *env, jobject pool, enum jmm_threshold kind, jlong bytes);
struct collection_statistics jmm_collector_statistics(JNIEnv *env, jobject collector);
jint jmm_get_gc_attributes(JNIEnv *env, jobject collector, struct jmm_gc_attribute *attributes,
                           jint count);
void jmm_get_last_gc(JNIEnv *env, jobject collector, struct jmm_gc_stat *stat);
void jmm_set_gc_notification(JNIEnv *env, jobject collector, jboolean enabled);

// diagnostics.c

struct jmm_flag {
    jstring name;
    jvalue value;
    enum { JMM_BOOLEAN = 1, JMM_STRING, JMM_LONG, JMM_DOUBLE } type;
    int origin;
    unsigned writeable : 1, external : 1;
    void *reserved[2];
};

struct jmm_command {
    const char *name, *description, *impact;
    const char *permission_class, *permission_name, *permission_action;
    int option_count;
    jboolean enabled;
};

struct jmm_command_option {
    const char *name, *description, *type, *default_value;
    jboolean mandatory, named, repeatable;
    int position;
};

jobjectArray jmm_get_flag_names(JNIEnv *env);
jint jmm_get_flags(JNIEnv *env, jobjectArray names, struct jmm_flag *flags, jint count);
void jmm_set_flag(JNIEnv *env, jstring flag_name, jvalue value);
jint jmm_dump_heap(JNIEnv *env, jstring file_name, jboolean live);
jobjectArray jmm_get_command_names(JNIEnv *env);
void jmm_get_commands(JNIEnv *env, jobjectArray names, struct jmm_command *commands);
void jmm_get_command_options(JNIEnv *env, jstring name, struct jmm_command_option *options,
                             jint count);
jstring jmm_execute_command(JNIEnv *env, jstring line);
