// memory_beans.c: the memory pools and their managers as Java beans, and the thread that delivers
// their notifications. pools.c has the numbers.

#include "base/os.h"
#include "runtime/string.h"
#include "runtime/vm.h"
#include "tools/management/jmm.h"
#include "tools/management/pools.h"

#define FACTORY "sun/management/ManagementFactoryHelper"
#define COLLECTOR "com/sun/management/internal/GarbageCollectorExtImpl"
#define BUILDER "com/sun/management/internal/GcInfoBuilder"
#define CREATE_COLLECTOR \
    "(Ljava/lang/String;Ljava/lang/String;)L" MANAGEMENT(GarbageCollectorMXBean) ";"
#define USAGE "L" MANAGEMENT(MemoryUsage) ";"

KNOWN_CLASS(usage_class, MANAGEMENT(MemoryUsage));
KNOWN_CLASS(pool_class, MANAGEMENT(MemoryPoolMXBean));
KNOWN_CLASS(manager_class, MANAGEMENT(MemoryManagerMXBean));
KNOWN_METHOD(usage_constructor, MANAGEMENT(MemoryUsage), "<init>", "(JJJJ)V");
KNOWN_METHOD(create_pool, FACTORY, "createMemoryPool",
             "(Ljava/lang/String;ZJJ)L" MANAGEMENT(MemoryPoolMXBean) ";");
KNOWN_METHOD(create_manager, FACTORY, "createMemoryManager",
             "(Ljava/lang/String;)L" MANAGEMENT(MemoryManagerMXBean) ";");
KNOWN_METHOD(create_plain_collector, FACTORY, "createGarbageCollector", CREATE_COLLECTOR);
KNOWN_METHOD(create_collector, COLLECTOR, "createGarbageCollector", CREATE_COLLECTOR);
KNOWN_METHOD(collector_builder, COLLECTOR, "getGcInfoBuilder", "()L" BUILDER ";");
KNOWN_METHOD(
    collector_notify, COLLECTOR, "createGCNotification",
    "(JLjava/lang/String;Ljava/lang/String;Ljava/lang/String;Lcom/sun/management/GcInfo;)V");
KNOWN_METHOD(gc_info_constructor, "com/sun/management/GcInfo", "<init>",
             "(L" BUILDER ";JJJ[" USAGE "[" USAGE "[Ljava/lang/Object;)V");
KNOWN_METHOD(sensor_trigger, "sun/management/Sensor", "trigger", "(I" USAGE ")V");
KNOWN_METHOD(sensor_clear, "sun/management/Sensor", "clear", "()V");

// The collectors come first, by their enum collection_kind.
enum { MANAGER_CODE = COLLECTION_KINDS, MANAGER_METASPACE, MANAGER_COUNT };
enum { UNSUPPORTED = -1 };

// Each is a global handle, made on first use and then never changed.
static struct handle *pool_beans[POOL_COUNT], *manager_beans[MANAGER_COUNT];
static struct handle *sensors[POOL_COUNT][SENSOR_KINDS];

// Returns `object`, or the one that another thread published first.
static struct object *publish(struct handle **place, struct object *object) {
    if (!object) return NULL;
    struct handle *handle = global_handle_new(object), *earlier = NULL;
    if (COMPARE_AND_SWAP(place, &earlier, handle)) return object;
    global_handle_free(handle);
    return earlier->object;
}

// The library passes back only the beans that it was given.
static unsigned index_of_bean(struct handle *const *beans, jobject bean) {
    unsigned index = 0;
    while (deref(LOAD_ACQUIRE(&beans[index])) != object_of_ref(bean)) index++;
    return index;
}

// NULL if the heap has no such collector.
static const char *manager_name(unsigned manager) {
    if (manager < COLLECTION_KINDS) return pools_collector(manager).name;
    return manager == MANAGER_CODE ? "CodeCacheManager" : "Metaspace Manager";
}

static bool manages(unsigned manager, enum pool pool) {
    if (manager < COLLECTION_KINDS) return pool_is_collected_by(pool, manager);
    return pool == (manager == MANAGER_CODE ? POOL_CODE : POOL_METASPACE);
}

