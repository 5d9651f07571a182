// heap_property_test.c: several threads mutate random graphs, each against a shadow model of its
// own, in a heap small enough to force every rare path. Whatever the collectors do, each graph must
// stay equal to its model, and a reference may be cleared only if the model does not reach its
// referent.
//
// They also race on one shared array, whose objects can be checked without a model.
//
// Arguments: [first seed [seeds [text that a configuration's options must contain]]].
#include <stdio.h>

#include "base/os.h"
#include "base/vector.h"
#include "mock_client.h"
#include "unit.h"

enum {
    THREADS = 3,
    STEPS = 12000,
    EXTRA_SEEDS = 40,
    SHARED_SLOTS = 4,
    SHARED_DEPTH = 6,
    STEPS_PER_COMPARISON = 1000,
    SCRATCH_ROOT = MOCK_ROOTS - 1, // not part of the model
    SET_ROOTS = 80,                // more than one chunk of a root set
    MODEL_ROOTS = SCRATCH_ROOT + SET_ROOTS,
};

// The model of one object. Its index among the shadows is its number, and 0 stands for NULL.
struct shadow {
    enum mock_type type;
    int32_t length;
    int32_t hash;
    uint32_t *fields;
    uint32_t referent;
    bool revived;           // it may have been unreachable once, and lost its weak slots then
    uint32_t compared_in;   // the last comparison that reached it
    struct object *address; // during that comparison
};

struct player {
    struct mock_thread thread;
    struct mock_heap *mock;
    uint64_t random;
    uint32_t comparison;
    VECTOR(struct shadow) shadows;
    struct object **set_slots[SET_ROOTS];
    uint32_t roots[MODEL_ROOTS];
    struct object **weak_slots[SET_ROOTS];
    uint32_t weak_roots[SET_ROOTS];
};

// An object and its number.
struct pair {
    struct object *object;
    uint32_t number;
};

static char running[256];

#define EXPECT(condition) CHECK(condition, "%s fails with %s", #condition, running)

static uint32_t below(struct player *player, uint32_t bound) {
    player->random = player->random * UINT64_C(6364136223846793005) + 1442695040888963407;
    return (uint32_t)((player->random >> 32) * bound >> 32);
}

static struct shadow *shadow_of(struct player *player, struct pair pair) {
    return &player->shadows.items[pair.number];
}

static uint32_t field_count(const struct shadow *shadow) {
    switch (shadow->type) {
    case MOCK_BYTES: return 0;
    case MOCK_ARRAY: return (uint32_t)shadow->length;
    case MOCK_SIZED: return 2 + (uint32_t)shadow->length;
    case MOCK_LARGE: return 3;
    default: return 2;
    }
}

static void *field_slot(struct player *player, struct pair pair, uint32_t field) {
    struct mutator *mutator = &player->thread.mutator;
    enum mock_type type = shadow_of(player, pair)->type;
    if (type == MOCK_ARRAY) return array_slot(mutator, pair.object, (int32_t)field);
    if (field < 2) return object_field(pair.object, field ? MOCK_SECOND : MOCK_FIRST);
    if (type == MOCK_LARGE) return object_field(pair.object, MOCK_LARGE_FAR);
    return object_field(pair.object, MOCK_SIZED_BYTES + (field - 2) * mutator->format.bytes);
}

static struct pair get_field(struct player *player, struct pair pair, uint32_t field) {
    return (struct pair){ref_load(&player->thread.mutator, field_slot(player, pair, field)),
                         shadow_of(player, pair)->fields[field]};
}

static struct pair get_root(struct player *player, uint32_t root) {
    struct object *object =
        root < SCRATCH_ROOT ? player->thread.roots[root] : *player->set_slots[root - SCRATCH_ROOT];
    return (struct pair){object, player->roots[root]};
}

static void set_root(struct player *player, uint32_t root, struct pair pair) {
    player->roots[root] = pair.number;
    if (root < SCRATCH_ROOT)
        player->thread.roots[root] = pair.object;
    else
        root_store(player->set_slots[root - SCRATCH_ROOT], pair.object);
}

