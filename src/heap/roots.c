// roots.c: root sets, as lists of aligned chunks, so that a slot's address gives its chunk.
//
// A free slot is NULL, so visiting needs no record of which slots are in use.
#include <string.h>

#include "heap/state.h"

enum { CHUNK_BYTES = 512, CHUNK_SLOTS = 59 };

#define ALL_SLOTS ((UINT64_C(1) << CHUNK_SLOTS) - 1)

struct root_chunk {
    struct root_set *set;
    struct root_chunk *next;
    struct root_chunk *next_with_room;
    uint64_t used_slots;
    uint32_t young_index; // in root_table.young_chunks, if `young`
    bool young;
    struct object *slots[CHUNK_SLOTS];
};

_Static_assert(sizeof(struct root_chunk) == CHUNK_BYTES, "a chunk fills its alignment");

#define FOR_EACH_CHUNK(chunk, set) \
    for (struct root_chunk *chunk = (set)->chunks; (chunk); (chunk) = (chunk)->next)

static struct root_chunk *chunk_of(const void *slot) {
    return (struct root_chunk *)align_down((uintptr_t)slot, CHUNK_BYTES);
}

static void add_young_chunk(struct root_table *table, struct root_chunk *chunk) {
    if (chunk->young) return;
    chunk->young_index = table->young_chunks.count;
    VECTOR_PUSH(&table->young_chunks, chunk);
    STORE_RELAXED(&chunk->young, true);
}

static void remove_young_chunk(struct root_table *table, struct root_chunk *chunk) {
    struct root_chunk *last = VECTOR_POP(&table->young_chunks);
    table->young_chunks.items[chunk->young_index] = last;
    last->young_index = chunk->young_index;
    chunk->young = false;
}

void root_table_init(struct root_table *table) {
    pthread_mutex_init(&table->lock, NULL);
    table->immortal.marked = true;
}

void root_table_destroy(struct root_table *table) {
    while (table->sets.count) root_set_destroy(table->sets.items[0]);
    VECTOR_FREE(&table->sets);
    VECTOR_FREE(&table->young_chunks);
}

struct root_set *root_set_create(struct heap *heap, enum root_kind kind, void *client_data) {
    if (kind == ROOTS_OWNED && !heap->flags->ClassUnloading) kind = ROOTS_STRONG;
    struct root_set *set = xmalloc(sizeof *set);
    LOCK_SCOPE(&heap->roots.lock);
    *set = (struct root_set){.marked = true,
                             .kind = kind,
                             .heap = heap,
                             .client_data = client_data,
                             .index = heap->roots.sets.count};
    VECTOR_PUSH(&heap->roots.sets, set);
    return set;
}

void root_set_destroy(struct root_set *set) {
    struct root_table *table = &set->heap->roots;
    LOCK_SCOPE(&table->lock);
    for (struct root_chunk *chunk = set->chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        if (chunk->young) remove_young_chunk(table, chunk);
        free(chunk);
    }
    struct root_set *last = VECTOR_POP(&table->sets);
    table->sets.items[set->index] = last;
    last->index = set->index;
    free(set);
}

void *root_set_client_data(const struct root_set *set) {
    return set->client_data;
}

bool root_set_contains(struct root_set *set, const void *address) {
    LOCK_SCOPE(&set->heap->roots.lock);
    FOR_EACH_CHUNK (chunk, set) {
        uintptr_t offset = (uintptr_t)address - (uintptr_t)chunk->slots;
        if (offset < sizeof chunk->slots)
            return offset % sizeof(void *) == 0 && chunk->used_slots >> offset / sizeof(void *) & 1;
    }
    return false;
}

struct root_set *root_set_of(struct object **slot) {
    return chunk_of(slot)->set;
}

struct object **root_set_add(struct root_set *set, struct object *object) {
    struct root_table *table = &set->heap->roots;
    LOCK_SCOPE(&table->lock);
    struct root_chunk *chunk = set->chunks_with_room;
    if (!chunk) {
        chunk = aligned_alloc(CHUNK_BYTES, CHUNK_BYTES);
        CHECK(chunk, "out of native memory");
        *chunk = (struct root_chunk){.set = set, .next = set->chunks};
        set->chunks = set->chunks_with_room = chunk;
    }
    int index = __builtin_ctzll(~chunk->used_slots);
    chunk->used_slots |= UINT64_C(1) << index;
    if (chunk->used_slots == ALL_SLOTS) set->chunks_with_room = chunk->next_with_room;
    STORE_RELEASE(&chunk->slots[index], object);
    if (object) add_young_chunk(table, chunk);
    return &chunk->slots[index];
}

void root_release(struct object **slot) {
    root_store(slot, NULL);
    struct root_chunk *chunk = chunk_of(slot);
    struct root_set *set = chunk->set;
    LOCK_SCOPE(&set->heap->roots.lock);
    if (chunk->used_slots == ALL_SLOTS) {
        chunk->next_with_room = set->chunks_with_room;
        set->chunks_with_room = chunk;
    }
    chunk->used_slots &= ~(UINT64_C(1) << (slot - chunk->slots));
}

// The barriers of a store. Only owned sets are read after a concurrent marking has begun.
static void note_store(struct object **slot, struct object *previous, struct object *stored) {
    struct root_chunk *chunk = chunk_of(slot);
    struct heap *heap = chunk->set->heap;
    if (chunk->set->kind == ROOTS_OWNED) satb_keep_alive(heap, previous);
    if (stored && !LOAD_RELAXED(&chunk->young)) {
        LOCK_SCOPE(&heap->roots.lock);
        add_young_chunk(&heap->roots, chunk);
    }
}

