// generational_log.c: the generational collectors' figures, under HotSpot's names and formats.
#include "heap/collector/generational.h"

static const struct generation_names
    DEF_NEW = {"DefNew", "def new generation", "Copy", "Eden Space", "Survivor Space"},
    PAR_NEW = {"ParNew", "par new generation", "ParNew", "Par Eden Space", "Par Survivor Space"},
    PS_YOUNG = {"PSYoungGen", "PSYoungGen", "PS Scavenge", "PS Eden Space", "PS Survivor Space"},
    TENURED = {"Tenured", "tenured generation", "MarkSweepCompact", "Tenured Gen", NULL},
    PAR_OLD = {"ParOldGen", "ParOldGen", "PS MarkSweep", "PS Old Gen", NULL},
    CMS = {"CMS", "concurrent mark-sweep generation", "ConcurrentMarkSweep", "CMS Old Gen", NULL},
    PS_OLD = {"PSOldGen", "PSOldGen", "PS MarkSweep", "PS Old Gen", NULL};

void generational_choose_names(struct generational *self) {
    const struct flags *flags = self->heap->flags;
    if (flags->UseParallelGC) {
        self->collector.name = "Parallel";
        self->young_names = &PS_YOUNG;
        self->old_names = flags->UseParallelOldGC ? &PAR_OLD : &PS_OLD;
    } else {
        self->collector.name = flags->UseParNewGC ? "ParNew" : "Serial";
        self->young_names = flags->UseParNewGC ? &PAR_NEW : &DEF_NEW;
        self->old_names = flags->UseConcMarkSweepGC ? &CMS : &TENURED;
        if (flags->UseConcMarkSweepGC) self->collector.name = "Concurrent Mark Sweep";
    }
    self->heap->statistics.young.name = self->young_names->bean;
    self->heap->statistics.full.name = self->old_names->bean;
}

static struct space_usage usage_of(const struct space *space, const char *name) {
    return (struct space_usage){name, space_used_bytes(space), space_committed_bytes(space),
                                space_reserved_bytes(space)};
}

// Eden and the occupied survivor space.
static struct space_usage young_usage(const struct heap_usage *usage) {
    const struct space_usage *from = &usage->survivors[usage->occupied_survivor];
    return (struct space_usage){
        .used_bytes = usage->eden.used_bytes + usage->survivors[0].used_bytes +
                      usage->survivors[1].used_bytes,
        .committed_bytes = usage->eden.committed_bytes + from->committed_bytes};
}

struct heap_usage generational_usage(const struct collector *collector) {
    const struct generational *self = generational_of(collector);
    struct heap_usage usage = {
        .eden = usage_of(&self->eden, self->young_names->pool),
        .survivors = {usage_of(&self->survivors[0], self->young_names->survivor_pool),
                      usage_of(&self->survivors[1], self->young_names->survivor_pool)},
        .old = usage_of(&self->old, self->old_names->pool),
        .occupied_survivor = LOAD_RELAXED(&self->from),
    };
    usage.old.used_bytes = generational_old_used_bytes(self);
    struct space_usage young = young_usage(&usage);
    usage.committed_bytes = young.committed_bytes + usage.old.committed_bytes;
    usage.used_bytes = young.used_bytes + usage.old.used_bytes;
    size_t largest_survivor = survivor_bytes_for(&self->sizes, self->sizes.young.max_bytes);
    usage.max_bytes = MAX(self->heap->flags->MaxHeapSize - largest_survivor, usage.committed_bytes);
    return usage;
}

static void summarize_generation(struct text *out, bool parallel, const char *name,
                                 struct space_usage usage, const char *base, const char *end,
                                 const char *limit) {
    text_printf(out, " %-*s total %zuK, used %zuK [0x%016lx, 0x%016lx, 0x%016lx)\n",
                parallel ? 15 : 20, name, usage.committed_bytes / KB, usage.used_bytes / KB,
                (uintptr_t)base, (uintptr_t)end, (uintptr_t)limit);
}

static void summarize_space(struct text *out, bool parallel, const char *name,
                            const struct space *space) {
    size_t committed = space_committed_bytes(space);
    const char *comma = parallel ? "," : ", ";
    text_printf(out, "  %s space %zuK, %*zu%% used [0x%016lx%s0x%016lx%s0x%016lx)\n", name,
                committed / KB, parallel ? 0 : 3, space_used_bytes(space) * 100 / committed,
                (uintptr_t)space->base, comma, (uintptr_t)space->top, comma, (uintptr_t)space->end);
}

void generational_summarize(const struct collector *collector, struct text *out) {
    const struct generational *self = generational_of(collector);
    bool parallel = self->heap->flags->UseParallelGC;
    struct heap_usage usage = generational_usage(collector);
    summarize_generation(out, parallel, self->young_names->summary, young_usage(&usage),
                         self->eden.base, self->survivors[1].end, self->survivors[1].limit);
    summarize_space(out, parallel, "eden", &self->eden);
    summarize_space(out, parallel, "from", &self->survivors[self->from]);
    summarize_space(out, parallel, "to  ", &self->survivors[!self->from]);
    summarize_generation(out, parallel, self->old_names->summary, usage.old, self->old.base,
                         self->old.end, self->old.limit);
    if (!self->cms) summarize_space(out, parallel, parallel ? "object" : " the", &self->old);
}

