#include "heap/gc_log.h"

#include <string.h>

static double seconds(int64_t ns) {
    return (double)ns / NS_PER_SECOND;
}

static double milliseconds(int64_t ns) {
    return (double)ns / NS_PER_MS;
}

void gc_log_start_up(struct heap *heap) {
    struct log *log = heap->log;
    const struct flags *flags = heap->flags;
    LOG_INFO(log, GC, "Using %s", heap->collector->name);
    LOG_INFO(log, GC_INIT, "Compressed Oops: %s",
             !heap->format.narrow ? "Disabled"
             : heap->format.shift ? "Enabled (Zero based)"
                                  : "Enabled (32-bit)");
    if (flags->UseG1GC)
        LOG_INFO(log, GC_INIT, "Heap Region Size: %zuM", flags->G1HeapRegionSize / MB);
    LOG_INFO(log, GC_INIT, "Heap Min Capacity: %zuM", flags->MinHeapSize / MB);
    LOG_INFO(log, GC_INIT, "Heap Initial Capacity: %zuM", flags->InitialHeapSize / MB);
    LOG_INFO(log, GC_INIT, "Heap Max Capacity: %zuM", flags->MaxHeapSize / MB);
    LOG_INFO(log, GC_INIT, "Pre-touch: %s", flags->AlwaysPreTouch ? "Enabled" : "Disabled");
    if (heap->gang.size > 1) LOG_INFO(log, GC_INIT, "Parallel Workers: %u", heap->gang.size);
}

void gc_log_lines(struct heap *heap, enum log_level level, enum log_tags tags, unsigned id,
                  const struct text *lines) {
    for (const char *line = text_string(lines), *end; (end = strchr(line, '\n')); line = end + 1)
        LOG_AT(heap->log, level, tags, "GC(%u) %.*s", id, (int)(end - line), line);
}

void gc_log_event(struct heap *heap, const struct gc_event *event) {
    struct log *log = heap->log;
    const struct collection_report *report = &event->report;
    if (report->kind != COLLECTION_CONCURRENT_PAUSE) {
        if (LOG_ENABLED(log, INFO, GC_HEAP)) {
            AUTO_TEXT lines = {0};
            heap->collector->describe_change(heap->collector, &report->before, &report->after,
                                             &lines);
            gc_log_lines(heap, LOG_LEVEL_INFO, LOG_TAGS_GC_HEAP, event->id, &lines);
        }
        LOG_INFO(
            log, GC_METASPACE, "GC(%u) Metaspace: %zuK(%zuK)->%zuK(%zuK)", event->id,
            event->metaspace_before.used_bytes / KB, event->metaspace_before.committed_bytes / KB,
            event->metaspace_after.used_bytes / KB, event->metaspace_after.committed_bytes / KB);
    }
    LOG_INFO(log, GC, "GC(%u) %s %zuM->%zuM(%zuM) %.3fms", event->id, event->title,
             report->before.used_bytes / MB, report->after.used_bytes / MB,
             report->after.committed_bytes / MB, milliseconds(event_ns(event)));
    LOG_INFO(log, GC_CPU, "GC(%u) User=%.2fs Sys=%.2fs Real=%.2fs", event->id,
             seconds(event->cpu.user_ns), seconds(event->cpu.system_ns), seconds(event_ns(event)));
}

void gc_log_phase(struct heap *heap, unsigned id, const char *name, int64_t *start_ns) {
    int64_t now_ns = os_monotonic_ns();
    LOG_INFO(heap->log, GC_PHASES, "GC(%u) %s %.3fms", id, name, milliseconds(now_ns - *start_ns));
    *start_ns = now_ns;
}

struct concurrent_phase gc_log_phase_begin(struct heap *heap, enum log_tags tags, unsigned id,
                                           const char *name) {
    LOG_AT(heap->log, LOG_LEVEL_INFO, tags, "GC(%u) %s", id, name);
    return (struct concurrent_phase){tags, id, name, os_monotonic_ns()};
}

int64_t gc_log_phase_end(struct heap *heap, const struct concurrent_phase *phase) {
    int64_t ns = os_monotonic_ns() - phase->start_ns;
    LOG_AT(heap->log, LOG_LEVEL_INFO, phase->tags, "GC(%u) %s %.3fms", phase->id, phase->name,
           milliseconds(ns));
    return ns;
}

