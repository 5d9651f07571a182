// heap_test.c: the library's promises to a client, one scene each, under every collector.
#include <unistd.h>

#include "base/os.h"
#include "mock_client.h"
#include "unit.h"

static const char *collector;
static struct mock_heap *mock;
static struct mock_thread *thread;
static struct mutator *mutator;
static struct object **roots;

static void open_heap(const char *options) {
    mock =
        mock_open("%s=true MinHeapSize=16m InitialHeapSize=16m MaxHeapSize=16m ParallelGCThreads=2 "
                  "VerifyAfterGC=true %s",
                  collector, options);
    thread = &mock->main;
    mutator = &thread->mutator;
    roots = thread->roots;
}

static int close_heap(UNUSED void **state) {
    mock_close(mock);
    return 0;
}

static void collect_young(void) {
    heap_collect_young(mutator, GC_CAUSE_ALLOCATION_FAILURE);
}

static void collect_all(void) {
    heap_collect(mutator, GC_CAUSE_EXPLICIT);
}

static struct object *new_node(uint64_t stamp) {
    struct object *node = mock_new(thread, MOCK_NODE, 0);
    *mock_stamp(node) = stamp;
    return node;
}

static struct object *referent(int root) {
    return mock_get(thread, roots[root], MOCK_REFERENT);
}

// A bit for each of the first roots that was on the pending list.
static unsigned take_pending(void) {
    unsigned pending = 0;
    for (struct object *next, *at = heap_take_pending_references(mutator); at; at = next) {
        for (int root = 0; root < 8; root++) pending |= (unsigned)(roots[root] == at) << root;
        next = mock_get(thread, at, MOCK_DISCOVERED);
        mock_set(thread, at, MOCK_DISCOVERED, NULL);
    }
    return pending;
}

TEST(moving_keeps_the_hash_and_the_clients_bits) {
    open_heap("");
    roots[0] = new_node(7);
    struct object *before = roots[0];
    int32_t hash = object_hash(mutator, before);
    before->header |= HEADER_LOCKED | HEADER_WAITERS;
    collect_young();
    collect_all();
    assert_ptr_not_equal(roots[0], before);
    assert_int_equal(*mock_stamp(roots[0]), 7);
    assert_int_equal(object_installed_hash(roots[0]), hash);
    assert_int_equal(roots[0]->header & 7, HEADER_LOCKED | HEADER_WAITERS);
}

TEST(an_object_is_promoted_after_reaching_the_threshold) {
    open_heap("MaxTenuringThreshold=3 UseAdaptiveSizePolicy=false ExplainGC=true");
    roots[0] = new_node(1);
    for (int age = 1; age <= 3; age++) {
        collect_young();
        assert_true(heap_is_young(mock->heap, roots[0]));
    }
    assert_false(mock_has_logged("promoted by"));
    collect_young();
    assert_false(heap_is_young(mock->heap, roots[0]));
    assert_true(mock_has_logged("promoted by age, having reached MaxTenuringThreshold (3)"));
}

TEST(references_fire_strongest_first) {
    open_heap("");
    for (int full = 0; full < 2; full++) {
        void (*collect)(void) = full ? collect_all : collect_young;
        roots[0] = new_node(5);
        roots[1] = mock_new_reference(thread, MOCK_WEAK, 0);
        roots[2] = mock_new_reference(thread, MOCK_FINAL, 0);
        roots[3] = mock_new_reference(thread, MOCK_PHANTOM, 0);
        collect();
        assert_int_equal(take_pending(), 0);
        assert_ptr_equal(referent(1), roots[0]);

        roots[0] = NULL;
        collect();
        assert_int_equal(take_pending(), 1 << 1 | 1 << 2);
        assert_null(referent(1));
        assert_int_equal(*mock_stamp(referent(2)), 5);
        collect();
        assert_int_equal(take_pending(), 0);

        ref_clear_referent(mutator, object_field(roots[2], MOCK_REFERENT));
        collect_all();
        assert_int_equal(take_pending(), 1 << 3);
        assert_null(referent(3));
    }
}