// Comparing

static uint8_t pattern(uint32_t number, int32_t index) {
    return (uint8_t)(number * 31 + (uint32_t)index);
}

static void compare_object(struct player *player, struct pair pair) {
    EXPECT(!pair.object == !pair.number);
    if (!pair.object) return;
    const struct shadow *shadow = shadow_of(player, pair);
    EXPECT(object_type(pair.object) == player->mock->types[shadow->type]);
    EXPECT(object_installed_hash(pair.object) == shadow->hash);
    if (shadow->type != MOCK_BYTES && shadow->type != MOCK_ARRAY)
        EXPECT(*mock_stamp(pair.object) == pair.number);
    else
        EXPECT(array_length(pair.object) == shadow->length);
    if (shadow->type != MOCK_BYTES) return;
    const uint8_t *bytes = array_elements(pair.object);
    for (int32_t i = shadow->length - 1; i >= 0; i -= 1 + i / 8)
        EXPECT(bytes[i] == pattern(pair.number, i));
}

static bool is_strongly_reached(struct player *player, uint32_t number) {
    return player->shadows.items[number].compared_in == player->comparison;
}

// A weak slot is right, or else is cleared and the model has let go of its object too.
static void compare_weak(struct player *player, struct object *object, uint32_t *number) {
    const struct shadow *shadow = &player->shadows.items[*number];
    if (!object && shadow->revived) *number = 0;
    if (!*number)
        EXPECT(!object);
    else if (is_strongly_reached(player, *number))
        EXPECT(object == shadow->address);
    else if (object)
        compare_object(player, (struct pair){object, *number});
    else
        *number = 0;
}

static void compare_graph(struct player *player) {
    player->comparison++;
    VECTOR(struct pair) unvisited = {0}, references = {0};
    for (uint32_t root = 0; root < MODEL_ROOTS; root++)
        VECTOR_PUSH(&unvisited, get_root(player, root));
    while (unvisited.count) {
        struct pair pair = VECTOR_POP(&unvisited);
        struct shadow *shadow = shadow_of(player, pair);
        if (!pair.number || is_strongly_reached(player, pair.number)) {
            EXPECT(pair.object == shadow->address);
            continue;
        }
        compare_object(player, pair);
        shadow->compared_in = player->comparison;
        shadow->address = pair.object;
        for (uint32_t field = 0; field < field_count(shadow); field++) {
            struct pair child = get_field(player, pair, field);
            if (child.object || child.number) VECTOR_PUSH(&unvisited, child);
        }
        if (shadow->type >= MOCK_SOFT) VECTOR_PUSH(&references, pair);
    }

    while (references.count) {
        struct pair pair = VECTOR_POP(&references);
        compare_weak(player, mock_get(&player->thread, pair.object, MOCK_REFERENT),
                     &shadow_of(player, pair)->referent);
    }
    for (int i = 0; i < SET_ROOTS; i++)
        compare_weak(player, *player->weak_slots[i], &player->weak_roots[i]);
    VECTOR_FREE(&unvisited);
    VECTOR_FREE(&references);
}

// Mutating

// The end of a short random walk from a root.
static struct pair pick(struct player *player) {
    struct pair pair = get_root(player, below(player, MODEL_ROOTS));
    for (uint32_t steps = below(player, 12); pair.object && steps > 0; steps--) {
        uint32_t count = field_count(shadow_of(player, pair));
        struct pair next = count ? get_field(player, pair, below(player, count)) : (struct pair){0};
        if (next.object) pair = next;
    }
    compare_object(player, pair);
    return pair;
}

// Stores `value` in a random field, by any of the accessors. Returns what was there.
static struct pair store_in(struct player *player, struct pair holder, struct pair value) {
    struct mutator *mutator = &player->thread.mutator;
    if (!holder.object || !field_count(shadow_of(player, holder))) return (struct pair){0};
    uint32_t field = below(player, field_count(shadow_of(player, holder)));
    void *slot = field_slot(player, holder, field);
    struct pair previous = get_field(player, holder, field);
    struct object *old = previous.object;
    switch (below(player, 4)) {
    case 0: EXPECT(ref_exchange(mutator, slot, value.object) == old); break;
    case 1: EXPECT(ref_compare_exchange(mutator, slot, old, value.object) == old); break;
    default: ref_store(mutator, slot, value.object);
    }
    shadow_of(player, holder)->fields[field] = value.number;
    return previous;
}

