// evacuate.c: copying in edge order: a slot is pushed when its holder is copied, and its object is
// copied only after it has been prefetched. Entries are slots, or runs of slots.
//
// A copied object's header becomes its new address. One for which there is no room is flagged as
// failed and scanned where it is. Workers that share the work race to install either with a
// compare-and-swap, and the loser takes its copy back.
#include "heap/trace/evacuate.h"

#include <string.h>

#include "heap/state.h"
#include "heap/trace/references.h"
#include "heap/trace/speculation.h"

enum { BUFFER_WASTE_FRACTION = 32, BYTES_PER_BUDGET = 256, SMALL_BYTES = 256, CARD_BATCHES = 128 };

// What the loop reads all the time. Its first members are constants in each instance of the loop.
struct copier {
    struct ref_format format;
    bool shared;
    bool regional;
    struct evacuation *evacuation;
    struct worker *worker;
    const struct shape *shapes;
    const struct card_table *cards;
    uintptr_t young_base;
    uintptr_t fates;
    unsigned region_shift;
};

ALWAYS_INLINE struct copier copier_for(struct evacuation *evacuation, struct worker *worker,
                                       bool narrow, bool shared, bool regional) {
    struct heap *heap = evacuation->tracer.heap;
    return (struct copier){ref_format_of_width(heap->format, narrow),
                           shared,
                           regional,
                           evacuation,
                           worker,
                           heap->types.shapes,
                           &heap->cards,
                           evacuation->young_base,
                           evacuation->fates,
                           evacuation->region_shift};
}

static struct copier general_copier(struct evacuation *evacuation, struct worker *worker) {
    return copier_for(evacuation, worker, evacuation->tracer.heap->format.narrow, false,
                      evacuation->fates);
}

ALWAYS_INLINE enum fate region_fate(const struct copier *copier, const void *address) {
    return *(const uint8_t *)(copier->fates + ((uintptr_t)address >> copier->region_shift));
}

// Of an object, or NULL, that has been found in a slot not yet updated.
ALWAYS_INLINE enum fate fate_of(const struct copier *copier, const struct object *object) {
    if (copier->regional) return object ? region_fate(copier, object) : FATE_IGNORED;
    return (uintptr_t)object >= copier->young_base ? FATE_EVACUATE_YOUNG : FATE_IGNORED;
}

ALWAYS_INLINE uint64_t forwarding_header(const void *copy) {
    return (uintptr_t)copy << 1 | HEADER_FORWARDED;
}

// Where an object is now, given its header; NULL if it has not been reached.
ALWAYS_INLINE struct object *forwardee(struct object *object, uint64_t header) {
    if (header & HEADER_FORWARDED) return (struct object *)((header ^ HEADER_FORWARDED) >> 1);
    return header & HEADER_FAILED ? object : NULL;
}

// Destinations

size_t evacuation_buffer_bytes(const struct heap *heap, size_t survivor_bytes) {
    size_t bytes = align_down(survivor_bytes / (32 * (size_t)heap->gang.active), KB);
    return MIN(MAX(bytes, KB), 64 * KB);
}

static void retire_buffer(struct evacuation *evacuation, struct worker *worker,
                          enum destination destination) {
    struct range *buffer = &worker->buffers[destination];
    if (range_bytes(*buffer) && !evacuation->give_back(evacuation, destination, *buffer))
        space_fill(&evacuation->tracer.heap->cards, *buffer);
    *buffer = (struct range){0};
}

static NOINLINE char *allocate_slow(struct evacuation *evacuation, struct worker *worker,
                                    enum destination destination, size_t bytes) {
    struct range *buffer = &worker->buffers[destination];
    bool worth_keeping = range_bytes(*buffer) > evacuation->buffer_bytes / BUFFER_WASTE_FRACTION;
    if (worth_keeping && !evacuation->give_back(evacuation, destination, *buffer))
        return evacuation->claim(evacuation, destination, bytes, bytes).start;
    if (worth_keeping) *buffer = (struct range){0};
    retire_buffer(evacuation, worker, destination);

    struct range claimed =
        evacuation->claim(evacuation, destination, bytes, MAX(bytes, evacuation->buffer_bytes));
    if (claimed.start) *buffer = (struct range){claimed.start + bytes, claimed.end};
    return claimed.start;
}

