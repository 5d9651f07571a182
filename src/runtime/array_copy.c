// System.arraycopy, with HotSpot's messages.
#include <string.h>

#include "heap/access.h"
#include "runtime/exception.h"

static const char *element_name(const struct class *array_class) {
    return array_class->element_type == TYPE_REFERENCE ? "object array"
                                                       : array_class->component->name->text;
}

COLD static void throw_wrong_types(struct thread *thread, const struct class *from,
                                   const struct class *to) {
    if (class_is_array(from) && class_is_array(to)) {
        throw_new(thread, JAVA_LANG(ArrayStoreException),
                  "arraycopy: type mismatch: can not copy %s[] into %s[]", element_name(from),
                  element_name(to));
        return;
    }
    AUTO_FREE char *name = class_external_name(class_is_array(from) ? to : from);
    throw_new(thread, JAVA_LANG(ArrayStoreException), "arraycopy: %s type %s is not an array",
              class_is_array(from) ? "destination" : "source", name);
}

COLD static void throw_out_of_range(struct thread *thread, struct object *from, int32_t from_index,
                                    struct object *to, int32_t to_index, int32_t count) {
    const char *error = JAVA_LANG(ArrayIndexOutOfBoundsException);
    bool negative = from_index < 0 || to_index < 0;
    if (!negative && count < 0) {
        throw_new(thread, error, "arraycopy: length %d is negative", count);
        return;
    }
    bool source = negative ? from_index < 0 : (int64_t)from_index + count > array_length(from);
    int64_t index = (int64_t)(source ? from_index : to_index) + (negative ? 0 : count);
    throw_new(thread, error, "arraycopy: %s%s index %ld out of bounds for %s[%d]",
              negative ? "" : "last ", source ? "source" : "destination", index,
              element_name(class_of(from)), array_length(source ? from : to));
}

COLD static void throw_wrong_element(struct thread *thread, const struct class *from,
                                     const struct class *to) {
    AUTO_FREE char *from_name = class_external_name(from);
    AUTO_FREE char *to_name = class_external_name(to);
    if (class_is_subtype(to, from))
        throw_new(thread, JAVA_LANG(ArrayStoreException),
                  "arraycopy: element type mismatch: can not cast one of the elements of %s[] to "
                  "the type of the destination array, %s",
                  from_name, to_name);
    else
        throw_new(thread, JAVA_LANG(ArrayStoreException),
                  "arraycopy: type mismatch: can not copy %s[] into %s[]", from_name, to_name);
}

// The arrays have different classes, so they do not overlap.
static void copy_checking(struct thread *thread, struct object *from, int32_t from_index,
                          struct object *to, int32_t to_index, int32_t count) {
    struct mutator *mutator = &thread->mutator;
    const struct class *wanted = class_of(to)->component;
    for (int32_t i = 0; i < count; i++) {
        struct object *element = ref_load(mutator, array_slot(mutator, from, from_index + i));
        if (element && !class_is_subtype(class_of(element), wanted)) {
            throw_wrong_element(thread, class_of(from)->component, wanted);
            return;
        }
        ref_store(mutator, array_slot(mutator, to, to_index + i), element);
    }
}

void array_copy(struct thread *thread, struct object *from, int32_t from_index, struct object *to,
                int32_t to_index, int32_t count) {
    if (UNLIKELY(!from || !to)) {
        throw_null_pointer(thread);
        return;
    }
    const struct class *from_class = class_of(from), *to_class = class_of(to);
    enum type type = from_class->element_type;
    if (UNLIKELY(!class_is_array(from_class) || !class_is_array(to_class) ||
                 type != to_class->element_type)) {
        throw_wrong_types(thread, from_class, to_class);
    } else if (UNLIKELY((from_index | to_index | count) < 0 ||
                        count > array_length(from) - from_index ||
                        count > array_length(to) - to_index)) {
        throw_out_of_range(thread, from, from_index, to, to_index, count);
    } else if (type != TYPE_REFERENCE) {
        unsigned shift = type_size_log2(type);
        memmove(ELEMENTS(char, to) + ((size_t)to_index << shift),
                ELEMENTS(char, from) + ((size_t)from_index << shift), (size_t)count << shift);
    } else if (from_class == to_class || class_is_subtype(from_class, to_class)) {
        struct mutator *mutator = &thread->mutator;
        ref_copy(mutator, array_slot(mutator, to, to_index), array_slot(mutator, from, from_index),
                 (size_t)count);
    } else {
        copy_checking(thread, from, from_index, to, to_index, count);
    }
}
