// perf_counters.c: the VM's own counters, under the names that the JDK's tools look for.
//
// Nothing in the VM updates them. A thread copies the figures out at intervals, so the code that
// is being measured pays nothing. Each pass names the counters in the same order; the first makes
// them, and later ones find them by their place.
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/os.h"
#include "base/vector.h"
#include "class/loader.h"
#include "class/metaspace.h"
#include "heap/heap.h"
#include "jdk/arguments.h"
#include "jdk/identity.h"
#include "jit/statistics.h"
#include "runtime/thread.h"
#include "runtime/vm.h"
#include "tools/perf_data.h"

enum { MAX_STRING_BYTES = 1024, CAUSE_BYTES = 80, SAMPLER_STACK_BYTES = 256 * KB };

struct sampler {
    VECTOR(void *) counters;
    uint32_t next;
    const char *prefix; // of the names that follow
};

// NULL if Java code took the name first.
static void *next_counter(struct sampler *sampler, const char *name, enum perf_units units,
                          size_t string_bytes) {
    if (sampler->next == sampler->counters.count) {
        AUTO_FREE char *full_name = xformat("%s.%s", sampler->prefix, name);
        VECTOR_PUSH(&sampler->counters,
                    perf_data_add(full_name, units, PERF_VARIABLE, string_bytes));
    }
    return sampler->counters.items[sampler->next++];
}

static void put(struct sampler *sampler, const char *name, enum perf_units units, uint64_t value) {
    uint64_t *counter = next_counter(sampler, name, units, 0);
    // An idle VM then dirties one page of the file, for the clock.
    if (counter && *counter != value) STORE_RELAXED(counter, value);
}

static void put_cause(struct sampler *sampler, const char *name, const char *cause) {
    char *counter = next_counter(sampler, name, PERF_STRING, CAUSE_BYTES);
    if (!cause) cause = "No GC";
    if (counter && strcmp(counter, cause) != 0) snprintf(counter, CAUSE_BYTES, "%s", cause);
}

static void sample_space(struct sampler *sampler, const char *prefix, struct space_usage space) {
    sampler->prefix = prefix;
    put(sampler, "used", PERF_BYTES, space.used_bytes);
    put(sampler, "capacity", PERF_BYTES, space.committed_bytes);
    put(sampler, "maxCapacity", PERF_BYTES, space.max_bytes);
}

static void sample_area(struct sampler *sampler, const char *prefix, size_t min_bytes,
                        struct space_usage total) {
    sample_space(sampler, prefix, total);
    put(sampler, "minCapacity", PERF_BYTES, min_bytes);
}

static void sample_collector(struct sampler *sampler, const char *prefix,
                             struct collection_statistics collections) {
    sampler->prefix = prefix;
    put(sampler, "invocations", PERF_EVENTS, collections.count);
    put(sampler, "time", PERF_TICKS, collections.total_ns);
}

static void sample_spaces(struct sampler *sampler) {
    struct heap_usage usage = heap_usage(vm.heap);
    struct space_usage young = usage.eden;
    for (unsigned index = 0; index < COUNT_OF(usage.survivors); index++) {
        young.used_bytes += usage.survivors[index].used_bytes;
        young.committed_bytes += usage.survivors[index].committed_bytes;
    }
    // The spaces cannot all be at their largest at once, and G1 may give either generation all.
    bool regions = vm.flags.UseG1GC;
    young.max_bytes = regions ? usage.max_bytes : vm.flags.MaxNewSize;
    size_t min_young_bytes = regions ? 0 : MIN(vm.flags.NewSize, vm.flags.InitialHeapSize);
    size_t min_old_bytes = regions ? 0 : vm.flags.InitialHeapSize - min_young_bytes;
    sample_area(sampler, "sun.gc.generation.0", min_young_bytes, young);
    sample_space(sampler, "sun.gc.generation.0.space.0", usage.eden);
    sample_space(sampler, "sun.gc.generation.0.space.1", usage.survivors[0]);
    sample_space(sampler, "sun.gc.generation.0.space.2", usage.survivors[1]);
    sample_area(sampler, "sun.gc.generation.1", min_old_bytes, usage.old);
    sample_space(sampler, "sun.gc.generation.1.space.0", usage.old);

    struct metaspace_usage metaspace = metaspace_usage();
    sample_area(sampler, "sun.gc.metaspace", 0,
                (struct space_usage){.used_bytes = metaspace.used_bytes,
                                     .committed_bytes = metaspace.committed_bytes,
                                     .max_bytes = metaspace.reserved_bytes});
    // Type ids leave Tenure no use for such a space.
    sample_area(sampler, "sun.gc.compressedclassspace", 0, (struct space_usage){0});

    sampler->prefix = "sun.gc.policy";
    put(sampler, "desiredSurvivorSize", PERF_BYTES,
        usage.survivors[0].committed_bytes * vm.flags.TargetSurvivorRatio / 100);
}

static void sample_collections(struct sampler *sampler) {
    struct heap_statistics statistics = heap_statistics(vm.heap);
    sample_collector(sampler, "sun.gc.collector.0", statistics.young);
    sample_collector(sampler, "sun.gc.collector.1", statistics.full);
    if (vm.flags.UseG1GC || vm.flags.UseConcMarkSweepGC)
        sample_collector(sampler, "sun.gc.collector.2", statistics.concurrent_pauses);
    sampler->prefix = "sun.gc";
    put_cause(sampler, "cause", statistics.cause);
    put_cause(sampler, "lastCause", statistics.last_cause);
    put(sampler, "policy.tenuringThreshold", PERF_NONE, statistics.tenuring_threshold);
    put(sampler, "policy.maxTenuringThreshold", PERF_NONE, vm.flags.MaxTenuringThreshold);
}

