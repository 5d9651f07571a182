// unsafe.c: the rest of Unsafe: layout, classes, native allocation and parking. Java code has
// checked the arguments for null and for range.
#include <string.h>

#include "jdk/instance.h"
#include "jdk/reflect/member.h"
#include "runtime/classes.h"
#include "runtime/exception.h"
#include "runtime/native.h"
#include "runtime/string.h"

#define UNSAFE "jdk/internal/misc/Unsafe"

REGISTER_BUILTIN(UNSAFE, "registerNatives", NULL, builtin_nothing);

static const struct field *field_of_kind(struct thread *thread, struct object *reflected,
                                         unsigned static_bit) {
    const struct field *field = reflected_field(reflected);
    if ((field->access & ACC_STATIC) == static_bit) return field;
    throw_new(thread, JAVA_LANG(IllegalArgumentException), NULL);
    return NULL;
}

BUILTIN(object_field_offset, UNSAFE, "objectFieldOffset0", NULL) {
    const struct field *field = field_of_kind(thread, arguments[1].ref, 0);
    return field ? long_slot(field->offset) : NO_RESULT;
}

BUILTIN(static_field_offset, UNSAFE, "staticFieldOffset0", NULL) {
    const struct field *field = field_of_kind(thread, arguments[1].ref, ACC_STATIC);
    return field ? long_slot(field->offset) : NO_RESULT;
}

BUILTIN(static_field_base, UNSAFE, "staticFieldBase0", NULL) {
    const struct field *field = field_of_kind(thread, arguments[1].ref, ACC_STATIC);
    return field ? ref_slot(class_mirror(field->holder)) : NO_RESULT;
}

BUILTIN(named_field_offset, UNSAFE, "objectFieldOffset1", NULL) {
    const struct symbol *name = string_to_symbol(arguments[2].ref);
    const struct field *field =
        name ? class_declared_field(mirror_class(arguments[1].ref), name, NULL) : NULL;
    if (field && !(field->traits & FIELD_INJECTED)) return long_slot(field->offset);
    throw_new(thread, JAVA_LANG(InternalError), NULL);
    return NO_RESULT;
}

// HotSpot means to throw a class that does not exist, so this is what programs see.
static const struct class *array_class(struct thread *thread, struct object *mirror) {
    const struct class *class = mirror_class(mirror);
    if (class_is_array(class)) return class;
    throw_new(thread, JAVA_LANG(NoClassDefFoundError), JAVA_LANG(InvalidClassException));
    return NULL;
}

BUILTIN(array_base_offset, UNSAFE, "arrayBaseOffset0", NULL) {
    return array_class(thread, arguments[1].ref) ? int_slot(ARRAY_ELEMENTS_OFFSET) : NO_RESULT;
}

BUILTIN(array_index_scale, UNSAFE, "arrayIndexScale0", NULL) {
    const struct class *class = array_class(thread, arguments[1].ref);
    return class ? int_slot((int32_t)type_bytes(class->element_type)) : NO_RESULT;
}

BUILTIN(should_be_initialized, UNSAFE, "shouldBeInitialized0", NULL) {
    return int_slot(!class_is_initialized(mirror_class(arguments[1].ref)));
}

BUILTIN(ensure_initialized, UNSAFE, "ensureClassInitialized0", NULL) {
    class_initialize(thread, mirror_class(arguments[1].ref));
    return NO_RESULT;
}

BUILTIN(allocate, UNSAFE, "allocateInstance", NULL) {
    if (arguments[1].ref)
        return ref_slot(instance_without_constructor(thread, mirror_class(arguments[1].ref)));
    throw_null_pointer(thread);
    return NO_RESULT;
}

BUILTIN(define_class, UNSAFE, "defineClass0", NULL) {
    enum { NAME = 1, BYTES, START, LENGTH, LOADER, DOMAIN };
    int32_t start = arguments[START].i, length = arguments[LENGTH].i;
    if (start < 0 || start > array_length(arguments[BYTES].ref) - length) {
        throw_new(thread, JAVA_LANG(ArrayIndexOutOfBoundsException), NULL);
        return NO_RESULT;
    }
    AUTO_FREE uint8_t *bytes = xmalloc((size_t)length + 1);
    memcpy(bytes, ELEMENTS(uint8_t, arguments[BYTES].ref) + start, (size_t)length);
    AUTO_FREE char *name = string_to_utf8(arguments[NAME].ref);
    for (char *dot = name; dot && (dot = strchr(dot, '.'));) *dot = '/';
    struct class_definition definition = {
        .loader = loader_of(thread, argument_handle(arguments, LOADER)),
        .name = name,
        .bytes = bytes,
        .length = (size_t)length,
        .protection_domain = argument_handle(arguments, DOMAIN),
    };
    struct class *class = definition.loader ? class_define(thread, &definition) : NULL;
    return class ? ref_slot(class_mirror(class)) : NO_RESULT;
}

BUILTIN(throw_exception, UNSAFE, "throwException", NULL) {
    thread->exception = arguments[1].ref;
    if (!thread->exception) throw_null_pointer(thread);
    return NO_RESULT;
}

BUILTIN(allocate_memory, UNSAFE, "allocateMemory0", NULL) {
    return long_slot((intptr_t)malloc(arguments[1].bits));
}

BUILTIN(reallocate_memory, UNSAFE, "reallocateMemory0", NULL) {
    return long_slot((intptr_t)realloc((void *)(intptr_t)arguments[1].j, arguments[3].bits));
}

BUILTIN(free_memory, UNSAFE, "freeMemory0", NULL) {
    free((void *)(intptr_t)arguments[1].j);
    return NO_RESULT;
}

BUILTIN(park, UNSAFE, "park", NULL) {
    thread_park(thread, arguments[1].i, arguments[2].j);
    return NO_RESULT;
}

BUILTIN(unpark, UNSAFE, "unpark", NULL) {
    if (arguments[1].ref) thread_unpark(arguments[1].ref);
    return NO_RESULT;
}

BUILTIN(get_load_average, UNSAFE, "getLoadAverage0", NULL) {
    return int_slot(getloadavg(ELEMENTS(double, arguments[1].ref), arguments[2].i));
}