static struct object *pool_bean(struct thread *thread, unsigned pool) {
    struct handle *known = LOAD_ACQUIRE(&pool_beans[pool]);
    if (known) return known->object;
    struct handle *name = handle_new(thread, string_from(thread, pools_at_start().of[pool].name));
    if (!name->object) return NULL;
    // Young spaces fill by design, so a threshold on their usage would mean nothing.
    jlong usage_threshold = pool == POOL_EDEN || pool == POOL_SURVIVOR ? UNSUPPORTED : 0;
    jlong collection_threshold = pool_is_heap(pool) ? 0 : UNSUPPORTED;
    return publish(&pool_beans[pool], CALL(thread, create_pool(thread), ref_slot(name->object),
                                           int_slot(pool_is_heap(pool)), long_slot(usage_threshold),
                                           NO_RESULT, long_slot(collection_threshold), NO_RESULT)
                                          .ref);
}

static struct method *manager_factory(struct thread *thread, unsigned manager) {
    if (manager >= COLLECTION_KINDS) return create_manager(thread);
    bool has_jdk_management = class_load_boot(thread, SYMBOL(COLLECTOR));
    if (thread->exception) return NULL;
    return has_jdk_management ? create_collector(thread) : create_plain_collector(thread);
}

static struct object *manager_bean(struct thread *thread, unsigned manager) {
    struct handle *known = LOAD_ACQUIRE(&manager_beans[manager]);
    if (known) return known->object;
    struct handle *name = handle_new(thread, string_from(thread, manager_name(manager)));
    if (!name->object) return NULL;
    // Only a collector's factory has the second parameter, and it ignores it.
    return publish(
        &manager_beans[manager],
        CALL(thread, manager_factory(thread, manager), ref_slot(name->object), NO_RESULT).ref);
}

// `chosen` has a bit for each index to include.
static jobjectArray new_bean_array(struct thread *thread, struct class *class, unsigned chosen,
                                   struct object *(*bean_at)(struct thread *, unsigned index)) {
    jobjectArray array = local_ref(thread, new_array_of(thread, class, __builtin_popcount(chosen)));
    for (int32_t i = 0; chosen && !thread->exception; i++, chosen &= chosen - 1) {
        struct object *bean = bean_at(thread, __builtin_ctz(chosen));
        set_ref_element(object_of_ref(array), i, bean);
    }
    return array;
}

jobjectArray jmm_get_pools(JNIEnv *env, jobject manager) {
    ENTER_VM(env);
    unsigned chosen = 0;
    for (enum pool pool = 0; pool < POOL_COUNT; pool++)
        chosen |= (!manager || manages(index_of_bean(manager_beans, manager), pool)) << pool;
    return new_bean_array(thread, pool_class(thread), chosen, pool_bean);
}

jobjectArray jmm_get_managers(JNIEnv *env, jobject pool) {
    ENTER_VM(env);
    unsigned chosen = 0;
    for (unsigned manager = 0; manager < MANAGER_COUNT; manager++)
        if (manager_name(manager) && (!pool || manages(manager, index_of_bean(pool_beans, pool))))
            chosen |= 1U << manager;
    return new_bean_array(thread, manager_class(thread), chosen, manager_bean);
}

// Usage

// SIZE_MAX becomes -1, which is MemoryUsage's word for no limit.
static struct object *new_usage(struct thread *thread, size_t initial_bytes,
                                struct space_usage usage) {
    return CONSTRUCT(thread, usage_constructor(thread), long_slot(initial_bytes), NO_RESULT,
                     long_slot(usage.used_bytes), NO_RESULT, long_slot(usage.committed_bytes),
                     NO_RESULT, long_slot(usage.max_bytes > INT64_MAX ? SIZE_MAX : usage.max_bytes),
                     NO_RESULT);
}

static struct object *new_pool_usage(struct thread *thread, enum pool pool,
                                     struct space_usage usage) {
    return new_usage(thread, pools_at_start().of[pool].committed_bytes, usage);
}

static struct space_usage sum(struct pool_usages usages, bool heap) {
    struct space_usage total = {0};
    for (enum pool pool = 0; pool < POOL_COUNT; pool++) {
        if (pool_is_heap(pool) != heap) continue;
        total.used_bytes += usages.of[pool].used_bytes;
        total.committed_bytes += usages.of[pool].committed_bytes;
        if (__builtin_add_overflow(total.max_bytes, usages.of[pool].max_bytes, &total.max_bytes))
            total.max_bytes = SIZE_MAX;
    }
    return total;
}