// What it displaces usually goes on living, so that the graph grows until the heap is full.
static void link_from_somewhere(struct player *player, struct pair value) {
    for (int tries = 0; tries < 8 && value.object; tries++)
        value = store_in(player, pick(player), value);
}

static struct pair add_shadow(struct player *player, struct object *object, enum mock_type type,
                              int32_t length) {
    struct pair pair = {object, player->shadows.count};
    struct shadow shadow = {.type = type, .length = length};
    shadow.fields = xcalloc(field_count(&shadow), sizeof *shadow.fields);
    VECTOR_PUSH(&player->shadows, shadow);
    if (type == MOCK_BYTES) {
        uint8_t *bytes = array_elements(object);
        for (int32_t i = length - 1; i >= 0; i -= 1 + i / 8) {
            EXPECT(bytes[i] == 0);
            bytes[i] = pattern(pair.number, i);
        }
    } else if (type != MOCK_ARRAY) {
        *mock_stamp(object) = pair.number;
    }
    return pair;
}

static int32_t random_length(struct player *player, enum mock_type type) {
    if (type == MOCK_SIZED) return (int32_t)below(player, 100);
    uint32_t scale = below(player, 200);
    uint32_t bound = scale < 150 ? 12 : scale < 190 ? 300 : scale < 199 ? 5000 : 100000;
    return (int32_t)below(player, type == MOCK_BYTES ? 8 * bound : bound / 2);
}

// When the heap is full, a player lets go of most of what it has.
static void drop_roots(struct player *player) {
    for (uint32_t root = 0; root < MODEL_ROOTS; root++)
        if (below(player, 8)) set_root(player, root, (struct pair){0});
    for (int i = 0; i < 100; i++) store_in(player, pick(player), (struct pair){0});
}

static void allocate(struct player *player) {
    static const enum mock_type types[] = {
        MOCK_NODE,  MOCK_NODE,  MOCK_NODE,  MOCK_NODE, MOCK_LARGE, MOCK_BYTES, MOCK_BYTES,
        MOCK_ARRAY, MOCK_ARRAY, MOCK_SIZED, MOCK_SOFT, MOCK_WEAK,  MOCK_FINAL, MOCK_PHANTOM};
    struct mock_thread *thread = &player->thread;
    enum mock_type type = types[below(player, COUNT_OF(types))];
    int32_t length = random_length(player, type);
    struct pair other = pick(player);
    thread->roots[SCRATCH_ROOT] = other.object;
    struct object *object = type >= MOCK_SOFT ? mock_new_reference(thread, type, SCRATCH_ROOT)
                                              : mock_new(thread, type, length);
    other.object = thread->roots[SCRATCH_ROOT];
    thread->roots[SCRATCH_ROOT] = NULL;
    if (!object) return drop_roots(player);

    struct pair pair = add_shadow(player, object, type, length);
    struct shadow *shadow = shadow_of(player, pair);
    if (type >= MOCK_SOFT) {
        shadow->referent = other.number;
    } else if (field_count(shadow)) {
        // A first store needs no barrier.
        ref_write(thread->mutator.format, field_slot(player, pair, 0), other.object);
        shadow->fields[0] = other.number;
    }
    if (below(player, 8)) {
        if (below(player, 3)) link_from_somewhere(player, pair);
        return;
    }
    uint32_t root = below(player, MODEL_ROOTS);
    struct pair displaced = get_root(player, root);
    set_root(player, root, pair);
    link_from_somewhere(player, displaced);
}

// Takes the only path to an object out of the graph and keeps it elsewhere: what a concurrent
// marker must not miss.
static void relocate(struct player *player) {
    link_from_somewhere(player, store_in(player, pick(player), (struct pair){0}));
}

