#include "base/os.h"

#include <errno.h>
#include <linux/futex.h>
#include <math.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/cgroup.h"

static void *map_anonymous(uintptr_t address, size_t bytes, int protection, int flags) {
    void *start = mmap((void *)address, bytes, protection,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
    return start == MAP_FAILED ? NULL : start;
}

void *os_reserve(size_t bytes, size_t alignment) {
    alignment = MAX(alignment, OS_PAGE_BYTES);
    size_t slack = alignment - OS_PAGE_BYTES;
    if (bytes > SIZE_MAX - slack) return NULL;
    char *padded = map_anonymous(0, bytes + slack, PROT_NONE, 0);
    if (!padded) return NULL;
    size_t before = align_up((uintptr_t)padded, alignment) - (uintptr_t)padded;
    if (before) os_release(padded, before);
    if (before < slack) os_release(padded + before + bytes, slack - before);
    return padded + before;
}

void *os_reserve_at(uintptr_t address, size_t bytes) {
    return map_anonymous(address, bytes, PROT_NONE, MAP_FIXED_NOREPLACE);
}

bool os_commit(void *start, size_t bytes) {
    return mprotect(start, bytes, PROT_READ | PROT_WRITE) == 0;
}

void os_uncommit(void *start, size_t bytes) {
    os_discard(start, bytes);
    mprotect(start, bytes, PROT_NONE);
}

void os_discard(void *start, size_t bytes) {
    CHECK(madvise(start, bytes, MADV_DONTNEED) == 0, "cannot discard memory: %m");
}

void *os_map(size_t bytes) {
    return map_anonymous(0, bytes, PROT_READ | PROT_WRITE, 0);
}

void os_release(void *start, size_t bytes) {
    munmap(start, bytes);
}

void os_advise_huge_pages(void *start, size_t bytes) {
    madvise(start, bytes, MADV_HUGEPAGE);
}

void os_pretouch(void *start, size_t bytes) {
    madvise(start, bytes, MADV_POPULATE_WRITE);
}

bool os_futex_wait(uint32_t *word, uint32_t expected, int64_t deadline_ns) {
    if (deadline_ns <= 0) return false;
    struct timespec deadline = {deadline_ns / NS_PER_SECOND, deadline_ns % NS_PER_SECOND};
    // Of the waits, only the bitset one takes an absolute time.
    long result =
        syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected,
                deadline_ns == OS_FOREVER ? NULL : &deadline, NULL, FUTEX_BITSET_MATCH_ANY);
    return result == 0 || errno != ETIMEDOUT;
}

void os_futex_wake_one(uint32_t *word) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1);
}

void os_futex_wake_all(uint32_t *word) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

static int64_t read_clock_ns(clockid_t clock) {
    struct timespec now;
    if (clock_gettime(clock, &now) != 0) return -1;
    return now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

int64_t os_monotonic_ns(void) {
    return read_clock_ns(CLOCK_MONOTONIC);
}

int64_t os_realtime_ns(void) {
    return read_clock_ns(CLOCK_REALTIME);
}

static int64_t timeval_ns(struct timeval time) {
    return time.tv_sec * NS_PER_SECOND + time.tv_usec * 1000;
}

struct cpu_times os_process_cpu_times(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (struct cpu_times){timeval_ns(usage.ru_utime), timeval_ns(usage.ru_stime)};
}

// Linux spells a thread's clock as its inverted id over three bits of kind. The user clock counts
// whole ticks, and so can run ahead of the exact total.
int64_t os_thread_cpu_ns(int os_id, bool user_only) {
    enum { USER = 1, TOTAL = 2, OF_THREAD = 4 };
    clockid_t clock = (clockid_t)(~(unsigned)os_id << 3 | OF_THREAD);
    int64_t total_ns = read_clock_ns(clock | TOTAL);
    int64_t user_ns = user_only ? read_clock_ns(clock | USER) : total_ns;
    return MIN(user_ns, total_ns);
}

int os_cpu_count(void) {
    cpu_set_t allowed[8]; // room for the kernel's largest NR_CPUS, 8192
    CHECK(sched_getaffinity(getpid(), sizeof allowed, allowed) == 0,
          "cannot read CPU affinity: %m");
    return (int)fmin(CPU_COUNT_S(sizeof allowed, allowed), ceil(cgroup_cpu_limit("")));
}

uint64_t os_memory_bytes(void) {
    double physical_bytes = (double)sysconf(_SC_PHYS_PAGES) * OS_PAGE_BYTES;
    return (uint64_t)fmin(physical_bytes, cgroup_memory_limit(""));
}

bool os_write_all(int file, const void *bytes, size_t length) {
    for (const char *next = bytes, *end = next + length; next < end;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(file, next, (size_t)(end - next)));
        if (written < 0) return false;
        next += written;
    }
    return true;
}