static void describe(struct text *out, const char *name, struct space_usage before,
                     struct space_usage after, char ending) {
    text_printf(out, "%s: %zuK(%zuK)->%zuK(%zuK)%c", name, before.used_bytes / KB,
                before.committed_bytes / KB, after.used_bytes / KB, after.committed_bytes / KB,
                ending);
}

void generational_describe_change(const struct collector *collector,
                                  const struct heap_usage *before, const struct heap_usage *after,
                                  struct text *out) {
    const struct generational *self = generational_of(collector);
    describe(out, self->young_names->log, young_usage(before), young_usage(after), ' ');
    describe(out, "Eden", before->eden, after->eden, ' ');
    describe(out, "From", before->survivors[before->occupied_survivor],
             after->survivors[after->occupied_survivor], '\n');
    describe(out, self->old_names->log, before->old, after->old, '\n');
}

static void print_change(struct text *out, struct space_usage before, struct space_usage after) {
    text_append(out, ": ");
    plain_log_change(out, before.used_bytes, after.used_bytes, after.committed_bytes);
}

static void print_young_change(struct text *out, const struct gc_event *event) {
    print_change(out, young_usage(&event->report.before), young_usage(&event->report.after));
}

// "[DefNew: 81920K->2082K(92160K), 0.0036614 secs][Tenured: 61729K->289K(102400K), 0.00123 secs]"
static void print_timed_generations(const struct generational *self, struct text *out,
                                    const struct young_attempt *young, const struct gc_event *full,
                                    const char *remark) {
    if (young) {
        plain_log_stamp(self->heap, out, young->event.report.start_ns);
        text_printf(out, "[%s", self->young_names->log);
        if (young->outcome == YOUNG_DONE) plain_log_tenuring(self->heap, out, &young->tenuring);
        if (young->outcome == YOUNG_FAILED)
            text_append(out, self->young_names == &DEF_NEW ? " (promotion failed) "
                                                           : " (promotion failed)");
        print_young_change(out, &young->event);
        plain_log_seconds(out, event_ns(&young->event));
    }
    if (full) {
        plain_log_stamp(self->heap, out, full->report.start_ns);
        text_printf(out, "[%s%s", self->old_names->log, remark);
        print_change(out, full->report.before.old, full->report.after.old);
        plain_log_seconds(out, event_ns(full));
    }
}

// "[PSYoungGen: 320K->0K(92160K)] [ParOldGen: 0K->255K(102400K)]"
static void print_parallel_generations(const struct generational *self, struct text *out,
                                       const struct gc_event *event) {
    text_printf(out, "[%s", self->young_names->log);
    print_young_change(out, event);
    if (event->report.kind == COLLECTION_FULL) {
        text_printf(out, "] [%s", self->old_names->log);
        print_change(out, event->report.before.old, event->report.after.old);
    }
    text_append_char(out, ']');
}

static void print_record(struct generational *self, const struct young_attempt *young,
                         const struct gc_event *full, const char *remark) {
    struct heap *heap = self->heap;
    bool details = heap->flags->PrintGCDetails, parallel = heap->flags->UseParallelGC;
    const struct gc_event *first = young ? &young->event : full, *last = full ? full : first;
    AUTO_TEXT record = {0};
    plain_log_stamp(heap, &record, first->report.start_ns);
    text_printf(&record, "[%s (%s) ", full && !(young && details) ? "Full GC" : "GC",
                gc_cause_name(first->report.cause));
    if (young && young->outcome == YOUNG_DONE && (parallel || !details))
        plain_log_tenuring(heap, &record, &young->tenuring);
    if (young && young->outcome == YOUNG_FAILED && parallel) text_append(&record, "--");

    if (details && parallel) print_parallel_generations(self, &record, first);
    if (details && !parallel) print_timed_generations(self, &record, young, full, remark);
    text_append_char(&record, ' ');
    plain_log_change(&record, first->report.before.used_bytes, last->report.after.used_bytes,
                     last->report.after.committed_bytes);
    if (details && full) plain_log_metaspace(&record, full);

    int64_t real_ns = last->report.end_ns - first->report.start_ns;
    struct cpu_times cpu = first->cpu;
    if (last != first)
        cpu = (struct cpu_times){cpu.user_ns + last->cpu.user_ns,
                                 cpu.system_ns + last->cpu.system_ns};
    plain_log_seconds(&record, real_ns);
    plain_log_finish(heap, &record, cpu, real_ns);
}

void generational_print_pause(struct generational *self, const struct young_attempt *young,
                              const struct gc_event *full, const char *remark) {
    struct heap *heap = self->heap;
    if (young && young->outcome == YOUNG_NOT_TRIED) young = NULL;
    if (!plain_log_enabled(heap)) {
        AUTO_TEXT ages = {0};
        if (young && young->outcome == YOUNG_DONE)
            plain_log_tenuring(heap, &ages, &young->tenuring);
        if (ages.length) log_print(heap->log, "%s", text_string(&ages));
    } else if (heap->flags->UseParallelGC) {
        if (young) print_record(self, young, NULL, remark);
        if (full) print_record(self, NULL, full, remark);
    } else if (young || full) {
        print_record(self, young, full, remark);
    }
}
