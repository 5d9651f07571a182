// The offsets here are those of PKWARE's APPNOTE, section 4.3.

#include "jdk/jar.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include "base/hash.h"
#include "base/table.h"

enum { LOCAL_BYTES = 30, CENTRAL_BYTES = 46, END_BYTES = 22, ZIP64_END_BYTES = 56 + 20 };
enum { STORED = 0, MOST_DEFLATION = 1032 };

struct jar {
    const uint8_t *start; // what offsets count from: a launch script may come before it
    const uint8_t *directory;
    struct table members; // central headers, by their name's hash or else the next free number
};

static size_t little(const uint8_t *at, size_t bytes) {
    size_t value = 0;
    memcpy(&value, at, bytes);
    return value;
}

static uintptr_t member_key(const struct jar *jar, const void *name, size_t length) {
    uintptr_t key = hash_bytes(name, length);
    for (const uint8_t *header; (header = table_get(&jar->members, key)); key++)
        if (little(header + 28, 2) == length && !memcmp(header + CENTRAL_BYTES, name, length))
            break;
    return key;
}

// `end` is an end record, or something in the archive's comment that looks like one.
static struct jar *read_directory(const uint8_t *file, const uint8_t *end) {
    size_t directory_bytes = little(end + 12, 4), directory_offset = little(end + 16, 4);
    if (end - file >= ZIP64_END_BYTES && !memcmp(end - ZIP64_END_BYTES, "PK\6\6", 4)) {
        end -= ZIP64_END_BYTES;
        directory_bytes = little(end + 40, 4);
        directory_offset = little(end + 48, 4);
    }
    if (directory_bytes + directory_offset > (size_t)(end - file)) return NULL;
    struct jar *jar = xmalloc(sizeof *jar);
    *jar = (struct jar){.start = end - directory_bytes - directory_offset,
                        .directory = end - directory_bytes};
    for (const uint8_t *header = jar->directory;
         end - header >= CENTRAL_BYTES && !memcmp(header, "PK\1\2", 4);) {
        size_t name_bytes = little(header + 28, 2);
        size_t bytes = CENTRAL_BYTES + name_bytes + little(header + 30, 2) + little(header + 32, 2);
        if (bytes > (size_t)(end - header)) break;
        table_put(&jar->members, member_key(jar, header + CENTRAL_BYTES, name_bytes),
                  (void *)header);
        header += bytes;
    }
    return jar;
}

struct jar *jar_open(const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return NULL;
    off_t bytes = lseek(descriptor, 0, SEEK_END);
    uint8_t *file = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (file == MAP_FAILED) return NULL;
    struct jar *jar = NULL;
    off_t earliest = MAX(0, bytes - END_BYTES - UINT16_MAX);
    for (off_t at = bytes - END_BYTES; !jar && bytes <= UINT32_MAX && at >= earliest; at--)
        if (!memcmp(file + at, "PK\5\6", 4)) jar = read_directory(file, file + at);
    if (!jar) munmap(file, bytes);
    return jar;
}

static bool expand(const uint8_t *packed, size_t packed_bytes, uint8_t *data, size_t bytes) {
    z_stream stream = {.next_in = (uint8_t *)packed,
                       .avail_in = packed_bytes,
                       .next_out = data,
                       .avail_out = bytes};
    bool whole =
        inflateInit2(&stream, -MAX_WBITS) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
    inflateEnd(&stream);
    return whole && !stream.avail_out;
}

struct bytes jar_read(const struct jar *jar, const char *name) {
    const uint8_t *header = table_get(&jar->members, member_key(jar, name, strlen(name)));
    if (!header) return (struct bytes){0};
    size_t packed_bytes = little(header + 20, 4), bytes = little(header + 24, 4);
    size_t offset = little(header + 42, 4), limit = (size_t)(jar->directory - jar->start);
    if (offset + LOCAL_BYTES > limit) return (struct bytes){0};
    offset +=
        LOCAL_BYTES + little(jar->start + offset + 26, 2) + little(jar->start + offset + 28, 2);
    bool stored = little(header + 10, 2) == STORED;
    if (offset + packed_bytes > limit || bytes > packed_bytes * (stored ? 1 : MOST_DEFLATION))
        return (struct bytes){0};

    uint8_t *data = xmalloc(bytes);
    if (stored) memcpy(data, jar->start + offset, bytes);
    if ((stored || expand(jar->start + offset, packed_bytes, data, bytes)) &&
        crc32_z(0, data, bytes) == little(header + 16, 4))
        return (struct bytes){data, (uint32_t)bytes};
    free(data);
    return (struct bytes){0};
}