TEST(soft_references_go_before_an_allocation_fails) {
    open_heap("UseGCOverheadLimit=false");
    roots[0] = mock_new(thread, MOCK_BYTES, 100000);
    roots[1] = mock_new_reference(thread, MOCK_SOFT, 0);
    roots[0] = NULL;
    collect_all();
    assert_non_null(referent(1));

    size_t count = 0;
    for (struct object *link; (link = mock_new(thread, MOCK_ARRAY, 10000)); count++) {
        ref_store(mutator, array_slot(mutator, link, 0), roots[0]);
        roots[0] = link;
    }
    assert_null(referent(1));
    assert_string_equal(heap_failure_message(mutator), "Java heap space");
    assert_in_range(count * 40016, 12 * MB, 16 * MB);
    roots[0] = NULL;
    assert_non_null(mock_new(thread, MOCK_BYTES, 4 * MB));
}

TEST(a_heap_that_starts_small_fills_to_its_maximum) {
    open_heap("MinHeapSize=4m InitialHeapSize=4m MaxHeapSize=32m UseGCOverheadLimit=false "
              "VerifyAfterGC=false");
    size_t bytes = 0;
    for (struct object *link; (link = mock_new(thread, MOCK_ARRAY, 1000)); bytes += 4016) {
        ref_store(mutator, array_slot(mutator, link, 0), roots[0]);
        roots[0] = link;
    }
    assert_in_range(bytes, 29 * MB, 32 * MB);
}

TEST(concurrent_collectors_grow_without_compacting) {
    open_heap("MaxHeapSize=512m NewSize=2m MaxNewSize=2m");
    for (int i = 0; i < 6; i++) roots[i] = mock_new(thread, MOCK_BYTES, 10 * MB);
    bool concurrent = mock->flags.UseConcMarkSweepGC || mock->flags.UseG1GC;
    assert_int_equal(heap_statistics(mock->heap).full.count == 0, concurrent);
}

TEST(a_large_heap_finds_dirty_cards_through_its_summary) {
    open_heap("MaxHeapSize=3g MaxTenuringThreshold=3 UseAdaptiveSizePolicy=false");
    assert_true(heap_barriers(mock->heap).needs_summary);
    roots[0] = new_node(1);
    collect_all();
    mock_set(thread, roots[0], MOCK_FIRST, new_node(2));
    for (int i = 0; i < 5; i++) collect_young();
    assert_int_equal(*mock_stamp(mock_get(thread, roots[0], MOCK_FIRST)), 2);

    uintptr_t summary_base = mutator->summary_base;
    struct object *young = new_node(3);
    mutator->summary_base = 0;
    mock_set(thread, roots[0], MOCK_FIRST, young);
    mutator->summary_base = summary_base;
    AUTO_FREE char *fault = heap_verify(mutator);
    assert_contains(fault, "the card that refers to it is clean");
}

TEST(reused_memory_is_zeroed) {
    open_heap("");
    for (int i = 0; i < 120; i++) {
        int32_t length = 1000 << i % 13;
        char *bytes = array_elements(mock_new(thread, MOCK_BYTES, length));
        assert_true(bytes[0] == 0 && memcmp(bytes, bytes + 1, (size_t)length - 1) == 0);
        memset(bytes, 0xff, (size_t)length);
    }
}

TEST(an_owned_set_lives_as_long_as_an_instance_of_its_type) {
    open_heap("");
    struct root_set *set = root_set_create(mock->heap, ROOTS_OWNED, NULL);
    struct layout layout = mock_node_layout();
    layout.owner = set;
    uint32_t type = layout_register(mock->heap, &layout);
    struct object **constant = root_set_add(set, new_node(9));
    roots[0] = mutator_allocate(mutator, type, MOCK_NODE_BYTES);
    collect_all();
    roots[0] = NULL;
    collect_young();
    assert_int_equal(mock->dead_sets, 0);
    assert_int_equal(*mock_stamp(*constant), 9);

    collect_all();
    collect_all();
    assert_int_equal(mock->dead_sets, 1);
    assert_ptr_equal(mock->last_dead_set, set);
    assert_null(*constant);
    layout_unregister(mock->heap, type);
    root_set_destroy(set);
    layout.owner = NULL;
    assert_int_equal(layout_register(mock->heap, &layout), type);
}

