#include "heap/explain.h"

#include "heap/gc_log.h"
#include "heap/trace/evacuate.h"

void explain_line(struct heap *heap, const char *format, ...) {
    struct text *lines = &heap->pause.explanation;
    va_list arguments;
    va_start(arguments, format);
    text_append(lines, "  ");
    text_vprintf(lines, format, arguments);
    text_append_char(lines, '\n');
    va_end(arguments);
}

void explain_request(struct heap *heap, const struct gc_request *request) {
    size_t in_old_bytes = __atomic_exchange_n(&heap->allocated_in_old_bytes, 0, __ATOMIC_RELAXED);
    if (!explaining(heap)) return;
    struct heap_usage usage = heap_usage(heap);
    if (request->bytes)
        explain_line(
            heap,
            "An object of %zu bytes is waiting; Eden holds %zuK of %zuK, and old %zuK of %zuK.",
            request->bytes, usage.eden.used_bytes / KB, usage.eden.committed_bytes / KB,
            usage.old.used_bytes / KB, usage.old.committed_bytes / KB);
    else
        explain_line(heap, "It was asked for: %s.", gc_cause_name(request->cause));
    if (in_old_bytes)
        explain_line(heap,
                     "Since the last collection, %zuK went straight to old, for its size or for "
                     "want of room in Eden.",
                     in_old_bytes / KB);
}

void explain_full(struct heap *heap, const char *reason) {
    EXPLAIN(heap, "A full collection is needed: %s.", reason);
}

void explain_evacuation(struct heap *heap, const struct evacuation *evacuation) {
    if (!explaining(heap)) return;
    unsigned highest = (unsigned)heap->flags->MaxTenuringThreshold;
    size_t at_limit_bytes = 0;
    for (unsigned age = highest; age < AGE_COUNT; age++)
        at_limit_bytes += evacuation->promoted_age_bytes[age];
    size_t lowered_bytes = evacuation->promoted_bytes - evacuation->overflow_bytes - at_limit_bytes;

    explain_line(heap, "%zuK survived and stays young.", evacuation->survived_bytes / KB);
    if (at_limit_bytes)
        explain_line(heap, "%zuK was promoted by age, having reached MaxTenuringThreshold (%u).",
                     at_limit_bytes / KB, highest);
    if (lowered_bytes)
        explain_line(heap,
                     "%zuK was promoted by dynamic age, the threshold having been lowered to %u.",
                     lowered_bytes / KB, evacuation->tenuring_threshold);
    if (evacuation->overflow_bytes)
        explain_line(heap, "%zuK was promoted by survivor overflow.",
                     evacuation->overflow_bytes / KB);
    if (evacuation->old_copied_bytes)
        explain_line(heap, "%zuK was moved out of sparse old regions.",
                     evacuation->old_copied_bytes / KB);
    if (evacuation->failed) explain_line(heap, "Some objects found no room anywhere, and stayed.");
}

void explain_resize(struct heap *heap, const char *what, size_t from_bytes, size_t to_bytes,
                    const char *reason) {
    if (from_bytes != to_bytes)
        EXPLAIN(heap, "%s %s from %zuK to %zuK: %s.", what,
                to_bytes > from_bytes ? "grows" : "shrinks", from_bytes / KB, to_bytes / KB,
                reason);
}

void explain_event(struct heap *heap, const struct gc_event *event) {
    const struct text *lines = &heap->pause.explanation;
    if (!lines->length) return;
    if (heap->flags->ExplainGC)
        log_print(heap->log, "GC(%u) %s\n%s", event->id, event->title, text_string(lines));
    gc_log_lines(heap, LOG_LEVEL_DEBUG, LOG_TAGS_GC_ERGO, event->id, lines);
    explain_flush(heap);
}

void explain_flush(struct heap *heap) {
    if (heap->pause.explanation.length) text_truncate(&heap->pause.explanation, 0);
}
