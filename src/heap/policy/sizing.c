#include "heap/policy/sizing.h"

#define HEAP_ALIGNMENT (2 * MB)
#define SMALL_HEAP_BYTES (126 * MB) // up to here, a default heap may take MinRAMPercentage
#define SMALLEST_DEFAULT_BYTES (8 * MB)
#define LARGEST_NARROW_DEFAULT_BYTES (24 * GB) // with room for any collector's reservation
#define LARGEST_HEAP_BYTES (64 * KB * GB)

static size_t percent_of(uint64_t bytes, double percent) {
    return (size_t)MIN((double)bytes * percent / 100, (double)LARGEST_HEAP_BYTES);
}

static size_t default_max_bytes(const struct flags *flags, uint64_t memory_bytes) {
    size_t small = percent_of(memory_bytes, flags->MinRAMPercentage);
    size_t bytes = small < SMALL_HEAP_BYTES
                       ? small
                       : MAX(percent_of(memory_bytes, flags->MaxRAMPercentage), SMALL_HEAP_BYTES);
    bool share_given = FLAG_IS_GIVEN(flags, MaxRAM) || FLAG_IS_GIVEN(flags, MaxRAMPercentage);
    if (flags->UseCompressedOops && !share_given) bytes = MIN(bytes, LARGEST_NARROW_DEFAULT_BYTES);
    return MAX(MAX(bytes, HEAP_ALIGNMENT), MAX(flags->InitialHeapSize, flags->MinHeapSize));
}

#define TAKE_FRACTION(flags, fraction, percentage)                           \
    if (FLAG_IS_GIVEN(flags, fraction) && !FLAG_IS_GIVEN(flags, percentage)) \
    FLAG_SET(flags, percentage, 100.0 / (double)(flags)->fraction, FLAG_ORIGIN(flags, fraction))

const char *choose_heap_sizes(struct flags *flags, struct machine machine) {
    TAKE_FRACTION(flags, MaxRAMFraction, MaxRAMPercentage);
    TAKE_FRACTION(flags, MinRAMFraction, MinRAMPercentage);
    TAKE_FRACTION(flags, InitialRAMFraction, InitialRAMPercentage);
    uint64_t memory_bytes =
        FLAG_IS_GIVEN(flags, MaxRAM) ? flags->MaxRAM : MIN(machine.memory_bytes, flags->MaxRAM);
    size_t max = flags->MaxHeapSize ? flags->MaxHeapSize : default_max_bytes(flags, memory_bytes);
    size_t initial = flags->InitialHeapSize, min = flags->MinHeapSize;
    if (initial > max) return "Initial heap size set to a larger value than the maximum heap size";
    if (min > max) return "Incompatible minimum and maximum heap sizes specified";
    if (initial && min > initial) return "Incompatible minimum and initial heap sizes specified";
    if (max < HEAP_ALIGNMENT) return "Too small maximum heap";
    if (max > LARGEST_HEAP_BYTES) return "Too large maximum heap";
    if (initial && initial < MB) return "Too small initial heap";
    if (min && min < MB) return "Too small minimum heap";
    if (flags->MinHeapFreeRatio > flags->MaxHeapFreeRatio)
        return "MinHeapFreeRatio must be less than or equal to MaxHeapFreeRatio";

    size_t least_default = MIN(MIN(flags->NewSize, max) + SMALLEST_DEFAULT_BYTES, max);
    if (!initial)
        initial = clamp_size(percent_of(memory_bytes, flags->InitialRAMPercentage),
                             MAX(least_default, min), max);
    if (!min) min = MIN(least_default, initial);
    FLAG_SET_ERGONOMIC(flags, MaxHeapSize, align_up(max, HEAP_ALIGNMENT));
    FLAG_SET_ERGONOMIC(flags, InitialHeapSize, align_up(initial, HEAP_ALIGNMENT));
    FLAG_SET_ERGONOMIC(flags, MinHeapSize, align_up(min, HEAP_ALIGNMENT));
    return NULL;
}