TEST(released_slots_are_reused) {
    open_heap("");
    struct root_set *set = root_set_create(mock->heap, ROOTS_STRONG, NULL);
    struct object **slots[200];
    for (size_t i = 0; i < COUNT_OF(slots); i++) slots[i] = root_set_add(set, new_node(i));
    root_release(slots[3]);
    assert_false(root_set_contains(set, slots[3]));
    assert_true(root_set_contains(set, slots[4]));
    assert_ptr_equal(root_set_add(set, new_node(3)), slots[3]);
    collect_young();
    for (size_t i = 0; i < COUNT_OF(slots); i++) assert_int_equal(*mock_stamp(*slots[i]), i);
}

TEST(references_are_copied_at_any_alignment_and_overlap) {
    open_heap("");
    enum { LENGTH = 40, COUNT = 21 };
    roots[0] = mock_new(thread, MOCK_ARRAY, LENGTH);
    for (int i = 0; i < LENGTH; i++) roots[1 + i] = new_node(0);
    for (int from = 0; from < 6; from++) {
        for (int to = 0; to < 6; to++) {
            for (int i = 0; i < LENGTH; i++)
                ref_store(mutator, array_slot(mutator, roots[0], i), roots[1 + i]);
            ref_copy(mutator, array_slot(mutator, roots[0], to),
                     array_slot(mutator, roots[0], from), COUNT);
            for (int i = 0; i < LENGTH; i++)
                assert_ptr_equal(ref_load(mutator, array_slot(mutator, roots[0], i)),
                                 roots[1 + (i >= to && i < to + COUNT ? i - to + from : i)]);
        }
    }
}

TEST(verification_names_a_stale_reference) {
    open_heap("");
    struct object *stale = new_node(1);
    collect_young();
    roots[0] = stale;
    AUTO_FREE char *fault = heap_verify(mutator);
    assert_contains(fault, "in the root at");
    assert_contains(fault, "not in use");
    roots[0] = NULL;
}

struct guest {
    struct mock_thread thread;
    pthread_t id;
    bool ready, may_leave, stayed_put;
    uint64_t polls;
};

static void await(struct mutator *self, const bool *flag) {
    mutator_enter_safe_region(self);
    while (!LOAD_ACQUIRE(flag)) usleep(100);
    mutator_leave_safe_region(self);
}

static void start_guest(struct guest *guest, void *(*run)(void *)) {
    assert_int_equal(pthread_create(&guest->id, NULL, run, guest), 0);
    await(mutator, &guest->ready);
}

static void join_guest(struct guest *guest) {
    STORE_RELEASE(&guest->may_leave, true);
    mutator_enter_safe_region(mutator);
    pthread_join(guest->id, NULL);
    mutator_leave_safe_region(mutator);
}

static void *hold_critical_section(void *argument) {
    struct guest *guest = argument;
    struct mutator *self = &guest->thread.mutator;
    mock_attach(mock, &guest->thread);
    mutator_enter_critical(self);
    struct object *held = guest->thread.roots[0] = mock_new(&guest->thread, MOCK_NODE, 0);
    STORE_RELEASE(&guest->ready, true);
    mutator_enter_safe_region(self);
    usleep(50000);
    mutator_leave_safe_region(self);
    guest->stayed_put = guest->thread.roots[0] == held;
    mutator_leave_critical(self);
    await(self, &guest->may_leave);
    mutator_detach(self);
    return NULL;
}

TEST(a_critical_section_delays_collection_and_fails_no_allocation) {
    open_heap("");
    struct guest guest = {0};
    start_guest(&guest, hold_critical_section);
    for (int i = 0; i < 400; i++) assert_non_null(mock_new(thread, MOCK_BYTES, 100000));
    join_guest(&guest);
    assert_true(guest.stayed_put);
    assert_true(heap_statistics(mock->heap).young.count > 0);
}

TEST(a_thread_allocates_beyond_eden_inside_its_own_critical_section) {
    open_heap("NewSize=2m MaxNewSize=2m");
    mutator_enter_critical(mutator);
    for (int i = 0; i < 80; i++) assert_non_null(mock_new(thread, MOCK_BYTES, 100000));
    mutator_leave_critical(mutator);
    assert_int_equal(heap_statistics(mock->heap).young.count, 0);
}

