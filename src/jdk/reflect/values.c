// values.c: Java values made from class metadata.
#include "jdk/reflect/values.h"

#include "class/constant_pool.h"
#include "runtime/exception.h"
#include "runtime/known.h"
#include "runtime/string.h"

KNOWN_FIELD(mirror_name, "java/lang/Class", "name");
KNOWN_FIELD(mirror_protection_domain, "java/lang/Class", "protectionDomain");

struct object *class_name_string(struct thread *thread, const struct class *class) {
    struct object *name = ref_field(class_mirror(class), mirror_name());
    if (name) return name;
    AUTO_FREE char *text = class_external_name(class);
    name = string_from(thread, text);
    if (name) name = string_intern(thread, name);
    if (name) set_ref_field(class_mirror(class), mirror_name(), name);
    return name;
}

struct object *new_class_array(struct thread *thread, struct class *const *classes,
                               uint32_t count) {
    struct object *array = new_array_of(thread, core_classes.class, (int32_t)count);
    for (uint32_t i = 0; array && i < count; i++)
        set_ref_element(array, (int32_t)i, class_mirror(classes[i]));
    return array;
}

struct object *descriptor_mirror(struct thread *thread, const struct class *from,
                                 const char *descriptor) {
    return mirror_or_null(class_require_descriptor(thread, from->loader, descriptor));
}

struct object *parameter_mirrors(struct thread *thread, const struct class *from,
                                 const struct symbol *descriptor) {
    HANDLE_SCOPE(thread);
    int32_t count = 0;
    FOR_EACH_PARAMETER(at, descriptor) count++;
    struct handle *array = handle_new(thread, new_array_of(thread, core_classes.class, count));
    if (!deref(array)) return NULL;
    int32_t index = 0;
    FOR_EACH_PARAMETER(at, descriptor) {
        if (!fill_element(thread, array, index++, descriptor_mirror(thread, from, at))) return NULL;
    }
    return deref(array);
}

struct object *attribute_bytes(struct thread *thread, const struct class *class,
                               const uint8_t *attributes, const char *name) {
    struct bytes body = attribute_find(class, attributes, name);
    return body.data ? new_byte_array(thread, body.data, body.length) : NULL;
}

struct object *attribute_string(struct thread *thread, const struct class *class,
                                const uint8_t *attributes, const char *name) {
    struct bytes body = attribute_find(class, attributes, name);
    if (!body.data) return NULL;
    return string_intern_symbol(thread, constant_symbol(class, read_u2(body.data)));
}

struct index_list attribute_indices(const struct class *class, const uint8_t *attributes,
                                    const char *name) {
    struct bytes body = attribute_find(class, attributes, name);
    if (!body.data) return (struct index_list){0};
    return (struct index_list){body.data + 2, read_u2(body.data)};
}

bool check_constant(struct thread *thread, const struct class *class, int64_t index,
                    unsigned tag_bits) {
    if (index <= 0 || index >= constant_count(class))
        throw_new(thread, JAVA_LANG(IllegalArgumentException), "Constant pool index out of bounds");
    else if (!(TAG_BIT(constant_tag(class, (unsigned)index)) & tag_bits))
        throw_new(thread, JAVA_LANG(IllegalArgumentException), "Wrong type at constant pool index");
    return !thread->exception;
}

bool fill_name_and_type(struct thread *thread, struct handle *array, int32_t position,
                        const struct class *class, unsigned index) {
    const uint8_t *entry = constant_data(class, index);
    return fill_element(thread, array, position,
                        string_intern_symbol(thread, constant_symbol(class, read_u2(entry)))) &&
           fill_element(thread, array, position + 1,
                        string_intern_symbol(thread, constant_symbol(class, read_u2(entry + 2))));
}
