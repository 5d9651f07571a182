// heap_barrier_test.c: each barrier is needed. Every test plays one scene twice, and an object must
// survive it with the barrier and be lost without.
//
// Concurrent cycles are held still through the mutator list: while the test has the world stopped
// the marker cannot start, and while it only has the list locked the remark cannot.
#include <unistd.h>

#include "mock_client.h"
#include "unit.h"

#define SIZES "InitialHeapSize=16m MaxHeapSize=16m ParallelGCThreads=2 log:gc*"

enum { HOLDER, SOURCE, VICTIM, REFERENCE };

struct scene {
    struct mock_heap *mock;
    struct mock_thread *thread;
    struct mutator *mutator;
    struct object **roots;
    struct object **witness; // a weak root to the victim
};

// The holder and the source are old.
static struct scene open_scene(const char *collector) {
    struct mock_heap *mock = mock_open("%s " SIZES, collector);
    struct scene scene = {mock, &mock->main, &mock->main.mutator, mock->main.roots, NULL};
    scene.roots[HOLDER] = mock_new(scene.thread, MOCK_NODE, 0);
    scene.roots[SOURCE] = mock_new(scene.thread, MOCK_NODE, 0);
    heap_collect(scene.mutator, GC_CAUSE_EXPLICIT);
    scene.roots[VICTIM] = mock_new(scene.thread, MOCK_NODE, 0);
    scene.witness =
        root_set_add(root_set_create(mock->heap, ROOTS_WEAK, NULL), scene.roots[VICTIM]);
    return scene;
}

static bool close_scene(struct scene *scene) {
    bool survived = *scene->witness;
    mock_close(scene->mock);
    return survived;
}

static void await_log(struct scene *scene, const char *pattern) {
    mutator_enter_safe_region(scene->mutator);
    while (!mock_log_matches(pattern)) usleep(200);
    mutator_leave_safe_region(scene->mutator);
}

static void *first_slot(const struct scene *scene, int root) {
    return object_field(scene->roots[root], MOCK_FIRST);
}

static void store_first(struct scene *scene, int root, struct object *value, bool with_barriers) {
    if (with_barriers)
        ref_store(scene->mutator, first_slot(scene, root), value);
    else
        ref_write(scene->mutator->format, first_slot(scene, root), value);
}

static bool young_object_in_old_holder(const char *collector, bool with_barrier) {
    struct scene scene = open_scene(collector);
    store_first(&scene, HOLDER, scene.roots[VICTIM], with_barrier);
    scene.roots[VICTIM] = NULL;
    AUTO_FREE char *fault = heap_verify(scene.mutator);
    assert_int_equal(!fault, with_barrier);
    if (fault) assert_contains(fault, "the card that refers to it is clean");
    heap_collect_young(scene.mutator, GC_CAUSE_ALLOCATION_FAILURE);
    return close_scene(&scene);
}

TEST(young_collections_need_the_card_mark) {
    const char *const collectors[] = {"UseSerialGC=true", "UseParNewGC=true", "UseParallelGC=true",
                                      "UseConcMarkSweepGC=true", "UseG1GC=true"};
    for (size_t i = 0; i < COUNT_OF(collectors); i++) {
        assert_true(young_object_in_old_holder(collectors[i], true));
        assert_false(young_object_in_old_holder(collectors[i], false));
    }
}

// After the marker has finished with the holder, the holder is given an unmarked object.
static bool stored_behind_the_marker(bool with_barrier, bool then_young_collection) {
    struct scene scene = open_scene("UseConcMarkSweepGC=true");
    heap_collect(scene.mutator, GC_CAUSE_EXPLICIT);
    scene.roots[VICTIM] = NULL;
    heap_lock_mutators(scene.mutator);
    heap_collect(scene.mutator, GC_CAUSE_METADATA_THRESHOLD);
    await_log(&scene, "Concurrent Preclean [0-9]");
    store_first(&scene, HOLDER, root_load_weak(scene.witness), with_barrier);
    if (then_young_collection) heap_collect_young(scene.mutator, GC_CAUSE_ALLOCATION_FAILURE);
    heap_unlock_mutators(scene.mutator);
    await_log(&scene, "Concurrent Reset [0-9]");
    return close_scene(&scene);
}

TEST(cms_needs_the_card_mark) {
    assert_true(stored_behind_the_marker(true, false));
    assert_false(stored_behind_the_marker(false, false));
}

TEST(cms_remembers_cards_that_a_young_collection_cleans) {
    assert_true(stored_behind_the_marker(true, true));
    assert_false(stored_behind_the_marker(false, true));
}

enum path { THROUGH_FIELD, THROUGH_REFERENT, THROUGH_WEAK_ROOT };

static struct object *take_victim(struct scene *scene, enum path path, bool with_barrier) {
    struct object *victim = *scene->witness;
    if (path == THROUGH_FIELD) store_first(scene, SOURCE, NULL, with_barrier);
    if (path == THROUGH_WEAK_ROOT && with_barrier) victim = root_load_weak(scene->witness);
    if (path == THROUGH_REFERENT && with_barrier)
        victim =
            ref_load_referent(scene->mutator, object_field(scene->roots[REFERENCE], MOCK_REFERENT));
    return victim;
}

// Right after the snapshot, the victim moves into a new object, which the marker never reads.
static bool moved_after_the_snapshot(enum path path, bool with_barrier) {
    struct scene scene = open_scene("UseG1GC=true");
    if (path == THROUGH_FIELD) store_first(&scene, SOURCE, scene.roots[VICTIM], true);
    scene.roots[REFERENCE] = mock_new_reference(scene.thread, MOCK_WEAK, VICTIM);
    heap_collect(scene.mutator, GC_CAUSE_EXPLICIT);
    scene.roots[VICTIM] = NULL;

    heap_stop_world(scene.mutator);
    heap_collect(scene.mutator, GC_CAUSE_METADATA_THRESHOLD);
    scene.roots[HOLDER] = mock_new(scene.thread, MOCK_NODE, 0);
    store_first(&scene, HOLDER, take_victim(&scene, path, with_barrier), true);
    heap_resume_world(scene.mutator);
    await_log(&scene, "Concurrent Mark Cycle [0-9]");
    return close_scene(&scene);
}

TEST(g1_needs_the_log_of_overwritten_references) {
    assert_true(moved_after_the_snapshot(THROUGH_FIELD, true));
    assert_false(moved_after_the_snapshot(THROUGH_FIELD, false));
}

TEST(g1_needs_the_barrier_on_referents) {
    assert_true(moved_after_the_snapshot(THROUGH_REFERENT, true));
    assert_false(moved_after_the_snapshot(THROUGH_REFERENT, false));
}

TEST(g1_needs_the_barrier_on_weak_roots) {
    assert_true(moved_after_the_snapshot(THROUGH_WEAK_ROOT, true));
    assert_false(moved_after_the_snapshot(THROUGH_WEAK_ROOT, false));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(young_collections_need_the_card_mark),
        cmocka_unit_test(cms_needs_the_card_mark),
        cmocka_unit_test(cms_remembers_cards_that_a_young_collection_cleans),
        cmocka_unit_test(g1_needs_the_log_of_overwritten_references),
        cmocka_unit_test(g1_needs_the_barrier_on_referents),
        cmocka_unit_test(g1_needs_the_barrier_on_weak_roots),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
