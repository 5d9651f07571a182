#include "heap/trace/full.h"

#include "heap/gc_log.h"
#include "heap/trace/mark.h"

// Beyond this, faulting in the livemap by small pages is a noticeable part of the pause.
static const size_t HUGE_PAGED_LIVEMAP_FROM_BYTES = 64 * MB;

void full_mark(struct heap *heap, const struct gc_event *event, bool clear_all_soft) {
    int64_t start_ns = os_monotonic_ns();
    char *map = heap->livemap.mapping;
    if (event->report.before.used_bytes >= HUGE_PAGED_LIVEMAP_FROM_BYTES)
        heap_advise_huge_pages(heap, (struct range){map, map + heap->livemap.mapping_bytes}, 0);

    struct marking marking;
    marking_begin(&marking, heap, clear_all_soft);
    marking_finish(&marking);
    gc_log_phase(heap, event->id, "Marking Phase", &start_ns);
}

void full_compact(struct heap *heap, const struct gc_event *event,
                  const struct compacted_space *spaces, size_t count) {
    int64_t start_ns = os_monotonic_ns();
    compact_spaces(heap, spaces, count);
    heap->compacted.count = 0;
    for (size_t i = 0; i < count; i++) VECTOR_PUSH(&heap->compacted, space_used(spaces[i].space));
    roots_report_dead(heap);
    gc_log_phase(heap, event->id, "Compaction Phase", &start_ns);
}
