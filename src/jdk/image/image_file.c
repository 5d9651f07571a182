#include "jdk/image/image_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/os.h"
#include "runtime/vm.h"

// Change it whenever stream.h's encoding, or what is saved, changes.
enum { FORMAT_VERSION = 1 };

struct header {
    uint64_t key; // of the format and the class library that it is for
    uint64_t checksum;
};

static uint64_t current_key(void) {
    AUTO_FREE char *path = xformat("%s/lib/modules", vm.java_home);
    struct stat status = {0};
    stat(path, &status);
    int64_t facts[] = {FORMAT_VERSION, status.st_size, status.st_mtim.tv_sec,
                       status.st_mtim.tv_nsec};
    return hash_bytes(facts, sizeof facts);
}

char *image_path(enum image_place place) {
    if (place == IMAGE_BESIDE_VM) return xformat("%s/lib/server/boot.image", vm.java_home);
    const char *cache = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
    bool has_cache = cache && cache[0] == '/';
    if (!has_cache && (!home || home[0] != '/')) return NULL;
    return xformat("%s%s/tenure/boot-%016lx.image", has_cache ? cache : home,
                   has_cache ? "" : "/.cache", hash_bytes(vm.java_home, strlen(vm.java_home)));
}

// Whoever can write beside the VM can replace the VM itself, so only the cache needs this.
static bool is_private(const struct stat *status) {
    return status->st_uid == geteuid() && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static bool is_whole_and_current(const struct header *header, size_t bytes) {
    return header->key == current_key() &&
           header->checksum == hash_bytes(header + 1, bytes - sizeof *header);
}

struct image_file image_file_open(enum image_place place) {
    AUTO_FREE char *path = image_path(place);
    int descriptor = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    struct image_file file = {0};
    if (descriptor < 0) return file;
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
        (size_t)status.st_size > sizeof(struct header) &&
        (place == IMAGE_BESIDE_VM || is_private(&status))) {
        void *mapping = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE | MAP_POPULATE,
                             descriptor, 0);
        if (mapping != MAP_FAILED)
            file = (struct image_file){NULL, mapping, (size_t)status.st_size};
    }
    close(descriptor);
    if (file.mapping && is_whole_and_current(file.mapping, file.bytes))
        file.contents = (const uint32_t *)((const struct header *)file.mapping + 1);
    else
        image_file_close(&file);
    return file;
}

void image_file_close(struct image_file *file) {
    if (file->mapping) munmap(file->mapping, file->bytes);
    *file = (struct image_file){0};
}

static void make_cache_folders(const char *path) {
    AUTO_FREE char *own = xstrdup(path);
    AUTO_FREE char *shared = xstrdup(dirname(own));
    mkdir(dirname(shared), S_IRWXU);
    mkdir(own, S_IRWXU);
}

bool image_file_write(enum image_place place, const struct text *contents) {
    AUTO_FREE char *path = image_path(place);
    errno = ENOENT;
    if (!path) return false;
    if (place == IMAGE_IN_CACHE) make_cache_folders(path);
    AUTO_FREE char *temporary = xformat("%s.XXXXXX", path);
    int descriptor = mkostemp(temporary, O_CLOEXEC);
    if (descriptor < 0) return false;
    struct header header = {current_key(), hash_bytes(contents->bytes, contents->length)};
    bool written = os_write_all(descriptor, &header, sizeof header) &&
                   os_write_all(descriptor, contents->bytes, contents->length) &&
                   (place == IMAGE_IN_CACHE || fchmod(descriptor, 0644) == 0) &&
                   rename(temporary, path) == 0;
    int error = errno;
    close(descriptor);
    if (!written) unlink(temporary);
    errno = error;
    return written;
}
