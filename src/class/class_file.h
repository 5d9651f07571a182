// class_file.h: a class file that has been indexed, and checked unless it is trusted (JVMS 4.8).
//
// Reading makes no symbol and takes no Metaspace, so a file that is refused leaves nothing behind.
// Once it has been accepted, everything else reads it without bounds checks.
#pragma once

#include "class/constant_pool.h"

enum {
    JAVA_4_VERSION = 48,
    JAVA_5_VERSION,
    JAVA_6_VERSION,
    JAVA_7_VERSION,
    JAVA_8_VERSION,
    JAVA_9_VERSION,
    JAVA_11_VERSION = 55,
    JAVA_12_VERSION,
    JAVA_16_VERSION = 60,
    JAVA_17_VERSION,
    OLDEST_VERSION = 45,
    NEWEST_VERSION = JAVA_17_VERSION,
    PREVIEW_MINOR_VERSION = 0xffff,
    MAX_ARRAY_DIMENSIONS = 255,
    RECOGNIZED_CLASS_FLAGS = 0x7631,
    RECOGNIZED_FIELD_FLAGS = 0x50df,
    RECOGNIZED_METHOD_FLAGS = 0x1dff,
};

enum format_checks {
    FORMAT_TRUSTED,   // only the header is read
    FORMAT_ANY_NAMES, // as in HotSpot, for the boot loader and under -Xverify:none
    FORMAT_STRICT,
};

struct class_file {
    // Given by the caller, who may move the bytes afterwards.
    const uint8_t *start;
    size_t length;
    const char *expected_name; // may be NULL
    enum format_checks checks;
    bool hidden, preview_enabled;

    uint32_t *offsets; // as in struct constant_pool
    uint16_t constant_count, major_version, minor_version;
    uint16_t access, this_index, super_index, interface_count;
    uint32_t interfaces_offset; // they are followed by the fields, methods and attributes

    // If it was refused: the boot class to throw, and the message.
    const char *error_class;
    char *error;
};

static inline unsigned class_file_interface(const struct class_file *file, size_t position) {
    return read_u2(file->start + file->interfaces_offset + 2 * position);
}

bool class_file_read(struct class_file *file);
void class_file_free(struct class_file *file);
#define AUTO_CLASS_FILE __attribute__((cleanup(class_file_free))) struct class_file

// A counted reference to the name in a Class entry.
const struct symbol *class_file_acquire_name(const struct class_file *file, unsigned index);

// An attribute that is newer than its class file was not checked, and must be ignored.
bool attribute_counts(const char *name, unsigned major_version);
