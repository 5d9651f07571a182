#include "tools/perf_data.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/os.h"
#include "base/parse.h"
#include "runtime/vm.h"

#define DIRECTORY_PREFIX P_tmpdir "/hsperfdata_"

struct prologue {
    uint8_t magic[4];
    uint8_t little_endian, major_version, minor_version, accessible;
    int32_t used_bytes, overflow_bytes;
    int64_t modified_ticks;
    int32_t first_entry_offset, entry_count;
};

struct entry {
    int32_t bytes, name_offset, vector_length;
    uint8_t type, flags, units, variability;
    int32_t data_offset;
    char name[];
};

enum { ENTRY_SUPPORTED = 1 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; // guards all that follows
static struct prologue *block;
static char *directory_path, *file_path;
static bool exiting;

// Anyone can make things in /tmp, so the folder must be ours alone, and not a link.
static int open_private_directory(const char *path) {
    mkdir(path, 0755);
    int directory = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (directory < 0) return -1;
    struct stat status;
    if (fstat(directory, &status) == 0 && status.st_uid == geteuid() &&
        !(status.st_mode & (S_IWGRP | S_IWOTH)))
        return directory;
    close(directory);
    return -1;
}

// A live VM holds its file's lock. That tells it from a dead one even in another pid namespace.
static int open_and_lock(int directory, const char *name, int flags) {
    int file = openat(directory, name, flags | O_RDWR | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (file < 0 || flock(file, LOCK_EX | LOCK_NB) == 0) return file;
    close(file);
    return -1;
}

// Returns NULL if the file cannot be made, and then tools just do not see this VM.
static void *map_new_file(void) {
    char buffer[KB];
    struct passwd record, *user;
    if (getpwuid_r(geteuid(), &record, buffer, sizeof buffer, &user) != 0 || !user) return NULL;
    directory_path = xformat(DIRECTORY_PREFIX "%s", user->pw_name);
    int directory = open_private_directory(directory_path);
    if (directory < 0) return NULL;
    AUTO_FREE char *name = xformat("%d", getpid());
    int file = open_and_lock(directory, name, O_CREAT);
    close(directory);
    if (file < 0) return NULL;
    file_path = xformat("%s/%s", directory_path, name);
    // Allocating now turns a full disk into an error here, and not a SIGBUS later.
    bool sized = ftruncate(file, 0) == 0 && posix_fallocate(file, 0, PERF_DATA_BYTES) == 0;
    void *mapping = sized ? mmap(NULL, PERF_DATA_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                          : MAP_FAILED;
    close(file); // the mapping keeps the lock
    if (mapping != MAP_FAILED) return mapping;
    unlink(file_path);
    return NULL;
}

void perf_data_remove_file(void) {
    LOCK_SCOPE(&lock);
    exiting = true;
    if (file_path) unlink(file_path);
}

static void create_block(void) {
    if (block) return;
    if (vm.flags.UsePerfData && !vm.flags.PerfDisableSharedMem && !exiting) block = map_new_file();
    if (!block) block = xcalloc(1, PERF_DATA_BYTES);
    *block = (struct prologue){
        .magic = {0xca, 0xfe, 0xc0, 0xc0},
        .little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
        .major_version = 2,
        .used_bytes = sizeof *block,
        .first_entry_offset = sizeof *block,
    };
}

void *perf_data_block(void) {
    LOCK_SCOPE(&lock);
    create_block();
    return block;
}

void perf_data_publish(void) {
    STORE_RELEASE(&((struct prologue *)perf_data_block())->accessible, true);
}

static struct entry *entry_at(int32_t offset) {
    return (struct entry *)((char *)block + offset);
}

static bool has_entry(const char *name) {
    for (int32_t at = block->first_entry_offset; at < block->used_bytes; at += entry_at(at)->bytes)
        if (!strcmp(entry_at(at)->name, name)) return true;
    return false;
}

void *perf_data_add(const char *name, enum perf_units units, enum perf_variability variability,
                    size_t string_bytes) {
    LOCK_SCOPE(&lock);
    create_block();
    if (has_entry(name)) return NULL;
    size_t data_offset = align_up(sizeof(struct entry) + strlen(name) + 1, sizeof(int64_t));
    size_t data_bytes = string_bytes ? align_up(string_bytes, sizeof(int64_t)) : sizeof(int64_t);
    size_t bytes = data_offset + data_bytes;
    if (bytes > (size_t)(PERF_DATA_BYTES - block->used_bytes)) {
        block->overflow_bytes += (int32_t)bytes;
        return calloc(1, data_bytes);
    }
    struct entry *entry = entry_at(block->used_bytes);
    *entry = (struct entry){
        .bytes = (int32_t)bytes,
        .name_offset = sizeof *entry,
        .vector_length = (int32_t)string_bytes,
        .type = string_bytes ? 'B' : 'J',
        .flags = skip_prefix(name, "sun.") ? 0 : ENTRY_SUPPORTED,
        .units = units,
        .variability = variability,
        .data_offset = (int32_t)data_offset,
    };
    memcpy(entry->name, name, strlen(name));
    block->used_bytes += (int32_t)bytes;
    block->modified_ticks = os_monotonic_ns() - vm.start_ns;
    STORE_RELEASE(&block->entry_count, block->entry_count + 1);
    return (char *)entry + data_offset;
}

void perf_data_remove_stale_files(void) {
    perf_data_block();
    int directory = file_path ? open_private_directory(directory_path) : -1;
    DIR *listing = directory < 0 ? NULL : fdopendir(directory);
    if (!listing) return;
    for (struct dirent *each; (each = readdir(listing));) {
        uint64_t pid;
        if (!parse_size(each->d_name, &pid) || pid == 0 || pid > INT32_MAX) continue;
        if (kill((pid_t)pid, 0) == 0 || errno != ESRCH) continue;
        int file = open_and_lock(directory, each->d_name, 0);
        if (file < 0) continue;
        unlinkat(directory, each->d_name, 0);
        close(file);
    }
    closedir(listing);
}

static void *map_whole_file(const char *path, size_t *bytes) {
    int file = open(path, O_RDONLY | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return NULL;
    struct stat status;
    *bytes = fstat(file, &status) == 0 && status.st_size <= INT32_MAX ? (size_t)status.st_size : 0;
    void *mapping = mmap(NULL, *bytes, PROT_READ, MAP_SHARED, file, 0);
    close(file);
    return mapping == MAP_FAILED ? NULL : mapping;
}

// The second pattern finds the file of a process that has a /tmp of its own.
void *perf_data_map(const char *user, int pid, size_t *bytes) {
    AUTO_FREE char *pattern =
        xformat("{,/proc/%d/root}" DIRECTORY_PREFIX "%s/%d", pid, user ? user : "*", pid);
    glob_t found;
    void *mapping = NULL;
    bool exists = glob(pattern, GLOB_BRACE, NULL, &found) == 0;
    for (size_t index = 0; exists && !mapping && index < found.gl_pathc; index++)
        mapping = map_whole_file(found.gl_pathv[index], bytes);
    if (exists)
        globfree(&found);
    else
        errno = ENOENT;
    return mapping;
}