static void sample_classes(struct sampler *sampler) {
    struct class_counts classes = class_counts();
    sampler->prefix = "java.cls";
    put(sampler, "loadedClasses", PERF_EVENTS, classes.loaded);
    put(sampler, "unloadedClasses", PERF_EVENTS, classes.unloaded);
    put(sampler, "sharedLoadedClasses", PERF_EVENTS, 0);
    put(sampler, "sharedUnloadedClasses", PERF_EVENTS, 0);
    sampler->prefix = "sun.cls";
    put(sampler, "loadedBytes", PERF_BYTES, classes.loaded_bytes);
    put(sampler, "unloadedBytes", PERF_BYTES, classes.unloaded_bytes);
    put(sampler, "sharedLoadedBytes", PERF_BYTES, 0);
    put(sampler, "sharedUnloadedBytes", PERF_BYTES, 0);
}

static void sample_threads(struct sampler *sampler) {
    sampler->prefix = "java.threads";
    put(sampler, "live", PERF_NONE, LOAD_RELAXED(&thread_counts.live));
    put(sampler, "daemon", PERF_NONE, LOAD_RELAXED(&thread_counts.daemons));
    put(sampler, "livePeak", PERF_NONE, LOAD_RELAXED(&thread_counts.peak));
    put(sampler, "started", PERF_EVENTS, LOAD_RELAXED(&thread_counts.started));
}

static void sample_compiler(struct sampler *sampler) {
    struct jit_statistics compiler = jit_statistics();
    sampler->prefix = "sun.ci";
    put(sampler, "totalCompiles", PERF_EVENTS, compiler.compiles);
    put(sampler, "totalBailouts", PERF_EVENTS, compiler.bailouts);
    put(sampler, "totalInvalidates", PERF_EVENTS, compiler.invalidations);
    sampler->prefix = "java.ci";
    put(sampler, "totalTime", PERF_TICKS, compiler.total_ns);
}

static void sample_times(struct sampler *sampler) {
    struct heap_statistics heap = heap_statistics(vm.heap);
    uint64_t paused_ns = heap.young.total_ns + heap.full.total_ns + heap.concurrent_pauses.total_ns;
    uint64_t uptime_ns = (uint64_t)(os_monotonic_ns() - vm.start_ns);
    sampler->prefix = "sun";
    put(sampler, "os.hrt.frequency", PERF_HERTZ, NS_PER_SECOND);
    put(sampler, "os.hrt.ticks", PERF_TICKS, uptime_ns);
    put(sampler, "rt.applicationTime", PERF_TICKS, uptime_ns - paused_ns);
    put(sampler, "rt.createVmBeginTime", PERF_NONE, (uint64_t)vm.start_epoch_ms);
}

static void sample(struct sampler *sampler) {
    sampler->next = 0;
    sample_times(sampler);
    sample_spaces(sampler);
    sample_collections(sampler);
    sample_classes(sampler);
    sample_threads(sampler);
    sample_compiler(sampler);
}

static void add_string(const char *name, const char *value) {
    if (!value) value = "";
    size_t length = strnlen(value, MAX_STRING_BYTES);
    char *counter = perf_data_add(name, PERF_STRING, PERF_CONSTANT, length + 1);
    if (counter) memcpy(counter, value, length);
}

static void add_property(const char *key) {
    AUTO_FREE char *name = xformat("java.property.%s", key);
    add_string(name, arguments_property(vm.arguments, key));
}

static void add_constants(const char *java_version) {
    static const char *const properties[] = {
        "java.home",       "java.class.path", "java.library.path", "java.vm.name",
        "java.vm.version", "java.vm.vendor",  "java.vm.info",      "java.vm.specification.version",
    };
    for (size_t index = 0; index < COUNT_OF(properties); index++) add_property(properties[index]);
    add_string("java.property.java.version", java_version);
    AUTO_FREE char *options = joined_options();
    add_string("java.rt.vmArgs", options);
    add_string("java.rt.vmFlags", "");
    add_string("sun.rt.javaCommand", arguments_property(vm.arguments, "sun.java.command"));
    // The first digit says whether tools may attach.
    add_string("sun.rt.jvmCapabilities", vm.flags.DisableAttachMechanism ? "00" : "10");
    struct heap_statistics heap = heap_statistics(vm.heap);
    add_string("sun.gc.policy.name", heap_collector_name(vm.heap));
    add_string("sun.gc.collector.0.name", heap.young.name);
    add_string("sun.gc.collector.1.name", heap.full.name);
}

static void *keep_sampling(void *java_version) {
    prctl(PR_SET_NAME, "Perf Sampler");
    struct sampler sampler = {0};
    add_constants(java_version);
    free(java_version);
    sample(&sampler);
    perf_data_publish();
    perf_data_remove_stale_files();
    while (LOAD_RELAXED(&vm.phase) != VM_EXITING) {
        usleep((useconds_t)vm.flags.PerfDataSamplingInterval * 1000);
        sample(&sampler);
    }
    VECTOR_FREE(&sampler.counters);
    return NULL;
}

void perf_counters_start(void) {
    char *java_version = library_version();
    pthread_attr_t attributes;
    pthread_t sampler;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, SAMPLER_STACK_BYTES);
    if (pthread_create(&sampler, &attributes, keep_sampling, java_version) != 0) free(java_version);
    pthread_attr_destroy(&attributes);
}
