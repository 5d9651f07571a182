// heap_policy_test.c: the policies, from numbers to decisions, with no heap.
#include "base/os.h"
#include "heap/policy/adaptive.h"
#include "heap/policy/initiation.h"
#include "heap/policy/pause_model.h"
#include "heap/policy/promotion.h"
#include "unit.h"

#define GIVE(name, value) FLAG_SET(&flags, name, value, FLAG_COMMAND_LINE)

static const struct machine SERVER = {4, 16 * GB};
static struct flags flags;

static int reset_flags(UNUSED void **state) {
    flags_init(&flags);
    return 0;
}

static struct generation_sizes generations(void) {
    assert_null(select_collector(&flags, SERVER));
    assert_null(choose_heap_sizes(&flags, SERVER));
    return choose_generation_sizes(&flags);
}

TEST(the_default_collector_follows_the_machine) {
    const struct {
        struct machine machine;
        bool g1;
    } cases[] = {{{2, 2 * GB}, true}, {{1, 64 * GB}, false}, {{16, 1 * GB}, false}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        flags_init(&flags);
        assert_null(select_collector(&flags, cases[i].machine));
        assert_int_equal(flags.UseG1GC, cases[i].g1);
        assert_int_equal(flags.UseSerialGC, !cases[i].g1);
    }
}

TEST(only_the_classic_pairs_are_legal) {
    GIVE(UseConcMarkSweepGC, true);
    assert_null(select_collector(&flags, (struct machine){24, GB}));
    assert_true(flags.UseParNewGC);
    assert_int_equal(flags.MaxTenuringThreshold, 6);
    assert_int_equal(flags.ParallelGCThreads, 18);
    GIVE(UseParallelOldGC, true);
    assert_string_equal(select_collector(&flags, SERVER), "Multiple garbage collectors selected");

    flags_init(&flags);
    GIVE(UseZGC, true);
    assert_contains(select_collector(&flags, SERVER), "UseZGC");
}

TEST(default_sizes_are_shares_of_memory) {
    const size_t cases[][3] = {{4 * GB, 64 * MB, GB},
                               {400 * MB, 8 * MB, 126 * MB},
                               {128 * MB, 8 * MB, 64 * MB},
                               {512 * GB, 2 * GB, 24 * GB}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        flags_init(&flags);
        assert_null(choose_heap_sizes(&flags, (struct machine){1, cases[i][0]}));
        assert_int_equal(flags.InitialHeapSize, cases[i][1]);
        assert_int_equal(flags.MaxHeapSize, cases[i][2]);
    }
}

TEST(impossible_sizes_are_refused) {
    GIVE(MaxHeapSize, MB);
    assert_string_equal(choose_heap_sizes(&flags, SERVER), "Too small maximum heap");
    GIVE(MaxHeapSize, SIZE_MAX);
    assert_string_equal(choose_heap_sizes(&flags, SERVER), "Too large maximum heap");
    GIVE(MaxHeapSize, 32 * MB);
    GIVE(InitialHeapSize, 64 * MB);
    assert_contains(choose_heap_sizes(&flags, SERVER), "Initial heap size set to a larger value");
}

TEST(generations_follow_the_ratios) {
    GIVE(UseSerialGC, true);
    GIVE(InitialHeapSize, 300 * MB);
    GIVE(MaxHeapSize, 300 * MB);
    struct generation_sizes sizes = generations();
    assert_int_equal(sizes.old.initial_bytes, 200 * MB);
    assert_int_equal(sizes.young.initial_bytes, 100 * MB);
    assert_int_equal(survivor_bytes_for(&sizes, 100 * MB), 10 * MB);
}

TEST(a_young_generation_too_large_leaves_some_old) {
    GIVE(UseSerialGC, true);
    GIVE(MaxHeapSize, 32 * MB);
    GIVE(NewSize, GB);
    struct generation_sizes sizes = generations();
    assert_int_equal(sizes.old.max_bytes, 64 * KB);
    assert_int_equal(sizes.young.max_bytes, 32 * MB - 64 * KB);
}

TEST(the_heap_grows_at_once_and_shrinks_in_steps) {
    struct size_bounds bounds = {10 * MB, 10 * MB, 1000 * MB};
    assert_int_equal(decide_resize(&flags, bounds, MB, 60 * MB, 70 * MB, 0).committed_bytes,
                     100 * MB);
    assert_int_equal(decide_resize(&flags, bounds, MB, 60 * MB, 150 * MB, 0).committed_bytes,
                     150 * MB);

    struct resize_decision step = {.committed_bytes = 600 * MB};
    const size_t expected_mb[] = {600, 550, 370, 100};
    for (size_t i = 0; i < COUNT_OF(expected_mb); i++) {
        step = decide_resize(&flags, bounds, MB, 30 * MB, step.committed_bytes,
                             step.next_shrink_percent);
        assert_int_equal(step.committed_bytes, expected_mb[i] * MB);
    }
}

