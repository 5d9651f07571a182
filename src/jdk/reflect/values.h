// values.h: Java values made from class metadata, and filling objects with them.
//
// Each function that makes a value returns NULL after an exception. Where noted, NULL is also the
// answer for something absent, so success is told by `thread->exception`.
#pragma once

#include "runtime/mirror.h"

#include "runtime/classes.h"

// These take a handle, so `value` may be the call that allocates it. They return false if that
// call threw, and so can be chained with &&.
static inline bool fill_field(struct thread *thread, struct handle *object, uint32_t offset,
                              struct object *value) {
    if (thread->exception) return false;
    set_ref_field(deref(object), offset, value);
    return true;
}

static inline bool fill_element(struct thread *thread, struct handle *array, int32_t index,
                                struct object *value) {
    if (thread->exception) return false;
    set_ref_element(deref(array), index, value);
    return true;
}

// Accepts the NULL of a lookup that threw.
static inline struct object *mirror_or_null(const struct class *class) {
    return class ? class_mirror(class) : NULL;
}

// Class.getName, interned.
struct object *class_name_string(struct thread *thread, const struct class *class);

// A Class[] of these classes, which something else must keep alive.
struct object *new_class_array(struct thread *thread, struct class *const *classes, uint32_t count);
// The class of the descriptor that starts at `descriptor`, as `from` sees it.
struct object *descriptor_mirror(struct thread *thread, const struct class *from,
                                 const char *descriptor);
struct object *parameter_mirrors(struct thread *thread, const struct class *from,
                                 const struct symbol *descriptor);

// `attributes` is a table of `class` or of one of its members. Null if it lacks the attribute.
struct object *attribute_bytes(struct thread *thread, const struct class *class,
                               const uint8_t *attributes, const char *name);
// For an attribute that is the index of a Utf8, such as Signature.
struct object *attribute_string(struct thread *thread, const struct class *class,
                                const uint8_t *attributes, const char *name);

// An attribute that is a count and that many 16-bit indices, such as Exceptions.
struct index_list {
    const uint8_t *indices; // NULL if the attribute is absent
    unsigned count;
};

struct index_list attribute_indices(const struct class *class, const uint8_t *attributes,
                                    const char *name);

static inline unsigned index_list_at(struct index_list list, unsigned position) {
    return read_u2(list.indices + (size_t)position * 2);
}

#define TAG_BIT(tag) (1u << (tag))
// Throws IllegalArgumentException unless `index` is an entry whose tag is among `tag_bits`.
bool check_constant(struct thread *thread, const struct class *class, int64_t index,
                    unsigned tag_bits);
// Stores the two strings of a NameAndType entry at `position` and after it.
bool fill_name_and_type(struct thread *thread, struct handle *array, int32_t position,
                        const struct class *class, unsigned index);
