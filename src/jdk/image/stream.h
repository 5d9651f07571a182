// stream.h: the encoding of the boot image: 32-bit words in native order, and padded runs of bytes.
//
// In order, it holds the classes' names; the objects' classes, hashes and lengths, or the static
// fields in which to find them; their contents; the roots; and the module tables. An object is
// referred to by its number, from 1. The reader trusts it all, since image_file.c has checked it.
#pragma once

#include <string.h>

#include "base/table.h"
#include "base/text.h"
#include "runtime/object.h"

// The static fields through which the library hands over its objects, and takes them back.
struct image_root {
    const char *holder, *field;
};

enum { IMAGE_ROOT_COUNT = 2 };
extern const struct image_root image_roots[IMAGE_ROOT_COUNT];

// In place of an array's length: the object is whatever a static final field holds.
#define IN_STATIC_FIELD UINT32_MAX

static inline void put_word(struct text *out, size_t value) {
    uint32_t word = (uint32_t)value;
    text_append_bytes(out, &word, sizeof word);
}

static inline void put_bytes(struct text *out, const void *bytes, size_t length) {
    text_append_bytes(out, bytes, length);
    text_append_bytes(out, "\0\0\0", -length % sizeof(uint32_t));
}

// NULL is written as the empty name.
static inline void put_name(struct text *out, const char *name) {
    put_word(out, name ? strlen(name) : 0);
    put_bytes(out, name ? name : "", name ? strlen(name) : 0);
}

static inline const void *take_bytes(const uint32_t **in, size_t length) {
    const void *bytes = *in;
    *in += (length + sizeof **in - 1) / sizeof **in;
    return bytes;
}

static inline uint32_t take_word(const uint32_t **in) {
    return *(*in)++;
}

static inline const struct symbol *take_name(const uint32_t **in) {
    uint32_t length = take_word(in);
    return length ? symbol_intern(take_bytes(in, length), length) : NULL;
}

// Declares `field`, which visits the fields whose values an instance has in the image.
#define FOR_EACH_SAVED_FIELD(field, class)                                             \
    for (const struct class *declarer = (class); declarer; declarer = declarer->super) \
        FOR_EACH_FIELD (field, declarer)                                               \
            if (!(field->access & ACC_STATIC) && !(field->traits & FIELD_INJECTED))

// These reach no safepoint. Saving fails if the graph holds what an image cannot; it leaves each
// object's number in `numbers`.
bool save_objects(struct text *out, struct table *numbers);
void save_modules(struct text *out, const struct table *numbers);

// Returns an Object[] that holds each object at its number, or NULL, perhaps with an exception.
// `classes` gets a malloc'ed list of the objects' classes, which ends in NULL; they are linked but
// not initialized.
struct object *load_objects(struct thread *thread, const uint32_t **in, struct class ***classes,
                            uint32_t roots[IMAGE_ROOT_COUNT]);
void load_modules(struct thread *thread, const uint32_t **in, struct handle *objects);