TEST(the_sum_of_ages_sets_the_threshold) {
    size_t ages[16] = {0, 20, 20};
    assert_int_equal(decide_tenuring(&flags, ages, 100).threshold, 15);
    ages[3] = 20;
    assert_int_equal(decide_tenuring(&flags, ages, 100).threshold, 3);
    GIVE(MaxTenuringThreshold, 2);
    assert_int_equal(decide_tenuring(&flags, ages, 100).threshold, 2);
}

TEST(the_guarantee_takes_a_risk_on_the_average) {
    struct average promoted = {0};
    assert_true(decide_guarantee(&flags, 40, 80, &promoted).minor_is_safe);
    promotion_record(&promoted, 60);
    assert_false(decide_guarantee(&flags, 40, 80, &promoted).minor_is_safe);
    assert_true(decide_guarantee(&flags, 40, 40, &promoted).minor_is_safe);
    assert_true(decide_guarantee(&flags, 70, 80, &promoted).minor_is_safe);
    GIVE(HandlePromotionFailure, false);
    assert_false(decide_guarantee(&flags, 70, 80, &promoted).minor_is_safe);
}

// After pauses of 10 ms that take the given share of the time.
static size_t adapted_eden_mb(int64_t one_part_in) {
    struct generation_sizes sizes = {MB, 8, {8 * MB, 8 * MB, 900 * MB}, {0}};
    struct adaptive_history history = {0};
    int64_t pause_ns = 10 * NS_PER_MS, period_ns = pause_ns * one_part_in;
    for (int i = 0; i < 3; i++) {
        adaptive_record_pause(&history,
                              (struct adaptive_pause){false, pause_ns, period_ns, period_ns});
        adaptive_record_survivors(&history, 5 * MB);
    }
    struct young_shape now = {100 * MB, 20 * MB, 7};
    struct young_shape next = decide_young_shape(&flags, &sizes, &history, now, 0, false).shape;
    assert_int_equal(next.survivor_bytes, 5 * MB);
    return next.eden_bytes / MB;
}

static size_t adapted_survivor_mb(size_t survived_mb) {
    struct generation_sizes sizes = {MB, 8, {300 * MB, 300 * MB, 300 * MB}, {0}};
    struct adaptive_history history = {0};
    for (int i = 0; i < 3; i++) adaptive_record_survivors(&history, survived_mb * MB);
    struct young_shape now = {240 * MB, 30 * MB, 7};
    return decide_young_shape(&flags, &sizes, &history, now, 0, true).shape.survivor_bytes / MB;
}

TEST(parallel_grows_survivor_spaces_only_if_the_survivors_can_fit) {
    assert_int_equal(adapted_survivor_mb(90), 90);
    assert_int_equal(adapted_survivor_mb(200), 30);
}

TEST(parallel_ranks_pause_over_throughput_over_footprint) {
    assert_int_equal(adapted_eden_mb(10), 200);
    assert_int_equal(adapted_eden_mb(150), 100);
    assert_int_equal(adapted_eden_mb(1000), 95);
    GIVE(MaxGCPauseMillis, 5);
    assert_int_equal(adapted_eden_mb(10), 80);
}

TEST(five_fruitless_collections_in_a_row_exceed_the_limit) {
    struct adaptive_history history = {.cost = {.mean = 0.99}};
    for (int i = 0; i < 3; i++) judge_overhead(&flags, &history, 0.01);
    assert_int_equal(judge_overhead(&flags, &history, 0.5), OVERHEAD_ACCEPTABLE);
    for (int i = 0; i < 3; i++)
        assert_int_equal(judge_overhead(&flags, &history, 0.01), OVERHEAD_ACCEPTABLE);
    assert_int_equal(judge_overhead(&flags, &history, 0.01), OVERHEAD_NEAR_LIMIT);
    assert_int_equal(judge_overhead(&flags, &history, 0.01), OVERHEAD_EXCEEDED);
}

TEST(cms_starts_early_unless_told_not_to) {
    struct cycle_history history = {0};
    assert_null(decide_cms_start(&flags, &history, (struct cms_occupancy){40, 100, 0, false}));
    assert_non_null(decide_cms_start(&flags, &history, (struct cms_occupancy){50, 100, 0, false}));
    cycle_record_length(&history, 10);
    cycle_record_growth(&history, 2, 1);
    assert_null(decide_cms_start(&flags, &history, (struct cms_occupancy){70, 100, 5, false}));
    assert_non_null(decide_cms_start(&flags, &history, (struct cms_occupancy){80, 100, 5, false}));
    GIVE(UseCMSInitiatingOccupancyOnly, true);
    assert_null(decide_cms_start(&flags, &history, (struct cms_occupancy){92, 100, 5, true}));
    assert_non_null(decide_cms_start(&flags, &history, (struct cms_occupancy){93, 100, 0, false}));
}

TEST(g1_learns_when_to_start_marking) {
    struct cycle_history history = {0};
    assert_int_equal(g1_initiating_bytes(&flags, &history, 1000, 100), 450);
    for (int i = 0; i < 3; i++) cycle_record_length(&history, 10);
    cycle_record_growth(&history, 5, 1);
    assert_int_equal(g1_initiating_bytes(&flags, &history, 1000, 100), 1000 - 150 - 100 - 50);
}