// What is left of `heap_bytes` beside a young generation, within old's own bounds.
static size_t old_share(const struct generation_sizes *sizes, size_t heap_bytes,
                        size_t young_bytes) {
    return clamp_size(heap_bytes - MIN(young_bytes, heap_bytes), sizes->alignment,
                      sizes->old.max_bytes);
}

struct generation_sizes choose_generation_sizes(struct flags *flags) {
    bool own_ratio = flags->UseParallelGC && (FLAG_IS_GIVEN(flags, InitialSurvivorRatio) ||
                                              !FLAG_IS_GIVEN(flags, SurvivorRatio));
    struct generation_sizes sizes = {
        .alignment = flags->UseParallelGC ? 512 * KB : 64 * KB,
        .young_per_survivor =
            (unsigned)(own_ratio ? flags->InitialSurvivorRatio : flags->SurvivorRatio + 2),
    };
    size_t alignment = sizes.alignment, smallest = 3 * alignment, parts = flags->NewRatio + 1;
    size_t max =
        MAX(flags->MaxNewSize ? flags->MaxNewSize : flags->MaxHeapSize / parts, flags->NewSize);
    max = align_down(clamp_size(max, smallest, flags->MaxHeapSize - alignment), alignment);

    bool fixed_heap = flags->InitialHeapSize == flags->MaxHeapSize;
    size_t initial = fixed_heap       ? max
                     : flags->NewSize ? flags->NewSize
                                      : flags->InitialHeapSize / parts;
    initial = align_down(clamp_size(initial, smallest, max), alignment);
    size_t min =
        flags->MinHeapSize == flags->InitialHeapSize || flags->NewSize
            ? initial
            : align_down(clamp_size(flags->MinHeapSize / parts, smallest, initial), alignment);
    sizes.young = (struct size_bounds){min, initial, max};

    sizes.old.max_bytes = flags->MaxHeapSize - max;
    sizes.old.initial_bytes = old_share(&sizes, flags->InitialHeapSize, initial);
    sizes.old.min_bytes = MIN(old_share(&sizes, flags->MinHeapSize, min), sizes.old.initial_bytes);
    FLAG_SET_ERGONOMIC(flags, NewSize, initial);
    FLAG_SET_ERGONOMIC(flags, MaxNewSize, max);
    return sizes;
}

size_t survivor_bytes_for(const struct generation_sizes *sizes, size_t young_bytes) {
    return MAX(align_down(young_bytes / sizes->young_per_survivor, sizes->alignment),
               sizes->alignment);
}

size_t young_bytes_for(const struct flags *flags, const struct generation_sizes *sizes,
                       size_t old_bytes) {
    return clamp_size(align_down(old_bytes / flags->NewRatio, sizes->alignment),
                      sizes->young.initial_bytes, sizes->young.max_bytes);
}

// The size at which `free_percent` is free.
static size_t size_with_free(size_t used_bytes, uint64_t free_percent, struct size_bounds bounds) {
    size_t bytes = free_percent < 100 ? used_bytes * 100 / (100 - free_percent) : SIZE_MAX;
    return clamp_size(bytes, bounds.initial_bytes, bounds.max_bytes);
}

struct resize_decision decide_resize(const struct flags *flags, struct size_bounds bounds,
                                     size_t alignment, size_t used_bytes, size_t committed_bytes,
                                     unsigned shrink_percent) {
    size_t least = align_up(size_with_free(used_bytes, flags->MinHeapFreeRatio, bounds), alignment);
    size_t most = align_up(size_with_free(used_bytes, flags->MaxHeapFreeRatio, bounds), alignment);
    if (committed_bytes < least)
        return (struct resize_decision){least, 0, "less than MinHeapFreeRatio is free"};
    if (committed_bytes <= most)
        return (struct resize_decision){committed_bytes, 0, "the free part is within its bounds"};

    // By 0, 10, 40 and then 100 percent, so that one lull does not give everything back.
    if (!flags->ShrinkHeapInSteps) shrink_percent = 100;
    size_t shrink_bytes = align_down((committed_bytes - most) * shrink_percent / 100, alignment);
    return (struct resize_decision){committed_bytes - shrink_bytes,
                                    shrink_percent ? MIN(4 * shrink_percent, 100) : 10,
                                    "more than MaxHeapFreeRatio is free"};
}
