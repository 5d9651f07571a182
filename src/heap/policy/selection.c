#include "heap/policy/selection.h"

#define SET_DEFAULT(flags, name, value) \
    (FLAG_IS_GIVEN(flags, name) ? (void)0 : FLAG_SET_ERGONOMIC(flags, name, value))

// Every processor up to eight, and five eighths of the rest.
static unsigned default_workers(unsigned processors) {
    return processors <= 8 ? processors : 8 + (processors - 8) * 5 / 8;
}

const char *select_collector(struct flags *flags, struct machine machine) {
    bool parallel = flags->UseParallelGC || flags->UseParallelOldGC;
    bool parnew_or_cms = flags->UseParNewGC || flags->UseConcMarkSweepGC;
    int selected = flags->UseSerialGC + parallel + parnew_or_cms + flags->UseG1GC + flags->UseZGC;
    if (selected > 1) return "Multiple garbage collectors selected";
    if (flags->UseZGC) return "Option -XX:+UseZGC not supported";
    if (flags->UseG1GC) return "Option -XX:+UseG1GC not supported";
    if (flags->UseConcMarkSweepGC) return "Option -XX:+UseConcMarkSweepGC not supported";
    if (!selected) {
        if (FLAG_IS_GIVEN(flags, UseSerialGC))
            return "Garbage collector not selected (default collector explicitly disabled)";
        FLAG_SET_ERGONOMIC(flags, UseSerialGC, true);
    }

    if (parallel) {
        FLAG_SET_ERGONOMIC(flags, UseParallelGC, true);
        SET_DEFAULT(flags, UseParallelOldGC, true);
    }
    if (flags->UseSerialGC)
        flags->ParallelGCThreads = 0;
    else if (!flags->ParallelGCThreads)
        FLAG_SET_ERGONOMIC(flags, ParallelGCThreads, default_workers(machine.processors));
    return NULL;
}