ALWAYS_INLINE char *allocate(const struct copier *copier, enum destination destination,
                             size_t bytes) {
    struct range *buffer = &copier->worker->buffers[destination];
    char *start = buffer->start;
    if (UNLIKELY(bytes > range_bytes(*buffer)))
        return allocate_slow(copier->evacuation, copier->worker, destination, bytes);
    buffer->start = start + bytes;
    return start;
}

static COLD void take_back(struct evacuation *evacuation, struct worker *worker,
                           enum destination destination, struct range copy) {
    // Memory that is given back must be as it was, which may have been zero.
    memset(copy.start, 0, range_bytes(copy));
    // A small copy always comes from the buffer.
    if (range_bytes(copy) <= evacuation->buffer_bytes / BUFFER_WASTE_FRACTION)
        worker->buffers[destination].start = copy.start;
    else
        space_fill(&evacuation->tracer.heap->cards, copy);
}

// Copying

// All but the header, with a few overlapping moves for the common sizes.
ALWAYS_INLINE void copy_fields(char *to, const char *from, size_t bytes) {
    if (bytes <= 24) {
        if (bytes == sizeof(struct object)) return;
        memcpy(to + 8, from + 8, 8);
        memcpy(to + bytes - 8, from + bytes - 8, 8);
    } else if (bytes <= 40) {
        memcpy(to + 8, from + 8, 16);
        memcpy(to + bytes - 16, from + bytes - 16, 16);
    } else if (bytes <= 72) {
        memcpy(to + 8, from + 8, 32);
        memcpy(to + bytes - 32, from + bytes - 32, 32);
    } else {
        memcpy(to + 8, from + 8, bytes - 8);
    }
}

// On failure, *header receives what another worker installed.
ALWAYS_INLINE bool install(const struct copier *copier, struct object *object, uint64_t *header,
                           uint64_t replacement) {
    if (copier->shared) return COMPARE_AND_SWAP(&object->header, header, replacement);
    object->header = replacement;
    return true;
}

ALWAYS_INLINE bool copy_and_claim(const struct copier *copier, struct object *object,
                                  uint64_t *header, char *copy, size_t bytes) {
    SPECULATIVE_COPY_BEGIN(copy, bytes);
    copy_fields(copy, (char *)object, bytes);
    SPECULATIVE_COPY_END();
    if (!install(copier, object, header, forwarding_header(copy))) return false;
    SPECULATIVE_COPY_WON(object + 1, bytes - sizeof *object);
    return true;
}

// Returns where the object now is, or NULL if another worker came first.
ALWAYS_INLINE struct object *move(const struct copier *copier, struct object *object,
                                  uint64_t *header, size_t bytes, bool may_stay_young) {
    struct worker *worker = copier->worker;
    unsigned age = *header >> HEADER_AGE_SHIFT & HEADER_AGE_MASK;
    if (age < worker->tenuring_threshold && may_stay_young) {
        char *copy = allocate(copier, TO_SURVIVOR, bytes);
        if (LIKELY(copy)) {
            unsigned older = age < HEADER_AGE_MASK;
            ((struct object *)copy)->header = *header + ((uint64_t)older << HEADER_AGE_SHIFT);
            if (LIKELY(copy_and_claim(copier, object, header, copy, bytes))) {
                worker->age_bytes[age + older] += bytes;
                return (struct object *)copy;
            }
            take_back(copier->evacuation, worker, TO_SURVIVOR, (struct range){copy, copy + bytes});
            return NULL;
        }
        // If not even this fits, there is no use in asking again.
        if (bytes <= SMALL_BYTES) worker->tenuring_threshold = 0;
    }

    char *copy = allocate(copier, TO_OLD, bytes);
    if (LIKELY(copy)) {
        ((struct object *)copy)->header = *header;
        if (LIKELY(copy_and_claim(copier, object, header, copy, bytes))) {
            cards_record_object(copier->cards, copy, bytes);
            worker->old_bytes[may_stay_young ? age : AGE_COUNT] += bytes;
            return (struct object *)copy;
        }
        take_back(copier->evacuation, worker, TO_OLD, (struct range){copy, copy + bytes});
        return NULL;
    }

    if (!install(copier, object, header, *header | HEADER_FAILED)) return NULL;
    VECTOR_PUSH(&worker->unmoved, object);
    return object;
}

// Scanning

