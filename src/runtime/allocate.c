// Making Java objects: the rules that both engines and the natives share.
#include <string.h>

#include "heap/access.h"
#include "heap/layout.h"
#include "runtime/call.h"
#include "runtime/classes.h"
#include "runtime/exception.h"
#include "runtime/known.h"
#include "runtime/vm.h"

// HotSpot's limit, which programs probe for.
enum { MAX_ARRAY_LENGTH = INT32_MAX - 2 };

KNOWN_METHOD(finalizer_register, "java/lang/ref/Finalizer", "register", "(Ljava/lang/Object;)V");

struct object *allocate_object(struct thread *thread, uint32_t type_id, size_t bytes) {
    struct object *object = mutator_allocate(&thread->mutator, type_id, bytes);
    if (UNLIKELY(!object)) throw_out_of_memory(thread, SHORT_OF_HEAP);
    return object;
}

bool check_instantiable(struct thread *thread, const struct class *class) {
    bool abstract = class->access & (ACC_ABSTRACT | ACC_INTERFACE);
    if (LIKELY(!abstract && class != core_classes.class)) return true;
    AUTO_FREE char *name = class_external_name(class);
    throw_new(thread, abstract ? JAVA_LANG(InstantiationError) : JAVA_LANG(IllegalAccessError),
              "%s", name);
    return false;
}

struct object *new_instance(struct thread *thread, struct class *class) {
    if (!class || !check_instantiable(thread, class) || !class_initialize(thread, class))
        return NULL;
    return allocate_object(thread, class->type_id, class->instance_bytes);
}

static bool check_length(struct thread *thread, int32_t length) {
    if (length < 0) throw_new(thread, JAVA_LANG(NegativeArraySizeException), "%d", length);
    return length >= 0;
}

struct object *new_array(struct thread *thread, struct class *array_class, int32_t length) {
    if (!array_class || !check_length(thread, length)) return NULL;
    if (UNLIKELY(length > MAX_ARRAY_LENGTH)) {
        throw_out_of_memory(thread, SHORT_OF_ARRAY_LENGTH);
        return NULL;
    }
    unsigned shift = (unsigned)__builtin_ctz(type_bytes(array_class->element_type));
    struct object *array =
        mutator_allocate_array(&thread->mutator, array_class->type_id, length, shift);
    if (UNLIKELY(!array)) throw_out_of_memory(thread, SHORT_OF_HEAP);
    return array;
}

struct object *new_array_of(struct thread *thread, struct class *component, int32_t length) {
    return component ? new_array(thread, class_array_of(thread, component), length) : NULL;
}

struct object *new_primitive_array(struct thread *thread, enum type type, int32_t length) {
    return new_array(thread, core_classes.primitive_arrays[type], length);
}

struct object *new_byte_array(struct thread *thread, const void *bytes, size_t length) {
    struct object *array = new_primitive_array(thread, TYPE_BYTE, (int32_t)MIN(length, INT32_MAX));
    if (array && length) memcpy(array_elements(array), bytes, length);
    return array;
}

static struct object *new_dimensions(struct thread *thread, struct class *array_class,
                                     unsigned dimensions, const union slot *lengths) {
    HANDLE_SCOPE(thread);
    struct handle *array = handle_new(thread, new_array(thread, array_class, lengths[0].i));
    for (int32_t i = 0; array->object && dimensions > 1 && i < lengths[0].i; i++) {
        struct object *row =
            new_dimensions(thread, array_class->component, dimensions - 1, lengths + 1);
        if (!row) return NULL;
        set_ref_element(array->object, i, row);
    }
    return array->object;
}

struct object *new_multi_array(struct thread *thread, struct class *array_class,
                               unsigned dimensions, const union slot *lengths) {
    for (unsigned i = 0; i < dimensions; i++)
        if (!check_length(thread, lengths[i].i)) return NULL;
    return new_dimensions(thread, array_class, dimensions, lengths);
}

struct object *object_clone(struct thread *thread, struct handle *original) {
    const struct class *class = class_of(original->object);
    bool cloneable = class->traits & (CLASS_CLONEABLE | CLASS_ARRAY);
    if (!cloneable || (class->traits & CLASS_REFERENCE)) {
        AUTO_FREE char *name = class_external_name(class);
        throw_new(thread, JAVA_LANG(CloneNotSupportedException), "%s", name);
        return NULL;
    }
    struct object *copy =
        allocate_object(thread, class->type_id, object_bytes(vm.heap, original->object));
    if (!copy) return NULL;
    object_clone_into(&thread->mutator, copy, original->object);
    if (!(class->traits & CLASS_FINALIZABLE)) return copy;

    HANDLE_SCOPE(thread);
    struct handle *kept = handle_new(thread, copy);
    register_finalizer(thread, copy);
    return thread->exception ? NULL : kept->object;
}

void register_finalizer(struct thread *thread, struct object *object) {
    HANDLE_SCOPE(thread);
    struct handle *kept = handle_new(thread, object);
    CALL(thread, finalizer_register(thread), ref_slot(kept->object));
}
