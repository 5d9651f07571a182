#include "class/jimage.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define JIMAGE_MAGIC 0xcafedada
enum { JIMAGE_VERSION = 0x10000, HASH_MULTIPLIER = 0x01000193 };

struct jimage_header {
    uint32_t magic, version, flags, resource_count, table_length, locations_bytes, strings_bytes;
};

struct __attribute__((packed)) compression_header {
    uint32_t magic;
    uint64_t compressed_bytes, expanded_bytes;
    uint32_t method_name, configuration;
    uint8_t is_last;
};

enum location_part {
    END,
    MODULE,
    PARENT,
    BASE,
    EXTENSION,
    OFFSET,
    COMPRESSED,
    UNCOMPRESSED,
    PART_COUNT
};

const char *jimage_open(struct jimage *image, const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return strerror(errno);
    struct stat status;
    const struct jimage_header *header =
        fstat(file, &status) ? MAP_FAILED
                             : mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    int error = errno;
    close(file);
    if (header == MAP_FAILED) return strerror(error);
    if (header->magic != JIMAGE_MAGIC || header->version != JIMAGE_VERSION)
        return "not a jimage file of version 1.0";
    image->table_length = header->table_length;
    image->redirects = (const int32_t *)(header + 1);
    image->offsets = (const uint32_t *)(image->redirects + header->table_length);
    image->locations = (const uint8_t *)(image->offsets + header->table_length);
    image->strings = (const char *)image->locations + header->locations_bytes;
    image->resources = (const uint8_t *)image->strings + header->strings_bytes;
    bool complete =
        header->table_length && image->resources <= (const uint8_t *)header + status.st_size;
    return complete ? NULL : "the file is truncated";
}

static uint32_t hash_path(uint32_t seed, const char *module, const char *name) {
    const char *const pieces[] = {"/", module, "/", name, ".class"};
    for (size_t i = 0; i < COUNT_OF(pieces); i++)
        for (const char *at = pieces[i]; *at; at++) seed = seed * HASH_MULTIPLIER ^ (uint8_t)*at;
    return seed & INT32_MAX;
}

// A redirect is the resource's number, negated, or the seed of a second hash. Any name leads to
// some location, or none.
static const uint8_t *find_location(const struct jimage *image, const char *module,
                                    const char *name) {
    int32_t redirect =
        image->redirects[hash_path(HASH_MULTIPLIER, module, name) % image->table_length];
    if (!redirect) return NULL;
    uint32_t number = redirect < 0
                          ? (uint32_t)(-1 - redirect)
                          : hash_path((uint32_t)redirect, module, name) % image->table_length;
    return image->locations + image->offsets[number];
}

static bool is_joined(const char *name, const char *parent, const char *base) {
    size_t length = strlen(parent);
    if (!length) return !strcmp(name, base);
    return !strncmp(name, parent, length) && name[length] == '/' &&
           !strcmp(name + length + 1, base);
}

struct jimage_resource jimage_find_class(const struct jimage *image, const char *module,
                                         const struct symbol *name) {
    const uint8_t *at = find_location(image, module, name->text);
    if (!at) return (struct jimage_resource){0};
    // Each part is a byte of kind and length, then a big-endian value.
    uint64_t parts[PART_COUNT] = {0};
    for (unsigned kind; (kind = *at >> 3) != END && kind < PART_COUNT;)
        for (unsigned left = (*at++ & 7) + 1u; left; left--) parts[kind] = parts[kind] << 8 | *at++;

    const char *strings = image->strings;
    if (strcmp(strings + parts[MODULE], module) != 0 ||
        strcmp(strings + parts[EXTENSION], "class") != 0 ||
        !is_joined(name->text, strings + parts[PARENT], strings + parts[BASE]))
        return (struct jimage_resource){0};
    const uint8_t *data = image->resources + parts[OFFSET];
    if (!parts[COMPRESSED])
        return (struct jimage_resource){{data, (uint32_t)parts[UNCOMPRESSED]}, 0};
    return (struct jimage_resource){{data, (uint32_t)parts[COMPRESSED]},
                                    (uint32_t)parts[UNCOMPRESSED]};
}

struct bytes jimage_zlib_stream(const struct jimage *image, struct jimage_resource resource) {
    const struct compression_header *header = (const void *)resource.bytes.data;
    if (strcmp(image->strings + header->method_name, "zip") != 0 || !header->is_last)
        return (struct bytes){0};
    return (struct bytes){(const uint8_t *)(header + 1), (uint32_t)header->compressed_bytes};
}
