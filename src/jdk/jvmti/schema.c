// schema.c: the checks are in HotSpot's order, so that the same change gets the same error.
#include "jdk/jvmti/schema.h"

static bool names_class(const struct class_file *file, unsigned index, const struct class *class) {
    if (!index || !class) return !index && !class;
    AUTO_SYMBOL *name = class_file_acquire_name(file, index);
    return name == class->name;
}

jvmtiError schema_compare_header(const struct class *class, const struct class_file *file) {
    if (!names_class(file, file->this_index, class)) return JVMTI_ERROR_NAMES_DONT_MATCH;
    bool same = names_class(file, file->super_index, class->super) &&
                file->interface_count == class->interface_count;
    for (unsigned i = 0; same && i < class->interface_count; i++)
        same = names_class(file, class_file_interface(file, i), class->interfaces[i]);
    return same ? JVMTI_ERROR_NONE : JVMTI_ERROR_UNSUPPORTED_REDEFINITION_HIERARCHY_CHANGED;
}

static struct bytes attribute_of(const struct class *class, const char *name) {
    return attribute_find(class, class->attributes, name);
}

static const struct symbol *symbol_at(const struct class *class, const uint8_t *index) {
    return index ? constant_symbol(class, read_u2(index)) : NULL;
}

static bool same_class_list(const struct class *class, const struct class *version,
                            const char *name) {
    struct bytes before = attribute_of(class, name), after = attribute_of(version, name);
    if (before.length != after.length) return false;
    for (uint32_t at = 2; at < before.length; at += 2)
        if (!class_list_contains(version, after, symbol_at(class, before.data + at))) return false;
    return true;
}

static bool same_record(const struct class *class, const struct class *version) {
    const uint8_t *before = attribute_of(class, "Record").data;
    const uint8_t *after = attribute_of(version, "Record").data;
    if (!before || !after) return before == after;
    unsigned count = read_u2(before);
    if (count != read_u2(after)) return false;
    for (before += 2, after += 2; count--;) {
        if (symbol_at(class, before) != symbol_at(version, after) ||
            symbol_at(class, before + 2) != symbol_at(version, after + 2))
            return false;
        before = attributes_end(before + 4);
        after = attributes_end(after + 4);
    }
    return true;
}

static bool same_attributes(const struct class *class, const struct class *version) {
    return symbol_at(class, attribute_of(class, "NestHost").data) ==
               symbol_at(version, attribute_of(version, "NestHost").data) &&
           same_class_list(class, version, "NestMembers") && same_record(class, version) &&
           same_class_list(class, version, "PermittedSubclasses");
}

static bool same_fields(const struct class *class, const struct class *version) {
    if (class->field_count != version->field_count) return false;
    for (uint32_t i = 0; i < class->field_count; i++) {
        const struct field *before = &class->fields[i], *after = &version->fields[i];
        if (before->name != after->name || before->descriptor != after->descriptor ||
            before->access != after->access)
            return false;
    }
    return true;
}

static jvmtiError compare_methods(const struct class *class, const struct class *version) {
    FOR_EACH_METHOD (after, version) {
        const struct method *before = class_declared_method(class, after->name, after->descriptor);
        if (!before) return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_ADDED;
        if (before->access != after->access)
            return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_MODIFIERS_CHANGED;
    }
    return version->method_count == class->method_count
               ? JVMTI_ERROR_NONE
               : JVMTI_ERROR_UNSUPPORTED_REDEFINITION_METHOD_DELETED;
}

jvmtiError schema_compare(const struct class *class, const struct class *version) {
    if (class->access != version->access)
        return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_MODIFIERS_CHANGED;
    if (!same_attributes(class, version))
        return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_CLASS_ATTRIBUTE_CHANGED;
    if (!same_fields(class, version)) return JVMTI_ERROR_UNSUPPORTED_REDEFINITION_SCHEMA_CHANGED;
    return compare_methods(class, version);
}