TEST(region_sizes_are_powers_of_two) {
    const size_t cases[][3] = {
        {GB, 0, MB}, {8 * GB, 0, 4 * MB}, {KB * GB, 0, 32 * MB}, {GB, 3 * MB, 4 * MB}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        GIVE(MaxHeapSize, cases[i][0]);
        GIVE(G1HeapRegionSize, cases[i][1]);
        assert_int_equal((size_t)1 << choose_region_size(&flags), cases[i][2]);
    }
}

TEST(g1_expects_dirty_cards_to_grow_with_eden) {
    struct pause_model model = {0};
    pause_model_record(&model, (struct pause_sample){.pause_ns = 10 * NS_PER_MS,
                                                     .young_bytes = 100 * MB,
                                                     .dirtied_cards = 100000});
    assert_in_range(predict_young_ns(&model, 200 * MB), 20 * NS_PER_MS - 1, 20 * NS_PER_MS + 1);
}

TEST(parallel_gives_old_more_room_while_full_collections_cost_too_much) {
    struct adaptive_history history = {.major_cost = {.mean = 0.005}};
    assert_int_equal(adaptive_old_bytes(&flags, &history, 60 * MB, 100 * MB), 0);
    history.major_cost.mean = 0.3;
    assert_int_equal(adaptive_old_bytes(&flags, &history, 60 * MB, 100 * MB), 140 * MB);
}

TEST(fractions_of_memory_stand_for_percentages) {
    GIVE(MaxRAMFraction, 2);
    GIVE(InitialRAMFraction, 16);
    assert_null(choose_heap_sizes(&flags, SERVER));
    assert_int_equal(flags.MaxHeapSize, 8 * GB);
    assert_int_equal(flags.InitialHeapSize, GB);
}

TEST(g1_sizes_eden_to_the_goals_and_the_room) {
    GIVE(G1HeapRegionSize, MB);
    GIVE(MaxGCPauseMillis, 20);
    struct region_supply supply = {.committed = 1000, .free = 1000, .last_eden = 400};
    struct pause_model model = {0};
    assert_int_equal(decide_eden(&flags, &model, supply, 0).regions, 50);

    // A tenth survives, a region costs 1/8 ms, and the program fills one every millisecond.
    pause_model_record(
        &model, (struct pause_sample){10 * NS_PER_MS, 90 * NS_PER_MS, 80 * MB, 8 * MB, 0, 0, 0});
    assert_in_range(decide_eden(&flags, &model, supply, 0).regions, 159, 160);
    assert_in_range(decide_eden(&flags, &model, supply, 10 * NS_PER_MS).regions, 79, 80);
    GIVE(GCPauseIntervalMillis, 320);
    assert_int_equal(decide_eden(&flags, &model, supply, 0).regions, 300);
    GIVE(GCPauseIntervalMillis, 0);
    GIVE(MaxGCPauseMillis, 10000);
    assert_int_equal(decide_eden(&flags, &model, supply, 0).regions, 600);
    supply.free = 320;
    assert_in_range(decide_eden(&flags, &model, supply, 0).regions, 199, 200);
    supply.last_eden = 70;
    assert_int_equal(decide_eden(&flags, &model, supply, 0).regions, 140);
}

int main(void) {
#define POLICY_TEST(name) cmocka_unit_test_setup(name, reset_flags)
    const struct CMUnitTest tests[] = {
        POLICY_TEST(the_default_collector_follows_the_machine),
        POLICY_TEST(only_the_classic_pairs_are_legal),
        POLICY_TEST(default_sizes_are_shares_of_memory),
        POLICY_TEST(impossible_sizes_are_refused),
        POLICY_TEST(generations_follow_the_ratios),
        POLICY_TEST(a_young_generation_too_large_leaves_some_old),
        POLICY_TEST(the_heap_grows_at_once_and_shrinks_in_steps),
        POLICY_TEST(the_sum_of_ages_sets_the_threshold),
        POLICY_TEST(the_guarantee_takes_a_risk_on_the_average),
        POLICY_TEST(parallel_ranks_pause_over_throughput_over_footprint),
        POLICY_TEST(parallel_grows_survivor_spaces_only_if_the_survivors_can_fit),
        POLICY_TEST(five_fruitless_collections_in_a_row_exceed_the_limit),
        POLICY_TEST(cms_starts_early_unless_told_not_to),
        POLICY_TEST(g1_learns_when_to_start_marking),
        POLICY_TEST(region_sizes_are_powers_of_two),
        POLICY_TEST(g1_expects_dirty_cards_to_grow_with_eden),
        POLICY_TEST(parallel_gives_old_more_room_while_full_collections_cost_too_much),
        POLICY_TEST(fractions_of_memory_stand_for_percentages),
        POLICY_TEST(g1_sizes_eden_to_the_goals_and_the_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