static void *count_polls(void *argument) {
    struct guest *guest = argument;
    mock_attach(mock, &guest->thread);
    for (STORE_RELEASE(&guest->ready, true); !LOAD_ACQUIRE(&guest->may_leave); guest->polls++)
        mutator_poll(&guest->thread.mutator);
    mutator_detach(&guest->thread.mutator);
    return NULL;
}

static void watch_guest(struct mutator *target, void *still) {
    const volatile uint64_t *polls = &CONTAINER_OF(target, struct guest, thread.mutator)->polls;
    uint64_t before = *polls;
    usleep(2000);
    *(bool *)still = *polls == before;
}

TEST(a_handshake_holds_its_target_and_spares_the_clients_poll_bit) {
    open_heap("");
    struct guest guest = {0};
    start_guest(&guest, count_polls);
    __atomic_fetch_or(&guest.thread.mutator.poll, MUTATOR_POLL_CLIENT, __ATOMIC_SEQ_CST);
    bool still = false;
    heap_lock_mutators(mutator);
    mutator_handshake(mutator, &guest.thread.mutator, watch_guest, &still);
    heap_unlock_mutators(mutator);
    join_guest(&guest);
    assert_true(still);
    assert_int_equal(guest.thread.mutator.poll, MUTATOR_POLL_CLIENT);
}

TEST(collection_goes_on_when_no_thread_can_be_started) {
    open_heap("ExplicitGCInvokesConcurrent=true GCStressInterval=1000");
    pthread_attr_t usual, impossible;
    pthread_getattr_default_np(&usual);
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, (size_t)1 << 47);
    pthread_setattr_default_np(&impossible);
    roots[0] = new_node(3);
    collect_all();
    pthread_setattr_default_np(&usual);
    pthread_attr_destroy(&usual);
    pthread_attr_destroy(&impossible);
    assert_int_equal(heap_statistics(mock->heap).full.count, 1);
    assert_int_equal(*mock_stamp(roots[0]), 3);
}

TEST(both_logs_record_a_full_collection) {
    open_heap("PrintGC=true log:gc");
    collect_all();
    assert_true(
        mock_log_matches("^\\[Full GC \\(System.gc\\(\\)\\)  .*, [0-9]\\.[0-9]{7} secs\\]$"));
    assert_true(mock_log_matches(
        "\\[gc\\] GC\\(0\\) Pause Full \\(System.gc\\(\\)\\) 0M->0M\\(1[56]M\\) [0-9.]+ms$"));
}

int main(void) {
#define HEAP_TEST(name) cmocka_unit_test_teardown(name, close_heap)
    const struct CMUnitTest tests[] = {
        HEAP_TEST(moving_keeps_the_hash_and_the_clients_bits),
        HEAP_TEST(an_object_is_promoted_after_reaching_the_threshold),
        HEAP_TEST(references_fire_strongest_first),
        HEAP_TEST(soft_references_go_before_an_allocation_fails),
        HEAP_TEST(a_heap_that_starts_small_fills_to_its_maximum),
        HEAP_TEST(concurrent_collectors_grow_without_compacting),
        HEAP_TEST(a_large_heap_finds_dirty_cards_through_its_summary),
        HEAP_TEST(reused_memory_is_zeroed),
        HEAP_TEST(an_owned_set_lives_as_long_as_an_instance_of_its_type),
        HEAP_TEST(released_slots_are_reused),
        HEAP_TEST(references_are_copied_at_any_alignment_and_overlap),
        HEAP_TEST(verification_names_a_stale_reference),
        HEAP_TEST(a_critical_section_delays_collection_and_fails_no_allocation),
        HEAP_TEST(a_thread_allocates_beyond_eden_inside_its_own_critical_section),
        HEAP_TEST(a_handshake_holds_its_target_and_spares_the_clients_poll_bit),
        HEAP_TEST(collection_goes_on_when_no_thread_can_be_started),
        HEAP_TEST(both_logs_record_a_full_collection),
    };
    const char *const collectors[] = {"UseSerialGC", "UseParNewGC", "UseParallelGC",
                                      "UseConcMarkSweepGC", "UseG1GC"};
    int failures = 0;
    for (size_t i = 0; i < COUNT_OF(collectors); i++) {
        collector = collectors[i];
        print_message("%s\n", collector);
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failures;
}
