#include "report/findings.h"

#include <inttypes.h>

// Each rule returns its evidence, or NULL if it does not apply.

static const char *find_leak(const struct summary *summary, struct arena *arena) {
    struct live_trend live = summary->live;
    bool steady = live.rises >= 3 && 2 * live.rises >= live.samples - 1;
    if (!steady || live.last_bytes < 1.5 * live.first_bytes) return NULL;
    return arena_format(arena,
                        "What survives collection of the old generation rose %" PRIu64
                        " times in %" PRIu64 ", from %.1f MB to %.1f MB.",
                        live.rises, live.samples - 1, live.first_bytes / MB, live.last_bytes / MB);
}

static const char *find_premature_promotion(const struct summary *summary, struct arena *arena) {
    double share = summary->promoted_bytes / summary->allocated_bytes;
    if (!(share >= 0.1 && summary->old_freed_bytes >= summary->promoted_bytes / 2)) return NULL;
    return arena_format(arena,
                        "%.0f%% of all allocation was promoted (%.1f MB), and %.1f MB later died "
                        "in the old generation.",
                        100 * share, summary->promoted_bytes / MB, summary->old_freed_bytes / MB);
}

static const char *count_of(uint64_t count, const struct summary *summary, struct arena *arena) {
    return count ? arena_format(arena, "%" PRIu64 " of the log's %" PRIu64 " events.", count,
                                summary->events)
                 : NULL;
}

static const char *find_humongous_churn(const struct summary *summary, struct arena *arena) {
    uint64_t count = summary_cause_count(summary, "G1 Humongous Allocation");
    return count > 1 && 10 * count >= summary->events ? count_of(count, summary, arena) : NULL;
}

static const char *find_metaspace_collections(const struct summary *summary, struct arena *arena) {
    return count_of(summary_cause_count(summary, "Metadata GC Threshold"), summary, arena);
}

static const char *find_explicit_collections(const struct summary *summary, struct arena *arena) {
    return count_of(summary_cause_count(summary, "System.gc()"), summary, arena);
}

static const char *find_concurrent_mode_failures(const struct summary *summary,
                                                 struct arena *arena) {
    return count_of(summary->mishaps[CONCURRENT_MODE_FAILED], summary, arena);
}

static const char *find_promotion_failures(const struct summary *summary, struct arena *arena) {
    return count_of(summary->mishaps[PROMOTION_FAILED], summary, arena);
}

static const char *find_stalls(const struct summary *summary, struct arena *arena) {
    return count_of(summary->pauses[EVENT_STALL].count, summary, arena);
}

static const char *find_overhead(const struct summary *summary, struct arena *arena) {
    double seconds = summary_seconds(summary), share = summary->all_pauses.total_ms / 1e3 / seconds;
    if (!(seconds >= 1 && share >= 0.1)) return NULL;
    return arena_format(arena, "The program was stopped for %.0f%% of %.1f s.", 100 * share,
                        seconds);
}

static const struct {
    const char *(*find)(const struct summary *summary, struct arena *arena);
    const char *title, *advice;
} rules[] = {
    {find_leak, "Possible leak",
     "Unless the program is still loading its data, see what holds it: jcmd PID GC.retainers on "
     "Tenure, or -XX:+HeapDumpOnOutOfMemoryError."},
    {find_concurrent_mode_failures, "Concurrent mode failure",
     "The old generation filled during a cycle. Start cycles sooner with a lower "
     "-XX:CMSInitiatingOccupancyFraction, or raise -Xmx."},
    {find_promotion_failures, "Promotion failure",
     "Survivors found no room in the old generation. Raise -Xmx."},
    {find_stalls, "Allocation stalls",
     "Threads allocated faster than the collector freed. Raise -Xmx or -XX:ConcGCThreads."},
    {find_overhead, "Much time in pauses",
     "Collect less often: raise -Xmx, or -Xmn if the pauses are young ones."},
    {find_premature_promotion, "Premature promotion",
     "Give objects longer to die young: raise -Xmn, or enlarge the survivor spaces with a lower "
     "-XX:SurvivorRatio."},
    {find_humongous_churn, "Humongous allocations start collections",
     "An object over half a region takes whole regions. Raise -XX:G1HeapRegionSize."},
    {find_metaspace_collections, "Metaspace starts collections",
     "Raise -XX:MetaspaceSize above what the program's classes need."},
    {find_explicit_collections, "The program calls System.gc()",
     "Remove the calls, or ignore them with -XX:+DisableExplicitGC if no direct buffers rely on "
     "them."},
};

struct findings findings_of(const struct summary *summary, struct arena *arena) {
    struct findings findings = {0};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        const char *evidence = rules[i].find(summary, arena);
        if (evidence)
            ARENA_PUSH(arena, &findings.all,
                       (struct finding){rules[i].title, evidence, rules[i].advice});
    }
    return findings;
}
