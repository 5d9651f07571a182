// g1_log.c: G1's figures, under HotSpot's names and formats.
#include <string.h>

#include "heap/collector/g1.h"

static size_t eden_used_bytes(const struct g1 *g1) {
    size_t count = regions_counted(&g1->regions, REGION_EDEN);
    const struct region *current = LOAD_ACQUIRE(&g1->eden);
    if (!current || !count) return 0;
    return ((count - 1) << g1->regions.shift) + space_used_bytes(&current->space);
}

// Whatever is committed and not meant for the young generation counts as old's.
struct heap_usage g1_usage(const struct collector *collector) {
    const struct g1 *g1 = g1_of(collector);
    const struct regions *regions = &g1->regions;
    size_t max_bytes = regions->count << regions->shift;
    size_t eden = regions_counted(regions, REGION_EDEN),
           free = regions_counted(regions, REGION_FREE);
    size_t eden_bytes = clamp_size(LOAD_RELAXED(&g1->eden_target), eden, eden + free)
                        << regions->shift;
    size_t survivor_bytes = regions_counted(regions, REGION_SURVIVOR) << regions->shift;
    size_t committed_bytes = regions_committed(regions) << regions->shift;
    size_t old_bytes = committed_bytes - MIN(eden_bytes + survivor_bytes, committed_bytes);
    struct heap_usage usage = {
        .committed_bytes = committed_bytes,
        .max_bytes = max_bytes,
        .eden = {"G1 Eden Space", eden_used_bytes(g1), eden_bytes, max_bytes},
        .survivors = {{"G1 Survivor Space", 0, 0, max_bytes},
                      {"G1 Survivor Space", LOAD_RELAXED(&g1->survivor_used_bytes), survivor_bytes,
                       max_bytes}},
        .old = {"G1 Old Gen", LOAD_RELAXED(&g1->old_used_bytes), old_bytes, max_bytes},
        .occupied_survivor = 1,
    };
    usage.used_bytes = usage.eden.used_bytes + usage.survivors[1].used_bytes + usage.old.used_bytes;
    return usage;
}

void g1_take_census(struct g1 *g1) {
    for (int kind = 0; kind < REGION_KIND_COUNT; kind++)
        g1->census.counts[kind] = g1->regions.counts[kind];
    g1->census.eden_target = g1->eden_target;
}

void g1_summarize(const struct collector *collector, struct text *out) {
    const struct g1 *g1 = g1_of(collector);
    struct heap_usage usage = g1_usage(collector);
    size_t region_kb = region_bytes(&g1->regions) / KB;
    size_t survivors = regions_counted(&g1->regions, REGION_SURVIVOR);
    size_t young = regions_counted(&g1->regions, REGION_EDEN) + survivors;
    text_printf(out, " garbage-first heap   total %zuK, used %zuK [0x%016lx, 0x%016lx)\n",
                usage.committed_bytes / KB, usage.used_bytes / KB, (uintptr_t)g1->heap->base,
                (uintptr_t)g1->heap->end);
    text_printf(out, "  region size %zuK, %zu young (%zuK), %zu survivors (%zuK)\n", region_kb,
                young, young * region_kb, survivors, survivors * region_kb);
}

void g1_describe_change(const struct collector *collector, UNUSED const struct heap_usage *before,
                        UNUSED const struct heap_usage *after, struct text *out) {
    const struct g1 *g1 = g1_of(collector);
    const size_t *was = g1->census.counts, *now = g1->regions.counts;
    text_printf(out, "Eden regions: %zu->%zu(%zu)\n", was[REGION_EDEN], now[REGION_EDEN],
                g1->eden_target);
    text_printf(out, "Survivor regions: %zu->%zu(%zu)\n", was[REGION_SURVIVOR],
                now[REGION_SURVIVOR], g1->survivor_target);
    text_printf(out, "Old regions: %zu->%zu\n", was[REGION_OLD], now[REGION_OLD]);
    text_printf(out, "Humongous regions: %zu->%zu\n",
                was[REGION_HUMONGOUS] + was[REGION_CONTINUATION],
                now[REGION_HUMONGOUS] + now[REGION_CONTINUATION]);
}

// In the largest unit of which there are a hundred, followed by `suffix`.
static void print_size(struct text *out, size_t bytes, int decimals, const char *suffix) {
    static const char units[] = "BKMG";
    int unit = 0;
    while (unit < 3 && bytes >= (size_t)100 << 10 * (unit + 1)) unit++;
    double amount = (double)bytes / (double)((size_t)1 << 10 * unit);
    text_printf(out, "%.*f%c%s", decimals, decimals ? amount : floor(amount), units[unit], suffix);
}

static void print_spaces(const struct g1 *g1, struct text *out, const struct gc_event *event) {
    const struct heap_usage *before = &event->report.before, *after = &event->report.after;
    text_append(out, "\n   [Eden: ");
    print_size(out, before->eden.used_bytes, 1, "(");
    print_size(out, g1->census.eden_target << g1->regions.shift, 1, ")->");
    print_size(out, after->eden.used_bytes, 1, "(");
    print_size(out, g1->eden_target << g1->regions.shift, 1, ") Survivors: ");
    print_size(out, before->survivors[1].committed_bytes, 1, "->");
    print_size(out, after->survivors[1].committed_bytes, 1, " Heap: ");
    print_size(out, before->used_bytes, 1, "(");
    print_size(out, before->committed_bytes, 1, ")->");
    print_size(out, after->used_bytes, 1, "(");
    print_size(out, after->committed_bytes, 1, ")]");
    if (event->report.kind == COLLECTION_FULL) plain_log_metaspace(out, event);
}

void g1_print_pause(struct g1 *g1, const struct gc_event *event, const char *heading,
                    const struct tenuring_report *tenuring) {
    struct heap *heap = g1->heap;
    if (!plain_log_enabled(heap)) return;
    const struct collection_report *report = &event->report;
    bool details = heap->flags->PrintGCDetails;
    AUTO_TEXT record = {0};
    plain_log_stamp(heap, &record, report->start_ns);
    text_printf(&record, "[%s", heading);
    if (tenuring) plain_log_tenuring(heap, &record, tenuring);
    bool remark = !strcmp(heading, "GC remark"); // parsers expect no sizes there
    if (!remark && (!details || report->kind != COLLECTION_YOUNG)) {
        text_append_char(&record, ' ');
        print_size(&record, report->before.used_bytes, 0, "->");
        print_size(&record, report->after.used_bytes, 0, "(");
        print_size(&record, report->after.committed_bytes, 0, ")");
    }
    plain_log_seconds(&record, event_ns(event));
    if (details && report->kind != COLLECTION_CONCURRENT_PAUSE) print_spaces(g1, &record, event);
    if (details) text_append_char(&record, '\n');
    plain_log_finish(heap, &record, event->cpu, event_ns(event));
}

void g1_print_phase(struct g1 *g1, const char *name, int64_t ns) {
    struct heap *heap = g1->heap;
    if (!plain_log_enabled(heap)) return;
    AUTO_TEXT record = {0};
    plain_log_stamp(heap, &record, os_monotonic_ns());
    text_printf(&record, "[GC concurrent-%s-%s", name, ns < 0 ? "start]" : "end");
    if (ns >= 0) plain_log_seconds(&record, ns);
    log_print(heap->log, "%s\n", text_string(&record));
}
