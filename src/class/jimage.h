// jimage.h: the JDK's lib/modules file, mapped so that classes are used where they lie.
#pragma once

#include "class/class.h"

struct jimage {
    const int32_t *redirects; // a perfect hash of resource names: see find_location
    const uint32_t *offsets;  // of each resource's location
    const uint8_t *locations;
    const char *strings;
    const uint8_t *resources;
    uint32_t table_length;
};

// Returns NULL, or why the file cannot be used. The mapping is never undone.
const char *jimage_open(struct jimage *image, const char *path);

struct jimage_resource {
    struct bytes bytes;       // empty if there is no such class
    uint32_t expanded_length; // 0 unless the bytes are compressed
};

struct jimage_resource jimage_find_class(const struct jimage *image, const char *module,
                                         const struct symbol *name);
// The zlib stream in a compressed resource. Empty if jlink compressed it some other way.
struct bytes jimage_zlib_stream(const struct jimage *image, struct jimage_resource resource);