jobject jmm_get_memory_usage(JNIEnv *env, jboolean heap) {
    ENTER_VM(env);
    struct space_usage total = sum(pools_now(), heap);
    if (!heap)
        return local_ref(thread,
                         new_usage(thread, sum(pools_at_start(), false).committed_bytes, total));
    // Pools that share regions can each grow to the whole heap, so their limits do not add up.
    total.max_bytes = heap_usage(vm.heap).max_bytes;
    total.committed_bytes = MIN(total.committed_bytes, total.max_bytes);
    total.used_bytes = MIN(total.used_bytes, total.committed_bytes);
    return local_ref(thread, new_usage(thread, vm.flags.InitialHeapSize, total));
}

jobject jmm_get_pool_usage(JNIEnv *env, jobject bean) {
    ENTER_VM(env);
    enum pool pool = index_of_bean(pool_beans, bean);
    return local_ref(thread, new_pool_usage(thread, pool, pools_now().of[pool]));
}

jobject jmm_get_pool_peak_usage(JNIEnv *env, jobject bean) {
    ENTER_VM(env);
    enum pool pool = index_of_bean(pool_beans, bean);
    return local_ref(thread, new_pool_usage(thread, pool, pool_peak(pool)));
}

jobject jmm_get_pool_collection_usage(JNIEnv *env, jobject bean) {
    ENTER_VM(env);
    enum pool pool = index_of_bean(pool_beans, bean);
    if (!pool_is_heap(pool)) return NULL;
    return local_ref(thread, new_pool_usage(thread, pool, pool_after_collection(pool)));
}

void jmm_reset_pool_peak(JNIEnv *env, jobject bean) {
    ENTER_VM(env);
    pool_reset_peak(index_of_bean(pool_beans, bean));
}

// Collections

struct collection_statistics jmm_collector_statistics(JNIEnv *env, jobject collector) {
    ENTER_VM(env);
    return pools_collector(index_of_bean(manager_beans, collector));
}

jint jmm_get_gc_attributes(UNUSED JNIEnv *env, UNUSED jobject collector,
                           struct jmm_gc_attribute *attributes, jint count) {
    if (count)
        *attributes = (struct jmm_gc_attribute){"GcThreadCount", 'I', "Number of GC threads"};
    return 1;
}

static void fill_usages(struct thread *thread, struct handle *array,
                        const struct pool_usages *usages) {
    for (enum pool pool = 0; pool < POOL_COUNT && !thread->exception; pool++) {
        struct object *usage = new_pool_usage(thread, pool, usages->of[pool]);
        set_ref_element(array->object, pool, usage);
    }
}

void jmm_get_last_gc(JNIEnv *env, jobject collector, struct jmm_gc_stat *stat) {
    ENTER_VM(env);
    struct collection_record record =
        pools_last_collection(index_of_bean(manager_beans, collector));
    stat->number = record.number;
    if (!record.number) return;
    stat->start_ms = record.start_ms;
    stat->end_ms = record.end_ms;
    stat->attributes[0].i = record.workers;
    stat->attribute_count = 1;
    fill_usages(thread, handle_of_ref(thread, stat->before), &record.before);
    fill_usages(thread, handle_of_ref(thread, stat->after), &record.after);
}

// Notifications

// These three do nothing if an exception is pending, so that a run of them needs one check.

static struct handle *keep_string(struct thread *thread, const char *text) {
    return thread->exception ? NULL : handle_new(thread, string_from(thread, text));
}

static struct handle *keep_usages(struct thread *thread, const struct pool_usages *usages) {
    if (thread->exception) return NULL;
    struct handle *array =
        handle_new(thread, new_array_of(thread, usage_class(thread), POOL_COUNT));
    fill_usages(thread, array, usages);
    return array;
}

static struct handle *keep_gc_attributes(struct thread *thread, unsigned workers) {
    if (thread->exception) return NULL;
    struct handle *array = handle_new(thread, new_array_of(thread, core_classes.object, 1));
    struct object *boxed = array->object ? box(thread, TYPE_INT, int_slot(workers)) : NULL;
    if (boxed) set_ref_element(array->object, 0, boxed);
    return array;
}

