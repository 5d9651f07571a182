#include <math.h>
#include <unistd.h>

#include "base/cgroup.h"
#include "base/elf_symbols.h"
#include "base/os.h"
#include "unit.h"

TEST(memory_is_aligned_and_comes_back_zeroed) {
    char *start = os_reserve(4 * MB, 64 * MB);
    assert_non_null(start);
    assert_int_equal((uintptr_t)start % (64 * MB), 0);
    assert_null(os_reserve_at((uintptr_t)start + MB, MB));
    assert_true(os_commit(start, 4 * MB));
    memset(start, 1, 4 * MB);
    os_discard(start, MB);
    os_uncommit(start + MB, MB);
    assert_true(os_commit(start + MB, MB));
    os_pretouch(start, 4 * MB);
    assert_int_equal(start[0] | start[2 * MB - 1], 0);
    assert_int_equal(start[2 * MB], 1);
    os_release(start, 4 * MB);
    assert_ptr_equal(os_reserve_at((uintptr_t)start, MB), start);
    os_release(start, MB);
    assert_null(os_reserve(align_down(SIZE_MAX, OS_PAGE_BYTES), 2 * MB));
}

static void *set_and_wake(void *word) {
    STORE_RELEASE((uint32_t *)word, 1);
    os_futex_wake_all(word);
    return NULL;
}

TEST(futex_waits_for_a_change_or_the_deadline) {
    uint32_t word = 0;
    int64_t deadline_ns = os_monotonic_ns() + 5 * NS_PER_MS;
    while (os_futex_wait(&word, 0, deadline_ns)) continue;
    assert_true(os_monotonic_ns() >= deadline_ns);
    assert_false(os_futex_wait(&word, 0, -1));

    pthread_t waker;
    pthread_create(&waker, NULL, set_and_wake, &word);
    while (!LOAD_ACQUIRE(&word)) assert_true(os_futex_wait(&word, 0, OS_FOREVER));
    pthread_join(waker, NULL);
}

TEST(thread_clock_is_the_threads_own) {
    struct timespec before;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &before);
    int64_t user_ns = os_thread_cpu_ns(gettid(), true),
            total_ns = os_thread_cpu_ns(gettid(), false);
    assert_true(total_ns >= before.tv_sec * NS_PER_SECOND + before.tv_nsec);
    assert_in_range(user_ns, 0, total_ns);
    assert_int_equal(os_thread_cpu_ns(getppid(), false), -1);
}

TEST(cgroup_2_takes_the_tightest_ancestor) {
    assert_true(isinf(cgroup_memory_limit(".")));
    write_file("proc/self/cgroup", "0::/pod/box\n");
    write_file("sys/fs/cgroup/pod/box/memory.max", "max\n");
    write_file("sys/fs/cgroup/pod/box/cpu.max", "max 100000\n");
    assert_true(isinf(cgroup_memory_limit(".")) && isinf(cgroup_cpu_limit(".")));
    write_file("sys/fs/cgroup/pod/memory.max", "4096\n");
    write_file("sys/fs/cgroup/memory.max", "8192\n");
    write_file("sys/fs/cgroup/pod/cpu.max", "150000 100000\n");
    assert_true(cgroup_memory_limit(".") == 4096);
    assert_true(cgroup_cpu_limit(".") == 1.5);
}

TEST(cgroup_1_finds_a_group_mounted_as_the_top) {
    write_file("proc/self/cgroup",
               "5:cpuset:/other\n4:cpu,cpuacct:/docker/1f\n3:memory:/docker/1f\n");
    write_file("sys/fs/cgroup/memory/memory.limit_in_bytes", "1048576\n");
    write_file("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    write_file("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "1000\n");
    assert_true(cgroup_memory_limit(".") == MB);
    assert_true(isinf(cgroup_cpu_limit(".")));
    write_file("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "3000\n");
    assert_true(cgroup_cpu_limit(".") == 3);
}

TEST(static_functions_have_names) {
    extern const char image[] __asm__("__ehdr_start");
    char name[32];
    assert_true(elf_function_at("/proc/self/exe", (const char *)set_and_wake + 1 - image, name,
                                sizeof name));
    assert_string_equal(name, "set_and_wake");
    assert_false(elf_function_at("/proc/self/exe", 0, name, sizeof name));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_is_aligned_and_comes_back_zeroed),
        cmocka_unit_test(futex_waits_for_a_change_or_the_deadline),
        cmocka_unit_test(thread_clock_is_the_threads_own),
        scratch_test(cgroup_2_takes_the_tightest_ancestor),
        scratch_test(cgroup_1_finds_a_group_mounted_as_the_top),
        cmocka_unit_test(static_functions_have_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