void root_store(struct object **slot, struct object *object) {
    note_store(slot, __atomic_exchange_n(slot, object, __ATOMIC_SEQ_CST), object);
}

struct object *root_compare_exchange(struct object **slot, struct object *expected,
                                     struct object *object) {
    if (COMPARE_AND_SWAP(slot, &expected, object)) note_store(slot, expected, object);
    return expected;
}

struct object *root_load_weak(struct object **slot) {
    struct object *object = LOAD_ACQUIRE(slot);
    satb_keep_alive(root_set_of(slot)->heap, object);
    return object;
}

void root_set_visit(struct root_set *set, struct root_visitor *visitor) {
    LOCK_SCOPE(&set->heap->roots.lock);
    FOR_EACH_CHUNK (chunk, set) {
        for (int i = 0; i < CHUNK_SLOTS; i++) {
            struct object *object = LOAD_ACQUIRE(&chunk->slots[i]);
            visit_root(visitor, &object);
        }
    }
}

void heap_for_each_root(struct heap *heap,
                        void (*visit)(struct root_set *set, enum root_kind kind,
                                      struct object *object, void *argument),
                        void *argument) {
    for (uint32_t i = 0; i < heap->roots.sets.count; i++) {
        struct root_set *set = heap->roots.sets.items[i];
        FOR_EACH_CHUNK (chunk, set)
            for (int slot = 0; slot < CHUNK_SLOTS; slot++)
                if (chunk->slots[slot]) visit(set, set->kind, chunk->slots[slot], argument);
    }
}

static void visit_chunk(struct root_chunk *chunk, struct root_visitor *visitor) {
    for (int i = 0; i < CHUNK_SLOTS; i++) visit_root(visitor, &chunk->slots[i]);
}

// A young collection treats every owned set as strong, even while a marking is under way.
static void visit_sets(struct root_table *table, bool weak, struct root_visitor *visitor) {
    if (visitor->young_only) {
        for (uint32_t i = 0; i < table->young_chunks.count; i++) {
            struct root_chunk *chunk = table->young_chunks.items[i];
            if ((chunk->set->kind == ROOTS_WEAK) == weak) visit_chunk(chunk, visitor);
        }
        return;
    }
    for (uint32_t i = 0; i < table->sets.count; i++) {
        struct root_set *set = table->sets.items[i];
        if ((set->kind == ROOTS_WEAK) != weak || (visitor->keep_alive && !set->marked)) continue;
        FOR_EACH_CHUNK (chunk, set) visit_chunk(chunk, visitor);
    }
}

void roots_visit_strong(struct heap *heap, struct root_visitor *visitor) {
    visit_sets(&heap->roots, false, visitor);
    visit_root(visitor, &heap->pending_references);
    FOR_EACH_MUTATOR (mutator, heap) heap->client.visit_thread_roots(mutator, visitor);
    if (heap->client.visit_global_roots)
        heap->client.visit_global_roots(heap->client.context, visitor);
}

void roots_visit_weak(struct heap *heap, struct root_visitor *visitor) {
    visit_sets(&heap->roots, true, visitor);
}

static void set_owned_marks(struct root_table *table, bool marked) {
    for (uint32_t i = 0; i < table->sets.count; i++) {
        struct root_set *set = table->sets.items[i];
        if (set->kind == ROOTS_OWNED && !set->dead) set->marked = marked;
    }
}

void roots_unmark_owned(struct heap *heap) {
    set_owned_marks(&heap->roots, false);
}

void roots_mark_owned(struct heap *heap) {
    set_owned_marks(&heap->roots, true);
}

void roots_report_dead(struct heap *heap) {
    // Backward, because destroying a set moves the last one into its place.
    for (uint32_t i = heap->roots.sets.count; i-- > 0;) {
        if (i >= heap->roots.sets.count) continue;
        struct root_set *set = heap->roots.sets.items[i];
        if (set->marked || set->dead) continue;
        set->dead = true;
        FOR_EACH_CHUNK (chunk, set) memset(chunk->slots, 0, sizeof chunk->slots);
        if (heap->client.root_set_died) heap->client.root_set_died(heap->client.context, set);
    }
    heap->pause.unloading = true;
}

static struct object **find_young(struct heap *heap, struct root_chunk *chunk) {
    for (int i = 0; i < CHUNK_SLOTS; i++)
        if (chunk->slots[i] && heap_is_young(heap, chunk->slots[i])) return &chunk->slots[i];
    return NULL;
}

void roots_forget_old(struct heap *heap) {
    struct root_table *table = &heap->roots;
    for (uint32_t i = table->young_chunks.count; i-- > 0;) {
        struct root_chunk *chunk = table->young_chunks.items[i];
        if (!find_young(heap, chunk)) remove_young_chunk(table, chunk);
    }
}

struct object **roots_find_unremembered(struct heap *heap) {
    for (uint32_t i = 0; i < heap->roots.sets.count; i++) {
        FOR_EACH_CHUNK (chunk, heap->roots.sets.items[i]) {
            struct object **slot = chunk->young ? NULL : find_young(heap, chunk);
            if (slot) return slot;
        }
    }
    return NULL;
}