static void deliver_collection(struct thread *thread, const struct collection_record *record) {
    static const char *const actions[COLLECTION_KINDS] = {"end of minor GC", "end of major GC",
                                                          "end of concurrent GC pause"};
    struct handle *bean = manager_beans[record->kind];
    struct handle *builder =
        handle_new(thread, CALL(thread, collector_builder(thread), ref_slot(bean->object)).ref);
    struct handle *before = keep_usages(thread, &record->before);
    struct handle *after = keep_usages(thread, &record->after);
    struct handle *attributes = keep_gc_attributes(thread, record->workers);
    struct handle *name = keep_string(thread, manager_name(record->kind));
    struct handle *action = keep_string(thread, actions[record->kind]);
    struct handle *cause = keep_string(thread, gc_cause_name(record->cause));
    if (thread->exception) return;
    struct handle *info = handle_new(
        thread, CONSTRUCT(thread, gc_info_constructor(thread), ref_slot(builder->object),
                          long_slot(record->number), NO_RESULT, long_slot(record->start_ms),
                          NO_RESULT, long_slot(record->end_ms), NO_RESULT, ref_slot(before->object),
                          ref_slot(after->object), ref_slot(attributes->object)));
    if (thread->exception) return;
    CALL(thread, collector_notify(thread), ref_slot(bean->object),
         long_slot(vm.start_epoch_ms + record->end_ms), NO_RESULT, ref_slot(name->object),
         ref_slot(action->object), ref_slot(cause->object), ref_slot(info->object));
}

static void deliver_to_sensor(struct thread *thread, const struct memory_event *event) {
    struct handle *sensor = LOAD_ACQUIRE(&sensors[event->pool][event->sensor]);
    if (event->type == EVENT_SENSOR_CLEARED) {
        CALL(thread, sensor_clear(thread), ref_slot(sensor->object));
        return;
    }
    struct handle *usage = handle_new(thread, new_pool_usage(thread, event->pool, event->usage));
    if (usage->object)
        CALL(thread, sensor_trigger(thread), ref_slot(sensor->object), int_slot(1),
             ref_slot(usage->object));
}

static void deliver_events(struct thread *thread) {
    for (;;) {
        thread_enter_safe(thread);
        AUTO_FREE struct memory_event *event = pools_await_event();
        thread_leave_safe(thread);
        HANDLE_SCOPE(thread);
        if (!event)
            pools_now();
        else if (event->type == EVENT_COLLECTION)
            deliver_collection(thread, &event->collection);
        else
            deliver_to_sensor(thread, event);
        // A listener that throws, or a full heap, loses this notification and not the later ones.
        thread->exception = NULL;
    }
}

static bool start_delivering(struct thread *thread) {
    static bool started;
    if (__atomic_exchange_n(&started, true, __ATOMIC_RELAXED)) return true;
    if (thread_start_service(thread, "Notification Thread", deliver_events)) return true;
    STORE_RELAXED(&started, false);
    return false;
}

void jmm_set_gc_notification(JNIEnv *env, jobject collector, jboolean enabled) {
    ENTER_VM(env);
    if (start_delivering(thread))
        pools_announce_collections(index_of_bean(manager_beans, collector), enabled);
}

static enum sensor sensor_of(enum jmm_threshold kind) {
    return kind >= JMM_COLLECTION_USAGE_HIGH ? SENSOR_COLLECTION : SENSOR_USAGE;
}

// The library gives a pool its sensor before its first threshold.
void jmm_set_pool_sensor(JNIEnv *env, jobject pool, enum jmm_threshold kind, jobject sensor) {
    ENTER_VM(env);
    publish(&sensors[index_of_bean(pool_beans, pool)][sensor_of(kind)], object_of_ref(sensor));
}

// The library sets the low threshold equal to the high one, and ignores the result.
jlong jmm_set_pool_threshold(JNIEnv *env, jobject pool, enum jmm_threshold kind, jlong bytes) {
    ENTER_VM(env);
    if (start_delivering(thread))
        pool_set_threshold(index_of_bean(pool_beans, pool), sensor_of(kind), bytes);
    return 0;
}