static void copy_elements(struct player *player) {
    struct pair from = pick(player), to = below(player, 2) ? from : pick(player);
    struct shadow *source = shadow_of(player, from), *target = shadow_of(player, to);
    if (source->type != MOCK_ARRAY || target->type != MOCK_ARRAY) return;
    uint32_t count = below(player, (uint32_t)MIN(source->length, target->length) + 1);
    uint32_t from_index = below(player, (uint32_t)source->length - count + 1);
    uint32_t to_index = below(player, (uint32_t)target->length - count + 1);
    ref_copy(&player->thread.mutator, field_slot(player, to, to_index),
             field_slot(player, from, from_index), count);
    memmove(target->fields + to_index, source->fields + from_index, count * sizeof(uint32_t));
}

static void mark_revived(struct player *player, uint32_t number) {
    VECTOR(uint32_t) unvisited = {0};
    VECTOR_PUSH(&unvisited, number);
    for (player->comparison++; unvisited.count;) {
        struct shadow *shadow = &player->shadows.items[VECTOR_POP(&unvisited)];
        if (shadow->compared_in == player->comparison) continue;
        shadow->compared_in = player->comparison;
        shadow->revived = true;
        for (uint32_t field = 0; field < field_count(shadow); field++)
            if (shadow->fields[field]) VECTOR_PUSH(&unvisited, shadow->fields[field]);
    }
    VECTOR_FREE(&unvisited);
}

// Makes a weakly held object strong again, if it is still there.
static void revive(struct player *player) {
    struct mutator *mutator = &player->thread.mutator;
    struct pair pair = pick(player), revived;
    struct shadow *shadow = shadow_of(player, pair);
    uint32_t index = below(player, SET_ROOTS);
    if (shadow->type == MOCK_SOFT || shadow->type == MOCK_WEAK)
        revived = (struct pair){
            ref_load_referent(mutator, object_field(pair.object, MOCK_REFERENT)), shadow->referent};
    else
        revived =
            (struct pair){root_load_weak(player->weak_slots[index]), player->weak_roots[index]};
    if (!revived.object) return;
    compare_object(player, revived);
    mark_revived(player, revived.number);
    link_from_somewhere(player, revived);
}

static void make_weak_root(struct player *player) {
    struct pair pair = pick(player);
    uint32_t index = below(player, SET_ROOTS);
    root_store(player->weak_slots[index], pair.object);
    player->weak_roots[index] = pair.number;
}

static void hash_something(struct player *player) {
    struct pair pair = pick(player);
    if (pair.object)
        shadow_of(player, pair)->hash = object_hash(&player->thread.mutator, pair.object);
}

// Any player may take any player's references, so it touches only the links.
static void unlink_pending_references(struct player *player) {
    struct mock_thread *thread = &player->thread;
    for (struct object *next, *at = heap_take_pending_references(&thread->mutator); at; at = next) {
        bool is_final = object_type(at) == player->mock->types[MOCK_FINAL];
        EXPECT(is_final == (mock_get(thread, at, MOCK_REFERENT) != NULL));
        next = mock_get(thread, at, MOCK_DISCOVERED);
        mock_set(thread, at, MOCK_DISCOVERED, NULL);
    }
}

// In a shared chain, each node's stamp is one more than the next one's, down to 1.
static uint64_t check_shared_chain(struct player *player, struct object *node) {
    if (!node) return 0;
    EXPECT(object_type(node) == player->mock->types[MOCK_NODE]);
    EXPECT(*mock_stamp(node) ==
           1 + check_shared_chain(player, mock_get(&player->thread, node, MOCK_FIRST)));
    return *mock_stamp(node);
}

