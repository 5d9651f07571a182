// heap.c: creating a heap: the choice of collector, and its place in the address space.
#include "heap/background.h"
#include "heap/gc_log.h"
#include "heap/policy/selection.h"
#include "heap/policy/sizing.h"

// A helper takes some tens of microseconds to wake.
static const int64_t SOLO_NS = 150 * 1000;

// Up to here, reading all of the card table costs less than a second store in every barrier.
static const size_t UNSUMMARIZED_BYTES = 2 * GB;

// The highest place below `ceiling` that is free, which leaves low addresses to the executable.
static char *reserve_below(uintptr_t ceiling, size_t bytes, size_t alignment) {
    const uintptr_t floor = 256 * MB, step = 256 * MB;
    for (uintptr_t end = ceiling; end >= floor + bytes; end -= step) {
        char *base = os_reserve_at(align_down(end - bytes, alignment), bytes);
        if (base) return base;
    }
    return NULL;
}

static void place_heap(struct heap *heap, size_t bytes, size_t alignment) {
    for (uint8_t shift = 0; heap->flags->UseCompressedOops && shift <= 3; shift += 3) {
        heap->base = reserve_below(4 * GB << shift, bytes, alignment);
        heap->format = (struct ref_format){true, shift, 4, 2};
        if (heap->base) return;
    }
    if (heap->flags->UseCompressedOops && FLAG_IS_GIVEN(heap->flags, UseCompressedOops))
        LOG_WARNING(heap->log, GC_HEAP_COOPS, "Max heap size too large for Compressed Oops");
    if (heap->flags->UseCompressedOops) FLAG_SET_ERGONOMIC(heap->flags, UseCompressedOops, false);
    heap->base = os_reserve(bytes, alignment);
    heap->format = (struct ref_format){false, 0, 8, 3};
}

// Pages are taken only as they are touched, so all of the heap is mapped at once, and a space's
// committed size is the limit that the collector keeps to.
char *heap_reserve(struct heap *heap, size_t bytes, size_t alignment) {
    place_heap(heap, bytes, MAX(alignment, OS_HUGE_PAGE_BYTES));
    if (heap->base) heap->end = heap->base + bytes;
    struct range range = {heap->base, heap->end};
    if (heap->base && os_commit(heap->base, bytes) && cards_init(&heap->cards, range) &&
        livemap_init(&heap->livemap, range) && shape_table_init(heap)) {
        if (heap->flags->MaxHeapSize > UNSUMMARIZED_BYTES)
            heap->cards.summary_base = summary_create(&heap->cards);
        return NULL;
    }
    return xformat("Could not reserve enough space for %zuKB object heap",
                   heap->flags->MaxHeapSize / KB);
}

void heap_advise_huge_pages(struct heap *heap, struct range range, size_t small_paged_bytes) {
    if (heap->flags->UseTransparentHugePages && range_bytes(range) > small_paged_bytes)
        os_advise_huge_pages(range.start + small_paged_bytes,
                             range_bytes(range) - small_paged_bytes);
}

static struct collector *create_collector(struct heap *heap, char **error) {
    struct flags *flags = heap->flags;
    struct machine machine = {
        .processors = flags->ActiveProcessorCount > 0 ? (unsigned)flags->ActiveProcessorCount
                                                      : (unsigned)os_cpu_count(),
        .memory_bytes = os_memory_bytes(),
    };
    const char *refusal = select_collector(flags, machine);
    if (!refusal) refusal = choose_heap_sizes(flags, machine);
    if (refusal) {
        *error = xstrdup(refusal);
        return NULL;
    }
    gang_init(&heap->gang, MAX(flags->ParallelGCThreads, 1), flags->GCStressInterval ? 0 : SOLO_NS);
    return flags->UseG1GC ? g1_create(heap, error) : generational_create(heap, error);
}

struct heap *heap_create(struct flags *flags, struct log *log, const struct heap_client *client,
                         char **error) {
    struct heap *heap = xcalloc(1, sizeof *heap);
    heap->flags = flags;
    heap->log = log;
    heap->client = *client;
    pthread_mutex_init(&heap->world.lock, NULL);
    pthread_mutex_init(&heap->satb.lock, NULL);
    pthread_mutex_init(&heap->prefaults.lock, NULL);
    root_table_init(&heap->roots);

    int64_t now_ns = os_monotonic_ns();
    heap->soft_clock_ms = now_ns / NS_PER_MS;
    struct collection_statistics none = {.last_end_ns = (uint64_t)now_ns};
    heap->statistics =
        (struct heap_statistics){.young = none, .full = none, .concurrent_pauses = none};

    heap->collector = create_collector(heap, error);
    if (!heap->collector) {
        heap_destroy(heap);
        return NULL;
    }
    mutator_init(heap, &heap->world.background, MUTATOR_SAFE);
    gc_log_start_up(heap);
    return heap;
}

void heap_destroy(struct heap *heap) {
    CHECK(!heap_first_mutator(heap), "destroying a heap to which a thread is attached");
    background_stop(heap);
    gang_destroy(&heap->gang);
    if (heap->collector) heap->collector->destroy(heap->collector);
    root_table_destroy(&heap->roots);
    shape_table_destroy(&heap->types);
    livemap_destroy(&heap->livemap);
    cards_destroy(&heap->cards);
    VECTOR_FREE(&heap->satb.logged);
    VECTOR_FREE(&heap->compacted);
    prefault_clear(&heap->prefaults);
    text_free(&heap->pause.explanation);
    if (heap->base) os_release(heap->base, (size_t)(heap->end - heap->base));
    free(heap);
}

bool heap_has_pending_references(const struct heap *heap) {
    return LOAD_ACQUIRE(&heap->pending_references);
}

struct object *heap_take_pending_references(struct mutator *self) {
    return __atomic_exchange_n(&self->heap->pending_references, NULL, __ATOMIC_SEQ_CST);
}

int64_t heap_soft_clock_ms(const struct heap *heap) {
    return heap->soft_clock_ms;
}

struct heap_usage heap_usage(const struct heap *heap) {
    return heap->collector->usage(heap->collector);
}

struct heap_statistics heap_statistics(const struct heap *heap) {
    return heap->statistics;
}

void heap_observe_collections(struct heap *heap,
                              void (*observer)(const struct collection_report *)) {
    heap->observer = observer;
}

const char *heap_collector_name(const struct heap *heap) {
    return heap->collector->name;
}

bool heap_contains(const struct heap *heap, const void *address) {
    return range_contains((struct range){heap->base, heap->end}, address);
}

bool heap_is_young(const struct heap *heap, const struct object *object) {
    return heap->collector->is_young(heap->collector, object);
}