struct pusher {
    const struct copier *copier;
    struct work_cursor *cursor;
    // From a slot to where its value is read. Reading a copy just made would wait for the stores.
    ptrdiff_t to_original;
};

ALWAYS_INLINE void push_slot(void *context, char *slot) {
    const struct pusher *pusher = context;
    struct object *target = slot_read(pusher->copier->format, slot + pusher->to_original);
    if (fate_of(pusher->copier, target) != FATE_IGNORED) *pusher->cursor->top++ = (uintptr_t)slot;
}

ALWAYS_INLINE void push_slots(const struct copier *copier, struct work_cursor *cursor,
                              struct slot_run run) {
    visit_slots_backward(copier->format, run, push_slot, &(struct pusher){copier, cursor, 0});
}

// All that the reference map does not cover.
static NOINLINE void scan_rest(struct evacuation *evacuation, struct worker *worker,
                               const struct shape *shape, struct object *object) {
    struct copier copier = general_copier(evacuation, worker);
    work_push_run(worker, copier.format, shape_slot_run(shape, object));
    if (shape->kind != SHAPE_COMPLEX) return;

    const struct layout *layout = shape->layout;
    for (uint32_t i = 0; i < layout->reference_count; i++)
        work_push(worker, work_run(object_field(object, layout->reference_offsets[i]), 1));
    if (!layout_is_reference(layout)) return;
    char *slot = object_field(object, layout->referent_offset);
    enum fate fate = fate_of(&copier, slot_read(copier.format, slot));
    if (fate == FATE_IGNORED) return;
    if (fate < FATE_EVACUATE_YOUNG ||
        !references_discover(&evacuation->tracer, worker, object, layout))
        work_push(worker, (uintptr_t)slot);
}

// Returns the object's new address, having copied it and pushed its slots if it was the first to.
ALWAYS_INLINE struct object *forward(const struct copier *copier, struct work_cursor *cursor,
                                     struct object *object, enum fate fate, int *budget) {
    uint64_t header = copier->shared ? LOAD_ACQUIRE(&object->header) : object->header;
    if (header & (HEADER_FORWARDED | HEADER_FAILED)) return forwardee(object, header);

    const struct shape *shape = &copier->shapes[header_type(header)];
    size_t bytes = shape_bytes(shape, object);
    struct object *copy = move(copier, object, &header, bytes, fate == FATE_EVACUATE_YOUNG);
    if (copier->shared && UNLIKELY(!copy)) return forwardee(object, header);
    cursor->previous = (uintptr_t)object;

    char *slot;
    struct pusher pusher = {copier, cursor, (char *)object - (char *)copy};
    FOR_EACH_MAPPED_SLOT (slot, shape, copy) push_slot(&pusher, slot);
    if (LIKELY(shape->kind == SHAPE_PLAIN)) return copy;
    *budget -= (int)(bytes / BYTES_PER_BUDGET);
    if (shape->kind == SHAPE_PRIMITIVE_ARRAY) return copy;
    if (shape->kind == SHAPE_REFERENCE_ARRAY && array_length(copy) <= WORK_RUN_STEP) {
        push_slots(copier, cursor, shape_slot_run(shape, copy));
    } else {
        copier->worker->top = cursor->top;
        scan_rest(copier->evacuation, copier->worker, shape, copy);
        cursor->top = copier->worker->top;
    }
    return copy;
}

// Keeps the card table's invariant for a slot that now refers to `target`.
ALWAYS_INLINE void remember(const struct copier *copier, char *slot, struct object *target) {
    if (copier->regional) {
        if (region_fate(copier, slot) != FATE_SURVIVOR &&
            region_fate(copier, target) != FATE_IGNORED)
            cards_dirty(copier->cards, slot);
    } else if ((uintptr_t)slot < copier->young_base && (uintptr_t)target >= copier->young_base) {
        cards_dirty(copier->cards, slot);
    }
}

