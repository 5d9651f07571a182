// load_objects.c: making the image's objects. All are allocated first, as any others would be, and
// then filled in with no safepoint.
#include "heap/access.h"
#include "jdk/image/stream.h"
#include "runtime/classes.h"

// The image's hash tables were laid out by the hashes of their keys.
static bool give_hash(struct object *object, uint32_t hash) {
    if (hash && !object_installed_hash(object))
        __atomic_or_fetch(&object->header, (uint64_t)hash << HEADER_HASH_SHIFT, __ATOMIC_RELAXED);
    return !hash || (uint32_t)object_installed_hash(object) == hash;
}

static struct object *take_constant(struct thread *thread, const uint32_t **in,
                                    struct class *holder) {
    if (!class_initialize(thread, holder)) return NULL;
    struct object *value = field_load(NULL, &holder->fields[take_word(in)]).ref;
    int32_t element = (int32_t)take_word(in);
    return value && element >= 0 ? ref_element(value, element) : value;
}

static struct object *make_object(struct thread *thread, const uint32_t **in,
                                  struct class *const *classes, bool *is_constant) {
    struct class *class = classes[take_word(in) - 1];
    uint32_t hash = take_word(in), length = take_word(in);
    struct object *object;
    if ((*is_constant = length == IN_STATIC_FIELD))
        object = take_constant(thread, in, class);
    else if (class_is_array(class))
        object = new_array(thread, class, (int32_t)length);
    else
        object = allocate_object(thread, class->type_id, class->instance_bytes);
    return object && give_hash(object, hash) ? object : NULL;
}

static void fill_reference(struct mutator *mutator, void *slot, const struct object *objects,
                           uint32_t number) {
    if (number)
        ref_store(mutator, slot, ref_load(mutator, array_slot(mutator, objects, (int32_t)number)));
}

static void fill_object(struct mutator *mutator, const uint32_t **in, const struct object *objects,
                        struct object *object) {
    const struct class *class = class_of(object);
    if (!class_is_array(class)) {
        FOR_EACH_SAVED_FIELD (field, class) {
            union slot value = {.bits = take_word(in)};
            if (type_slots(field->type) == 2) value.bits |= (uint64_t)take_word(in) << 32;
            if (field->type == TYPE_REFERENCE)
                fill_reference(mutator, object_field(object, field->offset), objects,
                               (uint32_t)value.bits);
            else if (value.bits)
                object_store(object, field->offset, field->type, value);
        }
    } else if (class->element_type == TYPE_REFERENCE) {
        for (int32_t i = 0; i < array_length(object); i++)
            fill_reference(mutator, array_slot(mutator, object, i), objects, take_word(in));
    } else {
        size_t bytes = (size_t)array_length(object) << type_size_log2(class->element_type);
        memcpy(array_elements(object), take_bytes(in, bytes), bytes);
    }
}

struct object *load_objects(struct thread *thread, const uint32_t **in, struct class ***classes,
                            uint32_t roots[IMAGE_ROOT_COUNT]) {
    uint32_t class_count = take_word(in);
    *classes = xcalloc(class_count + 1, sizeof(struct class *));
    for (uint32_t i = 0; i < class_count; i++) {
        struct class *class = (*classes)[i] = class_load_boot(thread, take_name(in));
        if (!class || !class_link(thread, class)) return NULL;
    }

    HANDLE_SCOPE(thread);
    struct mutator *mutator = &thread->mutator;
    int32_t count = (int32_t)take_word(in);
    struct handle *objects =
        handle_new(thread, new_array_of(thread, core_classes.object, count + 1));
    if (!objects->object) return NULL;
    AUTO_FREE bool *is_constant = xmalloc((size_t)count + 1);
    for (int32_t i = 1; i <= count; i++) {
        struct object *object = make_object(thread, in, *classes, &is_constant[i]);
        if (!object) return NULL;
        ref_store(mutator, array_slot(mutator, objects->object, i), object);
    }
    for (int32_t i = 1; i <= count; i++)
        if (!is_constant[i])
            fill_object(mutator, in, objects->object,
                        ref_load(mutator, array_slot(mutator, objects->object, i)));
    for (unsigned i = 0; i < IMAGE_ROOT_COUNT; i++) roots[i] = take_word(in);
    return objects->object;
}
