// class_names.c: classes and members as error messages name them.
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "class/member_lookup.h"
#include "class/module.h"

const char *type_name(enum type type) {
    static const char *const names[TYPE_LIMIT] = {
        [TYPE_BOOLEAN] = "boolean", [TYPE_CHAR] = "char", [TYPE_FLOAT] = "float",
        [TYPE_DOUBLE] = "double",   [TYPE_BYTE] = "byte", [TYPE_SHORT] = "short",
        [TYPE_INT] = "int",         [TYPE_LONG] = "long", [TYPE_VOID] = "void",
    };
    return names[type];
}

char *name_with_dots(const char *name) {
    char *copy = xstrdup(name);
    for (char *slash = copy; (slash = strchr(slash, '/'));) *slash = '.';
    return copy;
}

char *class_external_name(const struct class *class) {
    char *name = name_with_dots(class->name->text);
    if (class_element(class)->traits & CLASS_HIDDEN) *strrchr(name, '+') = '/';
    return name;
}

static void append_type(struct text *out, const char *descriptor) {
    size_t dimensions = strspn(descriptor, "[");
    const char *element = descriptor + dimensions;
    if (*element == 'L')
        while (*++element != ';') text_append_char(out, *element == '/' ? '.' : *element);
    else
        text_append(out, type_name(type_of_descriptor(*element)));
    while (dimensions--) text_append(out, "[]");
}

char *type_external_name(const char *descriptor) {
    struct text out = {0};
    append_type(&out, descriptor);
    return text_take(&out);
}

char *member_external_name(const struct class *class, const struct symbol *name,
                           const struct symbol *descriptor) {
    AUTO_FREE char *class_name = class_external_name(class);
    struct text out = {0};
    append_type(&out, descriptor_result(descriptor));
    text_printf(&out, " %s.%s(", class_name, name->text);
    FOR_EACH_PARAMETER(at, descriptor) {
        if (at != descriptor->text + 1) text_append(&out, ", ");
        append_type(&out, at);
    }
    text_append_char(&out, ')');
    return text_take(&out);
}

char *method_external_name(const struct method *method) {
    return member_external_name(method->holder, method->name, method->descriptor);
}

const char *class_kind_name(const struct class *class) {
    if (class_is_interface(class)) return "interface";
    return class->access & ACC_ABSTRACT && !class_is_array(class) ? "abstract class" : "class";
}

char *describe_conflict(const struct class *class, const struct method *conflict) {
    struct method_list found = {0};
    class_most_specific_methods(class, conflict->name, conflict->descriptor, &found);
    struct text out = {0};
    text_append(&out, "Conflicting default methods:");
    for (uint32_t i = 0; i < found.methods.count; i++)
        text_printf(&out, " %s.%s", found.methods.items[i]->holder->name->text,
                    conflict->name->text);
    VECTOR_FREE(&found.methods);
    return text_take(&out);
}

static char *describe(const char *subject, const char *verb, const struct module *module,
                      bool with_parent) {
    struct text out = {0};
    text_printf(&out, "%s %s in ", subject, verb);
    if (module->name)
        text_printf(&out, "module %s", module->name->text);
    else
        text_append(&out, "unnamed module");
    if (module_shows_version(module)) text_printf(&out, "@%s", module->version);
    text_printf(&out, " of loader %s",
                with_parent ? module->loader->lineage : module->loader->name);
    return text_take(&out);
}

char *class_describe(const struct class *class) {
    AUTO_FREE char *name = class_external_name(class);
    return describe(name, "is", class_module(class), false);
}

char *class_describe_with_parent(const struct class *class) {
    AUTO_FREE char *name = class_external_name(class);
    return describe(name, "is", class_module(class), true);
}

char *class_describe_pair(const struct class *first, const struct class *second) {
    if (class_module(first) != class_module(second)) {
        AUTO_FREE char *first_place = class_describe(first);
        AUTO_FREE char *second_place = class_describe(second);
        return xformat("%s; %s", first_place, second_place);
    }
    AUTO_FREE char *first_name = class_external_name(first);
    AUTO_FREE char *second_name = class_external_name(second);
    AUTO_FREE char *both = xformat("%s and %s", first_name, second_name);
    return describe(both, "are", class_module(first), false);
}
