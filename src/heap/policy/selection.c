#include "heap/policy/selection.h"

#define SET_DEFAULT(flags, name, value) \
    (FLAG_IS_GIVEN(flags, name) ? (void)0 : FLAG_SET_ERGONOMIC(flags, name, value))

// Every processor up to eight, and five eighths of the rest.
static unsigned default_workers(unsigned processors) {
    return processors <= 8 ? processors : 8 + (processors - 8) * 5 / 8;
}

// Firmware takes some of a 2 GB machine.
static bool is_server_class(const struct flags *flags, struct machine machine) {
    if (flags->NeverActAsServerClassMachine) return false;
    return flags->AlwaysActAsServerClassMachine ||
           (machine.processors >= 2 && machine.memory_bytes >= 2 * GB - 256 * MB);
}

const char *select_collector(struct flags *flags, struct machine machine) {
    bool parallel = flags->UseParallelGC || flags->UseParallelOldGC;
    bool parnew_or_cms = flags->UseParNewGC || flags->UseConcMarkSweepGC;
    int selected = flags->UseSerialGC + parallel + parnew_or_cms + flags->UseG1GC + flags->UseZGC;
    if (selected > 1) return "Multiple garbage collectors selected";
    if (flags->UseZGC) return "Option -XX:+UseZGC not supported";
    if (!selected) {
        if (is_server_class(flags, machine))
            SET_DEFAULT(flags, UseG1GC, true);
        else
            SET_DEFAULT(flags, UseSerialGC, true);
        if (!flags->UseG1GC && !flags->UseSerialGC)
            return "Garbage collector not selected (default collector explicitly disabled)";
    }

    if (parallel) {
        FLAG_SET_ERGONOMIC(flags, UseParallelGC, true);
        SET_DEFAULT(flags, UseParallelOldGC, true);
    }
    if (flags->UseConcMarkSweepGC) {
        SET_DEFAULT(flags, UseParNewGC, true);
        SET_DEFAULT(flags, MaxTenuringThreshold, 6);
    }
    if (flags->UseG1GC) {
        SET_DEFAULT(flags, MaxGCPauseMillis, 200);
        SET_DEFAULT(flags, GCTimeRatio, 12);
        if (flags->GCPauseIntervalMillis && flags->GCPauseIntervalMillis <= flags->MaxGCPauseMillis)
            return "GCPauseIntervalMillis must be greater than MaxGCPauseMillis";
        if (flags->G1NewSizePercent > flags->G1MaxNewSizePercent)
            return "G1NewSizePercent must be less than or equal to G1MaxNewSizePercent";
    }
    if (flags->UseSerialGC)
        flags->ParallelGCThreads = 0;
    else if (!flags->ParallelGCThreads)
        FLAG_SET_ERGONOMIC(flags, ParallelGCThreads, default_workers(machine.processors));
    return NULL;
}