ALWAYS_INLINE void evacuate_slice(struct evacuation *evacuation, struct worker *worker, bool narrow,
                                  bool shared, bool regional) {
    const struct copier copier = copier_for(evacuation, worker, narrow, shared, regional);
    struct work_cursor cursor = cursor_load(worker);

    for (int budget = WORK_SLICE; budget > 0; budget--) {
        cursor_make_room(worker, &cursor);
        struct work_item item;
        if (cursor.top != worker->base) {
            uintptr_t entry = *--cursor.top;
            if (UNLIKELY(work_count(entry))) {
                push_slots(&copier, &cursor, cursor_split_run(&cursor, copier.format, entry));
                continue;
            }
            item.slot = (char *)entry;
            item.object = slot_read(copier.format, item.slot);
            if (!cursor_is_nearby(&cursor, item.object)) {
                work_prefetch(item.object);
                if (!cursor_exchange(worker, &cursor, &item)) continue;
            }
        } else if (!cursor_dequeue(worker, &cursor, &item)) {
            break;
        }

        enum fate fate = regional ? region_fate(&copier, item.object) : FATE_EVACUATE_YOUNG;
        if (UNLIKELY(fate == FATE_WATCHED)) {
            evacuation->watched_reached(evacuation, item.slot, item.object);
            continue;
        }
        struct object *copy = forward(&copier, &cursor, item.object, fate, &budget);
        slot_write(copier.format, item.slot, copy);
        remember(&copier, item.slot, copy);
    }
    cursor_save(worker, &cursor);
}

#define DEFINE_SLICE(name, narrow, shared, regional)                                  \
    static NOINLINE void name(struct evacuation *evacuation, struct worker *worker) { \
        evacuate_slice(evacuation, worker, narrow, shared, regional);                 \
    }

DEFINE_SLICE(slice_alone, true, false, false)
DEFINE_SLICE(slice_shared, true, true, false)
DEFINE_SLICE(slice_regions_alone, true, false, true)
DEFINE_SLICE(slice_regions_shared, true, true, true)
DEFINE_SLICE(slice_wide_alone, false, false, evacuation->fates)
DEFINE_SLICE(slice_wide_shared, false, true, evacuation->fates)

static struct evacuation *evacuation_of(struct tracer *tracer) {
    return CONTAINER_OF(tracer, struct evacuation, tracer);
}

static void drain(struct tracer *tracer, struct worker *worker, bool shared) {
    struct evacuation *evacuation = evacuation_of(tracer);
    if (!tracer->heap->format.narrow)
        (shared ? slice_wide_shared : slice_wide_alone)(evacuation, worker);
    else if (evacuation->fates)
        (shared ? slice_regions_shared : slice_regions_alone)(evacuation, worker);
    else
        (shared ? slice_shared : slice_alone)(evacuation, worker);
}

static struct object *survivor(struct tracer *tracer, struct object *object) {
    struct evacuation *evacuation = evacuation_of(tracer);
    struct copier copier = general_copier(evacuation, NULL);
    enum fate fate = fate_of(&copier, object);
    if (fate == FATE_WATCHED && evacuation->watched_is_dead(evacuation, object)) return NULL;
    return fate < FATE_EVACUATE_YOUNG ? object : forwardee(object, object->header);
}

// Roots

struct root_evacuator {
    struct root_visitor visitor;
    struct copier copier;
};

static void evacuate_root(struct root_visitor *visitor, struct object **slot) {
    const struct copier *copier = &CONTAINER_OF(visitor, struct root_evacuator, visitor)->copier;
    enum fate fate = fate_of(copier, *slot);
    if (fate == FATE_WATCHED) copier->evacuation->watched_reached(copier->evacuation, NULL, *slot);
    if (fate < FATE_EVACUATE_YOUNG) return;
    work_reserve(copier->worker, WORK_STEP_ROOM);
    struct work_cursor cursor = cursor_load(copier->worker);
    int budget = 0;
    *slot = forward(copier, &cursor, *slot, fate, &budget);
    cursor_save(copier->worker, &cursor);
}

static char *whole_cards_end(const struct carded_range *carded) {
    return (char *)align_down((uintptr_t)carded->memory.end, CARD_BYTES);
}

static void scan_cards(struct evacuation *evacuation, const struct carded_range *carded,
                       struct range part, struct worker *worker) {
    if (part.start < part.end &&
        summary_notes(&evacuation->tracer.heap->cards, evacuation->summary, part))
        worker->scanned_cards +=
            card_scan(&evacuation->card_scan, part, carded->marked_only, worker);
}

static void scan_card_piece(struct evacuation *evacuation, uint64_t piece, struct worker *worker) {
    const struct carded_range *carded = &evacuation->carded[piece / evacuation->pieces_per_range];
    char *start = carded->memory.start + piece % evacuation->pieces_per_range * CARD_SCAN_BYTES;
    char *end = MIN(start + CARD_SCAN_BYTES, whole_cards_end(carded));
    scan_cards(evacuation, carded, (struct range){start, end}, worker);
}