static void race_on_shared_array(struct player *player) {
    struct mutator *mutator = &player->thread.mutator;
    struct object *node = mock_new(&player->thread, MOCK_NODE, 0);
    if (!node) return;
    struct object *array = player->mock->main.roots[0];
    void *slot = array_slot(mutator, array, (int32_t)below(player, SHARED_SLOTS));
    void *other = array_slot(mutator, array, (int32_t)below(player, SHARED_SLOTS));
    struct object *head = ref_load(mutator, slot);
    uint64_t depth = check_shared_chain(player, head) % SHARED_DEPTH;
    *mock_stamp(node) = depth + 1;
    mock_set(&player->thread, node, MOCK_FIRST, depth ? head : NULL);
    ref_compare_exchange(mutator, slot, head, node);
    ref_store(mutator, slot, ref_exchange(mutator, other, ref_exchange(mutator, slot, NULL)));
}

static void take_step(struct player *player) {
    struct mutator *mutator = &player->thread.mutator;
    uint32_t choice = below(player, 10000);
    if (choice < 5500) return allocate(player);
    if (choice < 6500) return link_from_somewhere(player, pick(player));
    if (choice < 8300) return relocate(player);
    if (choice < 8320) return set_root(player, below(player, MODEL_ROOTS), pick(player));
    if (choice < 8750) return race_on_shared_array(player);
    if (choice < 9050) return copy_elements(player);
    if (choice < 9100) return revive(player);
    if (choice < 9300) return make_weak_root(player);
    if (choice < 9600) return hash_something(player);
    if (choice < 9700) return unlink_pending_references(player);
    if (choice < 9702) return heap_collect(mutator, GC_CAUSE_METADATA_THRESHOLD);
    if (choice < 9710) return heap_collect_young(mutator, GC_CAUSE_ALLOCATION_FAILURE);
    mutator_enter_safe_region(mutator);
    mutator_leave_safe_region(mutator);
}

static void *play(void *argument) {
    struct player *player = argument;
    struct heap *heap = player->mock->heap;
    mock_attach(player->mock, &player->thread);
    VECTOR_PUSH(&player->shadows, (struct shadow){0});
    // The owned set is held by an object in the strong one.
    struct root_set *strong = root_set_create(heap, ROOTS_STRONG, NULL);
    struct root_set *weak = root_set_create(heap, ROOTS_WEAK, NULL);
    struct object *owner;
    while (!(owner = mock_new(&player->thread, MOCK_SIZED, 0)))
        mutator_poll(&player->thread.mutator);
    struct root_set *owned = root_set_create(heap, ROOTS_OWNED, NULL);
    *(struct root_set **)object_field(owner, MOCK_SIZED_OWNER) = owned;
    root_set_add(strong, owner);
    for (int i = 0; i < SET_ROOTS; i++) {
        player->set_slots[i] = root_set_add(i % 8 ? owned : strong, NULL);
        player->weak_slots[i] = root_set_add(weak, NULL);
    }

    for (int step = 1; step <= STEPS; step++) {
        take_step(player);
        mutator_poll(&player->thread.mutator);
        if (step % STEPS_PER_COMPARISON == 0) compare_graph(player);
    }

    for (uint32_t root = 0; root < MODEL_ROOTS; root++) set_root(player, root, (struct pair){0});
    root_set_destroy(weak);
    mutator_detach(&player->thread.mutator);
    while (player->shadows.count) free(VECTOR_POP(&player->shadows).fields);
    VECTOR_FREE(&player->shadows);
    return NULL;
}

static unsigned first_seed = 1, seed_count = 1;
static const char *wanted_options = "";

