// os.h: all that Tenure asks of Linux: address space, futexes, clocks and the machine's size.
#pragma once

#include <pthread.h>

#include "base/base.h"

#define OS_PAGE_BYTES (4 * KB)
#define OS_HUGE_PAGE_BYTES (2 * MB)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_SECOND INT64_C(1000000000)

// Memory. Addresses and sizes are multiples of OS_PAGE_BYTES. Failure is NULL or false.

// Reserves inaccessible address space. `alignment` is a power of two.
void *os_reserve(size_t bytes, size_t alignment);
// Reserves exactly there, and never replaces another mapping.
void *os_reserve_at(uintptr_t address, size_t bytes);
// Makes reserved space usable. It reads as zero, and takes no memory until it is touched.
bool os_commit(void *start, size_t bytes);
// Returns the memory to the system and makes the range inaccessible again.
void os_uncommit(void *start, size_t bytes);
// Returns the memory to the system; the range stays usable, and reads as zero.
void os_discard(void *start, size_t bytes);
// Reserves and commits.
void *os_map(size_t bytes);
void os_release(void *start, size_t bytes);
// Asks for transparent huge pages. The advice outlasts commits and uncommits.
void os_advise_huge_pages(void *start, size_t bytes);
// Takes a committed range's page faults now, leaving its contents as they are.
void os_pretouch(void *start, size_t bytes);

// Futexes, private to the process.

#define OS_FOREVER INT64_MAX

// Sleeps if *word is `expected`, until a wake-up or until os_monotonic_ns reaches the deadline.
// It may return early for no reason. Returns false only if the deadline passed.
bool os_futex_wait(uint32_t *word, uint32_t expected, int64_t deadline_ns);
void os_futex_wake_one(uint32_t *word);
void os_futex_wake_all(uint32_t *word);

// Holds a pthread mutex until the scope ends.
static inline void os_unlock_at_scope_exit(pthread_mutex_t **mutex) {
    pthread_mutex_unlock(*mutex);
}
#define LOCK_SCOPE(mutex)                                                             \
    __attribute__((cleanup(os_unlock_at_scope_exit), unused)) pthread_mutex_t *PASTE( \
        held_, __LINE__) = (pthread_mutex_lock(mutex), (mutex))

// Clocks.

int64_t os_monotonic_ns(void);
int64_t os_realtime_ns(void); // since 1970

struct cpu_times {
    int64_t user_ns, system_ns;
};
struct cpu_times os_process_cpu_times(void);
// Of one of this process's threads, by its gettid(). Returns -1 if there is no such thread.
int64_t os_thread_cpu_ns(int os_id, bool user_only);

// The machine, as far as this process may use it: affinity and cgroup limits count.

int os_cpu_count(void);
uint64_t os_memory_bytes(void);

// Writes all the bytes, or returns false with errno set.
bool os_write_all(int file, const void *bytes, size_t length);