static void append_ages(struct text *out, const size_t *age_bytes) {
    size_t total = 0;
    for (int age = 1; age_bytes && age < AGE_COUNT; age++) {
        total += age_bytes[age];
        if (age_bytes[age])
            text_printf(out, "- age %3d: %10zu bytes, %10zu total\n", age, age_bytes[age], total);
    }
}

void gc_log_tenuring(struct heap *heap, unsigned id, const struct tenuring_report *report) {
    unsigned highest = (unsigned)heap->flags->MaxTenuringThreshold;
    LOG_DEBUG(heap->log, GC_AGE,
              "GC(%u) Desired survivor size %zu bytes, new threshold %u (max threshold %u)", id,
              report->desired_survivor_bytes, report->threshold, highest);
    if (!report->age_bytes || !LOG_ENABLED(heap->log, TRACE, GC_AGE)) return;
    AUTO_TEXT lines = {0};
    text_printf(&lines, "Age table with threshold %u (max threshold %u)\n", report->threshold,
                highest);
    append_ages(&lines, report->age_bytes);
    gc_log_lines(heap, LOG_LEVEL_TRACE, LOG_TAGS_GC_AGE, id, &lines);
}

void plain_log_stamp(const struct heap *heap, struct text *out, int64_t at_ns) {
    if (heap->flags->PrintGCDateStamps) {
        log_append_date(out);
        text_append(out, ": ");
    }
    if (heap->flags->PrintGCTimeStamps)
        text_printf(out, "%.3f: ", seconds(at_ns - heap->log->start_ns));
}

void plain_log_change(struct text *out, size_t before, size_t after, size_t committed) {
    text_printf(out, "%zuK->%zuK(%zuK)", before / KB, after / KB, committed / KB);
}

void plain_log_seconds(struct text *out, int64_t ns) {
    text_printf(out, ", %.7f secs]", seconds(ns));
}

void plain_log_metaspace(struct text *out, const struct gc_event *event) {
    text_append(out, ", [Metaspace: ");
    plain_log_change(out, event->metaspace_before.used_bytes, event->metaspace_after.used_bytes,
                     event->metaspace_after.reserved_bytes);
    text_append_char(out, ']');
}

void plain_log_tenuring(const struct heap *heap, struct text *out,
                        const struct tenuring_report *report) {
    if (!heap->flags->PrintTenuringDistribution) return;
    text_printf(out, "\nDesired survivor size %zu bytes, new threshold %u (max %u)\n",
                report->desired_survivor_bytes, report->threshold,
                (unsigned)heap->flags->MaxTenuringThreshold);
    append_ages(out, report->age_bytes);
}

void plain_log_finish(struct heap *heap, struct text *record, struct cpu_times cpu,
                      int64_t real_ns) {
    if (heap->flags->PrintGCDetails)
        text_printf(record, " [Times: user=%.2f sys=%.2f, real=%.2f secs] ", seconds(cpu.user_ns),
                    seconds(cpu.system_ns), seconds(real_ns));
    log_print(heap->log, "%s\n", text_string(record));
}

void heap_describe(struct heap *heap, struct text *out) {
    heap->collector->summarize(heap->collector, out);
    if (!heap->client.metaspace_usage) return;
    struct metaspace_usage metaspace = heap->client.metaspace_usage(heap->client.context);
    text_printf(out, " Metaspace       used %zuK, committed %zuK, reserved %zuK\n",
                metaspace.used_bytes / KB, metaspace.committed_bytes / KB,
                metaspace.reserved_bytes / KB);
}

void heap_log_exit_summary(struct heap *heap) {
    if (!heap->flags->PrintGCDetails && !LOG_ENABLED(heap->log, INFO, GC_HEAP_EXIT)) return;
    AUTO_TEXT summary = {0};
    text_append(&summary, "Heap\n");
    heap_describe(heap, &summary);
    if (heap->flags->PrintGCDetails) log_print(heap->log, "%s", text_string(&summary));
    LOG_INFO(heap->log, GC_HEAP_EXIT, "%.*s", (int)summary.length - 1, text_string(&summary));
}