// Also notes which of `events` the log has shown.
static void play_game(const char *options, unsigned seed, const char *const *events, bool *seen) {
    (void)snprintf(running, sizeof running, "seed %u and %s", seed, options);
    struct mock_heap *mock = mock_open("%s log:gc*", options);
    mock->main.roots[0] = mock_new(&mock->main, MOCK_ARRAY, SHARED_SLOTS);
    struct player players[THREADS];
    pthread_t threads[THREADS];
    mutator_enter_safe_region(&mock->main.mutator);
    for (unsigned i = 0; i < THREADS; i++) {
        players[i] = (struct player){.mock = mock, .random = (uint64_t)seed << 32 | i};
        assert_int_equal(pthread_create(&threads[i], NULL, play, &players[i]), 0);
    }
    for (unsigned i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    mutator_leave_safe_region(&mock->main.mutator);

    char *fault = heap_verify(&mock->main.mutator);
    CHECK(!fault, "%s, with %s", fault, running);
    assert_int_equal(mock->dead_sets, 0);
    mock_close(mock);
    for (int i = 0; events[i]; i++) seen[i] |= mock_has_logged(events[i]);
}

// Plays in each shape of heap, and goes on with more seeds until the logs have shown all `events`.
static void play_collector(const char *collector, const char *const *events) {
    static const char *const heaps[] = {
        "InitialHeapSize=8m MaxHeapSize=8m ParallelGCThreads=2 VerifyAfterGC=true",
        "InitialHeapSize=2m MaxHeapSize=16m ParallelGCThreads=1 UseCompressedOops=false "
        "MaxTenuringThreshold=1 PretenureSizeThreshold=20k VerifyAfterGC=true",
        "MaxHeapSize=5g InitialHeapSize=12m NewSize=2m MaxNewSize=2m ParallelGCThreads=16 "
        "CMSScavengeBeforeRemark=true GCStressInterval=300 SoftRefLRUPolicyMSPerMB=0 "
        "MaxTenuringThreshold=16",
        "InitialHeapSize=4m MaxHeapSize=4m NewSize=3m ParallelGCThreads=3 GCStressInterval=2000 "
        "MaxTenuringThreshold=0 UseAdaptiveSizePolicy=false VerifyAfterGC=true",
    };
    bool seen[8] = {0};
    const char *missing = NULL;
    for (unsigned seed = first_seed; seed < first_seed + seed_count || missing; seed++) {
        if (seed == first_seed + seed_count + EXTRA_SEEDS)
            fail_msg("no game with %s logged \"%s\"", collector, missing);
        for (size_t i = 0; i < COUNT_OF(heaps); i++) {
            AUTO_FREE char *options = xformat("%s %s", collector, heaps[i]);
            if (strstr(options, wanted_options)) play_game(options, seed, events, seen);
        }
        missing = NULL;
        for (int i = 0; events[i] && !*wanted_options; i++)
            if (!seen[i]) missing = events[i];
    }
}

static const char *const GENERATIONAL_EVENTS[] = {"Pause Young", "Pause Full", "Promotion failed",
                                                  NULL};

TEST(serial_keeps_the_graph) {
    play_collector("UseSerialGC=true", GENERATIONAL_EVENTS);
}

TEST(parnew_keeps_the_graph) {
    play_collector("UseParNewGC=true", GENERATIONAL_EVENTS);
}

TEST(parallel_keeps_the_graph) {
    play_collector("UseParallelGC=true", GENERATIONAL_EVENTS);
}

TEST(cms_keeps_the_graph) {
    play_collector("UseConcMarkSweepGC=true CMSInitiatingOccupancyFraction=5",
                   (const char *[]){"Pause Remark", "Concurrent Reset", "Concurrent Mode Failure",
                                    "Promotion failed", NULL});
}

TEST(g1_keeps_the_graph) {
    play_collector("UseG1GC=true InitiatingHeapOccupancyPercent=5 G1UseAdaptiveIHOP=false "
                   "G1HeapWastePercent=0",
                   (const char *[]){"Pause Cleanup", "(Mixed)", "To-space exhausted", "Pause Full",
                                    "Humongous regions: 1->0", "Concurrent Mark Abort", NULL});
}

int main(int argc, char **argv) {
    if (argc > 1) first_seed = (unsigned)strtoul(argv[1], NULL, 10);
    if (argc > 2) seed_count = (unsigned)strtoul(argv[2], NULL, 10);
    if (argc > 3) wanted_options = argv[3];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(serial_keeps_the_graph),   cmocka_unit_test(parnew_keeps_the_graph),
        cmocka_unit_test(parallel_keeps_the_graph), cmocka_unit_test(cms_keeps_the_graph),
        cmocka_unit_test(g1_keeps_the_graph),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