// Pieces are claimed several at a time once there are many, since most of a large heap's are clean.
static bool scan_more_cards(struct tracer *tracer, struct worker *worker) {
    struct evacuation *evacuation = evacuation_of(tracer);
    uint64_t count = evacuation->carded_count * evacuation->pieces_per_range;
    uint64_t batch = 1 + count / CARD_BATCHES;
    uint64_t first = __atomic_fetch_add(&evacuation->next_card_piece, batch, __ATOMIC_RELAXED);
    for (uint64_t piece = first; piece < MIN(first + batch, count); piece++)
        scan_card_piece(evacuation, piece, worker);
    return first < count;
}

// The card on which a range ends may be dirtied by promotion, so it is read before there is any.
static void begin_card_scan(struct evacuation *evacuation, struct worker *worker) {
    struct heap *heap = evacuation->tracer.heap;
    summary_gather(heap);
    if (heap->cards.summary_base) evacuation->summary = summary_create(&heap->cards);
    summary_move(&heap->cards, evacuation->summary, heap->cards.summary_base);
    for (size_t i = 0; i < evacuation->carded_count; i++) {
        const struct carded_range *carded = &evacuation->carded[i];
        size_t pieces = range_bytes(carded->memory) / CARD_SCAN_BYTES +
                        (range_bytes(carded->memory) % CARD_SCAN_BYTES != 0);
        evacuation->pieces_per_range = MAX(evacuation->pieces_per_range, pieces);
        struct range last = {whole_cards_end(carded), carded->memory.end};
        scan_cards(evacuation, carded, last, worker);
    }
    if (evacuation->promotes_into_gaps) trace_gather(&evacuation->tracer);
}

static void finish_worker(struct evacuation *evacuation, struct worker *worker) {
    retire_buffer(evacuation, worker, TO_SURVIVOR);
    retire_buffer(evacuation, worker, TO_OLD);
    for (unsigned age = 0; age < AGE_COUNT; age++) {
        evacuation->age_bytes[age] += worker->age_bytes[age];
        evacuation->survived_bytes += worker->age_bytes[age];
        evacuation->promoted_age_bytes[age] += worker->old_bytes[age];
        evacuation->promoted_bytes += worker->old_bytes[age];
        if (age < evacuation->tenuring_threshold)
            evacuation->overflow_bytes += worker->old_bytes[age];
    }
    evacuation->old_copied_bytes += worker->old_bytes[AGE_COUNT];
    evacuation->scanned_cards += worker->scanned_cards;
    worker->scanned_cards = 0;
    memset(worker->age_bytes, 0, sizeof worker->age_bytes);
    memset(worker->old_bytes, 0, sizeof worker->old_bytes);

    for (uint32_t i = 0; i < worker->unmoved.count; i++) {
        evacuation->failed = true;
        worker->unmoved.items[i]->header &= ~HEADER_FAILED;
        if (evacuation->left_behind) evacuation->left_behind(evacuation, worker->unmoved.items[i]);
    }
    VECTOR_FREE(&worker->unmoved);
}

void evacuate(struct evacuation *evacuation, struct heap *heap) {
    struct gang *gang = &heap->gang;
    struct tracer *tracer = &evacuation->tracer;
    *tracer = (struct tracer){
        .heap = heap, .drain = drain, .find_work = scan_more_cards, .survivor = survivor};
    evacuation->card_scan.heap = heap;
    evacuation->card_scan.card_base = heap->cards.card_base;
    references_begin(tracer, false);
    for (unsigned i = 0; i < gang->active; i++)
        gang->workers[i].tenuring_threshold = evacuation->tenuring_threshold;

    begin_card_scan(evacuation, gang->workers);
    struct root_evacuator roots = {{.visit = evacuate_root, .young_only = evacuation->young_only},
                                   general_copier(evacuation, gang->workers)};
    roots_visit_strong(heap, &roots.visitor);
    trace_to_end(tracer);
    references_process(tracer, evacuation->young_only);
    for (unsigned i = 0; i < gang->active; i++) finish_worker(evacuation, &gang->workers[i]);
    summary_destroy(&heap->cards, evacuation->summary);
}
